"""The tables that compare solvers: the ranking, the tests between pairs, and ERT by problem."""

import math
from collections.abc import Iterator
from typing import Any

import pandas as pd

from coco_clustering.analysis.study import Study
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting.tables import Bold, Name, Table
from coco_clustering.results.targets import for_tables
from coco_clustering.wording import number, per_dimension

Names = dict[str, Name]


def rows(frame: pd.DataFrame) -> Iterator[Any]:
    return iter(frame.itertuples(index=False))


def ranking_table(study: Study, names: Names) -> Table:
    at = f"at {per_dimension(study.comparison.horizon)}"
    shown = [[f"Rank {at}", "Solver", "Area", "95% interval", f"Solved {at}", "Solved", "Budget"]]
    for row in rows(study.ranking):
        remarks = ["tied"] * row.tied + ["apart"] * (not row.black_box)
        rank = f"{row.rank}" + f" ({', '.join(remarks)})" * bool(remarks)
        shown.append(
            [
                "not ranked" if pd.isna(row.rank) else rank,
                names[row.solver],
                "–" if math.isnan(row.area) else f"{row.area:.3f}",
                "–" if math.isnan(row.low) else f"{row.low:.3f} – {row.high:.3f}",
                *(f"{count} of {row.problems}" for count in (row.solved_by_horizon, row.solved)),
                row.budget,
            ]
        )
    return Table("ranking", f"Ranking {at} evaluations", shown, study.ranking, text_columns=2)


def pairwise_table(study: Study, names: Names) -> Table:
    data = study.pairwise_totals
    cells = {
        (row.solver, row.rival): (Bold if row.wins > row.losses else str)(
            f"{row.wins} / {row.ties} / {row.losses}"
        )
        for row in rows(data)
        if row.wins + row.ties + row.losses
    }
    corner = f"Wins / ties / losses at {per_dimension(study.comparison.horizon)}"
    title = f"{corner} evaluations, of each row against each column"
    return Table("pairwise", title, _matrix(corner, names, cells), data)


def tests_table(tests: pd.DataFrame, spec: ProblemSpec, names: Names, name: str) -> Table:
    def cell(row: Any) -> str:
        p = number(row.p, 2)
        if pd.isna(row.better):
            return f"tie ({p})"
        return Bold(f"win ({p})") if row.better == row.solver else f"loss ({p})"

    cells = {(row.solver, row.rival): cell(row) for row in rows(tests) if not math.isnan(row.p)}
    corner = f"At {per_dimension(tests['horizon'].iloc[0])} (p)"
    title = f"Each row against each column on {spec.title}"
    return Table(name, title, _matrix(corner, names, cells), tests)


def _matrix(corner: str, names: Names, cells: dict[tuple[str, str], str]) -> list[list[str]]:
    body = [[names[a], *(cells.get((a, b), "–") for b in names)] for a in names]
    return [[corner, *names.values()], *body]


def ert_table(
    study: Study, erts: pd.DataFrame, spec: ProblemSpec, names: Names, name: str
) -> Table:
    comparison, reference = study.comparison, erts["reference"].iloc[0]
    targets = for_tables(comparison.targets)
    shown = [["Solver", *(f"gap {number(target, 6)}" for target in targets)]]
    if reference == study.runtimes.virtual_best_name:
        best = study.runtimes.virtual_best[spec].ert
        shown.append([reference, *(number(best[comparison.targets.index(t)]) for t in targets)])
    cells: dict[str, list[str]] = {solver: [] for solver in names}
    for row in rows(erts):
        text = number(row.ert)
        if math.isfinite(row.ert) and row.trials > 1:
            text += f" [{number(row.low, 2)}, {number(row.high, 2)}]"
        text += f" {number(row.ratio, 2)}×" * math.isfinite(row.ratio)
        text += f" {successes(row.successes, row.trials, row.failed_trials)}"
        cells[row.solver].append(text if math.isnan(row.p_best) else Bold(f"{text} ★"))
    shown += [[names[solver], *each] for solver, each in cells.items()]
    columns = (
        "solver target ert ratio_to_virtual_best successes trials p_best black_box failed_trials"
    )
    data = erts[[*columns.split(), "low", "high", "ratio", "reference"]]
    return Table(name, f"ERT on {spec.title} ({spec.dimension}-D)", shown, data)


def successes(count: int, trials: int, failed: int) -> str:
    return f"{count}/{trials + failed}" + f" ({failed} failed)" * bool(failed)
