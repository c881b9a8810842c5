"""The points of a text table, read in blocks so that its text is never in memory at once."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TextIO

import numpy as np

from coco_clustering.authoring import cells
from coco_clustering.authoring.choices import Choices
from coco_clustering.authoring.class_labels import ClassCells
from coco_clustering.authoring.columns import (
    bad_value,
    declared_columns,
    described,
    numeric_columns,
)
from coco_clustering.authoring.limits import LARGEST_VALUE, check_size
from coco_clustering.authoring.readings import Reading
from coco_clustering.authoring.summary_words import may_name_a_sum_or_mean
from coco_clustering.authoring.table_layout import find_layout, starts_with_size
from coco_clustering.authoring.text_rows import TextRows

_BLOCK = 2**16  # characters
_BRACKETS = re.compile(r'[^"]*?[(\[{] *[-+.0-9eE]+([,;\s]+[-+.0-9eE]+)+ *[)\]}]')


def read_text(
    stream: TextIO,
    choices: Choices,
    notes: list[str],
    expected_rows: int = 0,
    delimiter: str | None = None,
    summing_cells: Sequence[tuple[int, int]] = (),
) -> Reading:
    """`summing_cells` are the rows and columns in which a sheet's formulas sum up other rows."""
    lines, decimal = [*stream.readlines(_BLOCK), *islice(stream, 20)], choices.decimal
    if any("\0" in line for line in lines):
        raise ValueError("it is neither text nor a known format. Save it as CSV")
    bracketed = sum(bool(_BRACKETS.match(line)) for line in lines)
    if choices.columns is None and 2 * bracketed > len(lines):
        raise ValueError("its numbers stand in brackets. Remove the brackets")
    delimiter = delimiter or cells.find_delimiter(lines, decimal)
    layout = find_layout(lines, delimiter, decimal, choices.header, notes)
    names, width, start = layout.names, len(layout.names), layout.data[0][0]
    used, class_column = declared_columns(choices, names)
    has_classes = choices.classes is not None
    used = used or list(numeric_columns(layout.data, names, class_column, has_classes, notes))
    check_size(expected_rows, len(used))

    def value(row: cells.Row, column: int) -> float:
        line, cell = row[0], row[1][column]
        number = cells.to_float(cell, decimal or ".")
        if abs(number) <= LARGEST_VALUE or (choices.drop_incomplete and cells.is_gap(cell)):
            return number
        raise bad_value(line, column, names, cell, line == start)

    record, others = _record_type(width, used), [c for c in range(width) if c not in used]
    values, rows, comments = array("d"), TextRows(delimiter, others), list[int]()
    class_codes, code_of = array("i"), dict[str, int]()
    for before, block, is_near_end in _blocks(lines, stream):
        # The first block holds the header, so it is always read cell by cell.
        plain = _plain_block(block, delimiter, decimal, record) if before else b""
        has_labels = bool(others) and (is_near_end or may_name_a_sum_or_mean("".join(block)))
        if plain and class_column is None and not has_labels:
            values.frombytes(plain)
            rows.add(block, before, None)
            continue
        every_row = cells.rows(block, delimiter, before)
        data = list(cells.rows_of_width(every_row, delimiter, width, start))
        rows.add(block, before, data)
        if class_column is not None:
            class_codes.extend(code_of.setdefault(r[class_column], len(code_of)) for _, r in data)
        if plain and len(data) == len(block):
            values.frombytes(plain)
            continue
        given = (row[c] for _, row in data for c in used)
        decimal = decimal or cells.find_decimal(given, delimiter, notes)
        values.extend(value(row, c) for row in data for c in used)
        numbered = enumerate(block, before + 1)
        comments += [number for number, line in numbered if cells.COMMENT.match(line)]
    if comments:
        notes.append(f"{len(comments):,} comment line(s) are left out, from row {comments[0]} on.")
    summing = {rows.index(number) for number, column in summing_cells if column in used}
    rows.summing = [index for index in summing if index is not None]

    points = np.frombuffer(values).reshape(-1, len(used))
    codes = np.frombuffer(class_codes, np.intc)
    if starts_with_size(points, layout, choices.header, notes):
        points, codes = points[1:], codes[1:]
        rows.drop_first()
    classes = None
    if class_column is not None:
        classes = ClassCells(list(code_of), codes, described(class_column, names), decimal)
    if all(map(str.isdecimal, names)) and str(len(points)) in names[:2]:
        names = [""] * width  # the header gave the table's size
    how = ", with decimal commas" if decimal == "," else ""
    lacks_header = not any(names) and not layout.has_header
    if lacks_header:
        how += ", no header"
    return Reading(points, names, used, classes, rows, how, lacks_header and choices.header is None)


def _blocks(first: list[str], stream: TextIO) -> Iterator[tuple[int, list[str], bool]]:
    """Each block, after the number of lines above it, and whether it is one of the last two."""
    before, block, following = 0, _whole_cells(first, stream), _next_block(stream)
    while block:
        after_that = _next_block(stream)
        yield before, block, not after_that
        before, block, following = before + len(block), following, after_that


def _next_block(stream: TextIO) -> list[str]:
    return _whole_cells(stream.readlines(_BLOCK), stream)


def _whole_cells(lines: list[str], stream: TextIO) -> list[str]:
    """These lines, and if they end inside a cell, the rest of that cell."""
    text = "".join(lines)
    return [*lines, *_through_quote(stream)] if '"' in text and text.count('"') % 2 else lines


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
