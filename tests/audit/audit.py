"""What must hold of any finished report. It reads only the files, ours and cocopp's.

This shows that a report agrees with itself. That its numbers are right is for the other tests.

Usage: python tests/audit/audit.py FOLDER    (prints the faults, and exits with 1 if there are any)
"""

import math
import os
import re
import statistics
import sys
from collections import Counter, defaultdict
from pathlib import Path
from urllib.parse import unquote, urlparse

from report_files import (
    budget_in,
    is_rounded,
    numbers_in,
    numbers_in_latex,
    read_csv,
    read_page,
    tables_in,
    value,
    without_marks,
)
from verdict_checks import the_marks_agree_with_the_counts, the_verdict_agrees_with_its_table

# The tables of the overview that promise a row for each problem.
BY_PROBLEM = ("fixed-budget", "ert-all", "final-f")
# The columns of a figure's CSV that it draws. The first that it has counts.
DRAWN = ("fraction", "median", "ert", "f_mean", "mean_rank")


def problem_of(row):
    return row.get("suite", ""), row["dataset"], row["k"]


class Report:
    def __init__(self, folder):
        self.folder = Path(folder).resolve()
        self.pages = {path: read_page(path) for path in sorted(self.folder.rglob("*.html"))}
        self.overview = self.pages[self.folder / "index.html"]
        self.each_problem = self.pages[self.folder / "problems.html"]
        self.of_cocopp = {p: page for p, page in self.pages.items() if p.parent != self.folder}
        self.tables = {t.name: t for p in (self.overview, self.each_problem) for t in tables_in(p)}
        self.trials = defaultdict(list)
        for row in self.csv("trials"):
            self.trials[row["solver"], problem_of(row)].append(row)
        self.erts = defaultdict(dict)
        for row in self.csv("ert"):
            self.erts[row["solver"], problem_of(row)][float(row["target"])] = row
        self.dimensions = {problem_of(row): int(row["dimension"]) for row in self.csv("ert")}
        self.ranking = {row["solver"]: row for row in self.csv("tables/ranking")}
        self.fixed = {(r["solver"], problem_of(r)): r for r in self.csv("tables/fixed-budget")}
        self.sections = [s for s in self.each_problem.all("section") if s.has_class("problem")]
        titles = [re.match(r".*, k=\d+", next(s.all("h2")).text)[0] for s in self.sections]
        self.problems = dict(zip(titles, self.dimensions, strict=False))  # by title
        # A page shows a name with its marks, and its math as text. The order tells which is which.
        labels = [row[1] for row in self.tables["ranking"].texts]
        self.names = dict(zip(labels, self.ranking, strict=False))  # by label
        self.notes = " ".join(item.text for item in self.overview.all("li"))
        for label, name in self.names.items():
            self.notes = self.notes.replace(
                re.sub(r" \[(not black-box|incomplete).*", "", label), name
            )
        verdict = next(div for div in self.overview.all("div") if div.has_class("verdict"))
        self.findings = [
            p.text for p in verdict.all("p") if not p.text.startswith(("Failed trials", "Left out"))
        ]

    def is_repeated(self, solver):
        """Then trials.csv has its trials as logged, and the other files have them joined."""
        return f"{solver} was restarted by COCO's ExperimentRepeater" in self.notes

    def name_of(self, label):
        return self.names.get(label, label)

    def csv(self, name):
        return read_csv(self.folder / f"{name}.csv")

    def ert_cells(self):
        """Of each ERT table: where it is, its problem, a target, and each solver's cell."""
        for path, page in self.pages.items():
            for table in tables_in(page):
                where = f"{path.name}, {table.title}"
                if table.name == "ert-all":
                    for title, *cells in table.rows:
                        by_solver = dict(
                            zip(map(self.name_of, table.header[1:]), cells, strict=True)
                        )
                        target = re.search(r"gap of (\S+);", table.title)[1]
                        yield where, self.problems[title.text], target, by_solver
                elif "gap " in table.header[-1]:
                    title = re.search(r"(?:ERT on )?(.*, k=\d+)", table.title)[1]
                    rows = [row for row in table.rows if self.name_of(row[0].text) in self.ranking]
                    for column, heading in enumerate(table.header[1:], start=1):
                        by_solver = {self.name_of(row[0].text): row[column] for row in rows}
                        yield where, self.problems[title], heading.partition("gap ")[2], by_solver


def every_problem_appears(report):
    problems, titles = set(report.dimensions), list(report.problems)
    if {problem for _, problem in report.trials} != problems or len(report.sections) != len(
        problems
    ):
        yield "trials.csv, ert.csv and problems.html do not have the same problems"
    for name in BY_PROBLEM:
        if name in report.tables:
            shown = {row[0] for row in report.tables[name].texts}
            yield from (f"{name} lacks {title}" for title in titles if title not in shown)
    links = {link.attributes["href"] for link in report.overview.all("a")}
    for section in report.sections:
        if f"problems.html#{section.attributes['id']}" not in links:
            yield f"the overview does not lead to {section.attributes['id']}"


def every_problem_appears_in_cocopps_pages(report):
    """cocopp names a figure by its dataset's number and its dimension, as in _f001_08D."""
    dimensions = sorted(report.dimensions.values())
    datasets = {problem[:2] for problem in report.dimensions}
    for path, page in report.of_cocopp.items():
        where = path.relative_to(report.folder).as_posix()
        images = " ".join(image.attributes["src"] for image in page.all("img"))
        is_single = path.parent.name == "pprldmany-single-functions"
        if is_single and len(report.ranking) > 1:
            shown = sorted(int(n) for _, n in set(re.findall(r"_f(\d+)_(\d+)D", images)))
            if shown != dimensions:
                yield f"{where} shows {len(shown)} of {len(dimensions)} problems"
        elif is_single or path.stem in ("ppfigs", "ppfigdim"):
            if len(set(re.findall(r"_f(\d+)", images))) != len(datasets):
                yield f"{where} lacks a dataset"
        elif path.stem == "pprldmany":
            if set(map(int, re.findall(r"_(\d+)D", images))) != set(dimensions):
                yield f"{where} lacks a dimension"
        elif path.stem in ("pptable", "pptables"):
            shown = {table.title.partition(" (")[0] for table in tables_in(page)}
            lacking = [t for t in report.problems if t.partition(" (")[0] not in shown]
            if lacking or len(tables_in(page)) != len(report.problems):
                yield f"{where} lacks a table"


def every_link_resolves(report):
    reached = {report.folder / "index.html"}
    for path, page in report.pages.items():
        for element in page.all("a", "img", "link", "script"):
            address = element.attributes.get("href") or element.attributes.get("src")
            if not address or address.startswith("data:"):
                continue
            link = urlparse(address)
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            reached.add(target)
            if not target.is_file():
                yield f"{path.name} leads to {address}, which does not exist"
            elif link.fragment:
                found = (e.attributes for e in report.pages[target].all())
                if not any(link.fragment in (each.get("id"), each.get("name")) for each in found):
                    yield f"{path.name} leads to {address}, which has no such place"
    yield from (f"no link leads to {path.name}" for path in report.pages if path not in reached)


def no_figure_is_empty(report):
    for page in (report.overview, report.each_problem):
        for figure in page.all("figure"):
            name = figure.attributes["id"].removeprefix("figure-")
            rows = report.csv(f"figures/{name}")
            if name.startswith("centres"):  # which shows the points in any case
                continue
            own = [row for row in rows if row["solver"] in report.ranking]
            values = [value(next(row[c] for c in DRAWN if c in row)) for row in own]
            # A scatter plot has a place for a target that was never reached.
            is_drawn = (
                (lambda v: not math.isnan(v)) if name.startswith("scatter") else math.isfinite
            )
            if not any(map(is_drawn, values)) or not any(figure.all("path")):
                yield f"the figure {name} is empty"
    for path, page in report.of_cocopp.items():
        for image in page.all("img"):
            file = path.parent / image.attributes["src"]
            svg = file.read_text("utf-8") if file.is_file() else ""
            # A line of data is coloured, where the grid and the frame are grey or black.
            colours = re.findall(r"<(?:path|use)[^>]*(?:stroke|fill): #(\w\w)(\w\w)(\w\w)", svg)
            if not any(len(set(colour)) > 1 for colour in colours):
                yield f"the figure {file.name} is empty"


def shows(where, text, *values):
    """A fault, unless the numbers in this text begin with these values."""
    values = [each for each in values if not math.isnan(each)]
    printed = numbers_in(text)
    if len(printed) < len(values) or not all(map(is_rounded, printed, values)):
        yield f"{where} shows {text!r} for {values}"


def pages_have_the_numbers_of_the_csv(report):
    tables = report.tables
    area = tables["ranking"].header.index("Area")
    for row in tables["ranking"].texts:
        own = report.ranking[report.name_of(row[1])]
        interval = ["low", "high"] if "95% interval" in tables["ranking"].header else []
        columns = [own[key] for key in ("rank", "area", *interval, "solved_by_horizon")]
        yield from shows("ranking", " ".join([row[0], *row[area:]]), *map(value, columns))
    if "friedman" in tables:
        ranks = {row["solver"]: value(row["mean_rank"]) for row in report.csv("tables/friedman")}
        for label, text in tables["friedman"].texts:
            yield from shows("friedman", text, ranks[report.name_of(label)])
    for problem, statistic, cells in fixed_budget_rows(report):
        for solver, cell in cells.items():
            own = report.fixed[solver, problem]
            if own["failed_trials"] == "0":
                yield from shows("fixed-budget", cell.text, value(own[statistic]))
    finals = {(row["solver"], problem_of(row)): row for row in report.csv("tables/final-f")}
    for title, _, f_star, *texts in (r for r in tables["final-f"].texts if r[0] != "Budget"):
        for label, text in zip(tables["final-f"].header[3:], texts, strict=True):
            own = finals[report.name_of(label), report.problems[title]]
            columns = ("f_star", "f_mean", "f_std") if own["failed_trials"] == "0" else ("f_star",)
            f_star = f_star.partition("\n")[0]
            yield from shows("final-f", f"{f_star} {text}", *(value(own[c]) for c in columns))
    if "agreement" in tables:
        yield from agreement_has_the_numbers_of_the_csv(report)
    for where, problem, target, cells in report.ert_cells():
        for solver, cell in cells.items():
            # With --expensive, cocopp has targets of its own, of which ert.csv may have none.
            for own in (
                r
                for t, r in report.erts[solver, problem].items()
                if f"{t:.3g}" == f"{float(target):.3g}"
            ):
                trials = int(own["trials"]) + int(own["failed_trials"])
                if f"{own['successes']}/{trials}" not in cell.text:
                    yield f"{where} shows {cell.text!r} for {own['successes']} successes"
                if own["failed_trials"] == "0":
                    yield from shows(where, cell.text, value(own["ert"]))


def agreement_has_the_numbers_of_the_csv(report):
    table = report.tables["agreement"]
    found = {(row["solver"], problem_of(row)): row for row in report.csv("tables/agreement")}
    for title, heading, optimum, *texts in table.texts:
        if title:
            problem = report.problems[title]
        measure = heading.lower().replace("-", "_")
        for label, text in zip(table.header[3:], texts, strict=True):
            own = found[report.name_of(label), problem]
            made = [int(trial["evaluations"]) for trial in report.trials[own["solver"], problem]]
            if max(made) > value(own["budget"]):
                yield f"agreement states a budget that the trials of {label} exceed"
            if measure != "budget":
                columns = [own[f"{measure}_{what}"] for what in ("optimum", "mean", "std")]
                yield from shows("agreement", f"{optimum} {text}", *map(value, columns))
    if any(cell.is_bold for row in table.rows for cell in row):
        yield "agreement has a bold value"


def fixed_budget_rows(report):
    """The problem, the statistic, and each solver's cell."""
    table = report.tables["fixed-budget"]
    for title, statistic, *cells in table.rows:
        if title.text in report.problems:
            problem = report.problems[title.text]
        if statistic.text in ("best", "median", "mean", "std", "worst"):
            yield (
                problem,
                statistic.text,
                dict(zip(map(report.name_of, table.header[2:]), cells, strict=True)),
            )


def latex_has_the_numbers_of_the_pages(report):
    """LaTeX may repeat headings, and leaves out the ranking's last two columns."""
    for name, table in report.tables.items():
        columns = len(table.header) - (2 if name == "ranking" else 0)
        first = 2 if name in ("ranking", "fixed-budget", "agreement") else 1
        shown = numbers_in(" ".join(text for row in table.texts for text in row[first:columns]))
        files = [report.folder / f"tables/{name}.tex"]
        if name in ("ranking", "head-to-head", "fixed-budget", "agreement", "problems"):
            files += report.folder.glob(f"article/{name}*.tex")
        for file in files if name != "provenance" else ():
            lacking = Counter(shown) - Counter(numbers_in_latex(file))
            if file.parent.name == "article" and table.texts[-1][0] == "All":  # now in its caption
                lacking -= Counter(numbers_in(" ".join(table.texts[-1])))
            if lacking:
                yield f"{file.parent.name}/{file.name} lacks the numbers {list(lacking)[:5]}"
    for path, page in report.of_cocopp.items():
        for table in (table for table in tables_in(page) if table.name):
            shown = numbers_in(" ".join(text for row in table.texts for text in row[1:]))
            if Counter(shown) - Counter(numbers_in_latex(path.with_name(f"{table.name}.tex"))):
                yield f"{table.name}.tex lacks numbers of {path.name}"


def the_csv_files_agree(report):
    areas = defaultdict(list)
    for row in report.csv("tables/final-f"):
        key = row["solver"], problem_of(row)
        complete = [trial for trial in report.trials[key] if trial["status"] == "complete"]
        if any(int(ert["trials"]) != len(complete) for ert in report.erts[key].values()):
            yield f"ert.csv and trials.csv count other trials for {key}"
        if row["failed_trials"] != "0":
            numbers = [row["f_mean"], report.fixed[key]["mean"]]
            if any([*numbers, *(ert["ert"] for ert in report.erts[key].values())]):
                yield f"a CSV file has a number from the surviving trials of {key}"
        elif report.is_repeated(row["solver"]):
            # Restarts can only improve on single trials, and not beyond the best of them.
            finals = [value(trial["best_f"]) for trial in complete]
            if not min(finals) * (1 - 1e-9) <= value(row["f_mean"]) <= max(finals) * (1 + 1e-9):
                yield f"final-f.csv has a mean beyond the trials of {key}"
        else:
            areas[row["solver"]].append(statistics.mean(value(t["area"]) for t in complete))
            mean = statistics.mean(value(trial["best_f"]) for trial in complete)
            if not math.isclose(mean, value(row["f_mean"]), rel_tol=1e-9):
                yield f"final-f.csv and trials.csv have other means for {key}"
    for solver, row in report.ranking.items():
        if not row["area"] or report.is_repeated(solver):
            continue
        if not math.isclose(value(row["area"]), statistics.mean(areas[solver])):
            yield f"ranking.csv and trials.csv have other areas for {solver}"


def stars_and_bold_are_where_the_legends_say(report):
    def of_its_kind(solver, others):
        kind = report.ranking[solver]["black_box"]
        return [other for other in others if report.ranking[other]["black_box"] == kind]

    for where, _, target, cells in report.ert_cells():
        firsts = {solver: cell.text.split()[0] for solver, cell in cells.items()}
        erts = {s: float(text.replace("∞", "inf")) for s, text in firsts.items() if text != "–"}
        for solver, cell in cells.items():
            if cell.is_bold != ("★" in cell.text):
                yield f"{where}: bold and ★ differ for {solver}"
            if "★" in cell.text and erts[solver] > min(erts[s] for s in of_its_kind(solver, erts)):
                yield f"{where}: the ★ of {solver} at {target} is not on the least ERT"
            if "★" in cell.text and report.ranking[solver]["failed_trials"] != "0":
                yield f"{where}: {solver} has a ★ and failed trials"
    for problem, statistic, cells in fixed_budget_rows(report):
        values = {
            solver: float(numbers_in(cell.text)[0].replace("∞", "inf"))
            for solver, cell in cells.items()
            if report.ranking[solver]["failed_trials"] == "0"
            and "†" not in cell.text
            and statistic != "std"
        }
        for solver, cell in cells.items():
            rivals = [values[other] for other in of_its_kind(solver, values)]
            is_least = solver in values and len(rivals) > 1 and values[solver] == min(rivals)
            may_be_least = solver in values and "≈" in cell.text
            if cell.is_bold != is_least and not (cell.is_bold and may_be_least):
                yield f"fixed-budget: the {statistic} of {solver} on {problem} is wrongly set"
    for page in (report.overview, report.each_problem):
        captions = " ".join(p.text for p in page.all("p") if p.has_class("caption"))
        cells = " ".join(cell.text for cell in page.all("td", "th"))
        for mark in ("★", "≈", "†", "[incomplete]"):
            if mark in cells and mark not in captions:
                yield f"a page does not explain {mark}"


def tables_state_their_budget(report):
    title = report.tables["fixed-budget"].title
    sources = [
        (name, report.tables[name].title)
        for name in ("ranking", "friedman", "head-to-head")
        if name in report.tables
    ]
    is_cut = "Every trial is cut at" in report.overview.text
    horizons, notes = [], report.notes
    for (solver, problem), row in report.fixed.items():
        dimension, used = report.dimensions[problem], int(row["evaluations"])
        stated, leeway = budget_in(title, dimension)
        horizons.append(stated / dimension)
        for name, other in sources:
            if budget_in(other, dimension)[0] != stated:
                yield f"{name} and fixed-budget state different budgets"
        is_short = f"{solver} had only" in notes or f"{solver} has trials for three" in notes
        if abs(used - stated) > 1 + leeway * stated and not is_short:
            yield f"fixed-budget states {stated:g} evaluations on {problem}, and has {used}"
        trials = [
            trial for trial in report.trials[solver, problem] if trial["status"] == "complete"
        ]
        if row["failed_trials"] != "0":
            continue
        if report.is_repeated(solver):
            # Each run but a last one's overshoot has the budget, unless it has reached the target.
            spent = sum(int(trial["evaluations"]) for trial in trials)
            solved = sum(value(trial["gap"]) <= 1e-8 for trial in trials)
            if not solved <= int(row["trials"]) <= solved + spent // used:
                yield f"the trials of {solver} on {problem} do not make {row['trials']} runs"
            continue
        longest = max(int(trial["evaluations"]) for trial in trials)
        final = statistics.mean(value(trial["best_f"]) for trial in trials)
        is_final = math.isclose(value(row["mean"]), final, rel_tol=1e-8)
        if not is_final and (longest <= used or value(row["mean"]) < final):
            yield f"fixed-budget's mean of {solver} on {problem} is not that after {used}"
        misses = [int(trial["evaluations"]) for trial in trials if value(trial["gap"]) > 1e-8]
        is_explained = f"of {solver} that missed" in notes or is_cut
        if max(misses, default=used) < 0.9 * used and not is_explained:
            yield f"fixed-budget claims {used} evaluations on {problem}; {solver} had fewer"
    least = value(next(iter(report.ranking.values()))["horizon"])
    if not math.isclose(least, min(horizons), rel_tol=0.005):
        yield f"the ranking's horizon is {least}, and its title says {min(horizons)}"


def names_are_unique(report):
    names = [without_marks(row[1]) for row in report.tables["ranking"].texts]
    in_trials = {solver for solver, _ in report.trials}
    if not len(names) == len(set(names)) == len(in_trials) or in_trials != set(report.ranking):
        yield f"the solvers' names are not unique, or not those of trials.csv: {names}"


def nothing_is_private(report):
    """The user's home folder, and the markers that a test has planted."""
    markers = [f"{Path.home()}/", *filter(None, os.getenv("PRIVATE", "").split(os.pathsep))]
    for folder in (report.folder, report.folder.with_name("exdata")):
        for path in (path for path in folder.rglob("*") if path.is_file()):
            for marker in markers:
                if marker.encode() in path.read_bytes():
                    yield f"{path.relative_to(folder.parent)} holds {marker}"


CHECKS = [
    every_problem_appears_in_cocopps_pages,
    every_link_resolves,
    no_figure_is_empty,
    pages_have_the_numbers_of_the_csv,
    latex_has_the_numbers_of_the_pages,
    the_csv_files_agree,
    stars_and_bold_are_where_the_legends_say,
    tables_state_their_budget,
    names_are_unique,
    the_verdict_agrees_with_its_table,
    the_marks_agree_with_the_counts,
    nothing_is_private,
]


def audit(folder):
    """A line for each fault."""
    report = Report(folder)
    if lacking := list(every_problem_appears(report)):  # the other checks rely on that
        return lacking
    return list(dict.fromkeys(fault for check in CHECKS for fault in check(report)))


if __name__ == "__main__":
    faults = audit(sys.argv[1])
    print("\n".join(faults) or "The report agrees with itself.")
    sys.exit(bool(faults))
