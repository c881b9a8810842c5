"""The critical-difference diagram of Demšar (2006), with the names in one column."""

import math
from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes

from coco_clustering.figures import drawing
from coco_clustering.figures.drawing import Drawn
from coco_clustering.figures.styles import Look, Style, Styles

_BAR_STEP = 0.35  # between two bars, in rows


def critical_difference(
    axes: Axes, frame: pd.DataFrame, styles: Styles, joined: Sequence[range], outcome: str
) -> Drawn:
    """A row for each solver, best first. `joined` has the positions that each bar covers."""
    ranks, count = frame["mean_rank"].tolist(), len(frame)
    left, top = 1 - max(count - 1, 1) / 15, -0.8 - _BAR_STEP * len(joined)
    named = [styles[solver] for solver in frame["solver"]]
    for row, (rank, style) in enumerate(zip(ranks, named, strict=True)):
        line: Look = style.line | {"linestyle": "-", "linewidth": 1, "markevery": [1]}
        axes.plot([rank, rank, left], [top, row, row], gid=style.gid, **line)
    bar: Look = {"color": "black", "linewidth": 2.5, "solid_capstyle": "round", "zorder": 3}
    for level, positions in enumerate(joined, start=1):
        ends = [ranks[positions[0]] - 0.02, ranks[positions[-1]] + 0.02]
        axes.plot(ends, [top + level * _BAR_STEP] * 2, **bar)
    bottom, critical = count - 0.4, float(frame["critical_difference"].iloc[0])
    if math.isfinite(critical) and critical <= count - 1:
        ruler: Look = {"color": "0.3", "linewidth": 1, "marker": "|"}
        axes.plot([1, 1 + critical], [count, count], **ruler)
        named, bottom = [*named, Style("critical difference", ruler)], count + 0.6
    axes.set(xlim=(left, max(count, 2) + 1 - left), ylim=(bottom, top))
    drawing.ticks(axes.xaxis, drawing.whole_numbers(1, max(count, 2)))
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.set_xlabel(f"mean rank (1 is best)\n{outcome}")
    axes.yaxis.grid(False)
    return Drawn([], rows=named)
