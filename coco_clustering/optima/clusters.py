"""The constraints on a certificate, and the hunt for violated ones.

The unknowns z are the multipliers λ, the depth σ = −floor, and a price for each limit. Every set S
of points with a centre c gives the constraint λ(S) − σ − (signed prices around c) ≤ cost(S, c),
where the cost is what the points of S add to f if c serves them.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from coco_clustering.optima import checker
from coco_clustering.optima.allowance import Allowance
from coco_clustering.optima.cluster_centres import best_centres
from coco_clustering.problems.definition import Floats, Labels
from coco_clustering.problems.objective import Objective

_MOST_STEPS = 12  # of a descent on φ


@dataclass(frozen=True)
class Clusters:
    """Constraints rows·z ≤ costs, with the centre of each."""

    rows: NDArray[np.int8]
    costs: Floats
    centres: Floats

    def __len__(self) -> int:
        return len(self.costs)

    def __getitem__(self, which: Labels) -> "Clusters":
        return Clusters(self.rows[which], self.costs[which], self.centres[which])

    def __add__(self, other: "Clusters") -> "Clusters":
        return Clusters(
            np.vstack([self.rows, other.rows]),
            np.append(self.costs, other.costs),
            np.vstack([self.centres, other.centres]),
        )

    def violations(self, z: Floats) -> Floats:
        return np.asarray(np.einsum("ij,j->i", self.rows, z) - self.costs)

    def under(self, limit: checker.Limit) -> "Clusters":
        """The same clusters in a case with one more limit."""
        low, high, _, sign = limit
        inside = ((low <= self.centres) & (self.centres <= high)).all(axis=1)
        rows = np.column_stack([self.rows, (-sign * inside).astype(np.int8)])
        return Clusters(rows, self.costs, self.centres)


def terms(objective: Objective, centres: Floats) -> Floats:
    """What each point (columns) would add to f, if each centre (rows) served it."""
    return objective.criterion.of_squares(cdist(centres, objective.points, "sqeuclidean"))


def around(objective: Objective, centres: Floats) -> Clusters:
    """The clusters of these centres, and each with one point more or one fewer."""
    points = objective.points
    order = terms(objective, centres).argsort(axis=0, kind="stable")
    own, one = order[0] == np.arange(len(centres))[:, None], np.eye(len(points), dtype=bool)
    members = np.vstack([own, *(own[nearest] ^ one for nearest in order[:2])])
    starts = np.vstack([centres, centres[order[:2].ravel()]])
    anywhere = np.full(starts.shape, np.inf)
    best = best_centres(objective, members, starts, -anywhere, anywhere, Allowance())
    costs = (terms(objective, best) * members).sum(axis=1)
    return Clusters(_rows(members, np.empty((len(members), 0))), costs, best)


class Hunter:
    """Descends on φ within the cells that a case's limits cut out."""

    def __init__(self, objective: Objective, limits: list[checker.Limit]) -> None:
        self._objective, points = objective, objective.points
        cells = checker.cells(points.min(axis=0), points.max(axis=0), limits)
        self._lows, self._highs, self._signs = map(np.array, zip(*cells, strict=True))

    def hunt(self, z: Floats, starts: Floats, allowance: Allowance) -> Clusters:
        """Every cluster met on the way down from the starts, in their own and nearby cells."""
        objective, points = self._objective, self._objective.points
        multipliers = z[: len(points)]
        clipped = np.clip(starts[:, None], self._lows, self._highs)
        away = ((clipped - starts[:, None]) ** 2).sum(axis=2)
        away -= away.min(axis=1, keepdims=True)
        nearest = np.argsort(away, axis=None, kind="stable")[: len(starts) * 3 // 2 + 8]
        start, cell = np.unravel_index(nearest, away.shape)
        centres = clipped[start, cell]
        members = terms(objective, centres) < multipliers
        seen: set[tuple[int, bytes]] = set()
        found = []
        for _ in range(_MOST_STEPS):
            allowance.spend(members.size * (6 + points.shape[1]) + 2e5)
            keys = zip(cell.tolist(), map(bytes, np.packbits(members, axis=1)), strict=True)
            fresh = {key: i for i, key in enumerate(keys) if key not in seen}
            if not fresh:
                break
            seen.update(fresh)
            kept = list(fresh.values())
            members, cell = members[kept], cell[kept]
            lows, highs = self._lows[cell], self._highs[cell]
            centres = best_centres(objective, members, centres[kept], lows, highs, allowance)
            distances = terms(objective, centres)
            costs = np.einsum("ij,ij->i", distances, members)
            found.append(Clusters(_rows(members, self._signs[cell]), costs, centres))
            members = distances < multipliers
        return sum(found[1:], found[0])


def _rows(members: NDArray[np.bool_], signs: Floats) -> NDArray[np.int8]:
    return np.hstack([members, np.full((len(members), 1), -1, np.int8), -signs.astype(np.int8)])
