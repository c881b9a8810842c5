"""Our run of the paper's experiment beside the paper's own tables."""

import csv
import math
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from coco_clustering.experiments.published import PAPER_TRIALS
from coco_clustering.files import shipped
from coco_clustering.problems.specs import FINAL_TARGET, ProblemSpec
from coco_clustering.reporting.comparison import Comparison
from coco_clustering.reporting.final_tables import mean_and_std, reached_optimum
from coco_clustering.reporting.tables import Bold, Table, number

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
    agrees: bool


@cache
def _printed() -> dict[tuple[str, str, int], dict[str, str]]:
    with (shipped("data") / "paper-tables.csv").open(encoding="utf-8") as file:
        return {(row["solver"], row["dataset"], int(row["k"])): row for row in csv.DictReader(file)}


def paper_mean_f(solver: str, spec: ProblemSpec) -> float:
    return float(_printed()[solver, *spec.key]["f_mean"])


def difference(solver: str, spec: ProblemSpec, what: str, values: list[float]) -> Difference:
    """`what` is "f" or "evaluations"."""
    row = _printed()[solver, *spec.key]
    printed = row[f"{what}_mean"]
    theirs, their_std = float(printed or "nan"), float(row[f"{what}_std"] or "nan")
    mean, std = mean_and_std(values) if values else (math.nan, math.nan)
    if their_std == 0 and std <= mean * FINAL_TARGET:
        # Neither has any spread, so only the printed digits can be compared.
        half_a_digit = 10.0 ** int(Decimal(printed).as_tuple().exponent) / 2
        return Difference(mean, std, theirs, 0.0, math.nan, abs(mean - theirs) <= half_a_digit)
    spread = std if math.isnan(their_std) else their_std  # ours stands in for an unreadable one
    error = math.sqrt(std**2 / max(len(values), 1) + spread**2 / PAPER_TRIALS)
    z = (mean - theirs) / error if error else math.nan
    return Difference(mean, std, theirs, their_std, z, abs(z) <= STANDARD_ERRORS)


def table(comparison: Comparison, which: int) -> Table:
    shown = [["Problem", "Solver", "n", "f", "f, paper", "z", "Evaluations", "Evaluations, paper"]]
    shown[0].append("z")
    each = ("mean", "std", "paper_mean", "paper_std", "z")
    columns = [f"{what}_{name}" for what in ("f", "evaluations") for name in each]
    header = ["solver", "dataset", "k", "dimension", "trials", *columns]
    data: list[list[object]] = [[*header, "f_agrees", "reached_f_star", "black_box"]]
    for spec in comparison.problems:
        for entrant in (e for e in comparison.entrants if e.name in TABLES[which]):
            runs = entrant.runs_on(spec)
            f = difference(entrant.name, spec, "f", [run.best_f for run in runs])
            cost = difference(entrant.name, spec, "evaluations", [r.evaluations for r in runs])
            cells, reached = _cells(f, 6) + _cells(cost, 4), reached_optimum(runs)
            cells[0] = Bold(cells[0]) if reached else cells[0]
            if f.paper_std == 0 and math.isnan(f.z):
                cells[2] = "equal" if f.agrees else "unequal"
            cells[2] += " !" * (not f.agrees)
            shown.append([spec.title, entrant.label, str(spec.dimension), *cells])
            numbers = [getattr(d, name) for d in (f, cost) for name in each]
            which_trials = [entrant.name, *spec.key, spec.dimension, len(runs)]
            data.append([*which_trials, *numbers, f.agrees, reached, entrant.black_box])
    return Table(f"paper-table-{which}", f"Table {which}", shown, data, text_columns=2)


def _cells(d: Difference, digits: int) -> list[str]:
    pairs = (d.mean, d.std), (d.paper_mean, d.paper_std)
    texts = [f"{number(m, digits)} ({number(s, 2)})" if m == m else "–" for m, s in pairs]
    return [*texts, "–" if math.isnan(d.z) else f"{d.z:+.1f}"]


def verdict(tables: list[Table]) -> str:
    agreed = [row[t.data[0].index("f_agrees")] for t in tables for row in t.data[1:]]
    return (
        f"{agreed.count(True)} of {len(agreed)} mean values of f lie within {STANDARD_ERRORS} "
        "standard errors of the paper's, or equal them where neither has any spread."
    )
