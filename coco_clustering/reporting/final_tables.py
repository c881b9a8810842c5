"""The tables of where trials ended, and of what the report was made from."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from coco_clustering.problems.definition import Floats
from coco_clustering.problems.specs import FINAL_TARGET, ProblemSpec
from coco_clustering.reporting.comparison import Comparison
from coco_clustering.reporting.runs import Run
from coco_clustering.reporting.tables import Bold, Table, number

Summary = Callable[[ProblemSpec, list[Run]], tuple[str, list[object]]]


def mean_and_std(values: Sequence[float]) -> tuple[float, float]:
    """The sample's standard deviation is NaN for one value, or if a value is infinite."""
    scale = 2.0 ** (math.frexp(max(values))[1] - 1)  # squares of 1e200 would overflow
    scaled = np.array(values) / scale
    std = float(scaled.std(ddof=1)) * scale if len(values) > 1 else math.nan
    return float(scaled.mean()) * scale, std


def reached_optimum(runs: Iterable[Run]) -> int:
    return sum(run.gap <= FINAL_TARGET for run in runs)


def centres_of(run: Run) -> Floats | None:
    best_x = run.trial.record.best_x
    return None if best_x is None else np.array(best_x).reshape(run.spec.k, -1)


def idle_centres(spec: ProblemSpec, centres: Floats) -> Floats:
    """1 for each centre that owns no point, else 0."""
    return np.asarray(spec.dataset.objective.assign(centres).sizes == 0, float)


def best_centres(spec: ProblemSpec, runs: Iterable[Run]) -> tuple[float, Floats] | None:
    """The gap and the centres of the best trial, at its end."""
    found = [centres for run in runs if (centres := centres_of(run)) is not None]
    if not found:
        return None
    values = spec.dataset.objective.many(np.reshape(found, (len(found), -1)))
    return spec.gap(float(values.min())), found[values.argmin()]


def _by_problem(c: Comparison, name: str, title: str, columns: str, summary: Summary) -> Table:
    shown = [["Problem", "n", *(entrant.label for entrant in c.entrants)]]
    header = f"solver dataset k dimension trials {columns} black_box failed_trials"
    data: list[list[object]] = [[*header.split()]]
    for spec in c.problems:
        shown.append([spec.title, str(spec.dimension)])
        for entrant in c.entrants:
            runs = entrant.runs_on(spec)
            text, values = summary(spec, runs) if runs else ("–", [None] * len(columns.split()))
            shown[-1].append(text)
            marks = [entrant.black_box, entrant.failed(spec)]
            data.append([entrant.name, *spec.key, spec.dimension, len(runs), *values, *marks])
    return Table(name, title, shown, data)


def final_f_table(comparison: Comparison) -> Table:
    def summary(spec: ProblemSpec, runs: list[Run]) -> tuple[str, list[object]]:
        mean, std = mean_and_std([run.best_f for run in runs])
        text, reached = f"{number(mean, 6)} ({number(std, 2)})", reached_optimum(runs)
        return Bold(text) if reached else text, [spec.optimum.value, mean, std, reached]

    columns = "f_star f_mean f_std reached_f_star"
    table = _by_problem(comparison, "final-f", "Final f: mean (std)", columns, summary)
    table.shown[0].insert(2, "f*")
    for row, spec in zip(table.shown[1:], comparison.problems, strict=True):
        row.insert(2, number(spec.optimum.value, 6) + " (best known)" * (not spec.optimum.proven))
    return table


def evaluations_table(comparison: Comparison) -> Table:
    def summary(spec: ProblemSpec, runs: list[Run]) -> tuple[str, list[object]]:
        mean, std = mean_and_std([run.evaluations for run in runs])
        return f"{number(mean, 4)} ({number(std, 2)})", [mean, std]

    columns = "evaluations_mean evaluations_std"
    return _by_problem(comparison, "evaluations", "Evaluations: mean (std)", columns, summary)


def idle_table(comparison: Comparison) -> Table:
    def summary(spec: ProblemSpec, runs: list[Run]) -> tuple[str, list[object]]:
        if (best := best_centres(spec, runs)) is None:
            return "–", [None, None]
        found = (centres for run in runs if (centres := centres_of(run)) is not None)
        mean = float(np.mean([idle_centres(spec, centres).sum() for centres in found]))
        in_best = int(idle_centres(spec, best[1]).sum())
        return f"{mean:.1f} ({in_best})", [mean, in_best]

    title = "Centres that own no point: mean (best trial)"
    return _by_problem(comparison, "idle-centres", title, "idle_mean idle_in_best", summary)


def provenance_table(comparison: Comparison) -> Table:
    def each(values: Iterable[object]) -> str:
        words = {None: "not recorded", True: "yes", False: "no"}
        texts = (words[v] if v is None or isinstance(v, bool) else str(v) for v in values)
        return ", ".join(dict.fromkeys(texts))

    header = ["Solver", "Trials a problem", "Failed", "Seeds", "Restarts", "Stops at target"]
    shown = [[*header, "Made with", "From"]]
    for entrant in comparison.entrants:
        counts = [len(entrant.runs_on(spec)) for spec in comparison.problems]
        records = entrant.records
        versions = (
            f"{name} {version}"
            for manifest in entrant.manifests
            for name, version in [
                ("coco-clustering", manifest.package_version),
                *manifest.libraries.items(),
            ]
        )
        shown.append(
            [
                entrant.label,
                " to ".join(map(str, sorted({min(counts), max(counts)}))),
                str(entrant.failed()),
                each(record.seed for record in records),
                each(record.restarts for record in records),
                each(record.stop_at_target for record in records),
                each(versions),
                each(entrant.places),
            ]
        )
    return Table("provenance", "The results", shown, [[*row] for row in shown], len(shown[0]))


def trial_rows(comparison: Comparison) -> list[list[object]]:
    columns = "solver,dataset,k,dimension,instance,evaluations,best_f,gap,black_box,status"
    rows: list[list[object]] = [[*columns.split(",")]]
    order = {spec.key: (i, spec) for i, spec in enumerate(comparison.problems)}
    for entrant in comparison.entrants:
        for r in sorted(entrant.records, key=lambda r: (order[r.key][0], r.instance)):
            spec = order[r.key][1]
            result = [r.evaluations, r.best_f, None if r.best_f is None else spec.gap(r.best_f)]
            which = [entrant.name, *r.key, spec.dimension, r.instance]
            rows.append([*which, *result, r.black_box, r.status])
    return rows
