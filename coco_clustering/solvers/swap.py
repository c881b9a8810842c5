"""A solver made for this problem: it knows that x is k centres, and sees only values of f.

While no point changes its centre, f is a separable quadratic whose curvature at each centre is
twice the weight of its points. So finite differences give Lloyd's step and show idle centres. The
search around that descent moves a centre or two beside another, and keeps what is better.
"""

import math
from typing import NamedTuple

import numpy as np

from coco_clustering.coco.problem import Problem
from coco_clustering.problems.definition import Floats

_H = 1e-5  # the step of the differences, as a share of the box's width
_FIRST_STEPS, _PROMISING = 3, 1.05  # after so many steps, go on if f is within this of the best
_JITTER = 0.25  # the share of moves that shake every centre
_PATIENCE = 30  # moves without gain, for each centre, before a restart
_GAIN = 1 - 1e-10  # a value must be below this share of another to be better


class _State(NamedTuple):
    f: float
    centres: Floats
    curvatures: Floats  # as the last step found them; 0 at an idle centre


def swap(problem: Problem, budget: int, rng: np.random.Generator) -> None:
    best = _descend(problem, problem.initial_solution.reshape(problem.k, -1), math.inf)
    fruitless = 0
    while fruitless < _PATIENCE * problem.k and best.curvatures.any():
        tried = _descend(problem, _moved(best, rng), best.f)
        best, fruitless = (tried, 0) if tried.f < best.f * _GAIN else (best, fruitless + 1)


def _moved(state: _State, rng: np.random.Generator) -> Floats:
    centres, (k, d) = state.centres.copy(), state.centres.shape
    # The root mean square distance of the points from their centres, in each coordinate.
    spread = math.sqrt(2 * state.f / state.curvatures.sum() / d)
    moving = np.flatnonzero(state.curvatures == 0)
    if not len(moving):
        if k == 1 or rng.random() < _JITTER:
            return centres + spread * rng.random() * rng.normal(size=(k, d))
        moving = rng.choice(k, min(k - 1, rng.integers(1, 3)), replace=False)
    hosts = rng.choice(np.setdiff1d(np.arange(k), moving), len(moving))
    centres[moving] = centres[hosts] + spread * rng.normal(size=(len(moving), d))
    return centres


def _descend(problem: Problem, centres: Floats, rival: float) -> _State:
    f, steps = problem(centres.ravel()), 0
    while True:
        stepped, curvatures = _lloyd_step(problem, centres, f)
        after, steps = problem(stepped.ravel()), steps + 1
        if not after < f * _GAIN:
            return _State(f, centres, curvatures)
        f, centres = after, stepped
        if steps >= _FIRST_STEPS and f > rival * _PROMISING:
            return _State(f, centres, curvatures)


def _lloyd_step(problem: Problem, centres: Floats, f: float) -> tuple[Floats, Floats]:
    """Newton's step, from n forward differences and one backward difference for each centre."""
    (k, d), n = centres.shape, centres.size
    h = _H * (problem.upper_bounds[0] - problem.lower_bounds[0])
    steps = h * np.eye(n)
    rises = problem.evaluate_many(centres.ravel() + np.vstack([steps, -steps[::d]])) - f
    forward, backward = rises[:n].reshape(k, d), rises[n:]
    # Where a point changes its centre within h, the estimate may be negative, and is of no use.
    curvatures = np.maximum(forward[:, 0] + backward, 0)[:, None] / h**2
    gradient = forward / h - curvatures * h / 2
    shift = np.divide(gradient, curvatures, out=np.zeros((k, d)), where=curvatures > 0)
    return centres - shift, curvatures[:, 0]
