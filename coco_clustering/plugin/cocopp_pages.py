"""The pages and the article of a folder, which show every figure and table that was made.

cocopp's own pages assume that every function has every dimension, and that no option leaves a
figure out. Ours take their place, under the same file names.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cocopp import genericsettings

from coco_clustering.files import replace_file
from coco_clustering.plugin import cocopp_macros
from coco_clustering.plugin.cocopp_folder import Folder
from coco_clustering.plugin.cocopp_wording import Wording
from coco_clustering.reporting.citations import Citations
from coco_clustering.reporting.tables import Table
from coco_clustering.reporting.templates import templates

_ALWAYS_CITED = r"\cite{gallagher,coco,package}"  # by cocopp-article.tex itself
_FIRST, _SINGLE = "", "pprldmany-single-functions/pprldmany"


@dataclass(frozen=True)
class Kind:
    """Figures or tables that share a caption."""

    page: str  # without its ending
    heading: str
    files: str  # a regular expression for their paths, without an ending
    caption: str  # its key in cocopp-captions.toml
    arguments: str = "{}"  # of the caption's macro
    in_article: bool = True

    @property
    def macro(self) -> str:
        return rf"\clustering{self.caption}{self.arguments}"


_ALL_PROBLEMS = Kind(
    _FIRST, "Runtime profile over all problems", "pprldmany_all", "ecdfcaptionallproblems"
)
_BY_DIMENSION, _BY_DATASET = "Runtime profiles by dimension", "Runtime profiles per dataset"
_SCALING, _SELECTED = "Scaling with the dimension", "Runtime profiles for selected targets"
_TABLES = "ERT tables for selected targets"
_OF_ONE = (
    _ALL_PROBLEMS,
    Kind(_FIRST, _BY_DIMENSION, _SINGLE, "ecdfcaptionallgroups"),
    Kind(_SINGLE, _BY_DATASET, rf"{_SINGLE}_f\d+", "ecdfcaptionsinglefcts", "{}{}"),
    Kind("ppfigdim", _SCALING, r"ppfigdim_f\d+", "ppfigdimlegend"),
    Kind("pprldistr", _SELECTED, r"pp(rl|fv)distr_\d+D_noiselessall", "pprldistrlegend"),
    Kind("ppconv", "Convergence", r"ppconv_f\d+", "ppconvlegend"),
    Kind("pplogloss", "ERT loss ratios", r"pplogloss_\d+D_noiselessall", "loglossfigurecaption"),
    Kind("pplogloss", "Tables of the ERT loss", r"pploglosstable_.*", "loglosstablecaption"),
    Kind("pptable", _TABLES, r"pptable_.*", "pptablecaption"),
)
_OF_SEVERAL = (
    _ALL_PROBLEMS,
    Kind("pprldmany", _BY_DIMENSION, r"pprldmany_\d+D_noiselessall", "ECDFslegend", "{$n$}"),
    Kind(
        _SINGLE,
        _BY_DATASET,
        rf"{_SINGLE}_f\d+_\d+D",
        "ecdfcaptionsinglefunctionssingledim",
        in_article=False,  # most dimensions have one problem, so it would repeat their figures
    ),
    Kind("ppfigs", _SCALING, r"ppfigs_f\d+", "ppfigslegend"),
    Kind("ppscatter", "Scatter plots", r"ppscatter_f\d+", "ppscatterlegend"),
    Kind("pprldistr2", _SELECTED, r"pp(rldistr|logabs)_\d+D_noiselessall", "pprldistrlegendtwo"),
    Kind("pptables", _TABLES, r"pptables_.*", "pptablesmanylegend"),
)


@dataclass(frozen=True)
class Figure:
    file: str  # its path in the folder
    title: str


@dataclass(frozen=True)
class Section:
    kind: Kind
    figures: list[Figure]
    tables: list[Table]


@dataclass(frozen=True)
class Call:
    """What the first pages of all the folders of one call have in common."""

    verdict: Sequence[str]
    our_report: str  # the address of its page, from a folder's first page
    first_pages: Mapping[str, str]  # the subject of each folder, by the address of its page


def shows(folder: Folder, figure: str) -> bool:
    """By the figure's name. cocopp draws some twice, as for all problems and for noiseless ones."""
    names = figure, f"pprldmany-single-functions/{figure}"
    return any(re.fullmatch(kind.files, name) for kind in _kinds(folder) for name in names)


def write(folder: Folder, wording: Wording, call: Call, place: str) -> str:
    """`place` is the name that the folder will have. Returns its macros."""
    _keep_only_what_is_shown(folder)
    _write_pages(folder, wording, call, place)
    captions = [kind.caption for kind in _kinds(folder)]
    macros = cocopp_macros.macros(folder, wording, captions, place)
    replace_file(folder.path / cocopp_macros.FILE, macros)
    article = templates().get_template("cocopp-article.tex")
    sections = [section for section in _sections(folder, ["pdf"]) if section.kind.in_article]
    citations = Citations()
    set_up = citations.resolved("\n\n".join(wording.latex_set_up(folder, citations.marked)))
    references = citations.bibliography(_ALWAYS_CITED + set_up)
    facts = {"suite": wording.suite, "set_up": set_up, "references": references}
    replace_file(folder.path / "article.tex", article.render(facts, sections=sections))
    return macros


def _kinds(folder: Folder) -> Sequence[Kind]:
    return _OF_SEVERAL if folder.is_comparison else _OF_ONE


def _keep_only_what_is_shown(folder: Folder) -> None:
    """cocopp has also written pages, scripts and LaTeX legends."""
    shown = {folder.path / f"{table.name}.tex" for table in folder.tables}
    for ending in genericsettings.figure_file_formats:
        shown |= {Path(f"{figure}.{ending}") for figure in folder.figures}
    for path in list(folder.path.rglob("*")):
        if path.is_file() and path not in shown:
            path.unlink()


def _write_pages(folder: Folder, wording: Wording, call: Call, place: str) -> None:
    pages: dict[str, list[Section]] = {folder.first_page: []}
    for section in _sections(folder, ["svg", "png", "pdf", "*"]):
        name = folder.first_page if section.kind.page == _FIRST else f"{section.kind.page}.html"
        pages.setdefault(name, []).append(section)
    labels = {folder.first_page: "Overview"}
    for name, sections in list(pages.items())[1:]:
        labels[name] = sections[0].kind.heading
    pages[folder.first_page] += pages.get("pprldmany.html", [])  # as on cocopp's own first page
    subject, captions = wording.subject(folder.solvers), wording.captions(folder)
    template = templates().get_template("cocopp-page.html")
    for name, sections in pages.items():
        text = template.render(
            page=name,
            title=f"{labels[name]}: {subject}",
            subject=subject,
            up="../" * name.count("/"),
            labels=labels,
            is_first=name == folder.first_page,
            call=call,
            own_address=f"../{place}/{folder.first_page}",
            sections=sections,
            captions=captions,
            set_up=wording.set_up(folder),
        )
        replace_file(folder.path / name, text)


def _sections(folder: Folder, endings: list[str]) -> Iterator[Section]:
    """Those that are not empty. A figure is shown with the first of the endings that it has."""
    figures = {}
    for path in sorted(folder.figures, key=_numbers_in):
        files = [file for ending in endings for file in path.parent.glob(f"{path.name}.{ending}")]
        if files:
            shown = Figure(files[0].relative_to(folder.path).as_posix(), folder.figures[path])
            figures[path.relative_to(folder.path).as_posix()] = shown
    for kind in _kinds(folder):
        section = Section(
            kind,
            [figure for name, figure in figures.items() if re.fullmatch(kind.files, name)],
            [table for table in folder.tables if re.fullmatch(kind.files, table.name)],
        )
        if section.figures or section.tables:
            yield section


def _numbers_in(path: Path) -> tuple[list[int], bool]:
    """By dataset and dimension. Of a dimension's two figures, that of the runtimes is first."""
    return list(map(int, re.findall(r"\d+", path.name))), not path.name.startswith("pprldistr")
