"""The points of a text table: first its layout, then its rows."""

import re
from typing import TextIO

import numpy as np

from coco_clustering.authoring import cells
from coco_clustering.authoring.choices import Choices
from coco_clustering.authoring.class_labels import ClassCells
from coco_clustering.authoring.columns import declared_columns, described, numeric_columns
from coco_clustering.authoring.limits import check_size
from coco_clustering.authoring.readings import Reading
from coco_clustering.authoring.table_layout import Layout, find_layout, starts_with_size
from coco_clustering.authoring.text_blocks import BlockReader, blocks, next_block

_BRACKETS = re.compile(r'[^"]*?[(\[{] *[-+.0-9eE]+([,;\s]+[-+.0-9eE]+)+ *[)\]}]')


def read_text(
    stream: TextIO,
    choices: Choices,
    notes: list[str],
    expected_rows: int = 0,
    delimiter: str | None = None,
) -> Reading:
    first_block = next_block(stream, more_lines=20)
    lines = cells.lines_of(first_block)
    if choices.columns is None:
        _refuse_brackets(lines)
    delimiter = delimiter or cells.find_delimiter(lines, choices.decimal)
    layout = find_layout(lines, delimiter, choices.decimal, choices.header, notes)
    used, class_column = declared_columns(choices, layout.names)
    if not used:
        has_classes = choices.classes is not None
        used = list(numeric_columns(layout.data, layout.names, class_column, has_classes, notes))
    check_size(expected_rows, len(used))

    reader = BlockReader(layout, delimiter, used, class_column, choices)
    for block, is_near_end in blocks(first_block, stream):
        reader.read(block, is_near_end)
    return _reading(reader, layout, choices.header, notes)


def _refuse_brackets(lines: list[str]) -> None:
    bracketed = sum(bool(_BRACKETS.match(line)) for line in lines)
    if 2 * bracketed > len(lines):
        raise ValueError("its numbers stand in brackets. Remove the brackets")


def _reading(reader: BlockReader, layout: Layout, header: bool | None, notes: list[str]) -> Reading:
    """What was read, without a first row that turns out to give the table's size."""
    if reader.comments:
        count, first = len(reader.comments), reader.comments[0]
        notes.append(f"{count:,} comment line(s) are left out, from row {first} on.")
    points = np.frombuffer(reader.values).reshape(-1, len(reader.used))
    codes = np.frombuffer(reader.class_codes, np.intc)
    if starts_with_size(points, layout, header, notes):
        points, codes = points[1:], codes[1:]
        reader.rows.drop_first()

    names, classes = layout.names, None
    if all(map(str.isdecimal, names)) and str(len(points)) in names[:2]:
        names = [""] * len(names)  # the header gave the table's size
    if reader.class_column is not None:
        origin = described(reader.class_column, names)
        classes = ClassCells(list(reader.class_cells), codes, origin, reader.decimal)
    how = ", with decimal commas" if reader.decimal == "," else ""
    lacks_header = not any(names) and not layout.has_header
    if lacks_header:
        how += ", no header"
    rows, may_have_header = reader.rows, lacks_header and header is None
    return Reading(points, names, reader.used, classes, rows.marked, rows, how, may_have_header)
