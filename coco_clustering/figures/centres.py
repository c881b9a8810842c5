"""Each solver's best centres on the data, beside the optimal ones."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from coco_clustering.figures import drawing
from coco_clustering.figures.drawing import Drawn
from coco_clustering.figures.layout import wrap
from coco_clustering.figures.styles import Look, Style, Styles
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.specs import Dataset, ProblemSpec
from coco_clustering.wording import number

MOST_POINTS = 1100


def centres(axes: Axes, frame: pd.DataFrame, styles: Styles, spec: ProblemSpec) -> Drawn:
    """On the plane of `_projection`. A centre beyond the frame is counted, not drawn."""
    points = spec.dataset.points
    origin, directions, axis_names = _projection(spec.dataset)

    def projected(rows: Floats) -> Floats:
        return np.asarray((rows - origin) @ directions)

    plane = projected(points)
    margin = np.where(np.ptp(plane, axis=0) > 0, np.ptp(plane, axis=0) * 0.1, 1)
    low, high = plane.min(axis=0) - margin, plane.max(axis=0) + margin
    sample = plane[np.random.default_rng(0).permutation(len(plane))[:MOST_POINTS]]
    _dots(axes, sample)
    best: Look = {"color": "black", "marker": "+", "markersize": 6, "linestyle": ""}
    axes.plot(*projected(spec.least_sum.centres).T, zorder=4, **best)
    legend = [Style("optimal" if spec.least_sum.proven else "best known", best)]
    coordinates = [f"x{c + 1}" for c in range(points.shape[1])]
    solvers = list(drawing.by_solver(frame, styles, "gap", "idle", *coordinates))
    # Nested sizes, so that solvers which find the same centre all show.
    sizes = np.linspace(min(6 + 2 * len(solvers), 14), 6, len(solvers))
    for size, (_, style, (gap, idle, *x)) in zip(
        sizes * min(1, (20 / spec.k) ** 0.4), solvers, strict=True
    ):
        places = projected(np.transpose(x))
        inside = ((low <= places) & (places <= high)).all(axis=1)
        look = style.marker_only | {"markersize": size}
        axes.plot(*places[inside & (idle == 0)].T, **look)
        lost = places[inside & (idle > 0)]
        if lost.size:
            look["markerfacecolor"] = style.colour
            axes.plot(*lost.T, **look, alpha=0.3)
        remarks = {"idle": int(idle.sum()), "off scale": int((~inside).sum())}
        label = f"{style.label}: gap {number(gap[0], 2)}"
        label += "".join(f", {count} {what}" for what, count in remarks.items() if count)
        legend.append(replace(style, label=label, line=style.line | {"linestyle": ""}))
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    for i, axis in enumerate((axes.xaxis, axes.yaxis)):
        marks, name = [], ""
        if i < len(axis_names):
            marks = list(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low[i], high[i]))
            name = axis_names[i]
        drawing.ticks(axis, marks, _labels(marks))
        axis.set_label_text(wrap(name, 32), parse_math=False)
    return Drawn(legend)


def _projection(dataset: Dataset) -> tuple[Floats, Floats, Sequence[str]]:
    """The origin, the two directions as columns, and their names.

    Data with more than two columns are shown on their two principal axes. No other plane keeps
    more of the distances between the points, and distances are what the objective is made of.
    """
    columns = dataset.points.shape[1]
    if columns <= 2:
        return np.zeros(columns), np.eye(columns, 2), dataset.columns
    variances, axes = np.linalg.eigh(np.cov(dataset.points.T))
    directions = axes[:, [-1, -2]]
    directions *= np.sign(directions[np.abs(directions).argmax(axis=0), [0, 1]])  # a fixed sign
    shares = variances[[-1, -2]].clip(0) / variances.sum()
    names = [f"PC {i} ({share:.1%} of variance)" for i, share in enumerate(shares, start=1)]
    return dataset.points.mean(axis=0), directions, names


def _dots(axes: Axes, places: Floats) -> None:
    """As one path of tiny round strokes, which is far quicker to write than a marker for each."""
    step = np.ptp(places, axis=0).max() * 1e-6
    strokes = np.stack([places, places + step, places * np.nan], axis=1).reshape(-1, 2)
    (line,) = axes.plot(*strokes.T, color="0.72", linewidth=2, solid_capstyle="round", snap=False)
    line.get_path().should_simplify = False


def _labels(places: list[float]) -> list[str]:
    """With the fewest digits that tell them apart."""
    for digits in range(3, 17):
        labels = [number(place, digits) for place in places]
        if len(set(labels)) == len(places):
            break
    return [re.sub("^-", "−", label) for label in labels]
