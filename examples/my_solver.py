# my_solver.py
def hill_climb(problem, budget, rng, step=0.2):
    widths = problem.upper_bounds - problem.lower_bounds
    x = problem.initial_solution
    f = problem(x)
    while step > 1e-7:  # the runner ends this loop when the budget is spent
        y = x + step * widths * rng.normal(size=problem.dimension)
        g = problem(y)
        if g < f:
            x, f, step = y, g, step * 1.5
        else:
            step = step * 0.9
