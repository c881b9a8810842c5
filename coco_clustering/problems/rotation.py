"""Instances under BBOB's conventions: the data scaled, rotated and shifted into [−4, 4].

Every sum is taken in a fixed order, without BLAS or LAPACK, so all platforms get the same bits.
"""

import math
from dataclasses import dataclass

import numpy as np

from coco_clustering.problems.definition import Floats, squared_distances

BOX = (-5.0, 5.0)
RADIUS = 3.5  # of the ball that holds the data before the shift, which adds at most 0.5


def shrinkage(points: Floats) -> float:
    return RADIUS / math.sqrt(squared_distances(points, _middle(points)[None]).max())


@dataclass(frozen=True, eq=False)
class Rotation:
    """p ↦ matrix·(p − middle)·scale + shift."""

    middle: Floats
    scale: float
    matrix: Floats
    shift: Floats

    @classmethod
    def of(cls, points: Floats, function: int, instance: int) -> "Rotation":
        rng, d = np.random.default_rng([function, instance]), points.shape[1]
        return cls(_middle(points), shrinkage(points), _orthogonal(rng, d), rng.random((d,)) - 0.5)

    def apply(self, points: Floats) -> Floats:
        return _times(points - self.middle, self.matrix.T) * self.scale + self.shift

    def undo(self, points: Floats) -> Floats:
        with np.errstate(all="ignore"):  # a solver's idle centre may be anywhere
            return _times((points - self.shift) / self.scale, self.matrix) + self.middle


def _middle(points: Floats) -> Floats:
    return np.asarray((points.min(axis=0) + points.max(axis=0)) / 2)


def _times(rows: Floats, matrix: Floats) -> Floats:
    product = np.zeros_like(rows)
    for c, line in enumerate(matrix):
        product += rows[:, c, None] * line
    return product


# Quoted, so that a suite without rotations starts without numpy.random.
def _orthogonal(rng: "np.random.Generator", d: int) -> Floats:
    """Uniform among the orthogonal matrices: Gram-Schmidt on normal rows, twice for accuracy."""
    from statistics import NormalDist

    # Rounded, because the last bits of the logarithm in a normal variate vary by platform.
    normal = [round(NormalDist().inv_cdf(u) * 2**20) for u in rng.random(d * d) + 2.0**-60]
    rows = np.array(normal, float).reshape(d, d)
    for i in [*range(d), *range(d)]:
        rows[i] /= math.sqrt(math.fsum(rows[i] * rows[i]))
        rows[i + 1 :] -= (rows[i + 1 :] * rows[i]).cumsum(axis=1)[:, -1:] * rows[i]
    return rows
