"""Totals and statistics do not pass for points, in a sheet or in a text."""

import re
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import coco_clustering as cc
from coco_clustering.authoring.point_tables import from_array, read_table

HEAD = ["name", "x", "y"]
NORTH = [["a", 1.5, 2], ["b", 2.5, 7], ["c", 5, 3]]
SOUTH = [["d", 9, 4], ["e", 8.5, 1], ["f", 3.5, 1]]
TABLE = [HEAD, *NORTH, *SOUTH]  # in rows 1 to 7
MEAN, SD = ["Mean", 5, 3], ["SD", 3.1, 2.3]


def as_text(rows):
    Path("t.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return Path("t.csv")


def as_sheet(rows, result=0):
    """Every formula gets this stored result."""
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("draft.xlsx")
    with zipfile.ZipFile("draft.xlsx") as draft, zipfile.ZipFile("t.xlsx", "w") as saved:
        for member in draft.namelist():
            text = draft.read(member).decode()
            saved.writestr(member, re.sub(r"</f><v ?(/>|></v>)", f"</f><v>{result}</v>", text))
    return Path("t.xlsx")


both_formats = pytest.mark.parametrize("save", [as_text, as_sheet])


@both_formats
@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*TABLE, [], MEAN, SD], "sets rows 9 and 10 off.*remove the empty row"),
        ([*TABLE, [], ["Min", 1.5, 1], ["Max", 9, 7]], "sets rows 9 and 10 off"),
        ([*TABLE, [], ["", 5, 3], [], [], ["moyenne", 3, 2]], "sets rows 9 and 12 off"),
        ([*TABLE, MEAN, SD], "rows 8 and 9.*rename 'Mean' and 'SD'"),
        ([*TABLE, ["Min", 1.5, 1], ["Max.", 9, 7], ["Range", 7.5, 6]], "in rows 8 and 9"),
        ([HEAD, *NORTH, ["Subtotal", 9, 12], *SOUTH], "in row 5"),
        ([HEAD, *NORTH, ["Sub-total:", 1, 1], *SOUTH, ["Sub-total:", 2, 2]], "rows 5 and 9"),
        ([HEAD, *NORTH, ["North Total", 9, 12], *SOUTH, ["South Total", 21, 6]], "rows 5 and 9"),
        ([HEAD, *NORTH, ["Mean", 3, 4], *SOUTH, ["Mean", 7, 2]], "rows 5 and 9"),
        ([*TABLE, ["All", 5.1, 3.2]], "'All' in row 8"),  # pandas' is the mean of the raw data
        ([*TABLE, ["Max", 4, 4]], "'Max' in row 8"),
        ([HEAD, ["Total population", 31, 19], *NORTH, *SOUTH], "in row 2"),
        ([*TABLE, ["Somme", 30, 18]], "values in row 8 are the sum, the mean or the spread"),
        ([*TABLE, ["g", 12, 10], ["", 6, 4], ["écart", 3.8, 3.4]], "values in row 9"),
        ([*TABLE[:-1], ["moyenne", 5.3, 3.4]], "values in row 7"),
        ([*TABLE, ["g", 12, ""], ["Somme", 42, 18]], "values in row 9"),
        ([HEAD, ["TOTAL", 30, 18], *NORTH, *SOUTH], "in row 2"),
        ([*TABLE, ["Total", 30, 18], ["Source: a survey"]], "in row 8"),
        ([*TABLE, ["Total", 30, 18], [], ["Source: a survey"], ["Notes"]], "in row 8"),
    ],
)
def test_summary_rows_are_refused_with_their_numbers(save, rows, message):
    with pytest.raises(cc.ClusteringError, match=message):
        read_table(save(rows), drop_incomplete=True)


@both_formats
@pytest.mark.parametrize(
    "rows",
    [
        [HEAD, [], *NORTH, [], *SOUTH, [], []],
        [each for row in TABLE for each in (row, [])],
        [*TABLE, [], ["Source: a survey"]],
        [*TABLE, [], ["Total", 30, ""]],
        [*TABLE[:-1], ["# the last one"], TABLE[-1]],
    ],
)
def test_points_are_not_taken_for_a_summary(save, rows):
    table = read_table(save(rows), drop_incomplete=True)
    assert table.points.tolist() == [row[1:] for row in TABLE[1:]]


def test_an_empty_line_inside_a_cell_sets_nothing_off():
    assert len(read_table(as_text([*TABLE, ['"two\n\nparts"', 1, 2]])).points) == 7


@both_formats
@pytest.mark.parametrize("label", ["Max", "SD", "Total Energies"])
def test_a_label_among_the_points_may_be_a_name(save, label):
    table = read_table(save([HEAD, *NORTH, [label, 4, 4], *SOUTH]))
    assert len(table.points) == 7


@pytest.mark.parametrize(
    "formula", ["=sum(b2:b7)", "=B2+B3+B4+B5+B6+B7", "=SUBTOTAL(109,Table1[x])"]
)
def test_a_formula_counts_by_its_result(formula):
    sheet = [HEAD, *NORTH, *SOUTH, ["g", formula, 18]]
    with pytest.raises(cc.ClusteringError, match="values in row 8 are the sum"):
        read_table(as_sheet(sheet, result=30))
    assert read_table(as_sheet(sheet, result=4)).points[-1].tolist() == [4, 18]


@both_formats
def test_the_way_to_keep_a_row_works(save):
    with pytest.raises(cc.ClusteringError) as refusal:
        read_table(save([*TABLE, [], ["Total", 30, 18]]))
    remedy = "remove the empty row, rename 'Total' and move row 9 above the other points."
    assert str(refusal.value).endswith(remedy)
    assert len(read_table(save([HEAD, ["g", 30, 18], *NORTH, *SOUTH])).points) == 7


def test_a_frames_summary_is_seen_and_an_array_is_taken_as_it_is():
    frame = pd.DataFrame(TABLE[1:], columns=HEAD).assign(name=list("aabcde"))
    pivot = frame.pivot_table(index="name", margins=True)
    for summed in (
        pivot,
        pivot.reset_index(),
        pivot.iloc[[0, 1, 2, 3, 4]].T.assign(s=[28, 13.5]).T,
    ):
        with pytest.raises(cc.ClusteringError, match=r"row 6.*as \.iloc\[:-1\] does"):
            from_array(summed, "a")
        assert from_array(summed.iloc[:-1], "a").points[:, 0].tolist() == [2, 5, 9, 8.5, 3.5]
    assert len(from_array(pivot.to_numpy(), "a").points) == 6


@given(
    st.integers(0, 10**6),
    st.integers(5, 300),
    st.sampled_from([np.sum, np.mean]),
    st.integers(3, 17),
)
def test_any_sum_or_mean_to_three_digits_is_seen(seed, rows, statistic, digits):
    rng = np.random.default_rng(seed)
    points = rng.normal(rng.normal(size=3), size=(rows, 3)) * [1e-3, 1, 1e5]
    last = [float(f"{value:.{digits}g}") for value in statistic(points, axis=0)]
    assert len(from_array(pd.DataFrame(points), "a").points) == rows
    with pytest.raises(cc.ClusteringError, match=f"values in row {rows + 1} are"):
        from_array(pd.DataFrame([*points, last]), "a")


@pytest.mark.parametrize(
    "points",
    [
        [[0, 0], [0, 1], [1, 0], [1, 1]],
        [[0, 0], [0, 20], [20, 0], [20, 20], [10, 10]],
        [[0], [1], [10], [11]],
        np.linspace(0, 1, 10)[:, None].tolist(),
        [[169], [170], [171], [168], [172], [170]],
        (np.random.default_rng(0).normal([48.137, 11.575], 0.01, (40, 2)).round(4)).tolist(),
    ],
)
def test_points_that_add_up_by_chance_are_points(points):
    assert read_table(as_text([["x", "y"][: len(points[0])], *points])).points.tolist() == points


@both_formats
def test_the_last_row_that_was_used_is_printed(save):
    lines, file = [], save([*TABLE, ["moyenne", 5.25, 3], ["Source: a survey"]])
    cc.new_suite(file, "s", k=2, drop_incomplete=True, time_limit=0, log=lines.append)
    assert "7 points in rows 2 to 8" in lines[0]
    assert "The last row used is row 8: moyenne, 5.25, 3" in lines


@pytest.mark.parametrize("save", [as_text, as_sheet])
def test_a_subtotal_is_found_in_an_unused_column_of_numbers(save):
    north = [["North", 2000 + i, *row[1:]] for i, row in enumerate(NORTH)]
    south = [["South", 2000 + i, *row[1:]] for i, row in enumerate(SOUTH)]
    rows = [["region", "year", "x", "y"], *north, ["North", "Total", 9, 12], *south]
    with pytest.raises(cc.ClusteringError, match="it has 'Total' in row 5"):
        read_table(save(rows), columns="x,y")


def test_labels_are_read_alike_in_every_part_of_a_long_file():
    points = np.random.default_rng(0).random((6000, 2)).tolist()
    lines = ["x, y, class", *(f'{x}, {y}, "{"ab"[i % 2]}"' for i, (x, y) in enumerate(points))]
    Path("t.csv").write_text("\n".join(lines))
    assert read_table(Path("t.csv"), classes="class").classes == ("a", "b") * 3000
    lines[4000] = '1.5, 2.5, "Total"'
    Path("t.csv").write_text("\n".join(lines))
    with pytest.raises(cc.ClusteringError, match="it has 'Total' in row 4001"):
        read_table(Path("t.csv"))
