"""Whether the test of final quality keeps its word, on made-up final values of known shapes.

In every row of the first table the true win rate is one half, so any difference is a false one.
benchmarks/calibration.py tries the same test on real solvers.

Usage: python benchmarks/calibration_quality.py
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import stats

from coco_clustering.analysis.significance import LEVEL, Sample, compare, corrected
from coco_clustering.analysis.stratified import stratified_test, win_rate

REPEATS = 2000
TRIALS = [(3, 3), (15, 15), (15, 100)]


def random(scores):
    return Sample(np.asarray(scores, float), is_deterministic=False)


# Each of these gives the samples of two solvers on one problem, with m and n trials.
def alike(rng, m, n):
    return random(rng.normal(size=m)), random(rng.normal(size=n))


def tying(share):
    def draw(rng, m, n):
        return tuple(random(rng.random(size) * (rng.random(size) > share)) for size in (m, n))

    return draw


def first_wider(rng, m, n):
    return random(5 * rng.normal(size=m)), random(rng.normal(size=n))


def second_wider(rng, m, n):
    return random(rng.normal(size=m)), random(5 * rng.normal(size=n))


def against_a_constant(rng, m, n):
    return random(rng.normal(size=m)), Sample(np.zeros(n), is_deterministic=True)


SHAPES = {
    "equal solvers": alike,
    "70% of the trials tie": tying(0.7),
    "97% of the trials tie": tying(0.97),
    "the first has a fivefold spread": first_wider,
    "the second has a fivefold spread": second_wider,
    "against a deterministic solver": against_a_constant,
}


def false_differences(shape, trials, problems, repeats, rng):
    found = 0
    for _ in range(repeats):
        (p,) = corrected([stratified_test([shape(rng, *trials) for _ in range(problems)])])
        found += p < LEVEL
    return found / repeats


def best_of_twenty(problems, repeats, rng):
    """How often the solver with the best win rates differs from any of 19 equal ones."""
    found, pairs = 0, list(combinations(range(20), 2))
    for _ in range(repeats):
        solvers = [[random(rng.normal(size=15)) for _ in range(problems)] for _ in range(20)]
        duels = [list(zip(solvers[a], solvers[b], strict=True)) for a, b in pairs]
        leads = np.zeros(20)
        for (a, b), duel in zip(pairs, duels, strict=True):
            leads[[a, b]] += (win_rate(duel) - 0.5) * np.array([1, -1])
        p = corrected(list(map(stratified_test, duels)))
        found += any(
            each < LEVEL for each, pair in zip(p, pairs, strict=True) if leads.argmax() in pair
        )
    return found / repeats


@dataclass
class Power:
    """The share of the repeats in which each test finds the better solver better."""

    stratified: float = 0
    on_any_problem: float = 0
    by_mean_rank: float = 0  # for two solvers, the sign test on the problems' medians


def power(repeats, rng, rate=0.55, problems=10, trials=15):
    shift, found = stats.norm.ppf(rate) * 2**0.5, Power()
    for _ in range(repeats):
        pairs = [
            (random(rng.normal(size=trials)), random(rng.normal(shift, size=trials)))
            for _ in range(problems)
        ]
        outcome = stratified_test(pairs)
        found.stratified += (outcome.p < LEVEL and outcome.first_is_better) / repeats
        each = [compare(*pair) for pair in pairs]
        wins = (p < LEVEL and o.first_is_better for p, o in zip(corrected(each), each, strict=True))
        found.on_any_problem += any(wins) / repeats
        ahead = sum(np.median(one.scores) < np.median(other.scores) for one, other in pairs)
        found.by_mean_rank += (stats.binom.sf(ahead - 1, problems, 0.5) < LEVEL / 2) / repeats
    return found


if __name__ == "__main__":
    generator = np.random.default_rng(3)
    print("Each cell has one problem, and then ten.")
    print("| Final values | 3 trials | 15 trials | 15 against 100 |\n|---|---|---|---|")
    for title, each_shape in SHAPES.items():
        cells = []
        for sizes in TRIALS:
            rates = [false_differences(each_shape, sizes, n, REPEATS, generator) for n in (1, 10)]
            cells.append(", ".join(f"{rate:.1%}" for rate in rates))
        print(f"| {title} | {' | '.join(cells)} |", flush=True)
    rates = [best_of_twenty(n, REPEATS // 4, generator) for n in (1, 10)]
    print(f"| the best of twenty equal solvers | | {rates[0]:.1%}, {rates[1]:.1%} | |")
    print("Aim: at most 7%.")
    print(
        f"A win rate of 0.55 is found by: {power(REPEATS, generator)}. Aim: three times as often."
    )
