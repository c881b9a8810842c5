"""A particle swarm, through pymoo, which is an optional dependency."""

from typing import Any

import numpy as np
from pymoo.algorithms.soo.nonconvex.pso import PSO
from pymoo.core.problem import Problem as PymooProblem
from pymoo.optimize import minimize

from coco_clustering.coco.problem import Problem
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.selection import whole
from coco_clustering.solvers.parameters import Parameters, require_known

_PARTICLES = 25  # pymoo's default
_OPTIONS = (
    "pop_size",
    "w",
    "c1",
    "c2",
    "adaptive",
    "initial_velocity",
    "max_velocity_rate",
    "pertube_best",  # pymoo's spelling
)


def check(name: str, given: Parameters) -> None:
    require_known(name, given, _OPTIONS)
    whole(given.get("pop_size", _PARTICLES), "pop_size", least=2)


def particle_swarm(
    problem: Problem,
    budget: int,
    rng: np.random.Generator,
    pop_size: int = _PARTICLES,
    **options: object,
) -> None:
    """The swarm starts uniformly in the box, stays inside it, and flies until the budget ends."""
    lower, upper = problem.lower_bounds, problem.upper_bounds

    class Swarmed(PymooProblem):  # type: ignore[misc]
        def _evaluate(self, x: Floats, out: dict[str, Any], **unused: object) -> None:
            out["F"] = problem.evaluate_many(x)

    particles = rng.uniform(lower, upper, (int(pop_size), problem.dimension))
    particles[0] = problem.initial_solution
    minimize(
        Swarmed(n_var=problem.dimension, xl=lower, xu=upper),
        PSO(len(particles), sampling=particles, **options),
        ("n_eval", budget),
        seed=int(rng.integers(1, 2**31)),
    )
