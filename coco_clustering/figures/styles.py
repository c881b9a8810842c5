"""How each solver looks. Marker and dashes tell solvers apart too, for grey print and any eyes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.colors import is_color_like, to_hex
from matplotlib.mathtext import MathTextParser

from coco_clustering.errors import InputError
from coco_clustering.files import digest
from coco_clustering.results.solver_trials import SolverTrials

Look = dict[str, Any]  # keywords of a Line2D

# Okabe and Ito's colours for users' solvers, and Paul Tol's muted ones for the baselines.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "os^Dv<>p*h"
_DASHES = ("-", (0, (1, 1)), (0, (6, 1.5, 1, 1.5)))
_BASELINE_DASHES = (0, (3.5, 1.5))
_BASELINES = {
    "cma": ("#332288", "D"),
    "cma-50-100": ("#88ccee", "p"),
    "ipop-cma": ("#44aa99", "h"),
    "nelder-mead": ("#cc6677", "^"),
    "random-search": ("#777777", "o"),
    "scipy:L-BFGS-B": ("#aa4499", "<"),
    "scipy:differential_evolution": ("#999933", ">"),
    "swap": ("#882255", "*"),
    "kmeans": ("#c9b458", "s"),
    "kmeans++": ("#117733", "v"),
}


@dataclass(frozen=True)
class Style:
    label: str
    line: Look
    is_math: bool = False  # whether dollar signs in the label mean math
    gid: str | None = None  # marks what is drawn for it, so that a page can hide it

    @property
    def colour(self) -> str:
        return str(self.line["color"])

    @property
    def marker_only(self) -> Look:
        return {**self.line, "linestyle": "", "gid": self.gid}


Styles = Mapping[str, Style]  # by solver, in the order of the legend


def styles(
    solvers: Sequence[SolverTrials], colours: Mapping[str, Any], virtual_best: str
) -> dict[str, Style]:
    found, own = {}, 0
    for position, solver in enumerate(solvers):
        dashes: object = _BASELINE_DASHES
        if solver.baseline is not None:
            other = list(_BASELINES.values())[int(digest(solver.baseline), 16) % len(_BASELINES)]
            colour, marker = _BASELINES.get(solver.baseline, other)
        else:
            colour, marker = _COLOURS[own % len(_COLOURS)], MARKERS[own % len(MARKERS)]
            dashes, own = _DASHES[own // len(MARKERS) % len(_DASHES)], own + 1
        if not is_color_like(wanted := colours.get(solver.name, colour)):
            raise InputError(f"{wanted!r} is not a colour. Give a name such as teal, or #008080.")
        line = {"color": to_hex(wanted), "linestyle": dashes, "linewidth": 1.3, "marker": marker}
        line |= {"markersize": 6.5 if marker == "*" else 4.8, "markerfacecolor": "none"}
        if is_math := solver.is_relabelled and solver.name.count("$") > 1:
            _check_math(solver.name)
        found[solver.name] = Style(solver.label, line, is_math, f"solver-{position}")
    pale = {"color": "#ecd9ae", "linewidth": 4, "zorder": 1.9, "solid_capstyle": "butt"}
    return found | {virtual_best: Style(virtual_best, pale, gid="solver-best")}


def _check_math(label: str) -> None:
    try:
        MathTextParser("path").parse(label)
    except ValueError as error:
        reason = str(error).strip().splitlines()[-1]
        raise InputError(f"The math in the label {label} cannot be set: {reason}") from None
