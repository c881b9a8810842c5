"""Tables of many blocks: a row means the same wherever it stands."""

from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coco_clustering import ClusteringError
from coco_clustering.authoring import summary_words, text_blocks
from coco_clustering.authoring.point_tables import read_table


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(text_blocks, "BLOCK", 30)


def read(lines, **keywords):
    Path("t.csv").write_text("\n".join(lines) + "\n", "utf-8")
    return read_table(Path("t.csv"), **keywords)


@given(
    st.lists(
        st.tuples(
            st.floats(-1e100, 1e100),
            st.sampled_from(["a", '"b, c; d"', '"two\nlines"', "#1", "é", '"5"" disc"']),
            st.sampled_from(["", "", "", "\n", "# 1 2\n"]),
        ),
        max_size=12,
    ),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), (" ", "."), ("|", ",")]),
)
def test_later_rows_read_back(rows, dialect):
    delimiter, decimal = dialect
    rows = [(0.5, "a", "")] * 30 + rows + [(0.5, "a", "")] * 11  # so that no few rows are set off
    lines = [
        above + delimiter.join([label, repr(x).replace(".", decimal), "7"])
        for x, label, above in rows
    ]
    table = read([delimiter.join("nxy"), *lines], columns="y,x")
    assert table.points.tolist() == [[7, x] for x, _, _ in rows]
    assert table.classes is None
    classes = read([delimiter.join("nxy"), *lines], classes="n").classes
    unquoted = {'"b, c; d"': "b, c; d", '"two\nlines"': "two lines", '"5"" disc"': '5" disc'}
    assert classes == tuple(unquoted.get(label, label) for _, label, _ in rows)


@given(st.integers(0, 10**25), st.integers(1, 40))
def test_floats_are_correctly_rounded(digits, exponent):
    points = read(["x,y", *[f"0.5,{digits}e-{exponent}"] * 30]).points
    assert set(points[:, 1]) == {float(Fraction(digits, 10**exponent))}


@pytest.mark.parametrize("position", [40, 41, 42, 43])
@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a;1,5;", r"row {}, column 3 \(y\): the value is missing"),
        ("a;1,5;nan", "row {}, column 3"),
        ("a;1e101;2", "row {}, column 2"),
        ("a;1.5;2", "row {}, column 2"),
        ("a;1,5;2;3", "row {} has 4 cells"),
        ('"a;1,5;2', "quotation mark in row {}"),
    ],
)
def test_a_late_fault_is_named(row, message, position):
    lines = ["n;x;y", *["a;1,5;2"] * 60]
    lines[position - 1] = row
    with pytest.raises(ClusteringError, match=message.format(position)):
        read(lines)


def test_a_late_cell_settles_or_questions_the_decimal_sign():
    lines = ["x;y", *["1;2"] * 60]
    assert read([*lines, "0,5;2"]).points[-1].tolist() == [0.5, 2]
    with pytest.raises(ClusteringError, match=r"1\.234 may have a decimal or a thousands sign"):
        read([*lines, "1.234;2"])


def test_the_last_row_is_shown_with_its_label():
    table = read(["n,x,y", *["a,1.5,2"] * 60, "écart,0.25,1"], columns="x,y")
    assert table.details == ["The last row used is row 62: écart, 0.25, 1"]


@pytest.mark.parametrize("delimiter", ",;\t| ")
@pytest.mark.parametrize(
    "label", ["North-TOTAL", "All", "s.d.", '"St Dev"', '"standard deviation"', '"2020, Mean"']
)
def test_a_label_is_seen_among_plain_rows(label, delimiter):
    rows = [["n", "x", "y"], *([f"p{i}", f"{i}.5", "1"] for i in range(60)), [label, "7.5", "3"]]
    with pytest.raises(ClusteringError, match=r"in row 62\. Remove each row that is a total"):
        read([delimiter.join(row) for row in rows])


@given(st.from_regex(summary_words.STATISTIC, fullmatch=True), st.sampled_from(",;\t| "))
def test_the_quick_look_misses_no_statistic(label, delimiter):
    assert summary_words.may_hold_a_label(delimiter.join(["a", "-1.5e3", label, "b"]))


@pytest.mark.parametrize("label", ["{}", "setosa", "small{}"])
def test_plain_rows_are_left_to_numpy_whatever_stands_beside_them(label, monkeypatch):
    split, genuine = [], text_blocks.cells.rows

    def watched(*arguments, **keywords):
        for row in genuine(*arguments, **keywords):
            split.append(row)
            yield row

    monkeypatch.setattr(text_blocks.cells, "rows", watched)
    table = read([",x,y", *(f"{label.format(i)},{i}.5,1" for i in range(3000))])
    assert table.details == [f"The last row used is row 3001: {label.format(2999)}, 2999.5, 1"]
    assert len(split) < 300


def test_a_late_comment_is_no_point_and_a_late_total_is_seen():
    lines = ["n,x,y", *["a,1.5,2"] * 60]
    assert len(read([*lines, "# b,1.5,2"]).points) == 60
    with pytest.raises(ClusteringError, match="'Total' in row 62"):
        read([*lines, "Total,90,120"])
    with pytest.raises(ClusteringError, match="'Min' and 'Max' in rows 62 and 63"):
        read([*lines, "Min,1.5,2", "Max,1.5,2"])
    with pytest.raises(ClusteringError, match="'Subtotal' in row 62"):
        read([*lines, "Subtotal,90,120", *lines[1:]])
    with pytest.raises(ClusteringError, match="sets row 63 off"):
        read([*lines, ",,", "b,1.5,2"])


@given(st.lists(st.tuples(st.sampled_from(["", "?", "7"]), st.sampled_from(["", "NA", "p", "q"]))))
def test_rows_and_classes_stay_aligned(tail):
    rows = list(enumerate([("7", "p"), ("7", "q")] * 15 + tail))
    lines = ["x,kind,y", *(f"{i}.5,{kind},{y}" for i, (y, kind) in rows)]
    table = read(lines, classes="kind", drop_incomplete=True)
    complete = [(i + 0.5, kind) for i, (y, kind) in rows if y == "7" and kind in ("p", "q")]
    assert list(zip(table.points[:, 0], table.classes, strict=True)) == complete
    assert f"rows 2 to {int(complete[-1][0]) + 2};" in table.summary
