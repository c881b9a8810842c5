"""The tables of where trials ended, beside the paper's too, and of what a report was made from."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd

from coco_clustering.analysis.final_values import timing_frame
from coco_clustering.analysis.study import Study
from coco_clustering.reporting.runtime_tables import Names, rows
from coco_clustering.reporting.tables import Bold, Table
from coco_clustering.results.notes import missing
from coco_clustering.wording import number


def _by_problem(
    study: Study, names: Names, name: str, title: str, columns: str, cell: Callable[[Any], str]
) -> Table:
    texts = {(r.solver, r.dataset, r.k): cell(r) if r.trials else "–" for r in rows(study.finals)}
    shown = [["Problem", "n", *names.values()]]
    for spec in study.comparison.problems:
        shown.append([spec.title, str(spec.dimension), *(texts[s, *spec.key] for s in names)])
    header = f"solver dataset k dimension trials {columns} black_box failed_trials"
    return Table(name, title, shown, study.finals[header.split()])


def final_f_table(study: Study, names: Names) -> Table:
    def cell(row: Any) -> str:
        return (Bold if row.reached_f_star else str)(_spread(row.f_mean, row.f_std, 6))

    columns = "f_star f_mean f_std reached_f_star"
    table = _by_problem(study, names, "final-f", "Final f: mean (std)", columns, cell)
    table.shown[0].insert(2, "f*")
    for row, spec in zip(table.shown[1:], study.comparison.problems, strict=True):
        row.insert(2, number(spec.f_star, 6) + f" ({spec.status})" * (not spec.least_sum.proven))
    return table


def evaluations_table(study: Study, names: Names) -> Table:
    def cell(row: Any) -> str:
        return _spread(row.evaluations_mean, row.evaluations_std, 4)

    columns = "evaluations_mean evaluations_std"
    return _by_problem(study, names, "evaluations", "Evaluations: mean (std)", columns, cell)


def idle_table(study: Study, names: Names) -> Table:
    def cell(row: Any) -> str:
        return "–" if math.isnan(row.idle_mean) else f"{row.idle_mean:.1f} ({row.idle_in_best})"

    title = "Centres that own no point: mean (best trial)"
    return _by_problem(study, names, "idle-centres", title, "idle_mean idle_in_best", cell)


def timing_tables(study: Study, names: Names) -> list[Table]:
    data = timing_frame(study.comparison)
    cells = {(r.solver, r.dimension): number(r.seconds_per_evaluation * 1e6, 2) for r in rows(data)}
    dimensions, timed = sorted(set(data["dimension"])), dict.fromkeys(data["solver"])
    shown = [["Solver", *(f"{n}-D" for n in dimensions)]]
    shown += [[names[s], *(cells.get((s, n), "–") for n in dimensions)] for s in timed]
    return [Table("timing", "CPU microseconds per evaluation", shown, data)] * bool(timed)


def provenance_table(study: Study, names: Names) -> Table:
    def each(values: Iterable[object]) -> str:
        words = {None: "not recorded", True: "yes", False: "no"}
        texts = (words[v] if v is None or isinstance(v, bool) else str(v) for v in values)
        return ", ".join(dict.fromkeys(filter(None, texts)))

    header = ["Solver", "Trials a problem", "Failed", "Seeds", "Restarts", "Stops at target"]
    header += ["Made with", "From", "Parameters", "Missing"]
    body = []
    for solver in study.comparison.solvers:
        counts = [len(solver.runs_on(spec)) for spec in study.comparison.problems]
        manifests, records = [source.manifest for source in solver.sources], solver.records
        versions = (
            f"{name} {version}"
            for m in manifests
            for name, version in {"coco-clustering": m.package_version, **m.libraries}.items()
        )
        given = (m.experiment.get("parameters", {}) for m in manifests if m.experiment)
        settings = [f"{key}={value}" for one in given for key, value in one.items()]
        settings += [
            text for s in solver.sources for text in (s.observer_settings, s.manifest.info)
        ]
        body.append(
            [
                names[solver.name],
                " to ".join(map(str, sorted({min(counts), max(counts)}))),
                str(len(solver.failures)),
                each(record.seed for record in records),
                each(record.restarts for record in records),
                each(record.stop_at_target for record in records),
                each(versions),
                each(solver.places),
                each(settings) or "none",
                str(len(missing(solver))),
            ]
        )
    data = pd.DataFrame(body, columns=header)
    return Table("provenance", "The results", [header, *body], data, len(header))


def paper_table(study: Study, names: Names, which: int) -> Table:
    data = study.paper[study.paper["table"] == which].drop(columns="table")
    titles = {spec.key: spec.title for spec in study.comparison.problems}
    shown = [
        ["Problem", "Solver", "n", "f", "f, paper", "z", "Evaluations", "Evaluations, paper", "z"]
    ]
    for r in rows(data):
        z = _z(r.f_z)
        if r.f_paper_std == 0 and math.isnan(r.f_z) and r.f_agrees is not None:
            z = "equal" if r.f_agrees else "unequal"
        shown.append(
            [
                *(titles[r.dataset, r.k], names[r.solver], str(r.dimension)),
                (Bold if r.reached_f_star else str)(_spread(r.f_mean, r.f_std, 6)),
                _spread(r.f_paper_mean, r.f_paper_std, 6),
                z + " !" * (r.f_agrees is False),
                _spread(r.evaluations_mean, r.evaluations_std, 4),
                _spread(r.evaluations_paper_mean, r.evaluations_paper_std, 4),
                _z(r.evaluations_z),
            ]
        )
    return Table(f"paper-table-{which}", f"Table {which}", shown, data, text_columns=2)


def _spread(mean: float, std: float, digits: int) -> str:
    return "–" if math.isnan(mean) else f"{number(mean, digits)} ({number(std, 2)})"


def _z(z: float) -> str:
    return "–" if math.isnan(z) else f"{z:+.1f}"
