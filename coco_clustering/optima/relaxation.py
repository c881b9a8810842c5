"""Multipliers for one case of a proof, by projection onto violated constraints.

The unknowns z are the multipliers λ and a depth σ = −floor for each region. For every set S of
points and centre c in region r they must satisfy λ(S) − σᵣ ≤ Σ_S ‖x − c‖², and the bound that
they give, Σλ − Σ countᵣ·σᵣ, must equal f*.
"""

import time
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linprog
from scipy.spatial.distance import cdist

from coco_clustering.optima import checker
from coco_clustering.optima.checker import Region
from coco_clustering.problems.definition import Floats

SLACK = 2e-10  # of f*, given away so that the checker's boxes can clear the floor
_OVER_RELAXATION = 1.9
_STEPS = 2000  # projections between two searches for violated sets
_ROUNDS_PER_LP = 15
_RANDOM_STARTS = 300


@dataclass(frozen=True)
class Fractional:
    """A mixture of clusters that costs less than f*, so that no multipliers can exist."""

    weights: Floats
    centres: Floats
    regions: list[int]


class Relaxation:
    def __init__(self, points: Floats, centres: Floats, regions: list[Region]) -> None:
        self._points, self._regions, self._n = points, regions, len(points)
        self._rng = np.random.default_rng(0)
        distances = cdist(centres, points, "sqeuclidean")
        self._f_star = float(distances.min(axis=0).sum())
        self._tolerance = self._f_star * SLACK / len(centres) / 100
        self._counts = np.array([count for _, _, count in regions])
        self._known: set[bytes] = set()
        self._rows = np.empty((0, self._n + len(regions)))
        self._costs, self._centres = np.empty(0), np.empty((0, points.shape[1]))
        homes = [self._home(centre) for centre in centres]
        if np.array_equal(np.bincount(homes, minlength=len(regions)), self._counts):
            # The optimum belongs to this case, so each of its clusters must be exactly tight.
            members = distances.argmin(axis=0) == np.arange(len(centres))[:, None]
            equations = np.hstack([members, -np.eye(len(regions))[homes]])
            values = (distances * members).sum(axis=1)
            for j, home in enumerate(homes):
                self._add(home, members[j : j + 1], centres[j : j + 1], values[j : j + 1])
        else:
            equations = np.append(np.ones(self._n), -self._counts)[None]
            values = np.array([self._f_star])
        self._equations, self._values = equations, values
        self._inverse = np.linalg.pinv(equations)
        self._z = np.append(distances.min(axis=0), np.zeros(len(regions)))

    def solve(self, deadline: float) -> dict[str, list[float]] | Fractional | None:
        """A checked leaf of a certificate, or why there is none, or None if time runs out."""
        rounds = 0
        while time.monotonic() < deadline:
            rounds += 1
            settled = self._project()
            if sum(self._separate(r, self._starts(r)) for r in self._occupied()) or not settled:
                if rounds % _ROUNDS_PER_LP == 0 and (mixture := self._mixture(deadline)):
                    return mixture
                continue
            multipliers = self._z[: self._n]
            floors = -self._z[self._n :] - self._f_star * SLACK / self._counts.sum()
            for r in self._occupied():
                low, high, _ = self._regions[r]
                try:
                    checker.check_floor(self._points, multipliers, low, high, floors[r], deadline)
                except checker.Rejected as rejection:
                    if rejection.witness is None or not self._separate(r, rejection.witness[None]):
                        return None
                    break
            else:
                return {"multipliers": multipliers.tolist(), "floors": floors.tolist()}
        return None

    def _occupied(self) -> list[int]:
        return list(np.flatnonzero(self._counts).tolist())

    def _home(self, centre: Floats) -> int:
        outside = [np.maximum(low - centre, centre - high).max() for low, high, _ in self._regions]
        return int(np.argmin(outside))

    def _project(self) -> bool:
        """Step past the most violated known constraint, again and again; True if none is left."""
        z = self._z
        z -= self._inverse @ (self._equations @ z - self._values)
        directions = self._rows - self._rows @ self._inverse @ self._equations
        lengths = np.linalg.norm(directions, axis=1)
        free = lengths > 1e-6  # the others are fixed by the equations
        if not free.any():
            return True
        directions, lengths = directions[free] / lengths[free, None], lengths[free]
        excess = (self._rows[free] @ z - self._costs[free]) / lengths
        effects: dict[int, Floats] = {}
        for _ in range(_STEPS):
            worst = int(excess.argmax())
            if excess[worst] * np.sqrt(self._n + 1) <= self._tolerance:
                return True
            if worst not in effects:
                effects[worst] = directions @ directions[worst]
            step = _OVER_RELAXATION * excess[worst]
            z -= step * directions[worst]
            excess -= step * effects[worst]
        return False

    def _starts(self, region: int) -> Floats:
        pairs = self._points[self._rng.integers(self._n, size=(2, _RANDOM_STARTS))]
        mine = np.flatnonzero(self._rows[:, self._n + region])
        tightest = mine[np.argsort(self._costs[mine] - self._rows[mine] @ self._z)[:100]]
        return np.vstack([self._points, pairs.mean(axis=0), self._centres[tightest]])

    def _separate(self, region: int, centres: Floats) -> int:
        """Descend on φ from these centres and add the violated sets. Returns how many are new."""
        low, high, _ = self._regions[region]
        multipliers, depth = self._z[: self._n], self._z[self._n + region]
        centres = np.clip(centres, low, high)
        for _ in range(6):
            members = cdist(centres, self._points, "sqeuclidean") < multipliers
            packed = np.packbits(members, axis=1)
            _, distinct = np.unique(packed.view(f"V{packed.shape[1]}"), return_index=True)
            members = members[distinct]
            means = members @ self._points / np.maximum(members.sum(axis=1, keepdims=True), 1)
            centres = np.clip(means, low, high)
        costs = (cdist(centres, self._points, "sqeuclidean") * members).sum(axis=1)
        violated = members @ multipliers - depth - costs > self._tolerance
        return self._add(region, members[violated], centres[violated], costs[violated])

    def _add(self, region: int, members: np.ndarray, centres: Floats, costs: Floats) -> int:
        keys = [b"%d:" % region + row.tobytes() for row in np.packbits(members, axis=1)]
        new = np.array([key not in self._known for key in keys], bool)
        self._known.update(keys)
        depths = np.tile(-np.eye(len(self._regions))[region], (new.sum(), 1))
        self._rows = np.vstack([self._rows, np.hstack([members[new], depths])])
        self._costs = np.append(self._costs, costs[new])
        self._centres = np.vstack([self._centres, centres[new]])
        return int(new.sum())

    def _mixture(self, deadline: float) -> Fractional | None:
        result = linprog(
            self._costs / self._f_star * self._n,
            A_eq=self._rows.T,
            b_eq=np.append(np.ones(self._n), -self._counts),
            options={"time_limit": min(max(deadline - time.monotonic(), 0.01), 1e6)},
        )
        if not result.success or result.fun > self._n * (1 - 1e-7):
            return None
        used = result.x > 1e-7
        regions = self._rows[used, self._n :].argmin(axis=1).tolist()
        return Fractional(result.x[used], self._centres[used], regions)
