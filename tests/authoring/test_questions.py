"""A doubt that would change f* is a question, and each answer works as it is printed."""

import itertools
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from helpers import F_STAR, ROOT, cli, contents
from hypothesis import given
from hypothesis import strategies as st

import coco_clustering as cc
from coco_clustering.authoring.point_tables import from_array, read_table
from coco_clustering.cli.suites import new_suite as command
from coco_clustering.files import shipped_suites
from coco_clustering.optima import proof
from coco_clustering.problems.catalogue import load_suite

X, Y = [0.1, 0.3, 0.2, 0.9, 0.8, 0.7], [0.2, 0.1, 0.4, 0.8, 0.9, 0.95]
IDS, KEYS, KINDS = [4, 5, 6, 7, 8, 9], [317, 2201, 2201, 6892, 7444, 255], [1, 1, 1, 2, 2, 2]
CLASSES = tuple("111222")
QUICK = {"k": 1, "time_limit": 0, "log": print}
NAMES = (f"suite{number}" for number in itertools.count())


def text(header, *columns):
    return header + "".join(",".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


# A table, and for each answer in turn the columns of the points and the classes.
DOUBTS = {
    "named id": (text("Id,x,y\n", KEYS, X, Y), [([X, Y], None), ([KEYS, X, Y], None)]),
    "row numbers": (text("", X, IDS[::-1], Y), [([X, Y], None), ([X, IDS[::-1], Y], None)]),
    "classes in the middle": (
        text("a,b,c\n", X, KINDS, Y),
        [([X, Y], CLASSES), ([X, Y], None), ([X, KINDS, Y], None)],
    ),
    "named classes": (
        text("x,y,target\n", X, Y, IDS),
        [([X, Y], tuple("456789")), ([X, Y], None), ([X, Y, IDS], None)],
    ),
    "both": (
        text("", KEYS, X, Y, KINDS),
        [([X, Y], CLASSES), ([X, Y], None), ([X, Y, KINDS], None), ([KEYS, X, Y, KINDS], None)],
    ),
    "numbers as names": (
        text(",0,1,2,3\n", range(6), X, KINDS, Y, X),
        [([X, Y, X], CLASSES), ([X, Y, X], None), ([X, KINDS, Y, X], None)],
    ),
    "tabs": (
        "x\ty\n950\t1.200\n17\t2.500\n",
        [([[950, 17], [1.2, 2.5]], None), ([[950, 17], [1200, 2500]], None)],
    ),
    "semicolons": (
        "x;y\n950;1,200\n17;2,500\n",
        [([[950, 17], [1200, 2500]], None), ([[950, 17], [1.2, 2.5]], None)],
    ),
    "first row": (
        "0,1\n10,20\n30,15\n",
        [([[10, 30], [20, 15]], None), ([[0, 10, 30], [1, 20, 15]], None)],
    ),
    "wavelengths": (
        text("400,410\n", X, Y),
        [([X, Y], None), ([[400, *X], [410, *Y]], None)],
    ),
    "a series": (text("0\n", X), [([X], None), ([[0, *X]], None)]),
}
every_doubt = pytest.mark.parametrize(("table", "expected"), DOUBTS.values(), ids=DOUBTS)


@pytest.fixture
def no_search(monkeypatch):
    """For k=1 the mean is the optimum."""
    monkeypatch.setattr(proof, "search", lambda points, *_: points.mean(axis=0, keepdims=True))


def answers_in(message):
    return re.findall(r"(?m):\n    (.*)$", message)


def asked(data, **keywords):
    before = contents(".")
    with pytest.raises(cc.ClusteringError) as question:
        cc.new_suite(data, "s", **QUICK, **keywords)
    assert contents(".") == before
    return answers_in(str(question.value))


def in_python(data, pasted=""):
    """The first dataset's columns and classes, from a call with this text among its keywords."""
    return found(cc.new_suite(data, next(NAMES), **QUICK, **eval(f"dict({pasted})")))


def in_a_shell(line, name="s"):
    words = [*shlex.split(line), "--name", name, "--k", "1", "--time-limit", "0"]
    return CliRunner().invoke(command, words, catch_exceptions=False).output


def found_in_a_shell(line):
    name = next(NAMES)
    in_a_shell(line, name)
    return found(f"{name}.toml")


def found(path):
    dataset = load_suite(path).datasets[0]
    return dataset.points.T.tolist(), dataset.classes


@every_doubt
def test_each_answer_can_be_pasted(table, expected, no_search):
    Path("t.csv").write_text(table)
    assert [in_python("t.csv", answer) for answer in asked("t.csv")] == expected
    options = answers_in(in_a_shell("t.csv"))
    assert [found_in_a_shell(f"t.csv {answer}") for answer in options] == expected


@every_doubt
@pytest.mark.parametrize("file", ["my t.csv", "my t.csv[name=t,k=1]"])
def test_among_several_files_an_answer_is_for_one(table, expected, file, no_search):
    Path("my t.csv").write_text(table)
    Path("other.csv").write_text("u\n1.5\n2.25\n")
    files = asked([file, "other.csv"])
    assert [in_python([eval(answer), "other.csv"]) for answer in files] == expected
    files = answers_in(in_a_shell(f"'{file}' other.csv"))
    assert [found_in_a_shell(f"{answer} other.csv") for answer in files] == expected


@pytest.mark.parametrize("doubt", ["named id", "classes in the middle", "both"])
@pytest.mark.parametrize("others", [{}, {"other": [1.5, 2.25]}])
def test_a_frame_is_asked_about(doubt, others, no_search):
    table, expected = DOUBTS[doubt]
    Path("t.csv").write_text(table)
    frame = pd.read_csv("t.csv", header=None if doubt == "both" else 0)
    data = {"t": frame.assign(note="text"), **others}
    assert [in_python(data, answer) for answer in asked(data)] == expected


def test_an_arrays_columns_are_the_callers_choice_and_a_files_are_not():
    array = np.column_stack([IDS, X, Y])
    assert in_python(array) == ([IDS, X, Y], None)
    np.save("t.npy", array)
    assert asked("t.npy") == ["columns='2-3'", "columns='1-3'"]


def test_iris_as_kaggle_has_it():
    iris = pd.read_csv(ROOT / "data/iris.csv").assign(Species=np.repeat(list("abc"), 50))
    iris.set_axis(range(1, 151)).to_csv("Iris.csv", index_label="Id")
    message = cli("new-suite", "Iris.csv", "--name", "s", "--k", "3", status=2).stderr
    assert "column 1 (Id) is named like an identifier" in message
    assert re.search(r"\n  Id +1 +150 +150 +99\.8%\n", message)
    assert answers_in(message) == ["--columns 2-5", "--columns 1-5"]
    path = cc.new_suite("Iris.csv", "s", k=3, columns="2-5", time_limit=0)
    assert cc.optimum("Iris", 3, path).value == pytest.approx(F_STAR["iris", 3])


def test_once_classes_are_given_only_an_identifier_is_asked_about():
    Path("t.csv").write_text(text("a,b,label,kind\n", X, KINDS, KINDS, "ababab"))
    table = read_table(Path("t.csv"), classes="kind")
    assert (table.points.T.tolist(), table.notes) == ([X, KINDS, KINDS], [])
    Path("t.csv").write_text(text("id,a,b,kind\n", KEYS, X, KINDS, "ababab"))
    assert asked("t.csv", classes="kind") == ["columns='2-3'", "columns='1-3'"]


def test_a_long_table_hides_neither_a_rare_class_nor_shuffled_row_numbers():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=200_000) * 1e7, "b": rng.permutation(200_000)})
    frame["c"] = (frame.index == 77).astype(int)
    with pytest.raises(cc.ClusteringError, match=r"\(b\) numbers the rows.*\(c\) has few values"):
        from_array(frame, "a")


@pytest.mark.parametrize(
    "table",
    [
        text("", [5, 5, 5, 7, 7, 7], [3, 8, 4, 3, 8, 4]),
        text("east,north\n", KEYS, KINDS),
        text("x,y,z\n", IDS, KINDS, KEYS),
        text("a,class,b\n", X, [7] * 6, Y),
        text("0,0\n", X, Y),
        "x y\n1.234e+03 2.500e+00\n4.321e+01 7.125e+02\n",
        "x\ty\n950\t1.200\n17\t0.500\n",
        "x,y\n950,1.200\n17,2.500\n",
    ],
)
def test_an_ordinary_table_is_read_with_no_word(table):
    Path("t.csv").write_text(table)
    read = read_table(Path("t.csv"))
    assert len(read.points) >= table.count("\n") - 1
    assert [note for note in read.notes if "read as two" not in note] == []


def test_ages_and_counts_are_not_taken_for_classes():
    frame = pd.read_csv(ROOT / "data/weber/cmc.csv")
    assert from_array(frame[["children", "wife_age"]].assign(w=0.5), "a").notes == []
    with pytest.raises(
        cc.ClusteringError, match=r"2 \(wife_education\) has few.*the same goes for"
    ):
        from_array(frame, "a")


@given(st.integers(0, 10**6), st.integers(20, 200), st.sampled_from([10, 100, 10_000]))
def test_planar_points_in_whole_numbers_are_ordinary(seed, rows, extent):
    points = np.random.default_rng(seed).integers(extent, size=(rows, 2))
    assert from_array(pd.DataFrame(points), "a").points.tolist() == points.tolist()


@pytest.mark.parametrize("header", [True, False])
def test_every_shipped_table_is_read_with_no_question(header):
    datasets = {d.sha256: d for name in shipped_suites() for d in load_suite(name).datasets}
    assert len(datasets) == 22
    for dataset in datasets.values():
        frame, classes = pd.DataFrame(dataset.points, columns=dataset.columns), None
        if dataset.classes:
            frame["kind"], classes = dataset.classes, frame.shape[1] + 1
        frame.to_csv("t.csv", index=False, header=header, float_format="%.17g")
        table = read_table(Path("t.csv"), classes=classes)
        assert np.array_equal(table.points, dataset.points) and table.classes == dataset.classes
