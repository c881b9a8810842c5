"""The tables of where trials ended, each at its solver's own budget, and beside the paper's."""

import math
from dataclasses import replace

from coco_clustering import defaults
from coco_clustering.analysis import paper
from coco_clustering.analysis.final_values import timing_frame
from coco_clustering.analysis.ranking import budget_text
from coco_clustering.analysis.study import Study
from coco_clustering.reporting.runtime_tables import own_budgets
from coco_clustering.reporting.tables import Cell, Names, Table, rows
from coco_clustering.wording import number

_REACHED = "* marks a cell in which a trial reached f*, to a gap of 1e-8."


def final_f_table(study: Study, names: Names, digits: int) -> Table:
    """A row for each problem and a column for each solver, under a row with their budgets."""
    comparison, cells = study.comparison, {}
    for row in rows(study.finals):
        cell = _spread(row.f_mean, row.f_std, digits, row.reached_f_star > 0)
        failed = row.failed_trials
        cells[row.solver, row.dataset, row.k] = f"({failed} failed)" if failed else cell
    budgets = {solver.name: budget_text(comparison, solver) for solver in comparison.solvers}
    shown = [["Problem", "n", "f*", *names.values()]]
    if len(set(budgets.values())) > 1:
        shown.append(["Budget", "", "", *(text.replace("; ", ";\n") for text in budgets.values())])
    for spec in comparison.problems:
        about = spec.title, Cell.of_count(spec.dimension), Cell.of_f_star(spec, digits)
        shown.append([*about, *(cells[solver, *spec.key] for solver in names)])
    title = f"The best f at the end of the trials; {own_budgets(study)}"
    data = study.finals.drop(columns="median_gap")
    legend = (
        f"The mean and, in brackets, the sample standard deviation. {_REACHED} Each solver is "
        "read at its own budget. To compare solvers, use the table at one common budget."
    )
    data = data.assign(budget=data["solver"].map(budgets))
    header_rows = len(shown) - len(comparison.problems)
    return Table("final-f", title, shown, data, legend, header_rows=header_rows)


def timing_tables(study: Study, names: Names) -> list[Table]:
    """One table, or none if no trial was timed."""
    data = timing_frame(study.comparison)
    if data.empty:
        return []
    cells = {}
    for row in rows(data):
        microseconds = row.seconds_per_evaluation * 1e6
        cells[row.solver, row.dimension] = Cell(number(microseconds, 2), microseconds)
    dimensions = sorted(set(data["dimension"]))
    shown = [["Solver", *(f"{n}-D" for n in dimensions)]]
    for solver in dict.fromkeys(data["solver"]):
        shown.append([names[solver], *(cells.get((solver, n), "–") for n in dimensions)])
    title = f"CPU microseconds per evaluation; {own_budgets(study)}"
    legend = (
        "The time is that of the solver and the objective together, over whole trials, on the "
        "machine that ran them. Trials that were open at the same time in one process are not "
        "timed."
    )
    return [Table("timing", title, shown, data, legend)]


def paper_table(study: Study, names: Names, which: int) -> Table:
    data = study.paper[study.paper["table"] == which].drop(columns="table")
    titles = {spec.key: spec.title for spec in study.comparison.problems}
    shown = [["Problem", "Solver", "n", "Our trials", "f", "f, paper", "z"]]
    shown[0] += ["Evaluations", "Evaluations, paper", "z"]
    for r in rows(data):
        z = _z(r.f_z)
        if math.isnan(r.f_z) and r.f_agrees is not None:
            z = "equal" if r.f_agrees else "unequal"
        shown.append(
            [
                titles[r.dataset, r.k],
                names[r.solver],
                Cell.of_count(r.dimension),
                Cell.of_count(r.trials),
                _spread(r.f_mean, r.f_std, 6, r.reached_f_star > 0),
                _spread(r.f_paper_mean, r.f_paper_std, 6),
                Cell(f"{z} !" if r.f_agrees is False else z, r.f_z),
                _spread(r.evaluations_mean, r.evaluations_std, 4),
                _spread(r.evaluations_paper_mean, r.evaluations_paper_std, 4),
                _z(r.evaluations_z),
            ]
        )
    legend = (
        f"Mean (standard deviation) of our trials, beside the paper's {defaults.PAPER_TRIALS}. "
        "z is our mean minus the paper's, in standard errors of the difference. Welch's t-test "
        "does not pool the two deviations and Student's does; z is that of the test that finds "
        f"less difference. ! marks a mean of f that differs by both tests, at p < {paper.LEVEL}. "
        "Where neither has any spread, the printed digits are compared. A dash is a cell that the "
        "paper lacks or that is unreadable in our copy; for the one unreadable deviation of f, "
        f"ours stands in. A single trial is not compared. {_REACHED}"
    )
    title = f"Table {which}; {own_budgets(study, set(data['solver']))}"
    table = Table(f"paper-table-{which}", title, shown, data, legend, text_columns=2, key_columns=2)
    return replace(table, is_shown=not data.empty)


def on_the_paper(study: Study) -> str:
    judged, trials = study.paper["f_agrees"].dropna(), study.paper["trials"]
    ours = " to ".join(map(str, sorted({trials.min(), trials.max()})))
    sizes = f"We ran {ours} trial(s) on each problem, and the paper {defaults.PAPER_TRIALS}."
    if not len(judged):
        return f"{sizes} A single trial says nothing about a mean, so none is compared."
    return (
        f"{sum(judged)} of {len(judged)} mean values of f agree with the paper's, by t-tests at "
        f"the level {paper.LEVEL}. {sizes}"
    )


def _spread(mean: float, std: float, digits: int, has_reached: bool = False) -> str:
    if math.isnan(mean):
        return "–"
    mark = "*" if has_reached else ""
    return Cell(f"{number(mean, digits)}{mark}\n({number(std, 2)})", mean)


def _z(z: float) -> str:
    return "–" if math.isnan(z) else Cell(f"{z:+.1f}".replace("-", "−"), z)
