"""The objective on a set of points, by the fastest kernel that is installed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from coco_clustering.errors import InputError
from coco_clustering.problems.criteria import SQUARES, Criterion
from coco_clustering.problems.definition import Floats, Labels, NumpyKernel, NumpyTally

try:
    from coco_clustering.problems import _kernel

    Kernel, Tally, KERNEL_NAME = _kernel.Kernel, _kernel.Tally, f"compiled ({_kernel.PATH})"
except ImportError:
    Kernel, Tally, KERNEL_NAME = NumpyKernel, NumpyTally, "NumPy"  # type: ignore[assignment]


def as_floats(values: ArrayLike, what: str) -> Floats:
    """Any real array-like as the native, aligned, contiguous array that the kernel reads."""
    try:
        given = np.asarray(values)
        if given.dtype.kind in "cmM":
            raise TypeError(f"got {given.dtype}")
        if given.dtype is np.dtype(float) and given.flags.c_contiguous and given.flags.aligned:
            return given
        converted = np.empty(given.shape)
        converted[...] = given
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what} must be an array of real numbers: {error}.") from None
    return converted


@dataclass(frozen=True)
class Assignment:
    """What one pass over the points tells about some centres."""

    value: float
    labels: Labels
    sizes: Floats
    means: Floats  # of each centre's points; a centre that owns none stays where it is


class Objective:
    """A criterion on fixed points, for any number of centres."""

    def __init__(self, points: Floats, criterion: Criterion = SQUARES) -> None:
        self.points, self.criterion = as_floats(points, "The points"), criterion
        self.divisor = len(self.points) if criterion.mean else 1
        self.kernel = Kernel(self.points, self.divisor, criterion.exponent)

    def many(self, rows: Floats) -> Floats:
        values = np.empty(len(rows))
        self.kernel.many(rows, values)
        return values

    def assign(self, centres: Floats) -> Assignment:
        labels = np.empty(len(self.points), np.int64)
        totals = np.empty((len(centres), centres.shape[1] + 1))
        value = self.kernel.assign(centres, labels, totals)
        sizes = totals[:, -1:]
        means = np.divide(totals[:, :-1], sizes, out=centres.copy(), where=sizes > 0)
        return Assignment(value, labels, sizes[:, 0], means)

    def step(self, centres: Floats, assigned: Assignment) -> Floats:
        """Each centre moved to, or towards, the best place for the points assigned to it."""
        return self.criterion.step(self.points, assigned.labels, centres, assigned.means)
