"""Mending a folder that cocopp has written: its words, and what it links to and did not draw."""

import re
from pathlib import Path
from urllib.parse import quote, unquote

from coco_clustering.files import replace_file
from coco_clustering.plugin.cocopp_wording import Wording
from coco_clustering.reporting.templates import templates

COMMANDS = "cocopp_commands.tex"
_IMAGE = re.compile(r'(?:<a href="[^"]*">)?<IMG SRC="([^"]*)"[^>]*>(?:</a>)?')
_LINK = re.compile(r'<a href="([^"#]+)(#\d+)?">[^<]*</a><br>')
_FIGURES = (
    ("ppfigdim_f*", r"\bbobppfigdimlegend{}"),
    ("pprldmany-single-functions/pprldmany", r"\bbobecdfcaptionallgroups{}"),
    ("pprldmany_*", r"\bbobECDFslegend{$n$}"),
    ("ppfigs_f*", r"\bbobppfigslegend{}"),
    ("ppscatter_f*", r"\bbobppscatterlegend{}"),
)


def mend(folder: Path, wording: Wording, commands: str, our_report: Path) -> Path:
    """Returns the folder's first page. `our_report` is its folder, as seen from the parent."""
    first = next(folder.glob("index*.html"))
    for unused in folder.glob("pprldflex.*"):  # a viewer for a full grid of problems
        unused.unlink()
    for path in folder.rglob("*.tex"):
        replace_file(path, wording.latex(path.read_text("utf-8")))
    pages = {path: _with_its_images(path, wording) for path in folder.rglob("*.html")}
    for path, text in pages.items():
        if path != first and "<IMG" not in text and "<table" not in text:
            path.unlink()

    for path in (path for path in pages if path.exists()):

        def if_it_leads_somewhere(link: re.Match[str], page: Path = path) -> str:
            target = page.parent / unquote(link[1])
            has_anchor = not link[2] or f'NAME="{link[2][1:]}"' in pages.get(target, "")
            if link[1] != "../index.html" and not target.exists():
                return ""
            return link[0] if has_anchor else link[0].replace(link[2], "")

        replace_file(path, _LINK.sub(if_it_leads_somewhere, pages[path]))
    address = quote(Path("..", our_report, "index.html").as_posix())
    link = f'<a href="{address}">The report of coco-clustering, with its verdict</a><br>'
    replace_file(first, first.read_text().replace("</H1>", f"</H1>\n{link}", 1))
    replace_file(folder / COMMANDS, commands)
    replace_file(folder / "article.tex", _article(folder, wording))
    return first


def prepend(path: Path, commands: str) -> None:
    """As cocopp does: of two definitions, the first counts."""
    replace_file(path, commands.encode() + (path.read_bytes() if path.exists() else b""))


def _with_its_images(page: Path, wording: Wording) -> str:
    def if_it_was_drawn(image: re.Match[str]) -> str:
        svg = page.parent / image[1]
        if not svg.exists() and svg.with_suffix(".pdf").exists():
            return f'<a href="{image[1].removesuffix("svg")}pdf">{svg.stem}.pdf</a><br>'
        return image[0] if svg.exists() else ""

    text = _IMAGE.sub(if_it_was_drawn, page.read_text())
    if not page.with_name("sorttable.js").exists():
        text = text.replace('<SCRIPT SRC="sorttable.js"></SCRIPT>', "")
    return wording.html(re.sub(r"<p><b>[^<]*</b></p><div></div>", "", text))


def _article(folder: Path, wording: Wording) -> str:
    def names(pattern: str) -> list[str]:
        return sorted(path.relative_to(folder).as_posix() for path in folder.glob(pattern))

    several = not (folder / "index1.html").exists()
    stem = "pptables" if several else "pptable"
    return (
        templates()
        .get_template("cocopp-article.tex")
        .render(
            suite=wording.latex("Dataset0Q"),
            groups=[(names(f"{pattern}.pdf"), caption) for pattern, caption in _FIGURES],
            objective=wording.comparison.objectives[0],
            tables=names(f"{stem}_f*.tex"),
            stem=stem,
            table_caption=r"\bbobpptablesmanylegend" if several else r"\bbobpptablecaption",
        )
    )
