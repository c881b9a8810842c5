"""Finding a suite: a shipped one by its name, or any other by the path of its file."""

import os
from functools import cache
from pathlib import Path

from coco_clustering import defaults
from coco_clustering.arguments import whole_number
from coco_clustering.errors import InputError, unknown
from coco_clustering.files import StrPath, shipped, shipped_suites
from coco_clustering.problems.selection import select
from coco_clustering.problems.specs import Optimum, SuiteSpec
from coco_clustering.problems.suite_files import read_suite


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


@cache
def _shipped(name: str) -> SuiteSpec:
    return read_suite(shipped("suites") / f"{name}.toml")
