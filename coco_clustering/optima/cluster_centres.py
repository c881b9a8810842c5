"""The best centres of many overlapping clusters at once, each centre within a box of its own."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from coco_clustering.optima.allowance import Allowance
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.objective import Objective

Members = NDArray[np.bool_]  # a row for each cluster, and a column for each point

_MOST_STEPS = 300
_CONVERGED = 1e-13  # a step that gains less than this share of a cluster's cost is the last


def best_centres(
    objective: Objective,
    members: Members,
    starts: Floats,
    lows: Floats,
    highs: Floats,
    allowance: Allowance,
) -> Floats:
    """`starts` are places near the answers, from which an iteration may set out."""
    middle = objective.points.mean(axis=0)  # sums of data far from the origin would lose digits
    points = objective.points - middle
    sizes = np.maximum(np.count_nonzero(members, axis=1), 1)
    means = members.astype(float) @ points / sizes[:, None]
    if objective.criterion.centre_is_mean:
        return np.asarray(np.clip(middle + means, lows, highs))
    # The iteration would be stuck if it started on a point, so it starts a little towards the mean.
    starts = 0.999 * (starts - middle) + 0.001 * means
    medians = _medians(points, members, starts, lows - middle, highs - middle, allowance)
    return np.asarray(np.clip(middle + medians, lows, highs))


def _medians(
    points: Floats,
    members: Members,
    starts: Floats,
    lows: Floats,
    highs: Floats,
    allowance: Allowance,
) -> Floats:
    """Weiszfeld's iteration. A centre that is not converged would give a slack constraint."""
    centres = np.clip(starts, lows, highs)
    tiny = 1e-15 * np.abs(points).max()
    moving = np.flatnonzero(members.any(axis=1))
    for _ in range(_MOST_STEPS):
        if not len(moving):
            break
        allowance.spend(len(moving) * len(points) * (16 + points.shape[1]) + 1e5)
        distances = cdist(centres[moving], points)
        costs = np.einsum("ij,ij->i", distances, members[moving])
        weights = members[moving] / (distances + tiny)
        totals = weights.sum(axis=1)
        moved = np.clip(weights @ points / totals[:, None], lows[moving], highs[moving])
        gains = totals * ((moved - centres[moving]) ** 2).sum(axis=1)
        centres[moving] = moved
        moving = moving[gains > _CONVERGED * costs]

    # Towards a median that is one of the points, the iteration only creeps. So try that point.
    distances = cdist(centres, points)
    nearest = np.clip(points[np.where(members, distances, np.inf).argmin(axis=1)], lows, highs)
    is_better = ((cdist(nearest, points) - distances) * members).sum(axis=1) < 0
    return np.where(is_better[:, None], nearest, centres)
