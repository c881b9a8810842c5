"""The table that reviewers ask for: statistics of f at one budget, and tests against one solver."""

import math
from dataclasses import replace
from typing import Any

from coco_clustering.analysis.fixed_budget import STATISTICS, least_possible
from coco_clustering.analysis.study import Study
from coco_clustering.loading.solver_trials import SolverTrials, are_of_both_kinds
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting.runtime_tables import marks_of_those_set_aside, on_reading_gaps
from coco_clustering.reporting.tables import Cell, Names, Table, rows
from coco_clustering.wording import number

_SIGNS = {"better": "+", "same": "=", "worse": "−", "": ""}
_LOGGED_DIGITS = 10


class FixedBudget:
    """The table's cells, and two ways to lay them out."""

    def __init__(self, study: Study, reference: str | None, digits: int) -> None:
        self._study, self._reference, self._digits = study, reference, digits
        self._comparison = comparison = study.comparison
        self._rows = {(row.solver, row.dataset, row.k): row for row in rows(study.fixed_budget)}
        self._short = {s.name for s in comparison.solvers if comparison.falls_short(s)}
        self._outcomes = _against(study, reference) if reference else {}
        self._has_tests = any(map(self._totals, self._outcomes))
        self._headings = [*STATISTICS, "test"] if self._has_tests else STATISTICS
        self._cells = {spec: self._cells_on(spec) for spec in comparison.problems}

    def by_statistic(self, names: Names) -> Table:
        """A column for each solver, and on each problem a row for each statistic."""
        shown = [["Problem", "f", *names.values()]]
        for spec, cells in self._cells.items():
            labels = self._labels(spec, len(self._headings))
            for row, heading in enumerate(self._headings):
                shown.append([labels[row], heading, *(cells[s][row] for s in names)])
        if self._has_tests:
            shown.append(["All", "+/=/−", *map(self._totals, names)])
        return self._table(names, shown, rows_together=len(self._headings))

    def by_solver(self, names: Names) -> Table:
        """A column for each statistic. With few solvers, this takes far fewer rows."""
        shown = [["Problem", "Solver", *self._headings]]
        for spec, cells in self._cells.items():
            labels = self._labels(spec, len(names))
            for label, (solver, name) in zip(labels, names.items(), strict=True):
                shown.append([label, name, *cells[solver]])
        table = self._table(names, shown, rows_together=len(names))
        totals = [f"{names[s].plain} {self._totals(s)}" for s in self._outcomes if self._totals(s)]
        if not totals:
            return table
        counts = "Each solver's counts of +/=/− are"
        return replace(table, legend=f"{table.legend} {counts}: {'; '.join(totals)}.")

    def _table(self, names: Names, shown: list[list[str]], rows_together: int) -> Table:
        data, problems = self._study.fixed_budget, self._comparison.problems
        if self._reference:
            in_order = [self._outcomes[solver][spec] for spec in problems for solver in names]
            p, against = zip(*in_order, strict=True)
            data = data.assign(reference=self._reference, p=p, against_reference=against)
        return Table(
            "fixed-budget",
            f"The best f after {self._comparison.budget} evaluations",
            shown,
            data.assign(f_star=[spec.f_star for spec in problems for _ in names]),
            self._legend(names),
            text_columns=2,
            key_columns=2,
            rows_together=rows_together,
            fine_print=self._fine_print(),
        )

    def _labels(self, spec: ProblemSpec, count: int) -> list[str]:
        """For the first cells of a problem's rows: its title, and below that its f*."""
        f_star = f"f* = {number(spec.f_star, self._digits)}"
        if not spec.least_sum.proven:
            f_star += " (best known)"
        if count == 1:
            return [f"{spec.title}\n{f_star}"]
        return [spec.title, f_star, *[""] * (count - 2)]

    def _cells_on(self, spec: ProblemSpec) -> dict[str, list[str]]:
        """For each solver, a cell under each of the headings."""
        smallest, found = self._smallest(spec), {}
        for name in (solver.name for solver in self._comparison.solvers):
            row, cells = self._rows[name, *spec.key], []
            for statistic in STATISTICS:
                is_bold = (name, statistic) in smallest
                cells.append(Cell(self._text(row, statistic), is_bold=is_bold))
            signs = [_SIGNS[self._outcomes[name][spec][1]]] if self._has_tests else []
            found[name] = [*cells, *signs]
        return found

    def _contests(self) -> list[list[SolverTrials]]:
        """The solvers of each kind that compete for bold type, where there are two or more."""
        competing = [s for s in self._comparison.joined if self._comparison.can_be_tested(s)]
        kinds = ([s for s in competing if s.black_box == kind] for kind in (True, False))
        return [kind for kind in kinds if len(kind) > 1]

    def _smallest(self, spec: ProblemSpec) -> set[tuple[str, str]]:
        """The solver and statistic of each cell that is, or may be, the smallest of its kind."""
        found = set()
        for kind in self._contests():
            own = [self._rows[solver.name, *spec.key] for solver in kind]
            for solver, row in zip(kind, own, strict=True):
                least = [getattr(row, statistic) for statistic in STATISTICS]
                if row.approximate:
                    least = least_possible(self._comparison, solver, spec)
                for statistic, value in zip(STATISTICS, least, strict=True):
                    best = self._rounded(min(getattr(other, statistic) for other in own))
                    if statistic != "std" and self._rounded(value) <= best < math.inf:
                        found.add((solver.name, statistic))
        return found

    def _rounded(self, value: float) -> float:
        """As it is printed, so that equal numbers are all bold."""
        return float(number(value, self._digits)) if math.isfinite(value) else value

    def _text(self, row: Any, statistic: str) -> str:
        if row.failed_trials:
            return f"({row.failed_trials} failed)" if statistic == STATISTICS[0] else "–"
        value = getattr(row, statistic)
        text = number(value, 2 if statistic == "std" else self._digits)
        if row.approximate and math.isfinite(value):
            text = f"≈{text}"
        return f"{text}†" if row.solver in self._short else text

    def _totals(self, solver: str) -> str:
        outcomes = [outcome for _, outcome in self._outcomes[solver].values()]
        if not any(outcomes):
            return ""
        return "/".join(str(outcomes.count(word)) for word in ("better", "same", "worse"))

    def _legend(self, names: Names) -> str:
        solvers = self._comparison.solvers
        sentences = [
            "The statistics are over the trials, and std is the sample standard deviation. "
            "A trial that ended earlier keeps its last value. A value can equal f* in the digits "
            "shown, and still have a gap above 1e-8."
        ]
        if self._contests():
            sentences.append("The smallest best, median, mean and worst of a problem are bold.")
            if are_of_both_kinds(solvers):
                sentences.append(
                    "Solvers that read the data compete for that only with each other, and not "
                    "if there is just one."
                )
            if marks := marks_of_those_set_aside(solvers):
                sentences.append(f"A solver marked {marks} does not compete.")
        if self._study.is_read_between_rows:
            sentences.append("A value marked ≈ may be a little smaller than shown.")
            if self._contests():
                sentences.append("Such a value is bold if the true one may be the smallest.")
        if self._short:
            sentences.append("† marks a solver that had a smaller budget, and is not compared.")
        if self._reference and not self._has_tests:
            sentences.append(f"No solver could be tested against {names[self._reference].plain}.")
        elif self._reference:
            sentences.append(
                f"+, = and − mean significantly better than {names[self._reference].plain}, not "
                "significantly different, and significantly worse, by a rank-sum test on these "
                "values (the sign test against a deterministic solver), at p < 0.05 after Holm's "
                "correction over the problems. Gaps up to 1e-8 count as equal. No sign means not "
                "tested."
            )
        return " ".join(sentences)

    def _fine_print(self) -> str:
        sentences = []
        if self._study.is_read_between_rows:
            sentences.append(
                "≈ marks a budget that falls between two rows of a log. The earlier row is read."
            )
            if self._has_tests:
                sentences.append(on_reading_gaps(self._study))
        if self._digits > _LOGGED_DIGITS:
            sentences.append(
                f"Of a trial that ran past the budget, the log has only {_LOGGED_DIGITS} digits."
            )
        return " ".join(sentences)


def _against(study: Study, reference: str) -> dict[str, dict[ProblemSpec, tuple[float, str]]]:
    """For each solver and problem: p, and "better", "same", "worse", or "" if not tested."""
    comparison, tests = study.comparison, study.pairwise
    specs = {spec.key: spec for spec in comparison.problems}
    untested = dict.fromkeys(comparison.problems, (math.nan, ""))
    found = {solver.name: untested.copy() for solver in comparison.solvers}
    for row in rows(tests[(tests["rival"] == reference) & tests["p"].notna()]):
        word = {row.solver: "better", reference: "worse"}.get(row.better, "same")
        found[row.solver][specs[row.dataset, row.k]] = row.p, word
    return found
