"""Making a suite from one's own tables of points."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from coco_clustering import defaults
from coco_clustering.arguments import Numbers, numbers
from coco_clustering.authoring import column_facts, provenance
from coco_clustering.authoring.choices import Columns, Settings
from coco_clustering.authoring.point_tables import PointTable
from coco_clustering.authoring.sources import named_sources, read_source, with_settings
from coco_clustering.errors import InputError, unknown, warn
from coco_clustering.files import StrPath, file_name, replace_file
from coco_clustering.logs.reading import ResultFolder
from coco_clustering.optima.proof import Certificate, certificates_text, solve
from coco_clustering.problems import rotation
from coco_clustering.problems.box import Box, varying_columns
from coco_clustering.problems.criteria import DISTANCES, SQUARES, Criterion
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.specs import ROUNDING, Dataset, ProblemSpec, SuiteSpec, points_hash
from coco_clustering.problems.suite_files import write_suite

MOST_K = 1000
_QUICK = 10_000  # values times centres, up to which a search ends too soon to be announced
SCALES = ("none", "minmax", "standard")
_OBJECTIVES = {"squares": SQUARES, "distances": DISTANCES}
_BOXES = {"overall": Box.overall, "columns": Box.by_column}


def new_suite(
    data: Any,
    name: str,
    *,
    k: Numbers | Mapping[str, Numbers] = defaults.K,
    columns: Columns | Mapping[str, Columns] = None,
    objective: str = "squares",
    box: str = "overall",
    decimal: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    drop_incomplete: bool = False,
    scale: str = SCALES[0],
    rotated: bool = False,
    time_limit: float = defaults.TIME_LIMIT,
    adopt: Iterable[StrPath] = (),
    output: StrPath = ".",
    log: Callable[[str], object] | None = None,
    classes: Any = None,
) -> Path:
    """Write `output/name.toml` with its data beside it, and return that path.

    Where a doubt would change f*, as a column of identifiers would, it raises a ClusteringError
    that gives the keywords for each answer.

    Args:
        data: A file, a list of files, an array of points, or a dict from names to files or arrays.
            A file may have settings of its own, as in "glass.data[k=6,columns=2-10]".
        name: The suite's name.
        k: The numbers of centres, as a list or as "2-5,8". A dict gives them by dataset.
        columns: The coordinates, by name or by number from 1. By default, the numeric columns.
            A dict gives them by dataset.
        objective: "squares" for the sum of squared distances, or "distances" for their plain sum.
        box: "overall" gives every coordinate the range of the whole table. "columns" gives each
            the range of its own column.
        decimal: "." or ",", for a file that leaves it open.
        header: Whether the first row names the columns, for a file that leaves it open.
        sheet: The sheet to read from a workbook. It is needed if several hold a table.
        drop_incomplete: Whether a row with a missing value is left out. By default it is an error.
        scale: "minmax" takes each column to [0, 1], and "standard" to mean 0 and deviation 1.
        rotated: Whether instances are rotated and shifted in [-5, 5], as in clustering-rotated.
        time_limit: Seconds for finding and proving each optimum.
        adopt: Result folders whose better solutions are taken over.
        output: The folder to write to. Nothing in it is overwritten.
        log: Gets each line on what was read and found. Without it, the notes are warnings.
        classes: The known classes: a column, by name or by number from 1, which is then no
            coordinate; or an array or a file with a label for each row. A dict gives them by
            dataset.

    Example:
        >>> new_suite({"line": [0, 1, 10, 11]}, "mine", k=2).name
        'mine.toml'
    """
    if not name.strip() or not name.isprintable():
        raise InputError(f"The suite's name {name!r} must be printable text on one line.")
    if not time_limit >= 0:
        raise InputError(f"The time limit must be 0 or more seconds, not {time_limit}.")
    for what, word, words in [
        ("scale", scale, SCALES),
        ("objective", objective, tuple(_OBJECTIVES)),
        ("box", box, tuple(_BOXES)),
    ]:
        if word not in words:
            raise unknown(what, word, words)
    if rotated and box == "columns":
        raise InputError("A rotation mixes the columns, so its box is [-5, 5]. Drop --box columns.")
    shared = {
        "decimal": decimal,
        "header": header,
        "sheet": sheet,
        "drop_incomplete": drop_incomplete,
    }
    by_dataset = {"k": k, "columns": columns, "classes": classes}
    sources = with_settings(named_sources(data, name), shared, by_dataset)
    for source in sources:
        source.settings["k"] = _checked_ks(source.settings["k"])
    ks = [source.settings["k"] for source in sources]
    path = Path(output, f"{file_name(name)}.toml")
    _require_room(path, len(sources))

    datasets: list[Dataset] = []
    chosen = []  # the columns of each
    for source, counts in zip(sources, ks, strict=True):
        as_read = read_source(source, is_alone=len(sources) == 1)
        table = _scaled(as_read, scale)
        _require_spread(source.name, table.points, counts[-1])
        criterion, function = _OBJECTIVES[objective], len(datasets) + 1
        dataset = _dataset(source.name, function, table, criterion, box, bool(rotated))
        datasets.append(replace(dataset, source=provenance.source_text(source, as_read, scale)))
        chosen.append(as_read.choice)
        _tell(as_read, datasets[-1], log)

    known = _solutions([adopt] if isinstance(adopt, str | os.PathLike) else adopt, datasets)
    problems, proofs = [], {}
    for dataset, counts in zip(datasets, ks, strict=True):
        certificates: dict[int, Certificate | None] = {}
        for count in counts:
            if log and dataset.points.size * count > _QUICK:
                log(f"{dataset.title}, k={count}: searching, for about {time_limit:g} s…")
            starts = known.get((dataset.sha256, count), [])
            found, certificates[count] = solve(
                dataset.points, count, time_limit, starts, criterion=dataset.criterion
            )
            problems.append(ProblemSpec(dataset, count, found))
            _require_usable(problems[-1])
            if log:
                log(f"{problems[-1].title}: f* = {problems[-1].f_star!r} ({problems[-1].status})")
        proofs[f"{path.stem}-{dataset.function}.certificates.json"] = certificates
    _require_room(path, len(sources))
    replace_file(_unfinished(path), "")
    for file, certificates in proofs.items():
        replace_file(path.with_name(file), certificates_text(certificates))
    options: Settings = {"objective": objective, "box": box, "scale": scale}
    options |= {"rotated": bool(rotated), "time_limit": f"{time_limit:g}"}
    suite = SuiteSpec(
        name, tuple(problems), command=provenance.command(name, sources, chosen, options)
    )
    write_suite(suite, _unfinished(path), f"{path.stem}-", is_copy=False)
    _unfinished(path).replace(path)
    return path


def _checked_ks(k: Numbers) -> list[int]:
    ks = sorted(set(numbers(k, "k")))
    if not ks or ks[-1] > MOST_K:
        raise InputError(f"Give at least one k, and none above the limit of {MOST_K}.")
    return ks


def _tell(table: PointTable, dataset: Dataset, log: Callable[[str], object] | None) -> None:
    """What was read, what each column holds, and whatever deserves a second look."""
    if log:
        facts = column_facts.facts(table.columns, table.points, dataset.points)
        for line in [table.summary, *facts, *table.details]:
            log(line)
    doubts = [column_facts.variance_warning(table.columns, dataset.points)]
    if not dataset.rotated:
        doubts.append(column_facts.box_warning(table.columns, dataset.points, dataset.bounds))
    for note in [*table.notes, *(f"{dataset.name}: {doubt}" for doubt in doubts if doubt)]:
        (log or warn)(note)


def _require_room(path: Path, datasets: int) -> None:
    endings = (".csv", ".classes.txt", ".optima.json", ".certificates.json")
    beside = [f"{path.stem}-{i}{end}" for i in range(1, datasets + 1) for end in endings]
    if _unfinished(path).exists():  # they are left over from a call that was stopped
        beside = []
    for file in (path, *map(path.with_name, beside)):
        if file.exists():
            raise InputError(f"{file} exists already. Choose another --name or --output.")
    if path.parent.is_file():
        raise InputError(f"{path.parent} is a file. Choose a folder as --output.")


def _unfinished(path: Path) -> Path:
    """The suite file's name until all is written. After a kill, it marks the rest as ours."""
    return path.with_name(f".{path.name}.unfinished")


def _require_spread(name: str, points: Floats, largest_k: int) -> None:
    distinct = len(np.unique(points[: 10 * MOST_K], axis=0))
    if distinct <= largest_k:
        distinct = len(np.unique(points, axis=0))
    if distinct <= largest_k:
        raise InputError(
            f"{name} has {distinct} distinct point(s). With k={largest_k}, each gets a centre of "
            f"its own: f* is zero, and a gap relative to it means nothing. Keep k below {distinct}."
        )
    if not np.ptp(points, axis=0).max() >= 1e-100:
        raise InputError(f"The points of {name} lie within 1e-100 of each other. Scale them up.")
    if not varying_columns(points).any():
        raise InputError(f"The points of {name} differ only by rounding. Subtract their mean.")


def _dataset(
    name: str, function: int, table: PointTable, criterion: Criterion, box: str, rotated: bool
) -> Dataset:
    points = table.points
    bounds = Box.cube(*rotation.BOX, points.shape[1]) if rotated else _BOXES[box](points)
    checksum = points_hash(points)
    return Dataset(
        name,
        name,
        function,
        table.columns,
        points,
        checksum,
        bounds,
        criterion,
        rotated,
        classes=table.classes,
    )


def _scaled(table: PointTable, scale: str) -> PointTable:
    """A column that is constant becomes 0."""
    if scale == "none":
        return table
    points, varies = table.points, varying_columns(table.points)
    if scale == "minmax":
        origin, unit = points.min(axis=0), np.ptp(points, axis=0)
    else:
        origin, unit = points.mean(axis=0), points.std(axis=0)
    scaled = np.divide(points - origin, unit, out=np.zeros(points.shape), where=varies & (unit > 0))
    return replace(table, points=scaled, columns=tuple(f"{c} ({scale})" for c in table.columns))


def _require_usable(spec: ProblemSpec) -> None:
    if not spec.least_sum.value > 1e-140**spec.dataset.criterion.exponent:
        raise InputError(f"f* on {spec.title} is too small. Scale the data up.")
    if spec.dataset.rotated:  # which rounds each coordinate, to about 1e-15
        for instance in (1, 2, 3):
            centres = spec.optimum(instance).centres.reshape(1, -1)
            f = spec.dataset.instance(instance).objective.many(centres)[0]
            if not abs(f / spec.f_star - 1) < ROUNDING / 4:
                raise InputError(
                    f"The clusters of {spec.title} are so tight, beside their distances, "
                    "that the rounding in a rotation would change f*. Drop --rotated."
                )


def _solutions(
    folders: Iterable[StrPath], datasets: list[Dataset]
) -> dict[tuple[str, int], list[Floats]]:
    """By the data's hash and k: each folder's old optimum, and the centres that beat it."""
    known: dict[tuple[str, int], list[Floats]] = {}
    for folder in map(Path, folders):
        if not folder.is_dir():
            raise InputError(f"There is no result folder {folder}.")
        results = ResultFolder(folder)
        if not {d.sha256 for d in datasets} & {d.sha256 for d in results.suite.datasets}:
            raise InputError(f"{folder} holds results on other data, so nothing can be adopted.")
        specs = {spec.key: spec for spec in results.suite.problems}
        for spec in specs.values():
            known.setdefault((spec.dataset.sha256, spec.k), []).append(spec.least_sum.centres)
        for record in (trial.record for trial in results.trials()):
            spec = specs[record.key]
            if record.best_x and record.best_f is not None and spec.beaten_by(record.best_f):
                known[spec.dataset.sha256, spec.k].append(record.centres(spec))
    return known
