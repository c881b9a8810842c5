"""A complete trial as a report reads it, perhaps cut at a smaller budget."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

import numpy as np

from coco_clustering.logs.records import Trial
from coco_clustering.logs.triggers import Triggers
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.specs import ProblemSpec


@dataclass(frozen=True, eq=False)
class Run:
    spec: ProblemSpec
    trial: Trial
    uncut_evaluations: int  # before any cut
    # After a cut between two rows of the log, the true gap may be as small as the later row's.
    gap_after_cut: float | None = None
    improved_after_cut: bool = False  # if so, the record's best_x does not belong to its best f
    position: int = 0  # among its solver's trials, in the order in which they were made

    @property
    def evaluations(self) -> int:
        return self.trial.record.evaluations

    @property
    def best_f(self) -> float:
        """Infinite if no value was finite."""
        best_f = self.trial.record.best_f
        return math.inf if best_f is None else best_f

    @property
    def best_x(self) -> list[float] | None:
        """The solution whose value is `best_f`. A log holds none at a cut, so it can be unknown."""
        return None if self.improved_after_cut else self.trial.record.best_x

    @property
    def gap(self) -> float:
        return self.spec.gap(self.best_f)

    @property
    def is_observed(self) -> bool:
        """Whether a script with an observer made it, and not `run`."""
        return self.trial.record.seed is None

    @property
    def log(self) -> tuple[str, ...]:
        """Equal for two trials if one repeats the other."""
        return self.trial.rows["dat"], self.trial.rows["tdat"]

    @property
    def is_approximate(self) -> bool:
        return self.gap_after_cut is not None

    @property
    def least_possible_f(self) -> float:
        """`best_f`, unless that is approximate."""
        if self.gap_after_cut is None:
            return self.best_f
        return self.spec.f_star * (1 + self.gap_after_cut)

    @cached_property
    def progress(self) -> tuple[Floats, Floats]:
        """The evaluations that have a row, ascending, and the best gap at each."""
        text = "".join(self.trial.rows[kind].partition("\n")[2] for kind in ("dat", "tdat"))
        words, width = text.split(), len(text[: text.index("\n")].split())
        counts, first = np.unique(np.array(words[::width], float), return_index=True)
        return counts, np.array(words[2::width], float)[first]

    def gap_after(self, evaluations: Floats) -> Floats:
        """By the last row at or before each count, which never flatters."""
        counts, gaps = self.progress
        return gaps[counts.searchsorted(evaluations, side="right") - 1]

    def gap_at(self, evaluations: float) -> float:
        """`gap_after` for one count."""
        counts, gaps = self.progress
        return float(gaps[counts.searchsorted(evaluations, side="right") - 1])

    def runtime(self, target: float) -> float:
        """The evaluations until the gap was at or below the target; infinite if it never was."""
        counts, gaps = self.progress
        return float(counts[(gaps <= target).argmax()]) if gaps[-1] <= target else math.inf

    def knows_gap_after(self, evaluations: float) -> bool:
        """Whether the log has a row at this count, or equal gaps in the rows on either side."""
        if evaluations >= self.evaluations:
            return not self.is_approximate
        counts, gaps = self.progress
        before = counts.searchsorted(evaluations, side="right") - 1
        return bool(counts[before] == evaluations or gaps[before] == gaps[before + 1])

    def signed_runtimes(self, targets: Sequence[float]) -> Floats:
        return signed_runtimes(*self.progress, self.evaluations, targets)

    def cut(self, budget: int) -> "Run":
        """As if the trial had ended after `budget` evaluations, so far as its rows tell."""
        if self.evaluations <= budget:
            return self
        kept = {
            kind: [row for row in self.trial.rows[kind].splitlines()[1:] if _count(row) <= budget]
            for kind in ("dat", "tdat")
        }
        last = max((rows[-1] for rows in kept.values()), key=_count).split()
        header = self.trial.rows["dat"].partition("\n")[0]
        for rows in kept.values():
            if _count(rows[-1]) < budget:
                rows.append(" ".join([str(budget), *last[1:]]))
        gap, best_f = float(last[2]), float(last[4])
        is_stand_in = gap == best_f >= 2e21
        # The gap keeps more digits of an f that is close to f* than the column of f does.
        best_f = self.spec.f_star * (1 + gap) if gap < 1 else best_f
        counts, gaps = self.progress
        improved = bool(gaps[-1] < gap)
        next_gap = float(gaps[counts.searchsorted(budget, side="right")])
        record = replace(
            self.trial.record, evaluations=budget, best_f=None if is_stand_in else best_f
        )
        texts = {kind: "\n".join([header, *rows, ""]) for kind, rows in kept.items()}
        return replace(
            self,
            trial=replace(self.trial, record=record, rows=texts),
            gap_after_cut=None if self.knows_gap_after(budget) else next_gap,
            improved_after_cut=self.improved_after_cut or improved,
        )


def signed_runtimes(counts: Floats, gaps: Floats, length: int, targets: Sequence[float]) -> Floats:
    """For each target, the first count whose gap is at or below it; or else minus the length."""
    first = (-gaps).searchsorted(-np.array(targets))
    return np.append(counts, -length)[first]


def last_shared_count(runs: Sequence[Run], budget: float) -> float:
    """The budget, or else the last count of evaluations before it at which every gap is known.

    A trial that ended at the budget has a row there, and a longer one may not. To read the one
    at the budget and the other at its earlier row would favour the shorter trial.
    """
    if all(run.knows_gap_after(budget) for run in runs):
        return budget
    last = min(budget, max(run.evaluations for run in runs))
    triggers = Triggers().evaluations(runs[0].spec.dimension)
    earlier = list(takewhile(lambda count: count <= last, triggers))
    for count in reversed(earlier):
        if all(run.knows_gap_after(count) for run in runs):
            return count
    return 1


def _count(row: str) -> int:
    return int(row.partition(" ")[0])
