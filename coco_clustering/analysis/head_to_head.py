"""Every solver against every other: in speed, in final quality, and on each problem."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, permutations

import pandas as pd

from coco_clustering.analysis.ranking import Contest
from coco_clustering.analysis.significance import LEVEL, Outcome, compare, corrected, samples
from coco_clustering.analysis.stratified import stratified_test, win_rate
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.solver_trials import SolverTrials


@dataclass(frozen=True)
class Duel:
    """Two solvers, by the gaps of their trials at the common budget."""

    win_rate: float  # of the first; NaN if they cannot be compared
    over_all: Outcome
    # For each problem: p after Holm's correction, and the solver that is significantly better.
    by_problem: list[tuple[float, str | None]]

    @classmethod
    def of(cls, comparison: Comparison, one: SolverTrials, other: SolverTrials) -> "Duel":
        problems = comparison.problems
        if not (comparison.can_be_tested(one) and comparison.can_be_tested(other)):
            return cls(math.nan, Outcome(), [(math.nan, None)] * len(problems))
        pairs = [samples(one, other, spec, None, comparison.budget_on(spec)) for spec in problems]
        outcomes = [compare(*pair) for pair in pairs]
        by_problem = []
        for p, outcome in zip(corrected(outcomes), outcomes, strict=True):
            ahead = one if outcome.first_is_better else other
            by_problem.append((p, ahead.name if p < LEVEL else None))
        return cls(win_rate(pairs), stratified_test(pairs), by_problem)


Duels = Mapping[tuple[str, str], Duel]  # by the two names, in the order of the solvers


def duels(comparison: Comparison) -> Duels:
    pairs = combinations(comparison.joined, 2)
    return {(one.name, other.name): Duel.of(comparison, one, other) for one, other in pairs}


def pairwise_frame(comparison: Comparison, every_duel: Duels) -> pd.DataFrame:
    """Each pair on each problem, in both orders."""
    rows = []
    for pair in permutations((solver.name for solver in comparison.solvers), 2):
        duel = every_duel.get(pair) or every_duel[pair[1], pair[0]]
        for spec, (p, better) in zip(comparison.problems, duel.by_problem, strict=True):
            budget = comparison.budget_on(spec)
            rows.append((*pair, *spec.key, p, better, comparison.horizon, budget))
    columns = ["solver", "rival", "dataset", "k", "p", "better", "horizon", "evaluations"]
    return pd.DataFrame(rows, columns=columns).astype({"p": float})


def head_to_head_frame(
    comparison: Comparison, contests: Mapping[bool, Contest], every_duel: Duels
) -> pd.DataFrame:
    """Each pair in both orders. Only solvers of one kind get the tests over all problems."""
    areas = {name: each.area for c in contests.values() for name, each in c.standings.items()}
    p_quality = _tests_of_quality(comparison, every_duel)
    rows = []
    for one, other in permutations(comparison.solvers, 2):
        pair = one.name, other.name
        is_in_order = pair in every_duel
        key = pair if is_in_order else (other.name, one.name)
        duel = every_duel[key]
        winners = [name for p, name in duel.by_problem if not math.isnan(p)]  # None is a tie
        wins, ties, losses = winners.count(one.name), winners.count(None), winners.count(other.name)
        rows.append(
            (
                *pair,
                areas.get(one.name, math.nan) - areas.get(other.name, math.nan),
                contests[one.black_box].p(*pair),
                duel.win_rate if is_in_order else 1 - duel.win_rate,
                p_quality.get(key, math.nan),
                wins,
                ties,
                losses,
            )
        )
    columns = "solver rival area_difference p_speed win_rate p_quality wins ties losses"
    return pd.DataFrame(rows, columns=columns.split())


def _tests_of_quality(comparison: Comparison, every_duel: Duels) -> dict[tuple[str, str], float]:
    """Each p, after Holm's correction over all pairs of its kind."""
    found: dict[tuple[str, str], float] = {}
    for black_box in (True, False):
        kind = [solver.name for solver in comparison.solvers if solver.black_box == black_box]
        pairs = list(combinations(kind, 2))
        found |= zip(pairs, corrected([every_duel[pair].over_all for pair in pairs]), strict=True)
    return found
