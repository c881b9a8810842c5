"""The results that ship with the package, and the virtual best solver made from them."""

import json
import lzma
from functools import cache
from pathlib import Path
from typing import Any

from coco_clustering.errors import unknown
from coco_clustering.experiments.published import BASELINE_MULTIPLIERS
from coco_clustering.files import shipped
from coco_clustering.problems.selection import Names, names
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.problems.suite_files import load_suite

VERSION = 1  # raised whenever the shipped results change
NAMES = tuple(BASELINE_MULTIPLIERS)
VIRTUAL_BEST = "virtual best"
VIRTUAL_BEST_FILE = "virtual-best.json.xz"


def chosen(given: Names | None) -> list[str]:
    wanted = names(given or [])
    for name in wanted:
        if name not in (*NAMES, "all"):
            raise unknown("baseline", name, NAMES, ", or all")
    return list(NAMES) if "all" in wanted else wanted


def label(name: str) -> str:
    return f"{name} (baseline)"


def archive(name: str) -> Path:
    return shipped("data") / "baselines" / f"{name}.tar.xz"


def virtual_best(spec: ProblemSpec) -> list[dict[str, Any]] | None:
    """For each standard target that a baseline reached: `solver`, `ert` and signed `runtimes`.

    None for a problem that is not one of the 27.
    """
    if not any(own.key == spec.key and not own.difference(spec) for own in load_suite().problems):
        return None
    return _virtual_best()[spec.dataset.name][str(spec.k)]


@cache
def _virtual_best() -> dict[str, dict[str, list[dict[str, Any]]]]:
    packed = (shipped("data") / "baselines" / VIRTUAL_BEST_FILE).read_bytes()
    return dict(json.loads(lzma.decompress(packed)))
