"""The search for f*: populations of local optima that exchange centres.

The crossover and the mutation follow HG-means (Gribel and Vidal, 2019).
"""

import math
from collections.abc import Iterable

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from coco_clustering.optima.allowance import WORK_PER_SECOND, Allowance
from coco_clustering.optima.descent import (
    SAME,
    Candidate,
    descend,
    misses,
    pass_work,
    polish,
    settled,
)
from coco_clustering.problems.criteria import SQUARES, Criterion
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.objective import Objective
from coco_clustering.problems.seeding import spread_centres

SIZE = 16  # of a population
PATIENCE = 100  # a population ends after this many children without a gain, and 10 more per centre
AGREEMENT = 6  # the search ends when this many populations have reached its best value
SCREENING = 1e-5  # a descent that gains less than this in a step is near enough to compare
_SEEDING_SAMPLE = 5000  # points
_USUAL_WORK = 2.5 * WORK_PER_SECOND
_FINISHING_WORK = 4 * WORK_PER_SECOND


def search(
    points: Floats,
    k: int,
    known: Iterable[Floats] = (),
    allowance: Allowance | None = None,
    seed: int = 0,
    criterion: Criterion = SQUARES,
) -> Floats:
    """The best k centres found, in lexical order; never worse than any of the `known` ones.

    A few seconds' work for a last descent comes on top of the `allowance`.
    """
    known = list(known)
    # Means of data far from the origin lose digits, so the search runs on centred data.
    middle = points.mean(axis=0)
    objective = Objective(points - middle, criterion)
    allowance = allowance or Allowance(_USUAL_WORK)
    breeder = _Breeder(objective, k, np.random.default_rng([k, seed]), allowance)
    found = breeder.best([centres - middle for centres in known])
    found = polish(objective, found, Allowance(_FINISHING_WORK))[1]
    original = Objective(points, criterion)
    exact = settled(original, objective.assign(found).labels, found + middle)
    best = min([exact, *known], key=lambda centres: original.assign(centres).value)
    return best[np.lexsort(best.T[::-1])]


class _Breeder:
    def __init__(
        self, objective: Objective, k: int, rng: np.random.Generator, allowance: Allowance
    ) -> None:
        self._objective, self._points, self._k = objective, objective.points, k
        self._rng, self._allowance = rng, allowance

    def best(self, known: list[Floats]) -> Floats:
        """Evolve independent populations, and cross their winners whenever those differ."""
        elite = [descend(self._objective, centres, self._allowance) for centres in known]
        values: list[float] = []
        while True:
            winner = self._evolve(self._founders())
            values.append(winner[0])
            elite = _fittest([*elite, winner])
            if len(elite) > 1 and len(values) % 3 == 0:
                elite = _fittest([*elite, self._evolve(elite)])
            agreeing = sum(value <= elite[0][0] * (1 + SAME) for value in values)
            if agreeing >= AGREEMENT or self._allowance.spent:
                return elite[0][1]

    def _founders(self) -> list[Candidate]:
        founders: list[Candidate] = []
        while not founders or (len(founders) < SIZE and not self._allowance.spent):
            sample = self._points
            if len(sample) > _SEEDING_SAMPLE:
                sample = self._rng.choice(sample, _SEEDING_SAMPLE, replace=False)
            tries = 1 if len(founders) % 2 else 2 + int(math.log(self._k))
            centres = spread_centres(np.asfortranarray(sample), self._k, self._rng, tries)
            self._allowance.done += self._k * pass_work(sample, 4 * tries)
            founders.append(descend(self._objective, centres, self._allowance, SCREENING))
        return founders

    def _evolve(self, population: list[Candidate]) -> Candidate:
        population, idle = _fittest(population), 0
        while idle < PATIENCE + 10 * self._k and not self._allowance.spent:
            # Each parent is the better of two, and the population is sorted.
            mother, father = self._rng.integers(len(population), size=(2, 2)).min(axis=0)
            centres = self._mutated(self._crossed(population[mother][1], population[father][1]))
            child = descend(self._objective, centres, self._allowance, SCREENING)
            idle += 1
            if len(population) < SIZE or child[0] < population[-1][0]:
                child = polish(self._objective, child[1], self._allowance)
                if child[0] < population[0][0] * (1 - SAME):
                    idle = 0
                population = _fittest([*population, child])
        return population[0]

    def _crossed(self, mother: Floats, father: Floats) -> Floats:
        """Pair the parents' centres, and take one of each pair: at random, or by neighbourhood."""
        _, partners = linear_sum_assignment(cdist(mother, father))
        self._allowance.done += 6 * pass_work(mother, self._k)
        if self._rng.random() < 0.5:
            side = self._rng.random(self._k) < 0.5
        else:
            reach = ((mother - mother[self._rng.integers(self._k)]) ** 2).sum(axis=1)
            side = reach <= reach[self._rng.integers(self._k)]
        return np.where(side[:, None], father[partners], mother)

    def _mutated(self, centres: Floats) -> Floats:
        """Move one centre to a point, drawn by its distance from the others."""
        moved = self._rng.integers(self._k)
        centres[moved] = centres[moved - 1]
        running = np.sqrt(misses(self._points, centres, self._objective.assign(centres))).cumsum()
        self._allowance.done += 2 * pass_work(self._points, self._k)
        centres[moved] = self._points[running.searchsorted(self._rng.random() * running[-1])]
        return centres


def _fittest(candidates: list[Candidate]) -> list[Candidate]:
    """The best ones with distinct values, best first."""
    kept: list[Candidate] = []
    for candidate in sorted(candidates, key=lambda candidate: candidate[0]):
        if not kept or candidate[0] > kept[-1][0] * (1 + SAME):
            kept.append(candidate)
    return kept[:SIZE]
