"""Which columns of a table are coordinates."""

import re
from collections.abc import Iterator

import numpy as np

from coco_clustering.authoring.cells import Row, is_missing, is_number
from coco_clustering.errors import unknown
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.selection import Names, Numbers, numbers

Columns = Names | Numbers | None

LABEL_NAME = re.compile(
    r".*[a-z]I[Dd]|(?i:(.*[_ ])?(id|index|name|class|label|target|date))"
).fullmatch


def described(column: int, names: list[str]) -> str:
    return f"column {column + 1}" + f" ({names[column]})" * bool(names[column])


def bad_value(row: int, column: int, names: list[str], cell: str, is_top: bool) -> ValueError:
    what = f"{cell[:40]!r} is not a finite number up to 1e100" if cell else "the value is missing"
    advice = "Mend or remove the row, or leave the column out with --columns"
    advice = "If the row is a header, give --header. " * (is_top and not any(names)) + advice
    return ValueError(f"row {row}, {described(column, names)}: {what}. {advice}")


def chosen_columns(columns: Columns, names: list[str]) -> list[int]:
    """The positions of the columns asked for, by name or by number from 1."""
    if columns is None:
        return []
    chosen, every = [], [str(c + 1) for c in range(len(names))]
    items = columns.split(",") if isinstance(columns, str) else np.atleast_1d(columns).tolist()  # type: ignore[arg-type]
    for item in (item.strip() if isinstance(item, str) else item for item in items):
        if item and item in names:
            if sum(item in pair for pair in zip(names, every, strict=True)) > 1:
                raise ValueError(f"{item!r} fits several columns. Give ranges, such as 2-2 or 2-3")
            chosen.append(names.index(item))
        elif re.fullmatch(r"[0-9]+-?[0-9]*", str(item)):
            chosen += [number - 1 for number in numbers(str(item), "columns", len(names))]
        else:
            raise unknown("column", item, [*filter(None, names), f"1-{len(names)}"])
    if not chosen or max(chosen) >= len(names) or len(set(chosen)) < len(chosen):
        raise ValueError(f"choose distinct columns from 1 to {len(names)}, not {columns!r}")
    return chosen


def numeric_columns(rows: list[Row], names: list[str], notes: list[str]) -> Iterator[int]:
    for c, name in enumerate(names):
        column, which = [row[c] if c < len(row) else "" for _, row in rows], described(c, names)
        unnamed = c == 0 and name in ("", "Unnamed: 0") and any(names)  # as pandas and R write it
        if not any(column):
            notes.append(f"{which} is empty in the first {len(rows):,} rows and is left out.")
        elif not any(map(is_number, column)) and not all(map(is_missing, column)):
            notes.append(f"{which} holds text, such as {max(column)[:40]!r}, and is left out.")
        elif unnamed and all(map(str.isdecimal, column)) and len(set(column)) == len(column):
            notes.append(f"{which} numbers the rows and is left out.")
        else:
            yield c


def doubtful_columns(points: Floats, used: list[int], names: list[str]) -> Iterator[str]:
    """A note on each column of whole numbers that may name or class the points."""
    sample = points[:: 1 + len(points) // 1000]
    whole, distinct = (sample % 1 == 0).all(axis=0), [len(set(v)) for v in sample.T.tolist()]
    for i, c in enumerate(used if len(used) > 1 and len(points) > 2 else []):
        counts = (np.diff(points[:1000, i]) == 1).all()
        is_key = i == 0 and distinct[i] == len(sample) and not whole.all()
        is_class = c in (used[0], used[-1]) and 2 * distinct[i] <= min(max(distinct), 100)
        is_index = c == 0 and names[c] in ("", "Unnamed: 0") and any(names)
        if whole[i] and (counts or is_key or is_class or is_index or LABEL_NAME(names[c])):
            what = "labels or classes. To leave it out, choose the others with --columns"
            yield f"{described(c, names)} is used, but looks like {what}."
