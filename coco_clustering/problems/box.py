"""The box in which a solver starts."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from coco_clustering.problems.definition import Floats

_ROUNDING_STEPS = 8  # between neighbouring floats
_MOST_LISTED = 4  # columns whose intervals are spelled out in a sentence


def varying_columns(points: Floats) -> NDArray[np.bool_]:
    """Which columns are not constant. Values such as 0.3 and 0.1 + 0.2 differ only by rounding."""
    low, high = points.min(axis=0), points.max(axis=0)
    return np.asarray(high - low > _ROUNDING_STEPS * np.spacing(np.maximum(-low, high)))


@dataclass(frozen=True)
class Box:
    """An interval for each column of the data. Every centre has the same box."""

    low: tuple[float, ...]
    high: tuple[float, ...]

    def __post_init__(self) -> None:
        for low, high in zip(self.low, self.high, strict=True):
            if not -math.inf < low < high < math.inf:
                raise ValueError(f"a box needs finite numbers with low < high, not [{low}, {high}]")

    @classmethod
    def cube(cls, low: float, high: float, columns: int) -> "Box":
        return cls((float(low),) * columns, (float(high),) * columns)

    @classmethod
    def overall(cls, points: Floats) -> "Box":
        """From the table's least value to its greatest, in every column."""
        return cls.cube(points.min(), points.max(), points.shape[1])

    @classmethod
    def by_column(cls, points: Floats) -> "Box":
        """From each column's least value to its greatest.

        An interval of no width would stall a solver, so a constant column gets an interval
        around its value that is as wide as the narrowest other column.
        """
        low, high = points.min(axis=0), points.max(axis=0)
        varies = varying_columns(points)
        if not varies.any():
            raise ValueError("every column is constant")
        half = np.maximum((high - low)[varies].min() / 2, np.spacing(np.abs(low)))
        margin = np.where(varies, 0, half)
        return cls(tuple((low - margin).tolist()), tuple((high + margin).tolist()))

    @property
    def is_cube(self) -> bool:
        """Whether all columns have the same interval."""
        return len(set(self.low)) == len(set(self.high)) == 1

    @property
    def words(self) -> str:
        """What completes "The box is …", such as "[0.1, 7.9]"."""
        pairs = zip(self.low, self.high, strict=True)
        intervals = [f"[{low:.7g}, {high:.7g}]" for low, high in pairs]
        if self.is_cube:
            return intervals[0]
        if len(intervals) > _MOST_LISTED:
            intervals = [*intervals[:2], "…", intervals[-1]]
        return " × ".join(intervals)
