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
    gap = (
        results.trials().query("solver == 'far'").groupby(["dataset", "k"])["gap"].median().median()
    )
    opening, speed, quality = verdict_of(results)
    assert opening.startswith("Within 100 evaluations, far solves 0 of 6 problems. Its median gap")
    assert float(opening.split("gap is ")[1].split()[0]) == pytest.approx(gap, rel=0.05)
    assert re.fullmatch(
        r"Speed\. By area it is third of three\. It is significantly behind "
        r"(swap and random-search|random-search and swap) \(Welch's t-tests\)\.",
        speed,
    )
    assert quality.startswith("Final quality. It ends significantly worse than ")
    assert "swap" in quality and "random-search" in quality and "better" not in quality


def test_beside_a_baseline_the_verdict_names_the_users_other_solvers(everyone):
    opening, speed, quality = verdict_of(everyone.select("far,close,middling,swap"))
    assert (
        "close, which has the best area of your 3, solves" in opening and "first of four" in speed
    )
    assert "ahead of middling, far and swap (" in speed
    assert "better than middling and far, and does not differ significantly from swap (" in quality


def test_the_reference_is_the_subject_only_if_it_is_a_candidate(everyone):
    results = everyone.select("far,close,middling,swap")
    opening, speed, _ = verdict_of(results, reference="far")
    assert "evaluations, far solves" in opening and "fourth of four" in speed
    assert "close, which has the best area of your 3" in verdict_of(results, reference="swap")[0]


def test_those_that_beat_the_subject_come_first(everyone):
    _, speed, quality = verdict_of(everyone.select("far,close,middling"), reference="middling")
    assert "It is significantly behind close, and is significantly ahead of far (" in speed
    assert "worse than close, and ends significantly better than far (" in quality


@pytest.mark.parametrize(
    ("solvers", "subject", "place"),
    [
        ("nelder-mead,far,swap", "far", "of three."),  # a user's own goes before a built-in one,
        ("swap,nelder-mead", "nelder-mead", "of two."),  # which goes before a baseline
        ("reader,far,swap", "far", "second of two black-box solvers"),
        ("reader,kmeans,swap", "reader", "second of two solvers that read the data"),
    ],
)
def test_who_is_a_candidate(everyone, solvers, subject, place):
    opening, speed, *_ = verdict_of(everyone.select(solvers))
    assert f"evaluations, {subject} solves" in opening and place in speed


def test_a_subject_without_a_rival_and_a_failed_solver_are_said_to_be_so(everyone):
    failed, opening, alone, left_out = verdict_of(everyone.select("fragile,reader,swap"))
    assert "leave out swap, because reader reads the data" in left_out
    assert failed == "Failed trials. fragile has failed trials, so it is not ranked or tested."
    assert "reader solves 0 of 6" in opening and "no other solver of its kind" in alone


def test_p_is_that_of_the_subject_and_its_rival_and_not_of_the_leader():
    for name, spread in [("leader", 0.01), ("mine", 12)]:
        cc.run(near, name=name, params={"spread": spread}, **SETTINGS | {"k": 2})
    cc.run("random-search", **SETTINGS | {"k": 2})
    results = cc.load_results("exdata")
    areas = results.trials().groupby("solver")["area"].agg(list)
    # It is the largest of the three, which Holm's correction leaves as it is.
    p = stats.ttest_ind(areas["mine"], areas["random-search"], equal_var=False).pvalue
    tests = results.head_to_head().set_index(["solver", "rival"])
    assert p > 0.001 and tests.loc[("mine", "random-search"), "p_speed"] == pytest.approx(p)


@pytest.mark.slow
def test_the_demo_prints_a_verdict_that_is_tested():
    recipe = re.search(r"(?s)\ndemo:.*?/coco-clustering (.*?)\n\n", (ROOT / "Makefile").read_text())
    words = shlex.split(
        recipe[1].replace("\\\n", "").replace("examples", f"{ROOT.as_posix()}/examples")
    )
    printed = cli(*words).stdout
    assert "hill_climb solves 5 of 27 problems. Its median gap is 2.1 " in printed
    assert "ahead of cma, nelder-mead and random-search (Welch's t-tests)." in printed
    assert "better than nelder-mead and random-search, and does not differ" in printed
    assert "not tested" not in printed
    again = cli("report", "exdata", "--baselines", "cma", "--k", 2, "--label", "hill_climb=$a_1$")
    assert "evaluations, a₁ solves" in again.stdout
