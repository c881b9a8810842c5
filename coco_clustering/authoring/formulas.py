"""What the formulas of a sheet say about its cells."""

import re
from collections import Counter
from typing import Any

from openpyxl.formula import Tokenizer  # type: ignore[import-untyped]
from openpyxl.utils import range_boundaries  # type: ignore[import-untyped]

Cell = tuple[int, int]  # its row from 1, and its column from 0

_ON_THIS_SHEET = re.compile(r"\$?[A-Z]{1,3}\$?\d+(:\$?[A-Z]{1,3}\$?\d+)?").fullmatch
# What Excel writes into the row of totals of a range that is formatted as a table.
_OF_A_TABLES_COLUMN = re.compile(r"=\w+(\.\w+)*\((\d+,)?[\w.]*\[[^\[\]@]+\]\)").fullmatch


def summing_cells(formulas: Any, results: Any) -> list[Cell]:
    """The cells that sum up other rows of their column. Both arguments are the same sheet.

    Refuses a formula without a result. A program that writes formulas does not compute them, and
    they would read as empty cells.
    """
    formulas.reset_dimensions()  # the size that a file states may be wrong
    results.reset_dimensions()
    found: list[Cell] = []
    filled: Counter[int] = Counter()
    for written, stored in zip(formulas.rows, results.rows, strict=True):
        for column, (cell, result) in enumerate(zip(written, stored, strict=True)):
            filled[column] += cell.value is not None
            if cell.data_type != "f":
                continue
            # A formula whose result is empty text has no value either, but has a type.
            if result.value is None and result.data_type == "n":
                raise ValueError(
                    f"cell {cell.coordinate} of the sheet {formulas.title!r} holds a formula with "
                    "no stored result. Open the file in a spreadsheet program and save it"
                )
            if _sums_up_its_column(cell, formulas.title):
                found.append((cell.row, column))
    # Where most of a column is such formulas, each value follows from the ones before it.
    counts = Counter(column for _, column in found)
    return [(row, column) for row, column in found if 2 * counts[column] <= filled[column]]


def _sums_up_its_column(cell: Any, sheet: str) -> bool:
    """Whether the formula refers to at least two other rows of the cell's own column."""
    formula = str(getattr(cell.value, "text", cell.value))  # an array formula is an object
    if _OF_A_TABLES_COLUMN(formula):
        return True
    rows: set[int] = set()
    for token in Tokenizer(formula).items:
        place, _, reference = token.value.rpartition("!")
        if place.strip("'") in ("", sheet) and _ON_THIS_SHEET(reference):
            left, top, right, bottom = range_boundaries(reference)
            if left <= cell.column <= right and not top <= cell.row <= bottom:
                rows |= {top, bottom}
    return len(rows) > 1
