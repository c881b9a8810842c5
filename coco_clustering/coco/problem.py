"""A clustering problem with the interface of cocoex's `Problem`."""

import atexit
import os
import sys
import threading
import weakref
from contextlib import ExitStack
from types import TracebackType
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from coco_clustering.coco.evaluator import Evaluator
from coco_clustering.coco.observation import Observation
from coco_clustering.coco.observer import adapt
from coco_clustering.errors import InputError, warn
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.specs import SUITE_NAME, ProblemSpec, SuiteSpec


def problem_id(spec: ProblemSpec, instance: int) -> str:
    return f"{SUITE_NAME}_f{spec.dataset.function:03d}_i{instance:02d}_d{spec.dimension:02d}"


def problem_name(spec: ProblemSpec, instance: int) -> str:
    return (
        f"Clustering suite problem f{spec.dataset.function} ({spec.title}) "
        f"instance {instance} in {spec.dimension}D"
    )


class Problem(Evaluator):
    """One instance of one problem. Get it from a `Suite`, and call it to evaluate."""

    number_of_objectives = 1
    number_of_constraints = 0
    number_of_integer_variables = 0
    evaluations_constraints = 0
    largest_fvalues_of_interest = None
    suite = SUITE_NAME

    def __init__(self, suite: SuiteSpec, spec: ProblemSpec, instance: int, index: int = 0) -> None:
        super().__init__(spec)
        self._suite, self._instance, self._index = suite, instance, index
        self._black_box = True
        self._proposals = 0  # made by calls without an argument
        self._start = 0  # the proposal that is the initial solution
        self._earlier_errors: tuple[BaseException | None, ...] = ()  # none of this trial's doing
        self._freed_by_runner = False

    @property
    def id(self) -> str | None:
        return None if self._freed else problem_id(self._spec, self._instance)

    @property
    def name(self) -> str | None:
        return None if self._freed else problem_name(self._spec, self._instance)

    @property
    def info(self) -> str:
        if self._freed:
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
        return self._instance

    @property
    def id_triple(self) -> tuple[int, int, int]:
        return self.id_function, self.dimension, self.id_instance

    @property
    def index(self) -> int:
        """The position in the suite before `suite_options` filtered it."""
        return self._index

    @property
    def dimension(self) -> int:
        return self._dimension

    number_of_variables = dimension

    @property
    def dataset(self) -> str:
        return self._spec.dataset.name

    @property
    def k(self) -> int:
        return self._spec.k

    @property
    def points(self) -> Floats:
        """The data, a row for each point. Reading it marks the trial as not black-box."""
        self._black_box = False
        view = self._spec.dataset.points.view()
        view.flags.writeable = False
        return view

    @property
    def lower_bounds(self) -> Floats:
        """Where to start; the problem itself is unconstrained."""
        return np.full(self.dimension, self._spec.dataset.box[0])

    @property
    def upper_bounds(self) -> Floats:
        return np.full(self.dimension, self._spec.dataset.box[1])

    @property
    def initial_solution(self) -> Floats:
        """The instance's fixed point of the box. `run` renews it at each restart."""
        return self._proposal(self._start)

    def initial_solution_proposal(self, restart_number: int | None = None) -> Floats:
        """A uniform point of the box, fixed by the problem, the instance and the number."""
        if restart_number is None:
            restart_number, self._proposals = self._proposals, self._proposals + 1
        return self._proposal(max(int(restart_number), 0))

    def _proposal(self, number: int) -> Floats:
        low, high = self._spec.dataset.box
        rng = np.random.default_rng([*self.id_triple, number])
        return low + (high - low) * rng.random(self.dimension)

    def _renew_start(self) -> None:
        # A solver that draws its own proposals must not meet one of them again.
        self._start = self._proposals = max(self._start + 1, self._proposals)

    @property
    def final_target_fvalue1(self) -> float:
        raise AttributeError("As in cocoex, a problem hides f*. Use final_target_hit.")

    def constraint(self, x: ArrayLike) -> None:
        """There are no constraints."""

    def logger_biobj_feed_solution(self, evaluation: int, y: ArrayLike) -> None:
        raise NotImplementedError("Clustering problems have one objective.")

    @property
    def observers(self) -> list[Any]:
        return [observation.attached_as for observation in self._observations]

    @property
    def is_observed(self) -> int:
        return len(self._observations)

    def observe_with(self, observer: Any) -> Self:
        """Log the evaluations from now on, with our observer or with cocoex's `bbob` one."""
        with self._lock:
            self._check_usable()
            if observer is None:
                return self
            if observer in self.observers:
                raise InputError(f"This observer already observes {self.id}. Attach it once.")
            sink = adapt(observer)
            sink._admit(self._suite)
            self._observations.append(
                Observation(observer, sink, self._spec, self._instance, self._evaluations)
            )
            self._earlier_errors = _last_crash(), sys.exception()
            _open_trials.add(self)
            self._plan()
        return self

    add_observer = observe_with

    def recommend(self, arx: ArrayLike) -> None:
        """Log `arx` as the solver's present answer, without counting an evaluation."""
        x = self._vector(arx)
        with self._lock:
            self._check_usable()
            if not self._observations:
                warn("A recommendation has no effect on a problem that is not observed.")
            f = float(self._spec.dataset.objective.many(x[None])[0])
            for observation in self._observations:
                observation.log.recommend(self._evaluations - observation.start, x, f)

    def _signal_restart(self, sink: object) -> None:
        with self._lock:
            self._check_usable()
            for observation in self._observations:
                if observation.sink is sink:
                    observation.log.restart(self._evaluations - observation.start)
            self._plan()

    def free(self, force: bool = False) -> None:
        """End the trial and write its logs. Calling it again does nothing."""
        self._end_after(sys.exception())  # set in a `finally` that an exception is passing

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._end_after(error)

    def _end_after(self, error: BaseException | None) -> None:
        if not self._freed_by_runner:
            self._end(None if error in self._earlier_errors else error)

    def _abandon(self) -> None:
        """Left open by an uncaught exception, the trial must not look complete."""
        self._end_after(_last_crash())

    def __del__(self) -> None:
        if self._observations:
            self._abandon()

    def _end(self, error: BaseException | None) -> None:
        with self._lock, ExitStack() as each_in_spite_of_the_others:
            observations, self._observations, self._freed = self._observations, [], True
            self._earlier_errors = ()
            self._plan()
            for observation in [] if self._forked else observations:
                each_in_spite_of_the_others.callback(
                    observation.end, self._evaluations, self._black_box, error
                )


_open_trials: weakref.WeakSet[Problem] = weakref.WeakSet()


def _last_crash() -> BaseException | None:
    return getattr(sys, "last_value", None)


@atexit.register
def _end_open_trials() -> None:
    with ExitStack() as stack:
        for problem in sorted(_open_trials, key=lambda problem: -problem.index):
            stack.callback(problem.__del__)


def _disown_open_trials() -> None:
    for problem in _open_trials:
        problem._forked, problem._lock = True, threading.RLock()
        problem._plan()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_open_trials)
