"""Limits on the work and the time of a search or a proof."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

# A unit of work takes as long as one coordinate of one distance in the compiled kernel.
WORK_PER_SECOND = 2e9


class Exhausted(Exception):
    """The allowance is spent."""


@dataclass
class Allowance:
    """Work is counted, not timed, so that a run repeats exactly unless the deadline ends it."""

    most: float = math.inf
    deadline: float = math.inf  # on the monotonic clock
    least: float = 0.0  # the work that is done whatever the time
    done: float = 0.0

    @property
    def spent(self) -> bool:
        return self.done >= self.least and (
            self.done >= self.most or time.monotonic() > self.deadline
        )

    def spend(self, work: float) -> None:
        """Count this work, and raise `Exhausted` if no more may follow."""
        self.done += work
        if self.spent:
            raise Exhausted

    @contextmanager
    def share(self, fraction: float) -> Iterator["Allowance"]:
        """An allowance for this fraction of the work and the time that are left."""
        now = time.monotonic()
        part = Allowance((self.most - self.done) * fraction, now + (self.deadline - now) * fraction)
        try:
            yield part
        finally:
            self.done += part.done
