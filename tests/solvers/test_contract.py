"""What every solver that we name must do."""

from pathlib import Path

import numpy as np
import pytest
from helpers import TINY, coco_files, contents, exact_f, python, records, rows
from scipy.spatial.distance import cdist

import coco_clustering as cc
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.objective import Objective
from coco_clustering.solvers.built_in import BUILT_IN, scipy_methods

SOLVERS = [*BUILT_IN, *(f"scipy:{method}" for method in scipy_methods())]
WEBER = "clustering-weber"
TOWNS = {"datasets": "german_towns", "k": 2, "jobs": 1}


@pytest.mark.parametrize("solver", SOLVERS)
def test_contract(solver, capfd):
    if solver == "pso":
        pytest.importorskip("niapy")
    settings = {**TOWNS, "trials": 2, "max_evaluations": 137, "stop_at_target": False}
    first, again = (cc.run(solver, output=output, **settings) for output in "ab")
    assert coco_files(first) == coco_files(again)
    assert {name.split("/")[0] for name in contents(".")} == {"a", "b"}
    assert capfd.readouterr() == ("", "")
    points = load_suite().datasets[2].points
    for record in records(first):
        assert (record.status, record.evaluations) == ("complete", 137)
        assert record.black_box == (not solver.startswith("kmeans"))
        centres = np.reshape(record.best_x, (2, 3))
        assert record.best_f == pytest.approx(float(exact_f(points, centres)), rel=1e-14)
    logged = rows(first / "data_f3/bbobexp_f3_DIM6.dat")
    assert logged[-1][2] < logged[0][2]
    tiny = cc.run(solver, output="c", trials=1, max_evaluations=1, **TOWNS)
    assert [(record.status, record.evaluations) for record in records(tiny)] == [("complete", 1)]


@pytest.mark.parametrize("solver", ["cma", "cma-50-100", "nelder-mead", "kmeans"])
def test_the_papers_solvers_stop_by_themselves_on_german_towns(solver):
    settings = {"max_evaluations": 60_000, "restarts": False, "stop_at_target": False}
    assert all(
        r.evaluations < 60_000 for r in records(cc.run(solver, trials=2, **TOWNS, **settings))
    )


@pytest.mark.parametrize("solver", ["ipop-cma", "bipop-cma"])
def test_own_restarts_are_signalled(solver):
    settings = {"max_evaluations": 4000, "restarts": False, "stop_at_target": False, "jobs": 1}
    folder = cc.run(solver, datasets="ruspini", k=2, trials=1, **settings)
    assert rows(folder / "data_f2/bbobexp_f2_DIM4.rdat")


def test_kmeans_pays_for_each_pass_and_for_seeding():
    suite = cc.new_suite([0, 1, 1000, 1001], "line", k=2)
    settings = {"suite": suite, "trials": 4, "restarts": False, "stop_at_target": False, "jobs": 1}
    # Seeds fall one to a pair: the seeding, a pass that moves them, and one that does not.
    assert [r.evaluations for r in records(cc.run("kmeans++", **settings))] == [3] * 4
    assert {r.evaluations for r in records(cc.run("kmeans", **settings))} <= {2, 3}


@pytest.mark.parametrize("solver", ["kmeans", "kmeans++"])
def test_kmeans_goes_to_geometric_medians_and_pays_for_each_pass(solver, monkeypatch):
    passes, assign = [], Objective.assign
    monkeypatch.setattr(Objective, "assign", lambda *given: passes.append(1) or assign(*given))
    settings = {"trials": 1, "restarts": False, "stop_at_target": False, "jobs": 1}
    (record,) = records(cc.run(solver, suite=WEBER, datasets="wine", **settings))
    seeding = 1 if solver == "kmeans++" else 0
    assert 3 < record.evaluations == len(passes) + seeding < 1000
    points, centres = load_suite(WEBER).datasets[2].points, np.reshape(record.best_x, (3, 13))
    labels = cdist(points, centres).argmin(axis=1)
    for j, centre in enumerate(centres):  # at a median, the unit vectors to the points cancel
        offsets = points[labels == j] - centre
        pull = (offsets / np.linalg.norm(offsets, axis=1, keepdims=True)).sum(axis=0)
        assert np.linalg.norm(pull) < 1e-4


@pytest.mark.parametrize("solver", ["cma", "pso", "random-search", "scipy:COBYLA"])
def test_steps_follow_each_coordinates_own_width(solver, monkeypatch):
    """Wine's widths run from 0.53 to 1,402, so one step size for all would leave the box far."""
    if solver == "pso":
        pytest.importorskip("niapy")
    seen, one, many = [], cc.Problem.__call__, cc.Problem.evaluate_many
    monkeypatch.setattr(cc.Problem, "__call__", lambda p, x: seen.append(x.copy()) or one(p, x))
    monkeypatch.setattr(cc.Problem, "evaluate_many", lambda p, X: seen.extend(X) or many(p, X))
    cc.run(solver, suite=WEBER, datasets="wine", trials=1, max_evaluations=40, jobs=1)
    widths = np.tile(np.ptp(load_suite(WEBER).datasets[2].points, axis=0), 3)
    shares = np.ptp(seen[:40], axis=0) / widths
    assert shares.min() > 0.09 and shares.max() < 4


def test_the_swarm_flies_alike_in_a_worker():
    pytest.importorskip("niapy")
    settings = {"suite": WEBER, "datasets": "iris", "trials": 2, "max_evaluations": 300}
    here, away = (cc.run("pso[w=0.6]", jobs=jobs, output=f"{jobs}", **settings) for jobs in (1, 2))
    assert coco_files(here) == coco_files(away)


def test_the_swarm_leaves_logging_as_it_was():
    pytest.importorskip("niapy")
    done = python(
        f"""
        import logging, coco_clustering as cc
        cc.run("pso", **{TINY})
        logging.basicConfig(filename="mine.log", level=logging.INFO, format="%(message)s")
        logging.info("my own line")
        """
    )
    assert Path("mine.log").read_text() == "my own line\n" and "my own" not in done.stderr


@pytest.mark.parametrize("key", ["w", "c1", "c2", "max_velocity", "population_size"])
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_the_swarm_refuses_a_parameter_that_is_not_finite(key, value):
    pytest.importorskip("niapy")
    with pytest.raises(ValueError, match=f"^{key}.* must be .*, not {value}"):
        cc.run("pso", params={key: value}, **TINY)
    assert not contents(".")


def test_the_swarm_says_what_it_needs(monkeypatch):
    monkeypatch.setattr("coco_clustering.solvers.built_in.find_spec", lambda name: None)
    with pytest.raises(ValueError, match="pip install niapy"):
        cc.run("pso")
    assert not contents(".")


def solved(solver, **settings):
    ert = cc.load_results(cc.run(solver, jobs=1, **settings)).select(targets=1e-8).ert()
    return ert["successes"].sum(), ert["trials"].sum()


def test_swap_solves_every_problem_from_values_of_f_alone():
    assert solved("swap", trials=1, budget_multiplier=10_000, seed=11) == (27, 27)
    assert all(record.black_box for record in records("exdata/swap"))


def test_swap_solves_sums_of_distances_too():
    assert solved("swap", suite=WEBER, datasets="iris,wine,cancer,thyroid", trials=2) == (8, 8)


@pytest.mark.parametrize("method", ["L-BFGS-B", "SLSQP", "dual_annealing"])
def test_gradients_are_taken_at_the_problems_scale(method):
    assert solved(f"scipy:{method}", datasets="german_towns", k=2, trials=4) == (4, 4)


def test_direct_never_repeats_itself():
    folder = cc.run("scipy:direct", datasets="ruspini", k=3, trials=1, stop_at_target=False, jobs=1)
    assert records(folder)[0].evaluations == 6000
    assert rows(folder / "data_f2/bbobexp_f2_DIM6.rdat") == []


def test_cobyqa_is_offered_only_where_scipy_has_it(monkeypatch):
    monkeypatch.setattr("importlib.metadata.version", lambda name: "1.13.1")
    assert "COBYQA" not in scipy_methods()
    with pytest.raises(ValueError, match=r"needs SciPy 1\.14"):
        cc.run("scipy:COBYQA")
