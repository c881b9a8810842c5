"""A user's table of points, from a file or an array."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from coco_clustering.authoring import file_formats, workbooks
from coco_clustering.authoring.choices import Choices, Columns
from coco_clustering.authoring.columns import bad_value, chosen_columns, described, doubtful_columns
from coco_clustering.authoring.declared_tables import read_declared
from coco_clustering.authoring.limits import LARGEST_VALUE, check_size
from coco_clustering.authoring.text_tables import Reading, read_text
from coco_clustering.errors import InputError
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.objective import as_floats
from coco_clustering.wording import joined


@dataclass(frozen=True)
class PointTable:
    points: Floats
    columns: tuple[str, ...]
    summary: str  # what was used
    notes: list[str]  # what was not, or deserves a look


def read_table(file: Path, **given: Any) -> PointTable:
    """The points in `file`. The keywords are those of `Choices`; see docs/tables.md."""
    choices, notes = Choices(**given), list[str]()
    if choices.decimal not in (None, ".", ","):
        raise InputError(f"The decimal sign is '.' or ',', not {choices.decimal!r}.")
    with _naming(file):
        kind = file_formats.binary_kind(file)
        if kind in (".xlsx", ".xlsm", ".xls"):
            sheet = workbooks.sheet_as_text(file, choices.sheet, notes)
            reading = read_text(sheet, choices, notes, delimiter=workbooks.DELIMITER)
        elif kind in (".npy", ".npz", ".mat"):
            reading = _read_array(file_formats.stored_array(file, kind, notes), file, choices)
        else:
            reading = _read_text_file(file, choices, notes)
        return _table(file, choices, notes, reading)


def from_array(array: Any, source: str, columns: Columns = None, **given: Any) -> PointTable:
    """The points in an array, a nested list or a data frame, which messages call `source`."""
    choices = Choices(columns, **given)
    with _naming(source):
        return _table(source, choices, [], _read_array(array, source, choices))


@contextmanager
def _naming(source: object) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except MemoryError:
        raise InputError(f"Cannot use {source}: it does not fit in memory. Use a part.") from None
    except Exception as error:  # on a damaged file, each format's library raises its own kinds
        cause = getattr(error, "strerror", None) or str(error) or "it is damaged"
        ending = "" if cause.endswith((".", ",")) else "."
        raise InputError(f"Cannot use {source}: {cause}{ending}") from error


def _read_text_file(file: Path, choices: Choices, notes: list[str]) -> Reading:
    rows = file_formats.count_rows(file)
    with file_formats.open_text(file) as text:
        declared = read_declared(text, notes)
        if declared is None:
            return read_text(text, choices, notes, rows)
    frame, labels = declared
    if choices.columns is None:
        notes += [f"column {name!r} holds labels and is left out." for name in labels]
    return _read_array(frame, file, choices, labels)


def _read_array(
    array: Any, source: object, choices: Choices, labels: Sequence[str] = ()
) -> Reading:
    is_typed = isinstance(array, np.ndarray) or hasattr(array, "columns")  # text may be left out
    given = np.asanyarray(array) if is_typed else as_floats(array, str(source))
    given = given[:, None] if given.ndim == 1 else given
    if given.ndim != 2 or not given.size:
        raise ValueError(f"it must have a row for each point, not the shape {given.shape}")
    names = [str(name) for name in getattr(array, "columns", [""] * given.shape[1])]
    used = chosen_columns(choices.columns, names)
    used = used or [c for c, name in enumerate(names) if name not in labels]
    check_size(len(given), len(used))
    selected = given.take(used, axis=1)
    points = np.asarray(as_floats(selected, str(source)))
    points[np.ma.getmaskarray(selected)] = np.nan
    faults = np.abs(points) > LARGEST_VALUE
    if not choices.drop_incomplete:
        faults |= np.isnan(points)
    if faults.any():
        row, c = divmod(int(faults.argmax()), len(used))
        raise bad_value(row + 1, used[c], names, str(points[row, c]), is_top=False)
    return points, names, used, ""


def _table(source: object, choices: Choices, notes: list[str], reading: Reading) -> PointTable:
    points, names, used, how = reading
    check_size(*points.shape)
    if choices.drop_incomplete:
        points = _complete_rows(points, [described(c, names) for c in used], notes)
    if choices.columns is None:
        notes += doubtful_columns(points, used, names)
    labels = tuple(" ".join(names[c].split()) or f"column {c + 1}" for c in used)
    points.flags.writeable = False
    summary = f"{source}: {len(points):,} points{how}; {len(used)} column(s): {', '.join(labels)}."
    return PointTable(points, labels, summary, [f"{source}: {note}" for note in notes])


def _complete_rows(points: Floats, columns: list[str], notes: list[str]) -> Floats:
    gaps = np.isnan(points)
    incomplete = gaps.any(axis=1)
    if not incomplete.any():
        return points
    counts = zip(columns, gaps.sum(axis=0), strict=True)
    where = joined([f"{count:,} in {column}" for column, count in counts if count])
    if incomplete.all():
        raise ValueError(f"every row has a missing value: {where}. Choose others with --columns")
    notes.append(
        f"{incomplete.sum():,} of {len(points):,} rows are left out for missing values: {where}."
    )
    return points[~incomplete]
