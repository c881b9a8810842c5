"""Whether two folders of `run` hold one solver: by a trial that they share, or by the user's word.

The manual's table, in docs/reports.md, has the same rules.
"""

from dataclasses import dataclass

from coco_clustering.loading import released_folders
from coco_clustering.loading.finding import Source
from coco_clustering.logs.checksums import SOLVER, in_doubt
from coco_clustering.logs.experiment import setting_text
from coco_clustering.wording import joined


@dataclass(frozen=True)
class Finding:
    is_one_solver: bool | None  # None if nothing shows whether they are
    why_not: str = ""  # completes a sentence that begins with the two folders


def compare(one: Source, other: Source) -> Finding:
    if difference := _other_settings(one, other):
        return Finding(False, f"differ in {difference}")
    by_trials = _by_shared_trials(one, other)
    finding = _by_the_rule(one, other, by_trials)
    if one.record.released is None and other.record.released is None:
        return finding
    trials_differ = by_trials.is_one_solver is False
    answer = released_folders.are_one_solver(one, other, finding.is_one_solver, trials_differ)
    return Finding(answer, finding.why_not or "recorded different solvers")


def _by_the_rule(one: Source, other: Source, by_trials: Finding) -> Finding:
    first, second = one.record, other.record
    if first.has_the_version_of(second):
        return Finding(True)
    if first.version is not None and second.version is not None:
        return Finding(False, "differ in their --version")
    if first.version is not None or second.version is not None:
        return Finding(None, "were not both given a --version")
    if first.built_in != second.built_in:
        return Finding(False, "were made by different solvers, or revisions of one")

    doubts = in_doubt(first.checksums or {}, second.checksums or {})
    if files := [name for name in doubts if name != SOLVER]:
        return Finding(False, f"differ in {joined(files)}")
    if first.is_built_in or (first.no_replay and second.no_replay):
        unlike = one.manifest.libraries_unlike(other.manifest)
        if SOLVER in doubts:
            unlike.append("the checksum of the callable or command")
        if not unlike:
            return Finding(True)
        if by_trials.is_one_solver is None:
            return Finding(None, f"differ in {joined(unlike)}")
    # A callable's own checksum can change for no reason, so a shared trial outweighs it.
    return by_trials


def _by_shared_trials(one: Source, other: Source) -> Finding:
    shared = sorted(one.outcomes.keys() & other.outcomes.keys())
    for trial in shared:
        if len(one.outcomes[trial] | other.outcomes[trial]) > 1:
            dataset, k, instance, _ = trial
            where = f"{dataset}, k={k}, instance {instance}"
            return Finding(False, f"differ in the outcome of their trial on {where}")
    if shared:
        return Finding(True)
    if one.record.seed != other.record.seed:
        return Finding(None, "differ in their seed")
    return Finding(None, "share no complete trial")


def _other_settings(one: Source, other: Source) -> str:
    """The first difference, or an empty text."""
    mine, theirs = ({"name": s.manifest.name} | s.record.settings for s in (one, other))
    for key in mine:
        if mine[key] != theirs[key]:
            values = f"{setting_text(mine[key])} and {setting_text(theirs[key])}"
            return f"their {key.replace('_', ' ')} ({values})"
    return ""
