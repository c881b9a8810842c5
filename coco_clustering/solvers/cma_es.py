"""CMA-ES and its restart variants, through pycma."""

import warnings
from typing import Any

import numpy as np

from coco_clustering.coco.problem import Problem
from coco_clustering.problems.definition import Floats
from coco_clustering.solvers.protocol import signal_restart, tolerance, x_tolerance

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # pycma's notes about optional plotting
    import cma

SIGMA = 1 / 3  # of the box's width; docs/paper.md says why


def cma_es(
    problem: Problem,
    budget: int,
    rng: np.random.Generator,
    sigma: float = SIGMA,
    restarts: int = 0,
    bipop: bool = False,
    **options: int,
) -> None:
    lower, upper = problem.lower_bounds, problem.upper_bounds
    started = False

    def start() -> Floats:
        nonlocal started
        if started:
            signal_restart(problem)
            return rng.uniform(lower, upper)
        started = True
        return problem.initial_solution

    def follow_f(es: Any) -> None:
        es.opts["tolfun"] = tolerance(1e-11, es.fit.fit[0])
        es.opts["tolfunhist"] = tolerance(1e-12, es.fit.fit[0])

    cma.fmin2(
        None,
        start,
        sigma * (upper[0] - lower[0]),
        {
            "seed": int(rng.integers(1, 2**31)),  # pycma takes 0 as "seed from the clock"
            "tolx": x_tolerance(1e-11, problem),
            "verbose": -10,  # also keeps it from reading a file of options
            "verb_log": 0,
            "verb_disp": 0,
            **options,
        },
        parallel_objective=lambda solutions: problem.evaluate_many(solutions).tolist(),
        restarts=restarts,
        bipop=bipop,
        callback=follow_f,
    )
