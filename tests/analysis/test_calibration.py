"""A quick form of benchmarks/calibration.py, which has the method."""

import runpy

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


@pytest.mark.parametrize("design", [Design((3, 15)), Design((3, 3), seeds=2)], ids=str)
def test_a_solver_rarely_differs_from_itself_and_its_interval_covers(pool, design):
    differs, covers = calibrate(pool, design, REPEATS, np.random.default_rng(0))
    # The promises are 7% and 92%. So few repeats can miss a true 5% and 95% by 3 points.
    assert differs <= 0.08 and covers >= 0.91


@pytest.mark.parametrize("title", calibration["UNEVEN"])
def test_uneven_budgets_and_trials(title):
    case = calibration["UNEVEN"][title]
    pool_size, rng = 2 * sum(case.trials), np.random.default_rng(0)
    differs, untested, found_worse = calibration["calibrate_uneven"](case, ".", pool_size, 150, rng)
    assert differs.max() <= 0.07 and untested.max() == 0 and found_worse.min() >= 0.8
