"""`score` is the area of the same `run`, and leaves nothing behind."""

import copy
import gc
import math
import random
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, TINY, records
from hypothesis import given, settings
from hypothesis import strategies as st

import coco_clustering as cc
from coco_clustering.files import shipped_suites
from coco_clustering.problems.catalogue import load_suite

OWN = [
    str(ROOT / "tests/formats/1/suite/line.toml"),
    str(ROOT / "tests/formats/3/suite/crosses.toml"),
]
SMALL = {key: value for key, value in TINY.items() if key != "jobs"}


def erratic(problem, budget, rng, suite, rate):
    """It nears the optimum by fits and starts, with every kind of call and every generator."""
    best = cc.optimum(problem.dataset, problem.k, suite, problem.id_instance).centres.ravel()
    step = problem.upper_bounds - problem.lower_bounds
    problem(problem.initial_solution * rng.choice([1, math.nan, math.inf]))
    while random.random() < 0.97:
        step = step * rate
        points = best + step * np.random.normal(size=(rng.integers(1, 4), len(best)))
        problem.recommend(best)
        problem(points[0])
        problem.evaluate_many(points[1:])


@pytest.mark.filterwarnings("ignore::coco_clustering.ClusteringWarning")
@pytest.mark.parametrize("suite", [*shipped_suites(), *OWN], ids=lambda suite: Path(suite).stem)
@settings(max_examples=6)
@given(data=st.data())
def test_it_equals_the_area_of_the_same_run(suite, data):
    specs = data.draw(st.lists(st.sampled_from(load_suite(suite).problems), min_size=1, max_size=2))
    multiplier = st.sampled_from([0.5, 1, 2.5, 7, 30]).map(lambda m: {"budget_multiplier": m})
    total = st.integers(1, 300).map(lambda count: {"max_evaluations": count})
    arguments = data.draw(multiplier | total) | {
        "suite": suite,
        "datasets": [spec.dataset.name for spec in specs],
        "k": [spec.k for spec in specs],
        "instances": data.draw(st.lists(st.integers(1, 200), min_size=1, max_size=3, unique=True)),
        "seed": data.draw(st.integers(0, 99)),
        "restarts": data.draw(st.booleans()),
        "params": {"suite": suite, "rate": data.draw(st.sampled_from([0.3, 0.7, 0.95]))},
    }
    with tempfile.TemporaryDirectory() as output:
        folder = cc.run(erratic, output=output, name="a", version=1, jobs=1, **arguments)
        area = cc.load_results(folder).ranking()["area"].iloc[0]
    assert cc.score(erratic, **arguments) == pytest.approx(area, abs=1e-12)


@pytest.mark.parametrize(
    "solver", ["cma[popsize=6]", "swap", f"{ROOT}/examples/my_solver.py:hill_climb"]
)
def test_a_solver_as_on_the_command_line(solver):
    scored = cc.score(solver, **SMALL)
    assert not list(Path().iterdir()) and type(scored) is float
    assert scored == pytest.approx(cc.load_results(cc.run(solver, **TINY)).ranking()["area"][0])


def test_a_gap_that_rounding_puts_just_above_a_target():
    """On the points 0, 1, 10 and 11, f* is 1, and these centres give 1.1 but for rounding."""
    settings = {"suite": OWN[0], "trials": 1, "max_evaluations": 10, "restarts": False}

    def solver(problem, budget, rng):
        assert 0.1 < problem([0.5 + math.sqrt(0.05 + 1e-15), 10.5]) - 1 < 0.1 + 1e-12

    area = cc.load_results(cc.run(solver, jobs=1, **settings)).ranking()["area"][0]
    assert cc.score(solver, **settings) == pytest.approx(area) == 16 / 51


@pytest.mark.parametrize("status", [0, 3])
def test_a_solver_that_exits_does_not_end_the_caller(status):
    with pytest.raises(cc.ClusteringError, match=rf"sys.exit\({status}\) on Ruspini, k=2"):
        cc.score(lambda problem, budget, rng: sys.exit(status), **SMALL)


@pytest.mark.parametrize("solver", ["mine.py:solve", "mine:solve"])
def test_after_an_edit_of_a_helper_it_gives_what_run_gives(solver):
    Path("mine.py").write_text(
        "import helper\ndef solve(p, budget, rng):\n    p(helper.X + rng.random(4))"
    )
    Path("helper.py").write_text("X = [150, 0, 0, 0]")
    before = cc.score(solver, **SMALL)
    Path("helper.py").write_text("X = [40, 40, 70, 130]")
    area = cc.load_results(cc.run(solver, **TINY)).ranking()["area"][0]
    assert cc.score(solver, **SMALL) == pytest.approx(area) != before
    assert "helper" not in sys.modules


def test_the_solvers_exception_reaches_the_caller():
    error = ZeroDivisionError()

    def fragile(problem, budget, rng):
        problem(problem.initial_solution)
        if problem.id_instance == 2:
            raise error

    np.random.seed(5)
    with pytest.raises(type(error)) as raised:
        cc.score(fragile, **SMALL)
    assert raised.value is error and "Ruspini, k=2, instance 2" in error.__notes__[0]
    assert np.random.random() == np.random.RandomState(5).random()


@pytest.mark.parametrize(
    ("solver", "more", "message"),
    [
        (lambda problem, budget, rng: None, {}, "without evaluating"),
        ("cma", {"params": {"popsize": [8]}}, "is a sweep"),
        ("cma[popsize=[8,16]]", {}, "is a sweep"),
        ("cma", {"params": {"popsiz": 8}}, "Did you mean 'popsize'"),
        ("kmeans", {}, "black_box=False"),
        (lambda p, b, rng: p._best_parameter("print") or p([0] * 4), {}, "black_box=False"),
    ],
)
def test_what_is_refused(solver, more, message):
    with pytest.raises(cc.ClusteringError, match=message):
        cc.score(solver, **SMALL | more)


def test_a_solver_that_reads_the_data_can_be_allowed():
    area = cc.load_results(cc.run("kmeans", **TINY)).ranking()["area"][0]
    assert cc.score("kmeans", black_box=False, **SMALL) == pytest.approx(area)


def test_candidates_leave_no_objects_behind():
    def objects_after(calls):
        for shift in range(calls):
            cc.score(lambda p, b, rng, shift=shift: p(p.initial_solution + shift), **SMALL)
        gc.collect()
        return len(gc.get_objects()) + len(sys.modules)

    before = objects_after(5)
    assert objects_after(100) - before < 50


def test_a_deep_copy_of_a_logged_problem_is_that_problem():
    def copier(problem, budget, rng):
        assert copy.deepcopy({"f": problem})["f"] is problem
        problem(problem.initial_solution)

    assert cc.score(copier, **SMALL) > 0
    assert {record.status for record in records(cc.run(copier, **TINY))} == {"complete"}
    with cc.get_problem("iris", 2) as problem:
        twin = copy.deepcopy(problem)
        twin(twin.initial_solution)
        assert (problem.evaluations, twin.evaluations) == (0, 1)
        assert copy.deepcopy(problem.observe_with(cc.Observer())) is problem
