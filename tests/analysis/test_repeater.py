"""COCO's standard loop: an ExperimentRepeater restarts a solver by giving it further trials."""

import math

import cocoex
import numpy as np
import pytest
from helpers import F_STAR

import coco_clustering as cc
from coco_clustering.reporting.results import verdict_of

pytestmark = pytest.mark.filterwarnings("ignore::coco_clustering.ClusteringWarning")
TARGETS = np.array([10 ** (j / 5) for j in range(10, -41, -1)])


def repeat(multiplier, instances="1-5", options="dimensions: 4", **limits):
    """Returns the gap of every evaluation, by k and trial, in the order in which they were made."""
    repeater, rng = cocoex.ExperimentRepeater(multiplier, **limits), np.random.default_rng(0)
    suite, seen = cc.Suite("clustering", f"instances: {instances}", options), {}
    observer = cc.Observer("clustering", "algorithm_name: local")
    while not repeater.done(message=False):
        for problem in suite:
            if repeater.done(problem):
                continue
            best = cc.optimum(problem.dataset, problem.k).centres.ravel()
            # Each step comes three times closer, so every improvement gets a row.
            steps = 3.0 ** -np.arange(rng.integers(3, 10) if rng.random() < 0.9 else 16)
            points = best + steps[:, None] * rng.uniform(5, 30, len(best))
            values = problem.observe_with(observer).evaluate_many(points)
            seen.setdefault(problem.k, []).append(values / F_STAR["ruspini", problem.k] - 1)
            repeater.track(problem)
    return seen


def runs_of(trials, budget):
    """The gap of each evaluation of each finished run."""
    runs, run = [], []
    for gaps in trials:
        run += list(gaps)
        if min(gaps) <= 1e-8 or len(run) >= budget:
            runs.append(np.array(run[:budget]))
            run = []
    return runs


def area_of(run, n, horizon):
    reached = TARGETS[run.min() <= TARGETS]
    times = np.array([(run <= target).argmax() + 1 for target in reached]) / n
    return np.clip(1 - np.log(times) / math.log(horizon), 0, 1).sum() / len(TARGETS)


@pytest.mark.parametrize("cut", [None, 5])
def test_the_area_and_the_final_values_are_those_of_the_joined_runs(cut):
    seen = repeat(10, "1-15", "datasets: ruspini k: 2-3")
    results, multiplier = cc.load_results("exdata").select(budget_multiplier=cut), cut or 10
    runs = {k: runs_of(trials, multiplier * 2 * k) for k, trials in seen.items()}
    areas = [np.mean([area_of(run, 2 * k, multiplier) for run in runs[k]]) for k in runs]
    assert results.ranking()["area"].iloc[0] == pytest.approx(np.mean(areas))
    for row in results.fixed_budget().itertuples():
        finals = [F_STAR["ruspini", row.k] * (1 + run.min()) for run in runs[row.k]]
        assert (row.trials, row.evaluations) == (len(finals), multiplier * 2 * row.k)
        assert (row.mean, row.worst) == pytest.approx((np.mean(finals), max(finals)), rel=1e-8)
    assert verdict_of(results)[0].startswith(f"Within {multiplier}·n evaluations, local solves")
    assert "That budget" not in verdict_of(results)[0]


def test_trials_and_erts_stay_as_logged():
    (trials,) = repeat(10).values()
    results = cc.load_results("exdata")
    assert sorted(results.trials()["evaluations"]) == sorted(map(len, trials))
    hits = [(gaps <= 1e-4).argmax() + 1 for gaps in trials if gaps.min() <= 1e-4]
    spent = sum(hits) + sum(len(gaps) for gaps in trials if gaps.min() > 1e-4)
    assert results.ert().query("target == 1e-4")["ert"].item() == pytest.approx(spent / len(hits))


@pytest.mark.parametrize("given", [10_000, math.inf])
def test_a_budget_that_is_not_spent_is_lowered_until_there_are_three_runs(given):
    (trials,) = repeat(given, "1-2", max_sweeps=5).values()
    results = cc.load_results("exdata")
    budget = results.fixed_budget()["evaluations"].item()
    assert len(runs_of(trials, budget)) >= 3 > len(runs_of(trials, math.ceil(1.2 * budget)))
    horizon = results.ranking()["horizon"].item()
    opening = verdict_of(results)[0]
    assert opening.startswith(f"Within {horizon:g}·n") and "less than local was given" in opening


def test_at_its_own_budget_it_is_tested_and_the_report_says_how():
    repeat(50, "1-15")
    results = cc.load_results("exdata", baselines="random-search").select(budget_multiplier=50)
    assert results.head_to_head()[["p_speed", "p_quality"]].notna().all(axis=None)
    page = cc.report(results).read_text("utf-8")
    assert "share an instance" not in page and " runs</td>" in page
    assert "joined into runs with restarts" in page and "ended well before" not in page


def test_only_the_problems_that_are_compared_lower_the_budget():
    repeat(10, "1-15")
    repeat(10, "1", "datasets: ruspini k: 3", max_sweeps=4)
    results = cc.load_results("exdata")
    assert results.ranking()["horizon"].item() < 10
    assert results.ranking()["budget"].item().endswith(", of 10·n given; used up to 4·n")
    assert results.select(k=2).ranking()["horizon"].item() == 10


def test_the_median_gap_weighs_each_problem_the_same():
    """The easy problem has many runs, because each success ends one."""
    repeater, rng = cocoex.ExperimentRepeater(5), np.random.default_rng(0)
    observer = cc.Observer("clustering")
    while not repeater.done(message=False):
        for problem in cc.Suite("clustering", "instances: 1-3", "datasets: ruspini k: 2-4"):
            if not repeater.done(problem):
                best = cc.optimum("ruspini", problem.k).centres.ravel()
                distance = rng.uniform(10, 11) * (1e-9 if problem.k == 2 else 1)
                problem.observe_with(observer)(best + distance)
                problem.evaluate_many([best + 99] * 2)
                repeater.track(problem)
    results = cc.load_results("exdata")
    easy, *hard = results.fixed_budget()["trials"]
    assert easy > sum(hard) and float(verdict_of(results)[0].split("gap is ")[1].split()[0]) > 0.1


def test_restarts_that_repeat_their_instances_trial_are_no_further_runs():
    repeater, observer = cocoex.ExperimentRepeater(5), cc.Observer("clustering")
    while not repeater.done(message=False):
        for problem in cc.Suite("clustering", "instances: 1-4", "dimensions: 4"):
            problem.observe_with(observer).evaluate_many([problem.initial_solution] * 4)
            repeater.track(problem)
    results = cc.load_results("exdata")
    assert len(results.trials()) == 20
    assert results.fixed_budget()[["trials", "evaluations"]].values.tolist() == [[4, 4]]
