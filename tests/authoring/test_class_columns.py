"""`--classes`: in every format, and in Python."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.io
from helpers import cli, contents

import coco_clustering as cc
from coco_clustering.authoring.point_tables import from_array, read_table
from coco_clustering.problems.catalogue import load_suite

POINTS = [[1.5, 2], [-3, 1250.25], [5, 0.5], [6, 0.25]]
FRAME = pd.DataFrame({"x": [1.5, -3, 5, 6], "kind": list("abab"), "y": [2, 1250.25, 0.5, 0.25]})
NUMBERED = FRAME.assign(kind=[1.0, 2.5, 1.0, 2.5])
ARFF = "@relation r\n@attribute x real\n@attribute kind {a,b}\n@attribute y real\n@data\n"


def read(text, **keywords):
    Path("t.csv").write_text(text, "utf-8")
    return read_table(Path("t.csv"), **keywords)


def of_cells(cells, **keywords):
    lines = [f"{i * i},5;{cell}" for i, cell in enumerate(cells)]
    return read("\n".join(["x;kind", *lines]), classes="kind", **keywords)


def classes_of(path):
    return {dataset.name: dataset.classes for dataset in load_suite(path).datasets}


@pytest.mark.parametrize(
    ("frame", "expected"), [(FRAME, ("a", "b") * 2), (NUMBERED, ("1", "2.5") * 2)]
)
@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("t.csv", lambda frame, name: frame.to_csv(name, index=False)),
        ("t.csv.gz", lambda frame, name: frame.to_csv(name, index=False, sep=";", decimal=",")),
        ("t.data", lambda frame, name: frame.to_csv(name, index=False, sep=" ", header=False)),
        ("t.xlsx", lambda frame, name: frame.to_excel(name, index=False)),
    ],
)
def test_a_column_of_text_or_numbers(frame, expected, name, save):
    save(frame, name)
    for table in (read_table(Path(name), classes=2), from_array(frame, "a", classes="kind")):
        assert (table.points.tolist(), table.classes, table.notes) == (POINTS, expected, [])


def test_arff():
    text = ARFF + FRAME.to_csv(index=False, header=False) + "7,?,8\n"
    table = read(text, classes="kind", drop_incomplete=True)
    assert (table.points.tolist(), table.classes) == (POINTS, tuple("abab"))
    assert table.notes == [
        "t.csv: 1 of 5 rows are left out for missing values: 1 in column 2 (kind)."
    ]


@pytest.mark.parametrize(
    ("name", "arrays", "classes"),
    [
        ("t.npy", NUMBERED.to_numpy(), "2"),
        ("t.npz", {"X": NUMBERED.to_numpy()}, 2),
        ("t.npz", {"X": POINTS, "y": [b"1", b"2.5"] * 2}, "y"),
        ("t.mat", {"X": POINTS, "y": [1, 2.5] * 2}, "y"),
        ("t.mat", {"X": POINTS, "y": np.array(["1", "2.5"] * 2, dtype=object)}, "y"),
    ],
)
def test_stored_arrays(name, arrays, classes):
    if name == "t.npz":
        np.savez(name, **arrays)
    else:
        (np.save if name == "t.npy" else scipy.io.savemat)(name, arrays)
    table = read_table(Path(name), classes=classes)
    assert (table.points.tolist(), table.classes, table.notes) == (POINTS, ("1", "2.5") * 2, [])


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (["1", "1,0", "1.0", "+1", "10", "1e1", "-0", "0,0"], ["1"] * 4 + ["10"] * 2 + ["0"] * 2),
        ([" a b", '"a  b "', "a\u00a0b", "é", "e\u0301"], ["a b"] * 3 + ["é"] * 2),
        (["9007199254740993", "9007199254740992", "007", "=A1", "True", "inf", "1e999"], None),
        (["+", "-", "+", "-"], None),
        (["hard", "none", "soft", "none"], None),
    ],
)
def test_which_cells_are_one_class(cells, classes):
    assert of_cells(cells).classes == tuple(classes or cells)


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        (["a", "a", "A", "A"], "'a' and 'A' are taken as different"),
        (["a", "a", "a.", "a."], "'a' and 'a.' are taken as different"),
        (["a", "a", "\uff41", "\uff41"], "are taken as different"),
        (["7", "7", "007", "007"], "'7' and '007' are taken as different"),
        (["1.1", "1.10", "2", "2"], "'1.1' and '1.10' are taken as one"),
        (["a", "a", "None", "None"], "'None' is taken as a class"),
        (["a", "a", "a"], "all points in one class"),
        (["a", "b", "c"], "a class of their own"),
    ],
)
def test_doubtful_classes_are_noted(cells, note):
    assert note in "".join(of_cells(cells).notes)


def test_a_header_of_numbers_shows_in_the_classes():
    text = "450.5,451.5,kind\n1.5,2,a\n3.5,4,a\n5.5,9,b\n7.5,1,b\n"
    with pytest.raises(cc.ClusteringError, match="only row 1 has the class 'kind'"):
        read(text, classes=3)
    assert read(text, classes=3, header=True).classes == tuple("aabb")
    assert read(text, classes=3, header=False).classes == ("kind", *"aabb")


def test_a_name_in_other_letters_serves_if_only_one_column_fits():
    text = "X,SPECIES,Y\n1.5,1,2\n-3,2,1250.25\n5,1,0.5\n6,2,0.25\n"
    table = read(text, classes="species", columns="x,y")
    assert (table.points.tolist(), table.classes) == (POINTS, tuple("1212"))
    with pytest.raises(cc.ClusteringError, match="Unknown column 'species'"):
        read(text.replace("X", "Species"), classes="species")


@pytest.mark.parametrize("classes", ["t.label", Path("t.label")])
def test_a_file_with_a_class_on_each_line(classes):
    Path("t.label").write_bytes("Müller\r\nb\r\nMüller\r\nb\r\n\r\n".encode("cp1252"))
    text = FRAME[["x", "y"]].to_csv(index=False)
    for table in (read(text, classes=classes), from_array(POINTS, "a", classes=classes)):
        assert (table.points.tolist(), table.classes) == (POINTS, ("Müller", "b") * 2)
    Path("t.label").write_text("kind\na\nb\na\nb\n")
    with pytest.raises(cc.ClusteringError, match=r"5 classes in t\.label.*no header"):
        read(text, classes=classes)


def test_a_column_comes_before_a_file_of_its_name():
    Path("kind").write_text("1\n1\n2\n2\n")
    assert read(FRAME.to_csv(index=False), classes="kind").classes == tuple("abab")


@pytest.mark.parametrize(
    "classes",
    [
        NUMBERED["kind"],
        NUMBERED[["kind"]],
        NUMBERED["kind"].to_numpy(),
        NUMBERED["kind"].map({1.0: "1", 2.5: "2.5"}),
    ],
)
def test_classes_taken_from_a_frame_are_no_coordinate_of_it(classes):
    path = cc.new_suite({"a": NUMBERED}, "s", k=2, classes=classes, time_limit=0, log=print)
    (dataset,) = load_suite(path).datasets
    assert (dataset.points.tolist(), dataset.classes) == (POINTS, ("1", "2.5") * 2)


def test_classes_computed_from_a_coordinate_leave_it_one():
    assert from_array(FRAME[["x", "y"]], "a", classes=FRAME["x"] > 2).points.tolist() == POINTS


def test_a_frames_text_is_left_out_as_a_files_is():
    table = from_array(FRAME.assign(day=pd.Timestamp("2024-01-31")), "a")
    assert table.points.tolist() == POINTS and "--classes" in table.notes[0]
    with pytest.raises(cc.ClusteringError, match=r"'4 cm'.*--columns"):
        from_array(FRAME.assign(y=[1, 2, 3, "4 cm"]), "a")


@pytest.mark.parametrize("gap", ["", "?", "NA", "nan", "#N/A", "-", "None"])
def test_a_missing_class_is_a_missing_value(gap):
    cells = [gap, "1", "2", gap, "1"]
    with pytest.raises(cc.ClusteringError, match=r"row 2, column 2 \(kind\).*--drop-incomplete"):
        of_cells(cells)
    table = of_cells(cells, drop_incomplete=True)
    assert (table.points.tolist(), table.classes) == ([[1.5], [4.5], [16.5]], ("1", "2", "1"))


def test_a_line_that_gives_the_size_has_no_class():
    table = read("4 2\n.1 a\n.3 a\n.5 b\n.7 b\n", classes=2)
    assert (table.points.tolist(), table.classes) == ([[0.1], [0.3], [0.5], [0.7]], tuple("aabb"))
    assert "rows 2 to 5" in table.summary


@pytest.mark.parametrize(
    "classes",
    [
        [7, 1, None, 2.0],
        np.array([7, 1, np.nan, 2]),
        np.array([["7"], ["1"], [""], [" 2"]]),
        np.ma.masked_equal([7, 1, 0, 2], 0),
        pd.Series([7, 1, pd.NA, 2], dtype="Int64"),
        pd.Categorical(["7", "1", None, "2"]),
    ],
)
def test_an_array_stays_aligned_with_the_rows(classes):
    points = [[np.nan, 2], *POINTS[1:]]
    table = from_array(points, "a", classes=classes, drop_incomplete=True)
    assert (table.points.tolist(), table.classes) == ([POINTS[1], POINTS[3]], ("1", "2"))


def test_a_nested_list_and_a_frame_with_its_own_missing_values():
    assert from_array(FRAME.to_numpy().tolist(), "a", classes=2).points.tolist() == POINTS
    frame = FRAME.assign(x=pd.array([1, None, 5, 6], "Int64"))
    assert from_array(frame, "a", classes="kind", drop_incomplete=True).classes == tuple("aab")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"classes": "kind", "columns": "1-2"}, r"column 2 \(kind\) holds the classes.*--columns"),
        ({"classes": "kin"}, "Did you mean 'kind'"),
        ({"classes": 4}, "one column from 1 to 3"),
        ({"classes": "1-2"}, "one column from 1 to 3"),
        ({"classes": 0}, "0"),
        ({"classes": True, "columns": "x"}, "one column's name or number, or an array"),
        ({"classes": np.eye(4), "columns": "x"}, r"shape \(4, 4\)"),
        ({"classes": [1, 2], "columns": "x"}, "4 rows of points, but there are 2 classes"),
        ({"classes": FRAME["kind"][::-1], "columns": "x"}, "same index in different orders"),
        ({"classes": {"other": "kind"}}, "Unknown dataset in classes"),
    ],
)
def test_a_mistake_is_named(keywords, message):
    with pytest.raises(cc.ClusteringError, match=message):
        cc.new_suite(FRAME, "s", k=2, **keywords)
    assert not contents(".")


@pytest.mark.parametrize(
    ("text", "is_pointed_to"),
    [
        (FRAME.to_csv(index=False), True),
        (ARFF + FRAME.to_csv(index=False, header=False), True),
        ("name,x\nAnn,.5\nBo,.7\nCy,.2\n", False),
    ],
)
def test_a_note_points_to_the_option(text, is_pointed_to):
    assert ("--classes" in "".join(read(text).notes)) == is_pointed_to


def test_the_command_takes_classes_for_all_files_or_for_one():
    FRAME.assign(size=list("ssst")).to_csv("a.csv", index=False)
    files = ["a.csv", "a.csv[name=b,classes=size]"]
    options = ["--classes", "kind", "--k", "2", "--time-limit", "0", "--scale", "minmax"]
    printed = cli("new-suite", *files, "--name", "s", *options).stdout
    assert "Classes, from column 4 (size): s (3) and t (1)." in printed
    assert classes_of("s.toml") == {"a": tuple("abab"), "b": tuple("ssst")}


def test_classes_by_dataset():
    data, quick = {"a": FRAME, "b": POINTS, "c": POINTS}, {"k": 2, "time_limit": 0, "log": print}
    path = cc.new_suite(data, "s", classes={"a": "kind", "b": [0, 0, 1, 1]}, **quick)
    assert classes_of(path) == {"a": tuple("abab"), "b": tuple("0011"), "c": None}
    with pytest.raises(cc.ClusteringError, match="classes by name"):
        cc.new_suite(data, "t", classes=[0, 0, 1, 1], **quick)


def test_a_file_of_classes_is_not_overwritten():
    Path("s-1.classes.txt").write_text("mine")
    with pytest.raises(cc.ClusteringError, match=r"s-1\.classes\.txt exists"):
        cc.new_suite(FRAME, "s", k=2, classes="kind")


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_a_matrix_may_have_a_column_of_classes():
    matrix = np.matrix([[0.5, 1.5, 1], [2.5, 0.5, 2], [3.5, 4.5, 1], [1.5, 7.5, 2]])
    assert from_array(matrix, "m", classes=3).classes == ("1", "2", "1", "2")


def test_large_whole_numbers_stay_different_classes_beside_a_missing_one():
    codes = pd.array([2**60, 2**60 + 1, 2**60, 2**60 + 1, None], "Int64")
    frame = pd.DataFrame({"x": [0.5, 2, 3, 1, 9], "y": [1.5, 0, 4, 7, 2], "g": codes})
    table = from_array(frame, "f", classes="g", drop_incomplete=True)
    assert table.classes == (str(2**60), str(2**60 + 1)) * 2
