"""The rows of one trial in COCO's `bbob-new2` format, kept in memory until it ends."""

import math
import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from coco_clustering.logs.triggers import TargetTest, Triggers
from coco_clustering.problems.definition import Floats

KINDS = ("dat", "tdat", "rdat", "mdat")
# cocopp's loader never returns on "inf" and crashes on "nan", so log COCO's stand-ins for them.
NAN_STAND_IN, INF_STAND_IN = 2e21, 3e21
_LARGEST = 1e308  # the largest float would print as a number that reads back as inf
_MOST_COORDINATES = 6  # COCO leaves x out of the rows above this dimension


class _Best(NamedTuple):
    gap: float
    value: float  # max(f, f*), as the rows show it
    f: float
    x: Floats


def _finite(value: float) -> float:
    if math.isfinite(value):
        return max(-_LARGEST, min(value, _LARGEST))
    return NAN_STAND_IN if math.isnan(value) else INF_STAND_IN


class _Progress:
    """The best of a series of values, and whether it has just passed a target."""

    def __init__(self, f_star: float, gap: Callable[[float], float], triggers: Triggers) -> None:
        self._f_star, self._gap, self._test = f_star, gap, TargetTest(triggers)
        self.best: _Best | None = None

    def improves(self, x: Floats, f: float) -> bool:
        value = max(_finite(f), self._f_star) if math.isfinite(f) else _finite(f)
        # A stand-in is its own gap: divided by a large f*, it could pass for a success.
        gap = min(self._gap(f), _LARGEST) if math.isfinite(f) else value
        if self.best is None or (math.isfinite(f) and (gap, value) < self.best[:2]):
            self.best = _Best(gap, value, f, x.copy())
            return True
        return False

    def passes_target(self) -> bool:
        return self.best is not None and self._test.fires(self.best.gap)


class TrialLog:
    """Must be told of evaluation `due` and of every one below `best_f`; others write no row."""

    def __init__(
        self, dimension: int, f_star: float, gap: Callable[[float], float], triggers: Triggers
    ) -> None:
        self.best_f, self.due = math.inf, 1
        self.best_x: Floats | None = None
        self._header = (
            f"% f evaluations | g evaluations | best noise-free fitness - Fopt ({f_star:.12e})"
            " divided by Fopt | measured fitness | best measured fitness or single-digit g-values"
            " | x1 | x2...\n"
        )
        self._x_format = " %+.4e" * dimension if dimension <= _MOST_COORDINATES else ""
        self._evaluated = _Progress(f_star, gap, triggers)
        self._recommended = _Progress(f_star, gap, triggers)
        self._schedule, self._scheduled = triggers.evaluations(dimension), 1
        self._restarted = False
        self._rows: dict[str, list[str]] = {kind: [] for kind in KINDS}
        self._last_row = dict.fromkeys(KINDS, 0)

    def evaluate(self, n: int, x: Floats, f: float) -> None:
        """The n-th evaluation, counting from 1."""
        progress = self._evaluated
        if f < self.best_f or n == 1:
            if f < self.best_f:
                self.best_f, self.best_x = f, x.copy()
            # As in COCO, the first evaluation gets its row without being tested.
            if progress.improves(x, f) and (n == 1 or progress.passes_target()):
                self._write("dat", n, progress, f, x)
        if n == self._scheduled:
            self._write("tdat", n, progress, f, x)
            while self._scheduled <= n:
                self._scheduled = next(self._schedule, sys.maxsize)
        if self._restarted:
            self._write("rdat", n, progress, f, x)
        self._restarted, self.due = False, self._scheduled

    def restart(self, n: int) -> None:
        """The solver restarts after n evaluations."""
        if n:
            self._restarted, self.due = True, n + 1

    def recommend(self, n: int, x: Floats, f: float) -> None:
        if self._recommended.improves(x, f) and self._recommended.passes_target():
            self._write("mdat", n, self._recommended, f, x)

    def finish(self, n: int) -> dict[str, str]:
        """The trial's text for each of the four data files, after n evaluations in all."""
        ends = ("dat", self._evaluated), ("tdat", self._evaluated), ("mdat", self._recommended)
        for kind, progress in ends:
            if progress.best is not None and self._last_row[kind] not in (0, n):
                self._write(kind, n, progress, progress.best.value, progress.best.x)
        return {kind: self._header + "".join(rows) for kind, rows in self._rows.items()}

    def _write(self, kind: str, n: int, progress: _Progress, f: float, x: Floats) -> None:
        best = progress.best
        assert best is not None
        row = f"{n} 0 {best.gap:+.9e} {_finite(f):+.9e} {best.value:+.9e}"
        if self._x_format:
            row += self._x_format % tuple(map(_finite, x.tolist()))
        self._rows[kind].append(row + "\n")
        self._last_row[kind] = n


class Improvements:
    """In place of a `TrialLog` whose rows nobody would read. It keeps only each new best f."""

    due = sys.maxsize

    def __init__(self) -> None:
        self.best_f = math.inf
        self.best_x: Floats | None = None
        self._counts: list[int] = []
        self._values: list[float] = []

    def evaluate(self, n: int, x: Floats, f: float) -> None:
        if f < self.best_f:
            self.best_f, self.best_x = f, x.copy()
            self._counts.append(n)
            self._values.append(f)

    def restart(self, n: int) -> None:
        """It changes no runtime."""

    def recommend(self, n: int, x: Floats, f: float) -> None:
        """It is no evaluation, and so reaches no target."""

    def finish(self, n: int) -> dict[str, str]:
        return {}

    def progress(self, gap: Callable[[float], float]) -> tuple[Floats, Floats]:
        """The evaluations that improved, and the gap after each, to the digits that a row has."""
        gaps = [float(f"{gap(f):.9e}") for f in self._values]
        return np.array(self._counts, float), np.array(gaps)


Log = TrialLog | Improvements
