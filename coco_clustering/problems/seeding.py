"""k-means++ seeding (Arthur and Vassilvitskii, 2007), for the solver and the search alike."""

import numpy as np

from coco_clustering.problems.criteria import SQUARES, Criterion
from coco_clustering.problems.definition import Floats, Labels, squared_distances


def spread_centres(
    points: Floats, k: int, rng: np.random.Generator, tries: int = 1, criterion: Criterion = SQUARES
) -> Floats:
    """k of the points, each drawn in proportion to what it adds to f with those before it.

    With several `tries`, each centre is the best of that many draws.
    """

    def terms(rows: list[int] | Labels) -> Floats:
        return criterion.of_squares(squared_distances(points, points[rows]))

    chosen = [int(rng.integers(len(points)))]
    least = terms(chosen)[0]
    for _ in range(k - 1):
        running = least.cumsum()
        draws = running.searchsorted(rng.random(tries) * running[-1], side="right")
        draws = np.minimum(draws, len(points) - 1)
        options = np.minimum(least, terms(draws))
        best = options.sum(axis=1).argmin()
        chosen.append(int(draws[best]))
        least = options[best]
    return points[chosen]
