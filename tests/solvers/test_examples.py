"""The examples that run other libraries' solvers."""

import runpy

import numpy as np
import pytest
from helpers import ROOT, records

import coco_clustering as cc

WINE = {"suite": "clustering-weber", "datasets": "wine", "trials": 2, "max_evaluations": 310}


@pytest.mark.parametrize(
    ("library", "function", "params"),
    [
        ("mealpy", "grey_wolves", {}),
        ("pymoo", "genetic", {}),
        ("pymoo", "genetic", {"save_history": True}),
        ("ioh", "one_plus_one", {}),
    ],
)
def test_it_spends_its_budget_in_the_box_and_can_be_repeated(library, function, params):
    pytest.importorskip(library)
    solver = runpy.run_path(str(ROOT / f"examples/with_{library}.py"))[function]
    folder = cc.run(solver, params=params, jobs=1, **WINE)
    problem = cc.get_problem("wine", 3, "clustering-weber")
    for record in records(folder):
        assert (record.status, record.evaluations, record.black_box) == ("complete", 310, True)
        share = (record.best_x - problem.lower_bounds) / (
            problem.upper_bounds - problem.lower_bounds
        )
        assert np.all(abs(share - 0.5) <= 0.5 + 1e-9) and record.best_f < 1.2 * 16292.18
    area = cc.load_results(folder).ranking()["area"].iloc[0]
    assert cc.score(solver, params=params, **WINE) == pytest.approx(area, abs=1e-12)
