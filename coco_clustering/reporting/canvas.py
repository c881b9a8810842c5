"""What all figures share: each solver's style, the frame, the legend and the files."""

import io
import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import matplotlib
from cocopp import genericsettings
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator

from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting.baselines import VIRTUAL_BEST
from coco_clustering.reporting.entrants import Entrant
from coco_clustering.reporting.runtimes import Analysis, Runtimes

Style = dict[str, Any]

LABEL_POINTS = 9
LINE_INCHES = LABEL_POINTS * 1.3 / 72
REFERENCE_STYLE: Style = {"color": "wheat", "linewidth": 5, "marker": "D", "markersize": 6}
REFERENCE_STYLE |= {"markeredgecolor": "wheat", "zorder": 1.9}
_LEFT, _BOTTOM, _TOP, _WIDTH, _HEIGHT = 0.75, 0.55, 0.2, 4.3, 3.1  # inches


@dataclass(frozen=True)
class Picture:
    name: str  # of its files
    title: str
    files: dict[str, bytes]  # by extension
    width: int  # in CSS pixels


def wrapped(text: str, width: int = 44) -> str:
    return "\n".join(textwrap.wrap(text, width, break_on_hyphens=False)) or text


def inches(text: str, points: float = LABEL_POINTS) -> float:
    font = FontProperties(size=points)
    measure = text_to_path.get_text_width_height_descent
    return max(float(measure(line, font, ismath=False)[0]) for line in text.split("\n")) / 72


class Canvas:
    def __init__(self, entrants: Sequence[Entrant], pdf: bool) -> None:
        self._formats = ["svg", "pdf"] if pdf else ["svg"]
        self.labels = {entrant: wrapped(entrant.label) for entrant in entrants}
        self.styles = {entrant: _style(i) for i, entrant in enumerate(entrants)}
        matplotlib.rcdefaults()
        pyplot.switch_backend("svg")
        matplotlib.rcParams.update(
            {
                "text.parse_math": False,  # a solver's name is text, dollar signs and all
                "svg.fonttype": "none",
                "svg.hashsalt": "coco-clustering",
                "pdf.fonttype": 42,
                "font.size": 10,
                "axes.titlesize": 10,
                "axes.titley": 1.015,
                "axes.formatter.useoffset": False,
                "grid.color": "0.88",
            }
        )

    def curves(
        self, analysis: Analysis, specs: Sequence[ProblemSpec]
    ) -> list[tuple[str, Style, list[Runtimes]]]:
        """The label, style and runtimes of each solver, and of the virtual best."""
        curves = [
            (label, self.styles[entrant], [analysis.of(entrant, spec) for spec in specs])
            for entrant, label in self.labels.items()
        ]
        if analysis.reference:
            curves.append((VIRTUAL_BEST, REFERENCE_STYLE, [analysis.reference[s] for s in specs]))
        return curves

    def frame(
        self,
        title: str,
        labels: Sequence[str],
        left: float = 0,
        bottom: float = 0,
        evenly: bool = False,
    ) -> Axes:
        """Axes of a fixed size, with room on the right for these labels.

        Laid out by arithmetic: matplotlib's layout engines would draw each figure twice.
        """
        title = "\n".join(wrapped(line, 54) for line in title.split("\n"))
        lines = sorted((label.count("\n") + 1 for label in labels), reverse=True)
        tallest = lines[0]
        # cocopp spaces the labels of an ECDF evenly, so its two tallest must fit side by side.
        spread = len(lines) * fmean(lines[:2]) if evenly else sum(lines)
        height = max(_HEIGHT, spread * LINE_INCHES + len(lines) * 0.07)
        top = _TOP + 0.17 * (title.count("\n") + 1) + (tallest - 1) * LINE_INCHES / 2
        left, bottom = _LEFT + left, _BOTTOM + bottom
        size = left + _WIDTH + 0.75 + max(map(inches, labels)), bottom + height + top
        figure = pyplot.figure(figsize=size)
        box = left / size[0], bottom / size[1], _WIDTH / size[0], height / size[1]
        axes = figure.add_axes(box)
        axes.set_title(title)
        axes.xaxis.set_label_coords(0.5, -0.3 / height)
        axes.yaxis.set_label_coords(-0.53 / _WIDTH, 0.5)
        axes.grid(True)
        axes.set_axisbelow(True)
        return axes

    def finish(self, figure: Any, name: str, title: str) -> Picture:
        assert isinstance(figure, Figure)
        files = {}
        for extension in self._formats:
            undated = {"Date" if extension == "svg" else "CreationDate": None}
            figure.savefig(buffer := io.BytesIO(), format=extension, metadata=undated)
            files[extension] = buffer.getvalue()
        pyplot.close(figure)
        return Picture(name, title, files, round(figure.get_figwidth() * 88))


def legend(axes: Axes, entries: Sequence[tuple[str, Style]]) -> None:
    handles = [Line2D([], [], **style) for _, style in entries]
    box = axes.legend(
        handles,
        ["label"] * len(entries),  # matplotlib drops a label that starts with an underscore
        loc="center left",
        bbox_to_anchor=(1.01, 0.5),
        fontsize=LABEL_POINTS,
        frameon=False,
    )
    for text, (label, _) in zip(box.get_texts(), entries, strict=True):
        text.set_text(label)


def whole_ticks(axis: Any) -> None:
    axis.set_major_locator(MaxNLocator(7, integer=True))


def dimension_axis(axes: Axes, specs: Sequence[ProblemSpec]) -> None:
    """For the problems of one dataset."""
    dimensions, d = [spec.dimension for spec in specs], specs[0].dimension // specs[0].k
    low, high = dimensions[0] - d / 2, dimensions[-1] + d / 2
    ticks = dimensions[:1]
    for dimension in dimensions:
        if dimension - ticks[-1] >= (high - low) / 12:
            ticks.append(dimension)
    axes.set_xticks(ticks)
    axes.set_xlim(low, high)
    axes.set_xlabel(f"dimension n = {d}·k")


def decades(values: Sequence[float], least_top: float = -math.inf) -> tuple[int, int]:
    """Whole limits around the finite ones of these logarithms."""
    finite = [value for value in values if math.isfinite(value)] or [0]
    low = math.floor(min(finite))
    return low, math.ceil(max(*finite, low + 1, least_top))


def _style(position: int) -> Style:
    """cocopp's colour and marker for the solver in this position."""
    theirs = genericsettings.line_styles[position % len(genericsettings.line_styles)]
    return {
        **{key: theirs[key] for key in ("color", "marker", "linestyle")},
        "markeredgecolor": theirs["color"],
        "markerfacecolor": "none",
        "markersize": 6.5,
        "linewidth": 1.4,
    }
