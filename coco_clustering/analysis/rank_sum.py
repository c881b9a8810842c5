"""Wilcoxon's rank-sum test, for samples with any number of ties.

Trials that end in one optimum tie, so ties are the rule here. SciPy's exact test ignores them. Its
normal approximation allows for them, but gives far too small a p if nearly all values tie: with 15
trials against 100, all tied but one of the 15, it gives 0.011 in place of 0.130.

So the test is exact where that is quick, and approximate where the approximation holds. In between
it is a seeded permutation test.
"""

import math
from functools import lru_cache

import numpy as np
import scipy
from numpy.typing import NDArray

from coco_clustering.problems.definition import Floats

Ties = tuple[int, ...]  # how often each distinct value occurs in both samples, the smallest first

# The exact test loses digits if the smaller sample has more trials than this.
_MOST_EXACT = 33
# Its work and memory grow as (the smaller sample)² × both samples. This limit on that product
# allows 33 trials against 1,800, or 3 against 100,000.
_MOST_WORK = 2_000_000
_LEAST_EXACT_P = 1e-13  # below this, rounding would decide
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
    if smaller <= _MOST_EXACT and smaller**2 * total <= _MOST_WORK:
        return _exact(ties, smaller, abs(excess)), excess
    commonest = max(ties) / total
    if commonest <= _FEW_TIES or smaller * (1 - commonest) >= _MANY_UNTIED:
        return float(scipy.stats.mannwhitneyu(one, other, method="asymptotic").pvalue), excess
    return _by_permutation(ties, smaller, abs(excess)), excess


def _ranks(ties: Ties) -> NDArray[np.int64]:
    """Twice the mid-rank of each distinct value, which makes it whole."""
    return np.asarray(2 * np.cumsum(ties) - ties + 1)


@lru_cache(maxsize=4096)
def _exact(ties: Ties, n: int, distance: int) -> float:
    """The share of sets of n ranks whose sum is so far from the mean, or farther.

    Give each rank r the term x^r. Multiply the terms of a set, and add that up over all sets of m
    ranks. In the polynomial e[m] that results, the coefficient of x^s counts the sets whose sum is
    s. Newton's identities give e[m] from the smaller sets' polynomials, and from the sums of the
    terms' powers. The polynomials are multiplied as their Fourier transforms.
    """
    total = sum(ties)
    length = scipy.fft.next_fast_len(2 * n * total + 1)  # more than the largest sum
    terms = np.fft.fft(np.bincount(_ranks(ties), ties, length))
    frequencies = np.arange(length // 2 + 1)
    signed_powers = [(-1) ** (j + 1) * terms[j * frequencies % length] for j in range(1, n + 1)]
    e = [np.ones(len(frequencies), complex)]
    for m in range(1, n + 1):
        products = [e[m - j] * signed_powers[j - 1] for j in range(1, m + 1)]
        e.append(np.sum(products, axis=0) / m)
    shares = np.fft.irfft(e[n], length) / float(math.comb(total, n))
    is_as_far = np.abs(np.arange(length) - n * (total + 1)) >= distance
    return float(np.clip(shares[is_as_far].sum(), _LEAST_EXACT_P, 1))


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
