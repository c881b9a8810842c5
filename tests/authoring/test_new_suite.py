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
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.specs import Optimum

SIX = "x,y\n0,0\n0,1\n1,0\n10,10\n10,11\n11,10\n"


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize("dataset", ["iris", "ruspini", "german_towns"])
def test_the_built_in_optima_are_found_from_plain_files(dataset):
    path = cc.new_suite(ROOT / f"data/{dataset}.csv", "mine", time_limit=0, log=print)
    for k in range(2, 11):
        assert cc.optimum(dataset, k, path).value == pytest.approx(F_STAR[dataset, k], rel=1e-12)


@pytest.mark.slow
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

    monkeypatch.setattr(proof, "search", lambda *_: np.array([[0.5], [5.5]]))  # to save time
    cc.new_suite({"a": [0, 1, 5, 6]}, "s", k=2, output="whole")
    for changes in itertools.count():
        allowed, output = itertools.repeat(True, changes), Path(f"after {changes}")
        with monkeypatch.context() as patch, contextlib.suppress(KeyboardInterrupt):
            patch.setattr(Path, "replace", stopping(Path.replace))
            patch.setattr(Path, "unlink", stopping(Path.unlink))
            cc.new_suite({"a": [0, 1, 5, 6]}, "s", k=2, output=output)
        is_whole = (output / "s.toml").exists()
        if not is_whole:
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
    path = cc.new_suite({"a": points}, "s", k=2, columns="1-3", scale=scale, log=print)
    assert cc.optimum("a", 2, path).value == pytest.approx(by_hand)


@pytest.mark.parametrize(("scale", "by_hand"), [("minmax", 1 / 121), ("standard", 1 / 25.25)])
def test_a_column_that_differs_only_by_rounding_is_constant(scale, by_hand):
    points = [[0, 0.3], [1, 0.1 + 0.2], [10, 0.3], [11, 0.1 + 0.2]]
    path = cc.new_suite({"a": points}, "s", k=2, columns="1-2", scale=scale)
    assert cc.optimum("a", 2, path).value == pytest.approx(by_hand)


CROSSES = ROOT / "tests/formats/3/suite/crosses-1.csv"


@pytest.mark.slow
def test_a_suite_of_distances_with_a_box_for_each_column():
    options = ["--objective", "distances", "--box", "columns", "--time-limit", "100"]
    printed = cli("new-suite", CROSSES, "--name", "w", "--k", "2", *options).stdout
    assert "f* = 12.0 (proven)" in printed and "format = 3" in Path("w.toml").read_text()
    assert cc.Suite("w.toml")[0].upper_bounds.tolist() == [1, 102] * 2
    assert "1 of 1 optima are proven" in cli("verify", "--suite", "w.toml").stdout
    folder = cc.run("kmeans++", suite="w.toml", trials=2, jobs=1)
    assert [record.best_f for record in records(folder)] == pytest.approx([12, 12])
    with pytest.raises(ValueError, match="Drop --box columns"):
        cc.new_suite(CROSSES, "turned", box="columns", rotated=True)
    with pytest.raises(ValueError, match="Did you mean 'distances'"):
        cc.new_suite(CROSSES, "typo", objective="distance")


def test_a_rotated_sum_of_distances_shrinks_as_the_data_do():
    path = cc.new_suite({"a": [0, 1, 2, 12]}, "s", k=1, objective="distances", rotated=True)
    assert cc.optimum("a", 1, path).value == pytest.approx(13 * 3.5 / 6)


def shapes(path):
    return [(p.dataset.name, p.k, p.dataset.columns) for p in load_suite(path).problems]


def test_each_file_has_its_own_settings():
    for name in ("a.csv", "b.csv", "c[k=4].csv"):
        Path(name).write_text(SIX)
    files = ["a.csv[k=1,3,columns=y]", "b.csv", "c[k=4].csv", "a.csv[name=again,columns=[y,x]]"]
    cli("new-suite", *files, "--name", "s", "--k", "3", "--time-limit", "0")
    assert shapes("s.toml") == [
        ("a", 1, ("y",)),
        ("a", 3, ("y",)),
        ("b", 3, ("x", "y")),
        ("c[k=4]", 3, ("x", "y")),
        ("again", 3, ("y", "x")),
    ]
    path = cc.new_suite(["a.csv", "b.csv"], "t", k={"a": 2, "b": [3]}, columns={"b": "x"})
    assert shapes(path) == [("a", 2, ("x", "y")), ("b", 3, ("x",))]


@pytest.mark.parametrize(
    ("data", "keywords", "message"),
    [
        ("a.csv[colums=1]", {}, "Did you mean 'columns'"),
        ("a.csv[k=2,k=3]", {}, "k is given twice"),
        ("a.csv[k=]", {}, "k has no value"),
        ("a.csv[header=maybe]", {}, "true or false"),
        ("a.csv", {"k": {"b": 2}}, "Unknown dataset in k, 'b'"),
        (["a.csv[k=2]", "a.csv[k=3]"], {}, r"\[name=other\]"),
    ],
)
def test_a_mistake_in_a_files_settings_is_named(data, keywords, message):
    with pytest.raises(ValueError, match=message):
        cc.new_suite(data, "s", **keywords)


def test_an_identifier_cannot_go_unnoticed():
    """UCI's style: no header, an id that sometimes repeats, a missing value, and the class last."""
    rows = ["5017,.1,.2,2", "9201,.3,.1,2", "9201,.2,.4,2", "7003,.5,?,4", "6892,.9,.8,4"]
    Path("uci.data").write_text("\n".join([*rows, "7444,.8,.9,4", "255,.7,.95,4"]))
    with pytest.raises(ValueError, match=r"row 4, column 3: '\?'.*--drop-incomplete"):
        cc.new_suite("uci.data", "s", k=2)
    with pytest.raises(ValueError, match="column 1 is first and has nearly all of the variance"):
        cc.new_suite("uci.data", "s", k=2, drop_incomplete=True)
    lines = []
    choices = {"columns": "1-4", "drop_incomplete": True}
    cc.new_suite("uci.data", "s", k=2, time_limit=0, log=lines.append, **choices)
    printed = " ".join(" ".join(lines).split())
    assert "6 points" in printed and "1 of 7 rows are left out" in printed
    assert "column 1 255 9201 5 100.0% column 2 0.1 0.9 6 0.0%" in printed
    assert "column 1 holds 100.0% of the variance" in printed and "--box columns" in printed
    with pytest.warns(cc.ClusteringWarning, match="1 of 7 rows") as caught:
        path = cc.new_suite("uci.data", "t", k=2, columns="2-3", drop_incomplete=True)
    assert len(caught) == 1 and cc.optimum("uci", 2, path).value == pytest.approx(0.0983333, 1e-6)


@pytest.mark.slow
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
    monkeypatch.setattr("coco_clustering.authoring.new_suite.solve", lambda *_, **__: (found, None))
    lines = []
    path = cc.new_suite({"a": [0, 1, 10, 11]}, "s", k=2, log=lines.append)
    assert lines[-1].endswith(f"(best known{status})")
    (note,) = cc.load_results(cc.run("kmeans", suite=path, trials=1, jobs=1)).notes
    assert note.endswith(f"(best known{status}).")
