"""Mending a figure of cocopp's before it is saved: its words, its legend and its layout."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from cocopp import testbedsettings
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text

from coco_clustering.figures.layout import wrap
from coco_clustering.plugin import cocopp_axes
from coco_clustering.plugin.cocopp_folder import Folder
from coco_clustering.plugin.cocopp_wording import REFERENCE, Wording
from coco_clustering.problems.selection import listed
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.wording import counted, number, per_dimension

# cocopp-article.tex shows the figures at 0.52 of their size, which leaves 7.3 of these points.
_LEAST_TYPE = 14
_LINE, _MARGIN, _LEAST_AXES = 0.25, 0.1, 2.3  # inches
_LONGEST_TITLE, _LONGEST_AXIS_LABEL = 52, 32  # letters in a line
_LONGEST_NAME, _LONGEST_WORD = 17, 28
_TARGETS = {  # the testbed's attribute that has each kind of figure's targets
    "pprldmany": "pprldmany_target_values",
    "ppfigs": "ppfigs_ftarget",
    "ppscatter": "ppscatter_target_values",
}


def mend(
    figure: Figure, name: str, folder: Folder, wording: Wording, looks: Mapping[int, Any]
) -> str:
    """`looks` has each dimension's marker and colour. Returns the figure's title."""
    axes, kind = figure.axes[0], name.partition("_")[0]
    specs = _problems_in(name, wording.comparison.problems)
    for text in list(axes.texts):  # the heading says it, and covers no result
        if not _is_about_a_result(text, kind):
            text.remove()
    cocopp_axes.BY_KIND[kind](axes, specs)
    if kind == "pprldmany":
        for text in axes.texts:
            text.set_text(_curve_label(text.get_text(), name, specs, wording))
    else:
        if kind in ("ppfigs", "ppfigdim"):
            _mend_reference(axes, specs)
            _mend_significance(axes)
        if kind == "ppfigdim":
            _remove_medians(axes, [spec for spec in specs if folder.solvers[0].failed(spec)])
            # Its symbols are made for six dimensions, and a dataset has nine
            for line in axes.lines:
                line.set(markersize=0.6 * line.get_markersize(), lw=0.6 * line.get_linewidth())
                line.set_markeredgewidth(0.6 * line.get_markeredgewidth())
        _mend_legend(axes, kind, specs, wording, looks)
    if kind == "pplogabs":
        first, second = wording.first_two
        axes.set_xlabel(f"log10 of the runtime of {first} over that of {second}")
    for label in (axes.xaxis.label, axes.yaxis.label):
        if (named := wording.mathtext(label.get_text())) != label.get_text():
            label.set_text(wrap(named, _LONGEST_AXIS_LABEL, is_math="$" in named))

    for each in figure.findobj(Text):  # cocopp's usual size is 20
        assert isinstance(each, Text)
        each.set_fontsize(max(0.7 * float(each.get_fontsize()), _LEAST_TYPE))
    axes.tick_params(labelsize=_LEAST_TYPE)
    axes.set(title="", aspect="auto")
    title = _title(specs)
    facts = "; ".join(filter(None, [_targets(kind), _trials(folder, specs)]))
    if name == "pprldmany":  # its curves' labels list problems, and it stands alone in its line
        figure.set_figwidth(1.7 * figure.get_figwidth())
    _lay_out(figure, wrap(title, _LONGEST_TITLE), wrap(facts, _LONGEST_TITLE), kind == "pprldmany")
    return title


def marks_in(axes: Axes) -> set[str]:
    """The markers of the single points that lie within the axis.

    "|" stands for a vertical line, and "1" for a count of trials.
    """
    left, right = axes.get_xlim()
    found = {"1" for text in axes.texts if text.get_text().isdigit()}
    for line in axes.lines:
        x = np.asarray(line.get_xdata(), float)
        if len(x) == 1 and left <= x[0] <= right:
            found.add(str(line.get_marker()))
        elif line.get_transform() is axes.get_xaxis_transform("grid") and x[0] < right:
            found.add("|")  # on the edge, the frame would hide it
    return found


def _problems_in(name: str, specs: Sequence[ProblemSpec]) -> list[ProblemSpec]:
    """Those that a figure shows, by the name of its file, such as pprldmany_f001_20D."""
    if function := re.search(r"_f(\d+)", name):
        specs = [spec for spec in specs if spec.dataset.function == int(function[1])]
    if dimension := re.search(r"_(\d+)D", name):
        specs = [spec for spec in specs if spec.dimension == int(dimension[1])]
    return sorted(specs, key=lambda spec: spec.dimension)


def _is_about_a_result(text: Text, kind: str) -> bool:
    """A curve's label or a count, as opposed to what cocopp says of the whole figure."""
    if kind == "pprldmany":
        return text.axes is not None and text.get_transform() is text.axes.transData
    return text.get_text().isdigit() or text.get_text() == "no target reached"


def _title(specs: Sequence[ProblemSpec]) -> str:
    dimensions, ks = {spec.dimension for spec in specs}, {spec.k for spec in specs}
    if len(specs) == 1:
        return f"{specs[0].title} ({specs[0].dimension}-D)"
    if len({spec.dataset.name for spec in specs}) == 1:
        return f"{specs[0].dataset.title}, {counted(len(specs), 'problem')}"
    if len(dimensions) > 1:
        return f"{counted(len(specs), 'problem')} in {len(dimensions)} dimensions"
    if len(specs) > 4:
        which = f"k={specs[0].k}" if len(ks) == 1 else "several k"
        return f"{len(specs)} datasets, {which} ({specs[0].dimension}-D)"
    return f"{listed(specs)} ({specs[0].dimension}-D)"


def _targets(kind: str) -> str:
    """Empty for the figures whose legends list their targets, or that have none."""
    if kind not in _TARGETS:
        return ""
    targets = getattr(testbedsettings.current_testbed, _TARGETS[kind])
    if hasattr(targets, "run_lengths"):
        least, most = (per_dimension(float(f"{f(targets.run_lengths):.2g}")) for f in (min, max))
        if least == most:
            return f"target of the budget {least}"
        return f"targets of the budgets {least} to {most}"
    gaps = np.atleast_1d(getattr(targets, "target_values", targets))
    if len(gaps) == 1:
        return f"target gap {number(gaps[0])}"
    finite = gaps[gaps < 1e21]  # beyond is cocopp's stand-in for infinity
    span = f"{number(finite.max())} to {number(finite.min())}"
    return f"{len(gaps)} target gaps: {span if len(finite) == len(gaps) else f'∞, and {span}'}"


def _trials(folder: Folder, specs: Sequence[ProblemSpec]) -> str:
    counts = [len(s.runs_on(spec)) + s.failed(spec) for s in folder.solvers for spec in specs]
    if min(counts) == max(counts):
        return counted(counts[0], "trial")
    return f"{min(counts)} to {max(counts)} trials"


def _k_and_n(spec: ProblemSpec) -> str:
    return f"k={spec.k} ({spec.dimension}-D)"


def _curve_label(said: str, name: str, specs: Sequence[ProblemSpec], wording: Wording) -> str:
    if not (dimension := re.fullmatch(r"(\d+)-D", said)):
        return _name(said, wording)
    pooled = [spec for spec in specs if spec.dimension == int(dimension[1])]
    if "_f" in name:  # the title names the dataset
        return _k_and_n(pooled[0])
    return wrap(_title(pooled), _LONGEST_TITLE).replace("$", r"\$")


def _name(stand_in: str, wording: Wording) -> str:
    """In narrow lines that leave room for the curves. Marks such as [incomplete] begin a line."""
    lines = []
    for part in re.split(r" (?=\[[a-z, -]+\]$)", wording.mathtext(stand_in)):
        longest_word = max(map(len, part.split()), default=0)
        letters = min(max(longest_word, _LONGEST_NAME), _LONGEST_WORD)
        lines.append(wrap(part, letters, is_math="$" in part))
    return "\n".join(lines)


def _mend_legend(
    axes: Axes, kind: str, specs: Sequence[ProblemSpec], wording: Wording, looks: Mapping[int, Any]
) -> None:
    """Beside the axes, and in every figure. cocopp gives one to the first dataset's alone."""
    handles, labels = axes.get_legend_handles_labels()
    title = None
    if kind == "ppscatter":
        look = {"linestyle": "", "markerfacecolor": "none", "markeredgewidth": 2, "markersize": 9}
        handles = [
            Line2D([], [], marker=marker, color=colour, **look)  # type: ignore[arg-type]
            for marker, colour in (looks[spec.dimension] for spec in specs)
        ]
        labels = list(map(_k_and_n, specs))
    elif kind == "ppconv":
        by_label = {f"{spec.dimension}D": _k_and_n(spec) for spec in specs}
        labels = [by_label[label] for label in labels]
    elif kind != "ppfigs":
        title = "budget / n" if wording.has_budgets else "log10(gap)"
    if handles:
        axes.legend(
            handles,
            [_name(label, wording) for label in labels],
            title=title,
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            fontsize=_LEAST_TYPE,
            handlelength=1.5,
            handletextpad=0.5,
            borderpad=0,
        )


def _mend_reference(axes: Axes, specs: Sequence[ProblemSpec]) -> None:
    """cocopp gives it no label, and breaks its line at the dimensions of the other datasets."""
    for line in list(axes.lines):
        if (line.get_marker(), line.get_linewidth()) == ("d", 10):
            x, y = np.asarray(line.get_xdata()), np.asarray(line.get_ydata())
            own = np.isin(x, [spec.dimension for spec in specs])
            line.set_data(x[own], y[own])
            line.set(color="wheat", markeredgecolor="tan", linewidth=8)
            axes.plot([], [], "d", color="wheat", mec="tan", markersize=16, label=REFERENCE)


def _remove_medians(axes: Axes, specs: Sequence[ProblemSpec]) -> None:
    """cocopp's + is a median of the successful trials alone, which a failed trial cannot raise."""
    dimensions = [spec.dimension for spec in specs]
    for line in list(axes.lines):
        if line.get_marker() == "+" and np.isin(line.get_xdata(), dimensions).all():
            line.remove()


def _mend_significance(axes: Axes) -> None:
    """cocopp marks a significant lead by a star, which is also a solver's marker."""
    for line in axes.lines:
        if (line.get_marker(), line.get_markeredgecolor()) == ("*", "red"):
            line.set(marker="s", markersize=22, markerfacecolor="none", markeredgecolor="black")
            line.set_markeredgewidth(1.2)


def _lay_out(figure: Figure, title: str, facts: str, has_labels: bool) -> None:
    """Shrink the axes until all fits into the figure, so that the figures form a grid.

    The figure grows only if the axes would be too small, or lower than their curves' labels.
    """
    axes, legend = figure.axes[0], figure.axes[0].get_legend()
    width, height = figure.get_size_inches()
    title_height, facts_height = (_LINE * (text.count("\n") + 1) for text in (title, facts))
    least_height = _LEAST_AXES
    if has_labels:  # they stand one above the other, evenly spaced
        most_lines = max((text.get_text().count("\n") + 1 for text in axes.texts), default=0)
        least_height = max(least_height, _LINE * most_lines * (len(axes.texts) - 1) * 1.1)
    elif legend:
        least_height = max(least_height, legend.get_window_extent().height / figure.dpi)
    for _ in range(3):  # what sticks out depends a little on the size of the axes
        inner = axes.get_window_extent()
        outer = axes.get_tightbbox(bbox_extra_artists=[*axes.texts, *filter(None, [legend])])
        assert outer is not None
        left, below = np.subtract(inner.min, outer.min) / figure.dpi + _MARGIN
        right, above = np.subtract(outer.max, inner.max) / figure.dpi + _MARGIN
        above += title_height + facts_height + _MARGIN
        wide = max(width - left - right, _LEAST_AXES)
        high = max(height - below - above, least_height)
        x, y = left + wide + right, below + high + above
        figure.set_size_inches(x, y)
        axes.set_position((left / x, below / y, wide / x, high / y))
    look: dict[str, Any] = {"ha": "center", "va": "top", "parse_math": False}
    figure.text(0.5, 1 - _MARGIN / y, title, size=_LEAST_TYPE + 1, **look)
    figure.text(0.5, 1 - (_MARGIN + title_height) / y, facts, size=_LEAST_TYPE, color="0.3", **look)
