"""From some centres to a local optimum, within an allowance of work and time."""

import math

import numpy as np
from scipy.spatial.distance import cdist

from coco_clustering.optima.allowance import Allowance
from coco_clustering.problems.definition import Floats, Labels
from coco_clustering.problems.objective import Assignment, Objective

SAME = 1e-12  # values this close, relatively, are taken for one partition
_CALL = 5e4  # the work that Python adds to each pass over the points
_STEP_CALL = 2e3  # and to each unit of a step's work
_MOST_DISTANCES = 2e7  # held at once

Candidate = tuple[float, Floats]


def pass_work(points: Floats, k: int) -> float:
    """The work of giving each point to the nearest of k centres."""
    return points.size * (k + 4) + _CALL


def descend(
    objective: Objective, centres: Floats, allowance: Allowance, tolerance: float = 0.0
) -> Candidate:
    """Lloyd's iteration until a step gains no more than `tolerance`, relatively."""
    centres, before = np.ascontiguousarray(centres), math.inf
    while True:
        now = objective.assign(centres)
        allowance.done += pass_work(objective.points, len(centres))
        busy = now.sizes.all()
        enough = before * (1 - tolerance) if busy else before
        if allowance.spent or now.value >= enough:
            return now.value, centres
        moved = objective.step(centres, now)
        allowance.done += objective.criterion.step_work * (objective.points.size + _STEP_CALL)
        if not busy:  # an idle centre goes to the point that is served worst
            worst = misses(objective.points, centres, now).argmax()
            moved[now.sizes.argmin()] = objective.points[worst]
        before, centres = now.value, moved


def polish(objective: Objective, centres: Floats, allowance: Allowance) -> Candidate:
    """Descend, and move single points where that pays although Lloyd's iteration would not.

    The moves are chosen by their gain in squares. For another criterion they are only proposals.
    """
    best = descend(objective, centres, allowance)
    while not allowance.spent and len(objective.points) * len(centres) <= _MOST_DISTANCES:
        allowance.done += 8 * pass_work(objective.points, len(centres))
        moved = _hartigan_moves(objective.points, objective.assign(best[1]))
        if moved is None:
            break
        better = descend(objective, moved, allowance)
        if better[0] >= best[0]:
            break
        best = better
    return best


def settled(objective: Objective, labels: Labels, centres: Floats) -> Floats:
    """Each cluster's best centre, in lexical order. The bits depend only on the clusters."""
    best = centres.copy()
    for j in np.unique(labels):
        best[j] = objective.criterion.centre_of(objective.points[labels == j])
    return best[np.lexsort(best.T[::-1])]


def misses(points: Floats, centres: Floats, now: Assignment) -> Floats:
    """Each point's squared distance from its centre."""
    offsets = points - centres.take(now.labels, axis=0)
    return np.asarray(np.einsum("ij,ij->i", offsets, offsets))


def _hartigan_moves(points: Floats, now: Assignment) -> Floats | None:
    """The means after the best moves of single points, at most one for each cluster."""
    means, sizes, own = now.means, now.sizes, (np.arange(len(points)), now.labels)
    costs = cdist(points, means, "sqeuclidean")
    # Taking a point out of a cluster of m saves m/(m − 1) of its square, and putting one in costs
    # m/(m + 1) of it. The last point of a cluster stays.
    leaving = np.divide(sizes, sizes - 1, out=np.zeros(len(sizes)), where=sizes > 1)
    saved = costs[own] * leaving[now.labels]
    costs *= sizes / (sizes + 1)
    costs[own] = math.inf
    targets = costs.argmin(axis=1)
    gains = saved - costs[own[0], targets]
    gainers = np.flatnonzero(gains > 0)
    touched: set[int] = set()
    for i in gainers[np.argsort(-gains[gainers], kind="stable")]:
        home, target = now.labels[i], targets[i]
        if touched.isdisjoint((home, target)):
            touched.update((home, target))
            means[home] -= (points[i] - means[home]) / (sizes[home] - 1)
            means[target] += (points[i] - means[target]) / (sizes[target] + 1)
    return means if touched else None
