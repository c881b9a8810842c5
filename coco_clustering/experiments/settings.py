"""What an experiment is: a solver, the settings of its trials, and which trials."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path

from coco_clustering import defaults
from coco_clustering.arguments import evaluations, positive, whole_number
from coco_clustering.errors import InputError
from coco_clustering.logs.checksums import short_version
from coco_clustering.logs.experiment import Batch, ExperimentRecord
from coco_clustering.logs.parameter_text import public, shown
from coco_clustering.logs.plans import Plan
from coco_clustering.problems.specs import ProblemSpec, SuiteSpec
from coco_clustering.solvers.parameters import Parameters
from coco_clustering.solvers.protocol import Solver
from coco_clustering.solvers.user_modules import library_versions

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
        seed: int = defaults.SEED,
        restarts: bool = True,
        stop_at_target: bool = True,
    ) -> "Settings":
        if max_evaluations is None:
            given = defaults.BUDGET_MULTIPLIER if budget_multiplier is None else budget_multiplier
            budget_multiplier = positive(given, "The budget multiplier")
        elif budget_multiplier is None:
            max_evaluations = whole_number(max_evaluations, "The budget (max evaluations)")
        else:
            raise InputError("Give the budget as a multiplier or as max evaluations, not both.")
        seed = whole_number(seed, "The seed", least=0)
        return cls(budget_multiplier, max_evaluations, seed, bool(restarts), bool(stop_at_target))

    def budget(self, spec: ProblemSpec) -> int:
        wanted = self.max_evaluations or evaluations(self.budget_multiplier or 0, spec.dimension)
        if not 1 <= wanted <= MOST_EVALUATIONS:
            raise InputError(
                f"The budget on {spec.title} is {wanted:g} evaluations. "
                f"Make it at least 1 and at most {MOST_EVALUATIONS:.0e}."
            )
        return int(wanted)

    def identity(self, spec: ProblemSpec, instance: int) -> str:
        return f"f{spec.dataset.function}_k{spec.k}_i{instance}_seed{self.seed}"


@dataclass(frozen=True, eq=False)
class Recipe:
    """All that a worker needs for a trial, but for the problem."""

    name: str
    solver: Solver
    parameters: Parameters
    settings: Settings

    @cached_property
    def versions(self) -> dict[str, str]:
        """Of the libraries that its trials depend on."""
        return library_versions({"numpy", "scipy", *self.solver.libraries()})


@dataclass(frozen=True, eq=False)
class Task:
    """A trial that is yet to be made."""

    recipe: Recipe
    spec: ProblemSpec
    instance: int

    def __str__(self) -> str:
        return f"{self.recipe.name} on {self.spec.title}, instance {self.instance}"


@dataclass(frozen=True, eq=False)
class Experiment:
    """The trials that one result folder is to get."""

    recipe: Recipe
    suite: SuiteSpec
    instances: dict[ProblemSpec, list[int]]  # on each problem
    folder: Path
    version: str | None = None  # the user's word for which solver this is
    batch: tuple[int, Plan] | None = None  # its number, and the plan of its job array
    keep_source: bool = False
    overwrite: bool = False
    replay: bool = True

    @property
    def problems(self) -> list[ProblemSpec]:
        return list(self.instances)

    def common_task(self) -> Task | None:
        """The trial that every batch of its job array plays, by which a report compares them.

        It is on the middle problem by dimension: a trial on the smallest shows fewer changes, and
        one on the largest takes longer. None if the user's word or a revision takes its place.
        """
        is_declared = self.version is not None or self.recipe.solver.built_in() is not None
        if self.batch is None or is_declared or not self.replay:
            return None
        _, plan = self.batch
        specs = {spec.key: spec for spec in self.suite.problems}
        by_dimension = sorted((specs[key] for key in plan.problems), key=lambda s: s.dimension)
        _, first_instance, _ = next(plan.dealt())
        return Task(self.recipe, by_dimension[len(by_dimension) // 2], first_instance)

    def record(self) -> ExperimentRecord:
        """What a new folder says about it. Ask before any trial, which may change the solver."""
        recipe, solver = self.recipe, self.recipe.solver
        record = ExperimentRecord(
            **asdict(recipe.settings),
            parameters=public(shown(recipe.parameters)),
            defaults={k: v for k, v in solver.defaults().items() if k not in recipe.parameters},
            unlisted_defaults=[k for k in solver.unlisted_defaults() if k not in recipe.parameters],
            solver_text=solver.text,
            is_callable=solver.is_callable,
            made_as=solver.made_as(),
            can_restart=solver.can_restart,
            no_replay=not self.replay,
        )
        if self.version is not None:
            record = replace(record, version=self.version, version_to_vouch=self.version)
        elif built_in := solver.built_in():
            vouching = short_version({"built-in": built_in})
            record = replace(record, built_in=built_in, version_to_vouch=vouching)
        else:
            checksums = recipe.solver.checksums()
            record = replace(record, checksums=checksums, version_to_vouch=short_version(checksums))
        if self.batch is not None:
            number, plan = self.batch
            trials = sum(1 for _ in plan.dealt())
            batch = Batch(number, min(plan.batches, trials), trials)
            record = replace(record, batch=batch, plans=(plan,))
        return record
