"""The values of f that the trials had reached at one common budget."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from coco_clustering.analysis.final_values import mean_and_std
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.problems.specs import ProblemSpec

STATISTICS = ["best", "median", "mean", "std", "worst"]
QUARTILES = ["best", "q25", "median", "q75", "worst"]


def fixed_budget_frame(comparison: Comparison) -> pd.DataFrame:
    """A row for each problem and solver. The statistics are NaN where trials failed.

    `evaluations` is less than the common budget only for a solver whose own is smaller.
    """
    rows = []
    for spec in comparison.problems:
        for solver in comparison.joined:
            runs = [run.cut(comparison.budget_on(spec)) for run in solver.runs_on(spec)]
            budget = _evaluations(comparison, solver, spec)
            statistics = _statistics([] if solver.failed(spec) else [run.best_f for run in runs])
            is_approximate = any(run.is_approximate for run in runs)
            marks = is_approximate, solver.black_box, solver.failed(spec)
            rows.append((solver.name, *spec.key, budget, len(runs), *statistics, *marks))
    columns = ["solver", "dataset", "k", "evaluations", "trials", *STATISTICS]
    return pd.DataFrame(rows, columns=[*columns, "approximate", "black_box", "failed_trials"])


def median_gap(comparison: Comparison, solver: SolverTrials) -> float:
    """At the common budget: the median over the problems of the median over the trials."""
    medians = []
    for spec in comparison.problems:
        runs = solver.runs_on(spec)
        medians.append(np.median([run.cut(comparison.budget_on(spec)).gap for run in runs]))
    return float(np.median(medians))


def least_possible(comparison: Comparison, solver: SolverTrials, spec: ProblemSpec) -> list[float]:
    """The statistics, if every approximate value were as small as its log allows."""
    runs = [run.cut(comparison.budget_on(spec)) for run in solver.runs_on(spec)]
    return _statistics([run.least_possible_f for run in runs])


def _statistics(values: list[float]) -> list[float]:
    """In the order of `STATISTICS`."""
    if not values:
        return [math.nan] * len(STATISTICS)
    return [min(values), float(np.median(values)), *mean_and_std(values), max(values)]


def gap_quartiles_frame(comparison: Comparison, specs: Sequence[ProblemSpec]) -> pd.DataFrame:
    """The spread of the gaps at the common budget. It is NaN where trials failed."""
    rows = []
    for spec in specs:
        budget = comparison.budget_on(spec)
        for solver in comparison.joined:
            gaps = (
                [math.nan]
                if solver.failed(spec)
                else [r.gap_at(budget) for r in solver.runs_on(spec)]
            )
            quartiles = np.quantile(gaps, [0, 0.25, 0.5, 0.75, 1]).tolist()
            rows.append(
                (solver.name, *spec.key, _evaluations(comparison, solver, spec), *quartiles)
            )
    return pd.DataFrame(rows, columns=["solver", "dataset", "k", "evaluations", *QUARTILES])


def _evaluations(comparison: Comparison, solver: SolverTrials, spec: ProblemSpec) -> int:
    """The common budget, unless the solver's own falls short of it."""
    budget = comparison.budget_on(spec)
    return int(min(budget, solver.budget.on(spec))) if comparison.falls_short(solver) else budget
