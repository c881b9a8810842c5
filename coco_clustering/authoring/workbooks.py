"""One sheet of a workbook as text, so that its titles and labels are treated as in any table."""

import io
import math
from contextlib import closing
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import openpyxl  # type: ignore[import-untyped]
import pandas as pd

from coco_clustering.authoring.cells import is_number, unit_of
from coco_clustering.authoring.questions import Answer, Question
from coco_clustering.errors import unknown

DELIMITER = "\t"


def sheet_as_text(file: Path, wanted: str | None, notes: list[str]) -> TextIO:
    """The `wanted` sheet, or else the only visible one that holds a table."""
    with file.open("rb") as stream, pd.ExcelFile(stream) as workbook:
        every = [str(name) for name in workbook.sheet_names]
        if wanted is not None and wanted not in every:
            raise unknown(f"sheet of {file},", wanted, every)
        hidden = _hidden_sheets(workbook.book)
        names = [wanted] if wanted else [name for name in every if name not in hidden]
        sheets = {
            name: pd.read_excel(workbook, name, header=None, dtype=object, na_filter=False)
            for name in names
        }
        tables = [name for name in sheets if _holds_a_table(sheets[name])]
        if len(tables) > 1:
            answers = [Answer(f"To read {name!r}", {"sheet": name}) for name in tables]
            raise Question(f"{len(tables)} of its sheets hold a table", answers)
        name = tables[0] if tables else max(sheets, key=lambda name: sheets[name].size)
        if isinstance(workbook.book, openpyxl.Workbook):  # xlrd shows no formulas
            _require_results(file, workbook.book[name])
    filled = [name for name in sheets if sheets[name].size]
    advice = "Choose another with --sheet."
    if len(filled) > 1:
        notes.append(f"of the sheets {filled}, only {name!r} holds a table, and is read. {advice}")
    if hidden and not wanted:
        notes.append(f"the sheet {name!r} is read, and not the hidden {hidden}. {advice}")
    text = sheets[name].map(_spelled).to_csv(sep=DELIMITER, header=False, index=False)
    return io.StringIO(text, newline=None)


def _holds_a_table(sheet: pd.DataFrame) -> bool:
    """Whether two of its rows have a number. A sheet of remarks may well have one."""
    rows = sheet.itertuples(index=False)
    with_numbers = (row for row in rows if any(map(_is_a_quantity, row)))
    return len(list(islice(with_numbers, 2))) == 2


def _is_a_quantity(cell: object) -> bool:
    text = str(cell).strip()
    return is_number(text) or unit_of([text]) is not None


def _hidden_sheets(book: Any) -> list[str]:
    if isinstance(book, openpyxl.Workbook):
        return [sheet.title for sheet in book.worksheets if sheet.sheet_state != "visible"]
    return [sheet.name for sheet in book.sheets() if sheet.visibility]  # the older format, by xlrd


def _require_results(file: Path, results: Any) -> None:
    """A program that writes formulas does not compute them, and they would read as empty cells."""
    with file.open("rb") as stream, closing(openpyxl.load_workbook(stream, read_only=True)) as book:
        formulas = book[results.title]
        formulas.reset_dimensions()  # the size that a file states may be wrong
        results.reset_dimensions()
        written, stored = chain.from_iterable(formulas.rows), chain.from_iterable(results.rows)
        for cell, result in zip(written, stored, strict=True):
            # A formula whose result is empty text has no value either, but has a type.
            if cell.data_type == "f" and result.value is None and result.data_type == "n":
                raise ValueError(
                    f"cell {cell.coordinate} of the sheet {results.title!r} holds a formula with "
                    "no stored result. Open the file in a spreadsheet program and save it"
                )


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
