"""Mending a figure of cocopp's before it is saved: its names, its terms, its type and its axes."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import NullLocator

from coco_clustering.figures.layout import wrap
from coco_clustering.plugin.cocopp_wording import Wording
from coco_clustering.problems.selection import listed
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.wording import counted

# cocopp-article.tex shows the figures at 0.48 of their size, which leaves 7.2 of these points.
_LEAST_TYPE = 15
_LONGEST_TITLE, _LONGEST_LABEL = 44, 26  # letters in a line
_TERMS = {
    "absolute targets": "targets: log10 of the gap",
    "targets: 3e21..": "targets: any gap, and 1e2..",  # cocopp's stand-in for infinity
    "target Df": "target gap",
    "log10 of Df": "log10 of the relative gap",
    "Median of fitness": "median relative gap",
    "function,target pairs": "(problem, target) pairs",
}
# Lines that the title replaces, or that are too small to read: cocopp's version, its list of
# functions such as "{f1, f2}, 8-D", and its count of instances with the functions in superscript.
_NEEDLESS_LINE = re.compile(r"v\d[\w.+]*|([\w-]+ )?\{?f\d+[-,f\d }]*(-D)?|.*\$.*instances|.*CrE.*")


def mend(figure: Figure, name: str, wording: Wording, marks: Mapping[int, Any]) -> list[Any]:
    """`marks` has each dimension's marker and colour. Returns what must not be cut off."""
    axes, kind = figure.axes[0], name.partition("_")[0]
    specs = _problems_in(name, wording.comparison.problems)
    for text in list(axes.texts):
        lines = [line for line in text.get_text().split("\n") if not _NEEDLESS_LINE.fullmatch(line)]
        text.set_text("\n".join(line for line in lines if line))
    if kind == "pprldmany":
        _mend_ecdf(axes, specs)
    elif kind in ("ppfigdim", "ppfigs"):
        _mend_dimensions(axes, specs)
    elif kind == "ppscatter":
        look = {"linestyle": "", "markerfacecolor": "none", "markeredgewidth": 2, "markersize": 9}
        handles = [
            Line2D([], [], marker=marker, color=colour, **look)  # type: ignore[arg-type]
            for marker, colour in (marks[spec.dimension] for spec in specs)
        ]
        axes.legend(handles, map(_k_and_n, specs), loc="upper left", bbox_to_anchor=(1.02, 1))
    elif kind == "pplogabs":  # cocopp turns the ratio over for the files that end in _all
        first, second = wording.first_two[:: -1 if name.endswith("_all") else 1]
        axes.set_xlabel(f"log10 of the runtime of {first}\nover that of {second}", fontsize=15)
    if kind == "ppfigs":
        _mend_significance(axes)
        _show_fast_solvers(axes)

    named = []
    for text in figure.findobj(Text):
        assert isinstance(text, Text)
        said = text.get_text()
        for theirs, ours in _TERMS.items():
            said = said.replace(theirs, ours)
        true = wording.mathtext(said)
        if true != said:
            named.append(text)
            if re.fullmatch(r"Solver\d+Q", said.strip()):
                true = wrap(true, _LONGEST_LABEL, is_math="$" in true)
        text.set(text=true, size=max(float(text.get_fontsize()), _LEAST_TYPE))
    axes.tick_params(labelsize=_LEAST_TYPE)
    axes.set_title(wrap(_title(specs), _LONGEST_TITLE), size=_LEAST_TYPE + 1, parse_math=False)
    if kind == "pprldmany":  # the labels of its curves stand one above the other
        named += axes.texts
        lines_of_text = sum(text.get_text().count("\n") + 1 for text in axes.texts)
        figure.set_figheight(max(figure.get_figheight(), 0.3 * lines_of_text))
    return [*named, axes.title, *filter(None, [axes.get_legend()])]


def _problems_in(name: str, problems: Sequence[ProblemSpec]) -> list[ProblemSpec]:
    """By the name of the figure's file, such as pprldmany_f001_20D."""
    specs = list(problems)
    if function := re.search(r"_f(\d+)", name):
        specs = [spec for spec in specs if spec.dataset.function == int(function[1])]
    if dimension := re.search(r"_(\d+)D", name):
        specs = [spec for spec in specs if spec.dimension == int(dimension[1])]
    return sorted(specs, key=lambda spec: spec.dimension)


def _title(specs: Sequence[ProblemSpec]) -> str:
    dimensions, ks = {spec.dimension for spec in specs}, {spec.k for spec in specs}
    if len(specs) == 1:
        return f"{specs[0].title} ({specs[0].dimension}-D)"
    if len({spec.dataset.name for spec in specs}) == 1:
        return specs[0].dataset.title
    if len(dimensions) > 1:
        return f"{counted(len(specs), 'problem')}, pooled by dimension"
    if len(specs) > 4 and len(ks) == 1:
        return f"{len(specs)} datasets, k={specs[0].k} ({specs[0].dimension}-D)"
    return f"{listed(specs)} ({specs[0].dimension}-D)"


def _k_and_n(spec: ProblemSpec) -> str:
    return f"k={spec.k} ({spec.dimension}-D)"


def _mend_ecdf(axes: Axes, specs: Sequence[ProblemSpec]) -> None:
    for line in axes.lines:  # a runtime below n would be drawn over the axis's label
        x = np.asarray(line.get_xdata(), float)
        line.set_xdata(np.where(x > 0, np.maximum(x, 1), x))
    for text in axes.texts:
        if found := re.fullmatch(r"(\d+)-D", text.get_text()):  # a curve for each dimension
            pooled = [spec for spec in specs if spec.dimension == int(found[1])]
            if len({spec.k for spec in pooled}) == 1:
                text.set_text(_k_and_n(pooled[0]))
        elif len({spec.dimension for spec in specs}) > 1:  # cocopp counts its last one's alone
            text.set_text(re.sub(r"\n.*instances", "", text.get_text()))


def _mend_dimensions(axes: Axes, specs: Sequence[ProblemSpec]) -> None:
    """Only this dataset's, and no more of them than have room."""
    first, last = specs[0].dimension, specs[-1].dimension
    shown, room = [specs[0]], np.log(last / first) / 7
    for spec in specs[1:]:
        if np.log(spec.dimension / shown[-1].dimension) > room:
            shown.append(spec)
    left = axes.get_xlim()[0]
    axes.set_xticks([s.dimension for s in shown], [f"{s.dimension}\nk={s.k}" for s in shown])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(xlim=(first * 0.9, last * 1.125), aspect="auto")
    axes.set_position((0.125, 0.11, 0.7, 0.77))  # cocopp narrows them to make room for its legend
    for text in (text for text in axes.texts if text.get_position()[0] == left):
        text.set_x(first * 0.9)
    if legend := axes.get_legend():  # off the curves, which span the axes here
        legend.set_loc("center left")
        legend.set_bbox_to_anchor((1.01, 0.5))


def _show_fast_solvers(axes: Axes) -> None:
    """cocopp cuts off runtimes below 0.6·n, which k-means can have."""
    marked = [line for line in axes.lines if line.get_marker() != "None"]
    heights = np.concatenate([[1.0], *(np.asarray(line.get_ydata(), float) for line in marked)])
    lowest = heights[heights > 0].min()
    if lowest < axes.get_ylim()[0]:
        first = math.floor(math.log10(lowest))
        last = math.floor(math.log10(axes.get_ylim()[1]))
        powers = range(first, last + 1)
        axes.set_yticks([10.0**power for power in powers], list(map(str, powers)))
        axes.set_ylim(bottom=10.0**first / 2)
        for text in axes.texts:
            if text.get_position()[1] <= 10**-0.2:
                text.set_y(axes.get_ylim()[0])


def _mend_significance(axes: Axes) -> None:
    """cocopp marks a significant lead by a star, which is also a solver's marker."""
    for line in axes.lines:
        if (line.get_marker(), line.get_markeredgecolor()) == ("*", "red"):
            line.set(marker="s", markersize=22, markerfacecolor="none", markeredgecolor="black")
            line.set_markeredgewidth(1.2)
