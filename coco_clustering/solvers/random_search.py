"""Uniform random search in the box."""

import numpy as np

from coco_clustering.coco.problem import Problem

_BATCH = 1000


def random_search(problem: Problem, budget: int, rng: np.random.Generator) -> None:
    lower, upper = problem.lower_bounds, problem.upper_bounds
    for done in range(0, budget, _BATCH):
        unit = rng.random((min(_BATCH, budget - done), problem.dimension))
        problem.evaluate_many(lower + (upper - lower) * unit)
