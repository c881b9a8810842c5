"""Where the trials ended, how they got there, and at what cost."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.specs import FINAL_TARGET, ProblemSpec

_WHICH = ["solver", "dataset", "k"]


def mean_and_std(values: Sequence[float]) -> tuple[float, float]:
    """The sample's standard deviation is NaN for one value, or if a value is infinite."""
    if not values or math.isinf(max(values)):
        return max(values, default=math.nan), math.nan
    scale = 2.0 ** (math.frexp(max(values))[1] - 1)  # squares of 1e200 would overflow
    scaled = np.array(values) / scale
    least = scaled.min()
    excess = scaled - least  # so that equal values get their own value as the mean, and no spread
    std = float(excess.std(ddof=1)) * scale if len(values) > 1 else math.nan
    return float(least + excess.mean()) * scale, std


def summary_frame(comparison: Comparison) -> pd.DataFrame:
    """Each solver on the selected problems that it ran, whether or not the others did."""
    rows = []
    for as_loaded in comparison.loaded:
        own = [spec for spec in comparison.selected if spec.key in as_loaded.specs]
        solver = as_loaded.reduced(own, comparison.cut)
        gaps = [run.gap for run in solver.all_runs]
        reached = [run.spec.key for run in solver.all_runs if run.gap <= FINAL_TARGET]
        counts = len(gaps), len(solver.failures), len(reached), len(set(reached)), len(own)
        medians = [_median([run.gap for run in solver.runs_on(p)], solver.failed(p)) for p in own]
        median = _median(medians, failed=0)
        homes = dict.fromkeys(str(source.home) for source in solver.sources)
        rows.append((solver.label, ", ".join(homes), *counts, median))
    columns = "solver results trials failed reached_f_star solved problems median_gap"
    return pd.DataFrame(rows, columns=columns.split())


def _median(gaps: list[float], failed: int) -> float:
    """A failed trial counts as the worst of all."""
    return float(np.median(gaps + [math.inf] * failed)) if gaps or failed else math.nan


def finals_frame(comparison: Comparison) -> pd.DataFrame:
    """At each solver's own budget. There is no mean on a problem where trials failed."""
    rows = []
    for spec in comparison.problems:
        for solver in comparison.joined_to_the_end:
            runs = solver.runs_on(spec)
            failed, gaps = solver.failed(spec), [run.gap for run in runs]
            which = solver.name, *spec.key, spec.dimension, len(runs), spec.f_star
            spread = mean_and_std([] if failed else [run.best_f for run in runs])
            reached = sum(gap <= FINAL_TARGET for gap in gaps)
            rows.append((*which, *spread, reached, _median(gaps, failed), solver.black_box, failed))
    columns = "dimension trials f_star f_mean f_std reached_f_star median_gap"
    return pd.DataFrame(rows, columns=[*_WHICH, *columns.split(), "black_box", "failed_trials"])


def convergence_frame(
    solvers: Sequence[SolverTrials], specs: Sequence[ProblemSpec], until: float = math.inf
) -> pd.DataFrame:
    """The quartiles of the best gap so far, `until` some number of evaluations.

    A trial that has ended keeps its last value. A failed trial has an infinite gap.
    """
    which, parts = [], [np.empty((4, 0))]
    for solver, spec in product(solvers, specs):
        if runs := solver.runs_on(spec):
            longest = min(max(run.evaluations for run in runs), until)
            counts = np.floor(10 ** np.arange(0, math.log10(longest), 0.05) + 1e-9)
            counts = np.unique(np.append(counts, longest))
            gaps = np.array([run.gap_after(counts) for run in runs])
            quartiles = _quartiles(gaps, solver.failed(spec))
            which += [(solver.name, *spec.key)] * len(counts)
            parts.append(np.vstack([counts, quartiles]))
    counts, q25, median, q75 = np.hstack(parts)
    frame = pd.DataFrame(which, columns=_WHICH)
    return frame.assign(evaluations=counts.astype(int), q25=q25, median=median, q75=q75)


def _quartiles(gaps: Floats, failed: int) -> Floats:
    """Over the rows of `gaps`, and `failed` more rows that are infinite."""
    last = len(gaps) - 1
    positions = np.array([0.25, 0.5, 0.75]) * (last + failed)  # among the sorted rows
    quartiles = np.quantile(gaps, np.minimum(positions / max(last, 1), 1), axis=0)
    quartiles[positions > last] = math.inf
    return np.asarray(quartiles)


def centres_frame(solvers: Sequence[SolverTrials], spec: ProblemSpec) -> pd.DataFrame:
    """Each solver's best solution at the end of its trials, in the data's own frame."""
    rows = []
    for solver in solvers:
        records = (run.trial.record for run in solver.runs_on(spec))
        solutions = [record.centres(spec) for record in records if record.best_x is not None]
        if solutions:
            objective = spec.dataset.objective
            centres = min(solutions, key=lambda each: objective.assign(each).value)
            assigned = objective.assign(centres)
            gap = spec.gap(spec.dataset.f_of_sum(assigned.value))
            for centre, size in zip(centres.tolist(), assigned.sizes.tolist(), strict=True):
                rows.append((solver.name, gap, size == 0, *centre))
    coordinates = [f"x{c + 1}" for c in range(spec.dimension // spec.k)]
    return pd.DataFrame(rows, columns=["solver", "gap", "idle", *coordinates])


def timing_frame(comparison: Comparison) -> pd.DataFrame:
    """CPU time by dimension, of solver and objective together, over the trials that were timed."""
    rows = []
    for solver in comparison.solvers:
        timed = defaultdict(list)
        for run in (run for run in solver.all_runs if run.trial.seconds is not None):
            timed[run.spec.dimension].append((run.trial.seconds or 0, run.uncut_evaluations))
        for dimension, trials in sorted(timed.items()):
            seconds, count = map(sum, zip(*trials, strict=True))
            rows.append((solver.name, dimension, len(trials), count, seconds, seconds / count))
    columns = "solver dimension trials evaluations cpu_seconds seconds_per_evaluation"
    return pd.DataFrame(rows, columns=columns.split())
