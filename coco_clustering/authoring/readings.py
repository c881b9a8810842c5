"""What the reader of each format hands over, before incomplete rows are left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from coco_clustering.authoring.class_labels import ClassCells
from coco_clustering.authoring.text_rows import TextRows
from coco_clustering.problems.definition import Floats

# The indices of the rows with a label such as "Total", by its column and that label.
Marks = Mapping[tuple[int, str], Sequence[int]]


@dataclass(frozen=True)
class Reading:
    points: Floats  # with `Choices.drop_incomplete`, NaN stands for a missing value
    names: list[str]  # of all columns; empty where there is none
    used: list[int]  # the columns that are coordinates
    classes: ClassCells | None = None  # if they are a column of the table
    marks: Marks | None = None  # None for a format in which nobody writes totals, such as an array
    rows: TextRows | None = None  # of a text or a sheet
    how: str = ""  # words on how it was read
    may_have_header: bool = False  # whether neither the file nor the user has said

    def row_number(self, index: int) -> int:
        """Where the user finds this point."""
        return self.rows.number(index) if self.rows else index + 1
