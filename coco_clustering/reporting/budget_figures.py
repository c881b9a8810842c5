"""Fixed-budget figures: how the gap falls, and where it ends."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from coco_clustering.problems.specs import FINAL_TARGET, ProblemSpec
from coco_clustering.reporting.canvas import (
    Canvas,
    Picture,
    decades,
    dimension_axis,
    legend,
    whole_ticks,
)
from coco_clustering.reporting.entrants import Entrant
from coco_clustering.reporting.final_tables import mean_and_std
from coco_clustering.reporting.tables import number

_HIGHEST = 8  # the log of the largest gap or ratio shown; a stand-in for NaN lies far above


def convergence(canvas: Canvas, spec: ProblemSpec, name: str) -> Picture:
    title = f"{spec.title} ({spec.dimension}-D): best gap so far"
    axes = canvas.frame(title, list(canvas.labels.values()))
    drawn: list[float] = []
    for position, (entrant, style) in enumerate(canvas.styles.items()):
        if not (runs := entrant.runs_on(spec)):
            continue
        longest = max(run.evaluations for run in runs)
        counts = np.floor(10 ** np.arange(0, math.log10(longest), 0.05) + 1e-9)
        counts = np.unique(np.append(counts, longest))
        gaps = np.percentile([run.gap_after(counts) for run in runs], [25, 50, 75], axis=0)
        low, median, high = np.log10(np.clip(gaps, FINAL_TARGET, 10.0**_HIGHEST))
        x = np.log10(counts / spec.dimension)
        axes.fill_between(x, low, high, step="post", color=style["color"], alpha=0.15, linewidth=0)
        marked = list(range(len(x) - 1, -1, -(11 + position % 5)))
        axes.plot(x, median, drawstyle="steps-post", markevery=marked, **style)
        drawn += [low.min(), high.max()]
    bottom, top = decades(drawn)
    axes.set(xlabel="log10(evaluations / dimension)", ylabel="log10((f − f*) / f*)")
    axes.set_ylim(bottom - (top - bottom) / 40, top + (top - bottom) / 40)
    whole_ticks(axes.xaxis)
    whole_ticks(axes.yaxis)
    legend(axes, [(label, canvas.styles[entrant]) for entrant, label in canvas.labels.items()])
    return canvas.finish(axes.figure, name, title)


def ratio(
    canvas: Canvas,
    specs: Sequence[ProblemSpec],
    name: str,
    published: Mapping[tuple[Entrant, ProblemSpec], float] | None = None,
) -> Picture:
    """Mean f/f* against dimension, with the paper's mean values of f if they are given."""
    title = f"{specs[0].dataset.title}: mean final f / f*"
    entries = [(label, canvas.styles[entrant]) for entrant, label in canvas.labels.items()]
    if published:
        entries.append(("the paper's values", {"color": "0.3", "linestyle": ":", "marker": "."}))
    axes = canvas.frame(title, [label for label, _ in entries])
    dimensions, f_star = [s.dimension for s in specs], np.array([s.optimum.value for s in specs])
    highest = 1.05
    for entrant, style in canvas.styles.items():
        finals = ([run.best_f for run in entrant.runs_on(spec)] for spec in specs)
        curves = [([mean_and_std(f)[0] if f else math.nan for f in finals], style)]
        if published:
            dotted = {"color": style["color"], "linestyle": ":", "marker": ".", "linewidth": 1}
            curves.append(([published[entrant, spec] for spec in specs], dotted))
        for means, look in curves:
            ratios = np.minimum(means / f_star, 10.0**_HIGHEST)
            axes.plot(dimensions, ratios, **look)
            highest = max(highest, *ratios[np.isfinite(ratios)], 1)
    if highest > 10:
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if highest < 1000 else (1,)))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
        axes.yaxis.set_minor_locator(NullLocator())
    axes.set_ylabel("mean f / f*")
    dimension_axis(axes, specs)
    legend(axes, entries)
    return canvas.finish(axes.figure, name, title)
