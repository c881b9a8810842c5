"""What a problem minimises: a sum or a mean of squared distances, or a sum of distances.

A `Criterion` holds what is true of an objective: its words, its terms, and how to find the best
centre of a cluster. Most code uses one without asking which it is. An `Objective` is a criterion
applied to a set of points.

Two kinds of code do have a case for each objective. The kernels and the proof checker are given
only the exponent, because they are written in C or must import nothing from here. And a method
that suits one objective, such as a step of the solver `swap`, stays with its user, which picks it
by `criterion.summed`. "Add an objective" in docs/architecture.md lists these places.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from coco_clustering.problems.definition import Floats, Labels

_EPSILON = float(np.finfo(float).eps)
_MOST_STEPS = 10_000  # towards one geometric median


@dataclass(frozen=True)
class Criterion(ABC):
    """f adds up, for each point, its distance from the nearest centre to the power `exponent`."""

    mean: bool = False  # whether the sum is divided by the number of points

    exponent: ClassVar[int]  # scaling the data by s scales f by s to this power
    terms: ClassVar[str]  # what is added up, in words
    centre_is_mean: ClassVar[bool]  # whether the best centre of a cluster is its mean
    step_work: ClassVar[int]  # what `step` costs, in passes of the kernel with one centre

    @property
    def words(self) -> str:
        """Such as "sum of squared distances"."""
        return f"{'mean' if self.mean else 'sum'} of {self.terms}"

    @property
    def summed(self) -> Self:
        """The same criterion without the division. Optima and proofs are stored for this one."""
        return replace(self, mean=False)

    @abstractmethod
    def of_squares(self, squares: Floats) -> Floats:
        """The terms of f, given the squared distances."""

    @abstractmethod
    def step(self, points: Floats, labels: Labels, centres: Floats, means: Floats) -> Floats:
        """Better centres for these clusters, from one pass over the points.

        `means` are the clusters' means. A centre that owns no point stays where it is, and so
        does one that is at its cluster's best place.
        """

    @abstractmethod
    def centre_of(self, cluster: Floats) -> Floats:
        """The best centre for these points, as accurately as f can tell."""


class Squares(Criterion):
    exponent = 2
    terms = "squared distances"
    centre_is_mean = True
    step_work = 0

    def of_squares(self, squares: Floats) -> Floats:
        return squares

    def step(self, points: Floats, labels: Labels, centres: Floats, means: Floats) -> Floats:
        return means

    def centre_of(self, cluster: Floats) -> Floats:
        return np.array([math.fsum(column) / len(cluster) for column in cluster.T.tolist()])


class Distances(Criterion):
    exponent = 1
    terms = "distances"
    centre_is_mean = False
    step_work = 150

    def of_squares(self, squares: Floats) -> Floats:
        return np.sqrt(squares)

    def step(self, points: Floats, labels: Labels, centres: Floats, means: Floats) -> Floats:
        """A step of Weiszfeld's iteration towards each cluster's geometric median.

        Weiszfeld replaces each distance by a parabola that touches it from above, and moves to
        the lowest place of their sum. That divides by zero on a point, and crawls near one. So
        the distance to the cluster's nearest point, its anchor, is kept as it is. The step can
        then leave that point, and can land on it exactly.
        """
        k = len(centres)

        def by_cluster(values: Floats) -> Floats:
            return np.bincount(labels, values, k).astype(float)

        distances = _lengths(points - centres[labels])
        nearest = np.full(k, np.inf)
        np.minimum.at(nearest, labels, distances)
        anchors = centres.copy()
        closest = distances == nearest[labels]
        anchors[labels[closest]] = points[closest]

        offsets = points - anchors[labels]
        at_anchor = (distances == 0) | ~offsets.any(axis=1)
        weights = np.divide(1, distances, out=np.zeros(len(points)), where=~at_anchor)
        stiffness = by_cluster(weights)
        pulls = np.column_stack([by_cluster(weights * column) for column in offsets.T])

        # The other points pull the centre away from the anchor. Each copy of the anchor holds it
        # back with a force of 1.
        strength = _lengths(pulls)
        excess = strength - by_cluster(at_anchor.astype(float))
        shares = np.divide(excess, strength * stiffness, out=np.zeros(k), where=excess > 0)
        moved = anchors + shares[:, None] * pulls

        # A move that gains less than the rounding of f is not made, so that the iteration ends.
        gains = stiffness * _lengths(moved - centres) ** 2
        worthwhile = (gains > _EPSILON * by_cluster(distances)) | (excess <= 0)
        return np.where(worthwhile[:, None], moved, centres)

    def centre_of(self, cluster: Floats) -> Floats:
        labels, mean = np.zeros(len(cluster), np.int64), SQUARES.centre_of(cluster)[None]
        centre = mean
        for _ in range(_MOST_STEPS):
            centre, before = self.step(cluster, labels, centre, mean), centre
            if (centre == before).all():
                break
        return np.asarray(centre[0])


def _lengths(rows: Floats) -> Floats:
    return np.asarray(np.sqrt((rows * rows).sum(axis=1)))


SQUARES = Squares()
MEAN_OF_SQUARES = Squares(mean=True)
DISTANCES = Distances()
