"""Runtimes, ERT, simulated restarts and rank-sum tests, as cocopp computes them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from cocopp import toolsstats

from coco_clustering.problems.definition import Floats
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting import baselines, cocopp_data
from coco_clustering.reporting.comparison import STANDARD_TARGETS, Comparison
from coco_clustering.reporting.entrants import Entrant

SAMPLES = 300  # simulated runs for each problem and target, at least
SIGNIFICANCE = 0.05


def for_cocopp(targets: Sequence[float]) -> list[float]:
    """cocopp's own levels may lie an ulp above ours, and it would then take the next one."""
    return [target * (1 + 1e-13) for target in targets]


@dataclass(frozen=True, eq=False)
class Runtimes:
    """One solver on one problem, a row for each target."""

    spec: ProblemSpec
    signed: Floats  # a column for each trial: its runtime, or minus its length if it missed
    ert: Floats

    @classmethod
    def nothing(cls, spec: ProblemSpec, targets: int) -> "Runtimes":
        return cls(spec, np.empty((targets, 0)), np.full(targets, math.inf))

    @property
    def trials(self) -> int:
        return int(self.signed.shape[1])

    def successes(self, target: int) -> int:
        return int((self.signed[target] > 0).sum())

    @cached_property
    def simulated(self) -> Floats:
        """Sorted runtimes per dimension, with simulated restarts from each trial in turn."""
        if not self.trials:
            return np.full((len(self.signed), SAMPLES), math.inf)
        size = math.ceil(SAMPLES / self.trials) * self.trials
        rng = np.random.default_rng(self.spec.dimension)

        def in_turn(low: int, high: int, count: int) -> object:
            return np.arange(count) % high

        rows, which = np.unique(self.signed, axis=0, return_inverse=True)
        runs = [
            toolsstats.simulated_evals(row, -1, size, in_turn, rng.integers, np.asarray)
            for row in rows
        ]
        table = np.sort(np.nan_to_num(np.array(runs), nan=math.inf), axis=1)
        return np.asarray(table[which.ravel()] / self.spec.dimension)

    @property
    def sample(self) -> Floats:
        """Equally many runtimes whatever the number of trials, so that problems weigh the same."""
        size = self.simulated.shape[1]
        return self.simulated[:, ((np.arange(SAMPLES) + 0.5) * size / SAMPLES).astype(int)].ravel()


class Analysis:
    """The runtimes of every solver on every problem of a comparison."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        cocopp_data.use_testbed(comparison.problems)
        self._targets = for_cocopp(comparison.targets)
        between = [target for target in comparison.targets if target not in STANDARD_TARGETS]
        self._data_sets, self._runtimes = {}, {}
        for entrant in comparison.entrants:
            loaded = dict(cocopp_data.data_sets(entrant))
            for spec in comparison.problems:
                runtimes = Runtimes.nothing(spec, len(self._targets))
                if (data_set := loaded.get(spec.key)) is not None:
                    cocopp_data.add_targets(data_set, entrant.runs_on(spec), between)
                    signed = data_set.detEvals(self._targets, complement_unsuccessful=-1)
                    ert = data_set.detERT(self._targets)
                    runtimes = Runtimes(spec, np.array(signed), np.array(ert))
                self._data_sets[entrant, spec], self._runtimes[entrant, spec] = data_set, runtimes
        self.reference = {} if between else _reference(comparison)

    def of(self, entrant: Entrant, spec: ProblemSpec) -> Runtimes:
        return self._runtimes[entrant, spec]

    def winners(self, spec: ProblemSpec, target: int) -> dict[Entrant, float]:
        """The solvers that beat all others of their kind, with the corrected p-value."""
        found = {}
        for black_box in (True, False):
            rivals = [
                entrant
                for entrant in self.comparison.entrants
                if len(entrant.runs_on(spec)) > 1
                and (entrant.black_box, entrant.failed()) == (black_box, 0)
                and not entrant.is_deterministic_on(spec)
            ]
            if len(rivals) > 1:
                data_sets = [self._data_sets[entrant, spec] for entrant in rivals]
                tests, best = toolsstats.significance_all_best_vs_other(
                    data_sets, [self._targets[target]]
                )
                p = tests[0][1] * len(self.comparison.problems)  # Bonferroni, as cocopp does
                if p < SIGNIFICANCE and self.of(rivals[best[0]], spec).successes(target):
                    found[rivals[best[0]]] = float(p)
        return found


def _reference(comparison: Comparison) -> dict[ProblemSpec, Runtimes]:
    """The virtual best solver, if it is known on every problem."""
    reference = {}
    for spec in comparison.problems:
        reached = baselines.virtual_best(spec)
        if reached is None:
            return {}
        missed = {"runtimes": [-1] * len(reached[0]["runtimes"]), "ert": math.inf}
        positions = map(STANDARD_TARGETS.index, comparison.targets)
        rows = [reached[i] if i < len(reached) else missed for i in positions]
        signed, ert = (np.array([row[key] for row in rows], float) for key in ("runtimes", "ert"))
        reference[spec] = Runtimes(spec, signed, ert)
    return reference
