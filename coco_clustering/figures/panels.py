"""A grid of panels with one legend, and with one label for each axis."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coco_clustering.figures import layout
from coco_clustering.figures.drawing import Drawn
from coco_clustering.figures.styles import Style

_SIZE = 7.5  # points
# In inches: the room for the y label, for a panel's y ticks, for a line of text, and at the right.
_Y_LABEL, _Y_TICKS, _LINE, _RIGHT = 0.16, 0.27, 0.15, 0.05
_LOWEST, _HIGHEST = 1.0, 1.5  # of a panel's axes
_MOST_ROWS = 4  # in a figure, so that it fits a page with its legend and caption
_LETTERS_AN_INCH = 16
_FINER = 0.75  # lines and markers, against those of a whole figure


@dataclass(frozen=True)
class Panel:
    title: str
    draw: Callable[[Axes], Drawn]


def grids(panels: Sequence[Panel], width: float, most_columns: int) -> list[Figure]:
    """One figure, or several if the panels need more than a page."""
    rows = math.ceil(len(panels) / most_columns)
    columns = math.ceil(len(panels) / rows)  # so that the last row is as full as it can be
    at_once = columns * math.ceil(rows / math.ceil(rows / _MOST_ROWS))
    starts = range(0, len(panels), at_once)
    return [_grid(panels[start : start + at_once], width, columns) for start in starts]


def _grid(panels: Sequence[Panel], width: float, columns: int) -> Figure:
    figure = Figure(dpi=72)
    every = [figure.add_subplot() for _ in panels]
    entries: dict[str, Style] = {}
    for panel, axes in zip(panels, every, strict=True):
        entries |= {entry.label: entry for entry in panel.draw(axes).legend}
        layout.set_type_size(axes, _SIZE)
        for line in axes.lines:
            line.set_markersize(_FINER * line.get_markersize())
            line.set_markeredgewidth(_FINER * line.get_markeredgewidth())
            line.set_linewidth(_FINER * line.get_linewidth())
    legend = layout.PlainLegend(list(entries.values()), width, _SIZE)
    x_labels = {axes.get_xlabel() for axes in every} - {""}
    shared_x = x_labels.pop() if len(x_labels) == 1 else ""

    cell_width = (width - _Y_LABEL - _RIGHT) / columns
    inner_width = cell_width - _Y_TICKS
    inner_height = min(max(0.72 * inner_width, _LOWEST), _HIGHEST)
    titles = [layout.wrap(panel.title, int(inner_width * _LETTERS_AN_INCH)) for panel in panels]
    above = _LINE * (1.6 + max(title.count("\n") for title in titles))
    below = _LINE * (any(len(axes.get_xticks()) for axes in every) + bool(x_labels))
    cell_height, rows = above + inner_height + below, math.ceil(len(panels) / columns)
    bottom = legend.height + 0.06 + (_LINE if shared_x else 0)
    height = bottom + rows * cell_height
    figure.set_size_inches(width, height)

    middle = (bottom + height) / 2 / height
    figure.text(0.01 / width, middle, every[0].get_ylabel(), size=_SIZE, rotation=90, va="center")
    figure.text(0.5, (bottom - 0.02) / height, shared_x, size=_SIZE, ha="center", va="top")
    for position, (axes, title) in enumerate(zip(every, titles, strict=True)):
        row, column = divmod(position, columns)
        x = _Y_LABEL + column * cell_width + _Y_TICKS
        y = height - row * cell_height - above - inner_height
        axes.set_position((x / width, y / height, inner_width / width, inner_height / height))
        axes.set_title(title, size=_SIZE, pad=4, parse_math=False)
        axes.set_xlabel("" if shared_x else axes.get_xlabel(), labelpad=1)
        axes.set_ylabel("")
    legend.draw(figure, legend.height + 0.02)
    return figure
