"""What was run: the facts that a reader needs in order to repeat an experiment."""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

import pandas as pd

from coco_clustering.analysis.ranking import budget_text
from coco_clustering.analysis.study import Study
from coco_clustering.errors import InputError
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.finding import Source
from coco_clustering.loading.missing import missing
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.logs.experiment import ExperimentRecord
from coco_clustering.privacy import public_text
from coco_clustering.reporting import descriptions
from coco_clustering.reporting.commands import how_to_repeat
from coco_clustering.reporting.runtime_tables import own_budgets
from coco_clustering.reporting.tables import Cell, Names, Table
from coco_clustering.solvers.descriptions import in_words
from coco_clustering.wording import joined, ranges

_NOT_RECORDED = "not recorded"
_DEFAULT = " (default)"
_PLAIN_VALUE = re.compile(r"True|False|None|-?inf|nan|-?[\d.]+(e[-+]\d+)?")
# The headings of the facts that fit a table's cell, and of those that need a line of their own.
_BRIEF = ["Instances", "Trials a problem", "Seeds", "Budget", "Restarts", "Stops at target"]
_BRIEF += ["Failed", "Missing"]
LENGTHY = ["What it is", "Defined in", "Parameters", "Made with", "From"]


def facts(comparison: Comparison, solver: SolverTrials) -> dict[str, str]:
    """By heading. The order is that of provenance.csv."""
    trials = _span(len(solver.runs_on(spec)) + solver.failed(spec) for spec in comparison.problems)
    if solver.repeater_budget is not None:
        restarted = solver.joined(comparison.budget)
        trials += f", in {_span(len(restarted.runs_on(spec)) for spec in comparison.problems)} runs"
    manifests, records = [source.manifest for source in solver.sources], solver.records
    can_restart = all(m.experiment is None or m.experiment.can_restart for m in manifests)
    libraries, settings = [], []
    for source, manifest in zip(solver.sources, manifests, strict=True):
        libraries += [f"{name} {version}" for name, version in _made_with(source).items()]
        settings += [*_parameters(manifest.experiment), source.observer_settings, manifest.info]
    evaluations = comparison.whole_budget(solver.name, comparison.problems[0])
    defined_in = _each(m.experiment and m.experiment.solver_text for m in manifests)
    restarts = _each(can_restart and record.restarts for record in records)
    return {
        "Trials a problem": trials,
        "Failed": str(len(solver.failures)),
        "Seeds": _each(record.seed for record in records),
        "Restarts": "by COCO's repeater" if solver.repeater_budget else restarts,
        "Stops at target": _each(record.stop_at_target for record in records),
        "Made with": _each(libraries),
        "From": _each(solver.places),
        "Parameters": _each(map(public_text, settings)) or "none",
        "Missing": str(len(missing(solver))),
        "Instances": ranges(record.instance for record in records),
        "Budget": Cell(budget_text(comparison, solver), evaluations),
        "Defined in": public_text(defined_in),
        "Command": "\n".join(repeat.command for repeat in how_to_repeat(solver)),
        "What it is": descriptions.on_a_solver(comparison, solver),
    }


def _span(counts: Iterable[int]) -> str:
    """Such as "15", or "12 to 15"."""
    least, *others = sorted(set(counts))
    return f"{least} to {others[-1]}" if others else str(least)


def _parameters(record: ExperimentRecord | None) -> list[str]:
    if record is None:
        return []
    given = [f"{key}={value}" for key, value in record.parameters.items()]
    if record.made_as:
        given.append(f"the solver is {record.made_as}")
    defaults = _listed_defaults(record)
    if defaults is None:
        return [*given, "defaults not recorded"]
    return given + [f"{key}={value}{_DEFAULT}" for key, value in defaults.items()]


def parameters_in_words(solver: SolverTrials) -> str:
    """For a reader, with units, and with a word on what is not listed. Empty if it has none."""
    name, listed, remarks = descriptions.built_in_name(solver), [], []
    for source in solver.sources:
        listed += [source.observer_settings, source.manifest.info]
        record = source.manifest.experiment
        if record is None:
            continue
        defaults = _listed_defaults(record)
        listed += [in_words(name, *each) for each in (record.parameters | (defaults or {})).items()]
        if record.made_as:
            remarks.append(f"The solver is {record.made_as}.")
        if defaults is None:
            remarks.append("Its defaults are not recorded.")
        elif not name:
            unlisted = [key for key in record.defaults or {} if key not in defaults]
            if unlisted := [*record.unlisted_defaults, *unlisted]:
                remarks.append(
                    f"A default that is text or an object is not listed: {joined(unlisted, 20)}."
                )
    if any(listed):
        remarks.insert(0, f"{_each(listed)}.")
    return public_text(" ".join(dict.fromkeys(remarks)))


def _listed_defaults(record: ExperimentRecord) -> dict[str, str] | None:
    """Those that were in effect, and that a report may show."""
    defaults = _defaults(record)
    if defaults is None:
        return None
    unset = {key: value for key, value in defaults.items() if key not in record.parameters}
    if not record.names_a_built_in:  # older folders also hold text, perhaps from the environment
        return {key: value for key, value in unset.items() if _PLAIN_VALUE.fullmatch(value)}
    if unset.get("restarts") == "0":  # pycma's own restarts are off, and the runner's may be on
        return {key: value for key, value in unset.items() if key not in ("restarts", "bipop")}
    return unset


def _defaults(record: ExperimentRecord) -> dict[str, str] | None:
    """Version 0.2 recorded none. But one revision of a built-in solver always has the same."""
    if record.defaults is None and record.is_built_in:
        from coco_clustering.solvers.loading import load_solver

        with suppress(InputError):  # the installed SciPy may lack its method
            solver = load_solver(record.called)
            if record.built_in == solver.built_in():
                return solver.defaults()
    return record.defaults


def provenance_table(study: Study, names: Names) -> Table:
    comparison = study.comparison
    found = {solver.name: facts(comparison, solver) for solver in comparison.solvers}
    data = pd.DataFrame([{"Solver": names[name], **each} for name, each in found.items()])
    header = ["Solver", *_BRIEF, *LENGTHY]
    body = [[names[name], *(each[h] for h in header[1:])] for name, each in found.items()]
    return Table(
        "provenance",
        f"What was run; {own_budgets(study)}",
        [header, *body],
        data,
        text_columns=len(header),
        latex_only=tuple(map(header.index, LENGTHY)),
    )


def short_table(study: Study, names: Names) -> Table:
    """For an article. What is the same for all solvers is said once, in the legend."""
    comparison = study.comparison
    found = {solver.name: facts(comparison, solver) for solver in comparison.solvers}
    headings, sentences = [], []
    for heading in _BRIEF:
        texts = {each[heading] for each in found.values()}
        if len(texts) > 1:
            headings.append(heading)
        else:
            sentences.append(_as_a_sentence(heading, texts.pop()))
    shown = [["Solver", *headings, "Method and parameters"]]
    for solver in comparison.solvers:
        each = found[solver.name]
        home = each["Defined in"]
        method = "Run by a script of its own." if home == _NOT_RECORDED else f"Defined in {home}."
        method = each["What it is"] or method
        about = f"{method}\n{parameters_in_words(solver)}".strip()
        shown.append([names[solver.name], *(each[heading] for heading in headings), about])
    if "Restarts" in headings:
        sentences.append(
            "A restart calls a solver that has returned early again, from a new point."
        )
    if "Stops at target" in headings:
        sentences.append("The target at which a trial may stop is a gap of 1e-8.")
    title = "The solvers" if len(names) > 1 else "The solver"
    legend = " ".join(filter(None, sentences))
    return Table("set-up", title, shown, pd.DataFrame(), legend, len(shown[0]))


def _as_a_sentence(heading: str, text: str) -> str:
    """On a fact that all solvers share. Empty if there is nothing to say."""
    sentences = {
        (
            "Restarts",
            "yes",
        ): "A solver that returns early is restarted from a new point of the box.",
        ("Restarts", "no"): "No solver is restarted.",
        ("Stops at target", "yes"): "A trial ends once it reaches a gap of 1e-8.",
        ("Stops at target", "no"): "A trial goes on after it has reached a gap of 1e-8.",
        ("Failed", "0"): "",
        ("Missing", "0"): "",
    }
    if (heading, text) in sentences:
        return sentences[heading, text]
    if text == _NOT_RECORDED:
        return ""
    return {
        "Instances": f"The instances are {text}.",
        "Trials a problem": f"The number of trials on each problem is {text}.",
        "Seeds": f"The seed is {text}." if text.isdecimal() else f"The seeds are {text}.",
        "Budget": f"The budget of a trial, in evaluations, is {text}.",
    }.get(heading, f"{heading}: {text}.")


def versions(comparison: Comparison) -> list[str]:
    """Of what made the trials, each library once, such as "numpy 2.3 and 2.4"."""
    found: dict[str, list[str]] = defaultdict(list)
    for source in (source for solver in comparison.solvers for source in solver.sources):
        for name, version in _made_with(source).items():
            found[name] += version.split(" and ")
    return [f"{name} {joined(sorted(set(each)))}" for name, each in found.items()]


def _made_with(source: Source) -> dict[str, str]:
    return {"coco-clustering": source.manifest.package_version, **source.manifest.libraries}


def problems_table(study: Study, digits: int) -> Table:
    comparison, rows = study.comparison, []
    with_objective = bool(comparison.origins)
    with_status = not all(spec.least_sum.proven for spec in comparison.problems)
    shown = [["Dataset", "Points", "d", "k", "n", "f*"]]
    if with_objective:
        shown[0].insert(1, "Objective")
    for spec in comparison.problems:
        dataset = spec.dataset
        counts = *dataset.points.shape, spec.k, spec.dimension
        labels = [dataset.title, dataset.criterion.words] if with_objective else [dataset.title]
        shown.append([*labels, *map(Cell.of_count, counts), Cell.of_f_star(spec, digits)])
        rows.append((dataset.name, *counts, spec.f_star, spec.status, dataset.criterion.words))
    columns = ["dataset", "points", "d", "k", "dimension", "f_star", "status", "objective"]
    legend = "The points have d coordinates, and n = d·k. f* is the least value of f"
    legend += ", and is proven unless it is marked." if with_status else ", and is proven."
    data = pd.DataFrame(rows, columns=columns)
    return Table("problems", "The problems", shown, data, legend, 2 if with_objective else 1)


def _each(values: Iterable[object]) -> str:
    """The distinct values, in words."""
    texts = []
    for value in values:
        if isinstance(value, bool):
            texts.append("yes" if value else "no")
        else:
            texts.append(_NOT_RECORDED if value is None else str(value))
    return ", ".join(dict.fromkeys(filter(None, texts)))
