"""What the reader of each format hands over, before incomplete rows are left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from coco_clustering.problems.definition import Floats


@dataclass(frozen=True)
class Reading:
    points: Floats  # with `Choices.drop_incomplete`, NaN stands for a missing value
    names: list[str]  # of all columns; empty where there is none
    used: list[int]  # the columns that are coordinates
    class_column: int | None
    class_cells: Any  # those of that column
    # The cells of the other columns that read like "Total", by their column and then their point.
    # A data frame's index comes before the columns, so its positions are negative.
    labels: dict[int, dict[int, str]]
    last_rows: list[list[str]]  # the cells of the last few points, for the user to check
    row_numbers: Sequence[int]  # where the user finds each point
    may_hold_totals: bool = False  # nobody writes a total into an array

    # Only a text or a sheet has the rest.
    is_text: bool = False
    after_empty_row: Sequence[int] = ()  # the points that follow one
    decimal: str | None = None
    has_header: bool = True
