import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import F_STAR, ROOT, read_csv

import coco_clustering as cc
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.specs import points_hash


def test_the_data_are_the_papers():
    found = {
        d.name: (d.points.shape, d.bounds.words, points_hash(d.points))
        for d in load_suite().datasets
    }
    assert found == {
        "iris": (
            (150, 4),
            "[0.1, 7.9]",
            "012f498fe9c8b3b34212c3c5d98e1f03f2f79931cd49349beb1bad64dcf164a7",
        ),
        "ruspini": (
            (75, 2),
            "[4, 156]",
            "a746c0a80ecf5896384b97f08e06a0af3c0abc560b9e9d60c24b82fe5bd47cdb",
        ),
        "german_towns": (
            (89, 3),
            "[24.49, 1306024]",
            "b94644d63775d2396e11c55ae54f634a0bb8b197c90934baf734cd0c4ba44352",
        ),
    }


def test_optima_match_the_reference_and_the_paper():
    assert {spec.key for spec in load_suite().problems} == set(F_STAR)
    for row in read_csv(ROOT / "tests/reference/optima.csv"):
        found = cc.optimum(row["dataset"], int(row["k"]))
        assert found.value == pytest.approx(float(row["f_star"]), rel=1e-12)
        assert found.value * (1 - 1e-9) <= found.lower_bound <= found.value
        if row["printed_in_paper"]:
            assert found.value == pytest.approx(float(row["printed_in_paper"]), rel=1e-5)


def test_table_3_of_the_paper_reports_unsquared_distances():
    points, centres = load_suite().datasets[0].points, cc.optimum("iris", 3).centres
    distances = np.linalg.norm(points[:, None] - centres, axis=2).min(axis=1)
    assert f"{distances.sum():.6f}" == "97.204574"


def test_unknown_problems():
    with pytest.raises(ValueError, match=r"Unknown dataset 'irs'\. Did you mean 'iris'"):
        cc.optimum("irs", 3)
    with pytest.raises(ValueError, match="Unknown k 11"):
        cc.optimum("iris", 11)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("data/iris.csv", "5.1,3.5", "5.2,3.5", "iris.csv.*points have changed"),
        ("data/iris.optima.json", "152.347", "152.346", "optima.json.*its centres reach"),
        ("suites/clustering.toml", "format = 1", "format = 99", "upgrade"),
        ("suites/clustering.toml", "sha256", "sha", "clustering.toml.*'sha256' is missing"),
        ("suites/clustering.toml", "[[datasets]]", "[[datasets", "clustering.toml"),
    ],
)
def test_a_changed_file_is_named(file, old, new, message):
    for folder in ("data", "suites"):
        shutil.copytree(ROOT / folder, folder)
    Path(file).write_text(Path(file).read_text().replace(old, new, 1))
    with pytest.raises(cc.ClusteringError, match=message):
        load_suite("suites/clustering.toml")
