"""Trials that were made under cocoex's ExperimentRepeater, joined into runs with restarts.

The repeater restarts a solver by giving it further trials, until its budget is spent. So one such
trial is only a part of what the solver does with that budget. For the area and the final values,
a problem's trials are joined in the order in which they were made. A joined run ends with the trial
that reaches the final target or passes the budget.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from coco_clustering.loading.budget import Budget
from coco_clustering.loading.finding import Source
from coco_clustering.loading.runs import Run
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.specs import FINAL_TARGET

LEAST_RUNS = 3  # on each problem, for a test
_ENDLESS = 1e12  # evaluations per dimension


@dataclass(frozen=True, eq=False)
class JoinedRun(Run):
    """Its `trial` is the best of its parts, with the evaluations of them all."""

    parts: tuple[Run, ...] = ()

    @classmethod
    def of(cls, trials: Sequence[Run], budget: int) -> "JoinedRun":
        *earlier, last = trials
        last = last.cut(budget - sum(trial.evaluations for trial in earlier))
        parts = (*earlier, last)
        best = min(parts, key=lambda part: part.best_f)
        evaluations = sum(part.evaluations for part in parts)
        trial = replace(best.trial, record=replace(best.trial.record, evaluations=evaluations))
        may_be_smaller = last.gap_after_cut is not None and last.gap_after_cut < best.gap
        gap_after_cut = last.gap_after_cut if may_be_smaller else None
        return cls(best.spec, trial, evaluations, gap_after_cut, best.improved_after_cut, 0, parts)

    @property
    def log(self) -> tuple[str, ...]:
        return tuple(text for part in self.parts for text in part.log)

    @cached_property
    def progress(self) -> tuple[Floats, Floats]:
        counts, gaps, spent = [], [], 0
        for part in self.parts:
            counts.append(spent + part.progress[0])
            gaps.append(part.progress[1])
            spent += part.evaluations
        return np.concatenate(counts), np.minimum.accumulate(np.concatenate(gaps))

    def knows_gap_after(self, evaluations: float) -> bool:
        """After a restart, the rows lie at counts that no other run has. The last one must do."""
        first = self.parts[0]
        return evaluations >= first.evaluations or first.knows_gap_after(evaluations)


def given_budget(source: Source) -> Budget | None:
    """The one that the script gave to its repeater; None if it had no repeater."""
    dimensions = {spec.key: spec.dimension for spec in source.suite.problems}
    records = (trial.record for trial in source.trials)
    multipliers = [r.repeater_budget / dimensions[r.key] for r in records if r.repeater_budget]
    # Each was rounded down to whole evaluations, so the largest is the truest.
    return Budget(max(multipliers)) if multipliers else None


def joined(trials: Sequence[Run], budget: float) -> list[Run]:
    """One problem's runs. An unfinished last run is dropped, and other trials stay as they are."""
    runs = [trial for trial in trials if not trial.trial.record.repeater_budget]
    for group in _finished(trials, budget):
        if len(group) == 1:
            runs.append(group[0])
        else:
            spent = sum(trial.evaluations for trial in group)
            runs.append(JoinedRun.of(group, int(min(budget, spent))))
    return runs


def lowered(budget: Budget, by_problem: Collection[Sequence[Run]]) -> Budget:
    """The budget, or else a smaller one at which every problem has enough finished runs.

    The repeater gives up after 20 sweeps, so a large budget may never be spent.
    """

    def has_enough(trials: Sequence[Run]) -> bool:
        runs = _finished(trials, budget.on(trials[0].spec))
        return len(runs) >= min(LEAST_RUNS, len(_repeated(trials)))

    if budget.multiplier > _ENDLESS:  # then no run can be longer than all trials together
        spent = (sum(t.evaluations / t.spec.dimension for t in trials) for trials in by_problem)
        budget = replace(budget, multiplier=math.ceil(max(spent, default=1)))
    while not all(map(has_enough, by_problem)):
        # A tenth less, to two digits.
        budget = replace(budget, multiplier=float(f"{0.9 * budget.multiplier:.2g}"))
    return budget


def _repeated(trials: Sequence[Run]) -> list[Run]:
    """Those that a repeater tracked, in the order in which they were made.

    If every restart only repeated its instance's first trial, the restarts are no evidence.
    """
    tracked = [trial for trial in trials if trial.trial.record.repeater_budget]
    tracked.sort(key=lambda trial: trial.position)
    first: dict[int, Run] = {}
    for trial in tracked:
        if first.setdefault(trial.trial.record.instance, trial).log != trial.log:
            return tracked
    return list(first.values())


def _finished(trials: Sequence[Run], budget: float) -> list[list[Run]]:
    """The trials of each run that has ended."""
    groups: list[list[Run]] = [[]]
    spent = 0
    for trial in _repeated(trials):
        groups[-1].append(trial)
        spent += trial.evaluations
        if trial.gap <= FINAL_TARGET or spent >= budget:
            groups.append([])
            spent = 0
    return groups[:-1]
