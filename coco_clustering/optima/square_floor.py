"""The checker's bound on a box for the sum of squares. It trusts nothing else in this package.

Here φ(c) = Σᵢ min(0, ‖xᵢ − c‖² − λᵢ). On a box, each term is at least its chord, and the chords add
up to a quadratic whose least value is known. docs/problems.md has the argument.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

_EPSILON = float(np.finfo(float).eps)
_BATCH = 20_000  # pairs of a box and a point, bounded at once
_UNDERFLOW = 1e-300


def halvings(
    points: Array,
    multipliers: Array,
    low: Array,
    high: Array,
    floor: float,
    progress: Callable[[int], object],
) -> Iterator[tuple[Array, Array]]:
    """Halve a box until each part's bound clears the floor.

    For each batch of parts, this yields a place in each part, and φ at those places.
    """
    # An entry holds boxes (a column each), and pairs of a box and a point that may count in it.
    stack = [(low[:, None], high[:, None], np.zeros(len(points), int), np.arange(len(points)))]
    columns = np.ascontiguousarray(points.T)
    while stack:
        lows, highs, box, point = stack.pop()
        progress(len(point))
        bounds, places, values, counts = bound_boxes(
            columns.take(point, axis=1), multipliers[point], lows, highs, box
        )
        yield places.T, values
        uncleared = ~(bounds >= floor)
        if not uncleared.any():
            continue
        kept = counts & uncleared[box]
        box, point = (uncleared.cumsum() - 1)[box[kept]], point[kept]
        lows, highs = lows[:, uncleared], highs[:, uncleared]
        longest = np.arange(len(low))[:, None] == (highs - lows).argmax(axis=0)
        middles = (lows + highs) / 2
        starts, ends = np.where(longest, middles, lows), np.where(longest, middles, highs)
        if 2 * len(box) > _BATCH:
            stack += [(lows, ends, box, point), (starts, highs, box, point)]
        else:
            pairs = np.append(box, box + lows.shape[1]), np.append(point, point)
            stack.append((np.hstack([lows, starts]), np.hstack([ends, highs]), *pairs))


def bound_boxes(
    points: Array, multipliers: Array, lows: Array, highs: Array, box: NDArray[np.int64]
) -> tuple[Array, Array, Array, NDArray[np.bool_]]:
    """For each box: a lower bound on φ, the place where it is weakest, and φ at that place.

    Column p of `points` is a term of φ on box `box[p]`. Last comes whether that term can be
    other than zero there.
    """

    def total(terms: Any) -> Array:
        return np.bincount(box, terms, lows.shape[1]).astype(float)

    # Measured from the box's own corners, so that every rounding error is small beside the
    # distances in play. `near` is rounded down, so a term with a ≥ 0 is zero on the whole box.
    x, beyond = points - lows.take(box, axis=1), points - highs.take(box, axis=1)
    near = (np.maximum(0, np.maximum(-x, beyond)) ** 2).sum(axis=0)
    near *= 1 - (len(lows) + 10) * _EPSILON
    far = (np.maximum(x, -beyond) ** 2).sum(axis=0)
    # On the box, u = ‖x − c‖² − λ lies in [a, b], where min(0, u) ≥ w·(u − max(b, 0)).
    a, b = near - multipliers, far - multipliers
    counts = a < 0
    w = np.divide(-a, b - a, out=counts.astype(float), where=counts & (b > 0))
    # The sum of those chords is a quadratic in c, least at the centroid clipped to the box.
    centroid = np.array([total(w * along) for along in x]) / np.maximum(total(w), _UNDERFLOW)
    c = np.clip(centroid, 0, highs - lows)
    u = ((x - c.take(box, axis=1)) ** 2).sum(axis=0) - multipliers
    chords = total(w * (u - np.maximum(b, 0)))
    size = total((far + multipliers) * counts)
    rounding = 8 * (total(counts) + len(lows) + 10) * _EPSILON * size + _UNDERFLOW
    return chords - rounding, lows + c, total(np.minimum(u, 0)), counts
