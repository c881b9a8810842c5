"""What was run: the facts that a reader needs in order to repeat an experiment."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from coco_clustering.analysis.ranking import budget_text
from coco_clustering.analysis.study import Study
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.notes import missing
from coco_clustering.loading.repeating import how_to_repeat
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.logs.experiment import ExperimentRecord
from coco_clustering.reporting.runtime_tables import own_budgets
from coco_clustering.reporting.tables import Names, Table
from coco_clustering.wording import ranges

_NOT_RECORDED = "not recorded"


def facts(comparison: Comparison, solver: SolverTrials) -> dict[str, str]:
    """By heading. The order is that of provenance.csv."""
    counts = [len(solver.runs_on(spec)) for spec in comparison.problems]
    manifests, records = [source.manifest for source in solver.sources], solver.records
    can_restart = all(m.experiment is None or m.experiment.can_restart for m in manifests)
    versions, settings = [], []
    for source, manifest in zip(solver.sources, manifests, strict=True):
        made_with = {"coco-clustering": manifest.package_version, **manifest.libraries}
        versions += [f"{name} {version}" for name, version in made_with.items()]
        settings += [*_parameters(manifest.experiment), source.observer_settings, manifest.info]
    return {
        "Trials a problem": " to ".join(map(str, sorted({min(counts), max(counts)}))),
        "Failed": str(len(solver.failures)),
        "Seeds": _each(record.seed for record in records),
        "Restarts": _each(can_restart and record.restarts for record in records),
        "Stops at target": _each(record.stop_at_target for record in records),
        "Made with": _each(versions),
        "From": _each(solver.places),
        "Parameters": _each(settings) or "none",
        "Missing": str(len(missing(solver))),
        "Instances": ranges(record.instance for record in records),
        "Budget": budget_text(comparison, solver),
        "Defined in": _each(m.experiment and m.experiment.solver_text for m in manifests),
        "Command": "\n".join(repeat.command for repeat in how_to_repeat(solver)),
    }


def _parameters(record: ExperimentRecord | None) -> list[str]:
    if record is None:
        return []
    given = [f"{key}={value}" for key, value in record.parameters.items()]
    if record.made_as:
        given.append(f"the solver is {record.made_as}")
    if record.defaults is None:
        return [*given, "defaults not recorded"]
    return given + [f"{key}={value} (default)" for key, value in record.defaults.items()]


def provenance_table(study: Study, names: Names) -> Table:
    comparison = study.comparison
    found = {solver.name: facts(comparison, solver) for solver in comparison.solvers}
    data = pd.DataFrame([{"Solver": names[name], **each} for name, each in found.items()])
    headings = ["Instances", "Trials a problem", "Seeds", "Budget", "Restarts", "Stops at target"]
    headings += ["Failed", "Missing", "Defined in", "Parameters", "Made with", "From"]
    shown = [["Solver", *headings]]
    shown += [[names[name], *(each[h] for h in headings)] for name, each in found.items()]
    title = f"What was run; {own_budgets(study)}"
    return Table("provenance", title, shown, data, text_columns=len(shown[0]))


def short_table(study: Study, names: Names) -> Table:
    """For an article, whose readers have no use for the places of the folders."""
    table = provenance_table(study, names)
    header, *body = table.shown
    left_out = {header.index(heading) for heading in ("From", "Made with", "Defined in")}
    for heading in ("Failed", "Missing"):
        if all(row[header.index(heading)] == "0" for row in body):
            left_out.add(header.index(heading))
    return replace(table, page_only=tuple(left_out))


def _each(values: Iterable[object]) -> str:
    """The distinct values, in words."""
    texts = []
    for value in values:
        if isinstance(value, bool):
            texts.append("yes" if value else "no")
        else:
            texts.append(_NOT_RECORDED if value is None else str(value))
    return ", ".join(dict.fromkeys(filter(None, texts)))
