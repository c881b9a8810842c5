"""What is concluded from the trials: what counts as evidence, and what is said without any."""

import math
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import F_STAR, TINY, cli, read_csv
from scipy import stats

import coco_clustering as cc
from coco_clustering.loading.load import load
from coco_clustering.reporting.ioh_export import export
from coco_clustering.reporting.results import verdict_of

pytestmark = pytest.mark.filterwarnings("ignore::coco_clustering.ClusteringWarning")


def verdict(results):
    return verdict_of(results if isinstance(results, cc.Results) else cc.load_results(results))


def test_seeds_that_give_the_same_trials_add_no_evidence():
    settings = {"datasets": "ruspini", "k": "2-4", "trials": 5, "budget_multiplier": 20, "jobs": 1}
    for seed in (1, 2, 3):
        for solver in ("nelder-mead", "scipy:Powell"):
            cc.run(solver, seed=seed, restarts=False, output=f"seeds/{seed}", **settings)
    one, three = cc.load_results("seeds/1"), cc.load_results("seeds")
    for question in ("ranking", "pairwise", "ert", "fixed_budget", "friedman", "head_to_head"):
        pd.testing.assert_frame_equal(getattr(one, question)(), getattr(three, question)())
    assert one.pairwise()["p"].notna().all()
    assert "30 trial(s) of nelder-mead repeat another" in " ".join(three.notes)


def test_seeds_that_share_a_start_are_one_observation():
    def near_the_start(problem, budget, rng):
        problem(problem.initial_solution + rng.normal(size=problem.dimension))

    settings = TINY | {"trials": 4, "max_evaluations": 400}
    for seed in (1, 2, 3):
        cc.run(near_the_start, version=1, seed=seed, output=f"seeds/{seed}", **settings)
    cc.run("random-search", output="seeds/1", **settings)
    results = cc.load_results("seeds")
    trials = results.trials()
    assert sorted(trials["seed"]) == [1] * 8 + [2] * 4 + [3] * 4
    areas = trials.groupby(["solver", "instance"])["area"].mean()
    expected = stats.ttest_ind(areas["near_the_start"], areas["random-search"], equal_var=False)
    assert results.head_to_head()["p_speed"].tolist() == pytest.approx([expected.pvalue] * 2)


def test_an_observers_trials_count_apart_unless_they_are_the_same():
    rng = np.random.default_rng(0)
    for name in ("varied", "same"):
        observer = cc.Observer("clustering", f"algorithm_name: {name}")
        for problem in cc.Suite("clustering", "instances: 1,1,1,1", "datasets: ruspini k: 2-3"):
            shift = rng.uniform(0, 60, problem.dimension) if name == "varied" else 0
            problem.observe_with(observer).evaluate_many([problem.initial_solution + shift] * 40)
    solvers = load("exdata").solvers
    counts = {s.name: len(s.observations(next(iter(s.specs.values())))) for s in solvers}
    assert counts["varied"] > 2 and counts["same"] == 1


def test_more_trials_do_not_give_a_larger_area():
    settings = {"datasets": "ruspini", "restarts": False, "jobs": 1}
    folders = [cc.run("kmeans++", name=f"{n} trials", trials=n, **settings) for n in (5, 15)]
    results = cc.load_results(folders)
    ranking = results.ranking().set_index("solver")
    assert ranking["tied"].all()
    means = results.trials().groupby("solver")["area"].mean()
    assert ranking["area"].to_dict() == pytest.approx(means.to_dict())


def test_a_deterministic_solver_is_tested_against_a_random_one():
    settings = TINY | {"k": 3, "trials": 8, "max_evaluations": 1800}
    results = cc.load_results([cc.run(s, **settings) for s in ("scipy:direct", "random-search")])
    areas = results.trials().groupby("solver")["area"].agg(list)
    expected = stats.ttest_1samp(areas["random-search"], areas["scipy:direct"][0]).pvalue
    ranking = results.ranking()
    assert ranking["p_behind_first"].iloc[1] == pytest.approx(expected)
    assert ranking["rank"].tolist() == [1, 2]
    assert results.pairwise()["p"].tolist() == [2 / 2**8] * 2  # it wins all 8 in the sign test
    quality = results.head_to_head().iloc[0]
    assert (quality["win_rate"], quality["p_quality"]) == (1, 2 / 2**8)


def test_a_sweep_is_ranked_with_its_parameters_as_columns():
    def sampler(problem, budget, rng, spread, label):
        problem(cc.optimum("ruspini", 2).centres.ravel() + spread * rng.normal(size=4))

    params = {"spread": [0.01, 0.1, 1, 10, 100], "label": "same"}
    ranking = cc.load_results(cc.run(sampler, params=params, **TINY | {"trials": 5})).ranking()
    assert ranking["spread"].tolist() == params["spread"] and "label" not in ranking
    assert ranking["rank"].tolist() == [1, 2, 3, 4, 5]


def test_solvers_that_reach_nothing_do_not_lead():
    folders = [cc.run("random-search", name=name, seed=i, **TINY) for i, name in enumerate("ab")]
    results = cc.load_results(folders).select(targets=1e-8)
    assert not results.ranking()[["tied", "tested"]].any(axis=None)
    assert "It reaches no target, and nor do the other solvers." in verdict(results)[1]


def test_twins_tie_and_a_test_that_can_find_nothing_is_not_made():
    folders = [cc.run("random-search", name=name, seed=i, **TINY) for i, name in enumerate("ab")]
    _, by_area, quality = verdict(folders)
    cc.report(folders)
    assert "is tied for first of two. It does not differ significantly" in by_area
    assert "not tested" in quality and "takes more trials" in quality
    assert cc.load_results(folders).pairwise()["p"].isna().all()
    assert Path("ppdata/tables/ranking.tex").read_text("utf-8").count("1 (tied)") == 2


def test_the_verdict_keeps_speed_and_final_quality_apart():
    """The hare is near the optimum at once. The tortoise gets closer, at the end."""

    def runner(problem, budget, rng, delay, spread):
        problem.evaluate_many([problem.initial_solution] * delay)
        best = cc.optimum("ruspini", problem.k).centres.ravel()
        problem(best + spread * rng.uniform(1, 2, size=len(best)))

    settings = TINY | {"k": "2-7", "trials": 6, "restarts": False}
    cc.run(runner, name="hare", params={"delay": 1, "spread": 0.1}, **settings)
    cc.run(runner, name="tortoise", params={"delay": 38, "spread": 0.01}, **settings)
    opening, speed, quality = verdict("exdata")
    assert "evaluations, hare" in opening and "significantly ahead of tortoise" in speed
    assert "ends significantly worse than tortoise" in quality
    results = cc.load_results("exdata")
    hare = results.head_to_head().iloc[0]
    assert hare[["win_rate", "wins", "ties", "losses"]].tolist() == [0, 0, 0, 6]
    assert results.friedman()["p"].tolist() == [2 / 2**6] * 2  # the sign test


def test_no_solver_is_tied_with_one_that_it_is_significantly_behind():
    def runner(problem, budget, rng, logs):
        best = cc.optimum("ruspini", 2).centres.ravel()
        problem(best + 10 ** logs[problem.id_instance - 1])

    settings = TINY | {"trials": 4, "restarts": False}
    for name, logs in [("a", (-3, -3, 1, 0)), ("b", (-1, -1, -1, -0.9)), ("c", (0, 0, 0, 0.1))]:
        cc.run(runner, name=name, params={"logs": logs}, **settings)
    results = cc.load_results("exdata")
    p = results.head_to_head().set_index(["solver", "rival"])["p_speed"]
    assert p["b", "c"] < 0.05 < min(p["a", "b"], p["a", "c"])
    assert results.ranking()["rank"].tolist() == [1, 1, 3]


def test_friedmans_test_is_scipys_and_the_critical_difference_is_demsars():
    results = cc.load_results(baselines="cma,nelder-mead,random-search,scipy:L-BFGS-B,kmeans")
    results = results.select(datasets="iris,ruspini", budget_multiplier=200)
    fixed = results.fixed_budget().query("black_box")
    gaps = fixed["median"] / [F_STAR[key] for key in zip(fixed.dataset, fixed.k, strict=True)] - 1
    fixed["gap"] = [float(f"{max(gap, 1e-8):.5e}") for gap in gaps]
    table = fixed.pivot(index=["dataset", "k"], columns="solver", values="gap")
    frame = results.friedman().set_index("solver")
    ranked = frame[frame["black_box"]]
    assert ranked["mean_rank"].to_dict() == pytest.approx(table.rank(axis=1).mean().to_dict())
    assert ranked["p"].iloc[0] == pytest.approx(stats.friedmanchisquare(*table.values.T).pvalue)
    # Demšar (2006), Table 5: q = 2.569 for four solvers.
    critical = 2.569 * math.sqrt(4 * 5 / (6 * 18))
    assert ranked["critical_difference"].iloc[0] == pytest.approx(critical, rel=1e-3)
    assert frame.loc["kmeans (baseline)", "test"] == "not tested"

    axes = results.plot_critical_difference()
    bars = [line.get_xdata() for line in axes.lines if line.get_color() == "black"]
    for one in ranked["mean_rank"]:
        for other in ranked["mean_rank"][ranked["mean_rank"] > one]:
            is_joined = any(left <= one and other <= right for left, right in bars)
            assert is_joined == (other - one < critical)


def test_problems_on_which_all_tie_are_not_tested():
    results = cc.load_results(baselines="swap,scipy:L-BFGS-B").select(datasets="ruspini", k="2-4")
    frame = results.friedman()
    assert frame["mean_rank"].tolist() == [1.5, 1.5] and set(frame["test"]) == {"not tested"}


def test_max_evaluations_is_the_budget_on_every_problem():
    settings = TINY | {"k": "2,10", "trials": 5, "max_evaluations": 200}
    results = cc.load_results([cc.run(s, **settings) for s in ("swap", "random-search")])
    fixed = results.fixed_budget()
    assert set(fixed["evaluations"]) == set(results.pairwise()["evaluations"]) == {200}
    means = results.trials().groupby(["k", "solver"])["best_f"].mean()
    assert fixed.set_index(["k", "solver"])["mean"].to_dict() == pytest.approx(means.to_dict())
    cli("report", "exdata", "--max-evaluations", 100, "--reference", "swap")
    rows = read_csv("ppdata/tables/fixed-budget.csv")
    assert {row["evaluations"] for row in rows} == {"100"}
    assert {row["evaluations"] for row in read_csv("ppdata/trials.csv")} <= set(
        map(str, range(101))
    )


def test_the_fixed_budget_table_compares_at_one_budget_and_final_f_says_that_it_does_not():
    settings = TINY | {"k": 4, "trials": 8}
    cc.run("random-search", name="patient", **settings | {"max_evaluations": 20_000})
    cc.run("swap", name="brief", **settings | {"max_evaluations": 100})
    cc.run("kmeans", name="short", **settings | {"max_evaluations": 2})
    page = cc.report("exdata", reference="patient").read_text("utf-8")
    rows = {row["solver"]: row for row in read_csv("ppdata/tables/fixed-budget.csv")}
    assert [row["evaluations"] for row in rows.values()] == ["100", "100", "2"]
    assert [row["against_reference"] for row in rows.values()] == ["better", "", ""]
    assert rows["brief"]["p"] == str(cc.load_results("exdata").pairwise()["p"].iloc[0])
    table = re.search(r'(?s)<table class="grouped fixed-budget">.*?</table>', page)[0]
    assert len(re.findall('data-column="0"><b>', table)) == table.count("<b>") == 4
    assert 'data-column="0">+<' in table and table.count("†") == 5
    final = re.search(r'(?s)<table class="sortable final-f">.*?</table>', page)[0]
    assert "the budgets differ: 100, 20,000 and 2" in page and "<b>" not in final


def test_best_x_gives_best_f_or_is_left_out():
    results = cc.load_results(cc.run("random-search", suite="clustering-rotated", **TINY))
    suite = cc.Suite("clustering-rotated")
    whole, cut = results.trials(), results.select(max_evaluations=10).trials()
    for row in whole.itertuples():
        problem = suite.get_problem_by_function_dimension_instance(2, 4, row.instance)
        assert problem(row.best_x) == row.best_f
    has_improved = cut["best_f"] > whole["best_f"] * (1 + 1e-8)
    assert has_improved.any() and cut["best_x"].isna().tolist() == has_improved.tolist()


def fails_at_times(problem, budget, rng):
    if problem.dimension > 4 or problem.id_instance > 6:
        raise RuntimeError("no")
    problem(cc.optimum("ruspini", 2).centres.ravel())


def test_a_lone_solver_with_failed_trials_gets_a_report():
    folder = cc.run(fails_at_times, **TINY | {"k": "2-3", "trials": 15})
    said = "has failed trials, so it is not ranked or tested."
    assert said in cc.report(folder, pdf=True).read_text("utf-8")
    assert said in Path("ppdata/article/results.tex").read_text("utf-8")


def test_a_lone_solver_with_failed_trials_keeps_its_budget_beside_baselines():
    settings = TINY | {"trials": 8, "max_evaluations": None, "budget_multiplier": 100}
    results = cc.load_results(cc.run(fails_at_times, **settings), baselines="cma,random-search")
    assert set(results.ranking()["horizon"]) == {100}
    assert not any("area" in note for note in results.notes)


def test_failed_trials_do_not_flatter():
    settings = TINY | {"trials": 15}
    results = cc.load_results([cc.run(s, **settings) for s in (fails_at_times, "random-search")])
    assert "evaluations, random-search solves 0 of 1" in verdict(results)[1]
    for frame, columns in [
        (results.ert(), ["ert"]),
        (results.fixed_budget(), ["best", "median", "mean", "std", "worst"]),
        (results.head_to_head(), ["area_difference", "p_speed", "win_rate", "p_quality"]),
    ]:
        assert frame.query("solver == 'fails_at_times'")[columns].isna().all(axis=None)
    assert repr(results).splitlines()[1].endswith("inf")  # its median gap
    cc.report(results)
    for name, column in [("ert", "ert"), ("tables/final-f", "f_mean")]:
        rows = read_csv(f"ppdata/{name}.csv")
        assert {row[column] for row in rows if row["solver"] == "fails_at_times"} == {""}
    export(load("exdata"), Path("ioh"))
    assert [folder.name for folder in Path("ioh").iterdir()] == ["random-search"]
    curve = results.ecdf().query("solver == 'fails_at_times'")
    assert curve["fraction"].max() == pytest.approx(6 / 15)
    assert np.isinf(results.convergence().query("solver == 'fails_at_times'")["median"]).all()
    page = Path("ppdata/problems.html").read_text("utf-8")
    assert page.count("<td>–\n6/15\n(9 failed)</td>") == 7 and "★</b>" not in page
    scaling = results.select(targets=10).plot_scaling(virtual_best=False)
    assert np.isnan(scaling.lines[0].get_ydata()).all()


def test_across_suites():
    problems = {"clustering": "iris", "clustering-rotated": "iris", "clustering-ioh": "wine_pca"}
    for suite, dataset in problems.items():
        for solver in ("random-search", "swap"):
            settings = TINY | {"datasets": dataset, "k": "2-3", "trials": 4}
            cc.run(solver, suite=suite, output=f"all/{suite}", **settings)
    assert "--across-suites" in cli("report", "all", status=2).stderr
    results = cc.load_results("all", baselines="cma", across_suites=True)
    assert results.solvers == ["random-search", "swap", "cma (baseline)"]
    trials = results.trials()
    assert set(zip(trials["suite"], trials["dataset"], strict=True)) == set(problems.items())
    assert "clustering and clustering-rotated have the same problems" in " ".join(results.notes)

    mine = results.select("swap", budget_multiplier=3)
    each = [cc.load_results(f"all/{s}").select("swap", budget_multiplier=3) for s in problems]
    areas = [part.ranking()["area"].iloc[0] for part in each]
    assert mine.ranking()["area"].iloc[0] == pytest.approx(np.mean(areas))
    curves = [part.ecdf()["fraction"] for part in each]
    assert mine.ecdf()["fraction"].tolist() == pytest.approx(np.mean(curves, axis=0))
    assert len(results.select(datasets="iris").fixed_budget()) == 4 * 3
    assert set(results.select(datasets="clustering/iris").ert()["suite"]) == {"clustering"}

    cli("report", "all", "--across-suites", "--k", 2)
    assert {row["suite"] for row in read_csv("ppdata/ert.csv")} == set(problems)
    assert Path("ppdata/figures/ecdf-clustering-rotated-iris-k2.svg").exists()


@pytest.fixture(scope="module")
def short_and_long(tmp_path_factory):
    """30·n lies between two rows of the longer logs, and Nelder-Mead still improves there."""
    output = tmp_path_factory.mktemp("short_and_long")
    settings = {"datasets": "iris,ruspini", "k": "3-7", "trials": 7, "jobs": 1, "output": output}
    return [
        cc.run("nelder-mead", name=name, budget_multiplier=budget, **settings)
        for name, budget in (("short", 30), ("long", 60))
    ]


@pytest.mark.parametrize("cut", [None, 30])
def test_a_solver_does_not_beat_its_own_longer_run(short_and_long, cut):
    results = cc.load_results(short_and_long).select(budget_multiplier=cut)
    values = results.fixed_budget().pivot(index=["dataset", "k"], columns="solver", values="mean")
    assert (values["short"] < values["long"]).sum() >= 8  # as the logs are read
    assert results.friedman()["mean_rank"].tolist() == [1.5, 1.5]
    assert (results.pairwise()["p"] == 1).all()

    page = cc.report(results, reference="long").read_text("utf-8")
    assert "at the last count of evaluations that every log has" in page
    table = re.search(r'(?s)<table class="[^"]*fixed-budget">.*?</table>', page)[0]
    assert table.count("<b>") == 10 * 2 * 4  # both solvers, in every row but the deviation's


def test_a_rival_that_could_not_be_tested_is_named():
    solvers = ("scipy:L-BFGS-B", "scipy:direct", "random-search")
    settings = TINY | {"k": "2-3", "trials": 5, "max_evaluations": 400}
    folders = [cc.run(solver, **settings) for solver in solvers]
    results = cc.load_results([*folders, cc.run("nelder-mead", **settings | {"trials": 2})])
    for finding in verdict_of(results, "scipy:L-BFGS-B")[1:]:
        assert "tests). It is not tested against nelder-mead, because a test takes more" in finding
    direct = results.fixed_budget().query("solver == 'scipy:direct'")
    assert (direct["std"] == 0).all() and (direct["mean"] == direct["best"]).all()
