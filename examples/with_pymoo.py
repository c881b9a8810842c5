"""pymoo's genetic algorithm as a solver."""

from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.optimize import minimize
from pymoo.problems.functional import FunctionalProblem


def genetic(problem, budget, rng, population=30, save_history=False):
    lower, upper = problem.lower_bounds, problem.upper_bounds
    task = FunctionalProblem(problem.dimension, problem, xl=lower, xu=upper)
    seed = int(rng.integers(2**31))
    minimize(
        task, GA(pop_size=population), ("n_eval", budget), seed=seed, save_history=save_history
    )
