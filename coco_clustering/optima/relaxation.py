"""The best multipliers for one case of a proof, by stabilised column generation."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from coco_clustering.optima import checker
from coco_clustering.optima.allowance import WORK_PER_SECOND, Allowance, Exhausted
from coco_clustering.optima.clusters import Clusters, Hunter, around, terms
from coco_clustering.optima.interior import Program, centred
from coco_clustering.problems.criteria import DISTANCES
from coco_clustering.problems.definition import Floats, Labels
from coco_clustering.problems.objective import Objective

CLOSED = 2e-10  # a case is closed once its bound is this near f*, relatively
SLACK = 3e-10  # of f*, given away so that the checker's boxes can clear the floor
_SETTLED = 0.03  # a case stays open once it can gain only this share of its gap
_DISCOUNTS = 0.04, 0.25  # of f*, given away in turn when a check takes too long
_GRACE = 0.2 * WORK_PER_SECOND
_MOST_ROUNDS = 150
_POOL = 4  # clusters kept from round to round, for each point

Leaf = dict[str, list[float]]


@dataclass(frozen=True)
class Case:
    """Some limits on the centres, with the best z known for them (see clusters.py)."""

    limits: list[checker.Limit]
    z: Floats
    clusters: Clusters
    weights: Floats  # the cheapest mixture of the clusters that covers each point once

    def under(self, limit: checker.Limit) -> "Case":
        clusters = self.clusters.under(limit)
        return Case([*self.limits, limit], np.append(self.z, 0.0), clusters, self.weights)


class Relaxation:
    def __init__(self, objective: Objective, centres: Floats) -> None:
        points, self._criterion = objective.points, objective.criterion
        self._objective, self._points, self._centres = objective, points, centres
        self._n, self._k = len(points), len(centres)
        self._rng = np.random.default_rng(0)
        distances = terms(objective, centres)
        labels, least = distances.argmin(axis=0), distances.min(axis=0)
        # f* falls about as k^(−exponent/d), and σ is what one more centre would gain.
        depth = least.sum() / self._k * self._criterion.exponent / points.shape[1]
        self._guess = np.append(least + depth / np.bincount(labels)[labels], depth)
        if self._criterion.summed == DISTANCES and self._k > 1:
            self._guess = _midway(distances, labels, self._guess)

    def root(self) -> Case:
        clusters = around(self._objective, self._centres)
        return Case([], self._guess, clusters, np.ones(len(clusters)))

    def solve(self, case: Case, f_star: float, allowance: Allowance) -> tuple[Case, Leaf, float]:
        """The case improved, a leaf that the checker has accepted, and the bound that it proves.

        Raises `Exhausted` if the allowance ends before there is one.
        """
        hunter = Hunter(self._objective, case.limits)
        regions = checker.bounding_region(self._points, self._k)
        # The first case has no bound to fall back on, so it may overrun or settle for a low floor.
        discounts, grace = ([0.0], 0.0) if case.limits else ([0.0, *_DISCOUNTS], _GRACE)
        reached = None
        while discounts:
            # A cluster that the hunt had missed is worth more rounds only if it doubles the gap.
            if reached is None or f_star - self._bound(case) > 2 * max(f_star - reached, 0):
                with allowance.share(0.75) as part:  # the rest is for the check
                    case = self._improved(case, hunter, f_star, part)
                reached = self._bound(case)
            leaf = self._leaf(case, f_star * (1 - discounts[0]))
            try:
                with allowance.share(0.7 if len(discounts) > 1 else 1) as part:
                    part.least = grace
                    witness = self._witness(case, leaf, part)
            except Exhausted:
                discounts.pop(0)
                continue
            finally:
                grace -= part.done
            if witness is None:
                return case, leaf, float(checker.leaf_bound(regions, case.limits, leaf))
            missed = hunter.hunt(case.z, witness[None], Allowance())
            clusters = case.clusters + missed
            z = self._feasible(case.z, clusters)
            if z[self._n] <= case.z[self._n]:  # the witness is an effect of rounding
                discounts.pop(0)
            case = Case(case.limits, z, clusters, np.append(case.weights, np.ones(len(missed))))
        raise Exhausted

    def _witness(self, case: Case, leaf: Leaf, allowance: Allowance) -> Floats | None:
        """A place where the checker finds φ below the leaf's floor, or None if it accepts."""

        def progress(pairs: int) -> None:
            allowance.spend((pairs + 3000) * 25 * (self._points.shape[1] + 2))

        regions = checker.bounding_region(self._points, self._k)
        try:
            checker.check_leaf(
                self._points, self._criterion.exponent, regions, case.limits, leaf, progress
            )
        except checker.Rejected as rejection:
            if rejection.witness is None:
                raise Exhausted from None
            return rejection.witness
        return None

    def _improved(self, case: Case, hunter: Hunter, f_star: float, allowance: Allowance) -> Case:
        """Alternate between the program on the known clusters and the hunt for more."""
        gains, z = self._gains(case), case.z
        best, ceiling = -math.inf, f_star
        with suppress(Exhausted):
            for _ in range(_MOST_ROUNDS):
                found = hunter.hunt(z, self._starts(case), allowance)
                trial = replace(case, z=self._feasible(z, case.clusters + found))
                if self._bound(trial) > best:
                    best, case = self._bound(trial), trial
                gap = min(ceiling - best, 0.3 * f_star)
                if best >= f_star * (1 - CLOSED) or gap < _SETTLED * min(f_star - best, f_star):
                    break
                clusters = self._renewed(case, found, z)
                z, weights = self._solved(clusters, gains, case.z, gap, f_star, allowance)
                case = replace(case, clusters=clusters, weights=weights)
                spare = np.maximum(-clusters.violations(z), 0)
                ceiling = min(float(gains @ z + weights @ spare), f_star)
        return case

    def _bound(self, case: Case) -> float:
        """What the case's z would prove if no violated cluster had been missed."""
        return float(self._gains(case) @ case.z)

    def _gains(self, case: Case) -> Floats:
        counts = [-sign * count for _, _, count, sign in case.limits]
        return np.concatenate([np.ones(self._n), [-self._k], counts])

    def _feasible(self, z: Floats, clusters: Clusters) -> Floats:
        """z with the least depth that these clusters allow."""
        z = z.copy()
        z[self._n] += clusters.violations(z).max()
        return z

    def _starts(self, case: Case) -> Floats:
        """The heaviest centres, and random places near the mixture's centres and the points."""
        clusters, weights, rng = case.clusters, case.weights, self._rng
        heaviest = np.argsort(-weights, kind="stable")[: 2 * self._k + 100]
        drawn = clusters[rng.choice(len(weights), self._n, p=weights / weights.sum())]
        root = 1 / self._criterion.exponent  # takes a term of f to a distance
        radii = (drawn.costs / np.maximum(drawn.rows[:, : self._n].sum(axis=1), 1)) ** root
        steps = rng.normal(size=drawn.centres.shape) * (0.3 * radii * rng.random(self._n))[:, None]
        reach = np.abs(case.z[: self._n]) ** root / math.sqrt(self._points.shape[1])
        reach *= rng.random(self._n)
        near_points = self._points + rng.normal(size=self._points.shape) * reach[:, None]
        return np.vstack([clusters.centres[heaviest], drawn.centres + steps, near_points])

    def _renewed(self, case: Case, found: Clusters, z: Floats) -> Clusters:
        """The heaviest known clusters, the worst violated ones, and a sample of the other ones."""
        violations = found.violations(z)
        worst = np.argsort(-violations, kind="stable")[: np.count_nonzero(violations > 0)]
        self._rng.shuffle(worst[self._n // 4 :])
        heaviest = np.argsort(-case.weights, kind="stable")[: _POOL * self._n]
        return case.clusters[heaviest] + found[worst[: self._n]]

    def _solved(
        self,
        clusters: Clusters,
        gains: Floats,
        anchor: Floats,
        gap: float,
        f_star: float,
        allowance: Allowance,
    ) -> tuple[Floats, Floats]:
        """A well-centred z for these clusters, held near the anchor, and their weights."""
        unit, prices = f_star / self._n, len(gains) - self._n - 1
        reach = np.append(self._guess[:-1], np.full(prices + 1, 100 * self._guess[-1]))
        positive = -np.eye(prices, len(gains), self._n + 1, dtype=np.int8)  # no price is negative
        homes = cdist(clusters.centres, self._centres).argmin(axis=1)
        program = Program(
            gains,
            stiffness=math.sqrt(gap / f_star) * unit / reach,
            anchor=anchor / unit,
            rows=np.vstack([clusters.rows, positive]),
            costs=np.append(clusters.costs / unit, np.zeros(prices)),
            groups=np.append(homes, np.full(prices, -1)),
        )
        z, weights = centred(program, 0.3 * gap / unit, allowance)
        z[self._n + 1 :] = np.maximum(z[self._n + 1 :], 0)
        return z * unit, weights[: len(clusters)]

    def _leaf(self, case: Case, f_star: float) -> Leaf:
        """The case's z with a lower floor: the lower, the quicker the check."""
        bound = self._bound(case)
        claim = min(bound - 0.05 * (f_star - bound), f_star * (1 - CLOSED)) - SLACK * f_star
        floor = -case.z[self._n] - (bound - claim) / self._k
        prices = case.z[self._n + 1 :].tolist()
        return {"multipliers": case.z[: self._n].tolist(), "floors": [floor], "prices": prices}


def _midway(distances: Floats, labels: Labels, otherwise: Floats) -> Floats:
    """A z whose multipliers lie well between each point's nearest and second nearest centre.

    The checker is then quick in many dimensions, because few terms change sign near an optimal
    centre. Each cluster shares the depth among its points, in proportion to that gap.
    """
    nearest, second = np.sort(distances, axis=0)[:2]
    gaps = second - nearest
    room = np.bincount(labels, gaps, len(distances))
    if not (room > 0).all():  # a centre is idle, or has a twin
        return otherwise
    depth = room.min() / 2
    return np.append(nearest + gaps * depth / room[labels], depth)
