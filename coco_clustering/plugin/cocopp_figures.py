"""Mending a figure of cocopp's before it is saved: its names, its terms, and its ragged axes."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import NullLocator

from coco_clustering.plugin.cocopp_wording import Wording

_TERMS = {
    "absolute targets": "targets: log10 of the gap",
    "target Df": "target gap",
    "log10 of Df": "log10 of the relative gap",
    "Median of fitness": "median relative gap",
}


def mend(figure: Figure, name: str, wording: Wording, marks: Mapping[int, Any]) -> list[Any]:
    """`marks` has each dimension's marker and colour. Returns what must not be cut off."""
    axes, kind = figure.axes[0], name.partition("_")[0]
    function = int(found[1]) if (found := re.search(r"_f(\d+)", name)) else None
    own = [s.dimension for s in wording.comparison.problems if s.dataset.function == function]
    if kind == "pprldmany":
        _mend_ecdf(axes, is_over_everything=name == kind)
    elif kind in ("ppfigdim", "ppfigs"):
        _mend_dimensions(axes, own)
    elif kind == "ppscatter":
        look: dict[str, Any] = {
            "linestyle": "",
            "markerfacecolor": "none",
            "markeredgewidth": 2,
            "markersize": 9,
        }
        handles = [Line2D([], [], marker=marks[n][0], color=marks[n][1], **look) for n in own]
        labels = [f"{n}-D" for n in own]
        axes.legend(handles, labels, loc="upper left", bbox_to_anchor=(1.02, 1), fontsize=13)
    elif kind == "pplogabs":  # cocopp turns the ratio over for the files that end in _all
        first, second = wording.first_two[:: -1 if name.endswith("_all") else 1]
        axes.set_xlabel(f"log10 of the runtime of {first}\nover that of {second}", fontsize=15)
    named = []
    for text in figure.findobj(Text):
        assert isinstance(text, Text)
        said = re.sub(rf"^{re.escape(wording.logged_suite)}(?= )", "Dataset0Q", text.get_text())
        for theirs, ours in _TERMS.items():
            said = said.replace(theirs, ours)
        if (true := wording.mathtext(said)) != said:
            named.append(text)
        text.set_text(true)
    named += axes.texts if kind == "pprldmany" else []  # the labels of its curves
    return [*named, *filter(None, [axes.get_legend()])]


def _mend_ecdf(axes: Axes, is_over_everything: bool) -> None:
    for line in axes.lines:  # a runtime below n would be drawn over the axis's label
        x = np.asarray(line.get_xdata(), float)
        line.set_xdata(np.where(x > 0, np.maximum(x, 1), x))
    if is_over_everything:  # cocopp describes it by its last dimension alone
        axes.set_title("")
        for text in (text for text in axes.texts if "instances" in text.get_text()):
            text.set_text(
                "\n".join(["Dataset0Q, all datasets", *text.get_text().split("\n")[1:-1]])
            )


def _mend_dimensions(axes: Axes, dimensions: list[int]) -> None:
    """Only this dataset's, and no more of them than have room."""
    shown, room = dimensions[:1], np.log(dimensions[-1] / dimensions[0]) / 9
    for dimension in dimensions[1:]:
        if np.log(dimension / shown[-1]) > room:
            shown.append(dimension)
    left = axes.get_xlim()[0]
    axes.set_xticks(shown, list(map(str, shown)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlim(dimensions[0] * 0.9, dimensions[-1] * 1.125)
    for text in (text for text in axes.texts if text.get_position()[0] == left):
        text.set_x(dimensions[0] * 0.9)
    if legend := axes.get_legend():  # off the curves, which span the axes here
        legend.set_loc("center left")
        legend.set_bbox_to_anchor((1.01, 0.5))
