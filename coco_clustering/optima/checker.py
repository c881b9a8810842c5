"""Checks a proof of a lower bound on f*. It trusts nothing else in this package.

For any multipliers λ, one for each point, let φ(c) = Σᵢ min(0, ‖xᵢ − c‖² − λᵢ). Then
f(c₁…cₖ) ≥ Σᵢ λᵢ + Σⱼ φ(cⱼ). A certificate gives λ and a floor under φ, and may first split into
cases by how many centres lie in a box. docs/problems.md has the argument.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Region = tuple[Array, Array, int]  # a box's two corners, and the number of centres in it
Limit = tuple[Array, Array, int, int]  # a box, a count, and 1 for "at most" or -1 for "at least"
Cell = tuple[Array, Array, list[int]]  # a box, and the sign of each limit that holds it, else 0

EPSILON = float(np.finfo(float).eps)
MOST_BOXES = 5_000_000
_BATCH = 20_000  # pairs of a box and a point, bounded at once
_UNDERFLOW = 1e-300


class Rejected(Exception):
    """The certificate is no proof. `witness` is a place where φ may be below its floor."""

    def __init__(self, reason: str, witness: Array | None = None) -> None:
        super().__init__(reason)
        self.witness = witness


def exact_cost(points: Array, centres: Array) -> Fraction:
    """f at these centres, in integer arithmetic."""
    mantissas, exponents = np.frexp(np.vstack([centres, points]))
    unit = int(exponents.min()) - 53  # every coordinate is a whole multiple of 2**unit
    scaled = (mantissas * 2**53).astype(np.int64).astype(object) << (exponents - 53 - unit)
    # Floats only rule out the centres that are clearly not the nearest.
    rough = np.full(len(points), math.inf)
    for centre in centres:
        rough = np.minimum(rough, ((points - centre) ** 2).sum(axis=1))
    least = np.full(len(points), math.inf, object)
    for j, centre in enumerate(centres):
        near = ((points - centre) ** 2).sum(axis=1) <= rough * (1 + 1e-9) + 1e-300
        exact = ((scaled[len(centres) :][near] - scaled[j]) ** 2).sum(axis=1)
        least[near] = np.minimum(least[near], exact)
    return int(least.sum()) * Fraction(4) ** unit


def lower_bound(points: Array, k: int, certificate: Any) -> Fraction:
    """The bound that the certificate proves."""
    if "blocks" not in certificate:
        return _bound(points, whole(points, k), [], certificate)
    tables = blocks(points, int(certificate["rows"]), int(certificate["columns"]))
    pairs = zip(tables, certificate["blocks"], strict=True)
    return sum((lower_bound(table, k, proof) for table, proof in pairs if proof), Fraction())


def whole(points: Array, k: int) -> list[Region]:
    """Some optimum lies in the data's bounding box."""
    return [(points.min(axis=0), points.max(axis=0), k)]


def blocks(points: Array, rows: int, columns: int) -> list[Array]:
    """The table dealt into rows × columns disjoint blocks, whose optima add up to f* at most."""
    if not (0 < rows <= points.shape[0] and 0 < columns <= points.shape[1]):
        raise Rejected("a block is empty")
    return [points[i::rows, j::columns] for i in range(rows) for j in range(columns)]


def _bound(points: Array, regions: list[Region], limits: list[Limit], node: Any) -> Fraction:
    if "box" in node:
        low, high = np.array(node["box"], float).reshape(2, points.shape[1])
        pairs = zip(alternatives(low, high, int(node["count"])), node["cases"], strict=True)
        return min(_bound(points, regions, [*limits, limit], child) for limit, child in pairs)
    if "cases" in node:
        cases = _shares(regions, node["region"], node["axis"], node["at"])
        children = zip(cases, node["cases"], strict=True)
        return min(_bound(points, case, limits, child) for case, child in children)
    check_leaf(points, regions, limits, node)
    return leaf_bound(regions, limits, node)


def alternatives(low: Array, high: Array, count: int) -> list[Limit]:
    """A closed box holds at most `count` centres, or at least one more."""
    if not (low <= high).all():
        raise Rejected("a box has its corners out of order")
    return [(low, high, count, 1), (low, high, count + 1, -1)]


def _shares(regions: list[Region], which: int, axis: int, at: float) -> list[list[Region]]:
    """Every way to share one region's centres between its two sides of a plane."""
    low, high, count = regions[which]
    if which < 0 or not low[axis] <= at <= high[axis]:
        raise Rejected("a plane misses its region")
    top, bottom = high.copy(), low.copy()
    top[axis] = bottom[axis] = at
    others = regions[:which] + regions[which + 1 :]
    return [[*others, (low, top, j), (bottom, high, count - j)] for j in range(count + 1)]


def leaf_bound(regions: list[Region], limits: list[Limit], leaf: Any) -> Fraction:
    """What a leaf proves for its case, if `check_leaf` accepts it."""
    total = sum(_exact(leaf["multipliers"]), Fraction())
    for (_, _, count), floor in zip(regions, _exact(leaf["floors"]), strict=True):
        total += count * floor
    for (_, _, count, sign), price in zip(limits, _exact(leaf.get("prices", [])), strict=True):
        total -= sign * count * price
    return total


def check_leaf(
    points: Array,
    regions: list[Region],
    limits: list[Limit],
    leaf: Any,
    progress: Callable[[int], object] = lambda terms: None,
) -> None:
    """Show that φ, plus the signed price of each limit around c, is nowhere below its floor.

    `progress` hears of each batch of terms before it is bounded, and may raise to end the check.
    """
    multipliers, prices = np.array(leaf["multipliers"], float), _exact(leaf.get("prices", []))
    if multipliers.shape != (len(points),) or not np.isfinite(multipliers).all():
        raise Rejected("it needs one finite multiplier for each point")
    if any(price < 0 for price in prices):
        raise Rejected("a price is negative")
    for (low, high, count), floor in zip(regions, _exact(leaf["floors"]), strict=True):
        for bottom, top, signs in cells(low, high, limits) if count else []:
            needed = floor - sum(sign * price for sign, price in zip(signs, prices, strict=True))
            above = float(needed) if float(needed) >= needed else math.nextafter(needed, math.inf)
            _check_floor(points, multipliers, bottom, top, above, progress)


def _exact(numbers: Any) -> list[Fraction]:
    return [Fraction(float(number)) for number in numbers]


def cells(low: Array, high: Array, limits: list[Limit]) -> list[Cell]:
    """Closed boxes, such that each place in this box lies in one that has that place's signs."""
    done: list[Cell] = [(low, high, [])]
    for start, end, _, sign in limits:
        before, done = done, []
        for bottom, top, signs in before:
            if (end < bottom).any() or (top < start).any():
                done.append((bottom, top, [*signs, 0]))
                continue
            for along in np.eye(len(low), dtype=bool):  # slice off what lies outside the limit
                if (bottom < start)[along]:
                    done.append((bottom, np.where(along, start, top), [*signs, 0]))
                    bottom = np.where(along, start, bottom)
                if (end < top)[along]:
                    done.append((np.where(along, end, bottom), top, [*signs, 0]))
                    top = np.where(along, end, top)
            done.append((bottom, top, [*signs, sign]))
    return done


def _check_floor(
    points: Array,
    multipliers: Array,
    low: Array,
    high: Array,
    floor: float,
    progress: Callable[[int], object],
) -> None:
    """Show φ ≥ floor on a box, by halving it until each part's bound clears the floor."""
    # An entry holds boxes (a column each), and pairs of a box and a point that may count in it.
    stack = [(low[:, None], high[:, None], np.zeros(len(points), int), np.arange(len(points)))]
    columns, seen = np.ascontiguousarray(points.T), 0
    while stack:
        lows, highs, box, point = stack.pop()
        progress(len(point))
        bounds, places, values, counts = _bound_boxes(
            columns.take(point, axis=1), multipliers[point], lows, highs, box
        )
        seen += len(bounds)
        if values.min() < floor:
            raise Rejected("φ falls below its stated floor", places[:, values.argmin()])
        if seen > MOST_BOXES:
            raise Rejected("its floor could not be shown within the limits")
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


def _bound_boxes(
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
    near *= 1 - (len(lows) + 10) * EPSILON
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
    rounding = 8 * (total(counts) + len(lows) + 10) * EPSILON * size + _UNDERFLOW
    return chords - rounding, lows + c, total(np.minimum(u, 0)), counts
