"""The tables that compare solvers: the rankings, and ERT."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd

from coco_clustering.analysis import friedman, ranking
from coco_clustering.analysis.study import Study
from coco_clustering.loading.solver_trials import SolverTrials, are_of_both_kinds
from coco_clustering.loading.targets import for_tables
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting.tables import Cell, Names, Table, rows
from coco_clustering.wording import counted, joined, number, p_value

_APART = 1_000_000  # more than any rank


def own_budgets(study: Study, among: Collection[str] | None = None) -> str:
    """For a table that reads each solver's trials to their end. It may show only some solvers."""
    comparison = study.comparison
    solvers = [solver for solver in comparison.solvers if among is None or solver.name in among]
    texts = (
        t for solver in solvers for t in ranking.budget_texts(comparison, solver, is_short=True)
    )
    budgets = list(dict.fromkeys(texts))
    if len(budgets) == 1:
        return f"budget: {budgets[0]}"
    return f"the budgets differ: {joined(budgets)}"


def on_reading_gaps(study: Study) -> str:
    """Fine print for a test, if some log has no row at the common budget."""
    if not study.is_read_between_rows:
        return ""
    return (
        "Where a log has no row at the budget, all gaps in a test are read at the last count of "
        "evaluations that every log has, which is at most about a tenth earlier."
    )


def ranking_table(study: Study, names: Names) -> Table:
    comparison, data = study.comparison, study.ranking
    parameters = [column for column in data if column not in ranking.COLUMNS]
    has_intervals = bool(data["low"].notna().any())
    header = ["Rank", "Solver", *map(str, parameters), "Area"]
    if has_intervals:
        header.append("95% interval")
    header.append(f"Solved at {comparison.budget}")
    shown = [[*header, "Solved in the end", "Budget"]]
    for row in data.to_dict("records"):
        has_rivals = (data["rank"].notna() & (data["black_box"] == row["black_box"])).sum() > 1
        interval = Cell(_interval(row["low"], row["high"]), row["low"])
        shown.append(
            [
                _rank(row, has_rivals),
                names[row["solver"]],
                *(_parameter(row[key]) for key in parameters),
                Cell("–" if math.isnan(row["area"]) else f"{row['area']:.3f}", row["area"]),
                *([interval] if has_intervals else []),
                Cell(f"{row['solved_by_horizon']} of {row['problems']}", row["solved_by_horizon"]),
                Cell(f"{row['solved']} of {row['problems']}", row["solved"]),
                Cell(row["budget"], comparison.whole_budget(row["solver"], comparison.problems[0])),
            ]
        )
    legend = (
        "The area measures how fast a solver makes progress, from 0 to 1. Solvers are tied if "
        "Welch's t-test, with Holm's correction, gives p ≥ 0.05 between each two of them."
    )
    if has_intervals:
        legend += " The interval is Student's."
    if data[parameters].isna().any(axis=None):
        legend += " A dash under a parameter means that it was not set."
    if not data["black_box"].all():
        legend += " Solvers that read the data are ranked apart, among themselves."
    target = number(comparison.targets[-1])
    legend += f" A problem is solved if at least one trial reached a gap of {target}."
    return Table(
        "ranking",
        f"Ranking by area within {comparison.budget} evaluations",
        shown,
        data,
        legend,
        text_columns=2,
        key_columns=2,
        page_only=(len(header), len(header) + 1),
    )


def _rank(row: dict[Any, Any], has_rivals: bool) -> str:
    if pd.isna(row["rank"]):
        return "not ranked"
    remarks = []
    if row["tied"]:
        remarks.append("tied")
    if has_rivals and not row["tested"]:
        remarks.append("not tested")
    if not row["black_box"]:
        remarks.append("apart")
    text = f"{row['rank']} ({', '.join(remarks)})" if remarks else str(row["rank"])
    return Cell(text, _by_kind(row["rank"], row["black_box"]))


def _by_kind(rank: float, black_box: bool) -> float:
    """For sorting. Ranks of the two kinds of solver cannot be compared, so they do not mix."""
    return rank if black_box else _APART + rank


def _interval(low: float, high: float) -> str:
    return "–" if math.isnan(low) else f"{low:.3f}–{high:.3f}"


def _parameter(value: Any) -> str:
    if pd.isna(value):
        return "–"
    return value if isinstance(value, str) else Cell(str(value), value)


def friedman_table(study: Study, names: Names) -> Table:
    comparison, data = study.comparison, study.friedman
    shown = [["Solver", "Mean rank"]]
    for row in rows(data):
        rank = "not ranked" if math.isnan(row.mean_rank) else f"{row.mean_rank:.2f}"
        is_apart = not row.black_box and not math.isnan(row.mean_rank)
        text = f"{rank} (apart)" if is_apart else rank
        shown.append([names[row.solver], Cell(text, _by_kind(row.mean_rank, row.black_box))])
    sentences = ["On each problem the solvers are ranked by their median gap, and 1 is best."]
    for black_box, group in data[data["mean_rank"].notna()].groupby("black_box", sort=False):
        if len(group) > 1:
            among = "" if black_box else "Among those that read the data: "
            sentences.append(f"{among}{test_across_problems(group)}.")
    if len(comparison.problems) > len(comparison.by_dataset):
        sentences.append(
            "Problems on one dataset are not independent, so p overstates the evidence about "
            "other datasets."
        )
    if comparison.shared_problems:
        sentences.append("Some problems are in two suites and count twice, which lowers p further.")
    problems = counted(len(comparison.problems), "problem")
    title = f"Mean ranks over {problems}, after {comparison.budget} evaluations"
    is_shown = len(comparison.problems) > 1 and len(study.mean_ranks) > 1
    legend, fine_print = " ".join(sentences), on_reading_gaps(study)
    return Table("friedman", title, shown, data, legend, fine_print=fine_print, is_shown=is_shown)


def test_across_problems(group: pd.DataFrame) -> str:
    """The outcome for the solvers that were ranked together."""
    first = group.iloc[0]
    if first["test"] == friedman.NOT_TESTED:
        return "Not tested: too few problems tell the solvers apart"
    if first["test"] == friedman.SIGN:
        return f"The sign test gives {p_value(first['p'])}"
    return (
        f"Friedman's test gives {p_value(first['p'])}, and Nemenyi's critical difference is "
        f"{first['critical_difference']:.2f}"
    )


def ert_table(
    study: Study, erts: pd.DataFrame, spec: ProblemSpec, names: Names, name: str
) -> Table:
    """One problem, at several targets. `erts` are its rows of `Study.ert_ratios`."""
    comparison, reference = study.comparison, erts["reference"].iloc[0]
    targets = for_tables(comparison.targets)
    shown = [["Solver", *(f"gap {number(target, 6)}" for target in targets)]]
    if reference == study.runtimes.virtual_best_name:
        best = study.runtimes.virtual_best[spec].ert
        least = (best[comparison.targets.index(target)] for target in targets)
        shown.append([reference, *(Cell(number(ert), ert) for ert in least)])
    cells: dict[str, list[str]] = {solver: [] for solver in names}
    for row in rows(erts):
        cells[row.solver].append(ert_cell(row))
    shown += [[names[solver], *each] for solver, each in cells.items()]
    title = f"ERT on {spec.title} ({spec.dimension}-D); {own_budgets(study)}"
    legend = ert_legend(comparison.solvers, names, reference)
    return Table(name, title, shown, erts[_ERT_COLUMNS], legend)


def ert_overview_table(study: Study, erts: pd.DataFrame, names: Names, target: float) -> Table:
    """Every problem, at one of the tables' targets. `erts` is `Study.ert_ratios`."""
    comparison = study.comparison
    erts = erts[erts["target"] == target]
    cells = {(row.solver, row.dataset, row.k): ert_cell(row) for row in rows(erts)}
    shown = [["Problem", *names.values()]]
    for spec in comparison.problems:
        shown.append([spec.title, *(cells[solver, *spec.key] for solver in names)])
    title = f"ERT to a gap of {number(target, 6)}; {own_budgets(study)}"
    data = erts[["solver", "dataset", "k", "dimension", *_ERT_COLUMNS[1:]]]
    legend = ert_legend(comparison.solvers, names, erts["reference"].iloc[0])
    return Table("ert-all", title, shown, data, legend, is_shown=study.share_reached(target) > 0)


_ERT_COLUMNS = [
    *("solver", "target", "ert", "ratio_to_virtual_best", "successes", "trials", "p_best"),
    *("black_box", "failed_trials", "ratio", "reference"),
]


def ert_cell(row: Any) -> str:
    successes = f"{row.successes}/{row.trials + row.failed_trials}"
    if row.failed_trials:  # an ERT over the trials that survived would flatter the solver
        return f"–\n{successes}\n({row.failed_trials} failed)"
    is_best = not math.isnan(row.p_best)
    lines = [f"{number(row.ert)} ★" if is_best else number(row.ert)]
    lines.append(f"{number(row.ratio, 2)}× {successes}" if math.isfinite(row.ratio) else successes)
    return Cell("\n".join(lines), row.ert, is_best)


def ert_legend(solvers: Sequence[SolverTrials], names: Names, reference: str) -> str:
    text = "Each cell has the expected running time (ERT) in evaluations"
    if reference:
        whose = names[reference].plain if reference in names else f"the {reference}"
        text += f", its ratio (×) to the ERT of {whose} where that is finite,"
    text += " and the trials that reached the target."
    if len(solvers) > 1:
        text += (
            " The least ERT gets bold type and a ★ only where that solver is also significantly "
            "faster than every other, by COCO's rank-sum test on the runtimes (p < 0.05 after "
            "Holm's correction over the problems)."
        )
    if are_of_both_kinds(solvers):
        text += " Solvers that read the data compete for that only with each other."
    if any(solver.failures for solver in solvers):
        text += " A solver gets no ERT on a problem where its trials failed."
    if marks := marks_of_those_set_aside(solvers):
        text += f" A solver marked {marks} takes part in no test, and gets no star."
    return text


def marks_of_those_set_aside(solvers: Sequence[SolverTrials]) -> str:
    """Such as "[incomplete]". Empty if no solver is set aside."""
    marks = []
    if any(solver.failures for solver in solvers):
        marks.append("[incomplete]")
    if any(solver.astray_on for solver in solvers):
        marks.append("[wrong region]")
    return " or ".join(marks)
