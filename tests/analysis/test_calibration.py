"""A quick form of the calibrations in benchmarks/, which have the methods."""

import runpy
from importlib import import_module

import numpy as np
import pytest
from helpers import ROOT

calibration = runpy.run_path(str(ROOT / "benchmarks/calibration.py"))
Design, calibrate = calibration["Design"], calibration["calibrate"]
REPEATS = 300
pytestmark = pytest.mark.filterwarnings("ignore::coco_clustering.ClusteringWarning")


@pytest.fixture(scope="module", params=["kmeans++", "random-search"])
def pool(request, tmp_path_factory):
    problems = {"datasets": "ruspini", "k": "2-6", "budget_multiplier": 20}
    output = tmp_path_factory.mktemp("pool")
    return calibration["Pool"](request.param, {"restarts": False}, output, 100, problems, jobs=1)


@pytest.mark.slow
@pytest.mark.parametrize("design", [Design((3, 15)), Design((3, 3), seeds=2)], ids=str)
def test_a_solver_rarely_differs_from_itself(pool, design):
    # The promise is 7%. So few repeats can miss a true 5% by 3 points.
    assert max(calibrate(pool, design, REPEATS, np.random.default_rng(0))) <= 0.08


@pytest.mark.slow
def test_the_interval_covers_where_successes_are_rare():
    areas = calibration["areas_by_problem"]("kmeans", ".", 100)
    for trials in (3, 15):
        assert calibration["coverage"](areas, trials, 400, np.random.default_rng(0)) >= 0.92


@pytest.mark.slow
@pytest.mark.parametrize("title", calibration["UNEVEN"])
def test_uneven_budgets_and_trials(title):
    case = calibration["UNEVEN"][title]
    pool_size, rng = 2 * sum(case.trials), np.random.default_rng(0)
    differs, untested, found_worse = calibration["calibrate_uneven"](case, ".", pool_size, 150, rng)
    assert differs.max() <= 0.07 and untested.max() == 0 and found_worse.min() >= 0.8


quality = runpy.run_path(str(ROOT / "benchmarks/calibration_quality.py"))


@pytest.mark.parametrize("trials", quality["TRIALS"], ids=str)
@pytest.mark.parametrize("title", quality["SHAPES"])
def test_equal_solvers_rarely_differ_in_final_quality(title, trials):
    shape, rng = quality["SHAPES"][title], np.random.default_rng(0)
    # The promise is 7%. So few repeats can miss a true 5% by 3 points.
    assert quality["false_differences"](shape, trials, 1, 400, rng) <= 0.08
    assert quality["false_differences"](shape, trials, 10, 200, rng) <= 0.08


@pytest.mark.slow
def test_the_best_of_twenty_equal_solvers_rarely_differs():
    assert quality["best_of_twenty"](3, 60, np.random.default_rng(0)) <= 0.07


def test_a_small_difference_is_found_far_more_often_over_all_problems():
    found = quality["power"](150, np.random.default_rng(0))
    # The promise is three times as often, which takes the full calibration to measure.
    assert found.stratified >= 2 * max(found.on_any_problem, found.by_mean_rank) > 0


@pytest.mark.slow
def test_a_solver_under_a_repeater_rarely_differs_from_itself_under_run(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    repeater = import_module("calibration_repeater")
    pools = repeater.pools(".", size=80, k="7-8", multiplier=250)
    for case in (repeater.Case(100, 15), repeater.Case(10_000, 2)):
        *differs, untested, _ = repeater.calibrate(*pools, case, 100, np.random.default_rng(0))
        assert max(differs) <= 0.1 and untested == 0
