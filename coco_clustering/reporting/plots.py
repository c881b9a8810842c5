"""Which numbers go into which figure: one way for the page, the PDFs and `Results.plot_*`."""

import math
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from coco_clustering.analysis import friedman
from coco_clustering.analysis.final_values import centres_frame, convergence_frame
from coco_clustering.analysis.fixed_budget import gap_quartiles_frame
from coco_clustering.analysis.study import Study
from coco_clustering.errors import InputError
from coco_clustering.figures import by_dimension, centres, curves
from coco_clustering.figures.boxes import boxes
from coco_clustering.figures.critical_difference import critical_difference
from coco_clustering.figures.drawing import Drawn
from coco_clustering.figures.styles import styles
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.wording import p_value

Specs = Sequence[ProblemSpec]


@dataclass(frozen=True)
class Plot:
    data: pd.DataFrame
    draw: Callable[[Axes], Drawn]
    moves_the_axes: bool = False  # as to the top; then it cannot share Axes with other plots
    is_empty: bool = False  # whether it has no value to draw


class Plots:
    def __init__(
        self, study: Study, colors: Mapping[str, Any] | None = None, virtual_best: bool = True
    ) -> None:
        self._study, comparison = study, study.comparison
        if not isinstance(colors, Mapping | None):
            raise InputError(
                f"Give the colors as a dict from solvers to colours, not {colors!r}. "
                f'For example: {{"{comparison.solvers[0].name}": "teal"}}.'
            )
        named = {comparison.solver(name).name: colour for name, colour in (colors or {}).items()}
        self.styles = styles(comparison.solvers, named, study.runtimes.virtual_best_name)
        self.shows_virtual_best = virtual_best and bool(study.runtimes.virtual_best)

    def labelled(self, labels: Mapping[str, str]) -> "Plots":
        """The same plots, with these labels for the solvers."""
        other = copy(self)
        other.styles = {
            name: replace(style, label=labels.get(name, style.label))
            for name, style in self.styles.items()
        }
        return other

    def _plot(
        self, draw: Callable[..., Drawn], data: pd.DataFrame, is_empty: bool = False, **more: object
    ) -> Plot:
        drawing = partial(draw, frame=data, styles=self.styles, **more)
        return Plot(self._study.for_users(data), drawing, draw is critical_difference, is_empty)

    def ecdf(self, specs: Specs) -> Plot:
        found, budget = self._study.distributions, self._study.comparison.budget
        data, crosses = found.frame(specs, self.shows_virtual_best), found.restarts_from(specs)
        horizons, words = list(map(budget.horizon, specs)), str(budget)
        return self._plot(curves.ecdf, data, restarts_from=crosses, horizons=horizons, budget=words)

    def convergence(self, spec: ProblemSpec, until: float = math.inf) -> Plot:
        data = convergence_frame(self._study.comparison.joined_to_the_end, [spec], until)
        is_empty = _none_is_finite(data["median"])
        return self._plot(curves.convergence, data, is_empty, dimension=spec.dimension)

    def final_values(self, specs: Specs) -> Plot:
        data = gap_quartiles_frame(self._study.comparison, specs)
        return self._plot(boxes, data, _none_is_finite(data["median"]), specs=specs)

    def scaling(self, specs: Specs, target: float) -> Plot:
        erts = self._study.ert_with_virtual_best if self.shows_virtual_best else self._study.ert
        data = _values(erts[erts["target"] == target], specs, ["target"], ["ert"])
        compared = data[data["solver"] != self._study.runtimes.virtual_best_name]
        return self._plot(by_dimension.scaling, data, _none_is_finite(compared["ert"]), specs=specs)

    def scatter(self, specs: Specs) -> Plot:
        data = _values(self._study.ert, specs, ["target"], ["ert"])
        has_both = data.groupby(["k", "target"])["ert"].count() == 2
        return self._plot(by_dimension.scatter, data, not has_both.any(), specs=specs)

    def beside_the_paper(self, specs: Specs) -> Plot:
        data = _values(self._study.paper, specs, [], ["f_mean", "f_paper_mean"])
        data = data.assign(f_star=data["k"].map({spec.k: spec.f_star for spec in specs}))
        return self._plot(by_dimension.ratio, data, _none_is_finite(data["f_mean"]), specs=specs)

    def centres(self, spec: ProblemSpec) -> Plot:
        data = centres_frame(self._study.comparison.solvers, spec)
        return self._plot(centres.centres, data, spec=spec)

    def critical_difference(self) -> Plot:
        data = self._study.mean_ranks
        if len(data) < 2:
            raise InputError(
                "This plot takes two or more solvers of one kind, black-box or not, that are "
                "ranked and had the whole common budget."
            )
        test, p = data["test"].iloc[0], data["p"].iloc[0]
        outcome = test if test == friedman.NOT_TESTED else f"{test}: {p_value(p)}"
        joined = friedman.not_told_apart(data)
        return self._plot(critical_difference, data, joined=joined, outcome=outcome)


def _none_is_finite(values: pd.Series) -> bool:
    return not (values < math.inf).any()


def _values(frame: pd.DataFrame, specs: Specs, keys: list[str], values: list[str]) -> pd.DataFrame:
    """On one dataset."""
    own = frame[frame["dataset"] == specs[0].dataset.name]
    return own[["solver", "dataset", "k", "dimension", *keys, *values]]
