"""The points of a text table, read in blocks so that its text is never in memory at once."""

import re
from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import TextIO

import numpy as np

from coco_clustering.authoring import cells
from coco_clustering.authoring.choices import Choices
from coco_clustering.authoring.columns import bad_value, chosen_columns, numeric_columns
from coco_clustering.authoring.limits import LARGEST_VALUE, check_size
from coco_clustering.authoring.table_layout import check_last_row, find_layout, starts_with_size
from coco_clustering.problems.definition import Floats

# The points, every column's name, the columns used, and words on how they were read.
Reading = tuple[Floats, list[str], list[int], str]

_BLOCK = 2**16  # characters
_BRACKETS = re.compile(r'[^"]*?[(\[{] *[-+.0-9eE]+([,;\s]+[-+.0-9eE]+)+ *[)\]}]')


def read_text(
    stream: TextIO,
    choices: Choices,
    notes: list[str],
    expected_rows: int = 0,
    delimiter: str | None = None,
) -> Reading:
    """With `choices.drop_incomplete`, a missing value is NaN, for the caller to drop its row."""
    lines, decimal = [*stream.readlines(_BLOCK), *islice(stream, 20)], choices.decimal
    if any("\0" in line for line in lines):
        raise ValueError("it is neither text nor a known format. Save it as CSV")
    bracketed = sum(bool(_BRACKETS.match(line)) for line in lines)
    if choices.columns is None and 2 * bracketed > len(lines):
        raise ValueError("its numbers stand in brackets. Remove the brackets")
    delimiter = delimiter or cells.find_delimiter(lines, decimal)
    layout = find_layout(lines, delimiter, decimal, choices.header, notes)
    names, width, start = layout.names, len(layout.names), layout.data[0][0]
    used = chosen_columns(choices.columns, names)
    used = used or list(numeric_columns(layout.data, names, notes))
    check_size(expected_rows, len(used))

    def value(row: cells.Row, column: int) -> float:
        line, cell = row[0], row[1][column]
        number = cells.to_float(cell, decimal or ".")
        if abs(number) <= LARGEST_VALUE or (choices.drop_incomplete and cells.is_gap(cell)):
            return number
        raise bad_value(line, column, names, cell, line == start)

    record = _record_type(width, used)
    values, lines_before, comments = array("d"), 0, list[int]()
    last_row: Iterator[cells.Row]  # so far; an iterator, so that only the final one is split
    while lines:
        # The first block holds the header, so it is always read cell by cell.
        plain = _plain_block(lines, delimiter, decimal, record) if lines_before else b""
        if plain:
            values.frombytes(plain)
            last_row = cells.rows(lines[-1:], delimiter, lines_before + len(lines) - 1)
        else:
            if "".join(lines).count('"') % 2:  # the block ends inside a cell
                lines += _through_quote(stream)
            every_row = cells.rows(lines, delimiter, lines_before)
            data = list(cells.rows_of_width(every_row, delimiter, width, start))
            given = (row[c] for _, row in data for c in used)
            decimal = decimal or cells.find_decimal(given, delimiter, notes)
            values.extend(value(row, c) for row in data for c in used)
            if data:
                last_row = iter(data[-1:])
            numbered = enumerate(lines, lines_before + 1)
            comments += [number for number, line in numbered if cells.COMMENT.match(line)]
        lines_before, lines = lines_before + len(lines), stream.readlines(_BLOCK)
    if comments:
        notes.append(f"{len(comments):,} comment line(s) are left out, from row {comments[0]} on.")

    points = np.frombuffer(values).reshape(-1, len(used))
    last = next(last_row)
    check_last_row(last, layout, notes)
    if starts_with_size(points, layout, choices.header, notes):
        points, start = points[1:], layout.data[1][0]
    if all(map(str.isdecimal, names)) and str(len(points)) in names[:2]:
        names = [""] * width  # the header gave the table's size
    how = f" in rows {start} to {last[0]}"
    if decimal == ",":
        how += ", with decimal commas"
    if not any(names) and not layout.has_header:
        how += ", no header"
    return points, names, used, how


def _record_type(width: int, used: list[int]) -> np.dtype:
    """Fields of no size let loadtxt check each row's width, and yet return only the coordinates."""
    kinds = ["f8" if c in used else "U0" for c in range(width)]
    offsets = [8 * used.index(c) if c in used else 0 for c in range(width)]
    return np.dtype({"names": [*map(str, range(width))], "formats": kinds, "offsets": offsets})


def _through_quote(lines: Iterable[str]) -> Iterator[str]:
    for line in islice(lines, 10_000):
        yield line
        if line.count('"') % 2:
            return


def _plain_block(lines: list[str], delimiter: str, decimal: str | None, record: np.dtype) -> bytes:
    """The values, if each line is a plain point. Otherwise nothing, and each cell gets a look."""
    text = "".join(lines)
    other_sign = ("." in text and decimal != ".") or decimal == delimiter
    commented = any(mark in text for mark in "#%/") and any(map(cells.COMMENT.match, lines))
    if other_sign or commented or text.isspace() or ('"' in text and text.count('"') % 2):
        return b""
    lines = [line.replace(",", ".") for line in lines] if decimal == "," else lines
    divider = None if delimiter == " " else delimiter
    with suppress(ValueError):
        table = np.loadtxt(lines, record, comments=None, delimiter=divider, quotechar='"', ndmin=1)
        block = table.view(float).reshape(len(table), -1)
        if len(block) == len(lines) and np.abs(block).max() <= LARGEST_VALUE:
            return block.tobytes()
    return b""
