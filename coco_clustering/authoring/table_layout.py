"""What the first lines of a text table say: its size, its header, and where its points start."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from coco_clustering.authoring import cells
from coco_clustering.authoring.cells import COMMENT, Row, is_missing, is_number
from coco_clustering.authoring.columns import names_an_identifier, names_classes
from coco_clustering.authoring.questions import Question, about_decimal_sign, about_first_row
from coco_clustering.problems.definition import Floats

_ONE_OR_TWO = re.compile(r"-?\d+,\d*\n?|\s*")  # 1,5 is one number or two


@dataclass(frozen=True)
class Layout:
    names: list[str]  # one for each column; empty where there is none
    data: list[Row]  # the first points
    sizes: list[int]  # the whole numbers in short rows above them
    has_header: bool

    def cells_in(self, column: int) -> Iterator[str]:
        """Of the first points."""
        return (row[column] if column < len(row) else "" for _, row in self.data)


@dataclass(frozen=True)
class _Shape:
    """What most rows of numbers look like."""

    width: int
    numeric: list[int]  # the columns in which at least half of those rows have a number
    last_is_filled: bool  # in any of them; if not, each row ends with a delimiter

    @classmethod
    def of(cls, rows: list[Row]) -> "_Shape":
        width = cells.usual_width(rows)
        if not width:
            raise ValueError("it holds no numbers that commas, semicolons, tabs or spaces divide")
        full = [row for _, row in rows if len(row) == width and any(map(is_number, row))]
        numbers = [sum(is_number(row[c]) for row in full) for c in range(width)]
        numeric = [c for c in range(width) if 2 * numbers[c] >= len(full)]
        return cls(width, numeric, any(row[-1] for row in full))

    def is_point(self, row: list[str]) -> bool:
        return len(row) >= self.width and all(is_number(row[c]) for c in self.numeric)

    def is_heading(self, row: list[str]) -> bool:
        """Whether the row has words for nearly all columns, and no number."""
        if len(row) >= self.width and all(is_missing(row[c]) for c in self.numeric):
            return False  # a point whose values are all missing
        if len(row) < self.width - 1 or any(row[self.width :]) or any(map(is_number, row)):
            return False
        nameable = self.width if row[0] else self.width - 1
        return sum(not is_missing(cell) for cell in row) >= min(2, nameable)

    def names(self, heading: list[str]) -> list[str]:
        """R names no column for its row names; a delimiter at the end of a row needs no name."""
        given = heading[: self.width]
        blanks = [""] * (self.width - len(given))
        return blanks + given if self.last_is_filled else given + blanks


def find_layout(
    lines: list[str], delimiter: str, decimal: str | None, header: bool | None, notes: list[str]
) -> Layout:
    rows = list(islice(cells.rows(lines, delimiter), 1000))
    shape = _Shape.of(rows)

    # Above the first whole point there may be titles, a heading, a size, and faulty points.
    first = next((i for i, (_, row) in enumerate(rows) if shape.is_point(row)), len(rows) - 1)
    headings = [i for i in range(first) if header is not False and shape.is_heading(rows[i][1])]
    start = next((i for i in range(first) if _has_values(rows[i][1])), first)
    sizes = [] if headings else _stated_sizes(rows[start:first], shape.width)
    if sizes:
        start = first

    line, top = rows[start]
    doubtful = not sizes and _may_be_header(rows[start:], shape.numeric)
    names = [""] * shape.width
    if header is not False:
        names = _names_in_comment(lines[:line], delimiter, shape) or names
    by_pandas = header is None and _numbers_the_columns(top)
    by_request = bool(header) and (doubtful or not (sizes or any(names)))
    has_header = bool(headings) or by_pandas or by_request
    if headings:
        start = headings[-1]
    elif has_header:
        notes.append(f"row {line} is taken as the header.")
    elif header is None and doubtful:
        raise _header_or_point(line, top)
    if has_header:
        names = shape.names(rows.pop(start)[1])
    if start == len(rows):
        raise ValueError("it has no points below its header")

    if delimiter == "," and not any(names) and not decimal:
        has_one_name = start > 0 and len(rows[start - 1][1]) == 1
        _check_one_or_two_columns(lines[line - 1 :], has_one_name, notes)
    notes += [f"row {n} is taken as a title: {' '.join(row)[:60]}" for n, row in rows[:start]]
    return Layout(names, rows[start:], sizes, has_header)


def _header_or_point(line: int, row: list[str]) -> Question:
    return about_first_row(f"row {line} ({', '.join(row[:4])}) may be a header or a point")


def _stated_sizes(rows: list[Row], width: int) -> list[int]:
    """The numbers in these rows, if all are whole and the rows are too short to be points."""
    words = [word for _, row in rows for word in " ".join(row).split()]
    if all(len(row) < width for _, row in rows) and all(map(str.isdecimal, words)):
        return list(map(int, words))
    return []


def _names_in_comment(lines: list[str], delimiter: str, shape: _Shape) -> list[str] | None:
    """NumPy's savetxt writes the header as the last comment above the points."""
    comments = [COMMENT.sub("", text, 1) for text in lines if COMMENT.match(text)]
    for _, row in cells.rows(comments[-1:], delimiter):
        if len(row) == shape.width and shape.is_heading(row):
            return row
    return None


def _numbers_the_columns(row: list[str]) -> bool:
    """pandas heads a table without names with an empty cell, and then 0, 1, 2 and so on."""
    given = [cell for cell in row if cell]
    return not row[0] and given == [str(number) for number in range(len(given))]


def _check_one_or_two_columns(lines: list[str], has_one_name: bool, notes: list[str]) -> None:
    if not all(map(_ONE_OR_TWO.fullmatch, lines)):
        return
    doubt = "it may hold one column with decimal commas, or two"
    if has_one_name or re.search(r",0\d", "".join(lines)):
        raise about_decimal_sign(doubt)
    notes.append(f"{doubt}, and is read as two. For one, give --decimal ,")


def _gives_size(row: list[str], count: int) -> bool:
    """Whether the row holds the number of points alone, or that and 2, the number of columns.

    A size above a wider table is too short to pass for a point, so `find_layout` has seen it.
    """
    return row in ([str(count)], [str(count), "2"], ["2", str(count)])


def starts_with_size(points: Floats, layout: Layout, header: bool | None, notes: list[str]) -> bool:
    """Whether the first point is really the table's size, which is known only at its end."""
    (line, top), count = layout.data[0], len(points)
    if layout.sizes and count not in layout.sizes and not header:
        raise ValueError(f"its {count:,} points do not fit the size above row {line}. Remove that")
    given = [cell for cell in top if is_number(cell)]
    if header is False or layout.sizes or count < 3 or not all(map(str.isdecimal, given)):
        return False
    fits = _gives_size(top, count - 1)
    below = points[1:1000]
    stands_out = (below % 1 > 0).mean() > 0.5  # whole numbers, above mostly fractions
    if layout.has_header:
        may_be_size, is_size = fits and stands_out, False
    else:
        may_be_size = fits or (stands_out and str(count - 1) in given[:2])
        is_size = fits and stands_out
    if is_size or (may_be_size and header):
        notes.append(f"row {line} gives the table's size and is left out.")
        return True
    if may_be_size:
        raise about_first_row(f"row {line} ({', '.join(top[:4])}) may be the size or a point")
    if stands_out and not any(layout.names) and _is_far_from(points[0], below):
        raise _header_or_point(line, top)
    return False


def _is_far_from(point: Floats, others: Floats) -> bool:
    """Whether, in some column, the point lies farther from the others than they lie apart."""
    least, greatest = np.fmin.reduce(others), np.fmax.reduce(others)
    return bool((np.maximum(least - point, point - greatest) > greatest - least).any())


def _has_values(row: list[str]) -> bool:
    if row[0].startswith(("#", "%", "//")) and not is_missing(row[0]):
        return False
    return any(is_missing(cell) or all(map(is_number, cell.split())) for cell in row if cell)


def _may_be_header(rows: list[Row], numeric: list[int]) -> bool:
    """Whether the first row counts up, lists years, or starts as a header over labels does."""
    top, below = rows[0][1], [cell for _, row in rows[1:50] for cell in row]
    names_labels = names_an_identifier(top[0]) or names_classes(top[0])
    if (not top[0] and 0 in numeric) or (names_labels and top[0] not in below):
        return True
    if top == ["0"] or top[:3] == ["1", "2", "3"]:
        return True
    given = [cell for c, cell in enumerate(top) if c in numeric and is_number(cell)]
    if len(given) < 2 or not all(re.fullmatch("[0-9]{1,9}", cell) for cell in given):
        return False
    values = list(map(int, given))
    fractions = [not cell.isdecimal() for cell in below if is_number(cell)]
    above_fractions = sum(fractions) > 0.9 * len(fractions)
    counts_up = values == list(range(values[0], values[0] + len(values)))
    if counts_up and (values[0] == 0 or (values[0] == 1 and above_fractions)):
        return True
    return values == sorted(set(values)) and 1900 <= values[0] <= values[-1] <= 2100
