"""A user's table of points, from a text file, a `.npy` file or an array."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from coco_clustering.errors import InputError, unknown
from coco_clustering.problems import cells
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.objective import as_floats
from coco_clustering.problems.selection import Names, Numbers, numbers
from coco_clustering.problems.suite_files import reading
from coco_clustering.problems.table_layout import Layout, find_layout

Columns = Names | Numbers | None

MOST_POINTS, MOST_COLUMNS, MOST_VALUES, MOST_BYTES = 5_000_000, 1000, 50_000_000, 10**9
LARGEST_VALUE = 1e100  # so that no sum of squares overflows


@dataclass(frozen=True)
class PointTable:
    points: Floats
    columns: tuple[str, ...]
    summary: str  # what was used
    notes: list[str]  # what was not, or deserves a look


def read_table(
    file: Path, columns: Columns = None, decimal: str | None = None, header: bool | None = None
) -> PointTable:
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal sign is '.' or ',', not {decimal!r}.")
    with reading(file):
        if file.stat().st_size > MOST_BYTES:
            raise ValueError(f"it is larger than the limit of {MOST_BYTES:,} bytes")
        if file.suffix.lower() == ".npy":
            return from_array(np.load(file, mmap_mode="r"), str(file), columns)
        try:
            return _from_text(file.read_text(encoding="utf-8-sig"), file, columns, decimal, header)
        except UnicodeDecodeError:
            raise ValueError("it is not UTF-8 text. Save it as 'CSV UTF-8'") from None
        except csv.Error as error:
            raise ValueError(f"{error}. Is a quotation mark left open?") from None


def from_array(array: Any, source: str, columns: Columns = None) -> PointTable:
    if isinstance(array, np.ndarray):
        given = array
    elif hasattr(array, "columns"):  # a data frame, whose text columns may yet be left out
        given = np.asarray(array)
    else:
        given = as_floats(array, source)
    given = given[:, None] if given.ndim == 1 else given
    if given.ndim != 2 or not given.size:
        raise InputError(f"{source} must have a row for each point, not the shape {given.shape}.")
    names = [str(name) for name in getattr(array, "columns", [""] * given.shape[1])]
    used = _chosen(columns, names) or list(range(len(names)))
    _check_size(source, len(given), len(used))
    selected = given[:, used]
    points = np.array(as_floats(selected, source), order="C")
    points[np.ma.getmaskarray(selected)] = np.nan
    if fault := _first_fault(points):
        row, c = fault
        raise _bad_value(source, row + 1, used[c], names, str(points[row, c]))
    return _table(points, source, names, used, "", [])


def _from_text(
    text: str, file: Path, columns: Columns, decimal: str | None, header: bool | None
) -> PointTable:
    if "\0" in text:
        raise ValueError("it is not UTF-8 text. Save it as 'CSV UTF-8'")
    lines = text.count("\n") - cells.SAMPLE  # leaves room for a title and a header
    _check_size(file, lines, 1)
    head = text[:1_000_000]
    delimiter = cells.find_delimiter(head, decimal, file)
    if not columns:
        _check_size(file, lines, cells.usual_width(cells.rows(head, delimiter)))
    rows = list(cells.rows(text, delimiter))
    cells.refuse_swallowed_rows(rows, delimiter, file)
    layout = find_layout(rows, header, file)
    names, data = layout.names, layout.data
    if delimiter == "," and decimal is None:
        _refuse_lone_decimal_column(layout, text, file)
    notes = [
        f"{file}: row {line} is taken as a title: {' '.join(row).strip()[:60]}"
        for line, row in layout.titles
    ]
    used = _chosen(columns, names) or _numeric_columns(layout, file, notes)
    if not data or not used:
        raise InputError(f"{file} has no points below its header.")
    _check_size(file, len(data), len(used))
    decimal = decimal or cells.find_decimal((r[c] for _, r in data for c in used), delimiter, file)
    values = (cells.to_float(row[c], decimal) for _, row in data for c in used)
    points = np.fromiter(values, float, len(data) * len(used)).reshape(len(data), len(used))
    if fault := _first_fault(points):
        (line, row), column = data[fault[0]], used[fault[1]]
        raise _bad_value(file, line, column, names, row[column])
    how = f" in rows {data[0][0]} to {data[-1][0]}" + ", with decimal commas" * (decimal == ",")
    return _table(points, file, names, used, how + ", no header" * (not any(names)), notes)


def _refuse_lone_decimal_column(layout: Layout, text: str, file: Path) -> None:
    """Below a one-word line, 1,5 is a number under its header or two numbers under a title."""
    if len(layout.names) != 2 or any(layout.names) or ", " in text or not layout.titles:
        return
    lines = (",".join(row) for _, row in layout.data[: cells.SAMPLE])
    if len(layout.titles[-1][1]) == 1 and all(re.fullmatch(r"-?\d+,\d*", line) for line in lines):
        raise InputError(
            f"{file} may hold one column with decimal commas, or two of whole numbers. "
            "Say which, with --decimal , or --decimal ."
        )


def _numeric_columns(layout: Layout, file: Path, notes: list[str]) -> list[int]:
    used = []
    for c, name in enumerate(layout.names):
        column, which = [row[c] for _, row in layout.data], _described(c, layout.names)
        counting = [str(i) for i in range(len(column) + 1)] if column[:1] in (["0"], ["1"]) else []
        numbers_rows = len(column) > 2 and column in (counting[1:], counting[:-1])
        if not any(column):
            notes.append(f"{file}: {which} is empty and is left out.")
        elif not any(map(cells.is_number, column)) and not all(map(cells.is_missing, column)):
            notes.append(
                f"{file}: {which} holds text, such as {max(column[:9])!r}, and is left out."
            )
        elif c == 0 and name in ("", "Unnamed: 0") and any(layout.names) and _are_labels(column):
            notes.append(f"{file}: {which} numbers the rows and is left out.")
        else:
            used.append(c)
            if numbers_rows:
                notes.append(f"{file}: {which} is used, but looks like row numbers. See --columns.")
    return used


def _are_labels(column: list[str]) -> bool:
    """As pandas and R write before each row."""
    return all(map(str.isdecimal, column)) and len(set(column)) == len(column)


def _chosen(columns: Columns, names: Sequence[str]) -> list[int]:
    """The positions of the columns asked for, by name or by number from 1."""
    if columns is None:
        return []
    items = columns.split(",") if isinstance(columns, str) else np.atleast_1d(columns).tolist()  # type: ignore[arg-type]
    chosen = []
    for item in (item.strip() if isinstance(item, str) else item for item in items):
        if item and names.count(item) > 1:
            raise InputError(f"Several columns are named {item!r}. Choose by number instead.")
        if item and item in names:
            chosen.append(names.index(item))
        elif re.fullmatch(r"[0-9]+-?[0-9]*", str(item)):
            chosen += [number - 1 for number in numbers(str(item), "columns", len(names))]
        else:
            raise unknown("column", item, [*filter(None, names), f"1-{len(names)}"])
    if not chosen or max(chosen) >= len(names) or len(set(chosen)) < len(chosen):
        raise InputError(f"Choose distinct columns from 1 to {len(names)}, not {columns!r}.")
    return chosen


def _check_size(source: object, rows: int, columns: int) -> None:
    for count, limit, what in [
        (rows, MOST_POINTS, "points"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, MOST_VALUES, "values"),
    ]:
        if count > limit:
            raise InputError(f"{source} has more than {limit:,} {what}, the limit. Use a part.")


def _first_fault(points: Floats) -> tuple[int, int] | None:
    faults = ~(np.abs(points) <= LARGEST_VALUE)
    return divmod(int(faults.argmax()), points.shape[1]) if faults.any() else None


def _bad_value(
    source: object, row: int, column: int, names: Sequence[str], cell: str
) -> InputError:
    what = f"{cell[:40]!r} is not a finite number up to 1e100" if cell else "the value is missing"
    return InputError(
        f"{source}: row {row}, {_described(column, names)}: {what}. "
        "Mend or remove the row, or leave the column out with --columns."
    )


def _described(column: int, names: Sequence[str]) -> str:
    return f"column {column + 1}" + f" ({names[column]})" * bool(names[column])


def _table(
    points: Floats,
    source: object,
    names: Sequence[str],
    used: list[int],
    how: str,
    notes: list[str],
) -> PointTable:
    labels = tuple(" ".join(names[c].split()) or f"column {c + 1}" for c in used)
    points.flags.writeable = False
    summary = f"{source}: {len(points):,} points{how}; {len(used)} column(s): {', '.join(labels)}."
    return PointTable(points, labels, summary, notes)
