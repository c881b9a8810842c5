"""Which result folders are one solver. What the user declared decides; in doubt they stay apart.

The manual's table, in docs/reports.md, has the same rules.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import TypeVar

from coco_clustering.loading import naming
from coco_clustering.loading.finding import BATCH_MARK, Source
from coco_clustering.loading.job_arrays import Group, put_together
from coco_clustering.loading.solver_trials import SolverTrials, configuration
from coco_clustering.privacy import public_name

T = TypeVar("T")

# What COCO adds to a folder's name that was taken.
_TAKEN_MARK = re.compile(r"-0\d{3}$")


def solvers_in(
    sources: Sequence[Source], arguments: Mapping[Source, int], baselines: Sequence[str]
) -> tuple[list[SolverTrials], list[list[SolverTrials]]]:
    """The solvers, under distinct names, and the sets of them that might have been one.

    `arguments` is for cocopp, to which each argument is one algorithm. It says under which
    argument each source was found.
    """
    solvers = []
    for alike in _by(sources, lambda s: (s.manifest.name, configuration(s), arguments.get(s))):
        if alike[0].manifest.experiment is None:
            groups = _of_observers(alike, is_one_argument=bool(arguments))
        else:
            groups = _of_runs(alike)
        solvers += [SolverTrials.of(_name(group), group) for group in groups]
    names = naming.distinct(solvers, baselines)
    solvers = [replace(solver, name=names[solver]) for solver in solvers]
    return solvers, _doubtful(solvers)


def _by(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    """In groups that have equal keys."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def _of_runs(alike: Group) -> list[Group]:
    """Folders of `run` that have one name and one set of settings, in a group for each solver."""
    # The batches of a job array have been checked, and go together from the start.
    groups = put_together(_by(alike, lambda source: source.job_array or source.place))
    groups = [sorted(group, key=alike.index) for group in groups]
    return sorted(groups, key=lambda group: alike.index(group[0]))


def _of_observers(alike: Group, is_one_argument: bool) -> list[Group]:
    """Observers' folders that declare the same name, or none, and the same settings."""
    experiments = _with_their_copies(_cocos_batches(alike))
    if alike[0].manifest.name is not None or is_one_argument:
        together = [source for group in experiments for source in group]
        if _share_no_instance(experiments):
            return [together]
    groups = []
    for namesakes in _by(experiments, lambda group: (group[0].place.parent, _stem(group[0]))):
        if _share_no_instance(namesakes):
            groups.append([source for group in namesakes for source in group])
        else:
            groups += namesakes
    return groups


def _cocos_batches(alike: Group) -> list[Group]:
    """Folders whose names differ only by COCO's mark of a batch go together. Others go alone."""
    groups = []
    for batches in _by(alike, lambda source: source.name_of_its_batches or source):
        names = [source.folder_names[1] for source in batches]
        if len(set(names)) == len(names):
            groups.append(batches)
        else:  # one batch is there twice, so these are several experiments
            groups += _by(batches, lambda source: source.place.parent)
    return groups


def _with_their_copies(groups: list[Group]) -> list[Group]:
    """A copy of a folder holds the very same trials, and so stays with the original."""
    found: list[Group] = []
    group_of: dict[str, Group] = {}  # by a trial's identity
    for group in groups:
        identities = [trial.record.identity for source in group for trial in source.trials]
        original = next((group_of[each] for each in identities if each in group_of), None)
        if original is None:
            original = []
            found.append(original)
        original += group
        group_of |= dict.fromkeys(identities, original)
    return found


def _share_no_instance(groups: Iterable[Sequence[Source]]) -> bool:
    """Whether no two groups ran the same instance of a problem, as rival solvers would."""
    ran = []
    for group in groups:
        records = (trial.record for source in group for trial in source.trials)
        ran.append({(r.key, r.instance) for r in records if r.status == "complete"})
    return all(one.isdisjoint(other) for one, other in combinations(ran, 2))


def _stem(source: Source) -> str:
    """The folder's name without COCO's marks."""
    return _TAKEN_MARK.sub("", BATCH_MARK.sub("", source.folder_names[1]))


def _name(group: Group) -> str:
    """The name that the user gave, else the folder's. Several folders go by what they share."""
    parent, own = group[0].folder_names
    if group[0].manifest.name is not None:
        return public_name(group[0].manifest.name)  # older names hold paths
    if len(group) == 1:
        return group[0].name_of_its_batches or own
    stems = set(map(_stem, group))
    return (stems.pop() if len(stems) == 1 else "") or parent


def _doubtful(solvers: list[SolverTrials]) -> list[list[SolverTrials]]:
    """Solvers that declare nothing different: namesakes, and unnamed ones that divide the work."""

    def declared(solver: SolverTrials) -> Hashable:
        first = solver.sources[0]
        parameters = str(naming.parameters(solver))
        return first.manifest.name, first.manifest.info, first.observer_settings, parameters

    found = []
    for alike in _by(solvers, declared):
        is_named = alike[0].sources[0].manifest.name is not None
        if is_named or _share_no_instance(solver.sources for solver in alike):
            found.append(alike)
        else:
            found += _by(alike, lambda solver: _stem(solver.sources[0]))
    return [alike for alike in found if len(alike) > 1]
