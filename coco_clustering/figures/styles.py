"""How each solver looks. Marker and dashes tell solvers apart too, for grey print and any eyes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.colors import is_color_like, to_hex
from matplotlib.mathtext import MathTextParser

from coco_clustering.errors import InputError
from coco_clustering.files import digest
from coco_clustering.loading.solver_trials import SolverTrials

Look = dict[str, Any]  # keywords of a Line2D

# After Okabe and Ito's colours for users' solvers, and Paul Tol's muted ones for the baselines. The
# pale ones are darkened, so that each has a contrast of 3:1 on a light page and on a dark one.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#c2679a", "#7d55c7", "#000000", "#a87400"]
_COLOURS += ["#b2182b", "#00838f", "#5f7000"]
MARKERS = "os^Dv<>*XP"
# Whenever the colours start again, the dashes change, and each colour gets another marker.
_DASHES = ("-", (0, (1, 1)), (0, (6, 1.5, 1, 1.5)), (0, (8, 2)), (0, (3, 1, 1, 1, 1, 1)))
_BASELINE_DASHES = (0, (3.5, 1.5))
_BASELINES = {
    "cma": ("#332288", "D"),
    "cma-50-100": ("#3a8cc0", "p"),
    "ipop-cma": ("#2a9484", "h"),
    "nelder-mead": ("#cc6677", "^"),
    "random-search": ("#777777", "o"),
    "scipy:L-BFGS-B": ("#aa4499", "<"),
    "scipy:differential_evolution": ("#85852a", ">"),
    "swap": ("#882255", "*"),
    "kmeans": ("#8c5a1e", "s"),
    "kmeans++": ("#117733", "v"),
    "pso": ("#c8442c", "X"),
}
_VIRTUAL_BEST = {"color": "#a68d5c", "linewidth": 3, "zorder": 1.9, "solid_capstyle": "butt"}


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
            lap, place = divmod(own, len(_COLOURS))
            colour, marker = _COLOURS[place], MARKERS[(place + 7 * lap) % len(MARKERS)]
            dashes = _DASHES[lap % len(_DASHES)]
            own += 1
        wanted = colours.get(solver.name, colour)
        if not is_color_like(wanted):
            raise InputError(f"{wanted!r} is not a colour. Give a name such as teal, or #008080.")
        line = {"color": to_hex(wanted), "linestyle": dashes, "linewidth": 1.3, "marker": marker}
        line |= {"markersize": 6.5 if marker == "*" else 4.8, "markerfacecolor": "none"}
        if solver.has_math:
            _check_math(solver.name)
        found[solver.name] = Style(solver.label, line, solver.has_math, f"solver-{position}")
    return found | {virtual_best: Style(virtual_best, _VIRTUAL_BEST, gid="solver-best")}


def _check_math(label: str) -> None:
    try:
        MathTextParser("path").parse(label)
    except ValueError as error:
        reason = str(error).strip().splitlines()[-1]
        raise InputError(f"The math in the label {label} cannot be set: {reason}") from None
