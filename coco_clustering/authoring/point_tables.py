"""A user's table of points, from a file or an array."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from coco_clustering.authoring import (
    class_labels,
    column_doubts,
    file_formats,
    summary_rows,
    workbooks,
)
from coco_clustering.authoring.array_tables import read_array, text_columns
from coco_clustering.authoring.cells import plain_number
from coco_clustering.authoring.choices import Choices, Columns
from coco_clustering.authoring.class_labels import ClassCells
from coco_clustering.authoring.columns import described, titles, written
from coco_clustering.authoring.declared_tables import read_declared
from coco_clustering.authoring.limits import check_size
from coco_clustering.authoring.questions import Question, about_first_row
from coco_clustering.authoring.readings import Reading
from coco_clustering.authoring.text_tables import read_text
from coco_clustering.errors import InputError
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.specs import Classes
from coco_clustering.wording import joined

_Mask = NDArray[np.bool_]
_CELLS_SHOWN = 12  # of the last row


@dataclass(frozen=True)
class PointTable:
    points: Floats
    columns: tuple[str, ...]
    classes: Classes | None
    summary: str  # what was used
    details: list[str]  # its last row, and the sizes of its classes
    notes: list[str]  # what was not, or deserves a look
    class_origin: str  # such as "column 5 (kind)"; empty if they were given beside the table
    choice: str  # the --columns that gives these columns
    dropped_rows: list[int]  # for a missing value, by their numbers in the file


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
            array, classes = file_formats.stored_arrays(file, kind, choices.classes, notes)
            choices = replace(choices, classes=classes)
            reading = read_array(array, file, choices, notes)
        else:
            reading = _read_text_file(file, choices, notes)
        return _table(file, choices, notes, reading)


def from_array(array: Any, source: str, columns: Columns = None, **given: Any) -> PointTable:
    """The points in an array, a nested list or a data frame, which messages call `source`."""
    choices, notes = Choices(columns, **given), list[str]()
    with _naming(source):
        _require_same_order(array, choices.classes)
        labels = text_columns(array) if isinstance(array, pd.DataFrame) else []
        reading = read_array(array, source, choices, notes, labels)
        if hasattr(array, "columns"):
            reading = replace(reading, may_hold_totals=True)
        elif columns is None:  # a plain array's columns are the caller's choice
            choices = replace(choices, columns=[c + 1 for c in reading.used])
        return _table(source, choices, notes, reading)


def _require_same_order(points: object, classes: object) -> None:
    """Classes go with points by position, where a user of pandas may expect it to be by index."""
    if isinstance(points, pd.DataFrame | pd.Series) and isinstance(
        classes, pd.DataFrame | pd.Series
    ):
        one, other = points.index, classes.index
        if len(one) == len(other) and not one.equals(other) and one.isin(other).all():
            raise ValueError(
                "its rows and its classes have the same index in different orders. "
                "Pass classes.loc[frame.index], or classes.to_numpy() to match them by position"
            )


@contextmanager
def _naming(source: object) -> Iterator[None]:
    try:
        yield
    except Question as question:
        question.table = str(source)
        raise
    except InputError:
        raise
    except UnicodeDecodeError:
        raise InputError(
            f"Cannot use {source}: its encoding is unknown. Save it as UTF-8."
        ) from None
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
    return read_array(frame, file, choices, notes, labels)


def _table(source: object, choices: Choices, notes: list[str], reading: Reading) -> PointTable:
    """The complete rows, once nothing about the rows and the columns is in doubt."""
    check_size(*reading.points.shape)
    cells = _class_cells(reading, choices)
    labels = cells.labels(notes) if cells else None
    gaps = _gaps(reading) if choices.drop_incomplete else {}
    if cells and labels is not None:
        gaps[cells.origin] = labels == ""
        if gaps[cells.origin].any() and not choices.drop_incomplete:
            raise _missing_class(reading, cells, int(gaps[cells.origin].argmax()))
    kept = _complete_rows(len(reading.points), gaps, notes)
    points = reading.points if kept.all() else reading.points[kept]
    points.flags.writeable = False
    classes = None if labels is None else tuple(labels[kept])

    if reading.may_hold_totals:
        summary_rows.check(reading, kept)
    may_have_header = not reading.has_header and choices.header is None
    if may_have_header and reading.class_column is not None and classes and kept[0]:
        _check_first_class(reading, classes)
    if choices.columns is None:
        column_doubts.check(reading, points, has_classes=classes is not None)

    first, last = int(kept.argmax()), len(kept) - 1 - int(kept[::-1].argmax())
    columns = titles(reading.used, reading.names)
    summary = f"{source}: {len(points):,} points"
    if reading.is_text:
        summary += f" in rows {reading.row_numbers[first]} to {reading.row_numbers[last]}"
    if reading.decimal == ",":
        summary += ", with decimal commas"
    if not reading.has_header:
        summary += ", no header"
    summary += f"; {len(columns)} column(s): {', '.join(columns)}."
    details = [_last_row(reading, last)]
    if cells and classes:
        details.append(class_labels.sizes_line(classes, cells.origin))
        notes += class_labels.doubtful_sizes(classes, cells.origin)
    named_notes = [f"{source}: {note}" for note in notes]
    choice = written(reading.used, reading.names)
    if reading.used != sorted(reading.used):  # their order is that of a solution's coordinates
        choice = ",".join(written([c], reading.names) for c in reading.used)
    origin = cells.origin if cells and reading.class_column is not None else ""
    dropped = [reading.row_numbers[index] for index in np.flatnonzero(~kept).tolist()]
    return PointTable(
        points, columns, classes, summary, details, named_notes, origin, choice, dropped
    )


def _check_first_class(reading: Reading, classes: Classes) -> None:
    """A header of numbers, such as wavelengths, shows only by its name for the classes."""
    if class_labels.first_is_alone(classes):
        row = f"row {reading.row_numbers[0]}"
        raise about_first_row(f"only {row} has the class {classes[0]!r}, so it may be a header")


def _class_cells(reading: Reading, choices: Choices) -> ClassCells | None:
    """Those of the table's own column, or of the file or array that was given beside it."""
    if choices.classes is None:
        return None
    if reading.class_column is not None:
        origin = described(reading.class_column, reading.names)
        return ClassCells.of(reading.class_cells, origin, reading.decimal)
    if isinstance(choices.classes, str | Path):
        cells = _file_of_classes(Path(choices.classes))
    else:
        cells = ClassCells.of(choices.classes, "the array of classes")
    if len(cells.codes) != len(reading.points):
        raise ValueError(
            f"it has {len(reading.points):,} rows of points, but there are {len(cells.codes):,} "
            f"classes in {cells.origin}. Give one for each row, also for a row that is left out "
            "as incomplete, and no header"
        )
    return cells


def _file_of_classes(file: Path) -> ClassCells:
    with _naming(file):
        file_formats.count_rows(file)  # which refuses a file that is too large
        with file_formats.open_text(file) as text:
            return ClassCells.of(text.read().rstrip().split("\n"), str(file))


def _missing_class(reading: Reading, cells: ClassCells, index: int) -> ValueError:
    cell = cells.distinct[cells.codes[index]].strip()
    where = f"row {reading.row_numbers[index]}, {cells.origin}"
    advice = "Leave such rows out with --drop-incomplete"
    if cell:
        advice += f". If {cell!r} is a class, rename it"
    return ValueError(f"{where}: the class is missing. {advice}")


def _gaps(reading: Reading) -> dict[str, _Mask]:
    """For each coordinate, the rows that lack it."""
    columns = (described(c, reading.names) for c in reading.used)
    return dict(zip(columns, np.isnan(reading.points).T, strict=True))


def _complete_rows(count: int, gaps: dict[str, _Mask], notes: list[str]) -> _Mask:
    kept = np.ones(count, bool)
    for lacking in gaps.values():
        kept &= ~lacking
    if kept.all():
        return kept
    where = joined([f"{rows.sum():,} in {column}" for column, rows in gaps.items() if rows.any()])
    if not kept.any():
        raise ValueError(f"every row has a missing value: {where}. Choose other columns")
    notes.append(f"{(~kept).sum():,} of {count:,} rows are left out for missing values: {where}.")
    return kept


def _last_row(reading: Reading, index: int) -> str:
    """With its labels, so that a user sees a row that is no point."""
    from_the_end = len(reading.points) - index
    cells = reading.last_rows[-from_the_end] if from_the_end <= len(reading.last_rows) else []
    shown = {c: plain_number(cell, None) for c, cell in enumerate(cells) if c in reading.labels}
    shown |= {c: f"{x:.10g}" for c, x in zip(reading.used, reading.points[index], strict=True)}
    texts = [" ".join(shown[c].split())[:40] for c in sorted(shown) if shown[c]]
    if len(texts) > _CELLS_SHOWN:
        texts = [*texts[: _CELLS_SHOWN - 2], "…", texts[-1]]
    return f"The last row used is row {reading.row_numbers[index]}: {', '.join(texts)}"
