import bz2
import gzip
import lzma
import re
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import scipy.io
import scipy.sparse

from coco_clustering import ClusteringError
from coco_clustering.authoring import limits, point_tables

POINTS = [[1.5, 2], [-3, 1250.25], [5, 0.5]]
CSV = b"x,y\n1.5,2\n-3,1250.25\n5,0.5\n"
TSP = "NAME : t\nDIMENSION : 3\nNODE_COORD_SECTION\n1 1.5 2\n2 -3 1.25025e+03\n3 5 0.5\n"
ARFF = "% 3\n@RELATION r\n@attribute x real\n@attribute c {0,1}\n@attribute y numeric\n@data\n"


def read(name, content=None, **keywords):
    if content is not None:
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return point_tables.read_table(Path(name), **keywords)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("t.xlsx")
    return "t.xlsx"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-be", "utf-32"])
def test_encodings(encoding):
    table = read("t.txt", "Größe;Höhe\r\n1,5;2\r\n-3;1\xa0250,25\r\n5;0,5\r\n".encode(encoding))
    assert (table.points.tolist(), table.columns) == (POINTS, ("Größe", "Höhe"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_letters_far_down_a_file_are_kept(encoding):
    rows = ["x,y,kind", *["1.5,2.5,Smith"] * 20_000, "3.5,1,Müller", "4.5,7,Möller"]
    table = read("t.csv", "\n".join(rows).encode(encoding), classes="kind")
    assert table.classes[-2:] == ("Müller", "Möller")


def test_no_character_is_replaced():
    with pytest.raises(ClusteringError, match="Save it as UTF-8"):
        read("t.csv", CSV.replace(b"x", b"\x81x"))  # a byte that Windows-1252 does not have
    np.savez("t.npz", X=POINTS, y=[b"M\xfcller", b"M\xf6ller", b"M\xf6ller"])
    with pytest.raises(ClusteringError, match="Save it as UTF-8"):
        read("t.npz", classes="y")


def test_a_header_that_starts_as_an_image_does():
    assert read("t.csv", CSV.replace(b"x", b"BMI")).columns == ("BMI", "y")


@pytest.mark.parametrize(("suffix", "packer"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_text(suffix, packer):
    assert read(f"t.csv.{suffix}", packer.compress(CSV)).points.tolist() == POINTS


def test_a_zip_must_hold_one_file():
    with zipfile.ZipFile("t.zip", "w") as archive:
        for extra in ("data/", "__MACOSX/data/._a.csv", "data/.DS_Store"):
            archive.writestr(extra, "")
        archive.writestr("data/a.csv", CSV)
    assert read("t.zip").points.tolist() == POINTS
    with zipfile.ZipFile("t.zip", "a") as archive:
        archive.writestr("b.csv", CSV)
    with pytest.raises(ClusteringError, match=r"b\.csv"):
        read("t.zip")


def test_too_much_is_refused_before_it_is_parsed(monkeypatch):
    with pytest.raises(ClusteringError, match="5,000,000 points"):
        read("t.gz", gzip.compress(b"x\n" * 5_100_000))
    with pytest.raises(ClusteringError, match="longer than 1 MB"):
        read("t.gz", gzip.compress(b"1," * 2**20))
    with pytest.raises(ClusteringError, match="50,000,000 values"):
        read("t.csv", (b"1.5," * 99 + b"2\n") * 300 + b"x\n" * 600_000)
    monkeypatch.setitem(limits._MOST, "bytes", 10_000)
    Path("t.gz").write_bytes(gzip.compress(b"1,2\n" * 3000))
    np.savez_compressed("t.npz", np.zeros((3000, 2)))
    scipy.io.savemat("t.mat", {"X": np.zeros((3000, 2))}, do_compression=True)
    for name in ("t.gz", "t.npz", "t.mat"):
        with pytest.raises(ClusteringError, match="10,000 bytes"):
            read(name)


def test_a_workbook():
    rows = [["Survey"], [], ["kind", "x", "y"], *(["rose", *point] for point in POINTS)]
    table = read(workbook(about=[["Flowers", 2024]], data=rows))
    assert table.points.tolist() == POINTS
    assert "rows 4 to 6" in table.summary and "only 'data' holds a table" in table.notes[0]
    with pytest.raises(ClusteringError, match=r"row 2, column 1"):
        read(workbook(data=[[1.5, 2], ["#N/A", "#N/A"], [3, 4]]))


def test_the_decimal_sign_applies_only_to_a_workbooks_text():
    name = workbook(data=[["x", "y"], [1.234, "0,5"], [5.678, "0,25"]])
    assert read(name, decimal=",").points.tolist() == [[1.234, 0.5], [5.678, 0.25]]


def test_a_numeric_cell_does_not_settle_the_decimal_sign():
    name = workbook(data=[["x", "y", "z"], [1.5, 1e-7, "5,661"], [-2.25, 1e22, "7,020"]])
    with pytest.raises(ClusteringError, match="5,661 may have a decimal or a thousands sign"):
        read(name)
    assert read(name, decimal=",").points.tolist() == [[1.5, 1e-7, 5.661], [-2.25, 1e22, 7.02]]
    assert read(name, decimal=".").points[:, 2].tolist() == [5661, 7020]


def test_formulas_need_their_results():
    name = workbook(data=[["x", "y"], *POINTS[:2], ["=A2+3.5", "=B2/4"], ['=""']])
    with pytest.raises(ClusteringError, match="cell A4 of the sheet 'data' holds a formula"):
        read(name, drop_incomplete=True)
    results = {"A2+3.5": "<v>5</v>", "B2/4": "<v>0.5</v>", '""': "<v></v>"}
    with zipfile.ZipFile(name) as written, zipfile.ZipFile("saved.xlsx", "w") as saved:
        for member in written.namelist():  # as a spreadsheet program saves it
            text = written.read(member).decode().replace('<c r="A5"', '<c r="A5" t="str"')
            text = re.sub(
                r"<f>(.*?)</f><v ?(/>|></v>)", lambda m: f"<f>{m[1]}</f>{results[m[1]]}", text
            )
            saved.writestr(member, text)
    assert read("saved.xlsx").points.tolist() == POINTS


@pytest.mark.parametrize("formula", ["=SUM(A2:#REF!)", "=1+1"])
def test_the_formulas_of_another_sheet_do_not_matter(formula):
    assert read(workbook(data=POINTS, notes=[[formula]])).points.tolist() == POINTS


def test_a_hidden_sheet_is_read_only_on_request():
    book = openpyxl.load_workbook(workbook(shown=POINTS, old=POINTS * 2))
    book["old"].sheet_state = "hidden"
    book.save("t.xlsx")
    table = read("t.xlsx")
    assert table.points.tolist() == POINTS and "--sheet" in table.notes[0]
    assert read("t.xlsx", sheet="old").points.tolist() == POINTS * 2
    with pytest.raises(ClusteringError, match="Did you mean 'shown'"):
        read("t.xlsx", sheet="Shown")


def test_octaves_text():
    def matrix(name):
        head = f"# name: {name}\n# type: matrix\n# rows: 3\n# columns: 2\n"
        return head + " 1.5 2\n -3 1250.25\n 5 0.5\n\n\n"

    assert read("t.txt", "# Created by Octave 8\n" + matrix("X")).points.tolist() == POINTS
    with pytest.raises(ClusteringError, match="'train', 'test'"):
        read("t.txt", matrix("train") + matrix("test"))


@pytest.mark.parametrize("name", ["t.xls", "t.mat"])
def test_text_under_a_binary_formats_name(name):
    assert read(name, CSV).points.tolist() == POINTS


@pytest.mark.parametrize("name", ["t.npz", "t.mat"])
def test_named_arrays(name):
    save = scipy.io.savemat if name == "t.mat" else lambda name, arrays: np.savez(name, **arrays)
    save(name, {"y": [0, 1, 1], "X": POINTS})
    table = read(name)
    assert table.points.tolist() == POINTS
    (note,) = table.notes
    assert note.startswith(f"{name}: the array 'y' is left out.") and "--classes" in note
    save(name, {"train": POINTS, "test": POINTS})
    with pytest.raises(ClusteringError, match="'train', 'test'"):
        read(name)


def test_matlabs_sparse_matrices_and_hdf5():
    scipy.io.savemat("t.mat", {"X": scipy.sparse.csc_matrix(POINTS)})
    assert read("t.mat").points.tolist() == POINTS
    with pytest.raises(ClusteringError, match="-v7"):
        read("t.mat", b"MATLAB 7.3 MAT-file".ljust(128, b"\0"))


def test_tsplib():
    for ending in ("", "EOF\n", "DEMAND_SECTION\n1 0\n2 7\n3 9\nEOF\n"):
        assert read("t.tsp", TSP + ending).points.tolist() == POINTS
    assert read("t.tsp", columns="2-3").points.tolist() == POINTS
    assert "latitudes" in read("t.tsp", "EDGE_WEIGHT_TYPE: GEO\n" + TSP).notes[0]
    with pytest.raises(ClusteringError, match="4 nodes"):
        read("t.tsp", TSP + "4 1 1\n")
    with pytest.raises(ClusteringError, match="no NODE_COORD_SECTION"):
        read("t.tsp", "DIMENSION: 2\nEDGE_WEIGHT_SECTION\n0 7\n7 0\nEOF\n")


def test_arff():
    table = read("t.arff", ARFF + "1.5,0,2\n-3,1,1250.25\n5,1,0.5\n")
    assert (table.points.tolist(), table.columns) == (POINTS, ("x", "y"))
    assert "'c' holds labels" in table.notes[0]
    with pytest.raises(ClusteringError, match=r"row 2, column 3 \(y\)"):
        read("t.arff", ARFF + "1.5,0,2\n-3,1,?\n")


def test_arff_as_weka_and_keel_write_it():
    head = "@relation r\n@attribute 'the x' real [-3, 5]\n@attribute c{a,'b, c'}\n"
    head += "@attribute y integer[0,9]\n@inputs x, y\n@data\n"
    table = read("t.arff", head + "1.5,a,2\n% note\n-3, 'b, c' ,1250.25\n5,'é\\'s',0.5,{2}\n")
    assert (table.points.tolist(), table.columns) == (POINTS, ("the x", "y"))
    for row, message in [("{0 1.5}", "sparse"), ("1,a", "2 values"), ("1,a,b", "text in a")]:
        with pytest.raises(ClusteringError, match=f"row 2 of its data.*{message}"):
            read("t.arff", f"{head}1.5,a,2\n{row}\n")


@pytest.mark.parametrize("name", ["t.xlsx", "t.npz", "t.npy", "t.mat", "t.gz", "t.zip"])
def test_a_damaged_file_is_named(name):
    with pytest.raises(ClusteringError, match=f"Cannot use {name}"):
        read(name, b"\1\0\2\3" * 50)


def test_a_name_like_an_address_is_a_local_file():
    Path("file:").mkdir()
    assert read("file:/t.csv", CSV).points.tolist() == POINTS


def test_running_out_of_memory_is_a_clear_error(monkeypatch):
    def exhausted(*arguments):
        raise MemoryError

    monkeypatch.setattr(point_tables, "read_text", exhausted)
    with pytest.raises(ClusteringError, match=r"t\.csv: it does not fit in memory"):
        read("t.csv", CSV)
