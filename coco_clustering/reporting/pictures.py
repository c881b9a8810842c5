"""A plot as files, and as an SVG element that a page can hide, highlight and read."""

import gc
import io
import json
import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure, FigureBase
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ticker import AutoLocator, ScalarFormatter

from coco_clustering.figures import layout
from coco_clustering.figures.drawing import Drawn, Readout
from coco_clustering.figures.styles import Styles
from coco_clustering.reporting.plots import Plot
from coco_clustering.reporting.tables import as_csv
from coco_clustering.wording import number

_SETTINGS = {
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.linewidth": 0.6,
    "axes.titley": 1.0,  # else each drawing searches for a place for titles that there are not
    "grid.color": "0.9",
    "grid.linewidth": 0.6,
    "xtick.bottom": False,  # the grid shows the same
    "ytick.left": False,
}


@dataclass(frozen=True)
class Picture:
    files: dict[str, bytes]  # by extension
    element: str
    readout: str  # JSON, or empty


class _Svg(RendererSVG):
    """Remembers the sizes of texts from one picture to the next."""

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Any:
        return layout.extent(s, ismath, prop.get_size_in_points())


class Easel:
    """Draws pictures on the same Axes: making one and its ticks takes longer than drawing."""

    def __init__(self, styles: Styles) -> None:
        self._styles, self._axes = styles, _new_axes()
        self._own_artists = {*self._axes.get_children(), *self._axes.figure.get_children()}

    def picture(self, plot: Plot, name: str, width: float, with_pdf: bool) -> Picture:
        axes, drawn = self._draw(plot, width)
        files = {"svg": _as_svg(axes, name)}
        if with_pdf:
            files["pdf"] = as_pdf(axes.figure)
        files["csv"] = as_csv(plot.data).encode(errors="replace")
        readout = self._readout(axes, drawn.readout) if drawn.readout else ""
        return Picture(files, _element(files["svg"].decode()), readout)

    def pdf(self, plot: Plot, width: float) -> bytes:
        axes, _ = self._draw(plot, width)
        return as_pdf(axes.figure)

    def _draw(self, plot: Plot, width: float) -> tuple[Axes, Drawn]:
        axes = _new_axes() if plot.moves_the_axes else self._cleaned()
        drawn = plot.draw(axes)
        layout.arrange(axes, drawn, width)
        return axes, drawn

    def _cleaned(self) -> Axes:
        """With nothing left of the last picture: as new Axes are, but for their ticks' objects."""
        axes = self._axes
        for artist in [*axes.get_children(), *axes.figure.get_children()]:
            if artist not in self._own_artists:
                artist.remove()
        for text in (axes.title, axes.xaxis.label, axes.yaxis.label):
            text.set(text="", parse_math=True)
        if (axes.get_xscale(), axes.get_yscale()) != ("linear", "linear"):
            axes.set(xscale="linear", yscale="linear")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(AutoLocator())
            axis.set_major_formatter(ScalarFormatter())
        axes.relim()
        axes.set_xlim(0, 1, auto=True)
        axes.set_ylim(0, 1, auto=True)
        axes.set_aspect("auto")
        axes.set_prop_cycle(None)
        return axes

    def _readout(self, axes: Axes, readout: Readout) -> str:
        """With places as shares of the picture's width and height."""
        box, (low, high) = axes.get_position(), axes.get_xlim()
        shares = [box.x0 + box.width * (place - low) / (high - low) for place in readout.places]

        def as_text(value: float) -> str:
            if math.isnan(value):
                return readout.missing
            return "never" if math.isinf(value) else number(value, 4)

        values = {
            str(self._styles[name].gid).removeprefix("solver-"): list(map(as_text, each.tolist()))
            for name, each in readout.values.items()
        }
        span = [round(1 - box.y1, 4), round(box.height, 4)]
        fields = {"x": [round(share, 4) for share in shares], "span": span, "names": readout.names}
        return json.dumps(fields | {"what": readout.what, "values": values}, separators=(",", ":"))


def as_pdf(figure: FigureBase) -> bytes:
    assert isinstance(figure, Figure)
    content = io.BytesIO()
    figure.savefig(content, format="pdf", metadata={"CreationDate": None})
    return content.getvalue()


def missing_glyphs(text: str) -> list[str]:
    """In the font of the PDFs. For an SVG, a browser finds fonts of its own."""
    font = get_font(findfont("DejaVu Sans"))
    return sorted(each for each in set(text) if not font.get_char_index(ord(each)))


def _new_axes() -> Axes:
    return Figure(dpi=72).add_subplot()  # an SVG's unit is the point


def _as_svg(axes: Axes, name: str) -> bytes:
    matplotlib.rcParams["svg.hashsalt"] = name  # ids that differ between the figures of a page
    size, text = axes.figure.bbox.size, io.StringIO()
    svg: Any = _Svg(*size, text, metadata={"Date": None})  # type: ignore[no-untyped-call]
    axes.figure.draw(svg)
    svg.finalize()
    return text.getvalue().encode(errors="replace")


@contextmanager
def easel(styles: Styles) -> Iterator[Easel]:
    """Under our own settings, whatever the caller's are."""
    with (
        matplotlib.style.context(["default", _SETTINGS]),
        warnings.catch_warnings(action="ignore", category=UserWarning),  # of missing glyphs
    ):
        was_collecting = gc.isenabled()
        gc.disable()  # drawing makes many objects, and little garbage that only a search would find
        try:
            yield Easel(styles)
        finally:
            if was_collecting:
                gc.enable()


def _element(svg: str) -> str:
    """Without what would clash on a page: the prolog, the style sheet and the numbered ids."""
    svg = re.sub(r"(?s)<metadata>.*?</metadata>|<style.*?</style>", "", svg[svg.index("<svg") :])
    svg = re.sub(r'<g id="solver-(\w+)"', r'<g data-solver="\1"', svg)
    svg = re.sub(r'<g id="[^"]*"', "<g", svg)
    svg = re.sub(
        r"""font-family: [^;"]*;? ?|(?<=<svg) xmlns:xlink="[^"]*" width="\S*" height="\S*\"""",
        "",
        svg,
    )
    svg = re.sub(r' (?:d|x|y)="[^"<>]*"(?=[^<]*>)', lambda found: _PRECISE.sub("", found[0]), svg)
    return re.sub(r"\s*\n\s*", " ", svg)


_PRECISE = re.compile(r"(?<=\.\d\d)\d+")
