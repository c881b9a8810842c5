"""One sheet of a workbook as text, so that its titles and labels are treated as in any table."""

import io
import math
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import Any, TextIO

import openpyxl  # type: ignore[import-untyped]
import pandas as pd

from coco_clustering.authoring.formulas import Cell, summing_cells
from coco_clustering.errors import unknown

DELIMITER = "\t"


def sheet_as_text(file: Path, wanted: str | None, notes: list[str]) -> tuple[TextIO, list[Cell]]:
    """The `wanted` sheet, or else the largest visible one; and its cells that sum up others."""
    with file.open("rb") as stream, pd.ExcelFile(stream) as workbook:
        every = [str(name) for name in workbook.sheet_names]
        if wanted is not None and wanted not in every:
            raise unknown(f"sheet of {file},", wanted, every)
        hidden = _hidden_sheets(workbook.book)
        names = [wanted] if wanted else [name for name in every if name not in hidden]
        summing = _summing_cells(file, workbook.book, names)
        sheets = {
            name: pd.read_excel(workbook, name, header=None, dtype=object, na_filter=False)
            for name in names
        }
    name = max(sheets, key=lambda name: sheets[name].size)
    filled = [name for name in sheets if sheets[name].size]
    advice = "Choose another with --sheet."
    if len(filled) > 1:
        notes.append(f"of the sheets {filled}, only the largest, {name!r}, is read. {advice}")
    if hidden and not wanted:
        notes.append(f"the sheet {name!r} is read, and not the hidden {hidden}. {advice}")
    text = sheets[name].map(_spelled).to_csv(sep=DELIMITER, header=False, index=False)
    return io.StringIO(text, newline=None), summing.get(name, [])


def _hidden_sheets(book: Any) -> list[str]:
    if isinstance(book, openpyxl.Workbook):
        return [sheet.title for sheet in book.worksheets if sheet.sheet_state != "visible"]
    return [sheet.name for sheet in book.sheets() if sheet.visibility]  # the older format, by xlrd


def _summing_cells(file: Path, results: Any, names: list[str]) -> dict[str, list[Cell]]:
    if not isinstance(results, openpyxl.Workbook):
        return {}  # xlrd, which reads the older format, gives no formulas
    with file.open("rb") as stream, closing(openpyxl.load_workbook(stream, read_only=True)) as book:
        return {name: summing_cells(book[name], results[name]) for name in names}


def _spelled(cell: object) -> object:
    """A number without a decimal sign: 1.5 becomes 15e-1.

    A numeric cell says nothing about the sign that was meant in a cell of text, such as 5,661.
    """
    if isinstance(cell, str):  # on one line, so that the text's lines are the sheet's rows
        return " ".join(cell.splitlines())
    if not isinstance(cell, float):
        return cell
    if not math.isfinite(cell):  # an error such as #N/A, which must not pass for an empty cell
        return repr(cell)
    is_negative, digits, exponent = Decimal(repr(cell)).as_tuple()
    return f"{'-' if is_negative else ''}{''.join(map(str, digits))}e{exponent}"
