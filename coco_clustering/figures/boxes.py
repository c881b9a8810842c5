"""Box plots of the gaps at one budget."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from coco_clustering.analysis.fixed_budget import QUARTILES
from coco_clustering.figures import drawing
from coco_clustering.figures.curves import HIGHEST
from coco_clustering.figures.drawing import Drawn, Readout
from coco_clustering.figures.styles import Look, Styles
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.specs import FINAL_TARGET, ProblemSpec

_GROUP, _BOX = 0.84, 0.7  # the share of its room that a group of boxes fills, and one box
_MOST_AT_FULL_SIZE = 20  # boxes; more get smaller markers


def boxes(axes: Axes, frame: pd.DataFrame, styles: Styles, specs: Sequence[ProblemSpec]) -> Drawn:
    """For the problems of one dataset: a group for each k, with a box for each solver.

    Each solver's boxes are one path, which is far quicker to draw than matplotlib's own box plot.
    """
    solvers = list(drawing.by_solver(frame, styles, "k", *QUARTILES))
    groups, room = np.arange(len(specs), dtype=float), _GROUP / len(solvers)
    readout = Readout(groups.tolist(), drawing.problem_names(specs), "median gap")
    shrink = 1 if len(frame) <= _MOST_AT_FULL_SIZE else 0.7
    heights, legend = [], []
    for position, (name, style, (k, *quartiles)) in enumerate(solvers):
        gaps = np.array([drawing.along(specs, k, each) for each in quartiles])
        logs = np.log10(np.clip(gaps, FINAL_TARGET, HIGHEST))
        x = groups - _GROUP / 2 + (position + 0.5) * room
        outline: Look = {"color": style.colour, "linewidth": 0.8, "gid": style.gid}
        axes.plot(*_outlines(x, logs, _BOX * min(room, 0.25) / 2), **outline)
        marker = style.marker_only | {"markersize": style.line["markersize"] * shrink}
        axes.plot(x, logs[2], **marker)
        readout.values[name] = gaps[2]
        heights += logs.ravel().tolist()
        legend.append(replace(style, line=style.line | {"linestyle": ""}))
    for group in groups[1::2]:
        axes.axvspan(group - 0.5, group + 0.5, color="0.95", linewidth=0, zorder=0.4)
    bottom, top = drawing.decades(heights)
    axes.set(xlim=(-0.5, len(specs) - 0.5), ylabel=drawing.GAP)
    axes.set_ylim(bottom - (top - bottom) / 20, top + (top - bottom) / 20)
    drawing.ticks(axes.yaxis, drawing.whole_numbers(bottom, top))
    if len(specs) > 1:
        shown = slice(None, None, 1 + len(specs) // 13)
        drawing.ticks(axes.xaxis, groups[shown].tolist(), [str(s.k) for s in specs[shown]])
        axes.set_xlabel("number of centres k")
    else:
        drawing.ticks(axes.xaxis, [])
    return Drawn(legend, readout)


def _outlines(x: Floats, logs: Floats, half_width: float) -> tuple[Floats, Floats]:
    """The x and y of a path that draws a box at each x. NaN lifts the pen."""
    best, low, median, high, worst = logs
    left, right, lift = x - half_width, x + half_width, x * np.nan
    box = [(left, low), (right, low), (right, high), (left, high), (left, low)]
    strokes = [
        box,
        [(left, median), (right, median)],
        [(x, best), (x, low)],
        [(x, high), (x, worst)],
    ]
    points = np.array([point for stroke in strokes for point in [*stroke, (lift, lift)]])
    return points[:, 0].T.ravel(), points[:, 1].T.ravel()
