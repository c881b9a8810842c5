"""Time and memory with ten times the points: an evaluation, and an iteration of the search."""

import timeit
import tracemalloc

import numpy as np

from coco_clustering.problems.objective import Objective

D, K = 4, 10
WORK = {
    "an evaluation": lambda objective, centres: objective.many(centres.reshape(1, -1)),
    "an iteration of the search": lambda objective, centres: objective.assign(centres),
}


def measure(work, n):
    """The best time, and the peak memory with the points and the kernel's copy of them."""
    tracemalloc.start()
    points = np.random.default_rng(0).normal(size=(n, D))
    objective, centres = Objective(points), points[:K].copy()
    work(objective, centres)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([min(timeit.repeat(lambda: work(objective, centres), number=20)), peak])


if __name__ == "__main__":
    measure(WORK["an evaluation"], 100)  # the imports that NumPy puts off are not the points' cost
    for name, work in WORK.items():
        time, memory = measure(work, 100_000) / measure(work, 10_000)
        print(f"100,000 / 10,000 points, {name}: time × {time:.1f}, memory × {memory:.1f} (10, 10)")
