"""Wilcoxon's rank-sum test, for samples with any number of ties.

Trials that end in one optimum tie, so ties are the rule here. SciPy's exact test ignores them. Its
normal approximation allows for them, but gives far too small a p if nearly all values tie: with 15
trials against 100, all tied but one of the 15, it gives 0.011 in place of 0.130.

So the test is exact where that is quick, and approximate where the approximation holds. In between
it is a seeded permutation test.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from coco_clustering.problems.definition import Floats

Ties = tuple[int, ...]  # how often each distinct value occurs in both samples, the smallest first

# The exact test's work grows as (the smaller sample × both samples)². This limit on that product
# allows 33 trials against 33, or 15 against 135.
_MOST_EXACT = 2250
# The normal approximation holds if no value has more than this share of all trials,
_FEW_TIES = 0.2
# or if the smaller sample can expect this many trials that do not have the commonest value.
_MANY_UNTIED = 50
_PERMUTATIONS = 20_000
_MOST_COUNTS = 2_000_000  # that are held at once


def rank_sum(one: Floats, other: Floats) -> tuple[float, float]:
    """The two-sided p, and how far the ranks of `one` lie above what chance would give."""
    total, smaller = len(one) + len(other), min(len(one), len(other))
    _, which, counts = np.unique(
        np.concatenate([one, other]), return_inverse=True, return_counts=True
    )
    ties = tuple(counts.tolist())
    excess = int(_ranks(ties)[which[: len(one)]].sum()) - len(one) * (total + 1)
    if not excess:
        return 1.0, 0.0
    if smaller * total <= _MOST_EXACT:
        return float(_exact_tail(ties, smaller)[abs(excess)]), excess
    commonest = max(ties) / total
    if commonest <= _FEW_TIES or smaller * (1 - commonest) >= _MANY_UNTIED:
        return float(stats.mannwhitneyu(one, other, method="asymptotic").pvalue), excess
    return _by_permutation(ties, smaller, abs(excess)), excess


def _ranks(ties: Ties) -> NDArray[np.int64]:
    """Twice the mid-rank of each distinct value, which makes it whole."""
    return np.asarray(2 * np.cumsum(ties) - ties + 1)


@lru_cache(maxsize=4096)
def _exact_tail(ties: Ties, n: int) -> Floats:
    """By distance from the mean, the share of sets of n ranks whose sum is so far or more."""
    ranks = np.repeat(_ranks(ties), ties).tolist()
    ways = np.zeros((n + 1, sum(ranks[-n:]) + 1))  # by the size of a set, and its sum
    ways[0, 0] = 1
    for rank in ranks:
        ways[1:, rank:] += ways[:-1, :-rank].copy()
    distances = np.abs(np.arange(ways.shape[1]) - n * (len(ranks) + 1))
    ways_so_far_or_more = np.bincount(distances, ways[n])[::-1].cumsum()[::-1]
    return np.asarray(np.clip(ways_so_far_or_more / ways[n].sum(), 0, 1))


@lru_cache(maxsize=4096)
def _by_permutation(ties: Ties, n: int, distance: int) -> float:
    """The share of random sets of n ranks whose sum is so far from the mean, or farther.

    The set that was seen counts as one of them, so p is valid, and never 0.
    """
    rng, ranks, mean = np.random.default_rng(0), _ranks(ties), n * (sum(ties) + 1)
    at_once, as_far = max(1, _MOST_COUNTS // len(ties)), 0
    for done in range(0, _PERMUTATIONS, at_once):
        size = min(at_once, _PERMUTATIONS - done)
        # A row says how many of each distinct value one set has. "count" is quicker for small sets.
        if n < 5 * len(ties):
            drawn = rng.multivariate_hypergeometric(ties, n, size, method="count")
        else:
            drawn = rng.multivariate_hypergeometric(ties, n, size, method="marginals")
        as_far += int((np.abs(drawn @ ranks - mean) >= distance).sum())
    return (as_far + 1) / (_PERMUTATIONS + 1)
