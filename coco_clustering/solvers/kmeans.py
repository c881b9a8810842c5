"""Lloyd's k-means. It reads the data, so it is not a black-box solver.

Each pass over the data gives every point to its nearest centre, and moves the centres. For a sum
of squares, a centre goes to its cluster's mean. For a sum of distances, it takes one step towards
its cluster's geometric median, and the passes go on until every centre has arrived.
"""

import numpy as np

from coco_clustering.coco.problem import Problem
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.objective import Objective
from coco_clustering.problems.seeding import spread_centres
from coco_clustering.solvers.protocol import criterion_of


def kmeans(problem: Problem, budget: int, rng: np.random.Generator) -> None:
    points = problem.points
    _lloyd(problem, points[rng.choice(len(points), problem.k, replace=False)])


def kmeans_plus_plus(problem: Problem, budget: int, rng: np.random.Generator) -> None:
    centres = spread_centres(problem.points, problem.k, rng, criterion=criterion_of(problem))
    problem(centres.ravel())  # seeding makes k passes with one centre, which costs as much
    _lloyd(problem, centres)


def _lloyd(problem: Problem, centres: Floats) -> None:
    """One evaluation for each pass over the data, until no centre moves."""
    objective = Objective(problem.points, criterion_of(problem))
    while True:
        problem(centres.ravel())
        moved = objective.step(centres, objective.assign(centres))
        if (moved == centres).all():
            return
        centres = moved
