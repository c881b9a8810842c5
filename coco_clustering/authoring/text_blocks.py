"""The rows of a text table, read in blocks. NumPy reads a block of plain rows much faster."""

import sys
from array import array
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import TextIO

import numpy as np

from coco_clustering.authoring import cells
from coco_clustering.authoring.cells import Row
from coco_clustering.authoring.choices import Choices
from coco_clustering.authoring.columns import about_late_numbers, bad_value
from coco_clustering.authoring.limits import LARGEST_VALUE
from coco_clustering.authoring.summary_rows import FEW
from coco_clustering.authoring.summary_words import labels_among, may_hold_a_label
from coco_clustering.authoring.table_layout import Layout
from coco_clustering.problems.definition import Floats

BLOCK = 2**16  # characters


def next_block(stream: TextIO, more_lines: int = 0) -> str:
    """Whole lines. If they would end inside a cell, the rest of that cell is added."""
    text = stream.read(BLOCK) + "".join(islice(stream, 1 + more_lines))
    if _has_open_quote(text):
        for line in islice(stream, 10_000):
            text += line
            if _has_open_quote(line):
                break
    return text


def _has_open_quote(text: str) -> bool:
    return '"' in text and text.count('"') % 2 == 1


class BlockReader:
    """Gathers what a `Reading` holds, block by block."""

    def __init__(
        self,
        layout: Layout,
        delimiter: str,
        used: list[int],
        class_column: int | None,
        units: dict[int, str],
        choices: Choices,
    ) -> None:
        self._names, self._start = layout.names, layout.data[0][0]
        self._used, self._class_column, self._delimiter = used, class_column, delimiter
        self._units, self._drop_incomplete = units, choices.drop_incomplete
        self._record = _record_type(len(self._names), used)
        self._lines = 0  # above the next block
        self.decimal = choices.decimal  # or else None, until a number shows the sign
        self.values, self.row_numbers = array("d"), array("i")
        self.class_cells: list[str] = []
        others = (c for c in range(len(self._names)) if c not in used)
        self.labels: dict[int, dict[int, str]] = {column: {} for column in others}
        # The columns that we have left out because they begin empty. They may not stay so.
        self._empty: list[int] = []
        if choices.columns is None:
            self._empty = [
                c for c in self.labels if c != class_column and not any(layout.cells_in(c))
            ]
        # The last few rows of each of the last few blocks, for `last_rows`.
        self._ends: deque[Iterable[Row]] = deque(maxlen=FEW)
        self.empty_rows: list[int] = []  # their numbers
        self.comments: list[int] = []

    def read(self, text: str) -> None:
        lines = text.removesuffix("\n").split("\n")
        # The first block holds the header, so it is always read cell by cell.
        plain = self._plain_values(lines) if self._lines and self._may_be_plain(text) else None
        if plain is not None and not (self.labels and may_hold_a_label(text)):
            # `cells.rows` is a generator, so these two calls split no line until its cells are
            # needed: for a column of classes, or by `last_rows`.
            self._add_classes(self._points(cells.rows(lines, self._delimiter, self._lines)))
            self._ends.append(cells.rows(lines[-FEW:], self._delimiter))
            new = np.arange(self._lines + 1, self._lines + len(lines) + 1, dtype=np.intc)
            self.row_numbers.frombytes(new.tobytes())
            self.values.frombytes(plain.tobytes())
        else:
            data = self._read_cells(cells.lines_of(text))
            if plain is not None and len(plain) == len(data):
                self.values.frombytes(plain.tobytes())
            else:
                self._read_values(data)
        self._lines += len(lines)

    def last_rows(self) -> list[list[str]]:
        """The cells of the last few points. Call it only once: it uses up the generators."""
        return [row for end in self._ends for _, row in end][-FEW:]

    def _points(self, rows: Iterable[Row]) -> Iterable[Row]:
        return cells.rows_of_width(rows, self._delimiter, len(self._names), self._start)

    def _add_classes(self, data: Iterable[Row]) -> None:
        if self._class_column is not None:
            self.class_cells += [sys.intern(row[self._class_column]) for _, row in data]

    def _read_cells(self, lines: list[str]) -> list[Row]:
        """Gathers all but the values. Returns the rows that are points."""
        numbered = enumerate(lines, self._lines + 1)
        comments = {number for number, line in numbered if cells.COMMENT.match(line)}
        rows = list(cells.rows(lines, self._delimiter, self._lines, with_empty=True))
        self.comments += sorted(comments)
        self.empty_rows += [line for line, row in rows if not any(row) and line not in comments]
        data = list(self._points((line, row) for line, row in rows if any(row)))
        for line, row in data:
            for c in self._empty:
                if row[c] and (cells.is_number(row[c]) or cells.unit_of([row[c]])):
                    raise about_late_numbers(c, line, self._used, self._names)
            for c, unit in self._units.items():
                row[c] = cells.without_unit(row[c], unit)
        for column, labels in self.labels.items():
            labels |= labels_among((row[column] for _, row in data), len(self.row_numbers))
        self._add_classes(data)
        self._ends.append(data[-FEW:])
        self.row_numbers.extend(line for line, _ in data)
        return data

    def _read_values(self, data: list[Row]) -> None:
        if self.decimal is None:
            given = (row[c] for _, row in data for c in self._used)
            self.decimal = cells.find_decimal(given, self._delimiter)
        for line, row in data:
            for c in self._used:
                value = cells.to_float(row[c], self.decimal or ".")
                is_valid = abs(value) <= LARGEST_VALUE
                if not is_valid and not (self._drop_incomplete and cells.is_gap(row[c])):
                    raise bad_value(line, c, self._names, row[c], is_top=line == self._start)
                self.values.append(value)

    def _may_be_plain(self, text: str) -> bool:
        has_other_sign = ("." in text and self.decimal != ".") or self.decimal == self._delimiter
        return not (has_other_sign or text.isspace() or _has_open_quote(text) or _has_comment(text))

    def _plain_values(self, lines: list[str]) -> Floats | None:
        """None unless each line is a point."""
        if self.decimal == ",":
            lines = [line.replace(",", ".") for line in lines]
        divider = None if self._delimiter == " " else self._delimiter
        with suppress(ValueError):
            table = np.loadtxt(
                lines, self._record, comments=None, delimiter=divider, quotechar='"', ndmin=1
            )
            if self._empty and _has_values(lines, divider, self._empty):
                return None
            values = table.view(float).reshape(len(table), -1)
            if len(values) == len(lines) and np.abs(values).max() <= LARGEST_VALUE:
                return values
        return None


def _has_values(lines: list[str], divider: str | None, columns: list[int]) -> bool:
    first_characters = np.loadtxt(
        lines, "U1", comments=None, delimiter=divider, quotechar='"', usecols=columns
    )
    return bool((first_characters != "").any())


def _has_comment(text: str) -> bool:
    return any(mark in text for mark in "#%/") and any(map(cells.COMMENT.match, text.split("\n")))


def _record_type(width: int, used: list[int]) -> np.dtype:
    """Fields of no size let loadtxt check each row's width, and yet return only the coordinates."""
    kinds = ["f8" if c in used else "U0" for c in range(width)]
    offsets = [8 * used.index(c) if c in used else 0 for c in range(width)]
    return np.dtype({"names": [*map(str, range(width))], "formats": kinds, "offsets": offsets})
