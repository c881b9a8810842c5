"""A complete trial as a report reads it, perhaps cut at a smaller budget."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from coco_clustering.coco.trials import Trial
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.specs import ProblemSpec


@dataclass(frozen=True, eq=False)
class Run:
    spec: ProblemSpec
    trial: Trial
    whole_evaluations: int  # before any cut

    @property
    def evaluations(self) -> int:
        return self.trial.record.evaluations

    @property
    def best_f(self) -> float:
        """Infinite if no value was finite."""
        best_f = self.trial.record.best_f
        return math.inf if best_f is None else best_f

    @property
    def gap(self) -> float:
        return self.spec.gap(self.best_f)

    @cached_property
    def progress(self) -> tuple[Floats, Floats]:
        """The evaluations that have a row, ascending, and the best gap at each."""
        fields = [row.split(maxsplit=3) for row in _rows(self.trial, "dat", "tdat")]
        counts, first = np.unique([float(row[0]) for row in fields], return_index=True)
        return counts, np.array([float(fields[i][2]) for i in first])

    def gap_after(self, evaluations: Floats) -> Floats:
        """By the last row at or before each count, which never flatters."""
        counts, gaps = self.progress
        return gaps[counts.searchsorted(evaluations, side="right") - 1]

    def runtime(self, target: float) -> float:
        """The first row at or below the target; NaN if there is none."""
        counts, gaps = self.progress
        reached = counts[gaps <= target]
        return float(reached[0]) if len(reached) else math.nan

    def cut(self, budget: int) -> "Run":
        """As if the trial had ended after `budget` evaluations, so far as its rows tell."""
        if self.evaluations <= budget:
            return self
        kept = {
            kind: [row for row in _rows(self.trial, kind) if _count(row) <= budget]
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
        best_f = self.spec.optimum.value * (1 + gap) if gap < 1 else best_f
        record = replace(
            self.trial.record, evaluations=budget, best_f=None if is_stand_in else best_f
        )
        texts = {kind: "\n".join([header, *rows, ""]) for kind, rows in kept.items()}
        return replace(self, trial=Trial(record, texts))


def _rows(trial: Trial, *kinds: str) -> list[str]:
    return [row for kind in kinds for row in trial.rows[kind].splitlines()[1:]]


def _count(row: str) -> int:
    return int(row.partition(" ")[0])
