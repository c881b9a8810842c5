"""The axes of cocopp's figures. Its limits suit bbob, where no solver is done within n evaluations.

Each function here takes the axes of one kind of figure, and the problems that they show.
"""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator
from matplotlib.transforms import ScaledTranslation

from coco_clustering.logs.rows import NAN_STAND_IN
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.specs import FINAL_TARGET, ProblemSpec

Specs = Sequence[ProblemSpec]  # by dimension

_RUNTIME = "log10(evaluations / dimension)"
_MOST_TICKS = 9


def _profile(axes: Axes, specs: Specs) -> None:
    left, right = _one_evaluation(specs), axes.get_xlim()[1]
    _decades(axes.xaxis, left, right)
    # Beyond the axis, a line leads from each curve to its label. cocopp's is too short to follow.
    end = right * (right / left) ** 0.1
    for line in list(axes.lines):
        x = np.asarray(line.get_xdata(), float)
        if len(x) == 2 and x[0] == right < x[1]:
            line.set_xdata([right, end])
        elif len(x) == 1 and x[0] > right:  # a mark that would lie among the labels
            line.remove()
        if line.get_color() == "linen":  # the reference, which would vanish in print
            line.set_color("wheat")
    past_the_marker = axes.transData + ScaledTranslation(0.15, 0, axes.figure.dpi_scale_trans)
    for label in axes.texts:
        label.set(x=end, transform=past_the_marker)
    axes.set_xlabel(_RUNTIME)
    axes.set_ylabel(f"fraction of {'targets' if len(specs) == 1 else '(problem, target) pairs'}")
    axes.spines["left"].set_visible(True)


def _runtimes(axes: Axes, specs: Specs) -> None:
    right = max(axes.get_xlim()[1], 2)  # cocopp's is the longest trial, which may be below n
    _prolong(axes, right)
    _decades(axes.xaxis, _one_evaluation(specs), right)
    axes.set_xlabel(_RUNTIME)


def _gaps(axes: Axes, specs: Specs) -> None:
    for line in axes.lines:
        line.set_xdata(np.maximum(line.get_xdata(), FINAL_TARGET))
    right = max(_values(line.get_xdata() for line in axes.lines).max(), 1) * 2
    _prolong(axes, right)
    _decades(axes.xaxis, FINAL_TARGET / 2, right)
    axes.set_xlabel("log10 of the relative gap")
    _shares(axes)


def _ratios(axes: Axes, specs: Specs) -> None:
    _decades(axes.xaxis, *axes.get_xlim())
    _shares(axes)
    axes.set_ylabel("proportion of pairs of trials")


def _scaling(axes: Axes, specs: Specs) -> None:
    """Only this dataset's dimensions, and no more of them than have room."""
    first, last = specs[0].dimension, specs[-1].dimension
    shown, room = [specs[0]], np.log(last / first) / 5
    for spec in specs[1:]:
        if np.log(spec.dimension / shown[-1].dimension) > room:
            shown.append(spec)
    axes.set_xticks([s.dimension for s in shown], [f"{s.dimension}\nk={s.k}" for s in shown])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlim(first / 1.15, last * 1.15)
    results = [line for line in axes.lines if not 0 < line.get_linewidth() <= 0.5]  # no guides
    heights = _values(line.get_ydata() for line in results)
    _decades(axes.yaxis, min(heights.min() / 2, _floor(heights.min())), heights.max() * 4)
    axes.set_ylabel(_RUNTIME)


def _scatter(axes: Axes, specs: Specs) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        _decades(axis, *axis.get_view_interval())


def _losses(axes: Axes, specs: Specs) -> None:
    """Its x is already log10 of the budget."""
    budgets = axes.get_xticks()
    axes.set_xticks(budgets, [f"{budget:.2g}" for budget in budgets])
    places = np.concatenate([budgets, axes.lines[-1].get_xdata()])  # and the longest trial
    axes.set_xlim(places.min() - 0.5, places.max() + 0.5)
    losses = _values(line.get_ydata() for line in _in_data_units(axes))
    _decades(axes.yaxis, min(losses.min() / 2, 1e-2), max(losses.max() * 2, 1e2))
    axes.set_xlabel("log10(budget / dimension)")


def _convergence(axes: Axes, specs: Specs) -> None:
    _decades(axes.xaxis, _one_evaluation(specs), axes.get_xlim()[1])
    gaps = _values(line.get_ydata() for line in axes.lines)
    _decades(axes.yaxis, min(axes.get_ylim()[0], gaps.max() / 10), gaps.max() * 4)
    axes.set(xlabel=_RUNTIME, ylabel="log10 of the median relative gap")


BY_KIND: dict[str, Callable[[Axes, Specs], None]] = {
    "pprldmany": _profile,
    "pprldistr": _runtimes,
    "ppfvdistr": _gaps,
    "pplogabs": _ratios,
    "ppfigdim": _scaling,
    "ppfigs": _scaling,
    "ppscatter": _scatter,
    "pplogloss": _losses,
    "ppconv": _convergence,
}


def _one_evaluation(specs: Specs) -> float:
    """A little less than the least runtime per dimension."""
    return 0.8 / specs[-1].dimension


def _floor(value: float) -> float:
    return float(10.0 ** math.floor(math.log10(value)))


def _in_data_units(axes: Axes) -> list[Line2D]:
    return [line for line in axes.lines if line.get_transform() is axes.transData]


def _values(coordinates: Iterable[object]) -> Floats:
    """Those that a logarithmic axis can show, and that stand for no infinity. Without any, 1."""
    values = np.concatenate([[], *(np.asarray(each, float).ravel() for each in coordinates)])
    values = values[(values > 0) & (values < NAN_STAND_IN)]
    return values if len(values) else np.ones(1)


def _decades(axis: Axis, low: float, high: float) -> None:
    """Show this range, with ticks at powers of ten that are labelled by their exponents."""
    powers = range(math.ceil(math.log10(low)), math.floor(math.log10(high) + 1e-9) + 1)
    step = math.ceil(len(powers) / _MOST_TICKS) or 1
    axis.set_major_locator(FixedLocator([10.0**power for power in powers if power % step == 0]))
    axis.set_major_formatter(FuncFormatter(lambda x, _: f"{round(math.log10(x))}"))
    axis.set_minor_locator(NullLocator())
    axis.axes.set(**{f"{axis.axis_name}lim": (low, high)})  # type: ignore[attr-defined]


def _prolong(axes: Axes, right: float) -> None:
    """Let each distribution run on to the right edge."""
    for line in axes.lines:
        x, y = np.asarray(line.get_xdata()), np.asarray(line.get_ydata())
        if line.get_drawstyle() == "steps" and len(x) > 1 and x[-1] < right:
            line.set_data(np.append(x, right), np.append(y, y[-1]))


def _shares(axes: Axes) -> None:
    """cocopp leaves this axis bare, since it expects another figure on its left."""
    shares = np.linspace(0, 1, 6)
    axes.set_yticks(shares, [f"{share:.1f}" for share in shares])
    axes.set_ylabel("proportion of trials")
