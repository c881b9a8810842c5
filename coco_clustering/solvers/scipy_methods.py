"""Solvers through SciPy: the paper's Nelder-Mead, and `scipy:METHOD`."""

import inspect
from importlib import import_module
from typing import Any

import numpy as np
from scipy import optimize

from coco_clustering.arguments import whole_number
from coco_clustering.coco.problem import Problem
from coco_clustering.errors import InputError
from coco_clustering.problems.definition import Floats
from coco_clustering.solvers.built_in import GRADIENT_METHODS, RELATIVE_STEP
from coco_clustering.solvers.parameters import Parameters, require_kinds, require_known
from coco_clustering.solvers.protocol import tolerance, x_tolerance

_TRUST_RADIUS = ("COBYLA", "COBYQA")
_GLOBAL = ("differential_evolution", "dual_annealing", "direct")
_SET_BY_THE_RUNNER = {"func", "bounds", "args", "x0", "seed", "rng", "workers", "vectorized"}
_TAKE_TEXT = ("jac", "factorization_method")  # of the options whose default is None
_COUNTS = ("popsize", "maxcor", "maxls")
_OF_MINIMIZE = ("jac", "tol")  # its own keywords; all others are a method's options


# The functions behind `minimize`. Only their signatures say which options a method really has:
# the manual's lists also name its results, and `minimize` ignores what it does not know.
_IMPLEMENTATIONS = {
    "Nelder-Mead": "_minimize_neldermead",
    "L-BFGS-B": "_minimize_lbfgsb",
    "trust-constr": "_minimize_trustregion_constr",
}
_NOT_OPTIONS = {"fun", "grad", "hess", "hessp", "callback", "constraints", "unknown_options"}


def check(name: str, given: Parameters, method: str = "Nelder-Mead") -> None:
    """Refuse a parameter that SciPy would ignore, or would read as something else."""
    if method in _GLOBAL:
        function = getattr(optimize, method)
    else:
        private = import_module("scipy.optimize._minimize")
        function = getattr(private, _IMPLEMENTATIONS.get(method, f"_minimize_{method.lower()}"))
    known = {p.name: p.default for p in inspect.signature(function).parameters.values()}
    if method not in _GLOBAL:
        known["tol"] = 0.0
    if method == "trust-constr":
        known["jac"] = None
    options = set(known) - _SET_BY_THE_RUNNER - _NOT_OPTIONS
    require_known(name, given, sorted(options))
    require_kinds(name, given, known)
    for key, value in given.items():
        if isinstance(value, str) and known[key] is None and key not in _TAKE_TEXT:
            raise InputError(f"{key} of {name} does not take text, and was given {value!r}.")
        if key in _COUNTS:
            whole_number(value, f"{key} of {name}")

    jac = given.get("jac", RELATIVE_STEP)
    if jac not in (None, "2-point", "3-point"):
        raise InputError(f"jac of {name} takes None, '2-point' or '3-point', not {jac!r}.")
    without_effect = {}
    if method in GRADIENT_METHODS and jac is None:
        without_effect["finite_diff_rel_step"] = "with jac=None, steps are absolute. Give eps"
    elif method in GRADIENT_METHODS:
        without_effect["eps"] = "steps are relative. Give finite_diff_rel_step, or add jac=None"
    elif method == "COBYQA":
        without_effect["tol"] = "the final radius is scaled to the box. Give final_tr_radius"
    elif given.get("no_local_search"):
        without_effect["minimizer_kwargs"] = "there is no local search. Drop one of the two"
    for key in without_effect.keys() & given.keys():
        raise InputError(f"{key} of {name} would have no effect: {without_effect[key]}.")


def nelder_mead(problem: Problem, budget: int, rng: np.random.Generator, **given: Any) -> None:
    start = problem.initial_solution
    # The tolerance needs f at the start; SciPy asks for that value first, and gets it free.
    paid_for = [problem(start)]
    options = {"xatol": x_tolerance(1e-10, problem), "fatol": tolerance(1e-10, paid_for[0])}

    def f(x: Floats) -> float:
        return paid_for.pop() if paid_for and (x == start).all() else problem(x)

    if "tol" in given:  # SciPy sets both tolerances from it
        options = {}
    _minimize(f, start, "Nelder-Mead", {"maxfev": budget} | options | given)


def scipy_method(
    problem: Problem, budget: int, rng: np.random.Generator, method: str, **given: Any
) -> None:
    """SciPy's defaults, but that its limits give way to the budget, and steps are relative."""
    start = problem.initial_solution
    box = optimize.Bounds(problem.lower_bounds, problem.upper_bounds)
    local = {"method": "L-BFGS-B", "jac": RELATIVE_STEP, "bounds": box}
    if method == "differential_evolution":
        options = {"maxiter": budget} | given | {"polish": False}
        found = optimize.differential_evolution(problem, box, x0=start, seed=rng, **options)
        if given.get("polish", True):
            optimize.minimize(problem, found.x, **local)
    elif method == "dual_annealing":
        local["options"] = {"maxiter": min(max(6 * problem.dimension, 100), 1000)}  # as SciPy's
        options = {"maxiter": budget, "maxfun": budget, "minimizer_kwargs": local} | given
        optimize.dual_annealing(problem, box, x0=start, seed=rng, **options)
    elif method == "direct":
        if not problem.evaluations:  # it has no randomness, so a restart would repeat it
            limits = {"maxfun": budget, "maxiter": max(budget, 1000), "vol_tol": 0, "len_tol": 0}
            _direct(problem, box, limits | given)
    elif method in _TRUST_RADIUS:
        # Their first steps are equally long in every coordinate, so they work in coordinates in
        # which the box is a cube.
        widths = problem.upper_bounds - problem.lower_bounds
        units = widths / widths.max()
        options = _local_options(problem, budget, method) | given
        _minimize(lambda z: problem(z * units), start / units, method, options)
    else:
        _minimize(problem, start, method, _local_options(problem, budget, method) | given)


def _local_options(problem: Problem, budget: int, method: str) -> dict[str, Any]:
    width = float((problem.upper_bounds - problem.lower_bounds).max())
    options: dict[str, Any] = {"maxfun" if method == "TNC" else "maxiter": budget}
    if method in GRADIENT_METHODS:
        options["jac"] = RELATIVE_STEP
    if method == "L-BFGS-B":
        options["maxfun"] = budget
    elif method == "COBYLA":  # its first steps are 1 unit long, whatever the scale
        options = {"maxiter": max(budget, problem.dimension + 2), "rhobeg": width / 10}
        options["tol"] = 1e-8 * width
    elif method == "COBYQA":
        options |= {"maxfev": budget, "initial_tr_radius": width / 10}
        options["final_tr_radius"] = 1e-8 * width
    return options


def _minimize(f: Any, start: Floats, method: str, options: dict[str, Any]) -> None:
    keywords = {key: options.pop(key) for key in _OF_MINIMIZE if key in options}
    optimize.minimize(f, start, method=method, options=options, **keywords)


def _direct(problem: Problem, box: optimize.Bounds, options: dict[str, Any]) -> None:
    """DIRECT's C code does not pass an exception on cleanly, so it is raised afterwards."""
    errors: list[BaseException] = []

    def f(x: Floats) -> float:
        if not errors:
            try:
                return problem(x)
            except BaseException as error:
                errors.append(error)
        return problem.best_observed_fvalue1

    optimize.direct(f, box, **options)
    if errors:
        raise errors[0]
