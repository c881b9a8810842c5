"""The objective in NumPy: its definition, and the kernel where nothing could be compiled.

f(y) = Σᵢ minⱼ ‖xᵢ − cⱼ‖², or the same sum without the square. The order of the operations is part
of the definition, so that the C kernel gives the same bits. The square is never expanded: that
cancels on German towns. For the sum of distances, the root is taken after the minimum.
"""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Labels = NDArray[np.int64]

LANES = 8
_CHUNK = 1 << 18  # distances held at once


def squared_distances(points: Floats, centres: Floats) -> Floats:
    """From each centre (rows) to each point (columns), adding the coordinates in order."""
    total = np.zeros((len(centres), len(points)))
    for c in range(points.shape[1]):
        difference = points[:, c] - centres[:, c, None]
        total += difference * difference
    return total


def add_up(terms: Floats) -> float:
    """Term i goes to running sum i mod 8, and the eight sums are folded in halves."""
    padded = np.concatenate([terms, np.zeros(-len(terms) % LANES)])
    sums = padded.reshape(-1, LANES).cumsum(axis=0)[-1]
    while len(sums) > 1:
        sums = sums[: len(sums) // 2] + sums[len(sums) // 2 :]
    return float(sums[0])


class NumpyKernel:
    """The objective on one set of points, with the compiled kernel's interface."""

    def __init__(self, points: Floats, divisor: float = 1, exponent: int = 2) -> None:
        if exponent not in (1, 2):
            raise ValueError("the exponent must be 1 or 2")
        self._points, self._divisor, self._exponent = points, divisor, exponent

    def one(self, x: object, length: int, /) -> float | None:
        """f(x), or None unless x is a float64 vector of this length."""
        if type(x) is np.ndarray and x.dtype == np.float64 and x.shape == (length,):
            return self._evaluate(x)
        return None

    def many(self, rows: Floats, out: Floats, /) -> None:
        """Fill `out` with f of each row."""
        out[:] = [self._evaluate(x) for x in rows]

    def assign(self, centres: Floats, labels: Labels, totals: Floats, /) -> float:
        """f; fills in each point's centre, and each centre's coordinate sums and count."""
        f, labels[:] = self._nearest(centres)
        for c, column in enumerate([*self._points.T, None]):
            totals[:, c] = np.bincount(labels, column, minlength=len(centres))
        return f

    def _evaluate(self, x: Floats) -> float:
        # The minimum would hide a centre that is not a number behind the others.
        if not np.isfinite(x).all():
            return math.inf if np.isinf(x).any() else math.nan
        return self._nearest(x.reshape(-1, self._points.shape[1]))[0]

    def _nearest(self, centres: Floats) -> tuple[float, Labels]:
        least, owner = np.empty(len(self._points)), np.empty(len(self._points), np.int64)
        step = max(1, _CHUNK // len(centres))
        with np.errstate(all="ignore"):
            for first in range(0, len(least), step):
                part = slice(first, first + step)
                distances = squared_distances(self._points[part], centres)
                least[part], owner[part] = distances.min(axis=0), distances.argmin(axis=0)
            terms = np.sqrt(least) if self._exponent == 1 else least
            return add_up(terms) / self._divisor, owner


class NumpyTally:
    """The compiled tally's interface. It leaves all counting to its owner."""

    def __init__(self, kernel: NumpyKernel, length: int) -> None:
        self._kernel, self._length = kernel, length
        self.evaluations, self.due, self.threshold = 0, 0, math.inf

    def evaluate(self, x: object, /) -> float | None:
        return self._kernel.one(x, self._length)
