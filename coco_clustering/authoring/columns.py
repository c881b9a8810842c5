"""Which columns of a table are coordinates, and which holds the classes."""

import os
import re
from collections.abc import Iterator

import numpy as np

from coco_clustering.arguments import numbers
from coco_clustering.authoring.cells import Row, is_gap, is_missing, is_number, unit_of
from coco_clustering.authoring.choices import Choices, Columns
from coco_clustering.authoring.questions import Answer, Question
from coco_clustering.errors import InputError, unknown
from coco_clustering.wording import joined, ranges

_CLASS_WORD = re.compile(r"(class|label|target|cluster|group|category)(e?s)?")
# Databases write such names as one word. Not every word that ends so is one: think of "acid".
_ID_WORD = re.compile(r"(cust|customer|client|user|patient|student|subject|sample|row)?id\d*")
AS_CLASSES = "If it holds the known classes, name it with --classes."


def _words(name: str) -> list[str]:
    """In lower case, whatever signs stand around them. Both "ID#" and "userId" have "id"."""
    return re.findall(
        r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=ID)(?=[A-Z][a-z])", " ", name).lower()
    )


def names_an_identifier(name: str) -> bool:
    words = _words(name)
    if not words:
        return name.strip() == "#"
    is_by_pandas = words == ["unnamed", "0"]
    has_id = any(map(_ID_WORD.fullmatch, words))
    return is_by_pandas or has_id or words[-1] in ("index", "name", "date", "no", "nr")


def names_classes(name: str) -> bool:
    words = _words(name)
    return bool(words and _CLASS_WORD.fullmatch(words[-1]))


def described(column: int, names: list[str]) -> str:
    if names[column]:
        return f"column {column + 1} ({names[column]})"
    return f"column {column + 1}"


def titles(columns: list[int], names: list[str]) -> tuple[str, ...]:
    return tuple(" ".join(names[c].split()) or f"column {c + 1}" for c in columns)


def written(columns: list[int], names: list[str]) -> str:
    """What --columns or --classes takes for these columns, such as 2-5,7."""
    if (
        len(columns) == 1
        and names[columns[0]].isidentifier()
        and names.count(names[columns[0]]) == 1
    ):
        return names[columns[0]]
    parts = ranges(c + 1 for c in columns).split(",")
    # A number alone could be taken for the column that has it as its name.
    return ",".join(f"{part}-{part}" if part and part in names else part for part in parts)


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
    try:
        found = _positions(given, names)
    except InputError:
        if isinstance(given, str) and os.path.isfile(given):  # no column, but a file of classes
            return used, None
        raise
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
    alike = [c for c, name in enumerate(names) if name and name.casefold() == str(item).casefold()]
    if len(alike) == 1:
        return alike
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
        elif not is_number(column[0]) and unit_of(column):
            yield c  # which gets a question
        elif not any(map(is_number, column)) and not all(map(is_missing, column)):
            note = f"{which} holds text, such as {max(column)[:40]!r}, and is left out."
            given = [cell for cell in column if cell]
            repeats = len(set(given)) < len(given)
            notes.append(f"{note} {AS_CLASSES}" if repeats and not has_classes else note)
        elif _is_unnamed_index(c, names) and all(map(str.isdecimal, column)):
            notes.append(f"{which} numbers the rows and is left out.")
        else:
            yield c


def about_units(units: dict[int, str], used: list[int], names: list[str]) -> Question:
    """2.5% may mean 2.5 or 0.025, and a price may be meant as a coordinate or as a remark."""
    which = joined([described(c, names) for c in units])
    signs = joined(list(dict.fromkeys(map(repr, units.values()))))
    answers = [Answer("To use the numbers as they are written", {"columns": written(used, names)})]
    if others := [c for c in used if c not in units]:
        answers.append(Answer(f"To leave out {which}", {"columns": written(others, names)}))
    return Question(f"the numbers in {which} are written with {signs}", answers)


def about_late_numbers(column: int, row: int, used: list[int], names: list[str]) -> Question:
    which, with_it = described(column, names), written(sorted([*used, column]), names)
    answers = [
        Answer(f"To leave out {which}", {"columns": written(used, names)}),
        Answer("To leave out the rows that lack it", {"columns": with_it, "drop_incomplete": True}),
    ]
    return Question(f"{which} is empty at first, but has a number in row {row}", answers)


def _is_unnamed_index(column: int, names: list[str]) -> bool:
    """pandas and R write their row numbers first, as the only column without a name."""
    return column == 0 and names[0] in ("", "Unnamed: 0") and any(names)
