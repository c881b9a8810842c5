from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coco_clustering import ClusteringError
from coco_clustering.problems import point_tables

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
        ("x;y\n1.234;2\n3.456;4\n", "--decimal"),
        ("x\n1,5\n2,25\n3,75\n", "--decimal"),
        ("0,1\n1.5,2.5\n3.5,4.5\n", "--header"),
        ("town,2019,2020\na,1,2\nb,3,4\n", "--header"),
        ("n,x\na,1\nb,2\nTotal,3\n", "row 4 looks like a total"),
        ('x,y,name\n1,2,a\n3,4,"c\n7,8,d\n9,10,e\n', "quotation mark in row 3"),
        ('n,x,y\na,1,2\n",3,4\n",5,6\nb,7,8\n', "quotation mark in row 3"),
        ("12,5 130,2\n11,5 140,2\n", "--decimal"),
        ("1 2\n# 999 999\n3 4\n5 6\n", "row 2 has 3 cells"),
        ("a,b,x,y\nc,d,NA,NA\nc,d,1,2\nc,d,3,4\n", r"row 2, column 3 \(x\)"),
        ("sample,1,2\na,1.5,2.5\nb,3.5,4.5\n", "--header"),
        ("", "no numbers"),
        ("x,y\n", "no numbers"),
        ("Größe,y\n1,2\n".encode("cp1252"), "UTF-8"),
        ("x,y\n1,2\n".encode("utf-16"), "UTF-8"),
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
    lines = [["a", "b", "c"]] * header + [
        [repr(v).replace(".", decimal) for v in p] for p in points
    ]
    assert read("\n".join(map(delimiter.join, lines))).points.tolist() == points


@given(st.text('0123456789.,;\t "\n-eNAx#', max_size=40))
def test_any_text_gives_points_or_a_clear_error(text):
    try:
        assert np.isfinite(read(text).points).all()
    except ClusteringError as error:
        assert "t.csv" in str(error)
