"""From the paths and baselines that a user names to one `Comparison`."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from coco_clustering.arguments import Names, names
from coco_clustering.errors import InputError
from coco_clustering.files import StrPath
from coco_clustering.loading import baselines as shipped
from coco_clustering.loading.across_suites import long_name, with_long_names
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.finding import Source, read_sources
from coco_clustering.loading.job_arrays import mixed_arrays
from coco_clustering.loading.merging import solvers_in
from coco_clustering.loading.naming import natural
from coco_clustering.loading.solver_trials import require_one_suite, require_same_problems
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.specs import SuiteSpec

Folders = StrPath | Iterable[StrPath]


def load(
    folders: Folders,
    baselines: Names | None = None,
    suite: StrPath | None = None,
    *,
    across_suites: bool = False,
    each_apart: bool = False,
) -> Comparison:
    """The solvers in these folders and archives, in the order given, and then the baselines.

    With `each_apart`, each path is taken for one algorithm, as cocopp takes it.
    """
    paths = [folders] if isinstance(folders, str | os.PathLike) else list(folders)
    if not paths and not baselines:
        raise InputError("Name at least one result folder or baseline.")
    order: dict[Source, int] = {}  # the position of the path under which each was found
    left_out: list[str] = []
    for position, path in enumerate(dict.fromkeys(map(Path, paths))):
        if not path.exists() and str(path) in shipped.known(load_suite()):
            raise InputError(
                f"There is no folder {path}. For the baseline, give --baselines {path}"
            )
        found, lines = read_sources(path)
        order |= dict.fromkeys(found, position)
        left_out += lines
    mixed, lines = mixed_arrays(list(order))
    order = {source: position for source, position in order.items() if source not in mixed}
    if mixed and not order:
        raise InputError(" ".join(lines))
    left_out += lines

    if not across_suites:
        require_one_suite(list(order))
    owners = _owners_of_baselines(list(order), suite, across_suites)
    wanted = shipped.chosen(list(owners), baselines)
    added = {name: shipped.sources_of(name, owners) for name in wanted}
    of_baselines = [source for sources in added.values() for source in sources]
    every_source = [*order, *of_baselines]
    order = {source: position for source, position in order.items() if source not in of_baselines}
    origins = {}
    if across_suites:
        for source in every_source:
            for dataset in source.suite.datasets:
                origin = source.suite.name, dataset.name
                origins[long_name(*origin)] = origin
        order = {with_long_names(source): position for source, position in order.items()}
        added = {name: list(map(with_long_names, sources)) for name, sources in added.items()}
    else:
        require_one_suite(every_source)

    solvers, doubtful = solvers_in(list(order), order if each_apart else {}, list(added))
    solvers.sort(key=lambda solver: (order[solver.sources[0]], natural(solver.name)))
    for name, sources in added.items():
        baseline = shipped.as_solver(name, sources)
        if any(solver.name == baseline.name for solver in solvers):
            raise InputError(f"A solver of yours is named {baseline.name!r}. Rename it.")
        solvers.append(baseline)
    require_same_problems((s.places[0], spec) for s in solvers for spec in s.specs.values())
    apart = tuple(frozenset(s.sources[0] for s in relatives) for relatives in doubtful)
    return Comparison(tuple(solvers), next(iter(owners)), tuple(left_out), apart, origins=origins)


def _owners_of_baselines(
    sources: list[Source], given: StrPath | None, across_suites: bool
) -> dict[SuiteSpec, list[Source]]:
    """The suites that the user named, or else those that were run, each with the results on it."""
    if given is not None:
        is_list = across_suites and isinstance(given, str)
        named = [load_suite(name) for name in (names(str(given)) if is_list else [given])]
        return {
            shipped.owner_of(suite, suite.problems): [
                source for source in sources if source.suite.name == suite.name
            ]
            for suite in named
        }
    if not sources:
        return {load_suite(): []}
    by_suite = defaultdict(list)
    for source in sources:
        by_suite[source.suite.name if across_suites else ""].append(source)
    owners = {}
    for results in by_suite.values():
        suite = results[0].suite
        owner = shipped.owner_of(suite, suite.problems)
        # Across suites, problems are only ever compared under their own suite's name.
        owners[suite if across_suites and owner.name != suite.name else owner] = results
    return owners
