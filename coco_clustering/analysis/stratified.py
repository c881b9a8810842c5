"""Who ends better over all problems: the win rate, and a stratified rank-sum test of it.

On one problem, the win rate is the chance that a trial of one solver ends with a smaller gap than a
trial of the other, with ties counted as half. It is Mann and Whitney's U, as a share. The test asks
whether the mean of the problems' win rates is one half.

Its variance is estimated in two ways, and the larger one counts:

- Van Elteren (1960) shuffles the trials between the solvers. That is too small where the solvers'
  spreads differ, and then finds differences between solvers that have the same median.
- Brunner and Munzel (2000) take the spread of each trial's own win rate. That is too small where
  nearly all trials tie, and is 0 where a few trials happen not to overlap.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from coco_clustering.analysis.significance import LEAST_OBSERVATIONS, Outcome, Sample, compare
from coco_clustering.problems.definition import Floats

Pair = tuple[Sample, Sample]  # two solvers on one problem


class _Part(NamedTuple):
    """Of a variance that is a sum."""

    variance: float
    freedom: int


def win_rate(pairs: Sequence[Pair]) -> float:
    """Of the first solver."""
    return float(np.mean([_wins(one.scores, other.scores).mean() for one, other in pairs]))


def stratified_test(pairs: Sequence[Pair]) -> Outcome:
    """Two-sided, by Student's distribution with Satterthwaite's degrees of freedom."""
    random = [sample for pair in pairs for sample in pair if not sample.is_deterministic]
    if not random or min(len(sample.scores) for sample in random) < LEAST_OBSERVATIONS:
        return Outcome()
    # The clearest outcome that these trials could have had: every trial beats every rival.
    apart = [(_all_at(0, one), _all_at(1, other)) for one, other in pairs]
    rate = win_rate(pairs)
    return Outcome(_p(pairs, rate), rate > 0.5, _p(apart, 1))


def _all_at(score: float, sample: Sample) -> Sample:
    return Sample(np.full(len(sample.scores), score), sample.is_deterministic)


def _p(pairs: Sequence[Pair], rate: float) -> float:
    excess = abs(rate - 0.5) * len(pairs)  # of the sum of the problems' win rates
    shuffled = [part for pair in pairs for part in _shuffled(*pair)]
    as_seen = [part for pair in pairs for part in _as_seen(*pair)]
    parts = max(shuffled, as_seen, key=lambda parts: sum(part.variance for part in parts))
    variance = sum(part.variance for part in parts)
    if not variance:  # all trials that could vary tie
        return math.nan if excess else 1.0
    if len(pairs) == 1 and parts is shuffled:  # so the shuffles can be counted exactly
        return compare(*pairs[0]).p
    freedom = variance**2 / sum(part.variance**2 / part.freedom for part in parts)
    return 2 * float(scipy.special.stdtr(freedom, -excess / math.sqrt(variance)))


def _wins(scores: Floats, rivals: Floats) -> Floats:
    """For each score, the share of the rivals that are worse, with ties counted as half."""
    rivals = np.sort(rivals)
    better = rivals.searchsorted(scores, "left")
    tied = rivals.searchsorted(scores, "right") - better
    return np.asarray(1 - (better + tied / 2) / len(rivals))


def _as_seen(one: Sample, other: Sample) -> list[_Part]:
    """Brunner and Munzel's variance of one problem's win rate: a part for each random solver."""
    parts = []
    for own, rival in ((one, other), (other, one)):
        if not own.is_deterministic:
            wins = _wins(own.scores, rival.scores)
            parts.append(_Part(float(wins.var(ddof=1)) / len(wins), len(wins) - 1))
    return parts


def _shuffled(one: Sample, other: Sample) -> list[_Part]:
    """Van Elteren's variance of one problem's win rate; or the sign test's."""
    if one.is_deterministic and other.is_deterministic:
        return []
    if one.is_deterministic or other.is_deterministic:
        fixed, random = (one, other) if one.is_deterministic else (other, one)
        signs, count = np.sign(random.scores - fixed.scores[0]), len(random.scores)
        return [_Part(np.count_nonzero(signs) / (2 * count) ** 2, count - 1)]
    m, n = len(one.scores), len(other.scores)
    _, ties = np.unique(np.concatenate([one.scores, other.scores]), return_counts=True)
    untied = 1 - int((ties**3 - ties).sum()) / ((m + n) ** 3 - (m + n))
    return [_Part(untied * (m + n + 1) / (12 * m * n), m + n - 2)]
