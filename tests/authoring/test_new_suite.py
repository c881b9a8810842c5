import contextlib
import itertools
from pathlib import Path

import numpy as np
import pytest
from helpers import F_STAR, ROOT, cli, contents, read_csv, records
from scipy.cluster.vq import kmeans2
from scipy.spatial.distance import cdist

import coco_clustering as cc
from coco_clustering.optima import proof
from coco_clustering.optima.search import search
from coco_clustering.problems.specs import Optimum

SIX = "x,y\n0,0\n0,1\n1,0\n10,10\n10,11\n11,10\n"


def test_six_points_to_a_report_with_no_code():
    Path("my points.csv").write_text(SIX)
    assert "6 points" in cli("new-suite", "my points.csv", "--name", "six", "--k", "2").stdout
    assert cc.optimum("my points", 2, "six.toml").value == pytest.approx(8 / 3)
    assert cc.Suite("six.toml")[0].upper_bounds.tolist() == [11] * 4
    assert "1 of 1 optima are proven" in cli("verify", "--suite", "six.toml").stdout
    cli("run", "nelder-mead", "--suite", "six.toml", "--trials", "3", "--jobs", "2")
    for file in Path().glob("six*"):  # the result folder needs none of them
        file.unlink()
    cc.report("exdata", output="again")
    assert {row["dataset"] for row in read_csv("again/trials.csv")} == {"my points"}
    assert "virtual best" not in Path("again/index.html").read_text("utf-8")


@pytest.mark.parametrize("dataset", ["iris", "ruspini", "german_towns"])
def test_the_built_in_optima_are_found_from_plain_files(dataset):
    path = cc.new_suite(ROOT / f"data/{dataset}.csv", "mine", time_limit=0)
    for k in range(2, 11):
        assert cc.optimum(dataset, k, path).value == pytest.approx(F_STAR[dataset, k], rel=1e-12)


@pytest.mark.filterwarnings("ignore:One of the clusters is empty")
@pytest.mark.parametrize(("shape", "k"), [((300, 2), 9), ((200, 12), 4), ((1500, 3), 6)])
def test_never_worse_than_100_runs_of_kmeans_plus_plus(shape, k):
    rng = np.random.default_rng(k)
    points = rng.standard_t(4, size=shape)

    def f(centres):
        return cdist(points, centres, "sqeuclidean").min(axis=1).sum()

    rival = min(f(kmeans2(points, k, iter=60, minit="++", seed=rng)[0]) for _ in range(100))
    assert f(search(points, k)) <= rival * (1 + 1e-12)


def test_refusals_write_nothing():
    with pytest.raises(ValueError, match=r"2 distinct point.*f\* is zero"):
        cc.new_suite([[0, 0], [0, 0], [1, 1], [1, 1]], "s", k=2)
    with pytest.raises(ValueError, match="limit of 1000"):
        cc.new_suite(np.arange(5000), "s", k=1001)
    assert not contents(".")
    cc.new_suite({"a": [0, 1, 5, 6]}, "s", k=2)
    before = contents(".")
    with pytest.raises(ValueError, match=r"s\.toml exists"):
        cc.new_suite({"a": [0, 1, 5, 7]}, "s", k=2)
    assert contents(".") == before


def test_a_stop_before_any_change_of_a_file_is_made_good_by_the_same_call(monkeypatch):
    def stopping(change):
        def changed(*arguments, **keywords):
            if not next(allowed, False):
                raise KeyboardInterrupt
            return change(*arguments, **keywords)

        return changed

    cc.new_suite({"a": [0, 1, 5, 6]}, "s", k=2, output="whole")
    for changes in itertools.count():
        allowed, output = itertools.repeat(True, changes), Path(f"after {changes}")
        with monkeypatch.context() as patch, contextlib.suppress(KeyboardInterrupt):
            patch.setattr(Path, "replace", stopping(Path.replace))
            patch.setattr(Path, "unlink", stopping(Path.unlink))
            cc.new_suite({"a": [0, 1, 5, 6]}, "s", k=2, output=output)
        if not (is_whole := (output / "s.toml").exists()):
            cc.new_suite({"a": [0, 1, 5, 6]}, "s", k=2, output=output)
        assert contents(output) == contents("whole")
        if is_whole:
            break
    assert changes > 4


def test_beating_and_adopting_a_best_known_optimum(monkeypatch):
    Path("p.csv").write_text(SIX)
    with monkeypatch.context() as weak:
        weak.setattr(proof, "search", lambda points, k, *_: points[[0, 3]])
        old = cc.new_suite("p.csv", "old", k=2, time_limit=0)
    assert cc.optimum("p", 2, old).value == 4
    with pytest.warns(cc.ClusteringWarning, match=r"beat f\*"):
        folder = cc.run("kmeans", suite=old, trials=1, jobs=1, stop_at_target=False, output="a")
    (saved,) = folder.glob("better/*.csv")
    assert np.loadtxt(saved, delimiter=",").ravel().tolist() == records(folder)[0].best_x
    with pytest.warns(cc.ClusteringWarning):
        page = cc.report(folder).read_text("utf-8")
    assert "only best known" in page and "beat f*" in page

    with monkeypatch.context() as weak:  # so that only the adoption can bring the better value
        weak.setattr(proof, "search", lambda points, k, known, *_: known[-1])
        new = cc.new_suite("p.csv", "new", k=2, adopt=[folder], time_limit=0)
    assert cc.optimum("p", 2, new).value == pytest.approx(8 / 3)
    with pytest.raises(ValueError, match=r"different f\*"):
        cc.run("kmeans", suite=new, trials=2, jobs=1, stop_at_target=False, output="a")
    with pytest.raises(ValueError, match=r"different f\*"):
        cc.report([folder, cc.run("kmeans", suite=new, trials=1, jobs=1, output="b")])


@pytest.mark.parametrize(
    ("scale", "by_hand"), [("none", 1e12 + 1.5), ("minmax", 1), ("standard", 6)]
)
def test_scaling(scale, by_hand):
    """Rows that lie 1 apart, of three points that lie a million apart, and a constant column."""
    points = [[x * 1e6, y, 5] for x in range(3) for y in range(2)]
    found = cc.optimum("a", 2, cc.new_suite({"a": points}, "s", k=2, columns="1-3", scale=scale))
    assert found.value == pytest.approx(by_hand)


def test_a_rotated_suite_of_ones_own():
    Path("a,b.csv").write_text(SIX)
    cli("new-suite", "a,b.csv", "--name", "turned", "--k", "2", "--rotated")
    problem = cc.Suite("turned.toml", "instances: 7")[0]
    assert problem.id == "clustering_f001_i07_d04" and problem.upper_bounds.tolist() == [5] * 4
    centres = cc.optimum("a,b", 2, "turned.toml", 7).centres.ravel()
    assert problem(centres) == pytest.approx(8 / 3 * 3.5**2 / 60.5) and problem.final_target_hit
    cli("run", "swap", "--suite", "turned.toml", "--datasets", "a,b", "--trials", "2")
    assert [float(row["gap"]) <= 1e-8 for row in read_csv("ppdata/trials.csv")] == [True] * 2
    with pytest.raises(ValueError, match="Drop --rotated"):
        cc.new_suite([[0, 0], [1e-6, 0], [1e6, 1e6], [1e6, 1e6 + 1e-6]], "tight", k=2, rotated=True)


@pytest.mark.parametrize(
    ("bound", "status"), [(0, ""), (0.99712, ", within 0.29%"), (0.5749, ", within 43%")]
)
def test_an_unproven_optimum_states_its_gap_rounded_up(monkeypatch, bound, status):
    found = Optimum(1.0, np.array([[0.5], [10.5]]), bound)
    monkeypatch.setattr("coco_clustering.authoring.new_suite.solve", lambda *given: (found, None))
    path = cc.new_suite({"a": [0, 1, 10, 11]}, "s", k=2, log=(lines := []).append)
    assert lines[-1].endswith(f"(best known{status})")
    (note,) = cc.load_results(cc.run("kmeans", suite=path, trials=1, jobs=1)).notes
    assert note.endswith(f"(best known{status}).")
