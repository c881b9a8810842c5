"""The search for f*: many k-means++ runs, then random swaps of centres."""

import math
from collections.abc import Iterable

import numpy as np

from coco_clustering.problems.definition import Floats, squared_distances
from coco_clustering.problems.objective import Objective
from coco_clustering.problems.seeding import spread_centres

STARTS = 120
CHAINS = 8  # the best starts, each improved by its own swaps
MOST_SWAPS = 1500  # in a chain
SWAP_WORK = 3e7  # swaps in a chain times n·k·d; large problems get fewer swaps
SCREENING = 1e-5  # a descent that gains less than this in a step is near enough to compare
MOST_STEPS = 5000

Candidate = tuple[float, Floats]


def search(points: Floats, k: int, known: Iterable[Floats] = ()) -> Floats:
    """The best k centres found, in lexical order; never worse than any of the `known` ones."""
    rng = np.random.default_rng(k)
    # Means of data far from the origin lose digits, so the search runs on centred data.
    middle = points.mean(axis=0)
    objective = Objective(np.ascontiguousarray(points - middle))
    by_column = np.asfortranarray(objective.points)
    greedy = 2 + int(math.log(k))
    starts = [
        descend(objective, spread_centres(by_column, k, rng, greedy if i % 2 else 1), SCREENING)
        for i in range(STARTS)
    ]
    known = list(known)
    starts += [descend(objective, centres - middle) for centres in known]
    swaps = int(np.clip(SWAP_WORK / (points.size * k), 3, MOST_SWAPS))
    chains = [_swap(objective, c, swaps, rng) for _, c in sorted(starts, key=_value)[:CHAINS]]
    labels = objective.assign(min(chains, key=_value)[1]).labels
    means = np.array([_mean(points[labels == j]) for j in range(k)])
    original = Objective(points)
    best = min([means, *known], key=lambda centres: original.assign(centres).value)
    return best[np.lexsort(best.T[::-1])]


def descend(objective: Objective, centres: Floats, tolerance: float = 0.0) -> Candidate:
    """Lloyd's iteration until a step gains no more than `tolerance`, relatively."""
    centres = np.ascontiguousarray(centres)
    now = objective.assign(centres)
    for _ in range(MOST_STEPS):
        moved = now.means
        if not now.sizes.all():  # an idle centre goes to the point that is served worst
            misses = ((objective.points - centres[now.labels]) ** 2).sum(axis=1)
            moved[now.sizes.argmin()] = objective.points[misses.argmax()]
        before, centres, now = now.value, moved, objective.assign(moved)
        if now.value >= before * (1 - tolerance) and now.sizes.all():
            break
    return now.value, centres


def _swap(objective: Objective, centres: Floats, swaps: int, rng: np.random.Generator) -> Candidate:
    """Move one to three centres onto random points, descend, and keep what is better."""
    best = _polish(objective, centres)
    k = len(centres)
    for _ in range(swaps):
        trial = best[1].copy()
        moved = rng.integers(k, size=rng.integers(1, 4))
        trial[moved] = objective.points[rng.integers(len(objective.points), size=len(moved))]
        value, trial = descend(objective, trial, SCREENING)
        if value < best[0] * (1 - 1e-13):
            best = _polish(objective, trial)
    return best


def _polish(objective: Objective, centres: Floats) -> Candidate:
    """Descend, and move single points where that pays although Lloyd's iteration would not."""
    best = descend(objective, centres)
    for _ in range(50):
        moved = _hartigan_move(objective, best[1])
        if moved is None or (better := descend(objective, moved))[0] >= best[0]:
            break
        best = better
    return best


def _hartigan_move(objective: Objective, centres: Floats) -> Floats | None:
    """The means after the best move of one point to another cluster, if any move gains."""
    now, points = objective.assign(centres), objective.points
    own_size = now.sizes[now.labels]
    own = ((points - now.means[now.labels]) ** 2).sum(axis=1)
    saved = np.where(own_size > 1, own * own_size / np.maximum(own_size - 1, 1), 0)
    best_gain, move = 0.0, None
    for j, size in enumerate(now.sizes):
        gain = saved - squared_distances(points, now.means[j : j + 1])[0] * size / (size + 1)
        gain[now.labels == j] = 0
        if gain.max() > best_gain:
            best_gain, move = gain.max(), (gain.argmax(), j)
    if move is None:
        return None
    (i, to), means = move, now.means
    means[now.labels[i]] -= (points[i] - means[now.labels[i]]) / (own_size[i] - 1)
    means[to] += (points[i] - means[to]) / (now.sizes[to] + 1)
    return means


def _mean(points: Floats) -> list[float]:
    return [math.fsum(column) / len(points) for column in points.T]


def _value(candidate: Candidate) -> float:
    return candidate[0]
