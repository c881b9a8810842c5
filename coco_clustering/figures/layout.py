"""The legend, and a figure of a given width with the legend below its axes."""

import math
import re
import textwrap
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import ScaledTranslation

from coco_clustering.figures.drawing import Drawn
from coco_clustering.figures.styles import Look, Style

WIDTH, NARROWEST, WIDEST = 4.8, 2.5, 30.0  # inches
_LEFT, _RIGHT, _TOP, _BOTTOM = 0.62, 0.1, 0.1, 0.45
# Of the legend, in font sizes: a sample of the line with the pad after it, the gap between two
# entries, the height of a line of text, and the space between two rows.
_HANDLE, _HANDLE_PAD, _GAP, _LEADING, _SPACING = 2.4, 0.35, 0.8, 1.2, 0.12
_MOST_FOR_LEGEND = 0.28  # as a share of the figure's height


def points(width: float) -> float:
    """The size of all text in a figure of this width."""
    return 7.5 if width < 4 else 9


def legend(axes: Axes, entries: Sequence[Style], **placing: Any) -> Legend:
    handles = [Line2D([], [], **entry.line) for entry in entries]
    # The labels go in afterwards: matplotlib drops one that starts with an underscore.
    box = axes.legend(handles, ["label"] * len(entries), **placing)
    for text, handle, entry in zip(box.get_texts(), box.legend_handles, entries, strict=True):
        text.set(text=entry.label, parse_math=entry.is_math, gid=entry.gid)
        if not entry.is_math:
            text.set_usetex(False)
        if handle is not None:
            handle.set_gid(entry.gid)
    return box


def for_notebook(axes: Axes, drawn: Drawn) -> None:
    """Lay out a figure that its user may edit, with matplotlib's own legend below the axes."""
    figure, size = axes.figure, points(WIDTH)
    assert isinstance(figure, Figure)
    entries = [_wrapped(entry, WIDTH - 1.2, size) for entry in drawn.legend]
    columns = 2 if all(_wide([entry], size) < WIDTH / 2 - 0.4 for entry in entries) else 1
    legend_height = sum(map(_high, entries)) / columns * size / 72
    figure.set(layout_engine="constrained", size_inches=(WIDTH, 3.5 + legend_height))
    set_type_size(axes, size)
    if drawn.rows:
        name_rows(axes, drawn.rows)
    else:
        below = axes.transAxes + ScaledTranslation(0, -0.45, figure.dpi_scale_trans)
        place: Look = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below}
        look: Look = {"fontsize": size, "frameon": False, "labelspacing": _SPACING}
        legend(axes, entries, ncols=columns, **look, **place)


def arrange(axes: Axes, drawn: Drawn, width: float) -> None:
    """Size a report's figure by arithmetic: matplotlib's layout engines would draw it twice."""
    figure = axes.figure
    assert isinstance(figure, Figure)
    set_type_size(axes, points(width))
    if drawn.rows:
        _arrange_rows(figure, axes, drawn.rows, width)
    else:
        _arrange_legend(figure, axes, drawn.legend, width)


def set_type_size(axes: Axes, size: float) -> None:
    if axes.xaxis.get_tick_params().get("labelsize") != size:  # slow, and Axes are used again
        axes.tick_params(labelsize=size, pad=2, length=2.5)
    for axis in (axes.xaxis, axes.yaxis):
        axis.label.set_fontsize(size)


class PlainLegend:
    """Lines and texts, placed by arithmetic: matplotlib's legend takes a quarter of the time."""

    def __init__(self, entries: Sequence[Style], width: float, size: float) -> None:
        self._size, room = size, width - 0.1
        wrapped = [_wrapped(entry, room - _HANDLE * size / 72, size) for entry in entries]
        self._lines = _lines(wrapped, room, size)
        self.height = size / 72 * sum(max(map(_high, line)) for line in self._lines)  # in inches

    def draw(self, figure: Figure, top: float) -> None:
        """Centred, with its upper edge `top` inches above the figure's lower one."""
        (width, height), size = figure.get_size_inches(), self._size
        em = size / 72
        for entries in self._lines:
            line_height = max(map(_high, entries)) * em
            y = (top - line_height / 2) / height
            left = (width - _wide(entries, size)) / 2
            for entry in entries:
                xs = left + np.array([0, 0.5, 1]) * (_HANDLE - _HANDLE_PAD) * em
                line: Look = {**entry.line, "markevery": [1], "gid": entry.gid}
                figure.add_artist(Line2D(xs / width, [y] * 3, **line))
                look: Look = {"size": size, "va": "center", "parse_math": entry.is_math}
                x = (left + _HANDLE * em) / width
                figure.add_artist(Text(x, y, entry.label, gid=entry.gid, **look))
                left += _wide([entry], size) + _GAP * em
            top -= line_height


def name_rows(axes: Axes, rows: Sequence[Style]) -> None:
    """Write the labels along the y axis, at 0, 1, 2…"""
    axes.set_yticks(range(len(rows)), [row.label for row in rows])
    for text, row in zip(axes.get_yticklabels(), rows, strict=True):
        text.set(parse_math=row.is_math, gid=row.gid)


def _arrange_rows(figure: Figure, axes: Axes, rows: Sequence[Style], width: float) -> None:
    """For a diagram with its x axis at the top, and a named row for each solver."""
    size = points(width)
    em = size / 72
    rows = [_wrapped(row, 0.48 * width, size) for row in rows]
    name_rows(axes, rows)
    left = max(_inches(row.label, row.is_math, size) for row in rows) + 0.14
    inner_height = abs(np.subtract(*axes.get_ylim())) * max(map(_high, rows)) * em
    above = (axes.get_xlabel().count("\n") + 2.6) * _LEADING * em
    height = 0.04 + inner_height + above
    figure.set_size_inches(width, height)
    inner_width = width - left - _RIGHT
    axes.set_position((left / width, 0.04 / height, inner_width / width, inner_height / height))
    axes.xaxis.set_label_coords(0.5, 1 + 1.8 * em / inner_height)


def _arrange_legend(figure: Figure, axes: Axes, entries: Sequence[Style], width: float) -> None:
    size = points(width)
    em, plain = size / 72, PlainLegend(entries, width, size)
    extra = [axis.label.get_text().count("\n") * _LEADING * em for axis in (axes.xaxis, axes.yaxis)]
    left, below = _LEFT * size / 9 + extra[1], _BOTTOM * size / 9 + extra[0]
    inner_width = width - left - _RIGHT
    # A long legend gets higher axes, up to a square, so that it does not dwarf them.
    wanted = plain.height / _MOST_FOR_LEGEND - plain.height - below - _TOP
    inner_height = min(max(wanted, 0.68 * inner_width), inner_width)
    bottom = below + plain.height + 0.04
    height = bottom + inner_height + _TOP
    figure.set_size_inches(width, height)
    axes.set_position((left / width, bottom / height, inner_width / width, inner_height / height))
    axes.xaxis.set_label_coords(0.5, -1.9 * em / inner_height)
    axes.yaxis.set_label_coords(-3.75 * em / inner_width, 0.5)
    plain.draw(figure, bottom - below)


def _lines(entries: Sequence[Style], room: float, size: float) -> list[list[Style]]:
    """As words fill the lines of a paragraph, which wastes less room than columns do."""
    lines: list[list[Style]] = []
    for entry in entries:
        if lines and _wide([*lines[-1], entry], size) <= room:
            lines[-1].append(entry)
        else:
            lines.append([entry])
    return lines


def _high(entry: Style) -> float:
    """In font sizes."""
    for_math = 0.2 if entry.is_math else 0
    return (entry.label.count("\n") + 1) * _LEADING + _SPACING + for_math


def _wide(entries: Sequence[Style], size: float) -> float:
    """Side by side, in inches."""
    texts = sum(_inches(entry.label, entry.is_math, size) for entry in entries)
    return texts + (len(entries) * (_HANDLE + _GAP) - _GAP) * size / 72


def _wrapped(entry: Style, room: float, size: float) -> Style:
    label, letters = entry.label, len(entry.label)
    while _inches(label, entry.is_math, size) > room and letters > 8:
        letters = math.floor(letters * 0.9)
        label = wrap(entry.label, letters, entry.is_math)
    return Style(label, entry.line, entry.is_math, entry.gid)


def wrap(text: str, letters: int, is_math: bool = False) -> str:
    """Math stays whole, on one line."""
    if is_math:
        text = re.sub(r"\$[^$]*\$", lambda math: math[0].replace(" ", "\0"), text)
    lines = textwrap.wrap(text, letters, break_on_hyphens=False, break_long_words=not is_math)
    return "\n".join(lines).replace("\0", " ")


def _inches(text: str, is_math: bool, size: float) -> float:
    return max(extent(line, is_math and "$" in line, size)[0] for line in text.split("\n")) / 72


@lru_cache(maxsize=4096)
def extent(line: str, is_math: bool, size: float) -> tuple[float, float, float]:
    """Width, height and descent, in points."""
    font = FontProperties(family="DejaVu Sans", size=size)
    return text_to_path.get_text_width_height_descent(line, font, is_math)
