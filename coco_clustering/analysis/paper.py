"""Our run of the paper's experiment beside the paper's own tables."""

import csv
import math
from dataclasses import asdict, dataclass
from decimal import Decimal
from functools import cache
from itertools import product

import pandas as pd
import scipy

from coco_clustering import defaults
from coco_clustering.analysis.final_values import mean_and_std
from coco_clustering.files import shipped
from coco_clustering.loading.baselines import covers
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.specs import FINAL_TARGET, ProblemSpec

TABLES = {1: ("cma-50-100", "cma"), 2: ("nelder-mead", "random-search", "kmeans")}
LEVEL = 0.0027  # of the tests: three standard errors, for large samples


@dataclass(frozen=True)
class Difference:
    """Between our mean and the paper's. NaN stands for what our copy of the paper lacks."""

    mean: float
    std: float
    paper_mean: float
    paper_std: float
    z: float  # ours minus the paper's, in standard errors of the difference
    agrees: bool | None  # None if one trial is all there is to go by


def repeats_of_the_paper(comparison: Comparison) -> dict[SolverTrials, str]:
    """The solvers that were run as the paper ran them, with its names for them."""
    if comparison.cut or not all(covers(load_suite(), spec) for spec in comparison.problems):
        return {}
    found = {}
    for solver in comparison.solvers:
        manifest = solver.sources[0].manifest
        record, name = manifest.experiment, str(manifest.name).removesuffix("[start=middle]")
        used = record and (record.max_evaluations, record.restarts, record.stop_at_target)
        if used == (defaults.PAPER_BUDGETS.get(name, 0), False, False):
            found[solver] = name
    return found


@cache
def _printed() -> dict[tuple[str, str, int], dict[str, str]]:
    with (shipped("data") / "paper-tables.csv").open(encoding="utf-8") as file:
        return {(row["solver"], row["dataset"], int(row["k"])): row for row in csv.DictReader(file)}


def difference(solver: str, spec: ProblemSpec, what: str, values: list[float]) -> Difference:
    """`what` is "f" or "evaluations"."""
    row, n, m = _printed()[solver, *spec.key], len(values), defaults.PAPER_TRIALS
    printed = row[f"{what}_mean"]
    theirs, their_std = float(printed or "nan"), float(row[f"{what}_std"] or "nan")
    mean, std = mean_and_std(values)
    if n < 2:
        return Difference(mean, std, theirs, their_std, math.nan, None)
    if their_std == 0 and std <= mean * FINAL_TARGET:
        # Neither has any spread, so only the printed digits can be compared.
        half_a_digit = 10.0 ** int(Decimal(printed).as_tuple().exponent) / 2
        return Difference(mean, std, theirs, 0.0, math.nan, abs(mean - theirs) <= half_a_digit)
    spread = std if math.isnan(their_std) else their_std  # ours stands in for an unreadable one
    # Student's test pools the deviations, and errs if they differ. Welch's errs if a few of our
    # trials show no spread by chance. So the one that finds less difference decides.
    tests = [
        scipy.stats.ttest_ind_from_stats(mean, std, n, theirs, spread, m, equal_var=is_pooled)
        for is_pooled in (False, True)
    ]
    z, p = max(tests, key=lambda test: test.pvalue)
    return Difference(mean, std, theirs, their_std, float(z), bool(p >= LEVEL))


def paper_frame(comparison: Comparison) -> pd.DataFrame:
    rows, solvers = [], repeats_of_the_paper(comparison)
    for spec, (solver, name) in product(comparison.problems, solvers.items()):
        runs = solver.runs_on(spec)
        averaged = [] if solver.failed(spec) else runs  # the survivors are no fair sample
        f = difference(name, spec, "f", [run.best_f for run in averaged])
        cost = difference(name, spec, "evaluations", [run.evaluations for run in averaged])
        row: dict[str, object] = {"solver": solver.name, "dataset": spec.dataset.name, "k": spec.k}
        row |= {"dimension": spec.dimension, "trials": len(runs)}
        for what, found in (("f", f), ("evaluations", cost)):
            row |= {f"{what}_{key}": v for key, v in asdict(found).items() if key != "agrees"}
        row |= {"f_agrees": f.agrees, "reached_f_star": sum(r.gap <= FINAL_TARGET for r in runs)}
        table = next(number for number, names in TABLES.items() if name in names)
        marks = {"black_box": solver.black_box, "failed_trials": solver.failed(spec)}
        rows.append(row | marks | {"table": table})
    return pd.DataFrame(rows)
