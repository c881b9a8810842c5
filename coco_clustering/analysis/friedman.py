"""Who does best across problems: mean ranks, with the tests that Demšar (2006) recommends."""

import math
from collections.abc import Sequence
from statistics import median

import numpy as np
import pandas as pd
import scipy

from coco_clustering.analysis.significance import LEVEL, comparable
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.runs import last_shared_count
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.problems.definition import Floats

FRIEDMAN, SIGN, NOT_TESTED = "Friedman's test", "the sign test", "not tested"


def friedman_frame(comparison: Comparison) -> pd.DataFrame:
    """Best first. Solvers that read the data are ranked among themselves, after the others.

    A solver that is set aside, or that had a smaller budget, has no rank.
    """
    rows = []
    for black_box in (True, False):
        kind = [s for s in comparison.joined if s.black_box == black_box]
        ranked = [solver for solver in kind if comparison.can_be_tested(solver)]
        if ranked:
            ranks = scipy.stats.rankdata(_median_gaps(comparison, ranked), axis=1)
            outcome = _test(ranks)
            order = sorted(zip(ranks.mean(axis=0), ranked, strict=True), key=lambda pair: pair[0])
            rows += [(solver.name, rank, *outcome, black_box) for rank, solver in order]
    for solver in comparison.solvers:
        if not comparison.can_be_tested(solver):
            rows.append((solver.name, math.nan, math.nan, math.nan, NOT_TESTED, solver.black_box))
    columns = ["solver", "mean_rank", "p", "critical_difference", "test", "black_box"]
    return pd.DataFrame(rows, columns=columns)


def _median_gaps(comparison: Comparison, solvers: Sequence[SolverTrials]) -> Floats:
    """At the common budget: a row for each problem, and a column for each solver."""
    medians = np.empty((len(comparison.problems), len(solvers)))
    for row, spec in enumerate(comparison.problems):
        runs = [run for solver in solvers for run in solver.runs_on(spec)]
        read_at = last_shared_count(runs, comparison.budget_on(spec))
        for column, solver in enumerate(solvers):
            gaps = [run.gap_at(read_at) for run in solver.runs_on(spec)]
            medians[row, column] = comparable(median(gaps))
    return medians


def _test(ranks: Floats) -> tuple[float, float, str]:
    """p, Nemenyi's critical difference, and the test's name.

    The name is "not tested" if these problems are too few for any outcome to be significant.
    """
    problems, solvers = ranks.shape
    decided = int((np.ptp(ranks, axis=1) > 0).sum())  # problems on which not all solvers tie
    if problems < 2 or decided == 0:
        return math.nan, math.nan, NOT_TESTED
    if solvers == 2:
        wins = int((ranks[:, 0] < ranks[:, 1]).sum())
        p, least_p = (
            scipy.stats.binomtest(wins, decided).pvalue,
            scipy.stats.binomtest(0, decided).pvalue,
        )
        return float(p), math.nan, SIGN if least_p < LEVEL else NOT_TESTED
    p = scipy.stats.friedmanchisquare(*ranks.T).pvalue
    least_p = scipy.stats.chi2.sf(decided * (solvers - 1), solvers - 1)  # if all problems agreed
    q = scipy.stats.studentized_range.isf(LEVEL, solvers, math.inf) / math.sqrt(2)
    critical = q * math.sqrt(solvers * (solvers + 1) / (6 * problems))
    return float(p), float(critical), FRIEDMAN if least_p < LEVEL else NOT_TESTED


def main_group(ranked: pd.DataFrame) -> pd.DataFrame:
    """The rows of the black-box solvers, unless only the other kind has something to compare."""
    black_box, others = ranked[ranked["black_box"]], ranked[~ranked["black_box"]]
    return others if len(black_box) < min(2, len(others)) else black_box


def not_told_apart(group: pd.DataFrame) -> list[range]:
    """The longest runs of neighbours, by position, between which the tests find no difference."""
    if len(group) < 2 or group["test"].iloc[0] == NOT_TESTED:
        return []
    if group["p"].iloc[0] >= LEVEL:
        return [range(len(group))]
    ranks, critical = group["mean_rank"].to_numpy(), group["critical_difference"].iloc[0]
    found: list[range] = []
    for first, rank in enumerate(ranks):
        end = int((ranks - rank < critical).sum())  # 0 for two solvers, whose `critical` is NaN
        if end > first + 1 and (not found or end > found[-1].stop):
            found.append(range(first, end))
    return found
