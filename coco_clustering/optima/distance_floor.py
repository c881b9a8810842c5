"""The checker's bound on a box for the sum of distances. It trusts nothing else in this package.

Here φ(c) = Σᵢ min(0, ‖xᵢ − c‖ − λᵢ). On a box, each term is at least its chord. The chords add up
to a weighted sum of distances, which is convex, and so lies above each of its tangent planes.
docs/problems.md has the argument, and the allowance for rounding.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

Array = NDArray[np.float64]

_EPSILON = float(np.finfo(float).eps)
_UNDERFLOW = 1e-140  # a distance whose square underflows is wrong by far less than this
_BLUR = 1e-11  # of a multiplier: the tip of each distance's cone is rounded off by this much
_BATCH = 30_000  # pairs of a box and a point, bounded at once
_STEPS = 3  # of Weiszfeld's iteration on each box; its halves go on from there


class Boxes(NamedTuple):
    """Each array has a row for each box."""

    lows: Array
    highs: Array
    places: Array  # where the tangent plane is to touch; any place gives a true bound


class Bounded(NamedTuple):
    bounds: Array  # under φ, on each box
    places: Array  # where the tangent planes touch
    values: Array  # of φ at those places
    counts: NDArray[np.bool_]  # for each box and point: whether its term can be other than zero
    bent: Array  # for each box and point: how far the term may lie above its chord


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
    stack = [(Boxes(low[None], high[None], (low[None] + high[None]) / 2), np.arange(len(points)))]
    while stack:
        boxes, terms = stack.pop()
        progress(len(boxes.lows) * len(terms))
        found = bound_boxes(points[terms], multipliers[terms], boxes)
        yield found.places, found.values
        uncleared = ~(found.bounds >= floor)  # so a bound that is NaN clears nothing
        if not uncleared.any():
            continue
        lows, highs, places = boxes.lows[uncleared], boxes.highs[uncleared], found.places[uncleared]
        axes = _axes_to_halve(points[terms], found.bent[uncleared], Boxes(lows, highs, places))
        halved = np.arange(len(low)) == axes[:, None]
        middles = (lows + highs) / 2
        lower = Boxes(lows, np.where(halved, middles, highs), places)
        upper = Boxes(np.where(halved, middles, lows), highs, places)
        # The two halves of a box stay side by side, so that a batch holds neighbours.
        halves = [
            np.stack(pair, axis=1).reshape(-1, len(low)) for pair in zip(lower, upper, strict=True)
        ]
        counts = found.counts[uncleared].repeat(2, axis=0)
        batches = min(1 + len(counts) * len(terms) // _BATCH, len(counts))
        for rows in np.array_split(np.arange(len(counts)), batches):
            batch = Boxes(*(array[rows] for array in halves))
            stack.append((batch, terms[counts[rows].any(axis=0)]))


def bound_boxes(points: Array, multipliers: Array, boxes: Boxes) -> Bounded:
    """A lower bound on φ for each box, with rounding allowed for."""
    lows, highs, (m, d) = boxes.lows, boxes.highs, points.shape
    near, far = _distance_ranges(points, lows, highs)
    # On the box, a distance u lies in [near, top], where min(0, u − λ) ≥ weight·(u − top).
    counts = near < multipliers
    top = np.maximum(far, multipliers)
    weights = np.divide(multipliers - near, top - near, out=np.zeros(near.shape), where=counts)

    blur = _BLUR * np.abs(multipliers) + _UNDERFLOW
    places = _towards_least(points, weights, blur, boxes)
    squares = np.zeros(near.shape)
    offsets = [places[:, axis, None] - points[:, axis] for axis in range(d)]
    for offset in offsets:
        squares += offset * offset
    # The vector g = (place − x)/√(square + blur²) is at most 1 long. So for every c,
    # ‖c − x‖ ≥ g·(c − x) = g·(place − x) + g·(c − place), which is linear in c.
    pulls = weights / np.sqrt(squares + blur * blur)
    at_places = (pulls * squares - weights * top).sum(axis=1)
    slopes = np.column_stack([np.einsum("ij,ij->i", pulls, offset) for offset in offsets])
    falls = np.minimum(slopes * (lows - places), slopes * (highs - places)).sum(axis=1)

    rounding = 8 * (m + d + 10) * _EPSILON * (top * counts).sum(axis=1) + m * _UNDERFLOW
    values = np.minimum(np.sqrt(squares) - multipliers, 0).sum(axis=1)
    # Where the tangent plane loses more than the chords do, the bends are not what needs mending.
    chords_lose_more = values - at_places > -falls
    bent = weights * (top - multipliers) * chords_lose_more[:, None]
    return Bounded(at_places + falls - rounding, places, values, counts, bent)


def _distance_ranges(points: Array, lows: Array, highs: Array) -> tuple[Array, Array]:
    """From each box (rows) to each point: the least distance and the greatest, rounded outwards."""
    near, far = np.zeros((2, len(lows), len(points)))
    for axis, values in enumerate(np.ascontiguousarray(points.T)):
        below, above = lows[:, axis, None] - values, values - highs[:, axis, None]
        outside = np.maximum(below, above)
        np.maximum(outside, 0, out=outside)
        near += np.square(outside, out=outside)
        across = np.minimum(below, above, out=below)
        far += np.square(across, out=across)
    margin = (points.shape[1] + 10) * _EPSILON
    return np.sqrt(near) * (1 - margin) - _UNDERFLOW, np.sqrt(far) * (1 + margin) + _UNDERFLOW


def _towards_least(points: Array, weights: Array, blur: Array, boxes: Boxes) -> Array:
    """A place near the least weighted sum of distances on each box. No proof rests on this."""
    places = np.clip(boxes.places, boxes.lows, boxes.highs)
    for _ in range(_STEPS):
        pulls = weights / np.sqrt(cdist(places, points, "sqeuclidean") + blur * blur)
        totals = pulls.sum(axis=1, keepdims=True)
        means = np.divide(pulls @ points, totals, out=places, where=totals > 0)
        places = np.clip(means, boxes.lows, boxes.highs)
    return places


def _axes_to_halve(points: Array, bent: Array, boxes: Boxes) -> NDArray[np.intp]:
    """For each box, the axis that adds most to the range of the terms that change sign in it.

    Where no term is bent, that is the longest axis.
    """
    widths, middles = boxes.highs - boxes.lows, (boxes.lows + boxes.highs) / 2
    shares = bent / (cdist(middles, points) + widths.max(axis=1, keepdims=True) + _UNDERFLOW)
    reach = np.column_stack(
        [
            np.einsum("ij,ij->i", shares, np.abs(middles[:, axis, None] - points[:, axis]))
            for axis in range(points.shape[1])
        ]
    )
    spreads = widths * (reach + widths / 8 * shares.sum(axis=1, keepdims=True))
    return np.asarray(np.where(bent.any(axis=1), spreads.argmax(axis=1), widths.argmax(axis=1)))
