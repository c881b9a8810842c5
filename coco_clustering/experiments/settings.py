"""What an experiment is: a solver, the settings of its trials, and which trials."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from pathlib import Path

from coco_clustering.errors import InputError
from coco_clustering.problems.selection import whole
from coco_clustering.problems.specs import ProblemSpec, SuiteSpec
from coco_clustering.solvers.protocol import Solver

DEFAULT_MULTIPLIER = 1000
MOST_EVALUATIONS = 10**15


@dataclass(frozen=True)
class Settings:
    """What all the trials in one result folder share."""

    budget_multiplier: float | None
    max_evaluations: int | None
    seed: int
    restarts: bool
    stop_at_target: bool

    @classmethod
    def checked(
        cls,
        budget_multiplier: float | None = None,
        max_evaluations: int | None = None,
        seed: int = 1,
        restarts: bool = True,
        stop_at_target: bool = True,
    ) -> "Settings":
        if max_evaluations is None:
            given = DEFAULT_MULTIPLIER if budget_multiplier is None else budget_multiplier
            budget_multiplier = positive(given, "The budget multiplier")
        elif budget_multiplier is None:
            max_evaluations = whole(max_evaluations, "The budget (max evaluations)")
        else:
            raise InputError("Give the budget as a multiplier or as max evaluations, not both.")
        seed = whole(seed, "The seed", least=0)
        return cls(budget_multiplier, max_evaluations, seed, bool(restarts), bool(stop_at_target))

    def budget(self, spec: ProblemSpec) -> int:
        # Rounded first, because 0.29 * 100 is a little under 29.
        wanted = self.max_evaluations or round((self.budget_multiplier or 0) * spec.dimension, 6)
        if not 1 <= wanted <= MOST_EVALUATIONS:
            raise InputError(
                f"The budget on {spec.title} is {wanted:g} evaluations. "
                f"Make it at least 1 and at most {MOST_EVALUATIONS:.0e}."
            )
        return int(wanted)

    def identity(self, spec: ProblemSpec, instance: int) -> str:
        return f"f{spec.dataset.function}_k{spec.k}_i{instance}_seed{self.seed}"


def positive(value: object, what: str) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{what} must be a positive number, not {value!r}.")
    return float(value)


@dataclass(frozen=True, eq=False)
class Task:
    """All that a worker needs for one trial."""

    solver: Solver
    settings: Settings
    spec: ProblemSpec
    instance: int


@dataclass(frozen=True, eq=False)
class Experiment:
    name: str
    solver: Solver
    settings: Settings
    suite: SuiteSpec
    problems: list[ProblemSpec]
    trials: int  # on each problem: instances 1 to this
    folder: Path

    def tasks(self, spec: ProblemSpec, done: set[int]) -> Iterator[Task]:
        for instance in range(1, self.trials + 1):
            if instance not in done:
                yield Task(self.solver, self.settings, spec, instance)
