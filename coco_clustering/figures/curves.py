"""Curves over the evaluations: the runtime ECDF, and the best gap so far."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Polygon
from numpy.typing import NDArray

from coco_clustering.figures import drawing
from coco_clustering.figures.drawing import Drawn, Readout
from coco_clustering.figures.styles import Look, Style, Styles
from coco_clustering.problems.specs import FINAL_TARGET
from coco_clustering.wording import number

HIGHEST = 1e8  # the largest gap or ratio shown; a stand-in for NaN lies far above
MOST_BANDS = 6
_READINGS = 10  # in a decade


def ecdf(
    axes: Axes,
    frame: pd.DataFrame,
    styles: Styles,
    restarts_from: Mapping[str, float],
    horizons: Sequence[float],
    budget: str,
) -> Drawn:
    """`horizons` are those of its problems, at the `budget`. If they differ, a band spans them."""
    curves = list(drawing.by_solver(frame, styles, "evaluations_per_dimension", "fraction"))
    budgets = curves[0][2][0]
    x, last = np.log10(budgets), round(np.log10(budgets[-1]))
    read = slice(None, None, len(x) // last // _READINGS)
    names = [f"{number(budget)}·n evaluations" for budget in budgets[read]]
    readout, legend = Readout(x[read].tolist(), names, "fraction reached"), []
    for position, (name, style, (_, y)) in enumerate(curves):
        look: Look = {
            "gid": style.gid,
            "clip_on": False,
            "markevery": drawing.spaced(len(x), position),
        }
        axes.plot(x, y, **style.line, **look)
        if name in restarts_from:
            place = np.log10(max(restarts_from[name], 1))
            cross: Look = {"marker": "x", "markersize": 8, "markeredgewidth": 1.5, "clip_on": False}
            axes.plot(place, np.interp(place, x, y), **style.marker_only | cross)
        readout.values[name] = y[read]
        legend.append(style)
    if max(horizons) >= 1:
        legend.append(_mark_horizons(axes, max(min(horizons), 1), max(horizons), budget))
    axes.set(xlim=(0, last), ylim=(0, 1), xlabel=drawing.PER_DIMENSION)
    axes.set_ylabel("fraction of targets reached")
    drawing.ticks(axes.xaxis, drawing.whole_numbers(0, last))
    drawing.ticks(axes.yaxis, [0, 0.2, 0.4, 0.6, 0.8, 1])
    return Drawn(legend, readout)


def _mark_horizons(axes: Axes, least: float, greatest: float, budget: str) -> Style:
    left, right = np.log10([least, greatest])
    if left == right:
        line: Look = {"color": "0.35", "linestyle": ":", "linewidth": 0.9}
        axes.plot([left, left], [0, 1], **line)
        return Style(f"horizon, {budget} evaluations", line)
    band: Look = {"color": "0.5", "alpha": 0.18}
    axes.axvspan(left, right, linewidth=0, zorder=1.6, **band)
    return Style(
        f"horizons, {budget} evaluations", band | {"linewidth": 6, "solid_capstyle": "butt"}
    )


def convergence(axes: Axes, frame: pd.DataFrame, styles: Styles, dimension: int) -> Drawn:
    curves = list(drawing.by_solver(frame, styles, "evaluations", "q25", "median", "q75"))
    counts = _readings(np.unique([1, *frame["evaluations"]]))
    places = np.log10(counts / dimension)
    names = [f"{count:,} evaluations" for count in counts]
    readout = Readout(places.tolist(), names, "median gap", missing="ended")
    heights: list[float] = []
    for position, (name, style, (evaluations, *gaps)) in enumerate(curves):
        x = np.log10(evaluations / dimension)
        # Failed trials make a quartile infinite. It is not drawn.
        logs = np.log10(np.clip(gaps, FINAL_TARGET, HIGHEST))
        low, median, high = np.where(np.isinf(gaps), np.nan, logs)
        if len(curves) <= MOST_BANDS and np.isfinite(high).all():
            steps = np.repeat(x, 2)[1:]
            edges = [np.column_stack([steps, np.repeat(y, 2)[:-1]]) for y in (low, high)]
            band = np.vstack([edges[0], edges[1][::-1]])
            axes.add_artist(Polygon(band, color=style.colour, alpha=0.15, lw=0, gid=style.gid))
        marked = drawing.spaced(len(x), position)
        axes.plot(x, median, drawstyle="steps-post", markevery=marked, gid=style.gid, **style.line)
        read = gaps[1][evaluations.searchsorted(counts, side="right") - 1]
        has_solved = gaps[1][-1] <= FINAL_TARGET  # so more evaluations would change nothing
        readout.values[name] = np.where((counts <= evaluations[-1]) | has_solved, read, np.nan)
        heights += [median.min(), median.max(), low.min(), high.max()]
    bottom, top = drawing.decades(heights)
    axes.set(xlabel=drawing.PER_DIMENSION, ylabel=drawing.GAP)
    axes.set_xlim(places[0] - 0.05, places[-1] + 0.1)
    axes.set_ylim(bottom - (top - bottom) / 40, top + (top - bottom) / 40)
    drawing.ticks(axes.xaxis, drawing.whole_numbers(*drawing.decades(places)))
    drawing.ticks(axes.yaxis, drawing.whole_numbers(bottom, top))
    return Drawn([style for _, style, _ in curves], readout)


def _readings(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """Of these ascending counts, the first in each tenth of a decade, and the last of all."""
    _, firsts = np.unique(np.floor(np.log10(counts) * _READINGS), return_index=True)
    return np.unique([*counts[firsts], counts[-1]])
