"""A clustering problem with the interface of cocoex's `Problem`."""

import sys
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import cocoex
import numpy as np
from numpy import float64
from numpy.typing import ArrayLike

from coco_clustering.coco.likeness import PassesFor
from coco_clustering.coco.observer import appender_of
from coco_clustering.coco.open_trial import OpenTrial
from coco_clustering.errors import InputError, warn
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.objective import as_floats
from coco_clustering.problems.specs import ProblemSpec, SuiteSpec


def problem_id(spec: ProblemSpec, instance: int) -> str:
    dataset = spec.dataset
    return f"{dataset.coco_name}_f{dataset.function:03d}_i{instance:02d}_d{spec.dimension:02d}"


def problem_name(spec: ProblemSpec, instance: int) -> str:
    return (
        f"{spec.dataset.coco_name.capitalize()} suite problem f{spec.dataset.function} "
        f"({spec.title}) instance {instance} in {spec.dimension}D"
    )


class Problem(PassesFor):
    """One instance of one problem. Get it from a `Suite`, and call it to evaluate.

    It has every public member of cocoex's, and `evaluate_many`, `signal_restart`, `dataset`, `k`
    and `points`. A solution holds k centres, one after the other.

    Example:
        >>> import coco_clustering as cc
        >>> problem = cc.Suite("clustering")[0]
        >>> problem.dataset, problem.k, float(problem([40, 50, 70, 120]))
        ('ruspini', 2, 97028.0)
    """

    _genuine = cocoex.Problem
    number_of_objectives = 1
    number_of_constraints = 0
    number_of_integer_variables = 0
    evaluations_constraints = 0
    largest_fvalues_of_interest = None

    def __init__(self, suite: SuiteSpec, trial: OpenTrial, index: int = 0) -> None:
        self._suite, self._trial, self._spec, self._index = suite, trial, trial.spec, index
        self._tally = trial.tally

    def __getstate__(self) -> tuple[SuiteSpec, OpenTrial, int]:
        return self._suite, self._trial, self._index

    def __setstate__(self, state: tuple[SuiteSpec, OpenTrial, int]) -> None:
        Problem.__init__(self, *state)

    def __copy__(self) -> "Problem":
        """A copy has a count of its own. But there is only one of a problem that is logged.

        A library that copies its solver, as pymoo does, thus goes on evaluating the same trial.
        """
        import copy

        if self.is_observed:
            return self
        return Problem(self._suite, copy.copy(self._trial), self._index)

    def __deepcopy__(self, memo: object) -> "Problem":
        return self.__copy__()  # all else that a problem holds is frozen

    def __call__(self, x: ArrayLike) -> float:
        """f(x), counted as one evaluation."""
        f = self._tally.evaluate(x)
        if type(f) is float64:  # the tally's sign that it has counted it
            return f
        if f is None:
            return Problem.__call__(self, self._vector(x))
        self._trial.count(np.asarray(x), f)
        return float64(f)

    def evaluate_many(self, X: ArrayLike) -> Floats:
        """f of each row of an (m, n) array, counted and logged as m calls."""
        rows = as_floats(X, "X")
        if rows.ndim != 2 or rows.shape[1] != self.dimension:
            raise InputError(f"X must have shape (m, {self.dimension}), not {rows.shape}.")
        return self._trial.evaluate_many(rows)

    def _vector(self, x: ArrayLike) -> Floats:
        vector, n = as_floats(x, "x"), self.dimension
        if vector.shape != (n,):
            raise InputError(
                f"x must be a vector of length {n} ({self.k} centres of {n // self.k} "
                f"coordinates), shape ({n},), not {vector.shape}. Flatten one solution with "
                f"np.ravel(x); pass a batch of shape (m, {n}) to evaluate_many."
            )
        return vector

    @property
    def evaluations(self) -> int:
        return self._trial.evaluations

    @property
    def best_observed_fvalue1(self) -> float:
        return min(self._trial.best_f, sys.float_info.max)

    @property
    def final_target_hit(self) -> bool:
        """Whether a value had a relative gap of at most 1e-8."""
        return self._trial.final_target_hit

    @property
    def suite(self) -> str:
        return self._spec.dataset.coco_name

    @property
    def id(self) -> str | None:
        return None if self._trial.ended else problem_id(self._spec, self.id_instance)

    @property
    def name(self) -> str | None:
        return None if self._trial.ended else problem_name(self._spec, self.id_instance)

    @property
    def info(self) -> str:
        if self._trial.ended:
            return "finalized/invalid problem"
        return (
            f"{self.id}: a {self.dimension}-dimensional single-objective problem "
            f'(problem {self.index} of suite "{self.suite}" with name "{self.name}")'
        )

    def __str__(self) -> str:
        return self.info

    def __repr__(self) -> str:
        return f"<Problem {self.id or 'finalized/invalid'}>"

    @property
    def id_function(self) -> int:
        return self._spec.dataset.function

    @property
    def id_instance(self) -> int:
        return self._trial.instance

    @property
    def id_triple(self) -> tuple[int, int, int]:
        return self.id_function, self.dimension, self.id_instance

    @property
    def index(self) -> int:
        """The position in the suite before `suite_options` filtered it."""
        return self._index

    @property
    def dimension(self) -> int:
        return self._spec.dimension

    number_of_variables = dimension

    @property
    def dataset(self) -> str:
        return self._spec.dataset.name

    @property
    def k(self) -> int:
        return self._spec.k

    @property
    def points(self) -> Floats:
        """The instance's data, a row for each point. Reading it makes the trial not black-box."""
        self._trial.black_box = False
        view = self._trial.objective.points.view()
        view.flags.writeable = False
        return view

    @property
    def lower_bounds(self) -> Floats:
        """Where to start; the problem itself is unconstrained.

        Coordinates may have different intervals, so use the whole array.
        """
        return self._spec.lower_bounds

    @property
    def upper_bounds(self) -> Floats:
        return self._spec.upper_bounds

    @property
    def initial_solution(self) -> Floats:
        """The instance's fixed point of the box. `run` renews it at each restart."""
        return self._trial.start

    def initial_solution_proposal(self, restart_number: int | None = None) -> Floats:
        """A uniform point of the box, fixed by the problem, the instance and the number."""
        return self._trial.proposal(restart_number)

    @property
    def final_target_fvalue1(self) -> float:
        raise AttributeError("As in cocoex, a problem hides f*. Use final_target_hit.")

    def _best_parameter(self, what: str | None = None) -> None:
        """cocoex's way to the optimum, which pymoo takes. The trial is then not black-box."""
        if what == "print":
            self._trial.black_box = False
            x = self._spec.optimum(self.id_instance).centres.ravel()
            Path("._bbob_problem_best_parameter.txt").write_text("".join(f" {v:.16f} " for v in x))

    def _record_repeater_budget(self, budget: float) -> None:
        self._trial.record_repeater_budget(budget)

    def _parse_id(self, substr: str) -> int | None:
        return dict(zip(("_f", "_d", "_i"), self.id_triple, strict=True)).get(substr)

    def constraint(self, x: ArrayLike) -> None:
        """There are no constraints."""

    def logger_biobj_feed_solution(self, evaluation: int, y: ArrayLike) -> None:
        raise NotImplementedError("Clustering problems have one objective.")

    @property
    def observers(self) -> list[Any]:
        return self._trial.observers

    @property
    def is_observed(self) -> int:
        return len(self.observers)

    def observe_with(self, observer: Any) -> Self:
        """Log the evaluations from now on, with our observer or with cocoex's `bbob` one."""
        self._trial.check_usable()
        if observer in self.observers:
            raise InputError(f"This observer already observes {self.id}. Attach it once.")
        if observer is not None:
            appender = appender_of(observer)
            appender.admit(self._suite)
            self._trial.observe(observer, appender)
        return self

    add_observer = observe_with

    def recommend(self, arx: ArrayLike) -> None:
        """Log `arx` as the solver's present answer, without counting an evaluation."""
        self._trial.recommend(self._vector(arx))
        if not self.is_observed:
            warn("A recommendation has no effect on a problem that is not observed.")

    def signal_restart(self, observer: Any = None) -> None:
        """The solver restarts: this observer, or every one, logs the next evaluation as such."""
        self._trial.log_restart(None if observer is None else appender_of(observer))

    def free(self, force: bool = False) -> None:
        """End the trial and write its logs. Calling it again does nothing."""
        self._trial.release(sys.exception())  # set in a `finally` that an exception is passing

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._trial.release(error)

    def __del__(self) -> None:
        if "_trial" in vars(self) and self.is_observed:
            self._trial.abandon()


def trial_of(problem: Problem) -> OpenTrial:
    """The trial behind a problem, for a caller that counts the evaluations itself."""
    return problem._trial


def abandon(problem: Problem) -> None:
    """Free a problem that its user has left behind, perhaps because of an uncaught exception."""
    problem._trial.abandon()
