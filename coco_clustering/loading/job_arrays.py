"""Putting folders of `run` together, and leaving out a job array that is not one solver."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from coco_clustering.loading.finding import Source
from coco_clustering.loading.sameness import compare
from coco_clustering.wording import joined

Group = list[Source]


def put_together(groups: Iterable[Group]) -> list[Group]:
    """Two groups become one if some of their folders are one solver, and none are two."""
    found: list[Group] = []
    for group in groups:
        for earlier in list(found):
            answers = {compare(one, other).is_one_solver for one in earlier for other in group}
            if True in answers and False not in answers:
                found.remove(earlier)
                group = earlier + group
        found.append(group)
    return found


def mixed_arrays(sources: Sequence[Source]) -> tuple[set[Source], list[str]]:
    """The batches of each job array that is not one solver, and a line on each such array."""
    arrays = defaultdict(list)
    for source in sources:
        if source.job_array is not None:
            arrays[source.job_array].append(source)
    left_out: set[Source] = set()
    lines = []
    for batches in arrays.values():
        # A batch whose trials all failed has no results that could be another solver's.
        groups = put_together([batch] for batch in batches if batch.has_complete_trials)
        if len(groups) > 1:
            left_out.update(batches)
            lines.append(_why_left_out(sorted(groups, key=len, reverse=True)))
    return left_out, lines


def _why_left_out(groups: list[Group]) -> str:
    """`groups` begins with the largest."""
    most, *others = groups
    pairs = [(one, other, compare(one, other)) for one in most for other in others[0]]
    # A pair that is known to differ says more than one about which nothing is known.
    differing = [pair for pair in pairs if pair[2].is_one_solver is False]
    one, other, finding = (differing or pairs)[0]
    odd = joined(sorted(batch.place.name for group in others for batch in group), most=8)
    home = one.public_home.as_posix()
    return (
        f"{home} is left out, because nothing shows that its batches are one solver: {odd} cannot "
        f"be put with {joined([batch.place.name for batch in most], most=3)}. {one.place.name} and "
        f"{other.place.name} {finding.why_not}. {_ways_on([one, other], home)}"
    )


def _ways_on(batches: Group, home: str) -> str:
    if any(b.record.common_trial and not b.record.common_trial.outcome for b in batches):
        return (
            "The trial that all batches play has failed, as their tasks have printed. Mend the "
            "solver, and run the tasks again."
        )
    if all(batch.record.no_replay for batch in batches):
        ways = "With --overwrite and one --version for every task, they start again as one solver."
    else:
        ways = (
            "If the solver seeds itself or ran on different processors, and no file or setting has "
            "changed, run the tasks again with --no-replay, which repeats no trial. Otherwise run "
            "them again with --overwrite, which keeps only the batches that the solver still gives."
        )
    return (
        f"{ways} To join them on your own word, report on the batches themselves, as "
        f"{home}/batch*, and give them one --label."
    )
