"""The verdict answers "how did my solver do?"."""

import re
import shlex

import pytest
from helpers import ROOT, TINY, cli
from scipy import stats

import coco_clustering as cc
from coco_clustering.reporting.results import verdict_of

pytestmark = pytest.mark.filterwarnings("ignore::coco_clustering.ClusteringWarning")
SETTINGS = TINY | {"k": "2-7", "trials": 6, "max_evaluations": 100, "restarts": False}


def near(problem, budget, rng, spread=1):
    best = cc.optimum("ruspini", problem.k).centres.ravel()
    problem(best + spread * rng.uniform(1, 2, size=len(best)))


def reader(problem, budget, rng):
    problem(rng.choice(problem.points, problem.k).ravel())


def fragile(problem, budget, rng):
    near(problem, budget, rng, spread=1e-3 / (problem.k - 2))


@pytest.fixture(scope="module")
def everyone(tmp_path_factory):
    settings = SETTINGS | {"output": tmp_path_factory.mktemp("everyone")}
    for name, spread in [("close", 0.01), ("middling", 1), ("far", 300)]:
        cc.run(near, name=name, params={"spread": spread}, **settings)
    cc.run(reader, **settings)
    cc.run("nelder-mead", **settings)
    with pytest.warns(cc.ClusteringWarning):
        cc.run(fragile, **settings)
    return cc.load_results(settings["output"], baselines="swap,random-search,kmeans")


def test_the_users_solver_is_the_subject_even_if_it_is_last(everyone):
    results = everyone.select("swap,random-search,far")
    by_area, by_problem, by_rank = verdict_of(results)
    ranking = results.ranking().set_index("solver")
    best = ranking.index[0]
    assert by_area.startswith("Speed of progress. By area within 100 evaluations, far is third of")
    assert f"It is significantly behind {best}" in by_area
    assert f"({ranking['area']['far']:.3f} against {ranking['area'][best]:.3f}; Welch" in by_area
    assert re.match(
        r"Problem by problem\. After 100 .* far .* worse .* on 6 of 6 .* better on none", by_problem
    )
    assert by_rank.startswith(
        "Across the problems. By the mean rank of its median gap, far is third"
    )
    assert "picked" not in by_problem


def test_the_best_of_several_meets_an_outsider_and_is_said_to_be_picked(everyone):
    by_area, by_problem, _ = verdict_of(everyone.select("far,close,middling,swap"))
    assert "close, the best of your 3, is first of four" in by_area
    assert "ahead of swap (baseline), which is made for this problem (" in by_area
    assert "than swap (baseline)" in by_problem and "picked as the best of 3" in by_problem


def test_the_reference_is_the_subject_only_if_it_is_a_candidate(everyone):
    results = everyone.select("far,close,middling,swap")
    by_area, by_problem, _ = verdict_of(results, reference="far")
    assert ", far is fourth of four" in by_area and "picked" not in by_problem
    assert "close, the best of your 3" in verdict_of(results, reference="swap")[0]


@pytest.mark.parametrize(
    ("solvers", "opening"),
    [
        ("nelder-mead,far,swap", "far is"),  # a user's own solver goes before a built-in one,
        ("swap,nelder-mead", "nelder-mead is"),  # which goes before a baseline
        ("reader,far,swap", "far is second of two black-box solvers"),
        ("reader,kmeans,swap", "reader is second of two solvers that read the data"),
    ],
)
def test_who_is_a_candidate(everyone, solvers, opening):
    assert f"evaluations, {opening}" in verdict_of(everyone.select(solvers))[0]


def test_a_subject_without_a_rival_and_a_failed_solver_are_said_to_be_so(everyone):
    failed, alone = verdict_of(everyone.select("fragile,reader,swap"))
    assert failed == "Failed trials. fragile has failed trials, so it is not ranked or tested."
    assert "reader solves 0 of 6" in alone and "no other solver of its kind" in alone


def test_p_is_that_of_the_subject_and_its_rival_and_not_of_the_leader():
    for name, spread in [("leader", 0.01), ("mine", 12)]:
        cc.run(near, name=name, params={"spread": spread}, **SETTINGS | {"k": 2})
    cc.run("random-search", **SETTINGS | {"k": 2})
    results = cc.load_results("exdata")
    areas = results.trials().groupby("solver")["area"].agg(list)
    # It is the largest of the three, which Holm's correction leaves as it is.
    p = stats.ttest_ind(areas["mine"], areas["random-search"], equal_var=False).pvalue
    assert p > 0.001 and f"t-test, p = {p:.2g})" in verdict_of(results, reference="mine")[0]


def test_the_demo_prints_a_verdict_that_is_tested():
    recipe = re.search(r"(?s)\ndemo:.*?/coco-clustering (.*?)\n\n", (ROOT / "Makefile").read_text())
    words = shlex.split(
        recipe[1].replace("\\\n", "").replace("examples", f"{ROOT.as_posix()}/examples")
    )
    printed = cli(*words).stdout
    findings = [line for line in printed.splitlines() if ". " in line and "hill_climb" in line]
    assert len(findings) == 3 and "not tested" not in printed
    assert "Welch's t-test, p" in findings[0] and "rank-sum tests" in findings[1]
    again = cli("report", "exdata", "--baselines", "cma", "--k", 2, "--label", "hill_climb=$a_1$")
    assert "evaluations, a₁ is" in again.stdout
