"""The points of a text table: first its layout, then its rows."""

import re
from typing import TextIO

import numpy as np

from coco_clustering.authoring import cells
from coco_clustering.authoring.choices import Choices
from coco_clustering.authoring.columns import about_units, declared_columns, numeric_columns
from coco_clustering.authoring.limits import check_size
from coco_clustering.authoring.readings import Reading
from coco_clustering.authoring.table_layout import find_layout, starts_with_size
from coco_clustering.authoring.text_blocks import BlockReader, next_block

_BRACKETS = re.compile(r'[^"]*?[(\[{] *[-+.0-9eE]+([,;\s]+[-+.0-9eE]+)+ *[)\]}]')


def read_text(
    stream: TextIO,
    choices: Choices,
    notes: list[str],
    expected_rows: int = 0,
    delimiter: str | None = None,
) -> Reading:
    block = next_block(stream, more_lines=20)
    lines = cells.lines_of(block)
    if choices.columns is None:
        _refuse_brackets(lines)
    delimiter = delimiter or cells.find_delimiter(lines, choices.decimal)
    layout = find_layout(lines, delimiter, choices.decimal, choices.header, notes)
    used, class_column = declared_columns(choices, layout.names)
    if not used:
        has_classes = choices.classes is not None
        used = list(numeric_columns(layout.data, layout.names, class_column, has_classes, notes))
    check_size(expected_rows, len(used))
    texts = (c for c in used if not cells.is_number(next(layout.cells_in(c))))
    units = {c: unit for c in texts if (unit := cells.unit_of(layout.cells_in(c)))}
    if units and choices.columns is None:
        raise about_units(units, used, layout.names)

    reader = BlockReader(layout, delimiter, used, class_column, units, choices)
    while block:
        reader.read(block)
        block = next_block(stream)
    if reader.comments:
        count, first = len(reader.comments), reader.comments[0]
        notes.append(f"{count:,} comment line(s) are left out, from row {first} on.")

    points, names = np.frombuffer(reader.values).reshape(-1, len(used)), layout.names
    start = 1 if starts_with_size(points, layout, choices.header, notes) else 0
    if all(map(str.isdecimal, names)) and str(len(points) - start) in names[:2]:
        names = [""] * len(names)  # the header gave the table's size
    row_numbers = memoryview(reader.row_numbers)[start:]
    labels = {
        column: {index - start: label for index, label in found.items() if index >= start}
        for column, found in reader.labels.items()
    }
    return Reading(
        points[start:],
        names,
        used,
        class_column,
        reader.class_cells[start:],
        labels,
        reader.last_rows(),
        row_numbers,
        may_hold_totals=True,
        is_text=True,
        after_empty_row=np.searchsorted(row_numbers, reader.empty_rows).tolist(),
        decimal=reader.decimal,
        has_header=layout.has_header or any(names),
    )


def _refuse_brackets(lines: list[str]) -> None:
    bracketed = sum(bool(_BRACKETS.match(line)) for line in lines)
    if 2 * bracketed > len(lines):
        raise ValueError("its numbers stand in brackets. Remove the brackets")
