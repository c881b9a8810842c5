"""What code that was written for cocoex's classes needs of ours, beyond their members.

Importing this module changes two of cocoex's classes, for our problems alone. That cannot wait for
`register()`. A script that uses our `Suite` without registering would get batches with no noise
from a `Noisifier`, and the restarts of an `ExperimentRepeater` would be read as short trials.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from cocoex.noiser import Noisifier
from cocoex.utilities import ExperimentRepeater
from numpy.typing import ArrayLike

from coco_clustering.problems.definition import Floats


class PassesFor:
    """`isinstance` takes it for cocoex's class `_genuine`.

    A true subclass would get past the checks of cocoex's C code too, and crash it.
    """

    _genuine: type

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return self._genuine if "_genuine" in vars(type(self)) else type(self)

    def __dir__(self) -> list[str]:
        return [*dir(type(self)), *vars(self)]

    def __reduce__(self) -> tuple[Any, ...]:
        return object.__new__, (type(self),), self.__getstate__()


def _noisy_batches(noisifier: Any) -> Callable[[ArrayLike], Floats]:
    """cocoex's wrapper passes unknown names on to the problem, whose batches have no noise."""
    if not hasattr(noisifier._problem, "evaluate_many"):
        raise AttributeError("evaluate_many")
    return lambda X: np.array([noisifier(x) for x in np.asarray(X, float)])


_genuine_track = ExperimentRepeater.track


@functools.wraps(_genuine_track)
def _track(repeater: Any, problem: Any) -> None:
    _genuine_track(repeater, problem)
    if hasattr(problem, "_record_repeater_budget"):  # ours, perhaps inside a Noisifier
        problem._record_repeater_budget(repeater.budget_from_dimension(problem))


Noisifier.evaluate_many = property(_noisy_batches)
ExperimentRepeater.track = _track
