"""The results that come with a suite, and the virtual best solver made from them."""

import json
import lzma
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from coco_clustering.arguments import Names, names
from coco_clustering.errors import InputError, unknown
from coco_clustering.loading.finding import Source, read_sources
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.problems.specs import ProblemSpec, SuiteSpec

VIRTUAL_BEST_FILE = "virtual-best.json.xz"
Level = dict[str, Any]  # of the virtual best at one target: `solver`, `ert` and signed `runtimes`


def known(suite: SuiteSpec) -> list[str]:
    return list(suite.baselines.budgets) if suite.baselines else []


def chosen(suite: SuiteSpec, given: Names | None) -> list[str]:
    wanted, every = names(given or []), known(suite)
    for name in wanted:
        if not every:
            raise InputError(f"The suite {suite.name} has no baselines. Drop --baselines.")
        if name not in (*every, "all"):
            raise unknown("baseline", name, every, ", or all")
    return every if "all" in wanted else wanted


def chosen_on_all(suites: Sequence[SuiteSpec], given: Names | None) -> list[str]:
    """Each name must be a baseline of every suite; "all" means those that are."""
    first, *others = (chosen(suite, given) for suite in suites)
    return [name for name in first if all(name in each for each in others)]


def source(suite: SuiteSpec, name: str) -> Source:
    assert suite.baselines is not None
    (found,), _ = read_sources(suite.baselines.archive(name))
    place = Path(f"baselines of {suite.name}, version {suite.baselines.version}")
    return replace(found, place=place)


def label(name: str) -> str:
    return f"{name} (baseline)"


def as_solver(name: str, sources: Sequence[Source]) -> SolverTrials:
    return replace(SolverTrials.of(label(name), sources), baseline=name)


def load(suite: SuiteSpec, name: str) -> SolverTrials:
    return as_solver(name, [source(suite, name)])


def virtual_best(suite: SuiteSpec, spec: ProblemSpec) -> list[Level] | None:
    """At each standard target that a baseline reached. None for a problem without baselines."""
    if suite.baselines is None or not suite.baselines.virtual_best or not covers(suite, spec):
        return None
    return _levels(suite.baselines.folder)[spec.dataset.name][str(spec.k)]


def covers(suite: SuiteSpec, spec: ProblemSpec) -> bool:
    return any(own.key == spec.key and not own.difference(spec) for own in suite.problems)


@cache
def _levels(folder: Path) -> dict[str, dict[str, list[Level]]]:
    return dict(json.loads(lzma.decompress((folder / VIRTUAL_BEST_FILE).read_bytes())))
