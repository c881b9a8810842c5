"""A table, and how it is written as CSV and as LaTeX."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import pandas as pd

from coco_clustering.results.solver_trials import SolverTrials

_MATH_SPAN = re.compile(r"(?<!\\)(\$.+?(?<!\\)\$)")


class Bold(str):
    """A cell that is set in bold."""


class Name(str):
    """A cell that is a solver's label."""

    position: int  # among the solvers
    is_math: bool

    @classmethod
    def all(cls, solvers: Iterable[SolverTrials]) -> dict[str, "Name"]:
        names = {}
        for position, solver in enumerate(solvers):
            name = names[solver.name] = cls(solver.label)
            name.position, name.is_math = position, solver.is_relabelled
        return names

    @property
    def plain(self) -> str:
        return unicode_math(self) if self.is_math else str(self)


@cache
def unicode_math(label: str) -> str:
    """For a page, which cannot set TeX."""
    from pylatexenc.latex2text import LatexNodes2Text

    return _MATH_SPAN.sub(lambda span: str(LatexNodes2Text().latex_to_text(span[0])), label)


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    title: str
    shown: list[list[str]]  # for readers; the first row is the header
    data: pd.DataFrame  # for programs: unrounded, a number to a cell
    text_columns: int = 1  # on the left; the others hold numbers


def as_csv(frame: pd.DataFrame) -> str:
    buffer = io.StringIO()
    columns = [_csv_column(frame[name]) for name in frame]
    csv.writer(buffer, lineterminator="\n").writerows([list(frame), *zip(*columns, strict=True)])
    return buffer.getvalue()


def _csv_column(column: pd.Series) -> list[object]:
    def cell(value: object) -> object:
        if isinstance(value, float):
            return "" if math.isnan(value) else value
        if isinstance(value, str):
            # A spreadsheet would run this as a formula; the apostrophe is its mark for plain text.
            return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
        return str(value).lower() if isinstance(value, bool) else "" if value is pd.NA else value

    values: list[object] = column.tolist()
    if column.dtype in (float, int) and not column.hasnans:
        return values
    return [cell(value) for value in values]


def as_latex(table: Table) -> str:
    """A `tabular` that needs no package."""

    def line(cells: Sequence[str]) -> str:
        # The braces keep a leading [ or * from being read as part of the \\ before it.
        set_out = (r"\textbf" * isinstance(c, Bold) + f"{{{latex_text(c)}}}" for c in cells)
        return " & ".join(set_out) + r" \\"

    header, *rows = table.shown
    columns = "l" * table.text_columns + "r" * (len(header) - table.text_columns)
    lines = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", line(header), r"\hline"]
    return "\n".join([*lines, *map(line, rows), r"\hline", r"\end{tabular}", ""])


_MATH = {"∞": r"\infty", "★": r"\star", "·": r"\cdot", "×": r"\times", "±": r"\pm", "−": "-"}
_MATH |= {"<": "<", ">": ">", "|": "|", "≤": r"\leq", "≥": r"\geq", "µ": r"\mu"}
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi {o} pi rho "
    "varsigma sigma tau upsilon varphi chi psi omega"
)
_MATH |= {
    chr(ord("α") + i): name if "{" in name else f"\\{name}" for i, name in enumerate(_GREEK.split())
}
_MATH |= {c: "\\" + _MATH[c.lower()][1:].removeprefix("var").title() for c in "ΓΔΘΛΞΠΣΥΦΨΩ"}
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: rf"\ensuremath{{{code}}}" for character, code in _MATH.items()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "–": "--",
}
_ACCENTS = "\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327"  # that every LaTeX font has


def latex_text(text: str) -> str:
    if isinstance(text, Name) and text.is_math:
        parts = enumerate(_MATH_SPAN.split(text))
        return "".join(part if i % 2 else latex_text(str(part)) for i, part in parts)
    escaped = (_latex_character(c) for c in unicodedata.normalize("NFC", text))
    return "".join(f"{code}{{}}" if code == "-" and text.count("--") else code for code in escaped)


def _latex_character(character: str) -> str:
    if character in _LATEX:
        return _LATEX[character]
    if not character.isprintable():
        return " "
    base, *marks = list(unicodedata.normalize("NFD", character))
    plain = base.isascii() and ord(character) < 0x180 and all(m in _ACCENTS for m in marks)
    if plain or character in "ßæÆøØłŁœŒ":
        return character
    # XeLaTeX and LuaLaTeX can set any character; pdfLaTeX would stop, so it gets the code.
    return rf"\ifdefined\Umathchar {character}\else[U+{ord(character):04X}]\fi{{}}"
