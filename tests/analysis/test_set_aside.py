"""No rank and no test for survivors, or for a search of another region."""

import cocoex
import numpy as np
import pytest
from helpers import TINY
from scipy.optimize import fmin

import coco_clustering as cc
from coco_clustering.reporting.results import verdict_of

pytestmark = pytest.mark.filterwarnings("ignore::coco_clustering.ClusteringWarning")


def observe(interrupted):
    """A folder for each trial, as from a program that has a process for each."""
    for k in (2, 3):
        for instance in range(1, 5):
            observer = cc.Observer("clustering", "result_folder: mine algorithm_name: mine")
            problem = cc.get_problem("ruspini", k, instance=instance).observe_with(observer)
            problem.evaluate_many(np.random.default_rng(instance).uniform(4, 156, (40, 2 * k)))
            problem.__exit__(
                None, KeyboardInterrupt() if (k, instance) in interrupted else None, None
            )
    cc.run("random-search", **TINY | {"k": "2-3"})
    return cc.load_results("exdata")


def test_one_interrupted_trial_is_a_stopped_experiment():
    ranking = observe({(3, 4)}).ranking().set_index("solver")
    assert ranking["rank"].notna().all() and ranking["failed_trials"]["mine"] == 0


def test_several_interrupted_trials_are_crashes():
    results = observe({(3, 1), (3, 4)})
    ranking = results.ranking().set_index("solver")
    assert ranking["rank"].isna()["mine"] and ranking["failed_trials"]["mine"] == 2
    assert results.head_to_head()[["p_speed", "p_quality"]].isna().all(axis=None)
    assert results.ert().query("solver == 'mine' and k == 3")["ert"].isna().all()
    assert "or leave those problems out" in " ".join(results.notes)
    assert results.select(k=2).ranking()["rank"].notna().all()


def in_bbobs_box(problem, budget, rng):
    problem.evaluate_many(rng.uniform(-5, 5, (budget, problem.dimension)))


def from_far_away(problem, budget, rng):
    problem.evaluate_many(rng.uniform(1e4, 1e5, (budget, problem.dimension)))


def test_a_search_of_bbobs_box_is_marked_and_set_aside_and_a_far_start_is_only_a_warning():
    for solver in (in_bbobs_box, from_far_away, "random-search"):
        cc.run(solver, **TINY)
    results = cc.load_results("exdata")
    ranks = results.ranking().set_index("solver")["rank"]
    assert list(ranks[ranks.isna()].index) == ["in_bbobs_box"]
    tests = results.head_to_head().query("solver == 'in_bbobs_box'")
    assert tests[["p_speed", "p_quality"]].isna().all(axis=None)
    assert verdict_of(results)[0].startswith("Wrong region. in_bbobs_box ended near the origin")
    assert sum("region of its own" in note for note in results.notes) == 2


def test_score_gives_its_number_with_the_warning():
    with pytest.warns(cc.ClusteringWarning, match="region of its own"):
        assert cc.score(in_bbobs_box, datasets="ruspini", k=2, trials=3, max_evaluations=40) > 0


def test_no_number_is_labelled_with_a_budget_that_a_repeaters_trials_passed():
    suite = cc.Suite("clustering", "instances: 1-3", "function_indices: 2 dimensions: 4")
    observer, repeater = cc.Observer("clustering", ""), cocoex.ExperimentRepeater(5)
    for problem in suite:
        problem.observe_with(observer)
        fmin(problem, problem.initial_solution, maxfun=200, disp=False)
        repeater.track(problem)
    results = cc.load_results("exdata")
    assert set(results.trials()["evaluations"]) == {200}
    assert results.ranking()["budget"].tolist() == ["5·n; used up to 50·n"]
    at_its_budget, at_a_larger = (
        results.select(budget_multiplier=each).fixed_budget() for each in (5, 40)
    )
    assert at_a_larger[["evaluations", "mean"]].equals(at_its_budget[["evaluations", "mean"]])
