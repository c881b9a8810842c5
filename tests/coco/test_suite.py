import warnings
from pathlib import Path

import cocoex
import pytest
from helpers import records
from hypothesis import given
from hypothesis import strategies as st

import coco_clustering as cc


def triples(instance="", options=""):
    suite = cc.Suite(suite_name="clustering", suite_instance=instance, suite_options=options)
    return [problem.id_triple for problem in suite]


def test_the_grid_and_its_order():
    expected = [
        (d * k, f, i)
        for f, d in [(1, 4), (2, 2), (3, 3)]
        for k in range(2, 11)
        for i in range(1, 16)
    ]
    assert [(d, f, i) for f, d, i in triples(None, None)] == sorted(expected)
    assert len(cc.Suite().dimensions) == 19


def test_walking_behaves_as_in_cocoex():
    def walk(suite):
        seen = [suite.current_index, suite.current_problem, len(suite), suite.number_of_objectives]
        first = suite.next_problem()
        seen += [suite.current_index, first.id_instance, suite.current_problem is first]
        seen += [[problem.index for problem in suite], first.id, first.info, suite.indices]
        seen += [suite.current_problem, suite.next_problem(), suite[-1].id_instance]
        for bad, error in [(99, cocoex.exceptions.NoSuchProblemException), ("x", ValueError)]:
            with pytest.raises(error):
                suite.get_problem(bad)
        suite.free()
        with pytest.raises(ValueError):
            suite.get_problem(0)
        return seen

    options = "instances: 7,3,3,9", "dimension_indices: 1 instance_indices: 4,1-2"
    theirs = cocoex.Suite("bbob", options[0], f"{options[1]} function_indices: 1")
    assert walk(cc.Suite("clustering", *options)) == walk(theirs)


@pytest.mark.parametrize(
    ("instance", "options", "expected"),
    [
        ("instances: 5000", "dimensions:12", [(1, 12, 5000), (2, 12, 5000), (3, 12, 5000)]),
        ("year: 2016", " function_indices : 3  dimensions: 9, 27 instance_indices: 15-", None),
        ({"instances": [15]}, {"dimensions": [9, 27], "function_indices": 3}, None),
        (b"instances: -2", "dimension_indices: 19", [(1, 40, 1), (1, 40, 2)]),
    ],
)
def test_filters(instance, options, expected):
    assert triples(instance, options) == (expected or [(3, 9, 15), (3, 27, 15)])


@pytest.mark.parametrize(
    ("instance", "options", "message"),
    [
        ("", "dimensions 8", "key: value"),
        ("", "dimensions: 2,3,5", "No problem has"),
        ("", "dimensions: 4-8", "takes a list"),
        ("", "function_indices: 4", "out of range"),
        ("", "function_indices: 1 2", "Cannot read"),
        ("", "function_indices:", "Cannot read"),
        ("", "instance_indices: 0", "1 or more"),
        ("instances: 3-", "", "Cannot read"),
        ("instances: 1-999999999", "", "limit"),
    ],
)
def test_a_bad_filter_raises(instance, options, message):
    with pytest.raises(ValueError, match=message):
        triples(instance, options)


def test_bbobs_habits_warn():
    with pytest.warns(
        cc.ClusteringWarning, match=r"only 4 of the 27.*Iris k=5, 10; Ruspini k=5, 10"
    ):
        assert len(triples("", "dimensions: 2,3,5,10,20,40 instance_indices: 1")) == 4
    for options, left in [("dimensions: 10,20,40", 4), ("dimension_indices: 1-6", 10)]:
        with pytest.warns(cc.ClusteringWarning, match=f"only {left} of the 27"):
            assert len(triples("instances: 1", options)) == left
    assert len(cc.Suite("clustering-large", "instances: 1", "dimensions: 80,160")) == 6
    with pytest.warns(cc.ClusteringWarning, match="cut to 1-3"):
        assert len(triples("", "function_indices: 1-24")) == 405


def test_lookups():
    suite = cc.Suite()
    assert suite.ids("f003", "i07", "d09") == ["clustering_f003_i07_d09"]
    assert suite.ids("f003", get_problem=True).dimension == 6
    assert suite["clustering_f003_i07_d09"].k == 3
    with pytest.raises(cocoex.exceptions.NoSuchProblemException):
        suite.ids("nothing", get_problem=True)
    with pytest.raises(cocoex.exceptions.NoSuchProblemException):
        suite.get_problem_by_function_dimension_instance(1, 9, 1)
    with pytest.raises(cocoex.exceptions.NoSuchSuiteException, match="Did you mean 'clustering'"):
        cc.Suite("clustring")


WORDS = "instances year dimensions function_indices instance_indices result_folder: prefix"
WORDS += " number_target_triggers base_evaluation_triggers log_target_precision nan 1e400"
PIECES = st.sampled_from([*WORDS.split(), *':,- "0128٣', ": ", "9" * 30]) | st.text(max_size=3)


@given(st.lists(PIECES, max_size=8).map("".join))
def test_any_option_text_gives_a_result_or_a_clear_error(text):
    for attempt in (
        lambda: len(cc.Suite("clustering", text, "")),
        lambda: len(cc.Suite("clustering", "", text)),
        lambda: cc.Observer("clustering", f"result_folder: x algorithm_name: A, {text}").state,
    ):
        with warnings.catch_warnings(action="ignore"):
            try:
                assert attempt()
            except cc.ClusteringError as error:
                assert str(error).endswith(".")


def test_cocoexs_utilities_work(capsys):
    suite, observer = cc.Suite("clustering", "instances: 1-2", "dimensions: 4,6"), cc.Observer()
    repeater = cocoex.ExperimentRepeater(10)
    mini, short = cocoex.utilities.MiniPrint(), cocoex.utilities.ShortInfo()
    while not repeater.done():
        for problem in suite:
            if not repeater.done(problem):
                problem.observe_with(observer)
                problem(repeater.initial_solution_proposal(problem))
                cocoex.solvers.random_search(
                    problem, problem.lower_bounds, problem.upper_bounds, 19
                )
                repeater.track(problem)
                mini(problem)
                short.print(problem)
                short.add_evals(problem.evaluations, 1)
    assert [record.evaluations for record in records("exdata/default")] == [20] * (2 * 2 + 4 * 3)
    assert "6D" in capsys.readouterr().out

    batches = [cocoex.BatchScheduler(2, batch) for batch in range(2)]
    same = cocoex.utilities.SameFunction()
    found = [([b.is_in_batch(p) for b in batches].count(True), same(p.id)) for p in suite]
    assert found == [(1, 0), (1, 1)] * 3

    with cocoex.utilities.ProblemNonAnytime(suite, cc.Observer(), 0) as problem:
        for budget in (3, 5):
            for _ in range(budget):
                problem(problem.initial_solution)
            problem.delivered(problem.initial_solution)
    assert records("exdata/default-0001")[0].evaluations == 5


@pytest.mark.parametrize(
    ("instance", "options", "message"),
    [
        ("instances: 1", "function_indices:2-14,16-24", "16-24 is left out"),
        ("instances: 1", "function_indices: 2-3,x,1", "left out, with all that follows"),
        ("instances: 1,0,2", "function_indices: 2-3", "left out, with all that follows"),
        ("instances: 1", "function_indices: 2-3 dimension: 8", "Did you mean 'dimensions'"),
    ],
)
def test_what_cocoex_forgives_is_a_warning(instance, options, message):
    with pytest.warns(cc.ClusteringWarning, match=message):
        selected = triples(instance, options)
    assert selected == triples("instances: 1", "function_indices: 2-3")


@pytest.mark.parametrize(
    ("options", "chosen"),
    [
        ("datasets: iris,ruspini k: 2-3", "ruspini2 ruspini3 iris2 iris3"),
        ("k:10, datasets: german_towns, iris", "german_towns10 iris10"),
        ({"datasets": ["iris"], "k": range(9, 11)}, "iris9 iris10"),
        ("k: 9- function_indices: 2", "ruspini9 ruspini10"),
        ("dimensions: 20 k: 5", "iris5"),
    ],
)
def test_problems_by_name(options, chosen):
    suite = cc.Suite("clustering", "instances: 1", options)
    assert [f"{problem.dataset}{problem.k}" for problem in suite] == chosen.split()
    everything = cc.Suite("clustering", "instances: 1").ids()
    assert [everything[index] for index in suite.indices] == suite.ids()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: cc.Suite("clustering", "", "datasets: irs"), "Did you mean 'iris'"),
        (lambda: cc.Suite("clustering", "", "k: 11"), "Unknown k 11"),
        (lambda: cc.Suite("clustering", "", "k: 2 dimensions: 40"), "passes all the options"),
        (lambda: cc.get_problem("Ruspini", k=2), "Did you mean 'ruspini'"),
        (lambda: cc.get_problem("iris,ruspini", k=2), "several datasets"),
        (lambda: cc.get_problem("wine", 4, "clustering-weber"), "Unknown k 4. Choose from 3"),
        (lambda: cc.get_problem("iris", 2, instance=0), "at least 1"),
    ],
)
def test_a_wrong_name_says_what_there_is(make, message):
    with pytest.raises(cc.ClusteringError, match=message):
        make()


def test_get_problem_is_the_suites_problem():
    found = cc.get_problem("iris", k=3, suite="clustering-rotated", instance=7)
    same = cc.Suite("clustering-rotated").get_problem_by_function_dimension_instance(1, 12, 7)
    assert found.id == same.id and found(found.initial_solution) == same(same.initial_solution)
    assert cc.get_problem("iris", k=3).evaluations == 0


def test_k_is_a_key_only_among_a_suites_options():
    observer = cc.Observer("clustering", "algorithm_info: my ES, c: 0.5, k: 3")
    with cc.get_problem("iris", 2).observe_with(observer) as problem:
        problem(problem.initial_solution)
    assert "% my ES, c: 0.5, k: 3\n" in Path(observer.result_folder, "bbobexp_f1.info").read_text()
