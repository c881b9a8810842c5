import math
import multiprocessing
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import cocoex
import numpy as np
import pytest
from helpers import F_STAR, coco_files, posix_only, records, rows
from hypothesis import given, settings
from hypothesis import strategies as st

import coco_clustering as cc

DAT = "exdata/default/data_f2/bbobexp_f2_DIM4"
OPTIMAL = cc.optimum("ruspini", 2).centres.ravel()


@pytest.fixture
def problem():
    with cc.Suite().get_problem(0, cc.Observer()) as observed:
        yield observed


def test_no_public_member_of_cocoex_is_missing(problem):
    suite = cocoex.Suite("bbob", "", "")
    pairs = [(suite, cc.Suite()), (suite[0], problem), (cocoex.Observer("bbob", ""), cc.Observer())]
    for theirs, ours in pairs:
        public = [name for name in dir(theirs) if not name.startswith("_")]
        assert len(public) > 5
        assert [name for name in public if not hasattr(ours, name)] == []
    assert not hasattr(problem, "final_target_fvalue1")


def test_identity_and_start():
    suite = cc.Suite()
    p = suite.get_problem_by_function_dimension_instance(1, 8, 1)
    assert (p.id, p.id_triple, p.dataset, p.k) == ("clustering_f001_i01_d08", (1, 8, 1), "iris", 2)
    start = p.initial_solution
    assert ((start >= 0.1) & (start <= 7.9)).all()
    proposals = [p.initial_solution_proposal().tolist() for _ in range(3)]
    assert proposals == [suite[p.index].initial_solution_proposal(n).tolist() for n in range(3)]
    assert proposals[0] == start.tolist() != proposals[1] != proposals[2]
    assert len({tuple(q.initial_solution) for q in suite}) == 405
    assert p(start) == suite[p.index + 1](start)
    p.lower_bounds[0] = -1
    assert p.lower_bounds[0] == 0.1


def test_targets_are_relative():
    p = cc.Suite("clustering", "", "function_indices: 3")[0]
    x = cc.optimum("german_towns", 2).centres.ravel()
    assert (p.best_observed_fvalue1, p.final_target_hit) == (sys.float_info.max, False)
    assert p(x + 10) / F_STAR["german_towns", 2] - 1 > 1e-8 and not p.final_target_hit
    assert p(x + 1) - F_STAR["german_towns", 2] > 100 and p.final_target_hit


def test_any_real_array_like(problem):
    x = np.array([10.0, 20, 100, 120])
    forms = [x.tolist(), x.astype(int), x.astype("f4"), np.repeat(x, 2)[::2], x.astype(">f8")]
    assert {problem(form) for form in [x, *forms, map_text(x)]} == {problem(x)}


def map_text(x):
    return [str(value) for value in x]


@pytest.mark.parametrize("shape", [(2, 2), (1, 4), (4, 1), (7, 4), (3,), ()])
def test_a_wrong_shape_says_what_is_expected(problem, shape):
    with pytest.raises(ValueError, match=r"length 4.*evaluate_many"):
        problem(np.ones(shape))
    assert problem.evaluations == 0


@pytest.mark.parametrize("x", [["a"] * 4, [1j] * 4, [[1, 2], [3]], object()])
def test_what_is_not_real_is_refused(problem, x):
    with pytest.raises(ValueError, match="real numbers"):
        problem(x)


def test_non_finite_values_count_and_never_win():
    p = cc.Suite("clustering", "", "dimensions: 6 function_indices: 2").get_problem(
        0, cc.Observer()
    )
    assert math.isnan(p([*OPTIMAL, math.nan, 0]))
    assert p([*OPTIMAL, math.nan, -math.inf]) == p([1e200] * 6) == math.inf
    assert (p.evaluations, p.best_observed_fvalue1) == (3, sys.float_info.max)
    p.free()
    logged = np.array(rows(DAT.replace("DIM4", "DIM6") + ".tdat"))
    assert np.isfinite(logged).all()
    assert logged[:, [0, 2]].tolist() == [[1, 2e21], [2, 2e21], [3, 2e21]]
    assert (records("exdata/default")[0].best_f, records("exdata/default")[0].evaluations) == (
        None,
        3,
    )


@settings(max_examples=40)
@given(st.lists(st.integers(0, 60), min_size=1, max_size=6), st.integers(0, 1000))
def test_batches_are_logged_as_single_calls(sizes, seed):
    rng, observers = np.random.default_rng(seed), [cc.Observer(), cc.Observer()]
    single, batched = (cc.Suite().get_problem(0, observer) for observer in observers)
    for size in sizes:
        X = OPTIMAL + rng.normal(size=(size, 4)).round(1) * 10 ** rng.uniform(-3, 2)
        X[rng.random(size) < 0.1, 0] = math.nan
        np.testing.assert_array_equal(batched.evaluate_many(X), [single(x) for x in X])
        observers[0].signal_restart(single)
        observers[1].signal_restart(batched)
    assert batched.evaluations == single.evaluations == sum(sizes)
    single.free()
    batched.free()
    assert coco_files(observers[0].result_folder) == coco_files(observers[1].result_folder)


def test_reading_the_points_marks_the_trial(problem):
    problem(OPTIMAL)
    assert problem.points.shape == (75, 2)
    with pytest.raises(ValueError, match="read-only"):
        problem.points[0, 0] = 1
    problem.free()
    assert not records("exdata/default")[0].black_box


def test_use_after_free(problem):
    problem(OPTIMAL)
    problem.free()
    problem.free()
    for use in (problem, problem.recommend, lambda x: problem.evaluate_many([x])):
        with pytest.raises(cocoex.exceptions.InvalidProblemException, match="freed"):
            use(OPTIMAL)
    assert (problem.id, problem.evaluations, "invalid" in problem.info) == (None, 1, True)
    assert len(records("exdata/default")) == 1


def test_threads_are_counted(problem):
    X = np.random.default_rng(0).uniform(4, 156, (20_000, 4))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            best = min(pool.map(lambda part: min(map(problem, part)), np.split(X, 4)))
    finally:
        sys.setswitchinterval(interval)
    problem.free()
    assert records("exdata/default")[0].best_f == best
    counts = [row[0] for row in rows(f"{DAT}.tdat")]
    assert counts == sorted(set(counts)) and counts[-1] == 20_000


def test_only_what_is_not_observed_pickles(problem):
    suite = cc.Suite()
    suite.next_problem(problem.observers[0])
    assert pickle.loads(pickle.dumps(suite)).ids() == suite.ids()
    assert pickle.loads(pickle.dumps(suite[0]))(OPTIMAL) == problem(OPTIMAL)
    with pytest.raises(TypeError, match="evaluate_many"):
        pickle.dumps(problem)
    with pytest.raises(TypeError, match="each process"):
        pickle.dumps(problem.observers[0])


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_is_refused(problem):
    def child():
        with pytest.raises(cc.ClusteringError, match="another process"):
            problem(OPTIMAL + 1)
        with pytest.raises(cc.ClusteringError, match="between processes"):
            cc.Suite().get_problem(0, problem.observers[0])
        problem.free()

    for _ in range(100):
        problem(OPTIMAL)
    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    problem.free()
    assert process.exitcode == 0
    assert [record.evaluations for record in records("exdata/default")] == [100]
