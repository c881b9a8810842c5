"""Which numbers go into which figure: one way for the page, the PDFs and `Results.plot_*`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from coco_clustering.analysis import final_values
from coco_clustering.analysis.study import Study
from coco_clustering.figures import by_dimension, centres, curves
from coco_clustering.figures.drawing import Drawn
from coco_clustering.figures.styles import styles
from coco_clustering.problems.specs import ProblemSpec

Specs = Sequence[ProblemSpec]


@dataclass(frozen=True)
class Plot:
    data: pd.DataFrame
    draw: Callable[[Axes], Drawn]


class Plots:
    def __init__(self, study: Study, colors: Mapping[str, Any] | None = None) -> None:
        self._study, comparison = study, study.comparison
        named = {comparison.solver(name).name: colour for name, colour in (colors or {}).items()}
        self.styles = styles(comparison.solvers, named, study.runtimes.virtual_best_name)

    def _plot(self, draw: Callable[..., Drawn], data: pd.DataFrame, **more: object) -> Plot:
        return Plot(data, partial(draw, frame=data, styles=self.styles, **more))

    def ecdf(self, specs: Specs, virtual_best: bool = True) -> Plot:
        found, horizon = self._study.distributions, self._study.comparison.horizon
        data, crosses = found.frame(specs, virtual_best), found.restarts_from(specs)
        return self._plot(curves.ecdf, data, restarts_from=crosses, horizon=horizon)

    def convergence(self, spec: ProblemSpec) -> Plot:
        data = final_values.convergence_frame(self._study.comparison.solvers, [spec])
        return self._plot(curves.convergence, data, dimension=spec.dimension)

    def scaling(self, specs: Specs, target: float, virtual_best: bool = True) -> Plot:
        erts = self._study.ert_with_virtual_best if virtual_best else self._study.ert
        columns = ["solver", "dataset", "k", "dimension", "target", "ert", "low", "high"]
        data = _of_dataset(erts, specs)[columns]
        return self._plot(by_dimension.scaling, data[data["target"] == target], specs=specs)

    def scatter(self, specs: Specs) -> Plot:
        columns = ["solver", "dataset", "k", "dimension", "target", "ert"]
        data = _of_dataset(self._study.ert, specs)[columns]
        return self._plot(by_dimension.scatter, data, specs=specs)

    def ratio(self, specs: Specs, with_paper: bool = False) -> Plot:
        source = self._study.paper if with_paper else self._study.finals
        columns = ["solver", "dataset", "k", "dimension", "f_mean", *["f_paper_mean"] * with_paper]
        data = _of_dataset(source, specs)[columns]
        data = data.assign(f_star=data["k"].map({spec.k: spec.f_star for spec in specs}))
        return self._plot(by_dimension.ratio, data, specs=specs)

    def centres(self, spec: ProblemSpec) -> Plot:
        data = final_values.centres_frame(self._study.comparison.solvers, spec)
        return self._plot(centres.centres, data, spec=spec)


def _of_dataset(frame: pd.DataFrame, specs: Specs) -> pd.DataFrame:
    return frame[frame["dataset"] == specs[0].dataset.name]
