"""The area under the pooled ECDF, and its bootstrap interval."""

import math
from collections.abc import Sequence

import numpy as np

from coco_clustering.problems.definition import Floats
from coco_clustering.reporting.runtimes import Runtimes

REPLICATES = 1000


def _credit(runtimes: Floats, horizon: float) -> Floats:
    """The share of [0, log₁₀ horizon] that lies after each runtime (per dimension)."""
    if horizon <= 1:  # the interval is a point
        return (runtimes <= horizon).astype(float)
    return np.clip(1 - np.log10(runtimes) / math.log10(horizon), 0, 1)


def area(problems: Sequence[Runtimes], horizon: float) -> float:
    """From 0, no target reached by the horizon, to 1, all reached within n evaluations."""
    return float(np.mean([_credit(runtimes.simulated, horizon).mean() for runtimes in problems]))


def interval(problems: Sequence[Runtimes], horizon: float) -> tuple[float, float]:
    """The central 95% of the area when each problem's trials are drawn again, with replacement."""
    rng = np.random.default_rng(0)
    areas = np.mean([_replicates(runtimes, horizon, rng) for runtimes in problems], axis=0)
    low, high = np.percentile(areas, [2.5, 97.5])
    return float(low), float(high)


def _replicates(runtimes: Runtimes, horizon: float, rng: np.random.Generator) -> Floats:
    trials = runtimes.trials
    drawn = rng.integers(trials, size=(REPLICATES, trials))
    rows, weights = np.unique(runtimes.signed / runtimes.spec.dimension, axis=0, return_counts=True)
    total = np.zeros(REPLICATES)
    for row, weight in zip(rows, weights, strict=True):
        if (row < 0).all():
            continue
        if (-row[row < 0] >= horizon).all():  # a restart would come too late to count
            credit = _credit(np.where(row > 0, row, math.inf), horizon)[drawn]
        else:
            credit = _credit(_restarted(row[drawn], horizon, rng), horizon)
        total += weight * credit.mean(axis=1)
    return total / len(runtimes.signed)


def _restarted(signed: Floats, horizon: float, rng: np.random.Generator) -> Floats:
    """From each trial of each replicate (row), restart within the replicate until a success."""
    spent, solved = np.abs(signed), signed > 0
    going = np.nonzero(~solved & solved.any(axis=1, keepdims=True) & (spent < horizon))
    while len(going[0]):
        following = signed[going[0], rng.integers(signed.shape[1], size=len(going[0]))]
        spent[going] += np.abs(following)
        solved[going] = following > 0
        still = (following < 0) & (spent[going] < horizon)
        going = going[0][still], going[1][still]
    return np.where(solved, spent, math.inf)
