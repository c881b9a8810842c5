"""mealpy's grey wolf optimiser as a solver."""

from mealpy import GWO, FloatVar


def grey_wolves(problem, budget, rng, pack=30):
    bounds = FloatVar(lb=problem.lower_bounds, ub=problem.upper_bounds)
    task = {"obj_func": problem, "bounds": bounds, "minmax": "min", "log_to": None}
    # Its steps shrink with the epochs, so these must fit the budget. mealpy takes 1 to 100,000.
    epochs = min(max(budget // pack, 1), 100_000)
    GWO.OriginalGWO(epoch=epochs, pop_size=pack).solve(task, seed=int(rng.integers(2**31)))
