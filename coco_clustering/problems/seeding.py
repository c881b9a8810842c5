"""k-means++ seeding (Arthur and Vassilvitskii, 2007), for the solver and the search alike."""

import numpy as np

from coco_clustering.problems.definition import Floats, squared_distances


def spread_centres(points: Floats, k: int, rng: np.random.Generator, tries: int = 1) -> Floats:
    """k of the points, each drawn in proportion to its squared distance from those before it.

    With several `tries`, each centre is the best of that many draws.
    """
    chosen = [int(rng.integers(len(points)))]
    least = squared_distances(points, points[chosen])[0]
    for _ in range(k - 1):
        running = least.cumsum()
        draws = running.searchsorted(rng.random(tries) * running[-1], side="right")
        draws = np.minimum(draws, len(points) - 1)
        options = np.minimum(least, squared_distances(points, points[draws]))
        best = options.sum(axis=1).argmin()
        chosen.append(int(draws[best]))
        least = options[best]
    return points[chosen]
