"""What the figures share: what each hands back, and their scales."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedFormatter, FixedLocator

from coco_clustering.figures.styles import Style, Styles
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.specs import ProblemSpec

PER_DIMENSION = "log10(evaluations / dimension)"
GAP = "log10((f − f*) / f*)"


@dataclass(frozen=True)
class Readout:
    """The values of a figure's curves at some places along its x axis."""

    places: Sequence[float]
    names: Sequence[str]  # of the places
    what: str  # the values are
    values: dict[str, Floats] = field(default_factory=dict)  # by solver
    missing: str = "–"  # what NaN stands for


@dataclass(frozen=True)
class Drawn:
    legend: list[Style]
    readout: Readout | None = None
    rows: Sequence[Style] = ()  # named along the y axis, at 0, 1, 2…, in place of a legend


def by_solver(
    frame: pd.DataFrame, styles: Styles, *columns: str
) -> Iterator[tuple[str, Style, Floats]]:
    """Each solver in the frame, its style, and a row of numbers for each of these columns."""
    names, numbers = frame["solver"].to_numpy(object), np.array([frame[c] for c in columns], float)
    for name, style in styles.items():
        own = names == name
        if own.any():
            yield name, style, numbers[:, own]


def spaced(count: int, position: int, across: int = 6) -> list[int]:
    """Where a curve gets its markers. Each solver's are elsewhere, so that none hides another's."""
    step = max(1, count // across)
    return list(range(count - 1 - int(step * (position * 0.382 % 1)), -1, -step))


def decades(values: Iterable[float]) -> tuple[int, int]:
    """Whole limits around the finite ones of these logarithms."""
    finite = [value for value in values if math.isfinite(value)] or [0]
    low = math.floor(min(finite))
    return low, math.ceil(max(*finite, low + 1))


def ticks(axis: Axis, places: Sequence[float], labels: Iterable[str] | None = None) -> None:
    texts = [f"{place:g}".replace("-", "−") for place in places] if labels is None else labels
    axis.set_major_locator(FixedLocator(places))
    axis.set_major_formatter(FixedFormatter(list(texts)))


def whole_numbers(low: int, high: int) -> list[int]:
    step = 1 + (high - low) // 8
    return [n for n in range(low, high + 1) if n % step == 0]


def dimension_axis(axes: Axes, specs: Sequence[ProblemSpec]) -> Floats:
    """For the problems of one dataset. Returns their places, logarithmic if k grows by factors."""
    dimensions = np.array([spec.dimension for spec in specs], float)
    steps = np.diff(dimensions)
    places = np.log2(dimensions) if len(steps) > 1 and steps[-1] >= 3 * steps[0] else dimensions
    margin = max(np.ptp(places) / 16, 0.01)
    shown = [0]
    for i, place in enumerate(places):
        if place - places[shown[-1]] >= 1.5 * margin:
            shown.append(i)
    ticks(axes.xaxis, places[shown].tolist(), (f"{n:.0f}" for n in dimensions[shown]))
    axes.set_xlim(places[0] - margin, places[-1] + margin)
    axes.set_xlabel(f"dimension n = {specs[0].dimension // specs[0].k}·k")
    return places


def along(specs: Sequence[ProblemSpec], ks: Floats, values: Floats) -> Floats:
    """The values in the order of the problems, with NaN where there is none."""
    found = dict(zip(ks.tolist(), values.tolist(), strict=True))
    return np.array([found.get(spec.k, math.nan) for spec in specs])


def problem_names(specs: Sequence[ProblemSpec]) -> list[str]:
    return [f"k={spec.k} ({spec.dimension}-D)" for spec in specs]
