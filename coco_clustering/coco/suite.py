"""A suite of clustering problems with the interface of cocoex's `Suite`."""

import operator
import os
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, NoReturn

import cocoex
from cocoex.exceptions import NoSuchProblemException

from coco_clustering import defaults
from coco_clustering.arguments import whole_number
from coco_clustering.coco import filters
from coco_clustering.coco.likeness import PassesFor
from coco_clustering.coco.open_trial import OpenTrial
from coco_clustering.coco.options import Options, as_text
from coco_clustering.coco.problem import Problem, abandon, problem_id, problem_name
from coco_clustering.errors import InputError
from coco_clustering.files import StrPath
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.specs import ProblemSpec


class Suite(PassesFor):
    """The problems by dimension, then dataset, then instance.

    Iterating frees each problem when it moves on. `suite[i]` gives a fresh one that you free.

    Args:
        suite_name: A shipped suite, such as "clustering", or the path of a suite file.
        suite_instance: cocoex's, as a string or a dict: `instances` or `year`.
        suite_options: Likewise: `datasets` and `k`, and COCO's `dimensions`, `function_indices`,
            `dimension_indices` and `instance_indices`. A problem must pass them all.

    Example:
        >>> [p.k for p in Suite("clustering", "instances: 1", "dimensions: 12")]
        [3, 6, 4]
        >>> len(Suite("clustering", "instances: 1", "datasets: iris,ruspini k: 2-4"))
        6
    """

    _genuine = cocoex.Suite
    # These hide the read-only members of cocoex's class from a subclass of both.
    name = instance = options = ""
    current_problem: Problem | None = None

    def __init__(
        self,
        suite_name: StrPath = defaults.SUITE,
        suite_instance: Options = "",
        suite_options: Options = "",
    ) -> None:
        self.name = os.fsdecode(suite_name)
        self.instance, self.options = as_text(suite_instance), as_text(suite_options)
        try:
            self._suite = load_suite(self.name)
        except InputError as error:
            raise filters.NoSuchSuite(str(error), self.name) from None
        specs = sorted(self._suite.problems, key=lambda p: (p.dimension, p.dataset.function))
        instances = filters.instances(suite_instance)
        chosen = filters.filtered(specs, len(instances), suite_options)
        self._entries: list[tuple[ProblemSpec, int, int]] = [
            (specs[p], instances[i], p * len(instances) + i) for p, i in product(*chosen)
        ]
        self._unfiltered = specs, instances
        self._freed = False
        self._position: int | None = None

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Problem]:
        self.reset()
        while (problem := self.next_problem()) is not None:
            yield problem

    def reset(self) -> None:
        """Free the current problem and go back to the start."""
        self._free_current(abandon)
        self._position = None

    def next_problem(self, observer: Any = None) -> Problem | None:
        """Free the current problem and return the next, or None after the last."""
        self._free_current()
        self._position = 0 if self._position is None else min(self._position + 1, len(self))
        if self._position < len(self):
            self.current_problem = self.get_problem(self._position, observer)
        return self.current_problem

    def _free_current(self, free: Callable[[Problem], None] = Problem.free) -> None:
        problem, self.current_problem = self.current_problem, None
        if problem is not None:
            free(problem)

    @property
    def current_index(self) -> int | None:
        return self._position

    def get_problem(self, id: int | str, observer: Any = None) -> Problem:
        """A fresh problem, by its position or its id. The caller frees it."""
        if self._freed:
            raise InputError("This suite was freed. Make a new one.")
        try:
            position = self.ids().index(id) if isinstance(id, str) else operator.index(id)
        except (ValueError, TypeError):
            raise InputError(f"{id!r} is neither a position nor one of suite.ids().") from None
        if not -len(self) <= position < len(self):
            raise NoSuchProblemException(self.name, id)
        spec, instance, index = self._entries[position]
        return Problem(self._suite, OpenTrial(spec, instance), index).observe_with(observer)

    def __getitem__(self, key: int | str) -> Problem:
        return self.get_problem(key)

    def get_problem_by_function_dimension_instance(
        self, function: int, dimension: int, instance: int, observer: Any = None
    ) -> Problem:
        for position, (spec, number, _) in enumerate(self._entries):
            if (spec.dataset.function, spec.dimension, number) == (function, dimension, instance):
                return self.get_problem(position, observer)
        raise NoSuchProblemException(self.name, f"f{function}, {dimension}-D, instance {instance}")

    def ids(self, *id_snippets: str, get_problem: bool = False, verbose: bool = False) -> Any:
        """The ids that contain every snippet or, with `get_problem`, the first such problem."""
        every = (problem_id(spec, instance) for spec, instance, _ in self._entries)
        found = {i: id for i, id in enumerate(every) if all(part in id for part in id_snippets)}
        if verbose:
            print("".join(f"  id={id}, index={i}\n" for i, id in found.items()), end="")
        if not get_problem:
            return list(found.values())
        if not found:
            raise NoSuchProblemException(self.name, ", ".join(id_snippets))
        return self.get_problem(min(found))

    def find_problem_ids(self, *args: object, **kwargs: object) -> NoReturn:
        raise NotImplementedError("As in cocoex, use ids() instead.")

    @property
    def dimensions(self) -> list[int]:
        return sorted({spec.dimension for spec, _, _ in self._entries})

    @property
    def number_of_objectives(self) -> list[int]:
        return [1]

    @property
    def indices(self) -> list[int]:
        return [index for _, _, index in self._entries]

    @property
    def problem_names(self) -> list[str]:
        return [problem_name(spec, instance) for spec, instance, _ in self._entries]

    @property
    def info(self) -> str:
        low, high = self.dimensions[0], self.dimensions[-1]
        span = f"dimension {low}" if low == high else f"dimensions {low}={high}"
        noun = "problems" if len(self) > 1 else "problem"
        return f"{self!r} with {len(self)} {noun} in {span}"

    def __str__(self) -> str:
        return self.info

    def __repr__(self) -> str:
        return f'Suite("{self.name}", "{self.instance}", "{self.options}")'

    def free(self) -> None:
        """Hand out no more problems. Those that are held stay usable."""
        self._freed, self.current_problem = True, None

    def __getstate__(self) -> dict[str, Any]:
        # An open trial belongs to the process that began it.
        return {**vars(self), "current_problem": None}


def get_problem(
    dataset: str, k: int, suite: StrPath = defaults.SUITE, instance: int = 1
) -> Problem:
    """A fresh problem, by its dataset's name and its k.

    Args:
        dataset: The dataset's name.
        k: The number of centres.
        suite: A shipped suite's name, or the path of a suite file.
        instance: The instance, which fixes the starting point.

    Example:
        >>> get_problem("iris", k=3).dimension
        12
    """
    if not isinstance(dataset, str):
        raise InputError(f'Give the dataset by its name, such as "iris", not {dataset!r}.')
    instances = {"instances": whole_number(instance, "The instance")}
    found = Suite(suite, instances, {"datasets": dataset, "k": whole_number(k, "k")})
    if len(found) > 1:
        raise InputError(f"{dataset!r} names several datasets. For several problems, use a Suite.")
    return found[0]


def unfiltered(suite: Suite) -> tuple[list[ProblemSpec], list[int]]:
    """The problems and instances before `suite_options`. A problem's `index` counts their pairs."""
    return suite._unfiltered
