"""The audit's checks of the verdict: against its table, and against the fixed-budget marks."""

import math
import re
from collections import Counter

from report_files import is_rounded, numbers_in, value, without_marks

# For each question: its finding, its columns, and the measure between equal solvers.
QUESTIONS = [("Speed.", "p_speed", "area_difference", 0), ("Final", "p_quality", "win_rate", 0.5)]
CLAUSES = {
    "worse": "significantly behind|significantly worse than",
    "better": "significantly ahead of|significantly better than",
    "same": "does not differ significantly from",
    "untested": "is not tested against",
}


def in_a_sentence(label):
    return without_marks(label).removesuffix(" (baseline)")


def subject_of(report):
    """None if the opening does not name exactly one of the solvers that may be the subject."""
    ranked = [name for name, row in report.ranking.items() if row["rank"]]
    own = [name for name in ranked if not name.endswith("(baseline)")] or ranked
    named = []
    for label, solver in report.names.items():
        opening = rf"evaluations, {re.escape(in_a_sentence(label))}(, which| solves| reaches)"
        if solver in own and re.search(opening, report.findings[0]):
            named.append(solver)
    return named[0] if len(named) == 1 else None


def lists_in(finding):
    """The text that follows each clause's verb."""
    any_verb, lists = "|".join(CLAUSES.values()), dict.fromkeys(CLAUSES, "")
    for verb, names in re.findall(rf"({any_verb}) (.*?)(?={any_verb}|, because|$)", finding):
        lists[next(key for key in CLAUSES if verb in CLAUSES[key])] += f" {names}"
    return lists


def outcome_in(row, p, measure, even):
    if math.isnan(value(row[p])):
        return "untested"
    if value(row[p]) >= 0.05:
        return "same"
    return "better" if value(row[measure]) > even else "worse"


def the_verdict_agrees_with_its_table(report):
    if not any(row["rank"] for row in report.ranking.values()):
        return
    subject = subject_of(report)
    if subject is None:
        yield "the verdict does not name one of the user's solvers as its subject"
        return
    own = report.ranking[subject]
    if f" {own['solved_by_horizon']} of {own['problems']} problem" not in report.findings[0]:
        yield "the verdict and the ranking count other problems as solved"
    rivals = {
        label: solver
        for label, solver in report.names.items()
        if solver != subject
        and report.ranking[solver]["rank"]
        and report.ranking[solver]["black_box"] == own["black_box"]
    }
    if not rivals:
        if f"{value(own['area']):.3f}" not in report.findings[1]:
            yield "the verdict does not give its subject's area"
        return
    rows = {r["rival"]: r for r in report.csv("tables/head-to-head") if r["solver"] == subject}
    for heading, *columns in QUESTIONS:
        lists = lists_in(next(text for text in report.findings if text.startswith(heading)))
        for label, rival in rivals.items():
            names = lists[outcome_in(rows[rival], *columns)]
            is_named = re.search(rf" {re.escape(in_a_sentence(label))}(,|\.| and| \(|$)", names)
            if not is_named and not re.search(r" \d+ others", names):
                yield f"the verdict does not give what {columns[0]} says of {rival}"
    yield from the_table_has_the_numbers_of_the_csv(report, own, rivals, rows)


def the_table_has_the_numbers_of_the_csv(report, own, rivals, rows):
    shown = {label: texts for label, *texts in report.tables["head-to-head"].texts}
    if set(shown) != set(rivals):
        yield "head-to-head does not have a row for each rival"
        return
    for label, (*texts, counts) in shown.items():
        row = rows[rivals[label]]
        difference = value(own["area"]) - value(report.ranking[rivals[label]]["area"])
        if not math.isclose(value(row["area_difference"]), difference, abs_tol=1e-12):
            yield f"head-to-head and the ranking have other areas for {label}"
        columns = ("area_difference", "p_speed", "win_rate", "p_quality")
        for text, number in zip(texts, (value(row[key]) for key in columns), strict=True):
            if text == "<0.001":
                is_right = number < 0.001
            else:
                is_right = (
                    math.isnan(number) if text == "–" else is_rounded(*numbers_in(text), number)
                )
            if not is_right:
                yield f"head-to-head shows {text} for {number}"
        if counts.replace("–", "0/0/0") != f"{row['wins']}/{row['ties']}/{row['losses']}":
            yield f"head-to-head shows other counts of problems for {label}"


def the_marks_agree_with_the_counts(report):
    """The marks of the fixed-budget table, against a reference."""
    marks = Counter((r["solver"], r.get("against_reference")) for r in report.fixed.values())
    reference = next(iter(report.fixed.values())).get("reference")
    if "head-to-head" not in report.tables:
        return
    for row in report.csv("tables/head-to-head"):
        if row["rival"] == reference:
            counted = [marks[row["solver"], word] for word in ("better", "same", "worse")]
            if counted != [int(row[key]) for key in ("wins", "ties", "losses")]:
                yield f"the marks of {row['solver']} are not the wins and losses of head-to-head"
