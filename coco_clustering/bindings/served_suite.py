"""A suite as COCO's C interface sees it: by indices that ignore the suite's options.

COCO numbers every pair of a function and a dimension. A clustering suite has only some of the
pairs, and numbers only those, as `Problem.index` does.
"""

from collections.abc import Sequence

from coco_clustering.coco.problem import Problem
from coco_clustering.coco.suite import Suite, unfiltered
from coco_clustering.errors import InputError


class ServedSuite:
    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        specs, self._instances = unfiltered(suite)
        self._pairs = [(spec.dataset.function, spec.dimension) for spec in specs]
        self._functions = sorted({function for function, _ in self._pairs})
        self._dimensions = sorted({dimension for _, dimension in self._pairs})
        self.size = len(self._pairs) * len(self._instances)
        self.selected = suite.indices  # of the problems that the options select
        self._positions = {index: position for position, index in enumerate(self.selected)}

    def problem_at(self, index: int) -> Problem | None:
        if index not in self._positions:
            return None
        return self._suite.get_problem(self._positions[index])

    def problem_with(self, function: int, dimension: int, instance: int) -> Problem | None:
        for index in self._positions:
            pair, place = divmod(index, len(self._instances))
            if self._pairs[pair] == (function, dimension) and self._instances[place] == instance:
                return self.problem_at(index)
        return None

    def function_at(self, index: int) -> int:
        return self._number_at(index, self._functions, "function")

    def dimension_at(self, index: int) -> int:
        return self._number_at(index, self._dimensions, "dimension")

    def instance_at(self, index: int) -> int:
        return self._number_at(index, self._instances, "instance")

    def _number_at(self, index: int, numbers: Sequence[int], what: str) -> int:
        """As in COCO, it is 0 if the suite's options left it out."""
        _check(index, len(numbers), what)
        axis = ("function", "dimension", "instance").index(what)
        is_selected = any(self.decode(selected)[axis] == index for selected in self._positions)
        return numbers[index] if is_selected else 0

    def encode(self, function_index: int, dimension_index: int, instance_index: int) -> int:
        """The problem's index; or `size`, which is no problem's, if the suite lacks the pair."""
        _check(function_index, len(self._functions), "function")
        _check(dimension_index, len(self._dimensions), "dimension")
        _check(instance_index, len(self._instances), "instance")
        pair = self._functions[function_index], self._dimensions[dimension_index]
        if pair not in self._pairs:
            return self.size
        return self._pairs.index(pair) * len(self._instances) + instance_index

    def decode(self, index: int) -> tuple[int, int, int]:
        """The indices of the problem's function, dimension and instance."""
        _check(index, self.size, "problem")
        pair, instance_index = divmod(index, len(self._instances))
        function, dimension = self._pairs[pair]
        return self._functions.index(function), self._dimensions.index(dimension), instance_index


def _check(index: int, count: int, what: str) -> None:
    if index >= count:
        raise InputError(f"The {what} index {index} is out of range. Choose from 0-{count - 1}.")
