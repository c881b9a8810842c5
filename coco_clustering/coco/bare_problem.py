"""A clustering problem with the interface of cocoex's `BareProblem`."""

import cocoex
import numpy as np
from numpy.typing import ArrayLike

from coco_clustering.coco.likeness import PassesFor
from coco_clustering.coco.suite import Suite
from coco_clustering.problems.catalogue import optimum
from coco_clustering.problems.definition import Floats


class BareProblem(PassesFor):
    """It cannot be observed, and it tells its optimum."""

    _genuine = cocoex.BareProblem

    def __init__(self, suite_name: str, function: int, dimension: int, instance: int) -> None:
        self.suite_name, self.function = suite_name, function
        self.dimension, self.instance = dimension, instance
        suite = Suite(suite_name, {"instances": instance})
        problem = suite.get_problem_by_function_dimension_instance(function, dimension, instance)
        self.id, self.is_tainted, self._problem = problem.id, False, problem
        self._optimum = optimum(problem.dataset, problem.k, suite_name, instance)

    def __call__(self, x: ArrayLike) -> float | Floats:
        return self._problem.evaluate_many(x) if np.ndim(x) == 2 else self._problem(x)

    def best_value(self) -> float:
        return self._optimum.value

    def best_parameter(self) -> Floats:
        self.is_tainted = True
        return self._optimum.centres.flatten()

    def __str__(self) -> str:
        return str(self.id)
