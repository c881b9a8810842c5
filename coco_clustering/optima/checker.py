"""Checks a proof of a lower bound on f*. It uses no code of the search or the kernel.

Let f add up the distances to the power p, the exponent, which is 2 or 1. For any multipliers λ,
one for each point, let φ(c) = Σᵢ min(0, ‖xᵢ − c‖ᵖ − λᵢ). Then f(c₁…cₖ) ≥ Σᵢ λᵢ + Σⱼ φ(cⱼ).
A certificate gives λ and a floor under φ, and may first split into cases by how many centres lie
in a box. docs/problems.md has the argument.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coco_clustering.optima import distance_floor, square_floor

Array = NDArray[np.float64]
Region = tuple[Array, Array, int]  # a box's two corners, and the number of centres in it
Limit = tuple[Array, Array, int, int]  # a box, a count, and 1 for "at most" or -1 for "at least"
Cell = tuple[Array, Array, list[int]]  # a box, and the sign of each limit that holds it, else 0

EPSILON = float(np.finfo(float).eps)
MOST_BOXES = 5_000_000
_HALVINGS = {2: square_floor.halvings, 1: distance_floor.halvings}  # by exponent
_ROOT_BITS = 200


class Rejected(Exception):
    """The certificate is no proof. `witness` is a place where φ may be below its floor."""

    def __init__(self, reason: str, witness: Array | None = None) -> None:
        super().__init__(reason)
        self.witness = witness


def _require_known(exponent: int) -> None:
    if exponent not in _HALVINGS:
        raise ValueError("the exponent must be 1 or 2")


def exact_cost(points: Array, centres: Array, exponent: int = 2) -> Fraction:
    """f at these centres, in integer arithmetic. Square roots are cut off after 200 bits."""
    _require_known(exponent)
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
    if exponent == 2:
        return int(least.sum()) * Fraction(4) ** unit
    roots = sum(math.isqrt(square << 2 * _ROOT_BITS) for square in least)
    return roots * Fraction(2) ** (unit - _ROOT_BITS)


def lower_bound(points: Array, k: int, certificate: Any, exponent: int = 2) -> Fraction:
    """The bound that the certificate proves."""
    _require_known(exponent)
    if "axes" in certificate:
        return _bound_on_axes(points, k, certificate, exponent)
    if "blocks" in certificate:
        return _bound_by_blocks(points, k, certificate, exponent)
    return _bound(points, exponent, bounding_region(points, k), [], certificate)


def on_axes(points: Array, axes: Array) -> tuple[Array, Fraction]:
    """The points' coordinates along these axes (rows), and a bound on the sum of all their errors.

    The coordinates are measured from the middle of the data's bounding box.
    """
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    turned, sizes = _inner_products(points - middle, axes)
    # Each coordinate went through d + 1 roundings, of half an EPSILON each. This allows for twice
    # that, and for products that underflow.
    error = (points.shape[1] + 2) * EPSILON * math.fsum(sizes.ravel()) + 1e-290
    return turned, Fraction(error)


def _inner_products(rows: Array, axes: Array) -> tuple[Array, Array]:
    """rows·axesᵀ, and the same product of absolute values. Every platform gets the same bits."""
    values, sizes = np.zeros((2, len(rows), len(axes)))
    for column, weights in zip(rows.T, axes.T, strict=True):
        products = column[:, None] * weights
        values += products
        sizes += np.abs(products)
    return values, sizes


def _bound_on_axes(points: Array, k: int, certificate: Any, exponent: int) -> Fraction:
    """A proof about the turned points, less what the turn may have added to their distances."""
    if exponent != 1:
        raise Rejected("only a proof about the sum of distances may turn the data")
    axes = np.array(certificate["axes"], float).reshape(-1, points.shape[1])
    # The matrix Q stretches no distance by more than the root of the largest eigenvalue of QQᵀ.
    # By Gershgorin's theorem, that eigenvalue is at most the largest sum of sizes in a row of QQᵀ.
    products, sizes = _inner_products(axes, axes)
    entries = np.abs(products) + (points.shape[1] + 4) * EPSILON * sizes
    eigenvalue = max(Fraction(math.fsum(row)) for row in entries)
    stretch = max(Fraction(1), eigenvalue)  # which is at least the eigenvalue's root
    turned, error = on_axes(points, axes)
    bound = lower_bound(turned, k, certificate["proof"], exponent) - error
    return max(bound, Fraction()) / stretch


def _bound_by_blocks(points: Array, k: int, certificate: Any, exponent: int) -> Fraction:
    """Bounds on sets of rows add up. So do bounds on sets of columns, if f has squares."""
    columns = int(certificate["columns"])
    tables = blocks(points, int(certificate["rows"]), columns)
    bounds = [
        lower_bound(table, k, proof, exponent) if proof else Fraction()
        for table, proof in zip(tables, certificate["blocks"], strict=True)
    ]
    if exponent == 2:
        return sum(bounds, Fraction())
    # Sums of distances in separate columns combine as the sides of a right angle do (Minkowski).
    total = Fraction()
    for first in range(0, len(bounds), columns):
        sides = [bound for bound in bounds[first : first + columns] if bound > 0]
        square = sum((side * side for side in sides), Fraction())
        total += Fraction(math.isqrt(square.numerator * square.denominator), square.denominator)
    return total


def bounding_region(points: Array, k: int) -> list[Region]:
    """Some optimum lies in the data's bounding box."""
    return [(points.min(axis=0), points.max(axis=0), k)]


def blocks(points: Array, rows: int, columns: int) -> list[Array]:
    """The table dealt into rows × columns disjoint blocks, a row of blocks after the other."""
    if not (0 < rows <= points.shape[0] and 0 < columns <= points.shape[1]):
        raise Rejected("a block is empty")
    return [points[i::rows, j::columns] for i in range(rows) for j in range(columns)]


def _bound(
    points: Array, exponent: int, regions: list[Region], limits: list[Limit], node: Any
) -> Fraction:
    if "box" in node:
        low, high = np.array(node["box"], float).reshape(2, points.shape[1])
        pairs = zip(alternatives(low, high, int(node["count"])), node["cases"], strict=True)
        return min(
            _bound(points, exponent, regions, [*limits, limit], child) for limit, child in pairs
        )
    if "cases" in node:
        cases = _shares(regions, node["region"], node["axis"], node["at"])
        children = zip(cases, node["cases"], strict=True)
        return min(_bound(points, exponent, case, limits, child) for case, child in children)
    check_leaf(points, exponent, regions, limits, node)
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
    exponent: int,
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
        if not count:  # no centre lies in this region, so its floor adds nothing
            continue
        for bottom, top, signs in cells(low, high, limits):
            needed = floor - sum(sign * price for sign, price in zip(signs, prices, strict=True))
            above = float(needed) if float(needed) >= needed else math.nextafter(needed, math.inf)
            _check_floor(
                _HALVINGS[exponent](points, multipliers, bottom, top, above, progress), above
            )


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


def _check_floor(batches: Iterator[tuple[Array, Array]], floor: float) -> None:
    """Follow the halving of a box to its end, which shows that φ ≥ floor on all of the box."""
    seen = 0
    for places, values in batches:
        if values.min() < floor:
            raise Rejected("φ falls below its stated floor", places[values.argmin()])
        seen += len(values)
        if seen > MOST_BOXES:
            raise Rejected("its floor could not be shown within the limits")
