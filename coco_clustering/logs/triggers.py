"""When a log gets a row: COCO's target and evaluation triggers."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from heapq import merge
from itertools import count

from coco_clustering.arguments import numbers
from coco_clustering.errors import InputError
from coco_clustering.problems.specs import FINAL_TARGET


@dataclass(frozen=True)
class Triggers:
    """The observer options that decide on rows, with cocoex's names and defaults."""

    number_target_triggers: int = 20
    log_target_precision: float = 1e-8
    lin_target_precision: float = 1e5
    base_evaluation_triggers: tuple[int, ...] = (1, 2, 5)

    @classmethod
    def from_options(cls, given: Mapping[str, str]) -> "Triggers":
        def number(key: str, low: float, high: float) -> float:
            try:
                value = float(given.get(key, getattr(cls, key)))
            except ValueError:
                value = math.nan
            if not low <= value <= high:
                raise InputError(f"{key} must be from {low:g} to {high:g}, not {given[key]!r}.")
            return value

        bases = given.get("base_evaluation_triggers", cls.base_evaluation_triggers)
        return cls(
            int(number("number_target_triggers", 0, 1e9)),
            number("log_target_precision", 1e-300, 1e300),
            number("lin_target_precision", 1e-300, 1e300),
            tuple(numbers(bases, "base_evaluation_triggers")),
        )

    @property
    def see_every_target(self) -> bool:
        """Whether each of BBOB's targets, five a decade down to 1e-8, gets its own row."""
        steps = self.number_target_triggers
        return steps > 0 and steps % 5 == 0 and self.log_target_precision <= FINAL_TARGET

    def evaluations(self, dimension: int) -> Iterator[int]:
        """The evaluation counts that get a `.tdat` row, ascending, some more than once."""

        def decades(base: int) -> Iterator[int]:
            return (base * dimension * 10**j for j in count())

        steady = (int(10 ** (j / 20)) for j in count())
        return merge(steady, *map(decades, self.base_evaluation_triggers))


class TargetTest:
    """Fires when a gap lies on a lower level, logarithmic or linear, than all before it."""

    def __init__(self, triggers: Triggers) -> None:
        self._triggers = triggers
        self._log_level = self._linear_level = math.inf

    def fires(self, gap: float) -> bool:
        t = self._triggers
        log_level = math.inf
        if t.number_target_triggers:
            floor = t.log_target_precision
            value = max(gap, floor) if gap else floor / 10
            log_level = math.ceil(t.number_target_triggers * math.log10(value))
        linear_level = math.ceil(min(gap / t.lin_target_precision, 1e308)) if gap >= 1e-12 else 0
        lower = log_level < self._log_level or linear_level < self._linear_level
        self._log_level = min(self._log_level, log_level)
        self._linear_level = min(self._linear_level, linear_level)
        return lower
