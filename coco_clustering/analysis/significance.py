"""Rank-sum tests between two solvers on one problem, and Holm's correction."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np
import pandas as pd

from coco_clustering.analysis.runtimes import RuntimeTable
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.selection import evaluations
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.results.comparison import Comparison
from coco_clustering.results.runs import Run
from coco_clustering.results.solver_trials import SolverTrials

LEVEL = 0.05
MOST_EXACT = 60  # trials of both solvers; above it, the normal approximation is used


def rank_sum(one: Floats, other: Floats) -> tuple[float, float]:
    """Wilcoxon's two-sided p, and how far the ranks of `one` lie above what chance would give."""
    n, total = len(one), len(one) + len(other)
    _, which, ties = np.unique(
        np.concatenate([one, other]), return_inverse=True, return_counts=True
    )
    ranks = 2 * ties.cumsum() - ties + 1  # twice the mid-ranks, which makes them whole
    excess = int(ranks[which[:n]].sum()) - n * (total + 1)
    if not excess:
        return 1.0, 0.0
    if total <= MOST_EXACT:
        return float(_tail(tuple(np.repeat(ranks, ties).tolist()), n)[abs(excess)]), excess
    # SciPy's exact test ignores ties, and trials that end in one local optimum tie.
    spread = n * (total - n) / 3 * (total + 1 - (ties**3 - ties).sum() / total / (total - 1))
    return math.erfc((abs(excess) - 1) / math.sqrt(2 * spread)), excess


@lru_cache(maxsize=4096)
def _tail(ranks: tuple[int, ...], n: int) -> Floats:
    """By distance from the mean, the share of sets of n ranks whose sum is so far or more."""
    ways = np.zeros((n + 1, sum(ranks[-n:]) + 1))  # by the size of a set, and its sum
    ways[0, 0] = 1
    for rank in ranks:
        ways[1:, rank:] += ways[:-1, :-rank].copy()
    distances = np.abs(np.arange(ways.shape[1]) - n * (len(ranks) + 1))
    return np.asarray(np.bincount(distances, ways[n])[::-1].cumsum()[::-1] / ways[n].sum()).clip(
        0, 1
    )


def least_p(one: int, other: int) -> float:
    """The least p that samples of these sizes can give."""
    return (2 if one == other else 1) / math.comb(int(one + other), int(one))


def holm(p: Sequence[float]) -> list[float]:
    """Corrected for their number, in the order given. NaN stands for a test that was not made."""
    made = sorted((i for i in range(len(p)) if not math.isnan(p[i])), key=p.__getitem__)
    corrected, largest = [math.nan] * len(p), 0.0
    for passed, i in enumerate(made):
        corrected[i] = largest = max(largest, min(1.0, p[i] * (len(made) - passed)))
    return corrected


def scores(runs: Sequence[Run], target: float, budget: float) -> Floats:
    """Lower is better: those that reach the target by their runtime, then the rest by their gap."""
    runtimes = np.array([run.signed_runtimes((target,))[0] for run in runs])
    # Rounded, so that trials in one local optimum tie whatever their last digits.
    gaps = [float(f"{run.gap_after(np.array(budget)):.5e}") for run in runs]
    return np.where((runtimes > 0) & (runtimes <= budget), -1 / runtimes, gaps)


def is_testable(solver: SolverTrials, spec: ProblemSpec) -> bool:
    return len(solver.runs_on(spec)) > 1 and not (
        solver.failures or solver.is_deterministic_on(spec)
    )


def pairwise_frame(comparison: Comparison) -> pd.DataFrame:
    """Each pair on each problem, in both orders, at the horizon and the hardest target."""
    problems, found = comparison.problems, {}
    scored = {
        (solver, spec): scores(solver.runs_on(spec), comparison.targets[-1], budget)
        for spec in problems
        for budget in [max(1, int(evaluations(comparison.horizon, spec.dimension)))]
        for solver in comparison.solvers
        if is_testable(solver, spec) and not comparison.falls_short(solver)
    }
    for a, b in combinations(comparison.solvers, 2):
        tests = [
            rank_sum(scored[a, spec], scored[b, spec])
            if (a, spec) in scored and (b, spec) in scored and a.black_box == b.black_box
            else (math.nan, 0)
            for spec in problems
        ]
        found[a, b] = found[b, a] = [
            (p, (b.name if excess > 0 else a.name) if p < LEVEL else None)
            for p, (_, excess) in zip(holm([p for p, _ in tests]), tests, strict=True)
        ]
    rows = [
        (a.name, b.name, *spec.key, *test, comparison.horizon)
        for a in comparison.solvers
        for b in comparison.solvers
        for spec, test in zip(problems, found.get((a, b), ()), strict=False)
    ]
    columns = ["solver", "rival", "dataset", "k", "p", "better", "horizon"]
    return pd.DataFrame(rows, columns=columns).astype({"p": float})


def trials_needed(comparison: Comparison) -> int | None:
    """The trials that a test needs to find anything, if no two solvers have so many."""
    counts = sorted(max(map(len, s.runs.values()), default=0) for s in comparison.solvers)[-2:]
    count = len(comparison.problems)
    if len(counts) < 2 or (counts[0] > 1 and least_p(*counts) * count < LEVEL):
        return None
    return next(n for n in range(2, 99) if least_p(n, n) * count < LEVEL)


def winners_frame(table: RuntimeTable, targets: Sequence[float]) -> pd.DataFrame:
    """Where the solver of least ERT is significantly better than every other of its kind."""
    comparison, rows = table.comparison, []
    for target, black_box in ((target, kind) for target in targets for kind in (True, False)):
        kind = [solver for solver in comparison.solvers if solver.black_box == black_box]
        tests = [_best_against_all(table, kind, spec, target) for spec in comparison.problems]
        corrected = holm([p for _, p in tests])
        for spec, (name, _), p in zip(comparison.problems, tests, corrected, strict=True):
            if p < LEVEL:
                rows.append((name, *spec.key, target, p))
    return pd.DataFrame(rows, columns=["solver", "dataset", "k", "target", "p_best"])


def _best_against_all(
    table: RuntimeTable, kind: Sequence[SolverTrials], spec: ProblemSpec, target: float
) -> tuple[str, float]:
    """As in COCO, two solvers are compared up to the length of their shortest trial that missed."""
    row, rivals = table.comparison.targets.index(target), [s for s in kind if is_testable(s, spec)]
    if len(rivals) < 2:
        return "", math.nan
    runtimes = {solver: table.by_solver[solver.name][spec] for solver in rivals}
    best, worst_p = min(rivals, key=lambda solver: runtimes[solver].ert[row]), 0.0
    for rival in (solver for solver in rivals if solver is not best):
        signed = np.concatenate([runtimes[solver].signed[row] for solver in (best, rival)])
        budget = min(-signed[signed < 0], default=math.inf)
        p, excess = rank_sum(*(scores(s.runs_on(spec), target, budget) for s in (best, rival)))
        worst_p = max(worst_p, p if excess < 0 and runtimes[best].successes[row] else 1)
        if worst_p == 1:
            break
    return best.name, worst_p
