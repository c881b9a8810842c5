"""The points of an array, a nested list or a data frame."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from coco_clustering.authoring.cells import is_number, unit_of
from coco_clustering.authoring.choices import Choices
from coco_clustering.authoring.columns import (
    AS_CLASSES,
    bad_value,
    declared_columns,
    written,
)
from coco_clustering.authoring.limits import LARGEST_VALUE, check_size
from coco_clustering.authoring.questions import Answer, Question
from coco_clustering.authoring.readings import Reading
from coco_clustering.authoring.summary_rows import FEW
from coco_clustering.authoring.summary_words import labels_among
from coco_clustering.errors import InputError
from coco_clustering.problems.objective import as_floats


def read_array(
    array: Any, source: object, choices: Choices, notes: list[str], labels: Sequence[str] = ()
) -> Reading:
    """`labels` are the names of the columns that are no coordinates."""
    given = _as_table(array, str(source), choices)
    names = [str(name) for name in getattr(array, "columns", [""] * given.shape[1])]
    used, class_column = declared_columns(choices, names)
    if not used:
        for c, name in enumerate(names):
            if c == class_column or _holds_the_classes(given, c, choices.classes):
                continue
            if name in labels:
                is_likely = choices.classes is None and given.iloc[:, c].duplicated().any()
                advice = f" {AS_CLASSES}" if is_likely else ""
                notes.append(f"column {name!r} holds labels and is left out.{advice}")
            else:
                used.append(c)
        _ask_about_units(given, labels, used, names, class_column)
    check_size(len(given), len(used))
    selected = _columns(given, used)
    try:
        points = np.asarray(as_floats(selected, str(source)))
    except InputError as error:
        raise InputError(f"{error} Choose the coordinates with --columns.") from None
    points[np.ma.getmaskarray(selected)] = np.nan
    faults = np.abs(points) > LARGEST_VALUE
    if not choices.drop_incomplete:
        faults |= np.isnan(points)
    if faults.any():
        row, c = divmod(int(faults.argmax()), len(used))
        raise bad_value(row + 1, used[c], names, str(points[row, c]), is_top=False)
    class_cells: Any = None
    marks, last_rows = {}, []
    if isinstance(given, pd.DataFrame):
        if class_column is not None:
            class_cells = given.iloc[:, class_column]
        marks = {c: labels_among(given.iloc[:, c]) for c in range(len(names)) if c not in used}
        for level in range(given.index.nlevels):
            marks[-1 - level] = labels_among(given.index.get_level_values(level))
        last_rows = [list(map(str, row)) for row in given.tail(FEW).itertuples(index=False)]
    elif class_column is not None:
        class_cells = _columns(given, [class_column])
    numbers = range(1, len(points) + 1)
    return Reading(points, names, used, class_column, class_cells, marks, last_rows, numbers)


def _ask_about_units(
    table: Any, labels: Sequence[str], used: list[int], names: list[str], class_column: int | None
) -> None:
    for c, name in enumerate(names):
        if name in labels and c != class_column:
            texts = (str(value).strip() for value in table.iloc[:1000, c].dropna())
            if unit := unit_of(texts):
                doubt = f"the numbers in column {name!r} are text, with {unit!r}. Convert them"
                answer = Answer("To leave that column out", {"columns": written(used, names)})
                raise Question(doubt, [answer])


def _holds_the_classes(table: Any, position: int, classes: Any) -> bool:
    """Whether the array of `classes` was taken from this column of a frame, as frame["g"] is."""
    if not isinstance(table, pd.DataFrame) or np.size(classes) != len(table):
        return False
    column, labels = table.iloc[:, position], np.asarray(classes, dtype=object).ravel()
    codes, values = pd.factorize(column)
    their_codes, their_values = pd.factorize(labels)
    # The name alone does not tell: frame["x"] > 0 has the name of a coordinate.
    is_renamed = getattr(classes, "name", None) == column.name
    return np.array_equal(codes, their_codes) and (is_renamed or list(values) == list(their_values))


def text_columns(frame: pd.DataFrame) -> list[str]:
    """The names of those whose first values are words or dates, and never numbers."""
    found = []
    for name, column in frame.head(1000).items():
        texts = [str(value).strip() for value in column.dropna()]
        if texts and not is_numeric_dtype(column) and not any(map(is_number, texts)):
            found.append(str(name))
    return found


def _as_table(array: Any, source: str, choices: Choices) -> Any:
    """A data frame, or an array with two axes."""
    if isinstance(array, pd.DataFrame):
        given: Any = array
    elif isinstance(array, np.ndarray) or hasattr(array, "columns"):
        given = np.asanyarray(array)
    elif choices.class_column is not None:  # which may hold text
        given = np.array(array, dtype=object)
    else:
        given = as_floats(array, source)
    given = given[:, None] if given.ndim == 1 else given
    if given.ndim != 2 or not given.size:
        raise ValueError(f"it must have a row for each point, not the shape {given.shape}")
    return given


def _columns(table: Any, positions: list[int]) -> Any:
    """A copy. A frame's other columns are not converted, as text would make objects of them all."""
    if isinstance(table, pd.DataFrame):
        selected = np.array(table.iloc[:, positions], order="C")
        if selected.dtype == object:
            selected[pd.isna(selected)] = np.nan
        return selected
    return table.take(positions, axis=1)
