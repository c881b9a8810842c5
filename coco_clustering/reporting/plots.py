"""Which numbers go into which figure: one way for the page, the PDFs and `Results.plot_*`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from coco_clustering.analysis import final_values, friedman
from coco_clustering.analysis.study import Study
from coco_clustering.errors import InputError
from coco_clustering.figures import by_dimension, centres, curves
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

    def _plot(self, draw: Callable[..., Drawn], data: pd.DataFrame, **more: object) -> Plot:
        drawing = partial(draw, frame=data, styles=self.styles, **more)
        return Plot(self._study.for_users(data), drawing, draw is critical_difference)

    def ecdf(self, specs: Specs) -> Plot:
        found, budget = self._study.distributions, self._study.comparison.budget
        data, crosses = found.frame(specs, self.shows_virtual_best), found.restarts_from(specs)
        horizons, words = list(map(budget.horizon, specs)), str(budget.simplified(specs))
        return self._plot(curves.ecdf, data, restarts_from=crosses, horizons=horizons, budget=words)

    def convergence(self, spec: ProblemSpec) -> Plot:
        data = final_values.convergence_frame(self._study.comparison.solvers, [spec])
        return self._plot(curves.convergence, data, dimension=spec.dimension)

    def scaling(self, specs: Specs, target: float) -> Plot:
        erts = self._study.ert_with_virtual_best if self.shows_virtual_best else self._study.ert
        data = _values(erts[erts["target"] == target], specs, ["target"], ["ert", "low", "high"])
        return self._plot(by_dimension.scaling, data, specs=specs)

    def scatter(self, specs: Specs) -> Plot:
        data = _values(self._study.ert, specs, ["target"], ["ert"])
        return self._plot(by_dimension.scatter, data, specs=specs)

    def ratio(self, specs: Specs, with_paper: bool = False) -> Plot:
        if with_paper:
            data = _values(self._study.paper, specs, [], ["f_mean", "f_paper_mean"])
        else:
            data = _values(self._study.finals, specs, [], ["f_mean"])
        data = data.assign(f_star=data["k"].map({spec.k: spec.f_star for spec in specs}))
        return self._plot(by_dimension.ratio, data, specs=specs)

    def centres(self, spec: ProblemSpec) -> Plot:
        data = final_values.centres_frame(self._study.comparison.solvers, spec)
        return self._plot(centres.centres, data, spec=spec)

    def critical_difference(self) -> Plot:
        data = self._study.mean_ranks
        if len(data) < 2:
            raise InputError(
                "This plot takes two or more solvers of one kind, black-box or not, that have no "
                "failed trials and had the whole common budget."
            )
        test, p = data["test"].iloc[0], data["p"].iloc[0]
        outcome = test if test == friedman.NOT_TESTED else f"{test}: {p_value(p)}"
        joined = friedman.not_told_apart(data)
        return self._plot(critical_difference, data, joined=joined, outcome=outcome)


def _values(frame: pd.DataFrame, specs: Specs, keys: list[str], values: list[str]) -> pd.DataFrame:
    """On one dataset. A value over trials that survived would flatter, so it is left blank."""
    own = frame[frame["dataset"] == specs[0].dataset.name]
    data = own[["solver", "dataset", "k", "dimension", *keys, *values]].copy()
    data.loc[own["failed_trials"] > 0, values] = float("nan")
    return data
