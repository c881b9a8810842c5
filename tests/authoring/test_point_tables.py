from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coco_clustering import ClusteringError
from coco_clustering.authoring import point_tables
from coco_clustering.authoring.questions import Question

POINTS = [[1.5, 2], [-3, 1250.25], [5, 0.5]]


def read(text, **keywords):
    Path("t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return point_tables.read_table(Path("t.csv"), **keywords)


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2\n-3,1250.25\n5,0.5",
        "\ufeffx,y\r\n1.5,2\r\n-3,1250.25\r\n5,0.5\r\n",
        "x;y\n1,5;2\n-3;1250,25\n5;0,5\n",
        "sep=;\nx;y;\n1,5;2;\n-3;1.250,25;\n;;\n5;0,5;\n",
        "x\ty\n1.5\t2\n\n-3\t1250.25\n5\t.5\n",
        "# x y\n  1.5   2\n -3 1.25025e3\n5 \t 0.5\n",
        "1,5 2\n-3 1250,25\n5 0,5\n",
        "Survey of 2024\n\nx, y\n1.5, 2\n−3, 1250.25\n+5, 0.5\n\n\n",
        "Survey,2024\nx,y\n1.5,2\n-3,1250.25\n5,0.5\n",
        'x,y\n"1.5","2"\n"-3","1,250.25"\n"5","0.5"\n',
        'x,y\n"1,5",2\n-3,"1250,25"\n5,"0,5"\n',
        'kind,x,y\n"a, b",1.5,2\nc d,-3,1250.25\n,5,0.5\n',
        ",x,y\n0,1.5,2\n1,-3,1250.25\n2,5,0.5\n",
        '"x" "y"\n"1" 1.5 2\n"2" -3 1250.25\n"3" 5 0.5\n',
        '"x" "y"\n"3" 1.5 2\n"7" -3 1250.25\n"8" 5 0.5\n',
        'Na,y,note\n1.5,2,"two\nlines"\n-3,1250.25,\n5,0.5,\n',
        "x,y\r1.5,2\r-3,1250.25\r5,0.5\r",
        '# 3 points\n1.5 2\n# 999 999\n-3 1250.25\n% a 5" disc\n5 0.5\n// end\n',
        "#made in 2024\n1.5,2\n-3,1250.25\n5,0.5\n",
        "#,x,y\n#1,1.5,2\n#ff0000,-3,1250.25\n#3,5,0.5\n",
        "3\n1.5 2\n-3 1250.25\n5 0.5\n",
        "3\n2\n1.5 2\n-3 1250.25\n5 0.5\n",
        "3 2\n1.5,2\n-3,1250.25\n5,0.5\n",
        "3 2\na 1.5 2\nb -3 1250.25\nc 5 0.5\n",
        ",0,1\n0,1.5,2\n1,-3,1250.25\n2,5,0.5\n",
        ",x,y\n0,1.5,2\n1,-3,1250.25\n0,5,0.5\n",
        ",0,1,\na,1.5,2,\nb,-3,1250.25,\nc,5,0.5,\n",
        "x,y,grade\n1.5,2,average\n-3,1250.25,good\n5,0.5,average\n",
    ],
)
def test_files_as_people_save_them(text):
    assert read(text).points.tolist() == POINTS


def test_what_was_used_and_left_out_is_said():
    table = read("My flowers\nx,species,y\n1.5,rose,2\n-3,lily,1250.25\n5,rose,0.5\n")
    assert table.summary == "t.csv: 3 points in rows 3 to 5; 2 column(s): x, y."
    assert "row 1 is taken as a title" in table.notes[0]
    assert "column 2 (species) holds text" in table.notes[1]


@pytest.mark.parametrize("columns", ["b,c", "2-3", "2,c", [2, 3], ["b", "c"]])
def test_columns_choose(columns):
    table = read("a,b,c\n,1.5,2\n7,-3,1250.25\nx,5,0.5\n", columns=columns)
    assert (table.points.tolist(), table.columns) == (POINTS, ("b", "c"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n3,\n5,6\n", r"row 3, column 2 \(y\): the value is missing"),
        ("x,y\n1,2\n3\n5,6\n", r"row 3, column 2 \(y\): the value is missing"),
        ("x,y\nNA,NA\n3,4\n5,6\n", r"row 2, column 1 \(x\): 'NA'"),
        ("nan,2\n3,4\n5,6\n", "row 1, column 1: 'nan'"),
        ("1,oops\n3,4\n5,6\n", "row 1, column 2: 'oops'"),
        ("x,y\n1,2\n3,inf\n5,6\n", "row 3, column 2"),
        ("x,y\n1,2\n3,1e999\n5,6\n", "row 3, column 2"),
        ("x,y\n1,2\n3,4 cm\n5,6\n", "row 3, column 2.*'4 cm'"),
        ("x,y\n1,2\n3,4,5\n5,6\n", "row 3 has 3 cells"),
        ("x,y\n1,2\nx,y\n5,6\n", "row 3, column 1"),
        ("x;y\n1,5;2,5\n3.25;4,5\n", "row 3, column 1"),
        ("x;y\n1.234;2\n3.456;4\n", "decimal=','"),
        ("x\n1,5\n2,25\n3,75\n", "decimal=','"),
        ("1,5\n2,05\n3,75\n", "decimal=','"),
        ("0,1\n1.5,2.5\n3.5,4.5\n", "header=True"),
        ("town,2019,2020\na,1,2\nb,3,4\n", "header=True"),
        ("n,x\na,1\nb,2\nTotal,3\n", "'Total' in row 4"),
        ('x,y,name\n1,2,a\n3,4,"c\n7,8,d\n9,10,e\n', "quotation mark in row 3"),
        ('n,x,y\na,1,2\n",3,4\n",5,6\nb,7,8\n', "quotation mark in row 3"),
        ("12,5 130,2\n11,5 140,2\n", "decimal=','"),
        ("a,b,x,y\nc,d,NA,NA\nc,d,1,2\nc,d,3,4\n", r"row 2, column 3 \(x\)"),
        ("sample,1,2\na,1.5,2.5\nb,3.5,4.5\n", "header=True"),
        ("", "no numbers"),
        ("x,y\n", "no numbers"),
        ("(1.5, 2, 3)\n(4, 5.5, 6)\n", "brackets"),
        ("[[1.5 2]\n [4 5.5]]\n", "brackets"),
        ("5\n1.5 2\n3.5 4\n5.5 6\n", "3 points do not fit the size above row 2"),
        ("1.5 2 3\n3.5\t4\n5.5\t6\n7.5\t8\n", "row 1"),
        ("#N/A,2\n3,4\n5,6\n", "row 1, column 1: '#N/A'"),
        ("x,y,n\n1,2,a\n3,4,b\n4,6,Sum\n", "'Sum' in row 4"),
        ("1,2\n3\0,4\n", "neither text nor"),
    ],
)
def test_faults_and_doubts_are_refused_by_name(text, message):
    with pytest.raises(ClusteringError, match=message):
        read(text)


def test_options_settle_doubts():
    assert read("x\n1,5\n2,25\n", decimal=",").points.tolist() == [[1.5], [2.25]]
    assert read("x;y\n1.234;2\n3.456;4\n", decimal=",").points[0, 0] == 1234
    assert read("x;y\n1.234;2\n3.456;4\n", decimal=".").points[0, 0] == 1.234
    assert len(read("0,1\n1.5,2.5\n3.5,4.5\n", header=True).points) == 2
    assert len(read("0,1\n1.5,2.5\n3.5,4.5\n", header=False).points) == 3


@pytest.mark.parametrize("top", ["4 2", "2 4", "# my data\n4 2"])
def test_a_line_that_gives_the_size_is_no_point(top):
    table = read(f"{top}\n.1 .2\n.3 .4\n.5 .6\n.7 .8\n")
    assert table.points.tolist() == [[0.1, 0.2], [0.3, 0.4], [0.5, 0.6], [0.7, 0.8]]
    assert "gives the table's size" in table.notes[-1]


@pytest.mark.parametrize(
    "text",
    [
        "0,1\n10,20\n30,10\n20,40\n",
        "3 2\n10 20\n30 10\n20 40\n",
        "3 7\n.1 .2\n.3 .1\n.2 .4\n",
        "name,450.5,451.5\na,1,2\nb,3,4\nc,5,6\n",
        "# my data\n0 1\n.1 .2\n.3 .1\n.2 .4\n",
        "9 9\n.1 .2\n.3 .4\n.5 .6\n",
        "my data\n3 2\n.1 .2\n.3 .4\n.5 .6\n",
    ],
)
def test_either_answer_about_the_first_row_works(text):
    with pytest.raises(ClusteringError, match=r"(?s)header=True.*header=False"):
        read(text)
    assert read(text, header=True).points.shape == (3, 2)
    assert read(text, header=False).points.shape == (4, 2)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("1,5\n7,25\n3,75\n", "is read as two"),
        ("1.5 2\n# 9 9\n3 4\n", "1 comment line(s) are left out, from row 2"),
    ],
)
def test_a_doubt_is_noted(text, note):
    assert note in "".join(read(text).notes)


def test_a_size_that_is_called_a_header_names_no_column():
    table = read("3 2\n10 20\n30 10\n20 40\n", header=True)
    assert table.columns == ("column 1", "column 2") and "no header" not in table.summary
    assert read("2019 2020\n10 20\n30 10\n", header=True).columns == ("2019", "2020")


@pytest.mark.parametrize("gap", ["", "?", "NA", "nan", "#N/A"])
@pytest.mark.parametrize("top", ["", "x,y\n", "5\n"])
def test_incomplete_rows_are_dropped_on_request_and_counted(top, gap):
    table = read(f"{top}1.5,2\n7,{gap}\n-3,1250.25\n5,0.5\n{gap},7\n", drop_incomplete=True)
    assert table.points.tolist() == POINTS and "2 of 5 rows are left out" in "".join(table.notes)


def test_only_gaps_in_the_used_columns_are_dropped():
    assert len(read("x,y,z\n1,2,?\n3,4,5\n", columns="x,y", drop_incomplete=True).points) == 2
    masked = np.ma.masked_less(POINTS, 0)
    assert len(point_tables.from_array(masked, "a", drop_incomplete=True).points) == 2
    for text, message in [
        ("x,y\n1,2\n3,4 cm\n5,6\n", "'4 cm'"),
        ("x,y\n1,2\n3,inf\n5,6\n", "'inf'"),
        ("x,y\n1,?\n3,?\n", r"every row has a missing value: 2 in column 2 \(y\)"),
    ]:
        with pytest.raises(ClusteringError, match=message):
            read(text, drop_incomplete=True)


def test_a_plain_table_needs_no_note():
    assert read("x,y\n0,0\n0,1\n1,0\n10,10\n10,11\n11,10\n").notes == []
    assert read("id,x\n1,.5\n2,.7\n3,.2\n", columns="id,x").notes == []


def test_a_name_that_is_another_columns_number_is_refused():
    text = ",0,1\n0,1.5,2\n1,-3,1250.25\n2,5,0.5\n"
    with pytest.raises(ClusteringError, match="'1' fits several columns"):
        read(text, columns="1,2")
    assert read(text, columns="2-3").points.tolist() == POINTS


def test_names_stay_text():
    assert read("NA,True,=A1,007x\n1.5,2,3,4\n").columns == ("NA", "True", "=A1", "007x")


def test_arrays_are_copied_and_masks_count_as_gaps():
    given = np.array(POINTS)
    assert not np.shares_memory(point_tables.from_array(given, "a").points, given)
    with pytest.raises(ClusteringError, match="row 2, column 1"):
        point_tables.from_array(np.ma.masked_less(given, 0), "a")
    frame = pd.DataFrame(POINTS, columns=["x", "y"]).assign(kind="rose")
    assert point_tables.from_array(frame, "a", "x,y").points.tolist() == POINTS


def test_npy():
    np.save("t.npy", np.asfortranarray(POINTS).astype(">f4"))
    assert point_tables.read_table(Path("t.npy")).points.tolist() == POINTS
    np.save("t.npy", [[1, 2], [3, np.nan]])
    with pytest.raises(ClusteringError, match="row 2, column 2"):
        point_tables.read_table(Path("t.npy"))


def test_limits():
    assert len(point_tables.from_array(np.zeros((10**6, 2)), "a").points) == 10**6
    with pytest.raises(ClusteringError, match="5,000,000 points"):
        read("1\n" * 5_100_000)
    with pytest.raises(ClusteringError, match="1,000 columns"):
        point_tables.from_array(np.zeros((3, 1001)), "a")


@given(
    st.lists(st.lists(st.floats(-1e9, 1e9), min_size=3, max_size=3), min_size=2, max_size=6),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), (" ", ".")]),
    st.booleans(),
)
def test_written_numbers_read_back(points, dialect, header):
    delimiter, decimal = dialect
    lines = [["a", "b", "c"]] if header else []
    lines += [[repr(v).replace(".", decimal) for v in p] for p in points]
    assert read("\n".join(map(delimiter.join, lines))).points.tolist() == points


@given(st.text('0123456789.,;\t "\n-eNAx#', max_size=40))
def test_any_text_gives_points_or_a_clear_error(text):
    try:
        assert np.isfinite(read(text).points).all()
    except ClusteringError as error:
        assert "t.csv" in str(error)
        # It is a question or a refusal, and not an accident.
        assert isinstance(error, Question) or type(error.__cause__) is ValueError
