"""The runtime ECDF: the fraction of (problem, target) pairs that are reached within a budget."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from coco_clustering.analysis.runtimes import Runtimes, RuntimeTable
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.specs import ProblemSpec

STEPS = 100  # in a decade of evaluations


class Distributions:
    """Each problem's curve is simulated once, and pooled as often as wanted."""

    def __init__(self, table: RuntimeTable) -> None:
        self._table, comparison = table, table.comparison
        # Past the longest trial, with some room for restarts.
        horizons = map(comparison.budget.horizon, comparison.problems)
        decades = math.ceil(math.log10(max(*horizons, comparison.longest, 10)) + 0.5)
        self._budgets = 10 ** (np.arange(decades * STEPS + 1) / STEPS)
        self._solvers = {solver.name: solver for solver in comparison.solvers}
        self._curves: dict[Runtimes, Floats] = {}

    def frame(self, specs: Sequence[ProblemSpec], virtual_best: bool = False) -> pd.DataFrame:
        """Pooled over these problems, which weigh the same whatever their numbers of trials."""
        solvers = dict(self._table.by_solver)
        if virtual_best and self._table.virtual_best:
            solvers[self._table.virtual_best_name] = self._table.virtual_best
        curves = []
        for name, runtimes in solvers.items():
            each = [self._curve(runtimes[spec]) * self._survivors(name, spec) for spec in specs]
            curves.append(np.mean(each, axis=0))
        return pd.DataFrame(
            {
                "solver": np.repeat(np.array(list(solvers), object), len(self._budgets)),
                "evaluations_per_dimension": np.tile(self._budgets, len(solvers)),
                "fraction": np.concatenate(curves),
            }
        )

    def restarts_from(self, specs: Sequence[ProblemSpec]) -> dict[str, float]:
        """The median length, per dimension, of each solver's trials that missed the last target."""
        found = {}
        for name, runtimes in self._table.by_solver.items():
            last = np.concatenate([runtimes[spec].signed[-1] / spec.dimension for spec in specs])
            if (last < 0).any():
                found[name] = float(np.median(-last[last < 0]))
        return found

    def _survivors(self, name: str, spec: ProblemSpec) -> float:
        """The share of the trials that did not fail. A failed trial reaches no target."""
        if name not in self._solvers:  # the virtual best
            return 1
        solver = self._solvers[name]
        complete = len(solver.runs_on(spec))
        return complete / (complete + solver.failed(spec))

    def _curve(self, runtimes: Runtimes) -> Floats:
        if not runtimes.trials:
            return np.zeros(len(self._budgets))
        if runtimes not in self._curves:
            sample = np.sort(runtimes.simulated(self._budgets[-1]), axis=None)
            self._curves[runtimes] = sample.searchsorted(self._budgets, side="right") / len(sample)
        return self._curves[runtimes]
