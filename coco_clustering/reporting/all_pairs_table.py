"""The matrix of all pairs of solvers. An ablation asks about every pair, and a verdict has one."""

import math

from coco_clustering.analysis.significance import LEVEL
from coco_clustering.analysis.study import Study
from coco_clustering.loading.solver_trials import are_of_both_kinds
from coco_clustering.reporting.head_to_head_table import p_cell
from coco_clustering.reporting.runtime_tables import on_reading_gaps
from coco_clustering.reporting.tables import Cell, Names, Table, rows

_LEGEND = (
    "A cell compares the solver of its row with the solver that has its column's number. The upper "
    "line is about speed, by Welch's t-test on the areas. The lower line is about final quality, "
    "by the stratified rank-sum test. The number is p, after Holm's correction over the tested "
    "pairs. ▲ means that the row's solver is significantly better, and ▼ that it is significantly "
    "worse. Without a sign, the test finds no difference."
)


def all_pairs_tables(study: Study, names: Names) -> list[Table]:
    """One table, in the order of the ranking; none with fewer than three solvers."""
    if len(names) < 3:
        return []
    data, order = study.head_to_head, list(study.ranking["solver"])
    pairs = {(row.solver, row.rival): row for row in rows(data)}
    numbers = [names[solver].called(str(number)) for number, solver in enumerate(order, start=1)]
    shown = [["Solver", "Test", *numbers]]
    for number, solver in zip(numbers, order, strict=True):
        cells = []
        for rival in order:
            if pair := pairs.get((solver, rival)):
                speed = _outcome(pair.p_speed, pair.area_difference > 0)
                cells.append(Cell(f"{speed}\n{_outcome(pair.p_quality, pair.win_rate > 0.5)}"))
            else:
                cells.append(Cell(""))
        shown.append([names[solver].called(f"{number}. {names[solver]}"), "speed\nquality", *cells])
    legend = _LEGEND
    if data[["p_speed", "p_quality"]].isna().any(axis=None):
        reason = _why_not_tested(study)
        legend += f" n/a means that these tests over all problems are not made, {reason}."
    title = f"Every pair of solvers, within {study.comparison.budget} evaluations"
    fine_print = on_reading_gaps(study)
    return [Table("all-pairs", title, shown, data, legend, key_columns=2, fine_print=fine_print)]


def _why_not_tested(study: Study) -> str:
    comparison, reasons = study.comparison, []
    if are_of_both_kinds(comparison.solvers):
        reasons.append("only one of the two solvers reads the data")
    if not all(map(comparison.can_be_tested, comparison.solvers)):
        reasons.append("a solver is not ranked or had a smaller budget")
    fair = {s.name: s.black_box for s in comparison.solvers if comparison.can_be_tested(s)}
    for pair in rows(study.head_to_head):
        are_comparable = pair.solver in fair and fair[pair.solver] == fair.get(pair.rival)
        if are_comparable and (math.isnan(pair.p_speed) or math.isnan(pair.p_quality)):
            reasons.append("too few trials vary")
            break
    return " or ".join(f"because {reason}" for reason in reasons)


def _outcome(p: float, is_ahead: bool) -> str:
    if math.isnan(p):
        return "n/a"
    if p >= LEVEL:
        return p_cell(p)
    return f"{'▲' if is_ahead else '▼'} {p_cell(p)}"
