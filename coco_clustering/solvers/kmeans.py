"""Lloyd's k-means. It reads the data, so it is not a black-box solver."""

import numpy as np

from coco_clustering.coco.problem import Problem
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.objective import Objective
from coco_clustering.problems.seeding import spread_centres


def kmeans(problem: Problem, budget: int, rng: np.random.Generator) -> None:
    points = problem.points
    _lloyd(problem, points[rng.choice(len(points), problem.k, replace=False)])


def kmeans_plus_plus(problem: Problem, budget: int, rng: np.random.Generator) -> None:
    centres = spread_centres(problem.points, problem.k, rng)
    problem(centres.ravel())  # seeding makes k passes with one centre, which costs as much
    _lloyd(problem, centres)


def _lloyd(problem: Problem, centres: Floats) -> None:
    """One evaluation for each pass over the data, until no centre moves."""
    objective = Objective(problem.points)
    while True:
        problem(centres.ravel())
        means = objective.assign(centres).means
        if (means == centres).all():
            return
        centres = means
