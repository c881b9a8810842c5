"""A user's table of points, from a file or an array."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from coco_clustering.authoring import file_formats
from coco_clustering.authoring.columns import Columns, bad_value, chosen_columns, doubtful_columns
from coco_clustering.authoring.declared_tables import read_declared
from coco_clustering.authoring.limits import LARGEST_VALUE, check_size
from coco_clustering.authoring.text_tables import Reading, read_text
from coco_clustering.errors import InputError
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.objective import as_floats


@dataclass(frozen=True)
class PointTable:
    points: Floats
    columns: tuple[str, ...]
    summary: str  # what was used
    notes: list[str]  # what was not, or deserves a look


def read_table(
    file: Path, columns: Columns = None, decimal: str | None = None, header: bool | None = None
) -> PointTable:
    """The points in `file`. The options settle what it leaves open; see docs/tables.md."""
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal sign is '.' or ',', not {decimal!r}.")
    notes: list[str] = []
    with _naming(file):
        kind = file_formats.binary_kind(file)
        if kind in (".npy", ".npz", ".mat"):
            return _from_array(file_formats.stored_array(file, kind, notes), file, columns, notes)
        if kind in (".xlsx", ".xlsm", ".xls"):
            sheet = file_formats.sheet_as_text(file, decimal or ".", notes)
            return _table(file, columns, notes, read_text(sheet, columns, decimal, header, notes))
        rows = file_formats.count_rows(file)
        with file_formats.open_text(file) as text:
            if declared := read_declared(text, notes):
                return _from_array(declared[0], file, columns, notes, labels=declared[1])
            reading = read_text(text, columns, decimal, header, notes, rows)
            return _table(file, columns, notes, reading)


def from_array(array: Any, source: str, columns: Columns = None) -> PointTable:
    """The points in an array, a nested list or a data frame, which messages call `source`."""
    with _naming(source):
        return _from_array(array, source, columns, [])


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


def _from_array(
    array: Any, source: object, columns: Columns, notes: list[str], labels: Sequence[str] = ()
) -> PointTable:
    is_typed = isinstance(array, np.ndarray) or hasattr(array, "columns")  # text may be left out
    given = np.asanyarray(array) if is_typed else as_floats(array, str(source))
    given = given[:, None] if given.ndim == 1 else given
    if given.ndim != 2 or not given.size:
        raise ValueError(f"it must have a row for each point, not the shape {given.shape}")
    names = [str(name) for name in getattr(array, "columns", [""] * given.shape[1])]
    used = chosen_columns(columns, names) or [c for c, n in enumerate(names) if n not in labels]
    notes += [f"column {n!r} holds labels and is left out." for n in labels if columns is None]
    check_size(len(given), len(used))
    points = as_floats(selected := given.take(used, axis=1), str(source))
    points[np.ma.getmaskarray(selected)] = np.nan
    if (faults := ~(np.abs(points) <= LARGEST_VALUE)).any():
        row, c = divmod(int(faults.argmax()), len(used))
        raise bad_value(row + 1, used[c], names, str(points[row, c]), is_top=False)
    return _table(source, columns, notes, (points, names, used, ""))


def _table(source: object, columns: Columns, notes: list[str], reading: Reading) -> PointTable:
    points, names, used, how = reading
    check_size(*points.shape)
    notes += doubtful_columns(points, used, names) if columns is None else []
    labels = tuple(" ".join(names[c].split()) or f"column {c + 1}" for c in used)
    points.flags.writeable = False
    summary = f"{source}: {len(points):,} points{how}; {len(used)} column(s): {', '.join(labels)}."
    return PointTable(points, labels, summary, [f"{source}: {note}" for note in notes])
