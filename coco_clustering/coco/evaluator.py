"""Computing, counting and logging a problem's evaluations."""

import math
import sys
import threading
from typing import Any

import numpy as np
from cocoex.exceptions import InvalidProblemException
from numpy import float64
from numpy.typing import ArrayLike

from coco_clustering.coco.observation import Observation
from coco_clustering.errors import BudgetExhausted, ClusteringError, InputError
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.objective import as_floats
from coco_clustering.problems.specs import FINAL_TARGET, ProblemSpec

_MOST_REFUSALS = 1000
_ONE_PROCESS = (
    "An observed problem cannot be evaluated in another process: its count and its log are in "
    "this one. Use evaluate_many or threads, or give each process its own Suite and Observer."
)


class FreedProblem(InvalidProblemException):  # type: ignore[misc]
    def __str__(self) -> str:
        return "This problem was freed; a suite frees each one as it moves on. Use suite[i]."


class Unstoppable(BaseException):
    """Gets past the `except Exception` of a solver that keeps swallowing BudgetExhausted."""


class Evaluator:
    """The callable part of a problem. Most calls cost a count and two comparisons."""

    def __init__(self, spec: ProblemSpec) -> None:
        self._spec, self._dimension = spec, spec.dimension
        self._evaluations, self._best_f = 0, math.inf
        self._budget, self._stop_at_target, self._refusals = sys.maxsize, False, 0
        self._observations: list[Observation] = []
        self._freed = self._forked = False
        self._bind()

    def _bind(self) -> None:
        self._kernel = self._spec.dataset.objective.kernel.one
        self._lock = threading.RLock()
        self._plan()

    def __call__(self, x: ArrayLike) -> float:
        """f(x), counted as one evaluation."""
        f = self._kernel(x, self._dimension)
        if f is None:
            x = self._vector(x)
            f = self._kernel(x, self._dimension)
            assert f is not None
        with self._lock:
            n = self._evaluations + 1
            if n < self._due and f >= self._threshold:
                self._evaluations = n
            else:
                self._count(np.asarray(x), f)
        return float64(f)

    def evaluate_many(self, X: ArrayLike) -> Floats:
        """f of each row of an (m, n) array, counted and logged as m calls."""
        rows = as_floats(X, "X")
        if rows.ndim != 2 or rows.shape[1] != self._dimension:
            raise InputError(f"X must have shape (m, {self._dimension}), not {rows.shape}.")
        self._check_usable()
        # One row past the budget is enough to raise.
        values = self._spec.dataset.objective.many(rows[: self._budget - self._evaluations + 1])
        with self._lock:
            done = 0
            for i in self._improving(values):
                self._count_plain(rows, values, done, i)
                self._count(rows[i], float(values[i]))
                done = i + 1
            self._count_plain(rows, values, done, len(values))
        return values

    def _improving(self, values: Floats) -> list[int]:
        """The positions of the values that are below the threshold and all before them."""
        below = np.flatnonzero(values < self._threshold)
        if len(below) > 1:
            below = below[values[below] == np.minimum.accumulate(values[below])]
        return list(below.tolist())

    def _count_plain(self, rows: Floats, values: Floats, start: int, stop: int) -> None:
        """Count rows that improve nothing, stopping only where something is due."""
        while (i := start + self._due - self._evaluations - 1) < stop:
            self._evaluations += i - start
            self._count(rows[i], float(values[i]))
            start = i + 1
        self._evaluations += stop - start

    def _count(self, x: Floats, f: float) -> None:
        self._check_usable()
        if self._evaluations >= self._budget:
            self._refusals += 1
            if self._refusals > _MOST_REFUSALS:
                raise Unstoppable
            raise BudgetExhausted(f"The trial is over after {self._evaluations} evaluations.")
        self._evaluations += 1
        for observation in self._observations:
            observation.log.evaluate(self._evaluations - observation.start, x, f)
        if f < self._best_f:
            self._best_f = f
            if self._stop_at_target and self.final_target_hit:
                self._budget = self._evaluations
        self._plan()

    def _plan(self) -> None:
        """Until evaluation `_due`, a value at or above `_threshold` needs only to be counted."""
        due, threshold = self._budget + 1, self._best_f
        for observation in self._observations:
            due = min(due, observation.start + observation.log.due)
            threshold = max(threshold, observation.log.best_f)
        self._due = self._evaluations + 1 if self._freed or self._forked else due
        self._threshold = threshold

    def _vector(self, x: ArrayLike) -> Floats:
        vector = as_floats(x, "x")
        if vector.shape != (self._dimension,):
            k = self._spec.k
            raise InputError(
                f"x must be a vector of length {self._dimension} ({k} centres of "
                f"{self._dimension // k} coordinates), shape ({self._dimension},), not "
                f"{vector.shape}. Flatten one solution with x.ravel(); pass a batch of shape "
                f"(m, {self._dimension}) to evaluate_many."
            )
        return vector

    def _check_usable(self) -> None:
        if self._freed:
            raise FreedProblem
        if self._forked:
            raise ClusteringError(_ONE_PROCESS)

    def _limit(self, budget: int, stop_at_target: bool) -> None:
        self._budget, self._stop_at_target = budget, stop_at_target
        self._plan()

    def __getstate__(self) -> dict[str, Any]:
        if self._observations:
            raise TypeError(_ONE_PROCESS)
        return {key: value for key, value in vars(self).items() if key not in ("_kernel", "_lock")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _observations=[])
        self._bind()

    @property
    def evaluations(self) -> int:
        return self._evaluations

    @property
    def best_observed_fvalue1(self) -> float:
        return min(self._best_f, sys.float_info.max)

    @property
    def final_target_hit(self) -> bool:
        """Whether a value had a relative gap of at most 1e-8."""
        return self._spec.gap(self._best_f) <= FINAL_TARGET
