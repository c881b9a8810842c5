"""ERT against dimension, and one solver's ERT against another's."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps

from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting.canvas import (
    REFERENCE_STYLE,
    Canvas,
    Picture,
    Style,
    decades,
    dimension_axis,
    legend,
    whole_ticks,
)
from coco_clustering.reporting.runtimes import Analysis
from coco_clustering.reporting.tables import number

_MOST_IN_LEGEND = 12


def scaling(
    canvas: Canvas, analysis: Analysis, specs: Sequence[ProblemSpec], target: int, name: str
) -> Picture:
    comparison = analysis.comparison
    title = (
        f"{specs[0].dataset.title}: ERT to a relative gap of {number(comparison.targets[target])}"
    )
    curves = canvas.curves(analysis, specs)
    axes = canvas.frame(title, [label for label, _, _ in curves])
    dimensions, drawn = np.array([spec.dimension for spec in specs]), []
    for _, style, runtimes in curves:
        ert = np.log10([r.ert[target] for r in runtimes] / dimensions)
        axes.plot(dimensions, np.where(np.isfinite(ert), ert, np.nan), **style)
        drawn += list(ert)
        missed = [r for r in runtimes if r.trials and not r.successes(target)]
        if missed and style is not REFERENCE_STYLE:
            spent = np.log10([-r.signed[target].sum() / r.spec.dimension for r in missed])
            faint = {**style, "linestyle": "", "alpha": 0.35, "markerfacecolor": style["color"]}
            axes.plot([r.spec.dimension for r in missed], spent, **faint)
            drawn += list(spent)
    low, high = decades(drawn)
    axes.set(ylim=(low - 0.15, high + 0.15), ylabel="log10(ERT / dimension)")
    whole_ticks(axes.yaxis)
    dimension_axis(axes, specs)
    legend(axes, [(label, style) for label, style, _ in curves])
    return canvas.finish(axes.figure, name, title)


def scatter(canvas: Canvas, analysis: Analysis, specs: Sequence[ProblemSpec], name: str) -> Picture:
    first, second = analysis.comparison.entrants
    title = f"{specs[0].dataset.title}: ERT on each problem and target"
    colours = colormaps["viridis"](np.linspace(0, 0.9, len(specs)))
    entries: list[tuple[str, Style]] = [
        (f"k={spec.k} ({spec.dimension}-D)", {"color": colour, "marker": ".", "linestyle": ""})
        for spec, colour in zip(specs, colours, strict=True)
    ]
    named = entries[:: -(-len(entries) // _MOST_IN_LEGEND)]
    x_label, y_label = (f"{canvas.labels[e]}\nlog10(ERT / dimension)" for e in (first, second))
    left, bottom = 0.17 * y_label.count("\n") + 0.15, 0.17 * x_label.count("\n")
    axes = canvas.frame(title, [label for label, _ in named], left, bottom)
    logs = np.log10([[analysis.of(e, s).ert / s.dimension for e in (first, second)] for s in specs])
    low, high = decades(logs.ravel().tolist())
    never = high + (high - low) / 7
    for spec, (x, y), (_, style) in zip(specs, np.minimum(logs, never), entries, strict=True):
        if first.runs_on(spec) and second.runs_on(spec):
            axes.plot(x, y, clip_on=False, zorder=3, **style)
    axes.plot([low, never], [low, never], color="0.3", linewidth=0.8)
    ticks = list(range(low, high + 1, 1 + (high - low) // 8))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks([*ticks, never], [*map(str, ticks), "∞"])
    axes.set(xlim=(low, never), ylim=(low, never), xlabel=x_label, ylabel=y_label)
    axes.yaxis.label.set_fontsize(9)
    axes.xaxis.label.set_fontsize(9)
    legend(axes, named)
    return canvas.finish(axes.figure, name, title)
