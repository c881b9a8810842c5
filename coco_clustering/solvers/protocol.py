"""What a solver is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from coco_clustering.coco.problem import Problem
from coco_clustering.logs.experiment import NEWEST, Fingerprint
from coco_clustering.problems.criteria import Criterion
from coco_clustering.solvers.parameters import Parameters, require_known

# solver(problem, budget, rng, **parameters): `budget` is the number of evaluations left.
Function = Callable[..., object]


@dataclass(frozen=True)
class KeptSource:
    """The user's files of a solver, for a copy in the result folder."""

    files: dict[str, bytes]  # by their paths in the folder
    solver_text: str | None  # runs the copy, from inside the folder; None if only Python can
    program: str | None = None  # the file among them that must be executable


class Solver(ABC):
    """A solver as the runner holds it: it pickles, and is loaded where the trial runs."""

    name: str
    text: str  # as on the command line; for a callable, its module and name
    is_callable = False  # whether it was handed over as an object, and so has no command line
    remark = ""  # what a reader who compares others with it should know
    can_restart = True  # False if a second call would only repeat the first, and is left out
    cost = 30.0  # rough microseconds an evaluation, to start the longest trials first
    own_process = False  # whether it gets a worker even with one job, so that it may crash

    @abstractmethod
    def load(self) -> Function: ...

    @abstractmethod
    def fingerprint(self, revision: int = NEWEST) -> Fingerprint:
        """Named parts that stay the same for as long as it is the same solver."""

    def holders(self, revision: int) -> dict[str, object]:
        """For each part that running it in this process could change, the object that holds it."""
        return {}

    def check(self, parameters: Parameters) -> None:
        """Refuse parameters that it does not take."""
        require_known(self.name, parameters, ())

    def libraries(self) -> set[str]:
        """The top-level modules that it imports."""
        return set()

    def defaults(self) -> dict[str, str]:
        """The values of its parameters where none are given, written as text."""
        return {}

    def made_as(self) -> str | None:
        """For a callable that its name does not stand for, such as a partial: what it is."""
        return None

    def kept_source(self) -> KeptSource | None:
        """None if it has no files that can be kept."""
        return None


def criterion_of(problem: Problem) -> Criterion:
    """The form of f, for a built-in solver that is made for it. It tells nothing of the data."""
    return problem._spec.dataset.criterion


def tolerance(wanted: float, scale: float) -> float:
    """`wanted`, but at least ten ulps of `scale`: a finer tolerance may never be met."""
    return max(wanted, 10 * float(np.spacing(abs(scale)))) if np.isfinite(scale) else wanted


def x_tolerance(wanted: float, problem: Problem) -> float:
    return tolerance(wanted, np.abs([problem.lower_bounds, problem.upper_bounds]).max())
