"""How fast a solver makes progress, as one number: its area. Its interval, and Welch's test.

Let t be the evaluations per dimension that a trial took to reach a target. Let H be the problem's
horizon: the budget on that problem, divided by its dimension. The trial's area is the mean over the
targets of 1 − log t / log H, each clipped to [0, 1]. A solver's area is the mean over its trials on
each problem, and then over the problems.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from coco_clustering.analysis.runtimes import Runtimes
from coco_clustering.analysis.significance import LEAST_OBSERVATIONS, LEVEL
from coco_clustering.loading.budget import Budget
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.problems.definition import Floats

# On fewer problems, the trials often hold none of a solver's rare successes or failures. They then
# show too little spread, and in simulations Student's interval covered far less often than 95%.
_MANY_PROBLEMS = 27
_NO_VARIANCE = 1e-24  # what rounding leaves of a variance of 0


def trial_areas(runtimes: Runtimes, budget: Budget) -> Floats:
    """One for each trial: 0 if it reached no target in time, 1 if all within n evaluations."""
    horizon = budget.horizon(runtimes.spec)
    times = np.where(runtimes.signed > 0, runtimes.signed / runtimes.spec.dimension, math.inf)
    if horizon <= 1:  # the logarithmic axis has shrunk to a point
        return np.asarray((times <= horizon).mean(axis=0))
    return np.asarray(np.clip(1 - np.log(times) / math.log(horizon), 0, 1).mean(axis=0))


@dataclass(frozen=True)
class Area:
    """A solver's area, and how much it would vary if the experiment were repeated."""

    value: float
    # What each problem adds to the variance of `value`; NaN if it has too few observations.
    variances: Floats
    freedoms: Floats  # the degrees of freedom of each of those variances
    is_fixed: NDArray[np.bool_]  # on each problem: whether the solver is deterministic there

    @classmethod
    def of(cls, solver: SolverTrials, comparison: Comparison) -> "Area":
        """For one of `comparison.joined`."""
        observed = []
        for spec in comparison.problems:
            runs = solver.runs_on(spec)
            runtimes = Runtimes.of(spec, runs, comparison.targets)
            areas = dict(zip(runs, trial_areas(runtimes, comparison.budget), strict=True))
            groups = solver.observations(spec)
            observed.append(np.array([sum(areas[run] for run in g) / len(g) for g in groups]))
        return cls.of_observations(
            observed, list(map(solver.is_deterministic_on, comparison.problems))
        )

    @classmethod
    def of_observations(cls, by_problem: Sequence[Floats], is_fixed: Sequence[bool]) -> "Area":
        """From the area of each independent observation, on each problem."""
        variances = []
        for observed, is_deterministic in zip(by_problem, is_fixed, strict=True):
            if is_deterministic:
                variance = 0.0
            elif len(observed) < LEAST_OBSERVATIONS:
                variance = math.nan
            else:
                variance = observed.var(ddof=1) / len(observed)
            variances.append(variance / len(by_problem) ** 2)
        value = float(np.mean([observed.mean() for observed in by_problem]))
        freedoms = [max(1, len(observed) - 1) for observed in by_problem]
        return cls(value, np.array(variances), np.array(freedoms), np.array(is_fixed))

    @property
    def is_deterministic(self) -> bool:
        return bool(self.is_fixed.all())

    def interval(self) -> tuple[float, float]:
        """Student's 95% interval. NaN on few problems, or if the trials show no spread."""
        if len(self.variances) < _MANY_PROBLEMS:
            return math.nan, math.nan
        if self.is_deterministic:
            return self.value, self.value
        error, freedom = _error_of_sum(self.variances, self.freedoms)
        margin = float(scipy.stats.t.isf(LEVEL / 2, freedom)) * error
        low, high = np.clip([self.value - margin, self.value + margin], 0, 1).tolist()
        return low, high

    def p_against(self, other: "Area") -> float:
        """Of Welch's two-sided t-test. It is NaN if no test is possible."""
        error, freedom = _error_of_sum(
            np.concatenate([self._variances_beside(other), other._variances_beside(self)]),
            np.concatenate([self.freedoms, other.freedoms]),
        )
        return 2 * float(scipy.stats.t.sf(abs(self.value - other.value) / error, freedom))

    def _variances_beside(self, other: "Area") -> Floats:
        """Its variances for a test. Where a few trials all tie, the other's spread is assumed.

        If 1% of a solver's trials go wrong, 15 trials will often show no spread, and 100 will.
        Welch's test would then find that the solver differs from itself in a third of all cases.
        """
        may_be_luck = (self.variances < _NO_VARIANCE) & ~self.is_fixed
        has_fewer = self.freedoms < other.freedoms
        borrowed = other.variances * (other.freedoms + 1) / (self.freedoms + 1)
        return np.where(may_be_luck & has_fewer, borrowed, self.variances)


def _error_of_sum(variances: Floats, freedoms: Floats) -> tuple[float, float]:
    """The standard error of a sum of independent parts, and Satterthwaite's degrees of freedom."""
    total = float(variances.sum())
    if math.isnan(total) or total < _NO_VARIANCE:
        return math.nan, math.nan
    return math.sqrt(total), total**2 / float((variances**2 / freedoms).sum())
