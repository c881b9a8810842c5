"""A budget is a number for each problem, whether it is m·n or a total, recorded or observed."""

import math
from pathlib import Path

import numpy as np
import pytest
from helpers import TINY, cli, read_csv

import coco_clustering as cc
from coco_clustering.loading.load import load
from coco_clustering.reporting.results import verdict_of

pytestmark = pytest.mark.filterwarnings("ignore::coco_clustering.ClusteringWarning")


def observe(length, instances="1", options="", solves=lambda problem: False):
    """`length(n)` uniform points on each problem; where it `solves`, the last is the optimum."""
    observer, rng = cc.Observer("clustering", "algorithm_name: mine"), np.random.default_rng(0)
    for problem in cc.Suite("clustering", f"instances: {instances}", options):
        shape = length(problem.dimension), problem.dimension
        points = rng.uniform(problem.lower_bounds, problem.upper_bounds, shape)
        if solves(problem):
            points[-1] = cc.optimum(problem.dataset, problem.k).centres.ravel()
        problem.observe_with(observer).evaluate_many(points)
    return observer.result_folder


def test_observed_random_search_with_a_total_does_not_lose_to_itself():
    results = cc.load_results(observe(lambda n: 400, "1-15"), baselines="random-search")
    assert results.pairwise()["better"].isna().all() and results.pairwise()["p"].notna().all()
    assert set(results.fixed_budget()["evaluations"]) == {400}
    assert results.ranking()["tied"].all()
    assert len(results.notes) <= 1  # there may be one on the seeds


@pytest.mark.parametrize(
    ("length", "solves", "budget"),
    [
        (lambda n: 400, lambda p: False, "400"),
        (lambda n: 30 * n, lambda p: False, "about 30·n"),
        (lambda n: 100 * n + 7, lambda p: False, "about 102·n"),  # its last population overshoots
        (lambda n: min(171 * n, 1500), lambda p: False, "min(about 171·n, 1,500)"),
        # Only the largest problem shows the budget, and the successes show that it is a total.
        (lambda n: 500 if n == 40 else 300, lambda p: p.dimension < 40, "500"),
    ],
)
def test_an_observers_budget(length, solves, budget):
    comparison = load(observe(length, solves=solves))
    assert str(comparison.budget) == budget
    # A selection does not change what the script did.
    assert comparison.select(k=2).solvers[0].budget == comparison.solvers[0].budget


def test_equal_lengths_in_near_dimensions_are_a_total():
    comparison = load(observe(lambda n: 1000, options="datasets: ruspini k: 9-10"))
    assert [comparison.budget_on(spec) for spec in comparison.problems] == [1000, 1000]
    assert str(comparison.budget) == "1,000"


def test_batches_of_one_dimension_each_still_show_a_total():
    folders = [observe(lambda n: 1000, options=f"datasets: ruspini k: {k}") for k in (2, 10)]
    assert str(load(folders).budget) == "1,000"


@pytest.mark.parametrize("names", [("m_batch0of2", "m_batch1of2"), ("m", "m")])
@pytest.mark.parametrize("stops_by_itself", [False, True])
def test_to_split_an_experiment_by_problem_changes_no_budget(names, stops_by_itself):
    def made(output, folders):
        rng = np.random.default_rng(0)
        for folder, options in folders:
            where = {"outer_folder": output, "result_folder": folder, "algorithm_name": "m"}
            observer = cc.Observer("clustering", where)
            for problem in cc.Suite("clustering", "", f"datasets: ruspini k: {options}"):
                n = problem.dimension
                length = n * n * rng.lognormal(0, 0.4) if stops_by_itself else 600 + n
                problem.observe_with(observer).evaluate_many(np.zeros((int(length), n)))
        return load(output).budget

    assert made("split", zip(names, "39", strict=True)) == made("whole", [("m", "3,9")])


def test_an_observer_that_never_misses_sets_no_budget():
    folder = observe(lambda n: 3, options="dimensions: 4", solves=lambda problem: True)
    assert str(load(folder, "cma").budget) == "2,000·n"


def test_misses_that_ended_early_are_named():
    folder = observe(lambda n: 20 if n == 6 else 50 * n, options="dimensions: 4,6,14")
    (note,) = cc.load_results(folder).notes
    assert "on Ruspini k=3; German towns k=2. The comparison is fair if" in note
    assert "--max-evaluations" in note
    assert cc.load_results(folder).select(max_evaluations=20).notes == []


def test_for_a_solver_that_stops_by_itself_the_budget_is_the_users_word():
    lengths = np.random.default_rng(0)
    options = "datasets: ruspini k: 2-4"
    folder = observe(lambda n: int(n * lengths.lognormal(2, 0.5)), "1-15", options)
    results = cc.load_results(folder, baselines="random-search")
    assert "is the longest trial of mine, whose trials show no common" in verdict_of(results)[0]
    for word in ({"budget_multiplier": 500}, {"max_evaluations": 2000}):
        told = results.select(**word)
        assert told.head_to_head()[["p_speed", "p_quality"]].notna().all(axis=None)
        assert "longest" not in verdict_of(told)[0] and "ended" not in " ".join(told.notes)


@pytest.mark.parametrize("share", [1, 0.2])
def test_a_budget_that_the_misses_show_is_not_raised_by_a_word(share):
    rng = np.random.default_rng(0)
    options = "datasets: ruspini k: 2-4"
    folder = observe(lambda n: n * (30 if rng.random() < share else 9), "1-15", options)
    told = cc.load_results(folder, baselines="random-search").select(budget_multiplier=500)
    assert "mine had less than 500·n evaluations" in verdict_of(told)[2]


def at_the_hundredth(problem, budget, rng):
    problem.evaluate_many([problem.upper_bounds * 1e3] * 99)
    problem(cc.optimum(problem.dataset, problem.k, problem.suite).centres.ravel())


def test_each_problem_has_its_own_horizon():
    settings = {"suite": "clustering-weber", "trials": 1, "max_evaluations": 5000, "jobs": 1}
    results = cc.load_results(cc.run(at_the_hundredth, datasets="iris,glass", **settings))
    areas = [1 - math.log(100 / n) / math.log(5000 / n) for n in (12, 54)]
    assert results.trials()["area"].tolist() == pytest.approx(areas)
    ranking = results.ranking().iloc[0]
    assert ranking["area"] == pytest.approx(np.mean(areas)) and ranking["horizon"] == 5000 / 54
    # The larger problem does not shorten the other's horizon.
    assert results.select(datasets="iris").ranking()["area"].iloc[0] == pytest.approx(areas[0])

    page = cc.report(results).read_text("utf-8")
    assert "within 5,000 evaluations" in page and "92.59" not in page
    assert "horizons, 5,000 evaluations" in Path("ppdata/figures/ecdf-all.svg").read_text("utf-8")


def test_a_multiplier_and_a_total_together():
    settings = TINY | {"k": "2,10", "trials": 1, "max_evaluations": None}
    cc.run(at_the_hundredth, name="total", **settings | {"max_evaluations": 1000})
    cc.run(at_the_hundredth, name="multiple", budget_multiplier=100, **settings)
    results = cc.load_results("exdata")
    area = np.mean([1 - math.log(25) / math.log(100), 1 - math.log(5) / math.log(50)])
    assert results.ranking()["area"].tolist() == pytest.approx([area, area])
    assert set(results.fixed_budget()["evaluations"]) == {400, 1000}
    assert "within min(100·n, 1,000) evaluations" in cc.report(results).read_text("utf-8")


@pytest.fixture
def own_suite():
    return cc.new_suite({"line": [0, 1, 10, 11, 30]}, "own", k=2)


@pytest.mark.parametrize("baseline", ["pso", "cma"])
def test_across_suites_a_missing_baseline_is_replaced_by_the_users_run(own_suite, baseline):
    if baseline == "pso":
        pytest.importorskip("niapy")
    settings = {"trials": 2, "max_evaluations": 50, "jobs": 1}
    cc.run("swap", suite="clustering-weber", datasets="iris", output="all/weber", **settings)
    cc.run("swap", suite=own_suite, output="all/own", **settings)
    with pytest.raises(cc.ClusteringError, match=f"own has no baselines. Run {baseline} on it"):
        cc.load_results("all", baselines=baseline, across_suites=True)
    cc.run(baseline, suite=own_suite, output="all/own", **settings)
    results = cc.load_results("all", baselines=baseline, across_suites=True)
    assert results.solvers == ["swap", f"{baseline} (baseline)"]
    assert set(results.trials()["suite"]) == {"clustering-weber", "own"}
    assert set(results.fixed_budget()["evaluations"]) == {50}


@pytest.mark.slow
def test_run_asks_for_a_missing_baseline_before_any_trial(own_suite):
    options = ["--suite", own_suite, "--trials", 2, "-b", 5, "--jobs", 1]
    command = ["run", "swap", *options, "--name", "mine", "--baselines", "random-search"]
    assert "Run random-search on it" in cli(*command, status=2).stderr
    assert not Path("exdata").exists()
    cli("run", "random-search", *options, "--no-report")
    cli(*command, "--pdf")
    solvers = {row["solver"] for row in read_csv("ppdata/trials.csv")}
    assert solvers == {"mine", "random-search (baseline)"}
    assert "which we ran ourselves" in Path("ppdata/article/experiment.tex").read_text("utf-8")


def test_a_cut_does_not_raise_a_smaller_budget():
    folder = cc.run(
        "swap", **TINY | {"k": "2,10", "max_evaluations": None, "budget_multiplier": 20}
    )
    ranking = cc.load_results(folder, "cma").select(max_evaluations=200).ranking()
    assert dict(ranking[["solver", "budget"]].values) == {
        "swap": "cut at min(20·n, 200)",
        "cma (baseline)": "cut at 200",
    }


def test_a_baseline_of_another_suite_is_not_called_unknown():
    with pytest.raises(cc.ClusteringError, match=r"no baseline pso\. Run pso on it"):
        cc.load_results(baselines="pso")
