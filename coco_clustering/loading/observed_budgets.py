"""The budget of a script with an observer. It records none, so its trials' lengths must show it."""

from collections import defaultdict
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


def budget_and_limit(sources: Sequence[Source]) -> tuple[Budget, Budget]:
    """Of one solver's folders. The limit leaves out a budget that no misses pile up at.

    All trials together give the budget, since one batch may hold only short problems. A folder
    lowers that budget if its own misses show a smaller limit, as those of a pilot do.
    """
    by_script: dict[object, list[Length]] = defaultdict(list)
    for source in sources:
        by_script[source.name_of_its_batches or source] += _lengths_in(source)
    together = [length for lengths in by_script.values() for length in lengths]
    budget = _inferred(together)
    is_limited = _is_a_limit(budget, together)
    limits = [budget] if is_limited else []
    for lengths in by_script.values():
        own, missed = _inferred(lengths), [each.spec for each in lengths if each.has_missed]
        # One or two short trials show nothing about a solver that stops by itself.
        is_evident = is_limited or len(missed) >= _LEAST_AT_THE_LIMIT
        if is_evident and _is_a_limit(own, lengths) and own.falls_short_of(budget, missed):
            limits.append(own)
    return Budget.smallest([budget, *limits]), Budget.smallest(limits)


def _lengths_in(source: Source) -> list[Length]:
    """Of its complete trials."""
    specs = {spec.key: spec for spec in source.suite.problems}
    lengths = []
    for record in (trial.record for trial in source.trials if trial.record.status == "complete"):
        spec = specs[record.key]
        has_missed = record.best_f is None or spec.gap(record.best_f) > FINAL_TARGET
        lengths.append(Length(record.evaluations, spec, has_missed))
    return lengths


def _inferred(lengths: Sequence[Length]) -> Budget:
    """The smallest budget that allows every trial.

    The longest trial suggests a total, and the longest per dimension suggests a multiplier. If one
    of the two would have allowed much longer trials than any that was made, then it is not the
    whole budget.
    """
    dimensions = {length.spec.dimension for length in lengths if length.has_missed}
    if not dimensions:
        return Budget()
    total = max(length.evaluations for length in lengths)
    if len(dimensions) > 1 and all(e.evaluations == total for e in lengths if e.has_missed):
        return Budget(total=total)  # equal lengths in different dimensions
    multiplier = max(length.evaluations / length.spec.dimension for length in lengths)
    if all(total >= NEARLY * multiplier * n for n in dimensions):
        return Budget(multiplier, is_rough=True)
    if all(multiplier * n >= NEARLY * total for n in dimensions):
        return Budget(total=total)
    return Budget(multiplier, total, is_rough=True)


def _is_a_limit(budget: Budget, lengths: Sequence[Length]) -> bool:
    """Whether the misses pile up at this budget. If not, the solver stopped by itself.

    They do if half of them end near it, or if several end right at it.
    """
    misses = [length for length in lengths if length.has_missed]
    near = [miss for miss in misses if miss.evaluations >= NEARLY * budget.on(miss.spec)]
    right_at = [miss for miss in misses if miss.evaluations == budget.on(miss.spec)]
    return 2 * len(near) >= len(misses) or len(right_at) >= _LEAST_AT_THE_LIMIT
