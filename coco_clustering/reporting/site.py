"""All the files of a report: its pages, figures, tables and article."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from typing import Any

from coco_clustering.analysis.study import Study
from coco_clustering.errors import warn
from coco_clustering.figures.swatches import swatch
from coco_clustering.files import shipped
from coco_clustering.loading import targets
from coco_clustering.reporting import article, descriptions, final_tables, labels, set_up
from coco_clustering.reporting.commands import how_to_repeat
from coco_clustering.reporting.figure_list import Figure
from coco_clustering.reporting.latex_tables import as_latex
from coco_clustering.reporting.notes import notes
from coco_clustering.reporting.pictures import Picture, easel, missing_glyphs
from coco_clustering.reporting.plots import Plots
from coco_clustering.reporting.sections import Contents, Section
from coco_clustering.reporting.sentences import Sentences, with_math_as_text
from coco_clustering.reporting.side_by_side import side_by_side
from coco_clustering.reporting.tables import Names, as_csv, plain_names, rows
from coco_clustering.reporting.templates import templates
from coco_clustering.reporting.verdict import verdict
from coco_clustering.version import VERSION

Pages = dict[str, list[Section]]

# The manual names these, so they are written also where a page would gain nothing from them.
_PROMISED_TABLES = ("ert-all", "friedman")


@dataclass(frozen=True)
class Look:
    width: float  # of each figure and LaTeX table, in inches
    pdf: bool
    colors: Mapping[str, Any] | None
    reference: str | None  # the solver that the others are compared with
    virtual_best: bool
    digits: int  # the significant digits of f


def build(study: Study, look: Look, links: Sequence[str]) -> dict[str, bytes]:
    """Every file of the report, by its path in its folder. `links` lead to cocopp's pages."""
    reference = look.reference and study.comparison.solver(look.reference).name
    plots = Plots(study, look.colors, look.virtual_best)
    contents = Contents(study, plots, reference, look.digits)
    _warn_of_untranslated_math(contents.names)
    if look.pdf:
        _warn_of_missing_glyphs(contents)
    figures = [figure for section in contents.figures.values() for figure in section]

    with easel(plots.styles) as surface:

        def draw(figure: Figure) -> Picture | None:
            plot = figure.plot()
            if plot.is_empty:
                return None
            return surface.picture(plot, figure.name, look.width, look.pdf)

        with side_by_side([partial(draw, figure) for figure in figures]) as drawn:
            pages = contents.pages()
            files = _tables(contents, pages, look.width)
            if look.pdf:
                files |= article.build(contents, surface)
            facts = _facts(contents, links)
            in_order = [*map(draw, contents.diagram), *drawn]

    pairs = zip([*contents.diagram, *figures], in_order, strict=True)
    pictures = {figure.name: picture for figure, picture in pairs if picture is not None}
    for name, picture in pictures.items():
        for extension, content in picture.files.items():
            files[f"figures/{name}.{extension}"] = content
    files |= _pages(pages, facts, pictures)
    return {
        path: content.encode(errors="replace") if isinstance(content, str) else content
        for path, content in files.items()
    }


def _tables(contents: Contents, pages: Pages, width: float) -> article.Files:
    study, tables = contents.study, list(contents.head_to_head)
    for section in (section for page in pages.values() for section in page):
        tables += [t for t in section.tables if t.is_shown or t.name in _PROMISED_TABLES]
    files: article.Files = {}
    for table in tables:
        files[f"tables/{table.name}.csv"] = as_csv(study.for_users(table.data))
        files[f"tables/{table.name}.tex"] = as_latex(table, width)
    every_table = templates().get_template("tables.tex")
    files["tables/all.tex"] = every_table.render(
        tables=[table for table in tables if table.is_shown],
        width=width,
        sentence=Sentences(contents.names),
    )
    files["ert.csv"] = as_csv(study.for_users(study.ert))
    files["trials.csv"] = as_csv(study.for_users(study.trials.drop(columns="best_x")))
    return files


def _facts(contents: Contents, links: Sequence[str]) -> dict[str, Any]:
    """What page.html and the captions can refer to."""
    study, plots, comparison = contents.study, contents.plots, contents.study.comparison
    solvers = comparison.solvers
    libraries = {name: version(name) for name in ("numpy", "scipy", "matplotlib")}
    return {
        "links": links,
        "c": comparison,
        "names": contents.names,
        "swatches": {name: swatch(style) for name, style in plots.styles.items()},
        "stems": contents.stems,
        "progress": {(row.solver, row.dataset, row.k): row for row in rows(study.progress)},
        "describe": descriptions,
        "notes": [replace(n, text=with_math_as_text(n.text, solvers)) for n in notes(comparison)],
        "repeats": {solver.name: how_to_repeat(solver) for solver in comparison.solvers},
        "set_ups": {solver.name: set_up.facts(comparison, solver) for solver in comparison.solvers},
        "parameters": {solver.name: set_up.parameters_in_words(solver) for solver in solvers},
        "lengthy_facts": set_up.LENGTHY,
        "is_read_between_rows": study.is_read_between_rows,
        "standard_targets": comparison.targets == targets.STANDARD,
        "virtual_best": plots.shows_virtual_best and study.runtimes.virtual_best_name,
        "versions": {"coco-clustering": VERSION, **libraries},
        "verdict": verdict(study, plain_names(comparison.solvers), contents.reference),
        "head_to_head": contents.head_to_head,
        "paper_verdict": final_tables.on_the_paper(study) if contents.figures["paper"] else "",
    }


def _pages(pages: Pages, facts: dict[str, Any], pictures: dict[str, Picture]) -> dict[str, str]:
    folder, shown = shipped("postprocessing"), {}
    for name, sections in pages.items():
        drawn = [replace(s, figures=[f for f in s.figures if f.name in pictures]) for s in sections]
        shown[name] = [section for section in drawn if section.has_content or section.instead]
    sources = tomllib.loads((folder / "captions.toml").read_text(encoding="utf-8"))
    captions = {key: templates().from_string(text).render(facts) for key, text in sources.items()}
    page = templates().get_template("page.html")
    facts = facts | {"pages": shown, "captions": captions, "pictures": pictures}
    texts = {name: page.render(facts, page=name) for name in pages}
    return texts | {name: (folder / name).read_text("utf-8") for name in ("style.css", "page.js")}


def _warn_of_untranslated_math(names: Names) -> None:
    for name in (name for name in names.values() if name.is_math):
        try:
            labels.translated(name)
        except labels.UnknownMath as unknown:
            warn(
                f"The label {name} has math that only the figures can set: {unknown}. The LaTeX "
                f"files show the label as {name.plain}. Simpler math looks the same in both."
            )


def _warn_of_missing_glyphs(contents: Contents) -> None:
    words = [name.plain for name in contents.names.values()]
    for dataset in (specs[0].dataset for specs in contents.datasets.values()):
        words += [dataset.title, *dataset.columns]
    if glyphs := missing_glyphs("".join(words)):
        warn(
            f"The PDFs' font lacks {' '.join(glyphs)}, and shows a box instead. "
            "If that is in a solver's name, give it another with --label."
        )
