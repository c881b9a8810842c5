"""Reading and writing suite files. The shipped suites are such files too."""

import csv
import io
import json
import math
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from coco_clustering import defaults
from coco_clustering.errors import InputError
from coco_clustering.files import replace_file, shipped
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.objective import as_floats
from coco_clustering.problems.selection import whole
from coco_clustering.problems.specs import (
    ROUNDING,
    Baselines,
    Dataset,
    Optimum,
    ProblemSpec,
    SuiteSpec,
    points_hash,
)

FORMATS = (1, 2)  # 2 has keys that a reader of 1 would ignore, and so get another function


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
        baselines = _baselines(document["baselines"], path) if "baselines" in document else None
    return SuiteSpec(name, tuple(problems), path.resolve(), summary, baselines)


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
            ks = sorted({whole(k, f"k in {path}") for k in given["k"]})
            proofs = path.parent / given["certificates"] if "certificates" in given else None
            function = whole(given.get("function", position), f"function in {path}")
            dataset = _dataset(given, function, points, kind)
            entries.append(Entry(dataset, ks, path.parent / given["optima"], proofs))
        if not 0 < len({entry.dataset.name for entry in entries if entry.ks}) == len(entries):
            raise ValueError("it needs datasets with distinct names, each with at least one k")
        if len({entry.dataset.function for entry in entries}) < len(entries):
            raise ValueError("two datasets have the same function number")
        return document, entries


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

    def is_second(key: str, *choices: str) -> bool:
        if document.get(key, choices[0]) not in choices:
            raise ValueError(f"{key} must be {' or '.join(map(repr, choices))}")
        return document.get(key) == choices[1]

    is_shipped = path.resolve().parent == shipped("suites").resolve()
    return {
        "mean": is_second("objective", "sum", "mean"),
        "rotated": is_second("instances", "identical", "rotated"),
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
    low, high = map(float, entry["box"])
    columns = tuple(map(str, entry["columns"]))
    if not -math.inf < low < high < math.inf or len(columns) != points.shape[1]:
        raise ValueError("box must be [low, high], and columns must name every column")
    name = str(entry["name"])
    title = str(entry.get("title", name))
    return Dataset(name, title, function, columns, points, entry["sha256"], (low, high), **kind)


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
            "box": dataset.box,
            "k": [problem.k for problem in problems],
            "optima": f"{stem}.optima.json",
        }
        if dataset.function != position:
            entry["function"] = dataset.function
        if not is_copy:
            entry["certificates"] = f"{stem}.certificates.json"
        points = _npy(dataset) if is_copy else _csv(dataset)
        replace_file(path.parent / str(entry["points"]), points)
        replace_file(path.parent / str(entry["optima"]), optima_text(problems))
        entries.append(entry)
    first = suite.datasets[0]
    unusual = {
        "objective": first.mean and "mean",
        "instances": first.rotated and "rotated",
        "coco_name": first.coco_name != defaults.SUITE and first.coco_name,
    }
    kind = {key: value for key, value in unusual.items() if value}
    is_plain = not kind and not any("function" in entry for entry in entries)
    document = {"format": 1 if is_plain else 2, "name": suite.name, **kind}
    if suite.summary and not is_copy:
        document["summary"] = suite.summary
    replace_file(path, tomli_w.dumps({**document, "datasets": entries}))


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
