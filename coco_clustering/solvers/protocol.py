"""What a solver is."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from coco_clustering.coco.problem import Problem

# solver(problem, budget, rng): `budget` is the number of evaluations left.
Function = Callable[[Problem, int, np.random.Generator], object]
Fingerprint = dict[str, str]


class Solver(ABC):
    """A solver as the runner holds it: it pickles, and is loaded where the trial runs."""

    name: str
    cost = 30.0  # rough microseconds an evaluation, to start the longest trials first
    own_process = False  # whether it gets a worker even with one job, so that it may crash

    @abstractmethod
    def load(self) -> Function: ...

    @abstractmethod
    def fingerprint(self) -> Fingerprint:
        """Named parts that stay the same for as long as it is the same solver."""


def signal_restart(problem: Problem) -> None:
    for observer in problem.observers:
        observer.signal_restart(problem)


def tolerance(wanted: float, scale: float) -> float:
    """`wanted`, but at least ten ulps of `scale`: a finer tolerance may never be met."""
    return max(wanted, 10 * float(np.spacing(abs(scale)))) if np.isfinite(scale) else wanted


def x_tolerance(wanted: float, problem: Problem) -> float:
    return tolerance(wanted, max(abs(problem.lower_bounds[0]), abs(problem.upper_bounds[0])))
