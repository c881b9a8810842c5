"""The budget of a script with an observer. It records none, so its trials' lengths must show it."""

from collections.abc import Sequence
from typing import NamedTuple

from coco_clustering.loading.budget import NEARLY, Budget
from coco_clustering.loading.finding import Source
from coco_clustering.problems.specs import FINAL_TARGET, ProblemSpec

_LEAST_AT_THE_LIMIT = 3  # misses of just the same length, which are no accident


class Length(NamedTuple):
    evaluations: int
    spec: ProblemSpec
    has_missed: bool  # the final target; only then can a budget have ended the trial


def lengths_in(source: Source) -> list[Length]:
    """Of its complete trials."""
    specs = {spec.key: spec for spec in source.suite.problems}
    lengths = []
    for record in (trial.record for trial in source.trials if trial.record.status == "complete"):
        spec = specs[record.key]
        has_missed = record.best_f is None or spec.gap(record.best_f) > FINAL_TARGET
        lengths.append(Length(record.evaluations, spec, has_missed))
    return lengths


def common_total(lengths: Sequence[Length]) -> Budget | None:
    """If all misses are as long as the longest trial, and have different dimensions."""
    misses = [length for length in lengths if length.has_missed]
    if len({miss.spec.dimension for miss in misses}) < 2:
        return None
    total = max(length.evaluations for length in lengths)
    return Budget(total=total) if all(miss.evaluations == total for miss in misses) else None


def inferred(lengths: Sequence[Length]) -> Budget:
    """The smallest budget that allows every trial.

    The longest trial suggests a total, and the longest per dimension suggests a multiplier. If one
    of the two would have allowed much longer trials than any that was made, then it is not the
    whole budget.
    """
    dimensions = {length.spec.dimension for length in lengths if length.has_missed}
    if not dimensions:
        return Budget()
    if equal := common_total(lengths):
        return equal
    total = max(length.evaluations for length in lengths)
    multiplier = max(length.evaluations / length.spec.dimension for length in lengths)
    if all(total >= NEARLY * multiplier * n for n in dimensions):
        return Budget(multiplier, is_rough=True)
    if all(multiplier * n >= NEARLY * total for n in dimensions):
        return Budget(total=total)
    return Budget(multiplier, total, is_rough=True)


def is_a_limit(budget: Budget, lengths: Sequence[Length]) -> bool:
    """Whether the misses pile up at this budget. If not, the solver stopped by itself.

    They do if half of them end near it, or if several end right at it.
    """
    misses = [length for length in lengths if length.has_missed]
    near = [miss for miss in misses if miss.evaluations >= NEARLY * budget.on(miss.spec)]
    right_at = [miss for miss in misses if miss.evaluations == budget.on(miss.spec)]
    return 2 * len(near) >= len(misses) or len(right_at) >= _LEAST_AT_THE_LIMIT
