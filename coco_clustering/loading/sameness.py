"""Whether two folders of `run` hold one solver: by a trial that they share, or by the user's word.

The manual's table, in docs/reports.md, has the same rules.
"""

from typing import NamedTuple

from coco_clustering.loading.finding import Source
from coco_clustering.logs import released
from coco_clustering.logs.checksums import SOLVER, in_doubt
from coco_clustering.logs.experiment import ExperimentRecord, setting_text
from coco_clustering.wording import joined


class Finding(NamedTuple):
    is_one_solver: bool | None  # None if nothing shows whether they are
    why_not: str = ""  # completes a sentence that begins with the two folders


_ONE_SOLVER = Finding(True)


def compare(one: Source, other: Source) -> Finding:
    first, second = one.record, other.record
    if difference := _other_settings(one, other):
        return Finding(False, f"differ in {difference}")
    if (first.released or second.released) and (finding := _as_released(one, other)):
        return finding
    if first.has_the_version_of(second):
        return _ONE_SOLVER
    if first.version is not None and second.version is not None:
        return Finding(False, "differ in their --version")
    if first.version is not None or second.version is not None:
        return Finding(None, "were not both given a --version")
    if first.built_in != second.built_in:
        return Finding(False, "were made by different solvers, or revisions of one")

    doubts = in_doubt(first.checksums or {}, second.checksums or {})
    # A callable's own checksum can change for no reason, so a shared trial outweighs it.
    files = [name for name in doubts if name != SOLVER]
    shared = _by_shared_trials(one, other)
    if files and (first.released or second.released) and shared in (None, _ONE_SOLVER):
        # A released batch from before a harmless edit is joined by way of one from after it.
        return Finding(None, f"differ in {joined(files)}")
    if files:
        return Finding(False, f"differ in {joined(files)}")
    libraries = one.manifest.libraries_unlike(other.manifest)
    is_unchecked = first.is_built_in or (first.no_replay and second.no_replay)
    if is_unchecked and not doubts and not libraries:
        return _ONE_SOLVER
    if shared is not None:
        return shared
    if is_unchecked:
        what = joined(libraries) or "the checksum of the callable or command"
        return Finding(None, f"differ in {what}")
    if first.seed != second.seed:
        return Finding(None, "differ in their seed")
    return Finding(None, "share no complete trial")


def record_the_same_code(one: Source, other: Source) -> bool:
    """By what they recorded alone. That is no evidence: a file that the solver reads may differ."""
    first, second = one.manifest.experiment, other.manifest.experiment
    if first is None or second is None:
        return first is second
    if first is second or first.has_the_version_of(second):
        return True
    if first.is_built_in or second.is_built_in:
        return first.built_in == second.built_in
    are_batches = _are_batches(first, second)
    old, other_old = first.released, second.released
    if old and other_old and old.has_the_fingerprints_of(other_old, are_batches):
        return True
    if released.had_equal_checksums(first.checksums, second.checksums, are_batches):
        return True
    mine = old.first_checksums if old else first.checksums
    theirs = other_old.first_checksums if other_old else second.checksums
    return are_batches and released.had_equal_checksums(mine, theirs, are_batches)


def _as_released(one: Source, other: Source) -> Finding | None:
    """Folders of format 1 or 2 merge by their records, with each other and with new batches."""
    first, second = one.record, other.record
    are_both_released = first.released is not None and second.released is not None
    if not are_both_released and not _are_batches(first, second):
        return None
    has_a_common_trial = first.common_trial is not None or second.common_trial is not None
    are_as_they_were = are_both_released and not has_a_common_trial
    if not record_the_same_code(one, other):
        return Finding(False, "recorded different solvers") if are_as_they_were else None
    if are_as_they_were and one.home == other.home:
        return _ONE_SOLVER
    shared = _by_shared_trials(one, other)
    if shared is None or shared.is_one_solver:
        return _ONE_SOLVER
    return shared if are_as_they_were else None  # a new run may have the user's word


def _by_shared_trials(one: Source, other: Source) -> Finding | None:
    """None if they share no trial."""
    shared = sorted(one.outcomes.keys() & other.outcomes.keys())
    for trial in shared:
        if len(one.outcomes[trial] | other.outcomes[trial]) > 1:
            dataset, k, instance, _ = trial
            where = f"{dataset}, k={k}, instance {instance}"
            return Finding(False, f"differ in the outcome of their trial on {where}")
    return _ONE_SOLVER if shared else None


def _are_batches(first: ExperimentRecord, second: ExperimentRecord) -> bool:
    return first.batch is not None and second.batch is not None


def _other_settings(one: Source, other: Source) -> str:
    """The first difference, or an empty text."""
    mine, theirs = ({"name": s.manifest.name} | s.record.settings for s in (one, other))
    for key in mine:
        if mine[key] != theirs[key]:
            values = f"{setting_text(mine[key])} and {setting_text(theirs[key])}"
            return f"their {key.replace('_', ' ')} ({values})"
    return ""
