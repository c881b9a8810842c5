"""CMA-ES and its restart variants, through pycma."""

import warnings
from typing import Any

import numpy as np

from coco_clustering.arguments import positive, whole_number
from coco_clustering.coco.problem import Problem
from coco_clustering.errors import InputError, unknown
from coco_clustering.problems.definition import Floats
from coco_clustering.solvers.parameters import Parameters, require_kinds, require_known
from coco_clustering.solvers.protocol import tolerance, x_tolerance

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # pycma's notes about optional plotting
    import cma

SIGMA = 1 / 3  # of each coordinate's width in the box; docs/paper.md says why
_STARTS = ("uniform", "middle")


def check(name: str, given: Parameters, **preset: object) -> None:
    options = sorted(cma.CMAOptions.defaults())
    require_known(name, given, ["sigma", "start", "restarts", "bipop", *options])
    positive(given.get("sigma", SIGMA), "sigma, a share of the box's width,")
    if given.get("start", _STARTS[0]) not in _STARTS:
        raise unknown("start", given["start"], _STARTS)
    require_kinds(name, given, {"bipop": False})
    in_effect = preset | given
    restarts = whole_number(in_effect.get("restarts", 0), "restarts", least=0)
    if in_effect.get("bipop") and not restarts:
        raise InputError(f"bipop of {name} would have no effect without restarts. Give restarts=9.")
    if "seed" in given:  # pycma takes 0 and None as "seed from the clock"
        whole_number(given["seed"], "pycma's seed, if a trial is to be repeatable,")
    for key in given.keys() & options:
        if isinstance(given[key], str):  # pycma would run it as code
            raise InputError(
                f"pycma's option {key} takes a number here, not the text {given[key]!r}."
            )
    for key in given.keys() & {"popsize", "CMA_mu"}:  # pycma would round them down in silence
        if (key, given[key]) != ("CMA_mu", None):  # which is its default
            whole_number(given[key], f"{key} of {name}")


def cma_es(
    problem: Problem,
    budget: int,
    rng: np.random.Generator,
    sigma: float = SIGMA,
    start: str = _STARTS[0],
    restarts: int = 0,
    bipop: bool = False,
    **options: object,
) -> None:
    lower, upper = problem.lower_bounds, problem.upper_bounds
    widths = upper - lower
    # pycma takes one step size, and a factor on it for each coordinate where they differ.
    scaling = {"CMA_stds": widths / widths.max()} if np.ptp(widths) else {}
    started = False

    def first_mean() -> Floats:
        nonlocal started
        if started:
            problem.signal_restart()
        is_restart, started = started, True
        if start == "middle":
            return (lower + upper) / 2
        return rng.uniform(lower, upper) if is_restart else problem.initial_solution

    def follow_f(es: Any) -> None:
        for key, wanted in (("tolfun", 1e-11), ("tolfunhist", 1e-12)):
            if key not in options:
                es.opts[key] = tolerance(wanted, es.fit.fit[0])

    cma.fmin2(
        None,
        first_mean,
        sigma * widths.max(),
        {
            "seed": int(rng.integers(1, 2**31)),  # pycma takes 0 as "seed from the clock"
            "tolx": x_tolerance(1e-11, problem),
            "verbose": -10,  # also keeps it from reading a file of options
            "verb_log": 0,
            "verb_disp": 0,
            **scaling,
            **options,
        },
        parallel_objective=lambda solutions: problem.evaluate_many(solutions).tolist(),
        restarts=restarts,
        bipop=bipop,
        callback=follow_f,
    )
