import math
from itertools import product

import numpy as np
import pytest
from helpers import TINY, exact_p
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import coco_clustering as cc
from coco_clustering.analysis.rank_sum import rank_sum
from coco_clustering.analysis.significance import Sample, holm
from coco_clustering.analysis.stratified import stratified_test

samples = st.lists(st.integers(0, 5), min_size=2, max_size=6).map(np.array)


@settings(max_examples=60)
@given(samples, samples)
def test_the_exact_test_is_scipys_over_all_permutations_with_ties(one, other):
    ranks = stats.rankdata([*one, *other]) - (len(one) + len(other) + 1) / 2
    both = ranks[: len(one)], ranks[len(one) :]
    theirs = stats.permutation_test(
        both, lambda a, b, axis: abs(a.sum(axis)), alternative="greater"
    )
    assert rank_sum(one, other) == pytest.approx((theirs.pvalue, 2 * both[0].sum()))


@pytest.mark.parametrize(("size", "method"), [(3, "exact"), (15, "exact"), (50, "asymptotic")])
def test_against_mann_and_whitney(size, method):
    rng = np.random.default_rng(size)
    one, other = (rng.normal(mean, size=size).round(9 if size < 50 else 1) for mean in (0, 0.5))
    assert rank_sum(one, other)[0] == pytest.approx(
        stats.mannwhitneyu(one, other, method=method).pvalue
    )


def test_one_of_15_against_100_that_tie():
    one, other = np.array([1] + [0] * 14), np.zeros(100)
    assert rank_sum(one, other)[0] == rank_sum(other, one)[0] == pytest.approx(15 / 115)


@pytest.mark.parametrize("sizes", [(15, 1000), (40, 1000), (100, 400), (1000, 1000)])
@pytest.mark.parametrize("odd", [(1, 0), (3, 1), (6, 0), (12, 4)])
def test_large_samples_of_two_values_get_the_hypergeometric_p(sizes, odd):
    one, other = (np.arange(size) < count for size, count in zip(sizes, odd, strict=True))
    counts, chance = np.arange(sum(odd) + 1), stats.hypergeom(sum(sizes), sum(odd), sizes[0])
    is_as_far = abs(counts - chance.mean()) >= abs(odd[0] - chance.mean()) - 1e-9
    p = chance.pmf(counts[is_as_far]).sum()
    error_of_sampling = 4 * math.sqrt(p / 20_000) + 1e-4
    assert rank_sum(one, other)[0] == pytest.approx(p, abs=error_of_sampling)


@pytest.mark.parametrize("share", [0.2, 0.5, 0.9])
def test_the_permutation_test_is_close_to_the_exact_one(share, monkeypatch):
    monkeypatch.setattr("coco_clustering.analysis.rank_sum._MOST_EXACT", 0)
    rng = np.random.default_rng(0)
    one, other = (
        rng.integers(1, 4, size) * (rng.random(size) < untied)
        for size, untied in ((20, share), (110, share * 0.7))
    )
    # Every way to take 20 trials, as counts of the values 0 to 3.
    ways = np.array([(20 - sum(w), *w) for w in product(range(21), repeat=3) if sum(w) <= 20])
    both = np.concatenate([one, other])
    ranks = stats.rankdata(both) - 131 / 2
    is_as_far = abs(ways @ np.unique(ranks)) >= abs(ranks[:20].sum())
    p = stats.multivariate_hypergeom(np.bincount(both), 20).pmf(ways[is_as_far]).sum()
    assert rank_sum(one, other)[0] == pytest.approx(p, rel=0.1, abs=0.001)


@pytest.mark.parametrize("sizes", [(3, 747), (3, 748), (3, 20_000), (5, 300), (20, 20)])
def test_a_few_trials_that_beat_very_many_get_the_exact_p(sizes):
    few, many = np.arange(sizes[0]), sizes[0] + np.arange(sizes[1])
    exact = 2 / math.comb(sum(sizes), sizes[0])
    assert rank_sum(few, many)[0] == pytest.approx(exact, rel=0.01, abs=0)


@settings(max_examples=30)
@given(st.lists(st.integers(0, 9), min_size=10, max_size=24), st.integers(2, 8))
def test_the_exact_test_is_that_of_counting_in_whole_numbers(values, size):
    one, other = np.array(values[:size]), np.array(values[size:])
    assert rank_sum(one, other)[0] == pytest.approx(exact_p(one, other), rel=1e-6)


def test_where_spreads_differ_the_stratified_test_on_one_problem_is_brunner_and_munzels():
    rng = np.random.default_rng(0)
    wide, narrow = rng.normal(1, 5, 15), rng.normal(0, 1, 100)
    outcome = stratified_test([(Sample(wide, False), Sample(narrow, False))])
    assert outcome.p == pytest.approx(stats.brunnermunzel(wide, narrow).pvalue)


def test_three_against_three_can_show_nothing():
    assert rank_sum(np.array([1, 2, 3]), np.array([4, 5, 6]))[0] == pytest.approx(2 / 20)


def test_holm():
    assert holm([0.01, math.nan, 0.04, 0.03]) == pytest.approx(
        [0.03, math.nan, 0.06, 0.06], nan_ok=True
    )


@pytest.mark.parametrize(
    ("solvers", "trials"),
    [(["swap", "random-search"], 1), (["scipy:direct", "scipy:direct[locally_biased=False]"], 6)],
)
@pytest.mark.filterwarnings("ignore:The trials of")
def test_single_or_identical_trials_are_neither_tested_nor_tied(solvers, trials):
    settings = TINY | {"trials": trials, "max_evaluations": 100}
    ranking = cc.load_results([cc.run(solver, **settings) for solver in solvers]).ranking()
    assert ranking["rank"].tolist() == [1, 2] and ranking["p_behind_first"].isna().all()
    assert not ranking["tied"].any() and not ranking["tested"].any()


def test_a_solver_that_does_not_compete_sets_no_horizon_and_a_short_one_is_not_tested():
    budgets = {"swap": 400, "random-search": 40, "kmeans": 4}
    results = cc.load_results(
        [cc.run(s, **TINY | {"max_evaluations": b}) for s, b in budgets.items()]
    )
    with pytest.warns(cc.ClusteringWarning, match="had only"):
        assert set(results.ranking()["horizon"]) == {10}
        assert results.select(budget_multiplier=100).pairwise()["p"].isna().all()
