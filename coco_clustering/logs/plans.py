"""The plan of a job array: the trials of all its batches, and which batch makes each."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from coco_clustering.arguments import numbers
from coco_clustering.problems.specs import Key


class Plan(NamedTuple):
    batches: int
    problems: tuple[Key, ...]  # in the order in which their trials are dealt out
    instances: str  # on each problem, such as "1-15"

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> "Plan":
        batches, problems, instances = stored
        return cls(batches, tuple((dataset, k) for dataset, k in problems), instances)

    def dealt(self) -> Iterator[tuple[Key, int, int]]:
        """Each trial's problem and instance, and the number of its batch.

        The trials are dealt out like cards, so that each batch gets its share of the long ones.
        """
        trials = ((key, instance) for key in self.problems for instance in self._numbers())
        for position, (key, instance) in enumerate(trials):
            yield key, instance, position % self.batches + 1

    def replaces(self, earlier: "Plan") -> bool:
        """Whether it has all trials of the earlier plan, or gives up some of its instances."""
        mine, theirs = set(self._numbers()), set(earlier._numbers())
        return set(earlier.problems) <= set(self.problems) and (theirs <= mine or mine <= theirs)

    def _numbers(self) -> list[int]:
        return numbers(self.instances, "the instances")
