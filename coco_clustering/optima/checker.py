"""Checks a proof of a lower bound on f*. It trusts nothing else in this package.

For any multipliers λ, one for each point, let φ(c) = Σᵢ min(0, ‖xᵢ − c‖² − λᵢ). Then
f(c₁…cₖ) ≥ Σᵢ λᵢ + Σⱼ φ(cⱼ). A certificate gives λ and a floor under φ, and may first split into
cases by how many centres lie on each side of a plane. docs/problems.md has the argument.
"""

import math
import time
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Region = tuple[Array, Array, int]  # a box's two corners, and the number of centres in it

EPSILON = float(np.finfo(float).eps)
MOST_BOXES = 5_000_000


class Rejected(Exception):
    """The certificate is no proof. `witness` is a place where φ may be below its floor."""

    def __init__(self, reason: str, witness: Array | None = None) -> None:
        super().__init__(reason)
        self.witness = witness


def exact_cost(points: Array, centres: Array) -> Fraction:
    """f at these centres, in integer arithmetic."""
    mantissas, exponents = np.frexp(np.vstack([centres, points]))
    unit = int(exponents.min()) - 53  # every coordinate is a whole multiple of 2**unit
    whole = (mantissas * 2**53).astype(np.int64).astype(object) << (exponents - 53 - unit)
    # Floats only rule out the centres that are clearly not the nearest.
    rough = np.full(len(points), math.inf)
    for centre in centres:
        rough = np.minimum(rough, ((points - centre) ** 2).sum(axis=1))
    least = np.full(len(points), math.inf, object)
    for j, centre in enumerate(centres):
        near = ((points - centre) ** 2).sum(axis=1) <= rough * (1 + 1e-9) + 1e-300
        exact = ((whole[len(centres) :][near] - whole[j]) ** 2).sum(axis=1)
        least[near] = np.minimum(least[near], exact)
    return int(least.sum()) * Fraction(4) ** unit


def lower_bound(points: Array, k: int, certificate: Any, deadline: float = math.inf) -> Fraction:
    """The bound that the certificate proves. Some optimum lies in the data's bounding box."""
    return _bound(points, [(points.min(axis=0), points.max(axis=0), k)], certificate, deadline)


def _bound(points: Array, regions: list[Region], node: Any, deadline: float) -> Fraction:
    if "cases" in node:
        cases = split(regions, node["region"], node["axis"], node["at"])
        pairs = zip(cases, node["cases"], strict=True)
        return min(_bound(points, case, child, deadline) for case, child in pairs)
    multipliers = np.array(node["multipliers"], float)
    if multipliers.shape != (len(points),) or not np.isfinite(multipliers).all():
        raise Rejected("it needs one finite multiplier for each point")
    total = sum(map(Fraction, multipliers.tolist()), Fraction())
    for (low, high, count), floor in zip(regions, map(float, node["floors"]), strict=True):
        if count:
            total += count * Fraction(floor)
            check_floor(points, multipliers, low, high, floor, deadline)
    return total


def split(regions: list[Region], which: int, axis: int, at: float) -> list[list[Region]]:
    """Every way to share one region's centres between its two sides of a plane."""
    low, high, count = regions[which]
    if which < 0 or not low[axis] <= at <= high[axis]:
        raise Rejected("a plane misses its region")
    top, bottom = high.copy(), low.copy()
    top[axis] = bottom[axis] = at
    others = regions[:which] + regions[which + 1 :]
    return [[*others, (low, top, j), (bottom, high, count - j)] for j in range(count + 1)]


def check_floor(
    points: Array, multipliers: Array, low: Array, high: Array, floor: float, deadline: float
) -> None:
    """Show φ ≥ floor on a box, by halving it until each part's bound clears the floor."""
    stack, seen, batch = [(low[None], high[None])], 0, max(1, 50_000 // len(points))
    while stack:
        lows, highs = stack.pop()
        if len(lows) > batch:
            stack.append((lows[batch:], highs[batch:]))
            lows, highs = lows[:batch], highs[:batch]
        bounds, places, values = _bound_boxes(points, multipliers, lows, highs)
        seen += len(lows)
        if values.min() < floor:
            raise Rejected("φ falls below its stated floor", places[values.argmin()])
        if seen > MOST_BOXES or time.monotonic() > deadline:
            raise Rejected("its floor could not be shown within the limits")
        uncleared = ~(bounds >= floor)
        if uncleared.any():
            lows, highs = lows[uncleared], highs[uncleared]
            longest = np.arange(len(low)) == (highs - lows).argmax(axis=1)[:, None]
            middles = (lows + highs) / 2
            halves = np.where(longest, middles, lows), np.where(longest, middles, highs)
            stack.append((np.vstack([lows, halves[0]]), np.vstack([halves[1], highs])))


def _bound_boxes(
    points: Array, multipliers: Array, lows: Array, highs: Array
) -> tuple[Array, Array, Array]:
    """For each box: a lower bound on φ, the place where it is weakest, and φ at that place."""
    # Indexed by coordinate, box and point, and measured from the box's own corners, so that
    # every rounding error is small beside the distances in play.
    x = points.T[:, None, :] - lows.T[:, :, None]
    beyond = points.T[:, None, :] - highs.T[:, :, None]
    near = (np.maximum(0, np.maximum(-x, beyond)) ** 2).sum(axis=0)
    far = (np.maximum(x, -beyond) ** 2).sum(axis=0)
    # On the box, u = ‖x − c‖² − λ lies in [a, b], where min(0, u) ≥ w·(u − max(b, 0)).
    a, b = near - multipliers, far - multipliers
    w = np.divide(-a, b - a, out=(a < 0).astype(float), where=(a < 0) & (b > 0))
    # The sum of those chords is a quadratic in c, least at the centroid clipped to the box.
    centroid = (w * x).sum(axis=2) / np.maximum(w.sum(axis=1), 1e-300)
    c = np.clip(centroid, 0, (highs - lows).T)
    u = ((x - c[:, :, None]) ** 2).sum(axis=0) - multipliers
    chords = (w * (u - np.maximum(b, 0))).sum(axis=1)
    size = (far * (a < 0)).sum(axis=1) + np.abs(multipliers).sum()
    rounding = 8 * (sum(points.shape) + 10) * EPSILON * size
    return chords - rounding, lows + c.T, np.minimum(u, 0).sum(axis=1)
