"""The table that reviewers ask for: statistics of f at one budget, and tests against one solver."""

import math
from typing import Any

from coco_clustering.analysis import significance
from coco_clustering.analysis.fixed_budget import STATISTICS, least_possible
from coco_clustering.analysis.study import Study
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting.runtime_tables import on_reading_gaps
from coco_clustering.reporting.tables import Bold, Names, Table, rows
from coco_clustering.wording import number

_DIGITS = 6
_SIGNS = {"better": "+", "same": "=", "worse": "−", "": ""}


def fixed_budget_table(study: Study, names: Names, reference: str | None) -> Table:
    comparison, data = study.comparison, study.fixed_budget
    found = {(row.solver, row.dataset, row.k): row for row in rows(data)}
    short = {solver.name for solver in comparison.solvers if comparison.falls_short(solver)}
    outcomes = _against(study, reference) if reference else {}
    shown = [["Problem", "f", *names.values()]]
    for position, spec in enumerate(comparison.problems):
        own = {solver: found[solver, *spec.key] for solver in names}
        smallest = _smallest(study, spec, own)
        for statistic in STATISTICS:
            cells = []
            for solver, row in own.items():
                text = _cell(row, statistic, solver in short)
                cells.append(Bold(text) if (solver, statistic) in smallest else text)
            shown.append([spec.title if statistic == STATISTICS[0] else "", statistic, *cells])
        if reference:
            shown.append(["", "test", *(_SIGNS[outcomes[s][position][1]] for s in names)])
    if reference:
        totals = (_totals([outcome for _, outcome in outcomes[solver]]) for solver in names)
        shown.append(["All", "+/=/−", *totals])
        in_order = [outcomes[s][i] for i in range(len(comparison.problems)) for s in names]
        p, against = zip(*in_order, strict=True)
        data = data.assign(reference=reference, p=p, against_reference=against)
    return Table(
        "fixed-budget",
        f"The best f after {comparison.budget} evaluations",
        shown,
        data,
        _legend(study, names, reference, bool(short)),
        text_columns=2,
        key_columns=2,
        rows_together=len(STATISTICS) + bool(reference),
    )


def _smallest(study: Study, spec: ProblemSpec, own: dict[str, Any]) -> set[tuple[str, str]]:
    """The solver and the statistic of each cell that is, or may be, the smallest of its kind.

    `own` has each solver's row on this problem.
    """
    comparison, found = study.comparison, set()
    competing = [solver for solver in comparison.solvers if comparison.can_be_tested(solver)]
    for black_box in (True, False):
        kind = [solver for solver in competing if solver.black_box == black_box]
        if len(kind) < 2:
            continue
        for solver in kind:
            row = own[solver.name]
            least = [getattr(row, statistic) for statistic in STATISTICS]
            if row.approximate:
                least = least_possible(comparison, solver, spec)
            for statistic, value in zip(STATISTICS, least, strict=True):
                best = min(getattr(own[other.name], statistic) for other in kind)
                if statistic != "std" and _rounded(value) <= _rounded(best) < math.inf:
                    found.add((solver.name, statistic))
    return found


def _against(study: Study, reference: str) -> dict[str, list[tuple[float, str]]]:
    """For each solver and problem: p, and "better", "same", "worse", or "" if not tested.

    The table shows values of f and no runtimes, so the test is on the gaps alone.
    """
    comparison, found = study.comparison, {}
    (theirs,) = (solver for solver in comparison.solvers if solver.name == reference)
    for solver in comparison.solvers:
        tests: list[tuple[float, str | None]] = [(math.nan, None)] * len(comparison.problems)
        if solver is not theirs:
            tests = significance.between(comparison, solver, theirs, None)
        words = {reference: "worse", solver.name: "better", None: "same"}
        found[solver.name] = [(p, "" if math.isnan(p) else words[better]) for p, better in tests]
    return found


def _totals(outcomes: list[str]) -> str:
    if not any(outcomes):
        return ""
    return "/".join(str(outcomes.count(word)) for word in ("better", "same", "worse"))


def _rounded(value: float) -> float:
    """As it is printed, so that equal numbers are all bold."""
    return float(f"{value:.{_DIGITS}g}")


def _cell(row: Any, statistic: str, falls_short: bool) -> str:
    if row.failed_trials:
        return f"({row.failed_trials} failed)" if statistic == STATISTICS[0] else "–"
    value = getattr(row, statistic)
    text = number(value, 2 if statistic == "std" else _DIGITS)
    if row.approximate and math.isfinite(value):
        text = f"≈{text}"
    return f"{text}†" if falls_short else text


def _legend(study: Study, names: Names, reference: str | None, has_short: bool) -> str:
    sentences = [
        "The statistics are over the trials, and std is the sample standard deviation. "
        "A trial that ended earlier keeps its last value."
    ]
    if len(names) > 1:
        sentences.append("The smallest best, median, mean and worst value of a problem are bold.")
    if len({solver.black_box for solver in study.comparison.solvers}) > 1:
        sentences.append("Solvers that read the data compete for that only with each other.")
    if study.is_read_between_rows:
        sentences.append(
            "≈ marks a budget that falls between two rows of a log. The earlier row is read, so "
            "the true values may be a little smaller. Such a value is bold if it may be the "
            "smallest."
        )
    if has_short:
        sentences.append("† marks a solver that had a smaller budget, and is not compared.")
    if reference:
        sentences.append(
            f"+, = and − mean significantly better than {names[reference].plain}, not "
            "significantly different, and significantly worse, by a rank-sum test on these values "
            "(the sign test against a deterministic solver), at p < 0.05 after Holm's correction "
            "over the problems. Gaps up to 1e-8 count as equal. No sign means not tested."
        )
        sentences += on_reading_gaps(study)
    return " ".join(sentences)
