"""The rows of a text table, read in blocks so that its text is never in memory at once."""

from array import array
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TextIO

import numpy as np

from coco_clustering.authoring import cells
from coco_clustering.authoring.cells import Row
from coco_clustering.authoring.choices import Choices
from coco_clustering.authoring.columns import bad_value
from coco_clustering.authoring.limits import LARGEST_VALUE
from coco_clustering.authoring.summary_words import may_name_a_sum_or_mean
from coco_clustering.authoring.table_layout import Layout
from coco_clustering.authoring.text_rows import TextRows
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


def blocks(first: str, stream: TextIO) -> Iterator[tuple[str, bool]]:
    """Each block, and whether it is one of the last two."""
    block, following = first, next_block(stream)
    while block:
        after_that = next_block(stream)
        yield block, not after_that
        block, following = following, after_that


class BlockReader:
    """Gathers the values and classes of the blocks that it is given, from first to last."""

    def __init__(
        self,
        layout: Layout,
        delimiter: str,
        used: list[int],
        class_column: int | None,
        choices: Choices,
    ) -> None:
        self._names, self._start = layout.names, layout.data[0][0]
        self.used, self.class_column = used, class_column
        self._delimiter = delimiter
        self._drop_incomplete = choices.drop_incomplete
        self._record = _record_type(len(self._names), used)
        others = [c for c in range(len(self._names)) if c not in used]
        self._has_labels = bool(others)
        self._before = 0  # the number of lines above the next block
        self.decimal = choices.decimal  # or else None, until a number shows the sign
        self.values = array("d")
        self.rows = TextRows(delimiter, others)
        self.comments: list[int] = []  # their lines
        self.class_codes = array("i")  # for each row, the position of its cell in `class_cells`
        self.class_cells: dict[str, int] = {}

    def read(self, text: str, is_near_end: bool) -> None:
        # The first block holds the header, so it is always read cell by cell.
        plain = self._plain_values(text) if self._before else None
        if plain is not None and not self._needs_cells(text, is_near_end):
            self.rows.add_numbers(range(self._before + 1, self._before + len(plain) + 1))
            self.values.frombytes(plain.tobytes())
            self._before += len(plain)
            return
        lines = cells.lines_of(text)
        data = self._read_cells(lines)
        if plain is not None and len(plain) == len(data):
            self.values.frombytes(plain.tobytes())
        else:
            self._read_values(data)
            numbered = enumerate(lines, self._before + 1)
            self.comments += [number for number, line in numbered if cells.COMMENT.match(line)]
        self._before += len(lines)

    def _needs_cells(self, text: str, is_near_end: bool) -> bool:
        """Whether the other columns matter: for their classes, or for a label such as Total."""
        if self.class_column is not None:
            return True
        return self._has_labels and (is_near_end or may_name_a_sum_or_mean(text))

    def _read_cells(self, lines: list[str]) -> list[Row]:
        every_row = cells.rows(lines, self._delimiter, self._before)
        data = list(cells.rows_of_width(every_row, self._delimiter, len(self._names), self._start))
        self.rows.add(lines, self._before, data)
        if self.class_column is not None:
            for _, row in data:
                cell = row[self.class_column]
                self.class_codes.append(self.class_cells.setdefault(cell, len(self.class_cells)))
        return data

    def _read_values(self, data: list[Row]) -> None:
        if self.decimal is None:
            given = (row[c] for _, row in data for c in self.used)
            self.decimal = cells.find_decimal(given, self._delimiter)
        for line, row in data:
            for c in self.used:
                value = cells.to_float(row[c], self.decimal or ".")
                is_valid = abs(value) <= LARGEST_VALUE
                if not is_valid and not (self._drop_incomplete and cells.is_gap(row[c])):
                    raise bad_value(line, c, self._names, row[c], is_top=line == self._start)
                self.values.append(value)

    def _plain_values(self, text: str) -> Floats | None:
        """The values by NumPy's quick reader, if each line is a plain point."""
        has_other_sign = ("." in text and self.decimal != ".") or self.decimal == self._delimiter
        if has_other_sign or text.isspace() or _has_open_quote(text) or _has_comment(text):
            return None
        if self.decimal == ",":
            text = text.replace(",", ".")
        lines = text.removesuffix("\n").split("\n")
        divider = None if self._delimiter == " " else self._delimiter
        with suppress(ValueError):
            table = np.loadtxt(
                lines, self._record, comments=None, delimiter=divider, quotechar='"', ndmin=1
            )
            values = table.view(float).reshape(len(table), -1)
            if len(values) == len(lines) and np.abs(values).max() <= LARGEST_VALUE:
                return values
        return None


def _has_comment(text: str) -> bool:
    return any(mark in text for mark in "#%/") and any(map(cells.COMMENT.match, text.split("\n")))


def _record_type(width: int, used: list[int]) -> np.dtype:
    """Fields of no size let loadtxt check each row's width, and yet return only the coordinates."""
    kinds = ["f8" if c in used else "U0" for c in range(width)]
    offsets = [8 * used.index(c) if c in used else 0 for c in range(width)]
    return np.dtype({"names": [*map(str, range(width))], "formats": kinds, "offsets": offsets})
