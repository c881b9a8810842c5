"""A solver that was written for IOHexperimenter, run as it is."""

import ioh
import numpy as np


class OnePlusOne:
    """It knows only IOHexperimenter's problems."""

    def __init__(self, budget):
        self.budget = budget

    def __call__(self, func):
        x, step = np.random.uniform(func.bounds.lb, func.bounds.ub), 1.0
        f = func(x)
        while func.state.evaluations < self.budget:
            y = np.clip(x + step * np.random.normal(size=len(x)), func.bounds.lb, func.bounds.ub)
            g = func(y)
            if g < f:
                x, f, step = y, g, step * 1.5
            else:
                step = step * 0.9


def one_plus_one(problem, budget, rng):
    # IOHexperimenter has one interval for all coordinates, and its solvers expect [-5, 5]. So that
    # interval is stretched over the problem's box. Each trial seeds NumPy's global generator.
    lower, widths = problem.lower_bounds, problem.upper_bounds - problem.lower_bounds

    def f(x):
        return problem(lower + (np.asarray(x) + 5) / 10 * widths)

    OnePlusOne(budget)(ioh.wrap_problem(f, "clustering", dimension=problem.dimension, lb=-5, ub=5))
