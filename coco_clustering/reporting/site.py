"""All the files of a report: its pages, figures, tables and article."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from coco_clustering.analysis.study import Study
from coco_clustering.errors import warn
from coco_clustering.figures.swatches import swatch
from coco_clustering.files import shipped
from coco_clustering.loading import targets
from coco_clustering.loading.repeating import how_to_repeat
from coco_clustering.reporting import article, labels, remarks, set_up
from coco_clustering.reporting.latex_tables import as_latex
from coco_clustering.reporting.pictures import Picture, easel
from coco_clustering.reporting.plots import Plots
from coco_clustering.reporting.sections import Contents, Section
from coco_clustering.reporting.sentences import Sentences
from coco_clustering.reporting.tables import Names, as_csv, plain_names, rows
from coco_clustering.reporting.templates import templates
from coco_clustering.reporting.verdict import verdict
from coco_clustering.version import VERSION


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
    pages = contents.pages()
    sections = [section for page in pages.values() for section in page]
    files: dict[str, bytes | str] = {}

    pictures = {}
    with easel(plots.styles) as surface:
        for figure in (figure for section in sections for figure in section.figures):
            picture = surface.picture(figure.plot, figure.name, look.width, look.pdf)
            pictures[figure.name] = picture
            for extension, content in picture.files.items():
                files[f"figures/{figure.name}.{extension}"] = content
        if look.pdf:
            files |= article.build(contents, surface)

    tables = [table for section in sections for table in section.tables]
    for table in tables:
        files[f"tables/{table.name}.csv"] = as_csv(study.for_users(table.data))
        files[f"tables/{table.name}.tex"] = as_latex(table, look.width)
    every_table = templates().get_template("tables.tex")
    files["tables/all.tex"] = every_table.render(
        tables=[table for table in tables if table.is_shown],
        width=look.width,
        sentence=Sentences(contents.names),
    )
    files["ert.csv"] = as_csv(study.for_users(study.ert.drop(columns=["low", "high"])))
    files["trials.csv"] = as_csv(study.for_users(study.trials.drop(columns="best_x")))
    files |= _pages(study, contents, plots, pages, pictures, links)
    return {
        path: content.encode(errors="replace") if isinstance(content, str) else content
        for path, content in files.items()
    }


def _pages(
    study: Study,
    contents: Contents,
    plots: Plots,
    pages: dict[str, list[Section]],
    pictures: dict[str, Picture],
    links: Sequence[str],
) -> dict[str, str]:
    folder, comparison = shipped("postprocessing"), study.comparison
    libraries = {name: version(name) for name in ("numpy", "scipy", "matplotlib")}
    plain = plain_names(comparison.solvers)
    facts = {
        "links": links,
        "c": comparison,
        "names": contents.names,
        "swatches": {name: swatch(style) for name, style in plots.styles.items()},
        "stems": contents.stems,
        "pictures": pictures,
        "progress": {(row.solver, row.dataset, row.k): row for row in rows(study.progress)},
        "notes": study.notes,
        "repeats": {solver.name: how_to_repeat(solver) for solver in comparison.solvers},
        "set_ups": {solver.name: set_up.facts(comparison, solver) for solver in comparison.solvers},
        "lengthy_facts": set_up.LENGTHY,
        "is_read_between_rows": study.is_read_between_rows,
        "standard_targets": comparison.targets == targets.STANDARD,
        "virtual_best": plots.shows_virtual_best and study.runtimes.virtual_best_name,
        "versions": {"coco-clustering": VERSION, **libraries},
        "verdict": verdict(study, plain, contents.reference),
        "remarks": remarks.remarks(study, plain),
        "paper_verdict": remarks.on_the_paper(study) if "paper.html" in pages else "",
    }
    sources = tomllib.loads((folder / "captions.toml").read_text(encoding="utf-8"))
    captions = {key: templates().from_string(text).render(facts) for key, text in sources.items()}
    page = templates().get_template("page.html")
    shown = {name: [s for s in each if s.has_content or s.instead] for name, each in pages.items()}
    texts = {name: page.render(facts, page=name, pages=shown, captions=captions) for name in pages}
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
