"""Tables as courses and offices have them: each is read rightly, or gets a question."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT

import coco_clustering as cc
from coco_clustering.authoring.point_tables import from_array, read_table
from coco_clustering.authoring.questions import Question

POINTS = [[0.1, 0.2], [0.3, 0.1], [0.2, 0.4], [0.9, 0.8], [0.8, 0.9], [0.7, 0.95]]


def table(text):
    Path("a.csv").write_text(text, encoding="utf-8")
    return Path("a.csv")


def with_a_column(name, cells):
    rows = (f'{x},{y},"{cell}"\n' for (x, y), cell in zip(POINTS, cells, strict=True))
    return table(f'x,y,"{name}"\n{"".join(rows)}')


def answers(file):
    """The points under each answer to the question that the file gets."""
    with pytest.raises(Question) as question:
        read_table(file)
    return [read_table(file, **each.settings).points.tolist() for each in question.value.answers]


@pytest.mark.parametrize(
    "name",
    ["ID#", "#ID", "(id)", "Customer-ID", "ID number", "userId", "S.No", "CUSTOMERID", "ID1"],
)
def test_an_identifier_is_known_by_its_words(name):
    assert answers(with_a_column(name, [1, 2, 4, 5, 7, 8]))[0] == POINTS


@pytest.mark.parametrize("name", ["acid", "Width#", "idle time"])
def test_other_names_are_coordinates(name):
    assert read_table(with_a_column(name, [1, 2, 4, 5, 7, 8])).points.shape == (6, 3)


@pytest.mark.parametrize("above", ["", "x\ty\n", "Seeds of wheat, measured\n"])
def test_tabs_that_are_doubled_or_are_spaces(above):
    text = "0.1\t0.2\n0.3\t\t0.1\n0.2\t0.4\n0.9    0.8\n0.8\t0.9\n0.7\t0.95\n"
    assert read_table(table(above + text)).points.tolist() == POINTS


def test_two_tabs_around_a_missing_value_do_not_shift_a_row():
    for text in (
        "1.5\t2.5\t3.5\n4.5\t\t6.5\n7.5\t8.5\t9.5\n",
        "1.5\t\t3.5\n\t5.5\t6.5\n7.5\t8.5\t\n",
    ):
        with pytest.raises(cc.ClusteringError, match="missing"):
            read_table(table(text))


def test_a_stray_tab_does_not_split_a_label_or_a_number():
    for first in ("Site 7", "12 300.5"):
        rows = [f"{first}\t{x}\t{y}" for x, y in POINTS]
        points = read_table(table("\n".join([*rows[:-1], rows[-1] + "\t"])), columns="2-3").points
        assert points.tolist() == POINTS


def test_several_sheets_with_a_table_are_a_question_and_remarks_are_none():
    def workbook(**sheets):
        with pd.ExcelWriter("a.xlsx") as writer:
            for name, rows in sheets.items():
                pd.DataFrame(rows).to_excel(writer, sheet_name=name, header=False, index=False)
        return Path("a.xlsx")

    raw = [*POINTS, [0.55, 0.25]]
    assert answers(workbook(Data=POINTS, Raw=raw)) == [POINTS, raw]
    remarks = [["Year", 2020], *[["A remark", "on the data"]] * 20]
    assert read_table(workbook(Notes=remarks, Data=POINTS)).points.tolist() == POINTS


@pytest.mark.parametrize("form", ["{}%", "{} %", "${:,}", "{} €", "{} kg"])
def test_numbers_with_a_unit_are_a_question(form):
    values = [1234.5, 2.5, 7.25, 1.0, 0.5, 3.0]
    file = with_a_column("z", map(form.format, values))
    assert answers(file) == [np.column_stack([POINTS, values]).tolist(), POINTS]
    with pytest.raises(Question, match="Convert them"):
        from_array(pd.read_csv(file), "frame")


@pytest.mark.parametrize("form", ["Town {}", "{}a", "A{}"])
def test_labels_with_numbers_are_text(form):
    assert read_table(with_a_column("z", map(form.format, range(6)))).points.tolist() == POINTS


@pytest.mark.parametrize("empty", [1200, 9000])
def test_a_column_whose_numbers_begin_late_is_a_question(empty):
    points = np.random.default_rng(1).random((empty + 5, 3)).round(6)
    frame = pd.DataFrame(points, columns=["a", "b", "c"])
    frame.loc[: empty - 1, "b"] = np.nan
    file = table(frame.to_csv(index=False))
    assert answers(file) == [points[:, ::2].tolist(), points[empty:].tolist()]
    with pytest.raises(Question) as question:
        read_table(file)
    assert "--columns 1-3 --drop-incomplete" in question.value.for_command_line()


@pytest.mark.parametrize("classes", [None, "season"])
def test_summer_is_no_total(classes):
    frame = pd.DataFrame(np.random.default_rng(1).random((12, 2)), columns=["x", "y"])
    frame["season"] = ["Spr", "Sum", "Aut", "Win"] * 3
    assert len(read_table(table(frame.to_csv(index=False)), classes=classes).points) == 12


def test_sums_of_groups_are_still_refused():
    with pytest.raises(cc.ClusteringError, match="'Sum' in rows 4 and 7"):
        read_table(table("g,x,y\na,1,2\na,2,4\nSum,3,6\nb,5,1\nb,4,3\nSum,9,4\nc,2,2\n"))


@pytest.mark.parametrize("digits", [3, 15])
@pytest.mark.parametrize("divisor", [0, 1])
@pytest.mark.parametrize("statistic", [np.std, np.var])
def test_a_last_row_of_deviations_is_no_point(statistic, divisor, digits):
    text = (ROOT / "data/iris.csv").read_text()
    iris = np.loadtxt(ROOT / "data/iris.csv", delimiter=",", skiprows=1)
    row = ",".join(f"{value:.{digits}g}" for value in statistic(iris, axis=0, ddof=divisor))
    with pytest.raises(cc.ClusteringError, match=r"row 152 are .* the spread"):
        read_table(table(f"{text}{row}\n"))
