"""A table as LaTeX that fits a given width in 8 pt type, and needs no package.

Names and headings are wrapped until the table fits. If it is still too wide, it is split into
parts, each with the key columns and some of the others. A part that is too long for a page is
split again, between rows. Widths are worked out from the metrics of LaTeX's default font.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from coco_clustering.reporting import labels
from coco_clustering.reporting.tables import Cell, Name, Table

# All lengths are in TeX's points, of which an inch has 72.27.
_SIZE, _LINE = 8, 9.5
_PADDING, _MOST_PADDING = 3, 6  # on each side of a column
_HIGHEST = 480  # of a part; with its caption it fits any page
_WRAP_WIDTHS = (300, 200, 130, 100, 80, 66, 56)  # tried in turn for names and other text
_SHARE_FOR_HEADINGS = 0.5  # of that width, for a heading that is no name
# Computer Modern at 8 pt is wider than at 10 pt, in proportion, and its bold is wider again.
_WIDER_AT_8_PT, _WIDER_IF_BOLD = 1.07, 1.16
_PIECE = re.compile(r"[^ ,:/=_\-]*[ ,:/=_\-]*")  # a line may end after one of these


@dataclass(frozen=True)
class _Cell:
    lines: tuple[str, ...]  # as LaTeX
    width: float


def as_latex(table: Table, inches: float, is_long: bool = False) -> str:
    """One `tabular`, or several, each in a paragraph of its own.

    If it `is_long`, LaTeX breaks it where a page ends. That takes the package longtable.
    """
    room = inches * 72.27
    layouts = []
    for wrap_width in _WRAP_WIDTHS:
        layouts.append(_laid_out(table, min(wrap_width, 0.6 * room), room))
        if len(layouts[-1][1]) == 1:
            break
    # Narrower text makes higher rows, which is worth it only if it saves a part.
    grid, column_sets = min(layouts, key=lambda layout: len(layout[1]))
    bodies = [grid[1:]] if is_long else _pages(grid, table.rows_together)
    parts = [
        _tabular(table, [[row[c] for c in columns] for row in [grid[0], *body]], columns, is_long)
        for body in bodies
        for columns in column_sets
    ]
    comment = f"% Laid out for a width of {inches:g} inches.\n"
    if len(parts) > 1:
        comment += f"% It has {len(parts)} parts. Outside a float, pages can break between them.\n"
    padding = min(_padding(grid, columns, room) for columns in column_sets)
    opening = rf"{{\fontsize{{{_SIZE}}}{{{_LINE}}}\selectfont\frenchspacing"
    opening += rf"\setlength{{\tabcolsep}}{{{padding}pt}}%"
    body = "%\n\\par\\medskip\n".join(parts)
    return f"{comment}{opening}\n{body}}}%\n"


def _laid_out(
    table: Table, wrap_width: float, room: float
) -> tuple[list[list[_Cell]], list[list[int]]]:
    """The cells, and the columns of each part."""
    header, *body = table.shown
    grid = [
        [_cell(text, wrap_width if c < table.text_columns else room) for c, text in enumerate(row)]
        for row in body
    ]
    widths = [max((row[c].width for row in grid), default=0) for c in range(len(header))]
    headings = []
    for text, width in zip(header, widths, strict=True):
        least = wrap_width if isinstance(text, Name) else _SHARE_FOR_HEADINGS * wrap_width
        headings.append(_cell(text, max(width, least), may_cut_words=isinstance(text, Name)))
    widths = [max(w, cell.width) + 2 * _PADDING for w, cell in zip(widths, headings, strict=True)]

    keys = list(range(table.key_columns))
    others = [c for c in range(len(keys), len(header)) if c not in table.page_only]
    free = room + 2 * _PADDING - sum(widths[c] for c in keys)  # the outer edges have no padding
    sets = _packed(others, widths, free)
    # The narrowest parts that are no more in number, so that the last is not left with one column.
    for share in (0.6, 0.7, 0.8, 0.9):
        evener = _packed(others, widths, share * free)
        if len(evener) == len(sets):
            sets = evener
            break
    return [headings, *grid], [keys + columns for columns in sets]


def _padding(grid: list[list[_Cell]], columns: list[int], room: float) -> int:
    """As much as there is room for."""
    spare = room - sum(max(row[c].width for row in grid) for c in columns)
    return int(min(max(spare / (2 * len(columns) - 2), _PADDING), _MOST_PADDING))


def _packed(columns: Sequence[int], widths: Sequence[float], free: float) -> list[list[int]]:
    sets: list[list[int]] = [[]]
    for column in columns:
        if sets[-1] and sum(widths[c] for c in [*sets[-1], column]) > free:
            sets.append([])
        sets[-1].append(column)
    return sets


def _pages(grid: list[list[_Cell]], together: int) -> list[list[list[_Cell]]]:
    """The rows under the header, in runs that each fit a page."""
    pages: list[list[list[_Cell]]] = [[]]
    height = heading = _height(grid[0])
    for first in range(1, len(grid), together):
        group = grid[first : first + together]
        needed = sum(map(_height, group)) + _PADDING
        is_total = len(group) < together  # a last row of totals, which must not stand alone
        if pages[-1] and height + needed > _HIGHEST and not is_total:
            pages.append([])
            height = heading
        pages[-1] += group
        height += needed
    return pages


def _height(row: list[_Cell]) -> float:
    return max(len(cell.lines) for cell in row) * _LINE


def _tabular(table: Table, rows: list[list[_Cell]], columns: list[int], is_long: bool) -> str:
    alignments = "".join("l" if c < table.text_columns else "r" for c in columns)
    header, *body = rows
    has_stacks = any(len(cell.lines) > 1 for row in body for cell in row)
    environment = "longtable" if is_long else "tabular"
    opening = rf"\begin{{{environment}}}{{@{{}}{alignments}@{{}}}}"
    lines = [opening if is_long else rf"\noindent{opening}", r"\hline"]
    lines += [_row(header, alignments, "b"), r"\hline"]
    if is_long:
        lines.append(r"\endhead")
    for number, row in enumerate(body, start=1):
        lines.append(_row(row, alignments, "t"))
        if table.rows_together == 1:
            if has_stacks:
                lines[-1] += "[2pt]"
        elif number % table.rows_together == 0:
            if number < len(body):
                lines.append(r"\hline")
        elif is_long:
            lines[-1] += "*"  # no page may end after this row
    # longtable's own rule is double, and a page may end between its halves.
    last_rule = rf"\noalign{{\nobreak}}\cline{{1-{len(header)}}}" if is_long else r"\hline"
    return "\n".join([*lines, last_rule, rf"\end{{{environment}}}"])


def _row(cells: list[_Cell], alignments: str, anchor: str) -> str:
    code = []
    for cell, alignment in zip(cells, alignments, strict=True):
        # The braces keep a leading [ or * from being read as part of the \\ before it.
        text = r"\\".join(f"{{{line}}}" for line in cell.lines)
        if len(cell.lines) > 1:
            text = rf"\begin{{tabular}}[{anchor}]{{@{{}}{alignment}@{{}}}}{text}\end{{tabular}}"
        code.append(text)
    return " & ".join(code) + r" \\"


def _cell(text: str, room: float, may_cut_words: bool = True) -> _Cell:
    is_math = isinstance(text, Name) and text.is_math
    is_bold = isinstance(text, Cell) and text.is_bold
    return _measured(str(text), is_math, is_bold, room, may_cut_words)


@lru_cache(maxsize=8192)
def _measured(text: str, is_math: bool, is_bold: bool, room: float, may_cut_words: bool) -> _Cell:
    lines = text.split("\n")
    if max(_width(line, is_math) for line in lines) > room:
        lines = [part for line in lines for part in _wrapped(line, is_math, room, may_cut_words)]
    width = max(_width(line, is_math) for line in lines)
    code = [labels.latex_label(line) if is_math else labels.latex_text(line) for line in lines]
    if is_bold:
        return _Cell(tuple(rf"\textbf{{{line}}}" for line in code), width * _WIDER_IF_BOLD)
    return _Cell(tuple(code), width)


def _wrapped(text: str, is_math: bool, room: float, may_cut_words: bool) -> list[str]:
    """Lines end after a space or a punctuation mark if they can. Math stays whole."""
    pieces: list[str] = []
    for i, part in enumerate(labels.pieces(text) if is_math else [text]):
        for piece in [part] if i % 2 else _PIECE.findall(part):
            is_cut = may_cut_words and i % 2 == 0 and _width(piece.rstrip(), False) > room
            pieces += re.findall(r"\\\$|.", piece) if is_cut else [piece]
    if not may_cut_words:  # a heading, in which "2,000" stays whole
        pieces = re.findall(r"\S+ *", text)
    lines = [""]
    for piece in pieces:
        if lines[-1] and _width((lines[-1] + piece).rstrip(), is_math) > room:
            lines.append("")
        lines[-1] += piece
    return [line.strip() for line in lines]


def _width(line: str, is_math: bool) -> float:
    if is_math and "$" in line:
        line = labels.unicode_math(line)
        spaces = 0.56 * sum(map(line.count, "+-=<>,"))  # which TeX puts around such signs
        return (1.1 * sum(map(_ems, line)) + spaces) * _SIZE
    return sum(map(_ems, line)) * _SIZE


@cache
def _ems(character: str) -> float:
    """The width of a character, in font sizes; a little too much where it is not known."""
    if labels.is_shown_by_code(character):
        return sum(map(_ems, f"[U+{ord(character):04X}]"))
    if character in "–·★†":
        return 0.54
    if not character.isascii():
        return 1.07 if character in "∞—→←" else 0.85
    if not character.isalnum() and character not in " .,:;()[]/-+=*!?'%&#@":
        return 0.85
    glyph = _computer_modern().load_char(ord(character))
    return _WIDER_AT_8_PT * glyph.linearHoriAdvance / 65536 / 100


@cache
def _computer_modern() -> FT2Font:
    """At 100 pt. matplotlib ships it."""
    font = FT2Font(font_manager.findfont("cmr10", fallback_to_default=False))
    font.set_size(100, 72)
    return font
