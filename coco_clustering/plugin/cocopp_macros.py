"""cocopp_commands.tex: the LaTeX macros of one folder.

Each has cocopp's name, and a name of its own that begins with \\clustering. Of two definitions the
first counts, so in a paper that also has results on bbob, cocopp's names are taken.
"""

import re
from pathlib import Path

import cocopp
from cocopp.pptex import numtotext

from coco_clustering.files import replace_file
from coco_clustering.plugin.cocopp_folder import Folder
from coco_clustering.plugin.cocopp_wording import Wording

FILE = "cocopp_commands.tex"
_ALIAS = re.compile(r"^\\providecommand\{\\\w+\}\{\\clustering\w+\}\n", re.MULTILINE)


def macros(folder: Folder, wording: Wording, captions: list[str], place: str) -> str:
    """`captions` are the keys of the folder's captions, and `place` is the name it will have."""
    names = [wording.latex_name(s) for s in wording.comparison.solvers if s in folder.solvers]
    bodies = {
        "cocoversion": rf"{{\scriptsize\sffamily Data produced with COCO v{cocopp.__version__}}}",
        "numofalgs": str(len(wording.comparison.solvers)),
    }
    if folder.is_comparison:
        tables = "pptables"
        bodies["algsfolder"] = f"{place}/"
        bodies |= {f"algorithm{numtotext(i)}": name for i, name in enumerate(names)}
    else:
        tables = "pptable"
        bodies |= {"algfolder": f"{place}/", "algname": f"{names[0]}{{}}"}
    # cocopp's table files are rows, which COCO's templates put between a header and a footer. Each
    # of ours is one such row, and holds a whole table.
    bodies[f"{tables}header"] = r"\noindent\begin{tabular}{@{}p{\linewidth}@{}}"
    bodies[f"{tables}footer"] = r"\end{tabular}"
    lines = [_under_both_names(name, "", body) for name, body in bodies.items()]
    texts = wording.latex_captions(folder)
    for key in captions:
        arguments = "[2]" if key == "ecdfcaptionsinglefcts" else "[1]"  # as cocopp's have
        lines.append(_under_both_names(f"bbob{key}", arguments, texts[key]))
    return "".join(lines)


def _under_both_names(theirs: str, arguments: str, body: str) -> str:
    ours = "clustering" + theirs.removeprefix("bbob")
    return (
        f"\\providecommand{{\\{ours}}}{arguments}{{{body}}}\n"
        f"\\providecommand{{\\{theirs}}}{{\\{ours}}}\n"
    )


def add_to(path: Path, commands: str) -> None:
    """Our own names go first, so that the latest call's definitions count, as with cocopp.

    cocopp's names go last. The file may hold bbob's definitions too, and those must keep them.
    """
    own, aliases = _ALIAS.sub("", commands), "".join(_ALIAS.findall(commands))
    before = path.read_bytes().rstrip(b"\n") + b"\n" if path.exists() else b""
    replace_file(path, own.encode() + before + aliases.encode())
