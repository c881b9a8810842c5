"""The points of an array, a nested list or a data frame."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from coco_clustering.authoring.choices import Choices
from coco_clustering.authoring.class_labels import ClassCells
from coco_clustering.authoring.columns import (
    AS_CLASSES,
    bad_value,
    declared_columns,
    described,
)
from coco_clustering.authoring.limits import LARGEST_VALUE, check_size
from coco_clustering.authoring.readings import Reading
from coco_clustering.errors import InputError
from coco_clustering.problems.objective import as_floats


def read_array(
    array: Any, source: object, choices: Choices, notes: list[str], labels: Sequence[str] = ()
) -> Reading:
    """`labels` are the names of the columns that a file declares to be no coordinates."""
    given = _as_table(array, str(source), choices)
    names = [str(name) for name in getattr(array, "columns", [""] * given.shape[1])]
    used, class_column = declared_columns(choices, names)
    if not used:
        others = [c for c in range(len(names)) if c != class_column]
        used = [c for c in others if names[c] not in labels]
        for c in others:
            if names[c] in labels:
                is_likely = choices.classes is None and given.iloc[:, c].duplicated().any()
                advice = f" {AS_CLASSES}" if is_likely else ""
                notes.append(f"column {names[c]!r} holds labels and is left out.{advice}")
    check_size(len(given), len(used))
    selected = _columns(given, used)
    try:
        points = np.asarray(as_floats(selected, str(source)))
    except InputError as error:
        advice = "Choose the coordinates with --columns, or a column of classes with --classes."
        raise InputError(f"{error} {advice}") from None
    points[np.ma.getmaskarray(selected)] = np.nan
    faults = np.abs(points) > LARGEST_VALUE
    if not choices.drop_incomplete:
        faults |= np.isnan(points)
    if faults.any():
        row, c = divmod(int(faults.argmax()), len(used))
        raise bad_value(row + 1, used[c], names, str(points[row, c]), is_top=False)
    if class_column is None:
        return Reading(points, names, used)
    classes = ClassCells.of(_columns(given, [class_column]), described(class_column, names))
    return Reading(points, names, used, classes)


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
