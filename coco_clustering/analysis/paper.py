"""Our run of the paper's experiment beside the paper's own tables."""

import csv
import math
from dataclasses import asdict, dataclass
from decimal import Decimal
from functools import cache

import pandas as pd

from coco_clustering import defaults
from coco_clustering.analysis.final_values import mean_and_std
from coco_clustering.files import shipped
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.specs import FINAL_TARGET, ProblemSpec
from coco_clustering.results.baselines import covers
from coco_clustering.results.comparison import Comparison
from coco_clustering.results.solver_trials import SolverTrials

TABLES = {1: ("cma-50-100", "cma"), 2: ("nelder-mead", "random-search", "kmeans")}
STANDARD_ERRORS = 3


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
        settings, name = (
            manifest.experiment or {},
            str(manifest.name).removesuffix("[start=middle]"),
        )
        used = map(settings.get, ("max_evaluations", "restarts", "stop_at_target"))
        if tuple(used) == (defaults.PAPER_BUDGETS.get(name, 0), False, False):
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
    # Pooled, because a few trials may by chance show no spread at all.
    error = math.sqrt(((n - 1) * std**2 + (m - 1) * spread**2) / (n + m - 2) * (1 / n + 1 / m))
    z = (mean - theirs) / error if error else math.nan
    return Difference(mean, std, theirs, their_std, z, abs(z) <= STANDARD_ERRORS)


def paper_frame(comparison: Comparison) -> pd.DataFrame:
    rows, solvers = [], repeats_of_the_paper(comparison)
    for spec, (solver, name) in (
        (p, pair) for p in comparison.problems for pair in solvers.items()
    ):
        runs = solver.runs_on(spec)
        f = difference(name, spec, "f", [run.best_f for run in runs])
        cost = difference(name, spec, "evaluations", [run.evaluations for run in runs])
        row: dict[str, object] = {"solver": solver.name, "dataset": spec.dataset.name, "k": spec.k}
        row |= {"dimension": spec.dimension, "trials": len(runs)}
        for what, found in (("f", f), ("evaluations", cost)):
            row |= {f"{what}_{key}": v for key, v in asdict(found).items() if key != "agrees"}
        row |= {"f_agrees": f.agrees, "reached_f_star": sum(r.gap <= FINAL_TARGET for r in runs)}
        table = next(number for number, names in TABLES.items() if name in names)
        rows.append(row | {"black_box": solver.black_box, "table": table})
    return pd.DataFrame(rows)
