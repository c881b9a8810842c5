"""Which columns of a table are coordinates, and which holds the classes."""

import re
from collections.abc import Iterator

import numpy as np

from coco_clustering.arguments import numbers
from coco_clustering.authoring.cells import Row, is_gap, is_missing, is_number
from coco_clustering.authoring.choices import Choices, Columns
from coco_clustering.errors import unknown
from coco_clustering.problems.box import varying_columns
from coco_clustering.problems.definition import Floats

LABEL_NAME = re.compile(
    r".*[a-z]I[Dd]|(?i:(.*[_ ])?(id|index|name|class|label|target|date))"
).fullmatch
AS_CLASSES = "If it holds the known classes, name it with --classes."
_OTHERS = "choose the others with --columns"


def described(column: int, names: list[str]) -> str:
    if names[column]:
        return f"column {column + 1} ({names[column]})"
    return f"column {column + 1}"


def bad_value(row: int, column: int, names: list[str], cell: str, is_top: bool) -> ValueError:
    what = f"{cell[:40]!r} is not a finite number up to 1e100" if cell else "the value is missing"
    if is_gap(cell):
        advice = "Leave such rows out with --drop-incomplete, or the column with --columns"
    else:
        advice = "Mend or remove the row, or leave the column out with --columns"
    if is_top and not any(names):
        advice = f"If the row is a header, give --header. {advice}"
    return ValueError(f"row {row}, {described(column, names)}: {what}. {advice}")


def declared_columns(choices: Choices, names: list[str]) -> tuple[list[int], int | None]:
    """The positions of the coordinates that the user chose, and of the column of classes."""
    used, given = _chosen_columns(choices.columns, names), choices.class_column
    if given is None:
        return used, None
    found = _positions(given, names)
    if len(found) != 1 or found[0] >= len(names):
        raise ValueError(f"--classes takes one column from 1 to {len(names)}, not {given!r}")
    if found[0] in used:
        raise ValueError(
            f"{described(found[0], names)} holds the classes, so it cannot be a coordinate too. "
            "Take it out of --columns"
        )
    return used, found[0]


def _positions(item: object, names: list[str]) -> list[int]:
    """Of the columns that a name, a number from 1 or a range stands for."""
    item = item.strip() if isinstance(item, str) else item
    if isinstance(item, str) and item and item in names:
        if sum(item in (name, str(c + 1)) for c, name in enumerate(names)) > 1:
            raise ValueError(f"{item!r} fits several columns. Give ranges, such as 2-2 or 2-3")
        return [names.index(item)]
    if re.fullmatch(r"[0-9]+-?[0-9]*", str(item)):
        return [number - 1 for number in numbers(str(item), "columns", len(names))]
    raise unknown("column", item, [*filter(None, names), f"1-{len(names)}"])


def _chosen_columns(columns: Columns, names: list[str]) -> list[int]:
    """The positions of the columns asked for, by name or by number from 1."""
    if columns is None:
        return []
    items = columns.split(",") if isinstance(columns, str) else np.atleast_1d(columns).tolist()  # type: ignore[arg-type]
    chosen = [c for item in items for c in _positions(item, names)]
    if not chosen or max(chosen) >= len(names) or len(set(chosen)) < len(chosen):
        raise ValueError(f"choose distinct columns from 1 to {len(names)}, not {columns!r}")
    return chosen


def numeric_columns(
    rows: list[Row], names: list[str], class_column: int | None, has_classes: bool, notes: list[str]
) -> Iterator[int]:
    for c in range(len(names)):
        if c == class_column:
            continue
        column = [row[c] if c < len(row) else "" for _, row in rows]
        which = described(c, names)
        if not any(column):
            notes.append(f"{which} is empty in the first {len(rows):,} rows and is left out.")
        elif not any(map(is_number, column)) and not all(map(is_missing, column)):
            note = f"{which} holds text, such as {max(column)[:40]!r}, and is left out."
            given = [cell for cell in column if cell]
            repeats = len(set(given)) < len(given)
            notes.append(f"{note} {AS_CLASSES}" if repeats and not has_classes else note)
        elif _is_unnamed_index(c, names) and all(map(str.isdecimal, column)):
            notes.append(f"{which} numbers the rows and is left out.")
        else:
            yield c


def _is_unnamed_index(column: int, names: list[str]) -> bool:
    """pandas and R write their row numbers first, as the only column without a name."""
    return column == 0 and names[0] in ("", "Unnamed: 0") and any(names)


def doubtful_columns(
    points: Floats, used: list[int], names: list[str], has_classes: bool
) -> Iterator[str]:
    """A note on each column that is constant, or whose whole numbers may name or class points."""
    if len(used) < 2 or len(points) < 3:
        return
    sample = points[:: 1 + len(points) // 1000]
    is_whole = (sample % 1 == 0).all(axis=0)
    distinct = [len(np.unique(values)) for values in sample.T]
    varies = varying_columns(sample)
    for i, c in enumerate(used):
        if not varies[i] and not varying_columns(points[:, i : i + 1])[0]:
            what = "is constant, so it tells no points apart"
            yield f"{described(c, names)} is used, but {what}. To leave it out, {_OTHERS}."
            continue
        counts_up = (np.diff(points[:1000, i]) == 1).all()
        is_key = i == 0 and distinct[i] == len(sample) and not is_whole.all()
        is_class = c in (used[0], used[-1]) and 2 * distinct[i] <= min(max(distinct), 100)
        is_named_so = _is_unnamed_index(c, names) or LABEL_NAME(names[c])
        if is_whole[i] and (counts_up or is_key or is_class or is_named_so):
            what = "looks like labels or classes"
            note = f"{described(c, names)} is used, but {what}. To leave it out, {_OTHERS}."
            repeats = distinct[i] < len(sample)
            yield f"{note} {AS_CLASSES}" if repeats and not has_classes else note
