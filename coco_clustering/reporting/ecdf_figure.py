"""Runtime ECDFs, with cocopp's curves and its legend on the right."""

import math
from collections.abc import Sequence

import numpy as np
from cocopp.compall import pprldmany
from matplotlib.text import Text

from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting.canvas import LABEL_POINTS, REFERENCE_STYLE, Canvas, Picture
from coco_clustering.reporting.runtimes import Analysis, Runtimes
from coco_clustering.reporting.tables import number

# Finer steps than these would not show, and cocopp draws each one slowly.
_STEPS, _HEIGHTS = 200, 3000  # across a decade, and from 0 to 1


def ecdf(
    canvas: Canvas, analysis: Analysis, specs: Sequence[ProblemSpec], name: str, title: str
) -> Picture:
    comparison = analysis.comparison
    curves = canvas.curves(analysis, specs)
    targets = comparison.targets
    span = " to ".join(dict.fromkeys(map(number, (targets[0], targets[-1]))))
    heading = f"{title}\n{len(targets)} target{'s' * (len(targets) > 1)}, relative gap {span}"
    axes = canvas.frame(heading, [label for label, _, _ in curves], evenly=True)
    last = _last_decade(analysis)
    axes.set(xscale="log", xlim=(1, 10**last), ylim=(0, 1))
    pprldmany.x_limit = 10**last
    np.random.seed(0)  # cocopp scatters its markers with the global generator
    handles = []
    for i, (_, style, runtimes) in enumerate(curves):
        sample = np.sort(np.concatenate([r.sample for r in runtimes]))
        sample = sample[:: max(1, len(sample) // _HEIGHTS)]
        sample = 10 ** (np.ceil(np.log10(np.maximum(sample, 1)) * _STEPS) / _STEPS)
        sample[sample > 10**last] = math.inf
        lengths = None if style is REFERENCE_STYLE else _unsuccessful_lengths(runtimes)
        # cocopp rewrites labels, so it gets numbers, and the names go in afterwards.
        if np.isfinite(sample).any():
            handles.append(pprldmany.plotdata(sample, 10**last, lengths, label=f"n{i}", **style))
        else:
            handles.append(axes.plot([1, 10**last], [0, 0], label=f"n{i}", clip_on=False, **style))
    for artist in pprldmany.plotLegend(handles, 10**last)[1]:
        if isinstance(artist, Text):
            artist.set(text=curves[int(artist.get_text()[1:])][0], fontsize=LABEL_POINTS)
    if comparison.horizon >= 1:
        axes.axvline(comparison.horizon, color="0.35", linestyle=":", linewidth=1)
    axes.minorticks_off()
    axes.set_xticks([10**j for j in range(last + 1)], [str(j) for j in range(last + 1)])
    axes.set(xlim=(1, 10**last), ylim=(0, 1), xlabel="log10(evaluations / dimension)")
    axes.set_ylabel("Fraction of (problem, target) pairs")
    return canvas.finish(axes.figure, name, title)


def _last_decade(analysis: Analysis) -> int:
    """The same in every figure: past the longest trial, with some room for restarts."""
    comparison = analysis.comparison
    runs = (run for entrant in comparison.entrants for run in entrant.all_runs)
    longest = max(comparison.horizon, 10, *(run.evaluations / run.spec.dimension for run in runs))
    return math.ceil(math.log10(longest) + 0.5)


def _unsuccessful_lengths(problems: Sequence[Runtimes]) -> list[float]:
    """Of the trials that missed the hardest target; cocopp puts its cross at their median."""
    return [max(-t / r.spec.dimension, 1) for r in problems for t in r.signed[-1] if t < 0]
