"""Solvers through SciPy: the paper's Nelder-Mead, and `scipy:METHOD`."""

import numpy as np
from scipy import optimize

from coco_clustering.coco.problem import Problem
from coco_clustering.problems.definition import Floats
from coco_clustering.solvers.protocol import tolerance, x_tolerance


def nelder_mead(problem: Problem, budget: int, rng: np.random.Generator) -> None:
    start = problem.initial_solution
    # The tolerance needs f at the start; SciPy asks for that value first, and gets it free.
    paid_for = [problem(start)]
    options = {
        "xatol": x_tolerance(1e-10, problem),
        "fatol": tolerance(1e-10, paid_for[0]),
        "maxfev": budget,
    }

    def f(x: Floats) -> float:
        return paid_for.pop() if paid_for else problem(x)

    optimize.minimize(f, start, method="Nelder-Mead", options=options)


def scipy_method(problem: Problem, budget: int, rng: np.random.Generator, method: str) -> None:
    """SciPy's defaults, but for the limits on effort, which give way to the budget."""
    start = problem.initial_solution
    box = optimize.Bounds(problem.lower_bounds, problem.upper_bounds)
    if method in ("differential_evolution", "dual_annealing"):
        limit = {"maxiter" if method == "differential_evolution" else "maxfun": budget}
        getattr(optimize, method)(problem, box, x0=start, seed=rng, **limit)
    elif method == "direct":
        _direct(problem, box, budget)
    else:
        options: dict[str, float] = {"maxfun" if method == "TNC" else "maxiter": budget}
        width = float(box.ub[0] - box.lb[0])
        if method == "L-BFGS-B":
            options["maxfun"] = budget
        elif method == "COBYLA":  # its first steps are 1 unit long, whatever the scale
            options = {"maxiter": max(budget, problem.dimension + 2), "rhobeg": width / 10}
            options["tol"] = 1e-8 * width
        elif method == "COBYQA":
            options |= {"maxfev": budget, "initial_tr_radius": width / 10}
            options["final_tr_radius"] = 1e-8 * width
        optimize.minimize(problem, start, method=method, options=options)


def _direct(problem: Problem, box: optimize.Bounds, budget: int) -> None:
    """DIRECT's C code does not pass an exception on cleanly, so it is raised afterwards."""
    errors: list[BaseException] = []

    def f(x: Floats) -> float:
        if not errors:
            try:
                return problem(x)
            except BaseException as error:
                errors.append(error)
        return problem.best_observed_fvalue1

    optimize.direct(f, box, maxfun=budget, maxiter=max(budget, 1000))
    if errors:
        raise errors[0]
