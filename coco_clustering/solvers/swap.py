"""A solver made for this problem: it knows that x is k centres, and sees only values of f.

While no point changes its centre, a sum of squares is a separable quadratic whose curvature at
each centre is twice the weight of its points. So finite differences give Lloyd's step and show idle
centres. For a sum of distances, they give Weiszfeld's step in the same way. The search around that
descent moves a centre or two beside another, and keeps what is better.
"""

import math
from typing import NamedTuple

import numpy as np

from coco_clustering.coco.problem import Problem
from coco_clustering.problems.criteria import DISTANCES, SQUARES
from coco_clustering.problems.definition import Floats
from coco_clustering.solvers.protocol import criterion_of

_H = 1e-5  # the step of the differences, as a share of the box's greatest width
_MOST_RESIZINGS = 20  # of one step, each by a factor of 2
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
        tried = _descend(problem, _moved(best, criterion_of(problem).exponent, rng), best.f)
        best, fruitless = (tried, 0) if tried.f < best.f * _GAIN else (best, fruitless + 1)


def _moved(state: _State, exponent: int, rng: np.random.Generator) -> Floats:
    centres, (k, d) = state.centres.copy(), state.centres.shape
    # The typical distance of the points from their centres, in each coordinate.
    spread = math.sqrt(exponent * state.f / state.curvatures.sum() / d)
    moving = np.flatnonzero(state.curvatures == 0)
    if not len(moving):
        if k == 1 or rng.random() < _JITTER:
            return centres + spread * rng.random() * rng.normal(size=(k, d))
        moving = rng.choice(k, min(k - 1, rng.integers(1, 3)), replace=False)
    hosts = rng.choice(np.setdiff1d(np.arange(k), moving), len(moving))
    centres[moving] = centres[hosts] + spread * rng.normal(size=(len(moving), d))
    return centres


def _descend(problem: Problem, centres: Floats, rival: float) -> _State:
    step = _STEPS[criterion_of(problem).summed]
    f, steps = problem(centres.ravel()), 0
    while True:
        after, stepped, curvatures = step(problem, centres, f)
        steps += 1
        if not after < f * _GAIN:
            return _State(f, centres, curvatures)
        f, centres = after, stepped
        if steps >= _FIRST_STEPS and f > rival * _PROMISING:
            return _State(f, centres, curvatures)


def _lloyd_step(problem: Problem, centres: Floats, f: float) -> _State:
    """Newton's step, from n forward differences and one backward difference for each centre."""
    (k, d), n = centres.shape, centres.size
    h = _difference_step(problem)
    steps = h * np.eye(n)
    rises = problem.evaluate_many(centres.ravel() + np.vstack([steps, -steps[::d]])) - f
    forward, backward = rises[:n].reshape(k, d), rises[n:]
    # Where a point changes its centre within h, the estimate may be negative, and is of no use.
    curvatures = np.maximum(forward[:, 0] + backward, 0)[:, None] / h**2
    gradient = forward / h - curvatures * h / 2
    shift = np.divide(gradient, curvatures, out=np.zeros((k, d)), where=curvatures > 0)
    stepped = centres - shift
    return _State(problem(stepped.ravel()), stepped, curvatures[:, 0])


def _weiszfeld_step(problem: Problem, centres: Floats, f: float) -> _State:
    """Weiszfeld's step, from 2n central differences, made longer or shorter while that pays.

    That step is the gradient divided by Σ 1/r, where r is the distance of each of the centre's
    points. The second derivatives along the d axes add up to d − 1 times that sum.
    """
    (k, d), h = centres.shape, _difference_step(problem)
    steps = h * np.eye(centres.size)
    rises = problem.evaluate_many(centres.ravel() + np.vstack([steps, -steps])) - f
    forward, backward = rises.reshape(2, k, d)
    gradient = (forward - backward) / (2 * h)
    curvatures = (forward + backward).sum(axis=1) / h**2 / max(d - 1, 1)
    # On a line there is no curvature to see. This keeps a step within the width of the box.
    curvatures = np.maximum(curvatures, np.linalg.norm(gradient, axis=1) * _H / h)
    busy = curvatures[:, None] > 0
    shift = np.divide(gradient, curvatures[:, None], out=np.zeros((k, d)), where=busy)

    best = problem((centres - shift).ravel())
    factor = 2.0 if best < f else 0.5
    for _ in range(_MOST_RESIZINGS):
        tried = problem((centres - factor * shift).ravel())
        if not tried < best:
            break
        best, shift = tried, factor * shift
    return _State(best, centres - shift, curvatures)


_STEPS = {SQUARES: _lloyd_step, DISTANCES: _weiszfeld_step}


def _difference_step(problem: Problem) -> float:
    """The same in every coordinate, because f measures distance alike in every direction."""
    return float(_H * (problem.upper_bounds - problem.lower_bounds).max())
