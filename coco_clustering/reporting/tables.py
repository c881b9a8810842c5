"""A table of a report, and how a data frame is written as CSV."""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import pandas as pd

from coco_clustering.loading import baselines
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting.labels import unicode_math
from coco_clustering.wording import number


class Cell(str):
    """A cell's text, with the number by which a page sorts it. NaN sorts last."""

    value: float
    is_bold: bool

    def __new__(cls, text: str, value: float = math.nan, is_bold: bool = False) -> "Cell":
        cell = super().__new__(cls, text)
        cell.value, cell.is_bold = float(value), is_bold
        return cell

    @classmethod
    def of_count(cls, count: int) -> "Cell":
        return cls(f"{count:,}", count)

    @classmethod
    def of_f_star(cls, spec: ProblemSpec, digits: int) -> "Cell":
        text = number(spec.f_star, digits)
        return cls(text if spec.least_sum.proven else f"{text}\n({spec.status})", spec.f_star)


class Name(str):
    """A cell that is a solver's label."""

    position: int  # among the solvers
    is_math: bool

    @classmethod
    def all(
        cls, solvers: Iterable[SolverTrials], renamed: Mapping[str, str] | None = None
    ) -> dict[str, "Name"]:
        """By each solver's own name, also for those that are `renamed` for readers."""
        names = {}
        for position, solver in enumerate(solvers):
            text = (renamed or {}).get(solver.name, solver.name)
            name = names[solver.name] = cls(solver.marked(text))
            name.position, name.is_math = position, solver.has_math
        return names

    def called(self, text: str) -> "Name":
        """Another text that stands for the same solver."""
        name = Name(text)
        name.position, name.is_math = self.position, self.is_math
        return name

    @property
    def plain(self) -> str:
        return unicode_math(self) if self.is_math else str(self)


Names = dict[str, Name]  # by solver


def bare_names(solvers: Sequence[SolverTrials]) -> dict[str, str]:
    """Each solver's name, but "cma" for "cma (baseline)" unless another solver is called that."""
    names = {solver.name: solver.name for solver in solvers}
    for solver in solvers:
        bare = solver.baseline
        if bare is not None and solver.name == baselines.label(bare) and bare not in names:
            names[solver.name] = bare
    return names


def plain_names(solvers: Sequence[SolverTrials]) -> dict[str, str]:
    """For sentences on a page or in a terminal: bare, without marks, and with math as text."""
    return bare_names(solvers) | {s.name: unicode_math(s.name) for s in solvers if s.has_math}


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    title: str  # it states the budget
    # For readers. The first row is the header. A line break in a cell stacks its parts.
    shown: list[list[str]]
    data: pd.DataFrame  # for programs: unrounded, a number to a cell
    legend: str = ""  # what the cells and their marks mean
    text_columns: int = 1  # on the left; they may wrap. The others hold numbers.
    key_columns: int = 1  # on the left; they say what a row is about, and go with every part
    rows_together: int = 1  # the rows come in groups of this many, which are never parted
    header_rows: int = 1  # at the top; they stay there when a page sorts the table
    page_only: tuple[int, ...] = ()  # columns that LaTeX leaves out, to save room
    latex_only: tuple[int, ...] = ()  # columns that a page shows in another form
    fine_print: str = ""  # what few readers need of the legend; a page folds it
    is_shown: bool = True  # False if it has nothing to show


def rows(frame: pd.DataFrame) -> Iterator[Any]:
    """Each with the columns as attributes."""
    return iter(frame.itertuples(index=False))


def as_csv(frame: pd.DataFrame) -> str:
    buffer = io.StringIO()
    columns = [_csv_column(frame[name]) for name in frame]
    csv.writer(buffer, lineterminator="\n").writerows([list(frame), *zip(*columns, strict=True)])
    return buffer.getvalue()


def _csv_column(column: pd.Series) -> list[object]:
    values: list[object] = column.tolist()
    if column.dtype in (float, int) and not column.hasnans:
        return values
    return [_csv_cell(value) for value in values]


@lru_cache(maxsize=1024, typed=True)  # a column has few names, many times
def _csv_cell(value: object) -> object:
    if isinstance(value, str):
        # A spreadsheet would run this as a formula; the apostrophe is its mark for plain text.
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    if isinstance(value, bool):
        return str(value).lower()
    if value is pd.NA or (isinstance(value, float) and math.isnan(value)):
        return ""
    return value
