"""A table, and how it is written as CSV and as LaTeX."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass


class Bold(str):
    """A cell that is set in bold."""


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    title: str
    shown: list[list[str]]  # for readers; the first row is the header
    data: list[list[object]]  # for programs: unrounded, a number to a cell; with a header too
    text_columns: int = 1  # on the left; the others hold numbers


def number(value: float, digits: int = 3) -> str:
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "∞"
    if 10**digits <= float(f"{abs(value):.{digits}g}") < 1e5:
        return f"{value:.0f}"
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{value:.{digits}g}")


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(map(_csv_cell, row) for row in rows)
    return buffer.getvalue()


def _csv_cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(float(value))
    # A spreadsheet would run this text as a formula; the apostrophe is its mark for plain text.
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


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
