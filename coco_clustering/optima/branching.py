"""What a fractional mixture of clusters suggests: a box to split on, or better centres."""

import numpy as np
from scipy.spatial.distance import cdist

from coco_clustering.problems.definition import Floats

_MOST_CORNERS = 120
_LIGHT = 0.02  # a cluster of less weight is noise of the interior-point method


def box_to_split(centres: Floats, weights: Floats) -> tuple[Floats, Floats, int] | None:
    """A box that holds a fractional number of centres, and that number rounded down.

    A centre can slip over a nearby face at little cost, so wide margins are preferred.
    """
    heavy = weights > _LIGHT
    if heavy.sum() < 2:
        return None
    # A light cluster is nearly a copy of a heavy one, and counts with it.
    nearest = cdist(centres, centres[heavy]).argmin(axis=1)
    centres, weights = centres[heavy], np.bincount(nearest, weights, heavy.sum()).astype(float)
    corners = centres[np.argsort(np.abs(weights - 0.5), kind="stable")[:_MOST_CORNERS]]
    first, second = np.triu_indices(len(corners))
    lows = [np.minimum(corners[first], corners[second])]
    highs = [np.maximum(corners[first], corners[second])]
    for along in np.eye(centres.shape[1], dtype=bool):  # all that lies below a plane
        lows.append(np.broadcast_to(centres.min(axis=0), corners.shape))
        highs.append(np.where(along, corners, centres.max(axis=0)))
    low, high = np.vstack(lows), np.vstack(highs)
    outside = np.zeros((len(low), len(centres)))
    for axis, values in enumerate(centres.T):
        beyond = np.maximum(low[:, axis, None] - values, values - high[:, axis, None])
        outside = np.maximum(outside, beyond)
    counts = (outside == 0) @ weights
    margins = outside.min(axis=1, where=outside > 0, initial=np.ptp(centres, axis=0).max())
    scores = np.maximum(np.abs(counts - counts.round()) - 0.1, 0) * margins
    i = scores.argmax()
    if not scores[i] > 0:
        return None
    return low[i] - margins[i] / 2, high[i] + margins[i] / 2, int(counts[i])


def rounded(centres: Floats, weights: Floats, k: int) -> Floats:
    """k of the centres: in turn, the one that is heaviest and farthest from those before."""
    chosen = [int(weights.argmax())]
    least = np.full(len(centres), np.inf)
    for _ in range(k - 1):
        least = np.minimum(least, ((centres - centres[chosen[-1]]) ** 2).sum(axis=1))
        chosen.append(int((weights * least).argmax()))
    return centres[chosen]
