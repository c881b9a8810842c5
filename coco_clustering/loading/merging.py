"""Which result folders are one solver. What the user declared decides; in doubt they stay apart."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations, permutations

from coco_clustering.loading import naming
from coco_clustering.loading.finding import Source
from coco_clustering.loading.solver_trials import SolverTrials, configuration, have_one_solver
from coco_clustering.logs.experiment import UNKNOWN
from coco_clustering.logs.records import TrialRecord
from coco_clustering.problems.specs import FINAL_TARGET, Key, ProblemSpec

_NUMBER = re.compile(r"[-_ ]?\d+")
_BATCH = re.compile(r"(^batch[-_ ]?\d+|(^|[-_ ])batch\d+of\d+)(-\d{4})?$", re.IGNORECASE)
_COCOS_BATCH = re.compile(r"batch\d+of\d+$", re.IGNORECASE)
# Two observers are taken to have had different budgets if the trials of one ran this many times as
# long as the missed trials of the other.
_OTHER_BUDGET = 1.25
# If those missed trials vary in length, the solver may have stopped by itself. It then takes more.
_OTHER_BUDGET_IF_UNEVEN = 2
_MOST_COMPARED = 20  # folders; each is compared with each


def solvers_in(
    sources: Sequence[Source], arguments: Mapping[Source, int], baselines: Sequence[str]
) -> tuple[list[SolverTrials], list[list[SolverTrials]]]:
    """The solvers, under distinct names, and the sets of them that might have been one.

    Sources that have different `arguments` stay apart.
    """
    families: dict[tuple[str, ...], dict[object, list[Source]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for source in sources:
        families[_family(source)][configuration(source), arguments.get(source)].append(source)
    kin = []
    for family in families.values():
        groups = []
        for same_settings in family.values():
            for alike in _by_solver(same_settings):
                groups += _split(alike)
        kin.append([SolverTrials.of(_name(group), group) for group in groups])
    named = naming.distinct(kin, baselines)
    kin = [[replace(solver, name=named[solver]) for solver in relatives] for relatives in kin]
    solvers = [solver for relatives in kin for solver in relatives]
    return solvers, [relatives for relatives in kin if len(relatives) > 1]


def _family(source: Source) -> tuple[str, ...]:
    """Equal for folders that have one name, or whose names differ in no more than a number."""
    if source.manifest.name is not None:
        return (source.manifest.name,)
    parent, own = source.folder_names
    # A name such as "default" or "batch2" says nothing without its parent's.
    is_anonymous = re.fullmatch(r"default(-\d{4})?|\d+", own) or not _BATCH.sub("", own)
    return _NUMBER.sub("", parent) if is_anonymous else "", _NUMBER.sub("", own)


def _by_solver(sources: list[Source]) -> list[list[Source]]:
    groups: list[list[Source]] = []
    for source in sources:
        for group in groups:
            if all(have_one_solver(source, other) for other in group):
                group.append(source)
                break
        else:
            groups.append([source])
    return groups


def _split(alike: list[Source]) -> list[list[Source]]:
    """Folders with one name and one set of settings, in a group for each solver.

    If they are not all one solver, each folder is its own. Only a copy of an observer's folder,
    which holds the very same trials, stays with the original.
    """
    if _are_one(alike):
        return [alike]
    groups: list[list[Source]] = []
    for source in alike:
        identities = {trial.record.identity for trial in source.trials}
        for group in groups:
            is_copy = any(trial.record.identity in identities for trial in group[0].trials)
            if is_copy and source.manifest.experiment is None:
                group.append(source)
                break
        else:
            groups.append([source])
    return groups


def _are_one(sources: list[Source]) -> bool:
    record = sources[0].manifest.experiment
    if record is not None:
        if len({source.home for source in sources}) == 1:
            return True  # batches of one run, whose solvers and settings have been compared
        # If a part of the solver could not be looked into, equal fingerprints prove nothing. The
        # folders are then one solver only if they divide the instances among them, as batches do.
        is_known = UNKNOWN not in record.old_fingerprint.values()
        return _copies_agree(sources) and (is_known or _divide_the_work(sources))
    names = [source.folder_names[1] for source in sources]
    is_named = sources[0].manifest.name is not None
    if not is_named and unequal_lengths(sources):
        return False
    if not is_named and len({_stem(name) for name in names}) > 1:
        # The folders have different names, such as pc1 and pc2. They can be one solver only if the
        # user named the folder that holds them all, whose name is then the solver's.
        parents = {source.place.parent for source in sources}
        if len(parents) > 1 or not all(source.is_inside for source in sources):
            return False
    are_cocos_batches = len(set(names)) == len(names) and all(map(_COCOS_BATCH.search, names))
    return are_cocos_batches or _divide_the_work(sources)


def _divide_the_work(sources: list[Source]) -> bool:
    """Whether no instance was run in two of the folders, as with batches and unlike rival solvers.

    A trial that was copied from one folder to another does not count as run twice.
    """
    owners: dict[tuple[Key, int], set[frozenset[str]]] = defaultdict(set)
    for source in sources:
        identities = defaultdict(set)
        for trial in source.trials:
            if trial.record.status == "complete":
                identities[trial.record.key, trial.record.instance].add(trial.record.identity)
        for work, found in identities.items():
            owners[work].add(frozenset(found))
    return all(a & b for found in owners.values() for a, b in combinations(found, 2))


def _copies_agree(sources: list[Source]) -> bool:
    """Whether trials with the same seed and instance have the same outcome in every folder.

    One solver always repeats such a trial. Two outcomes mean two solvers, whatever is recorded.
    """
    first: dict[tuple[Key, str], TrialRecord] = {}
    records = (trial.record for source in sources for trial in source.trials)
    complete = (record for record in records if record.status == "complete")
    return all(first.setdefault((r.key, r.identity), r) == r for r in complete)


def unequal_lengths(sources: Sequence[Source]) -> tuple[Source, Source] | None:
    """Two observers' folders, if the first seems to have had a smaller budget than the second."""
    observed = [source for source in sources if source.manifest.experiment is None]
    if len(observed) > _MOST_COMPARED:  # of so many, compare the shortest and the longest
        observed.sort(key=lambda source: max(t.record.evaluations for t in source.trials))
        observed = observed[: _MOST_COMPARED // 2] + observed[-_MOST_COMPARED // 2 :]
    return next((pair for pair in permutations(observed, 2) if _had_less(*pair)), None)


def are_merged_by_guess(sources: Sequence[Source]) -> bool:
    """Whether they are unnamed, and differ in a number that need not be a batch's."""
    stems = {_stem(source.folder_names[1]) for source in sources if source.manifest.name is None}
    return len(stems) > 1


def _had_less(one: Source, other: Source) -> bool:
    """Whether `one` seems to have had a smaller budget, which an observer does not record.

    A problem is evidence if `one` has a trial there that missed the final target, and `other` has
    a trial that missed it too or that ran longer. On every such problem, the longest trial of
    `other` must be much longer than the longest miss of `one`.
    """
    ratios, is_even = [], True
    for spec in one.suite.problems:
        misses, _ = _lengths(one, spec)
        their_misses, theirs = _lengths(other, spec)
        if misses and theirs and (their_misses or max(theirs) > max(misses)):
            ratios.append(max(theirs) / max(misses))
            is_even &= len(misses) > 1 and min(misses) > 0.9 * max(misses)
    return min(ratios, default=1) >= (_OTHER_BUDGET if is_even else _OTHER_BUDGET_IF_UNEVEN)


def _lengths(source: Source, spec: ProblemSpec) -> tuple[list[int], list[int]]:
    """The evaluations of the trials that missed the final target, and of all complete trials."""
    records = [t.record for t in source.trials if t.record.key == spec.key and not t.record.error]
    missed = (r for r in records if r.best_f is None or spec.gap(r.best_f) > FINAL_TARGET)
    return [r.evaluations for r in missed], [r.evaluations for r in records]


def _stem(folder_name: str) -> str:
    """Without COCO's mark of a batch, or of a name that was taken."""
    return re.sub(r"-\d{4}$", "", _BATCH.sub("", folder_name))


def _name(group: list[Source]) -> str:
    """The name that the user gave, else the folder's. Batches go by what they share."""
    parent, own = group[0].folder_names
    if group[0].manifest.name is not None:
        return group[0].manifest.name
    if len(group) == 1:
        return (_stem(own) or parent) if _COCOS_BATCH.search(own) else own
    stems = {_stem(source.folder_names[1]) for source in group}
    return (stems.pop() if len(stems) == 1 else "") or parent
