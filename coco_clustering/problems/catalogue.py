"""Finding a suite: a shipped one by its name, or any other by the path of its file."""

import os
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from coco_clustering import defaults
from coco_clustering.arguments import whole_number
from coco_clustering.errors import InputError, unknown
from coco_clustering.files import StrPath, shipped, shipped_suites
from coco_clustering.problems.selection import select
from coco_clustering.problems.specs import Classes, Dataset, Optimum, SuiteSpec
from coco_clustering.problems.suite_files import declared_classes, read_suite


def load_suite(suite: StrPath = defaults.SUITE) -> SuiteSpec:
    given = os.fspath(suite)
    if given in shipped_suites():
        return _shipped(given)
    if os.path.isfile(given):
        return read_suite(Path(given))
    if given.lower().endswith(".toml"):
        raise InputError(f"There is no suite file {given}. `new-suite` makes one.")
    raise unknown("suite", given, shipped_suites(), ", or give the path of a suite file")


def optimum(dataset: str, k: int, suite: StrPath = defaults.SUITE, instance: int = 1) -> Optimum:
    """A problem's f* (`value`), the `centres` that reach it, and a proven `lower_bound`.

    Args:
        dataset: The dataset's name.
        k: The number of centres.
        suite: A shipped suite's name, or the path of a suite file.
        instance: The instance in whose frame the centres are given. Only a rotated suite's differ.

    Example:
        >>> round(optimum("iris", 3).value, 4)
        78.8514
    """
    return select(load_suite(suite), [dataset], [k])[0].optimum(
        whole_number(instance, "The instance")
    )


def with_shipped_classes(suite: SuiteSpec) -> SuiteSpec:
    """A dataset without classes gets those of the shipped table that has the very same points."""
    found = {d.name: _shipped_classes(d) for d in suite.datasets if d.classes is None}
    return suite.with_classes({name: classes for name, classes in found.items() if classes})


def source_of(dataset: Dataset) -> str:
    """Older result folders record none. They get that of the shipped table with these points."""
    return dataset.source or next(
        (str(entry["source"]) for _, entry in _shipped_twins(dataset)), ""
    )


def _shipped_classes(dataset: Dataset) -> Classes | None:
    for path, entry in _shipped_twins(dataset):
        if "classes" in entry:
            return declared_classes(path, entry, len(dataset.points))
    return None


def _shipped_twins(dataset: Dataset) -> list[tuple[Path, dict[str, Any]]]:
    """The shipped `[[datasets]]` tables that have the very same points."""
    # The hash is of the values alone, so it does not tell how many of them make a row.
    points = dataset.sha256, len(dataset.columns)
    return [
        (path, e) for path, e in _shipped_entries() if (e["sha256"], len(e["columns"])) == points
    ]


@cache
def _shipped_entries() -> list[tuple[Path, dict[str, Any]]]:
    """The shipped `[[datasets]]` tables, each with its suite file."""
    entries = []
    for path in sorted(shipped("suites").glob("*.toml")):
        entries += [(path, e) for e in tomllib.loads(path.read_text(encoding="utf-8"))["datasets"]]
    return entries


@cache
def _shipped(name: str) -> SuiteSpec:
    return read_suite(shipped("suites") / f"{name}.toml")
