"""The textbook particle swarm, through NiaPy, which is an optional dependency.

Every particle is drawn to its own best place and to the best place of the whole swarm.
"""

import logging
import math
from numbers import Real
from typing import Any

import numpy as np

from coco_clustering.arguments import positive, whole_number
from coco_clustering.coco.problem import Problem
from coco_clustering.errors import InputError
from coco_clustering.problems.definition import Floats
from coco_clustering.solvers.built_in import SWARM
from coco_clustering.solvers.parameters import Parameters, require_known

# Importing NiaPy calls logging.basicConfig(), after which the user's own call would do nothing.
# NiaPy's call does nothing instead, if the root logger has a handler at the time.
_placeholder = logging.NullHandler()
logging.root.addHandler(_placeholder)
try:
    from niapy.algorithms.basic import ParticleSwarmAlgorithm  # type: ignore[import-untyped]
    from niapy.problems import Problem as NiaProblem  # type: ignore[import-untyped]
    from niapy.task import Task  # type: ignore[import-untyped]
    from niapy.util.repair import limit  # type: ignore[import-untyped]
finally:
    logging.root.removeHandler(_placeholder)


def check(name: str, given: Parameters) -> None:
    require_known(name, given, SWARM)
    settings = SWARM | given
    whole_number(settings["population_size"], "population_size", least=2)
    positive(settings["max_velocity"], "max_velocity, a share of the box's width,")
    for key in ("w", "c1", "c2"):
        value = settings[key]
        if not isinstance(value, Real) or not math.isfinite(value):
            raise InputError(f"{key} must be a finite number, not {value!r}.")


def particle_swarm(problem: Problem, budget: int, rng: np.random.Generator, **given: Any) -> None:
    """The swarm starts uniformly in the box, stays inside it, and flies until the budget ends."""
    settings = SWARM | given
    lower, upper = problem.lower_bounds, problem.upper_bounds
    fastest = settings["max_velocity"] * (upper - lower)

    class Swarmed(NiaProblem):  # type: ignore[misc]
        def _evaluate(self, x: Floats) -> float:
            return problem(x)

    def first_places(task: Any, population_size: int, **unused: object) -> tuple[Floats, Floats]:
        places = rng.uniform(lower, upper, (population_size, problem.dimension))
        places[0] = problem.initial_solution
        return places, np.array([task.eval(place) for place in places])

    swarm = ParticleSwarmAlgorithm(
        population_size=int(settings["population_size"]),
        w=settings["w"],
        c1=settings["c1"],
        c2=settings["c2"],
        min_velocity=-fastest,
        max_velocity=fastest,
        repair=limit,  # NiaPy's default wraps a velocity that is too large around
        initialization_function=first_places,
        seed=rng,
    )
    swarm.run(Task(Swarmed(problem.dimension, lower, upper), max_evals=budget))
    if swarm.exception is not None:  # outside the main thread and process, NiaPy only stores it
        raise swarm.exception
