"""Known classes: in suite files, in the shipped suites and in result folders."""

import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, contents, records

import coco_clustering as cc
from coco_clustering.files import shipped_suites
from coco_clustering.loading import baselines
from coco_clustering.logs import layout
from coco_clustering.logs.reading import ResultFolder
from coco_clustering.problems.catalogue import load_suite

WITHOUT, WITH = (ROOT / f"tests/formats/{name}/suite/line.toml" for name in ("1", "classes"))
LABELS = ("low", "low", "höher, 2", "höher, 2")
SHORT = {"max_evaluations": 3, "trials": 1, "jobs": 1}
IRIS = ("setosa",) * 50 + ("versicolor",) * 50 + ("virginica",) * 50
SIZES = {  # as UCI describes the tables
    "iris": [50, 50, 50],
    "iris_uci": [50, 50, 50],
    "wine": [71, 59, 48],
    "glass": [76, 70, 29, 17, 13, 9],
    "cmc": [629, 511, 333],
    "cancer": [444, 239],
    "thyroid": [150, 35, 30],
}


def classes_in(folder):
    return ResultFolder(folder).suite.datasets[0].classes


def with_file(content, keep_hash=False):
    """The sample suite, with this as its file of classes."""
    suite = shutil.copytree(WITH.parent, Path("own"), dirs_exist_ok=True) / WITH.name
    suite.with_name("line-1.classes.txt").write_bytes(content)
    if not keep_hash:
        suite.write_text(suite.read_text().replace("classes_sha256", "# classes_sha256"))
    return suite


@pytest.mark.parametrize("suite", shipped_suites())
def test_the_sizes_of_the_shipped_classes(suite):
    for dataset in load_suite(suite).datasets:
        sizes = sorted(Counter(dataset.classes or ()).values(), reverse=True)
        assert sizes == SIZES.get(dataset.name, [])


def test_the_sample_opens_and_has_the_problems_of_the_suite_without_classes():
    suite = load_suite(WITH)
    assert suite.datasets[0].classes == LABELS
    assert suite.difference(load_suite(WITHOUT)) is None


def test_a_problem_does_not_offer_the_classes():
    problem = cc.Suite("clustering-weber")[0]
    assert [name for name in dir(problem) if "class" in name and "__" not in name] == []


def test_a_file_saved_on_windows_keeps_its_hash():
    content = ("\r\n".join(LABELS) + " \r\n\r\n").encode("utf-8-sig")
    assert load_suite(with_file(content, keep_hash=True)).datasets[0].classes == LABELS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a\na\nb\n", "3 classes for 4 points"),
        (b"kind\na\na\nb\nb\n", "5 classes for 4 points.*no header"),
        (b"", "0 classes for 4 points"),
        (b"a\n\nb\nb\n", "line 2 is empty"),
        (b"a\na\nb\n\xf6\n", "not UTF-8"),
        (b"a\na\nb\nb\n", "the classes have changed"),
    ],
)
def test_a_damaged_file_is_named(content, message):
    with pytest.raises(cc.ClusteringError, match=f"line-1.classes.txt.*{message}"):
        load_suite(with_file(content, keep_hash=True))


def test_labels_in_the_suite_file_itself_are_refused():
    suite = with_file(b"")
    suite.write_text(suite.read_text().replace('"line-1.classes.txt"', "[1, 1, 2, 2]"))
    with pytest.raises(cc.ClusteringError, match=r"line\.toml: classes must be the name of a file"):
        load_suite(suite)


def test_a_result_folder_stands_alone_in_the_newest_format():
    folder = cc.run("random-search", suite=with_file(b"a\nb\nb\nc\n"), **SHORT)
    shutil.rmtree("own")
    assert classes_in(folder) == ("a", "b", "b", "c")
    assert "format = 3" in (folder / layout.SUITE_COPY).read_text()


def test_folders_with_and_without_classes_merge_and_resume():
    old = cc.run("random-search", suite=WITHOUT, output="old", **SHORT)
    new = cc.run("random-search", suite=WITH, output="new", seed=2, **SHORT)
    assert cc.load_results([old, new]).solvers == ["random-search"]
    before = len(records(old))
    cc.run("random-search", suite=WITH, output="old", **SHORT | {"trials": 2})
    assert len(records(old)) == 2 * before


def test_a_folder_gains_new_classes_and_loses_none():
    folder = cc.run("random-search", suite=WITHOUT, **SHORT)
    assert classes_in(folder) is None
    layout.update_classes(folder, load_suite(WITH))
    assert contents(folder) == contents(cc.run("random-search", suite=WITH, output="a", **SHORT))
    layout.update_classes(folder, load_suite(WITHOUT))
    assert classes_in(folder) == LABELS
    layout.update_classes(folder, load_suite(with_file(b"a\nb\nb\nc\n")))
    assert classes_in(folder) == ("a", "b", "b", "c")


@pytest.mark.parametrize("name", ["clustering", "clustering-rotated", "clustering-weber"])
def test_the_baselines_get_the_shipped_classes(name):
    suite = load_suite(name)
    copy = baselines.source(suite, "kmeans++").suite
    assert copy.datasets[0].classes == IRIS
    assert [d.classes for d in copy.datasets] == [d.classes for d in suite.datasets]


@pytest.mark.parametrize(
    ("change", "classes"),
    [(np.copy, IRIS), (np.flipud, None), (lambda points: points.reshape(300, 2), None)],
)
def test_only_the_very_same_table_gets_the_shipped_classes(change, classes):
    points = change(load_suite().datasets[0].points)
    suite = cc.new_suite(points, "flowers", k=2, time_limit=0, log=print)
    assert classes_in(cc.run("random-search", suite=suite, **SHORT)) == classes
