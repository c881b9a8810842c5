"""A problem that a C program evaluates. It reports only the evaluations that a log can need."""

import math
from contextlib import ExitStack
from functools import lru_cache
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from coco_clustering.bindings.protocol import Request, integers
from coco_clustering.bindings.texts import encoded
from coco_clustering.coco.observer import Observer, appender_of
from coco_clustering.coco.problem import Problem, trial_of
from coco_clustering.errors import ClusteringError, InputError
from coco_clustering.logs.triggers import Triggers
from coco_clustering.problems.specs import FINAL_TARGET, ProblemSpec

_NEVER = 2**62  # a count of evaluations that no trial reaches


class ServedProblem:
    def __init__(self, problem: Problem) -> None:
        self._problem, self.trial = problem, trial_of(problem)
        self._due = np.array([_NEVER], np.uint64)  # the evaluations that get a row in any case
        self._fault: ClusteringError | None = None  # to be raised when the program next waits
        self._cpu_time = 0.0  # the program's, which is where the solver runs
        self.trial.clock = lambda: self._cpu_time

    def description(self) -> list[bytes]:
        """All that C needs to evaluate the problem and to describe it."""
        problem, objective = self._problem, self.trial.objective
        count, d = objective.points.shape
        return [
            integers(problem.index, problem.k, count, d, objective.criterion.exponent),
            np.array([objective.divisor, _final_target(self.trial.spec)], float).tobytes(),
            objective.points.tobytes(),
            problem.lower_bounds.tobytes(),
            problem.upper_bounds.tobytes(),
            problem.initial_solution.tobytes(),
            encoded(str(problem.id)),
            encoded(str(problem.name)),
            encoded(problem.dataset),
        ]

    def catch_up(self, request: Request) -> None:
        """Take over the program's count and its CPU time."""
        self.trial.tally.evaluations, self._cpu_time = request.first, request.value

    def observe(self, observer: Observer) -> bytes:
        """The evaluations to come that C must report even if they improve nothing."""
        self._problem.observe_with(observer)
        scheduled = _schedule(appender_of(observer).triggers, self._problem.dimension)
        self._due = np.union1d(self._due, scheduled + np.uint64(self.trial.evaluations))
        return self._due.tobytes()

    def stop_observing(self, observer: Observer) -> None:
        if observer not in self.trial.observers:
            raise InputError(f"This observer does not observe {self._problem.id}.")
        if self._fault:
            raise self._fault
        self.trial.stop_observing(observer)

    def end_logs(self) -> None:
        """Have every observer write its log. The problem stays usable."""
        with ExitStack() as each_in_spite_of_the_others:
            for observer in self.trial.observers:
                each_in_spite_of_the_others.callback(self.stop_observing, observer)

    def evaluated(self, request: Request) -> None:
        """Evaluate the solution again: that logs it, and checks the program's arithmetic."""
        self.trial.tally.evaluations = request.first - 1
        f = self._problem(np.frombuffer(request.payload))
        if f != request.value and not (math.isnan(f) and math.isnan(request.value)):
            self._fault = ClusteringError(
                f"On {self._problem.id}, the program computed f = {request.value!r} where Python "
                f"computes {float(f)!r}. Options such as -ffp-contract=fast change the rounding. "
                "For coco.c alone, add -fno-fast-math -ffp-contract=off after the other options, "
                "and leave the processor's rounding mode alone."
            )

    def recommend(self, request: Request) -> None:
        self.trial.tally.evaluations = request.first
        self.trial.recommend(np.frombuffer(request.payload))

    def restart(self, request: Request, observer: Observer) -> None:
        self.trial.tally.evaluations = request.first
        self._problem.signal_restart(observer)

    def reveal_optimum(self) -> list[bytes]:
        """f* and its solution. The trial is then not black-box."""
        self.trial.black_box = False
        optimum = self.trial.spec.optimum(self.trial.instance)
        return [np.float64(optimum.value).tobytes(), optimum.centres.tobytes()]

    def end(self, error: BaseException | None) -> None:
        self.trial.end(self._fault or error)
        if self._fault:
            raise self._fault


@lru_cache(maxsize=64)
def _schedule(triggers: Triggers, dimension: int) -> NDArray[np.uint64]:
    counts = takewhile(lambda count: count < _NEVER, triggers.evaluations(dimension))
    return np.fromiter(counts, np.uint64)


def _final_target(spec: ProblemSpec) -> float:
    """The largest f that hits the final target, to the last bit."""
    f = spec.f_star * (1 + FINAL_TARGET)
    while spec.gap(f) <= FINAL_TARGET:
        f = math.nextafter(f, math.inf)
    while spec.gap(f) > FINAL_TARGET:
        f = math.nextafter(f, -math.inf)
    return f
