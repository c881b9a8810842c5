"""What public cocoex scripts and wrappers do."""

import copy
import pickle
from pathlib import Path

import cma
import cocoex
import numpy as np
import pytest
from helpers import F_STAR, python, records

import coco_clustering as cc


def search(suite, low, high, options):
    observer, rng = cc.Observer(suite), np.random.default_rng(0)
    for problem in cc.Suite(suite, "instances: 1-3", options):
        problem.observe_with(observer)(problem.dimension * [0])
        box = (problem.lower_bounds, problem.upper_bounds) if low is None else (low, high)
        problem.evaluate_many(rng.uniform(*box, (50, problem.dimension)))
    return observer.result_folder


@pytest.mark.parametrize(
    ("suite", "low", "high", "options"),
    [
        ("clustering", -5, 5, "dimensions: 9"),
        ("clustering", -100, 100, "dimensions: 9"),
        ("clustering", 0, 1, "dimensions: 4"),
        ("clustering-ioh", -5, 5, "dimensions: 4 function_indices: 5"),
        ("clustering-rotated", -100, 100, "dimensions: 4"),
    ],
)
def test_a_search_of_the_wrong_region_is_named(suite, low, high, options):
    with pytest.warns(cc.ClusteringWarning, match="region of its own.*clustering-rotated") as seen:
        folder = search(suite, low, high, options)
    assert len(seen) == 1 and "region of its own" in cc.load_results(folder).notes[0]


def test_no_suite_with_another_objective_is_advised():
    with pytest.warns(cc.ClusteringWarning, match=r"region of its own.*upper_bounds\.$"):
        search("clustering-weber", -100, 100, "function_indices: 6")


def test_the_note_stands_above_the_verdict():
    with pytest.warns(cc.ClusteringWarning):
        page = cc.report(search("clustering", -5, 5, "dimensions: 9")).read_text("utf-8")
    assert page.index("region of its own") < page.index('class="verdict"')


@pytest.mark.parametrize(
    "suite", ["clustering", "clustering-rotated", "clustering-ioh", "clustering-large"]
)
def test_a_search_of_the_right_region_is_not(suite):
    assert "region" not in " ".join(cc.load_results(search(suite, None, None, "")).notes)


def test_isinstance_copies_and_pickles():
    suite = cc.Suite()
    problem = suite[0]
    assert isinstance(suite, cocoex.Suite) and isinstance(cc.Observer(), cocoex.Observer)
    assert isinstance(problem, cocoex.interface.Problem) and isinstance(problem, cc.Problem)
    for twin in (copy.copy(problem), copy.deepcopy(problem), pickle.loads(pickle.dumps(problem))):
        twin(problem.initial_solution)
        assert type(twin) is cc.Problem and (twin.evaluations, problem.evaluations) == (1, 0)
    with pytest.raises(ValueError, match="clustering problems only"):
        cocoex.Suite("bbob", "", "")[0].observe_with(cc.Observer())


def test_subclasses_of_cocoexs_classes():
    python(
        """
        import cocoex, pytest, coco_clustering as cc
        cc.register()

        class Counting(cocoex.Suite):
            def __init__(self, *arguments):
                super().__init__(*arguments)
                self.handed_out = 0

            def next_problem(self, observer=None):
                self.handed_out += 1
                return super().next_problem(observer)

        class Named(cocoex.Observer):
            def folder(self):
                return self.result_folder

        suite = Counting("clustering-ioh", "instances: 1", "dimensions: 4")
        observer = Named("clustering-ioh", "result_folder: sub")
        for problem in suite:
            problem.observe_with(observer)(problem.initial_solution)
            observer.signal_restart(problem)
        assert suite.handed_out == 11 and isinstance(suite, Counting) and "sub" in observer.folder()
        with pytest.raises(ValueError):
            cocoex.Suite.get_problem(suite, 0)
        assert Counting("bbob", "", "").next_problem().id == "bbob_f001_i01_d02"
        """
    )
    assert len(records("exdata/sub")) == 10


def test_a_noisifiers_batch_is_noisy():
    problem, X = cc.Suite()[0], np.random.default_rng(0).uniform(4, 156, (50, 4))
    noisy = cocoex.noiser.Noisifier().noisify(problem)
    assert (
        noisy.evaluate_many(X).tolist()
        == [noisy(x) for x in X]
        != problem.evaluate_many(X).tolist()
    )
    assert problem.evaluations == 150
    assert not hasattr(noisy.noisify(cocoex.Suite("bbob", "", "")[0]), "evaluate_many")


def test_pymoos_way_to_the_optimum():
    with cc.Suite()[0].observe_with(observer := cc.Observer()) as problem:
        problem._best_parameter("print")
        x = np.loadtxt(Path("._bbob_problem_best_parameter.txt"))
        assert problem(x) == pytest.approx(F_STAR["ruspini", 2], rel=1e-12)
    assert not records(observer.result_folder)[0].black_box


def test_the_advice_on_parallel_evaluation_works():
    with cc.Suite()[0].observe_with(cc.Observer()) as problem:
        with pytest.raises(TypeError) as error:
            pickle.dumps(problem)  # as pycma's EvalParallel2 does
        advised = str(error.value).partition("with ")[2].partition(", which")[0]
        options = {"maxiter": 3, "verbose": -9, "verb_log": 0, "seed": 1}
        batch = eval(f"lambda X: {advised}", {"problem": problem})
        cma.fmin2(None, problem.initial_solution, 50, options, parallel_objective=batch)
        assert problem.evaluations >= 3 * 8
