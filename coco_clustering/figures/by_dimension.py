"""Figures over the problems of one dataset: ERT, one solver's against another's, and final f."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

from coco_clustering.figures import drawing
from coco_clustering.figures.curves import HIGHEST
from coco_clustering.figures.drawing import Drawn, Readout
from coco_clustering.figures.layout import wrap
from coco_clustering.figures.styles import MARKERS, Look, Style, Styles
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.wording import number

_MOST_IN_LEGEND = 12


def scaling(axes: Axes, frame: pd.DataFrame, styles: Styles, specs: Sequence[ProblemSpec]) -> Drawn:
    """ERT to one target. A solver that never reached it stands in a strip above the scale."""
    x, n = drawing.dimension_axis(axes, specs), np.array([spec.dimension for spec in specs])
    readout = Readout(x.tolist(), drawing.problem_names(specs), "ERT")
    curves = []
    for name, style, (k, erts) in drawing.by_solver(frame, styles, "k", "ert"):
        readout.values[name] = drawing.along(specs, k, erts)
        curves.append((style, np.log10(readout.values[name] / n)))
    low, high = drawing.decades(value for _, logs in curves for value in logs)
    strip, spread = (high - low) / 9, np.ptp(axes.get_xlim()) / max(len(x), 9) * 0.6
    for position, (style, ert) in enumerate(curves):
        reached, shifted = np.isfinite(ert), x + spread * ((position + 0.5) / len(curves) - 0.5)
        if "marker" not in style.line:  # the virtual best, which needs one where it is a point
            axes.plot(x, ert, marker="o", markersize=3, gid=style.gid, **style.line)
            continue
        axes.plot(shifted, np.where(reached, ert, np.nan), gid=style.gid, **style.line)
        never = shifted[np.isposinf(ert)]
        axes.plot(never, np.full(len(never), high + strip), **style.marker_only)
    axes.axhspan(high + strip / 2, high + 1.5 * strip, color="0.92", linewidth=0, zorder=1.6)
    axes.set_ylim(low - strip / 4, high + 1.5 * strip)
    _ticks_and_never(axes.yaxis, low, high, high + strip)
    axes.set_ylabel(f"log10(ERT / n) to gap {number(frame['target'].iloc[0])}")
    return Drawn([style for style, _ in curves], readout)


def scatter(axes: Axes, frame: pd.DataFrame, styles: Styles, specs: Sequence[ProblemSpec]) -> Drawn:
    """Two solvers' ERTs on each problem and target."""
    solvers = list(drawing.by_solver(frame, styles, "k", "dimension", "ert"))
    ks = solvers[0][2][0]
    logs = np.log10([ert / dimension for _, _, (_, dimension, ert) in solvers])
    low, high = drawing.decades(logs.ravel())
    never, legend = high + (high - low) / 7, []
    colours = colormaps["viridis"](np.linspace(0, 0.85, len(specs)))
    for i, (spec, name) in enumerate(zip(specs, drawing.problem_names(specs), strict=True)):
        look = {"color": colours[i], "marker": MARKERS[i % len(MARKERS)], "linestyle": ""}
        legend.append(Style(name, look | {"markersize": 3.5, "markerfacecolor": "none"}))
        axes.plot(
            *np.minimum(logs[:, ks == spec.k], never), clip_on=False, zorder=3, **legend[i].line
        )
    axes.plot([low, never], [low, never], color="0.3", linewidth=0.8)
    for axis, (_, style, _) in zip((axes.xaxis, axes.yaxis), solvers, strict=True):
        _ticks_and_never(axis, low, high, never)
        label = wrap(f"log10(ERT / n) of {style.label}", 32, style.is_math)
        axis.set_label_text(label, parse_math=style.is_math)
    axes.set(xlim=(low, never), ylim=(low, never))
    return Drawn(legend[:: math.ceil(len(legend) / _MOST_IN_LEGEND)])


def _ticks_and_never(axis: Axis, low: int, high: int, never: float) -> None:
    places = drawing.whole_numbers(low, high)
    drawing.ticks(axis, [*places, never], [*(f"{p}".replace("-", "−") for p in places), "∞"])


def ratio(axes: Axes, frame: pd.DataFrame, styles: Styles, specs: Sequence[ProblemSpec]) -> Drawn:
    """The mean final f over f*, beside the paper's."""
    x, f_star = drawing.dimension_axis(axes, specs), np.array([spec.f_star for spec in specs])
    readout, legend = Readout(x.tolist(), drawing.problem_names(specs), "mean f / f*"), []
    curves: list[tuple[Floats, Look]] = []
    dotted: Look = {"linestyle": ":", "marker": ".", "linewidth": 1}
    for name, style, (k, *means) in drawing.by_solver(frame, styles, "k", "f_mean", "f_paper_mean"):
        ours, theirs = (drawing.along(specs, k, each) / f_star for each in means)
        readout.values[name] = ours
        curves += [(ours, style.line | {"gid": style.gid})]
        curves += [(theirs, dotted | {"color": style.colour, "gid": style.gid})]
        legend.append(style)
    legend.append(Style("the paper's values", dotted | {"color": "0.3"}))
    highest = min(float(np.nanmax([1.05, *np.concatenate([y for y, _ in curves])])), HIGHEST)
    scale = np.log10 if highest > 10 else np.asarray
    for y, look in curves:
        axes.plot(x, scale(np.minimum(y, HIGHEST)), **look)
    bottom, top = scale([1, highest])
    axes.set_ylim(bottom - (top - bottom) / 25, top + (top - bottom) / 25)
    drawing.ticks(axes.yaxis, list(MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(bottom, top)))
    axes.set_ylabel("log10(mean f / f*)" if highest > 10 else "mean f / f*")
    return Drawn(legend, readout)
