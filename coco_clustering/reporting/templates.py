"""The Jinja templates in `postprocessing/`, with the filters that they use."""

import math
import re
from functools import cache

import jinja2

from coco_clustering.files import shipped
from coco_clustering.reporting import labels
from coco_clustering.reporting.tables import Cell, Name
from coco_clustering.wording import counted, joined, number


@cache
def templates(is_html: bool = True) -> jinja2.Environment:
    """`is_html` is about templates from strings; a file's ending decides for itself."""
    found = jinja2.Environment(
        loader=jinja2.FileSystemLoader(shipped("postprocessing")),
        autoescape=jinja2.select_autoescape(default_for_string=is_html),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    found.filters |= {
        "number": number,
        "latex": latex,
        "variables": _with_variables,
        "command": labels.latex_command,
        "braced": lambda text: f"{{{text}}}",
        "counted": counted,
        "joined": joined,
    }
    found.tests["bold"] = lambda cell: isinstance(cell, Cell) and cell.is_bold
    found.tests["valued"] = lambda cell: isinstance(cell, Cell) and not math.isnan(cell.value)
    found.tests["name"] = lambda cell: isinstance(cell, Name)
    return found


def _with_variables(code: str) -> str:
    """For the LaTeX of a sentence of ours, with no user's text: d, f, k and n are set as math."""
    return re.sub(r"\b[dfkn]\b", r"$\g<0>$", code)


def latex(text: object) -> str:
    """Any text as LaTeX. Only in a solver's label does `$…$` stay math."""
    if isinstance(text, Name) and text.is_math:
        return labels.latex_label(text)
    return labels.latex_text(str(text))
