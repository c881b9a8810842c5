"""What a solver is."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from coco_clustering.coco.problem import Problem
from coco_clustering.logs.checksums import Checksums
from coco_clustering.problems.criteria import Criterion
from coco_clustering.solvers.parameters import Parameters, require_known
from coco_clustering.solvers.user_modules import Files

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
    text: str  # as on the command line, with no absolute path; for a callable, its module and name
    folder: Path | None = None  # where its imports look first
    is_callable = False  # whether it was handed over as an object, and so has no command line
    can_restart = True  # False if a second call would only repeat the first, and is left out
    own_process = False  # whether it gets a worker even with one job, so that it may crash

    @abstractmethod
    def load(self) -> Function: ...

    def in_use(self) -> AbstractContextManager[Files]:
        """Load it and call it inside this. Afterwards, it has given the user's files it loaded."""
        return nullcontext({})

    def built_in(self) -> str | None:
        """The name and the revision of a built-in solver."""
        return None

    def checksums(self) -> Checksums:
        """Of a user's solver, and of those of its files that are known before any trial."""
        return {}

    def check(self, parameters: Parameters) -> None:
        """Refuse parameters that it does not take."""
        require_known(self.name, parameters, ())

    def libraries(self) -> set[str]:
        """The modules that it imports."""
        return set()

    def defaults(self) -> dict[str, str]:
        """The values of its parameters where none are given, written as text."""
        return {}

    def unlisted_defaults(self) -> list[str]:
        """The parameters whose defaults are not in `defaults`, since they might be private."""
        return []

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
