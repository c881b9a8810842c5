"""The results that come with a suite, and the virtual best solver made from them."""

import json
import lzma
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from coco_clustering.arguments import Names, names
from coco_clustering.errors import InputError, unknown
from coco_clustering.files import shipped_suites
from coco_clustering.loading.finding import Source, read_sources
from coco_clustering.loading.solver_trials import SolverTrials, configuration
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.specs import ProblemSpec, SuiteSpec

VIRTUAL_BEST_FILE = "virtual-best.json.xz"
_SHIPPED = "baselines of"  # begins the place of shipped results
Level = dict[str, Any]  # of the virtual best at one target: `solver`, `ert` and signed `runtimes`


def missing(suite: SuiteSpec, name: str) -> InputError:
    lack = f"no baseline {name}" if known(suite) else "no baselines"
    return InputError(
        f"The suite {suite.name} has {lack}. Run {name} on it beside your solver, with the same "
        "options and output folder. Those results then take the baseline's place."
    )


def known(suite: SuiteSpec) -> list[str]:
    return list(suite.baselines.budgets) if suite.baselines else []


def every_name() -> list[str]:
    """Of the baselines that any shipped suite has."""
    return list(dict.fromkeys(n for suite in shipped_suites() for n in known(load_suite(suite))))


def owner_of(suite: SuiteSpec, problems: Iterable[ProblemSpec]) -> SuiteSpec:
    """The suite whose baselines are on these problems of `suite`; else `suite`, which has none.

    A result folder's copy of a suite does not list the baselines. And a user's suite is logged
    under a shipped suite's name, whatever its problems are.
    """
    if suite.baselines is None and suite.coco_name in shipped_suites():
        shipped = load_suite(suite.coco_name)
        if any(covers(shipped, spec) for spec in problems):
            return shipped
    return suite


def chosen(suites: Sequence[SuiteSpec], given: Names | None) -> list[str]:
    """The names that were given. "all" means the baselines that all suites share that have any."""
    wanted, offers = names(given or []), [known(suite) for suite in suites if known(suite)]
    for name in wanted:
        is_offered = name == "all" or any(name in offer for offer in offers)
        if not is_offered and name not in every_name():
            raise unknown("baseline", name, offers[0] if offers else every_name(), ", or all")
    if "all" not in wanted:
        return wanted
    first, *others = offers or [known(load_suite())]
    return [name for name in first if all(name in offer for offer in others)]


def sources_of(name: str, owners: Mapping[SuiteSpec, Sequence[Source]]) -> list[Source]:
    """One baseline on each of these suites. `owners` has the user's results on each.

    Where a suite does not ship it, the user's own run of that built-in solver takes its place.
    """
    found = []
    for suite, results in owners.items():
        if name in known(suite):
            found.append(source(suite, name))
        elif made := [each for each in results if _is_built_in(each, name)]:
            found += [each for each in made if configuration(each) == configuration(made[0])]
        else:
            raise missing(suite, name)
    return found


def _is_built_in(source: Source, name: str) -> bool:
    record = source.manifest.experiment
    return bool(record and record.solver_text == name == source.manifest.name)


def source(suite: SuiteSpec, name: str) -> Source:
    assert suite.baselines is not None
    (found,), _ = read_sources(suite.baselines.archive(name))
    place = Path(f"{_SHIPPED} {suite.name}, version {suite.baselines.version}")
    return replace(found, place=place, public_place=place)


def is_shipped(solver: SolverTrials) -> bool:
    """False for a baseline of which the user has made a part."""
    return all(source.place.name.startswith(_SHIPPED) for source in solver.sources)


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
