"""The table under the verdict: its subject against each rival."""

import math
from typing import Any

from coco_clustering.analysis.significance import LEVEL
from coco_clustering.analysis.study import Study
from coco_clustering.analysis.subject import subject_of
from coco_clustering.reporting.runtime_tables import on_reading_gaps
from coco_clustering.reporting.tables import Cell, Names, Table, rows
from coco_clustering.wording import number

_ON_EACH_PROBLEM = (
    "The test on one problem is the rank-sum test on the gaps, or the sign test against a "
    "deterministic solver, at p < 0.05 after Holm's correction over the problems. It has only that "
    "problem's trials, so it can miss what the test over all problems finds."
)


def head_to_head_tables(study: Study, names: Names, reference: str | None) -> list[Table]:
    """One table of the verdict's subject against each rival; none if it has no rival."""
    subject = subject_of(study, reference)
    if subject is None or not subject.rivals:
        return []
    data, own = study.head_to_head, subject.solver.name
    against = {row.rival: row for row in rows(data) if row.solver == own}
    shown = [["Rival", "Area difference", "p, speed", "Win rate", "p, quality", "Won/tied/lost"]]
    for row in (against[rival.name] for rival in subject.rivals):
        difference = f"{row.area_difference:+z.3f}".replace("-", "−")
        rate = "–" if math.isnan(row.win_rate) else f"{row.win_rate:.2f}"
        shown.append(
            [
                names[row.rival],
                Cell(difference, row.area_difference, row.p_speed < LEVEL),
                p_cell(row.p_speed),
                Cell(rate, row.win_rate, row.p_quality < LEVEL),
                p_cell(row.p_quality),
                _counts(row),
            ]
        )
    title = f"{names[own].plain} against each rival, within {study.comparison.budget} evaluations"
    legend = (
        "The area difference is its area minus the rival's, and is tested by Welch's t-test. The "
        "win rate is the chance that one of its trials ends with a smaller gap than one of the "
        "rival's on the same problem, with ties counted as half, and is tested by the stratified "
        "rank-sum test. Each p has Holm's correction over all tested pairs of solvers, and a "
        "significant difference or rate is bold. The last column counts the problems on which it "
        "ends significantly better than the rival, does not differ significantly, and ends "
        "significantly worse."
    )
    if any(cell == "–" for row in shown for cell in row):
        legend += " A dash means not tested."
    fine_print = f"{_ON_EACH_PROBLEM} {on_reading_gaps(study)}".strip()
    return [Table("head-to-head", title, shown, data, legend, fine_print=fine_print)]


def p_cell(p: float) -> str:
    return Cell("<0.001" if p < 0.001 else number(p, 2), p)


def _counts(row: Any) -> str:
    if not row.wins + row.ties + row.losses:
        return "–"
    return Cell(f"{row.wins}/{row.ties}/{row.losses}", row.wins - row.losses)
