"""Reading and writing suite files. The shipped suites are such files too."""

import csv
import io
import json
import math
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from coco_clustering import defaults
from coco_clustering.arguments import whole_number
from coco_clustering.errors import InputError
from coco_clustering.files import replace_file, shipped
from coco_clustering.problems.box import Box
from coco_clustering.problems.class_files import classes_hash, classes_text, read_classes
from coco_clustering.problems.criteria import DISTANCES, MEAN_OF_SQUARES, SQUARES
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.objective import as_floats
from coco_clustering.problems.specs import (
    ROUNDING,
    Baselines,
    Classes,
    Dataset,
    Optimum,
    ProblemSpec,
    SuiteSpec,
    points_hash,
)

# All are read, and the last is written. Format 2 added the mean, rotated instances and function
# numbers. Format 3 added the sum of distances, and a box for each column.
FORMATS = (1, 2, 3)
_OBJECTIVES = {"sum": SQUARES, "squares": SQUARES, "mean": MEAN_OF_SQUARES, "distances": DISTANCES}
_INSTANCES = {"identical": False, "rotated": True}


@dataclass(frozen=True)
class Entry:
    """A dataset as a suite file declares it."""

    dataset: Dataset
    ks: list[int]
    optima: Path
    certificates: Path | None


def read_suite(path: Path) -> SuiteSpec:
    document, entries = read_entries(path)
    problems = []
    for entry in entries:
        with reading(entry.optima):
            optima = json.loads(entry.optima.read_bytes())
            problems += [_problem(entry.dataset, k, optima[str(k)]) for k in entry.ks]
    with reading(path):
        name, summary = str(document["name"]), str(document.get("summary", ""))
        command = str(document.get("command", ""))
        baselines = _baselines(document["baselines"], path) if "baselines" in document else None
    return SuiteSpec(name, tuple(problems), path.resolve(), summary, baselines, command)


def read_entries(path: Path) -> tuple[dict[str, Any], list[Entry]]:
    """The file's content, and its datasets without their optima."""
    entries = []
    with reading(path):
        document = _document(path)
        kind = _kind(document, path)
        for position, given in enumerate(document["datasets"], start=1):
            points_file, sha256 = path.parent / given["points"], given["sha256"]
            with reading(points_file):
                points = _read_points(points_file, sha256)
            ks = sorted({whole_number(k, f"k in {path}") for k in given["k"]})
            proofs = path.parent / given["certificates"] if "certificates" in given else None
            function = whole_number(given.get("function", position), f"function in {path}")
            dataset = _dataset(given, function, points, kind)
            dataset = replace(dataset, classes=declared_classes(path, given, len(points)))
            entries.append(Entry(dataset, ks, path.parent / given["optima"], proofs))
        usable_names = {entry.dataset.name for entry in entries if entry.ks}
        if not entries or len(usable_names) < len(entries):
            raise ValueError("it needs datasets with distinct names, each with at least one k")
        if len({entry.dataset.function for entry in entries}) < len(entries):
            raise ValueError("two datasets have the same function number")
        return document, entries


def declared_classes(path: Path, entry: dict[str, Any], points: int) -> Classes | None:
    """The classes that a `[[datasets]]` table of this suite file names, if it names any."""
    if "classes" not in entry:
        return None
    if not isinstance(entry["classes"], str):
        raise ValueError("classes must be the name of a file, which has a line for each point")
    file = path.parent / entry["classes"]
    with reading(file):
        return read_classes(file, points, entry.get("classes_sha256"))


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Whatever is wrong with the file becomes one line that names it."""
    try:
        yield
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"Cannot use {path}: the entry {error} is missing.") from None
    except (OSError, ValueError, TypeError, EOFError) as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else error
        raise InputError(f"Cannot use {path}: {str(cause).rstrip('.')}.") from None


def _document(path: Path) -> dict[str, Any]:
    document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    if document["format"] not in FORMATS:
        raise ValueError(f"it has format {document['format']!r}; upgrade coco-clustering")
    return document


def _kind(document: dict[str, Any], path: Path) -> dict[str, Any]:
    """The fields of a dataset that are the same throughout a suite."""

    def chosen(key: str, default: str, choices: Mapping[str, object]) -> object:
        word = str(document.get(key, default))
        if word not in choices:
            raise ValueError(f"{key} must be {' or '.join(map(repr, choices))}")
        return choices[word]

    is_shipped = path.resolve().parent == shipped("suites").resolve()
    return {
        "criterion": chosen("objective", "sum", _OBJECTIVES),
        "rotated": chosen("instances", "identical", _INSTANCES),
        "coco_name": path.stem if is_shipped else str(document.get("coco_name", defaults.SUITE)),
    }


def _baselines(given: dict[str, Any], path: Path) -> Baselines:
    folder, budgets = (path.parent / given["folder"]).resolve(), dict(given["budgets"])
    best = tuple(given.get("virtual_best", ()))
    return Baselines(folder, int(given["version"]), int(given["trials"]), budgets, best)


def _read_points(path: Path, sha256: str) -> Floats:
    if path.suffix == ".npy":
        points = as_floats(np.load(path), "The points")
    else:
        with path.open(encoding="utf-8-sig") as lines:  # given a path, NumPy imports decompressors
            points = np.loadtxt(lines, delimiter=",", skiprows=1, ndmin=2)
    if points.ndim != 2 or points_hash(points) != sha256:
        raise ValueError("the points have changed: they do not match the suite's SHA-256")
    points.flags.writeable = False
    return points


def _dataset(entry: dict[str, Any], function: int, points: Floats, kind: dict[str, Any]) -> Dataset:
    columns = tuple(map(str, entry["columns"]))
    if len(columns) != points.shape[1]:
        raise ValueError("columns must name every column")
    box = _read_box(entry["box"], points)
    if kind["rotated"] and not box.is_cube:
        raise ValueError("rotated instances mix the columns, so their box must be [low, high]")
    name = str(entry["name"])
    title = str(entry.get("title", name))
    kind = kind | {"source": str(entry.get("source", ""))}
    return Dataset(name, title, function, columns, points, entry["sha256"], box, **kind)


def _read_box(given: Any, points: Floats) -> Box:
    if given == "columns":
        return Box.by_column(points)
    d = points.shape[1]
    try:
        intervals = np.array(given, float)
    except (TypeError, ValueError):
        intervals = np.empty(0)
    if intervals.shape not in ((2,), (d, 2)):
        raise ValueError(
            f"box must be [low, high], or a list of {d} such pairs, one for each column, "
            'or "columns"'
        )
    low, high = np.broadcast_to(intervals, (d, 2)).T.tolist()
    return Box(tuple(low), tuple(high))


def _box_entry(box: Box) -> object:
    intervals = list(zip(box.low, box.high, strict=True))
    return intervals[0] if box.is_cube else intervals


def _problem(dataset: Dataset, k: int, entry: dict[str, Any]) -> ProblemSpec:
    centres = np.array(entry["centres"], float).reshape(k, dataset.points.shape[1])
    centres.flags.writeable = False
    found = Optimum(float(entry["value"]), centres, float(entry["lower_bound"]))
    reached = dataset.objective.many(centres.reshape(1, -1))[0]
    if not (found.value > 0 and math.isclose(reached, found.value, rel_tol=ROUNDING)):
        raise ValueError(f"f* for k={k} is not a positive value that its centres reach")
    return ProblemSpec(dataset, k, found)


def optima_text(problems: Iterable[ProblemSpec]) -> str:
    """The content of one dataset's optima file, a line for each k."""
    lines = []
    for problem in problems:
        found = problem.least_sum
        entry = {
            "value": found.value,
            "status": found.status,
            "lower_bound": found.lower_bound,
            "centres": found.centres.tolist(),
        }
        lines.append(f'"{problem.k}": {json.dumps(entry)}')
    return "{\n" + ",\n".join(lines) + "\n}\n"


def write_suite(suite: SuiteSpec, path: Path, prefix: str = "", *, is_copy: bool) -> None:
    """Write a suite file, last, after its data. A result folder's copy has no certificates."""
    import tomli_w

    entries = []
    for position, dataset in enumerate(suite.datasets, start=1):
        problems = suite.problems_of(dataset)
        stem = f"{prefix}{dataset.function}"
        entry: dict[str, object] = {
            "name": dataset.name,
            "title": dataset.title,
            "columns": dataset.columns,
            "points": f"{stem}.{'npy' if is_copy else 'csv'}",
            "sha256": dataset.sha256,
            "box": _box_entry(dataset.bounds),
            "k": [problem.k for problem in problems],
            "optima": f"{stem}.optima.json",
        }
        if dataset.function != position:
            entry["function"] = dataset.function
        if dataset.source:
            entry["source"] = dataset.source
        if not is_copy:
            entry["certificates"] = f"{stem}.certificates.json"
        if dataset.classes is not None:
            entry |= _write_classes(dataset.classes, path.parent, stem, is_copy)
        points = _npy(dataset) if is_copy else _csv(dataset)
        replace_file(path.parent / str(entry["points"]), points)
        replace_file(path.parent / str(entry["optima"]), optima_text(problems))
        entries.append(entry)
    document = {"format": FORMATS[-1], "name": suite.name, **_kind_entries(suite.datasets[0])}
    if suite.summary and not is_copy:
        document["summary"] = suite.summary
    if suite.command:
        document["command"] = suite.command
    replace_file(path, tomli_w.dumps({**document, "datasets": entries}))


def _write_classes(classes: Classes, folder: Path, stem: str, is_copy: bool) -> dict[str, str]:
    """Returns the keys that `declared_classes` reads."""
    sha256 = classes_hash(classes)
    # A copy's classes may be replaced. New ones get a new name, so the old suite file stays
    # valid until the new one has taken its place.
    name = f"{stem}.{sha256[:8]}.classes.txt" if is_copy else f"{stem}.classes.txt"
    replace_file(folder / name, classes_text(classes))
    return {"classes": name, "classes_sha256": sha256}


def _kind_entries(dataset: Dataset) -> dict[str, str]:
    """The keys that `_kind` reads, except for those that have their default."""
    kind = {}
    if dataset.criterion != SQUARES:
        words = {criterion: word for word, criterion in _OBJECTIVES.items()}
        kind["objective"] = words[dataset.criterion]
    if dataset.rotated:
        kind["instances"] = "rotated"
    if dataset.coco_name != defaults.SUITE:
        kind["coco_name"] = dataset.coco_name
    return kind


def _npy(dataset: Dataset) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, dataset.points)
    return buffer.getvalue()


def _csv(dataset: Dataset) -> str:
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(" ".join(column.split()) for column in dataset.columns)
    writer.writerows(map(np.ndarray.tolist, dataset.points))
    return buffer.getvalue()
