"""Agreement with known classes, against scikit-learn and the values at the proven optima."""

import shutil
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from helpers import read_csv
from hypothesis import given
from hypothesis import settings as of_hypothesis
from hypothesis import strategies as st

import coco_clustering as cc
from coco_clustering.analysis.agreement import MEASURES, KnownClasses

pytestmark = pytest.mark.filterwarnings("ignore::coco_clustering.ClusteringWarning")
# The points that are matched, of all; the F-measure; ARI; NMI. From scikit-learn and SciPy.
AT_THE_OPTIMUM = {
    "iris": (135 / 150, 0.898775, 0.743683, 0.766036),
    "iris_uci": (135 / 150, 0.898775, 0.743683, 0.766036),
    "wine": (128 / 178, 0.729248, 0.390659, 0.434012),
    "glass": (113 / 214, 0.552338, 0.237884, 0.363330),
    "cmc": (581 / 1473, 0.400538, 0.027308, 0.031570),
    "cancer": (659 / 683, 0.964755, 0.862972, 0.768416),
    "thyroid": (125 / 215, 0.619425, 0.159634, 0.231833),
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@of_hypothesis(max_examples=50)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=30))
def test_the_measures_are_scikit_learns(pairs):
    metrics = pytest.importorskip("sklearn.metrics")
    classes, clusters = np.array(pairs).T
    accuracy = max(np.mean(np.array(p)[clusters] == classes) for p in permutations(range(4)))
    f1 = {
        c: max(metrics.f1_score(classes == c, clusters == k) for k in set(clusters))
        for c in set(classes)
    }
    expected = [
        accuracy,
        np.mean([f1[c] for c in classes]),
        metrics.adjusted_rand_score(classes, clusters),
        metrics.normalized_mutual_info_score(classes, clusters),
    ]
    assert KnownClasses(tuple(map(str, classes))).measures(clusters) == pytest.approx(
        expected, abs=1e-9
    )


def optimal(problem, budget, rng):
    best = cc.optimum(problem.dataset, problem.k, problem.suite, problem.id_instance)
    problem(best.centres.ravel())


def test_the_values_at_the_proven_optima():
    folder = cc.run(optimal, suite="clustering-weber", trials=1, jobs=1)
    found = cc.load_results(folder).agreement().set_index("dataset")
    page = cc.report(folder, baselines="kmeans").read_text("utf-8")
    table = {row["dataset"]: row for row in read_csv("ppdata/tables/agreement.csv")}
    for dataset, expected in AT_THE_OPTIMUM.items():
        assert found.loc[dataset, MEASURES].tolist() == pytest.approx(expected, abs=1e-6)
        beside = [float(table[dataset][f"{measure}_optimum"]) for measure in MEASURES]
        assert beside == pytest.approx(expected, abs=1e-6)
    section = page[page.index('<section id="classes">') :].partition("</section>")[0]
    assert "does not imply a smaller f" in section and "<b>" not in section


def test_a_rotated_instance_gets_the_same_clusters_and_only_iris_has_classes():
    settings = {"k": "2-3", "trials": 2, "jobs": 1}
    plain, rotated = (
        cc.load_results(cc.run(optimal, suite=suite, output=suite, **settings)).agreement()
        for suite in ("clustering", "clustering-rotated")
    )
    assert plain[["dataset", "k", "instance"]].values.tolist() == [
        ["iris", k, instance] for k in (2, 3) for instance in (1, 2)
    ]
    assert np.array_equal(list(plain["clusters"]), list(rotated["clusters"]))
    assert plain["accuracy"].iloc[-1] == 134 / 150  # as is well known of k-means on Iris
    cc.report("clustering")
    assert [row["k"] for row in read_csv("ppdata/tables/agreement.csv")] == ["3"]


def test_a_tie_goes_to_the_first_centre_and_a_folder_stands_alone():
    suite = cc.new_suite({"line": [0, 1, 2, 9]}, "own", k=2, classes=list("aabb"), output="mine")
    folder = cc.run(lambda p, b, rng: p([2, 0]), suite=suite, trials=1, max_evaluations=1, jobs=1)
    shutil.rmtree("mine")
    (row,) = cc.load_results(folder).agreement().itertuples()
    assert row.clusters.tolist() == [1, 0, 0, 0] and row.classes.tolist() == list("aabb")
    assert row.accuracy == 0.75


def test_a_resumed_folder_gains_classes_and_folders_that_disagree_give_a_note():
    settings = {"trials": 1, "max_evaluations": 5, "jobs": 1}
    suites = [
        cc.new_suite({"line": [0, 1, 8, 9]}, "own", k=2, classes=classes, output=f"suite{i}")
        for i, classes in enumerate([None, list("aabb"), list("abab")])
    ]
    folder = cc.run("kmeans", suite=suites[0], **settings)
    assert cc.load_results(folder).agreement().empty
    cc.run("kmeans", suite=suites[1], **settings)
    assert cc.load_results(folder).agreement()["accuracy"].tolist() == [1]
    cc.run("swap", suite=suites[2], **settings)
    both = cc.load_results("exdata")
    assert both.agreement().empty and "different classes for line" in " ".join(both.notes)


def test_a_cut_hides_what_it_makes_unknown_and_the_advice_gives_one_budget():
    chosen = {"suite": "clustering-weber", "datasets": "iris", "jobs": 1}
    cc.run("swap", max_evaluations=50, **chosen)
    results = cc.load_results("exdata", baselines="random-search").select(datasets="iris")
    cut = results.select(max_evaluations=50).agreement().groupby("solver")["ari"]
    assert cut.count()["swap"] == 15 > cut.count()["random-search (baseline)"]
    cc.report(results, max_evaluations=50)
    assert [bool(row["ari_mean"]) for row in read_csv("ppdata/tables/agreement.csv")] == [
        True,
        False,
    ]

    page = cc.report(results).read_text("utf-8")
    assert [float(row["budget"]) for row in read_csv("ppdata/tables/agreement.csv")] == [50, 12_000]
    assert "run each solver with that budget" in page
    cc.run("random-search", max_evaluations=50, output="same-budget", **chosen)
    page = cc.report(["exdata", "same-budget"]).read_text("utf-8")
    assert "Agreement with the known classes; budget: 50" in page
    assert Path("ppdata/tables/agreement.tex").exists() and "last best solution" not in page


def test_across_suites_each_problem_has_the_budget_of_its_own_folder():
    suites = "clustering,clustering-weber"
    cc.report([], baselines="cma,swap", suite=suites, across_suites=True, datasets="iris", k=3)
    budgets = [float(row["budget"]) for row in read_csv("ppdata/tables/agreement.csv")]
    assert budgets == [2000 * 12, 10_000 * 12, 1000 * 12, 1000 * 12]


def test_a_table_of_dashes_becomes_a_sentence():
    page = cc.report([], baselines="cma", datasets="iris", k=3, max_evaluations=20)
    section = page.read_text("utf-8").partition('<section id="classes">')[2].partition("</sec")[0]
    assert "<table" not in section and "run each solver with that budget" in section
