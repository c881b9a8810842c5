"""Folders of the formats 1 and 2 merge as they always have: by the code that they recorded."""

from coco_clustering.loading.finding import Source
from coco_clustering.logs.experiment import ExperimentRecord
from coco_clustering.logs.released import had_equal_checksums


def are_one_solver(
    one: Source, other: Source, by_the_rule: bool | None, trials_differ: bool
) -> bool | None:
    """For two folders with equal settings, of which at least one was begun in such a format.

    `by_the_rule` is the answer for new folders. None means that nothing shows whether they are.
    """
    first, second = one.record, other.record
    are_both_released = first.released is not None and second.released is not None
    if are_both_released and first.common_trial is None and second.common_trial is None:
        # The batches of one job array were allowed to differ in a trial.
        return record_the_same_code(first, second) and (one.home == other.home or not trials_differ)
    if by_the_rule or not (are_both_released or _are_batches(first, second)):
        return by_the_rule
    if trials_differ:
        return False
    # Other code need not part them: a batch that was resumed after a harmless edit joins both.
    return True if record_the_same_code(first, second) else None


def record_the_same_code(first: ExperimentRecord, second: ExperimentRecord) -> bool:
    """That is no evidence of one solver, since a file that it reads may have changed."""
    if first is second or first.has_the_version_of(second):
        return True
    if first.is_built_in or second.is_built_in:
        return first.built_in == second.built_in
    are_batches = _are_batches(first, second)
    old, other_old = first.released, second.released
    if old and other_old and old.has_the_fingerprints_of(other_old, are_batches):
        return True
    if had_equal_checksums(first.checksums, second.checksums, are_batches):
        return True
    mine = old.first_checksums if old else first.checksums
    theirs = other_old.first_checksums if other_old else second.checksums
    return are_batches and had_equal_checksums(mine, theirs, are_batches)


def _are_batches(first: ExperimentRecord, second: ExperimentRecord) -> bool:
    return first.batch is not None and second.batch is not None
