"""Each solver's best centres on the data, beside the optimal ones."""

import math

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes

from coco_clustering.problems.definition import Floats
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting.canvas import LINE_INCHES, Canvas, Picture, Style, wrapped
from coco_clustering.reporting.final_tables import best_centres, idle_centres
from coco_clustering.reporting.tables import number

MOST_POINTS = 1000
_ACROSS, _PANEL, _GAP, _LEFT, _BOTTOM = 4, 2.3, 0.25, 0.95, 0.6  # a count, then inches


def centres(canvas: Canvas, spec: ProblemSpec, name: str) -> Picture:
    reference = "optimal" if spec.optimum.proven else "best known"
    title = f"{spec.title}: best centres, and the {reference} ones (+)"
    view = _View(spec)
    found = {entrant: best_centres(spec, entrant.runs_on(spec)) for entrant in canvas.labels}
    headings = {
        entrant: f"{wrapped(entrant.label, 30)}\n{_outcome(spec, best)}"
        for entrant, best in found.items()
    }
    across = min(_ACROSS, len(found))
    down = math.ceil(len(found) / across)
    row = _PANEL + 0.2 + LINE_INCHES * max(text.count("\n") + 1 for text in headings.values())
    width = max(_LEFT + across * (_PANEL + _GAP), 4.6)
    heading = wrapped(title, int(width * 11.5))
    height = _BOTTOM + down * row + 0.2 * (heading.count("\n") + 2)
    figure = pyplot.figure(figsize=(width, height))
    figure.suptitle(heading, y=1 - 0.1 / height, fontsize=10)
    for i, (entrant, best) in enumerate(found.items()):
        x, y = _LEFT + i % across * (_PANEL + _GAP), _BOTTOM + (down - 1 - i // across) * row
        axes = figure.add_axes((x / width, y / height, _PANEL / width, _PANEL / height))
        axes.set_title(headings[entrant], fontsize=9)
        view.draw_data(axes, x_scale=i // across == down - 1, y_scale=i % across == 0)
        if best is not None:
            view.draw_centres(axes, best[1], canvas.styles[entrant])
    return canvas.finish(figure, name, title)


def _outcome(spec: ProblemSpec, best: tuple[float, Floats] | None) -> str:
    if best is None:
        return "no solution"
    return f"gap {number(best[0], 2)}; {idle_centres(spec, best[1]).sum():.0f} of {spec.k} idle"


class _View:
    """The data's two columns of widest spread. One column is drawn along a line."""

    def __init__(self, spec: ProblemSpec) -> None:
        self._spec, points = spec, spec.dataset.points
        self._columns = sorted(np.argsort(-points.std(axis=0), kind="stable")[:2])
        plane = self._project(points)
        self._points = plane[np.random.default_rng(0).permutation(len(plane))[:MOST_POINTS]]
        margin = np.where(np.ptp(plane, axis=0) > 0, np.ptp(plane, axis=0) * 0.08, 1)
        self._low, self._high = plane.min(axis=0) - margin, plane.max(axis=0) + margin

    def _project(self, points: Floats) -> Floats:
        return np.pad(points[:, self._columns], [(0, 0), (0, 2 - len(self._columns))])

    def draw_data(self, axes: Axes, x_scale: bool, y_scale: bool) -> None:
        rim = (self._high - self._low) * 0.04  # so that a marker on the edge is whole
        low, high = self._low - rim, self._high + rim
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
        axes.plot(*self._points.T, ".", color="0.7", markersize=3)
        axes.plot(*self._project(self._spec.optimum.centres).T, "k+", markersize=8, zorder=4)
        for i, (axis, shown) in enumerate([(axes.xaxis, x_scale), (axes.yaxis, y_scale)]):
            if shown and i < len(self._columns):
                axis.get_major_locator().set_params(nbins=4)  # type: ignore[call-arg]
                axis.set_major_formatter(lambda value, _: number(value, 5))
                axis.set_tick_params(labelsize=8)
                column = self._spec.dataset.columns[self._columns[i]]
                axis.set_label_text(wrapped(column, 34), fontsize=9)
            else:
                axis.set_visible(False)

    def draw_centres(self, axes: Axes, centres: Floats, style: Style) -> None:
        idle = idle_centres(self._spec, centres) > 0
        places = np.clip(self._project(centres), self._low, self._high)
        look = {**style, "linestyle": "", "markersize": 9, "clip_on": False, "zorder": 3}
        axes.plot(*places[idle].T, **look)
        axes.plot(*places[~idle].T, **{**look, "markerfacecolor": style["color"], "alpha": 0.7})
