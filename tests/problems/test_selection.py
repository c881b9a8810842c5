"""A dataset that was named never vanishes for lack of a k."""

import pytest
from helpers import contents

import coco_clustering as cc

WEBER = {"suite": "clustering-weber", "trials": 1, "max_evaluations": 5}
GLASS = r"Glass has only k=6, and not k=3\. Add a k that it has, or take glass out"


def test_a_named_dataset_without_the_k_is_an_error():
    with pytest.raises(cc.ClusteringError, match=GLASS):
        cc.Suite("clustering-weber", "", "datasets: iris,glass k: 3")
    for call in (cc.run, cc.score):
        with pytest.raises(cc.ClusteringError, match=GLASS):
            call("random-search", datasets="iris,glass", k=3, **WEBER)
    assert not contents(".")


def test_results_are_selected_by_the_same_rule():
    folder = cc.run("random-search", datasets="iris,glass", k="3,6", jobs=1, **WEBER)
    results = cc.load_results(folder)
    assert set(results.trials()["dataset"]) == {"iris", "glass"}
    assert set(results.select(k=3).trials()["dataset"]) == {"iris"}
    with pytest.raises(cc.ClusteringError, match=GLASS):
        results.select(datasets="iris,glass", k=3)


def test_a_dataset_that_was_not_named_drops_out():
    suite = cc.Suite("clustering-weber", "instances: 1", "k: 6")
    assert [problem.dimension for problem in suite] == [6 * 9]
