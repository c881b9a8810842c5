"""Making a suite from one's own tables of points."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from coco_clustering.coco.reader import ResultFolder
from coco_clustering.errors import InputError, warn
from coco_clustering.files import StrPath, file_name, replace_file
from coco_clustering.optima.proof import Certificate, certificates_text, solve
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.point_tables import PointTable, from_array, read_table
from coco_clustering.problems.selection import Names, Numbers, numbers
from coco_clustering.problems.specs import Dataset, ProblemSpec, SuiteSpec, points_hash
from coco_clustering.problems.suite_files import write_suite

MOST_K = 1000
TIME_LIMIT = 10.0


def new_suite(
    data: Any,
    name: str,
    *,
    k: Numbers = "2-10",
    columns: Names | Numbers | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    time_limit: float = TIME_LIMIT,
    adopt: Iterable[StrPath] = (),
    output: StrPath = ".",
    log: Callable[[str], object] | None = None,
) -> Path:
    """Write `output/name.toml` with its data beside it, and return that path.

    `data` is a file, a list of files, an array of points, or a dict from dataset names to files
    or arrays. Each optimum is searched for, then given `time_limit` seconds for a proof. Better
    solutions in the result folders `adopt` are taken over. `log` gets lines on what was read and
    found; without it, whatever was left out of a table is a warning.
    """
    if not name.strip() or not name.isprintable():
        raise InputError(f"The suite's name {name!r} must be printable text on one line.")
    if not time_limit >= 0:
        raise InputError(f"The time limit must be 0 or more seconds, not {time_limit}.")
    ks = sorted(set(numbers(k, "k")))
    if not ks or ks[-1] > MOST_K:
        raise InputError(f"Give at least one k, and none above the limit of {MOST_K}.")
    path, sources = Path(output, f"{file_name(name)}.toml"), _named(data, name)
    _require_room(path, len(sources))
    datasets = []
    for function, (label, source) in enumerate(sources.items(), start=1):
        if isinstance(source, str | os.PathLike):
            table = read_table(Path(source), columns, decimal, header)
        else:
            table = from_array(source, label, columns)
        datasets.append(_dataset(label, function, table, ks[-1]))
        if log:
            log(table.summary)
        for note in table.notes:
            (log or warn)(note)
    known = _solutions([adopt] if isinstance(adopt, str | os.PathLike) else adopt, datasets)
    problems, proofs = [], {}
    for dataset in datasets:
        certificates: dict[int, Certificate | None] = {}
        for count in ks:
            starts = known.get((dataset.sha256, count), [])
            found, certificates[count] = solve(dataset.points, count, time_limit, starts)
            problems.append(ProblemSpec(dataset, count, found))
            if not found.value > 1e-280:
                raise InputError(f"f* on {problems[-1].title} is too small. Scale the data up.")
            if log:
                log(f"{problems[-1].title}: f* = {found.value!r} ({found.status})")
        proofs[f"{path.stem}-{dataset.function}.certificates.json"] = certificates
    _require_room(path, len(sources))
    for file, certificates in proofs.items():
        replace_file(path.with_name(file), certificates_text(certificates))
    write_suite(SuiteSpec(name, tuple(problems)), path, f"{path.stem}-", is_copy=False)
    return path


def _named(data: Any, name: str) -> dict[str, Any]:
    named: dict[str, Any] = {name: data}
    files = [data] if isinstance(data, str | os.PathLike) else data
    if isinstance(data, Mapping):
        named = {str(label): source for label, source in data.items()}
    elif isinstance(files, Sequence) and all(isinstance(f, str | os.PathLike) for f in files):
        named = {Path(file).stem: file for file in files}
        if len(named) < len(files):
            raise InputError("Two files have the same name, which names a dataset. Rename one.")
    elif isinstance(data, Sequence) and all(getattr(item, "ndim", 0) == 2 for item in data):
        named = {f"{name}-{i}": item for i, item in enumerate(data, start=1)}
    if not named:
        raise InputError("Give at least one table of points.")
    return named


def _require_room(path: Path, datasets: int) -> None:
    endings = (".csv", ".optima.json", ".certificates.json")
    beside = (f"{path.stem}-{i}{end}" for i in range(1, datasets + 1) for end in endings)
    for file in (path, *map(path.with_name, beside)):
        if file.exists():
            raise InputError(f"{file} exists already. Choose another --name or --output.")
    if path.parent.is_file():
        raise InputError(f"{path.parent} is a file. Choose a folder as --output.")


def _dataset(name: str, function: int, table: PointTable, largest_k: int) -> Dataset:
    points = table.points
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
    box = float(points.min()), float(points.max())
    return Dataset(name, name, function, table.columns, points, points_hash(points), box)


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
            known.setdefault((spec.dataset.sha256, spec.k), []).append(spec.optimum.centres)
        for record in (trial.record for trial in results.trials()):
            spec = specs[record.key]
            if record.best_x and record.best_f is not None and spec.beaten_by(record.best_f):
                known[spec.dataset.sha256, spec.k].append(np.reshape(record.best_x, (spec.k, -1)))
    return known
