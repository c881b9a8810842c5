"""Totals and statistics do not pass for points, in a sheet or in a text."""

import re
import zipfile
from pathlib import Path

import openpyxl
import pytest

import coco_clustering as cc
from coco_clustering.authoring.point_tables import read_table

HEAD = ["name", "x", "y"]
NORTH = [["a", 1.5, 2], ["b", 2.5, 7], ["c", 5, 3]]
SOUTH = [["d", 9, 4], ["e", 8.5, 1], ["f", 3.5, 1]]
TABLE = [HEAD, *NORTH, *SOUTH]  # in rows 1 to 7
MEAN, SD = ["Mean", 5, 3], ["SD", 3.1, 2.3]


def as_text(rows):
    Path("t.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return Path("t.csv")


def as_sheet(rows):
    """Every formula gets the stored result 4."""
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("draft.xlsx")
    with zipfile.ZipFile("draft.xlsx") as draft, zipfile.ZipFile("t.xlsx", "w") as saved:
        for member in draft.namelist():
            text = draft.read(member).decode()
            saved.writestr(member, re.sub(r"</f><v ?(/>|></v>)", "</f><v>4</v>", text))
    return Path("t.xlsx")


both_formats = pytest.mark.parametrize("save", [as_text, as_sheet])


@both_formats
@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*TABLE, [], MEAN, SD], "sets rows 9 and 10 off.*remove the empty row"),
        ([*TABLE, [], ["Min", 1.5, 1], ["Max", 9, 7]], "sets rows 9 and 10 off"),
        ([*TABLE, [], ["", 5, 3], [], [], ["moyenne", 3, 2]], "sets rows 9 and 12 off"),
        ([*TABLE, MEAN, SD], "rows 8 and 9 look like.*rename 'Mean' and 'SD'"),
        ([*TABLE, ["Min", 1.5, 1], ["Max.", 9, 7], ["Range", 7.5, 6]], "rows 8 and 9 look like"),
        ([HEAD, *NORTH, ["Subtotal", 9, 12], *SOUTH], "row 5 looks like"),
        ([HEAD, *NORTH, ["Sub-total:", 1, 1], *SOUTH, ["Sub-total:", 2, 2]], "rows 5 and 9"),
        ([HEAD, *NORTH, ["North Total", 9, 12], *SOUTH, ["South Total", 21, 6]], "rows 5 and 9"),
        ([HEAD, *NORTH, ["Mean", 3, 4], *SOUTH, ["Mean", 7, 2]], "rows 5 and 9"),
        ([HEAD, ["TOTAL", 30, 18], *NORTH, *SOUTH], "row 2 looks like"),
        ([*TABLE, ["Total", 30, 18], ["Source: a survey"]], "row 8 looks like"),
        ([*TABLE, ["Total", 30, 18], [], ["Source: a survey"], ["Notes"]], "row 8 looks like"),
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
@pytest.mark.parametrize("label", ["Max", "Total Energies"])
def test_a_label_that_may_be_a_name_is_noted(save, label):
    table = read_table(save([*TABLE, [label, 4, 4]]))
    assert f"row 8 is used as a point, though marked {label!r}" in "".join(table.notes)


@pytest.mark.parametrize(
    "formula",
    [
        "=SUM(B2:B4)",
        "=ROUND(STDEV($B$2:$B$4)/SQRT(3),2)",
        "=B2+B3+B4",
        "=AVERAGE(Sheet!B6:B8)",
        "=SUBTOTAL(109,Table1[x])",
    ],
)
def test_a_formula_that_sums_up_its_column_is_refused(formula):
    sheet = as_sheet([HEAD, ["on two\nlines", 1.5, 2], *NORTH[1:], ["g", formula, 2], *SOUTH])
    with pytest.raises(cc.ClusteringError, match=r"formulas in row 5 sum up.*by values"):
        read_table(sheet)
    assert len(read_table(sheet, columns="y").points) == 7


@pytest.mark.parametrize(
    "formula", ["=C8/SUM(C2:C8)", "=B7+1", "=SUM(Raw!B2:B4)", "=Table1[[#This Row],[y]]*2"]
)
def test_other_formulas_give_points(formula):
    assert read_table(as_sheet([*TABLE, ["g", formula, 2]])).points[-1].tolist() == [4, 2]


def test_a_column_whose_values_follow_from_each_other_is_no_summary():
    rows = [HEAD, *NORTH[:2], *(["g", f"=B{n - 2}+B{n - 1}", n] for n in range(4, 10))]
    assert len(read_table(as_sheet(rows)).points) == 8


@both_formats
def test_the_last_row_that_was_used_is_printed(save):
    lines, file = [], save([*TABLE, ["moyenne", 5.25, 3], ["Source: a survey"]])
    cc.new_suite(file, "s", k=2, drop_incomplete=True, time_limit=0, log=lines.append)
    assert "7 points in rows 2 to 8" in lines[0]
    assert "The last row used is row 8: moyenne, 5.25, 3" in lines
