"""Putting the figures and tables on pages."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from typing import Any

import jinja2

from coco_clustering.analysis import paper
from coco_clustering.analysis.final_values import trials_frame
from coco_clustering.analysis.study import Study
from coco_clustering.files import shipped
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting import final_tables, runtime_tables, verdict
from coco_clustering.reporting.pictures import Easel, Picture, easel
from coco_clustering.reporting.plots import Plots
from coco_clustering.reporting.tables import (
    Bold,
    Name,
    Table,
    as_csv,
    as_latex,
    latex_text,
    unicode_math,
)
from coco_clustering.results import targets
from coco_clustering.version import VERSION
from coco_clustering.wording import counted, number, per_dimension


@dataclass(frozen=True)
class Look:
    width: float  # of a figure, in inches
    pdf: bool
    colors: Mapping[str, Any]
    reference: str | None  # the solver whose ERT divides the others'


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    captions: list[str]  # keys of captions.toml
    pictures: list[Picture] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)


def build(study: Study, look: Look, links: Sequence[str]) -> dict[str, bytes]:
    """Every file of the report, by its path in its folder. `links` lead to cocopp's pages."""
    reference = look.reference and study.comparison.solver(look.reference).name
    plots = Plots(study, look.colors)
    with easel(plots.styles, look.width, look.pdf) as surface:
        site = _Site(study, plots, surface)
        pages = {"index.html": site.overview(), "problems.html": site.problems(reference)}
        if paper.repeats_of_the_paper(study.comparison):
            pages["paper.html"] = site.paper()
    sections = [section for page in pages.values() for section in page]
    tables = [table for section in sections for table in section.tables]
    texts = site.render(pages, tables, look, reference, links)
    texts["ert.csv"] = as_csv(study.ert.drop(columns=["low", "high"]))
    texts["trials.csv"] = as_csv(trials_frame(study.comparison))
    for table in tables:
        texts[f"tables/{table.name}.csv"] = as_csv(table.data)
        texts[f"tables/{table.name}.tex"] = as_latex(table)
    return {path: text.encode(errors="replace") for path, text in texts.items()} | {
        f"figures/{picture.name}.{extension}": content
        for section in sections
        for picture in section.pictures
        for extension, content in picture.files.items()
    }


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
        "latex": latex_text,
        "per_n": per_dimension,
        "counted": counted,
    }
    found.tests["bold"] = lambda cell: isinstance(cell, Bold)
    found.tests["name"] = lambda cell: isinstance(cell, Name)
    return found


class _Site:
    def __init__(self, study: Study, plots: Plots, surface: Easel) -> None:
        self._study, self._plots, self._picture = study, plots, surface.picture
        self._comparison, self._names = study.comparison, Name.all(study.comparison.solvers)
        self._datasets = {}
        for i, specs in enumerate(self._comparison.by_dataset, start=1):
            # Users' dataset names are kept out of paths and links unless they are plain.
            name = specs[0].dataset.name
            is_plain = name.isascii() and name.isidentifier() and name.islower()
            self._datasets[name if is_plain else f"data-{i}"] = specs
        self._stems = {s: f"{name}-k{s.k}" for name, specs in self._datasets.items() for s in specs}

    def _pooled(self, specs: list[ProblemSpec], name: str, title: str) -> Picture:
        low, high = min(s.dimension for s in specs), max(s.dimension for s in specs)
        span = f"{low}-D" if low == high else f"{low}-D to {high}-D"
        title = f"{title}: {counted(len(specs), 'problem')}, {span}"
        return self._picture(self._plots.ecdf(specs), f"ecdf-{name}", title)

    def overview(self) -> list[Section]:
        study, plots, names, c = self._study, self._plots, self._names, self._comparison
        sets = [(name, specs, specs[0].dataset.title) for name, specs in self._datasets.items()]
        by_k = {k: [s for s in c.problems if s.k == k] for k in sorted({s.k for s in c.problems})}
        pooled = [self._pooled(c.problems, "all", "All")]
        per_dataset = [self._pooled(specs, f"of-{name}", title) for name, specs, title in sets]
        per_k = [self._pooled(specs, f"k{k}", f"k={k}") for k, specs in by_k.items()]
        scaling = [
            self._picture(
                plots.scaling(s, t), f"ert-{name}-{i}", f"{title}: ERT to a gap of {number(t)}"
            )
            for name, s, title in sets
            for i, t in enumerate(targets.for_scaling(c.targets), start=1)
        ]
        scatter = [
            self._picture(plots.scatter(s), f"scatter-{name}", f"{title}: each problem and target")
            for name, s, title in (sets if len(names) == 2 else ())
        ]
        ratios = [
            self._picture(plots.ratio(s), f"ratio-{name}", f"{title}: mean final f / f*")
            for name, s, title in sets
        ]
        ranking = [runtime_tables.ranking_table(study, names)]
        pairs = [runtime_tables.pairwise_table(study, names)] if len(names) > 1 else []
        finals = [
            final_tables.final_f_table(study, names),
            final_tables.evaluations_table(study, names),
        ]
        about = [final_tables.provenance_table(study, names)]
        sections = [
            Section("ranking", "Ranking", ["ranking"], [], ranking),
            Section("ecdf", "Runtimes over all problems", ["ecdf", "pooling", "reference"], pooled),
            Section("pairs", "Pair by pair", ["pairwise"], [], pairs),
            Section("datasets", "Runtimes by dataset", ["ecdf_again"], per_dataset),
            Section("k", "Runtimes by k", ["ecdf_again"], per_k),
            Section("scaling", "ERT against dimension", ["scaling"], scaling),
            Section("scatter", "Solver against solver", ["scatter"], scatter),
            Section("final", "Final values", ["final"], ratios, finals),
            Section("idle", "Lost centres", ["idle"], [], [final_tables.idle_table(study, names)]),
            Section("timing", "CPU time", ["timing"], [], final_tables.timing_tables(study, names)),
            Section("about", "How this was made", ["logs"], [], about),
        ]
        return [section for section in sections if section.pictures or section.tables]

    def problems(self, reference: str | None) -> list[Section]:
        study, plots, names, sections = self._study, self._plots, self._names, []
        erts = dict(iter(study.ert_ratios(reference).groupby(["dataset", "k"])))
        tests = dict(iter(study.pairwise.groupby(["dataset", "k"])))
        for spec, stem in self._stems.items():
            pictures = [
                self._picture(plots.ecdf([spec]), f"ecdf-{stem}", "Runtime ECDF"),
                self._picture(plots.convergence(spec), f"convergence-{stem}", "Best gap so far"),
                self._picture(plots.centres(spec), f"centres-{stem}", "Best centres"),
            ]
            tables = [runtime_tables.ert_table(study, erts[spec.key], spec, names, f"ert-{stem}")]
            if tests:
                tables.append(
                    runtime_tables.tests_table(tests[spec.key], spec, names, f"tests-{stem}")
                )
            title = (
                f"{spec.title} ({spec.dimension}-D): f* = {number(spec.f_star, 9)}, {spec.status}"
            )
            sections.append(Section(stem, title, [], pictures, tables))
        captions = ["ecdf", "reference", "convergence", "centres", "ert_table", "pairwise"]
        return [*sections, Section("reading", "How to read this page", captions)]

    def paper(self) -> list[Section]:
        figures = [
            self._picture(self._plots.ratio(s, True), f"paper-figure-{d.function}", d.title)
            for s in self._comparison.by_dataset
            for d in [s[0].dataset]
        ]
        tables = [final_tables.paper_table(self._study, self._names, n) for n in paper.TABLES]
        return [
            Section("figures", "Figures 1 to 3", ["paper_figures"], figures),
            Section("tables", "Tables 1 and 2", ["paper_tables"], [], tables),
        ]

    def render(
        self,
        pages: dict[str, list[Section]],
        tables: list[Table],
        look: Look,
        reference: str | None,
        links: Sequence[str],
    ) -> dict[str, str]:
        folder, study, c = shipped("postprocessing"), self._study, self._comparison
        libraries = {name: version(name) for name in ("numpy", "scipy", "matplotlib")}
        plain = {s.name: unicode_math(s.name) if s.is_relabelled else s.name for s in c.solvers}
        facts = {
            "reference": reference,
            "links": links,
            "c": c,
            "names": self._names,
            "styles": self._plots.styles,
            "stems": self._stems,
            "progress": {
                (r.solver, r.dataset, r.k): r for r in runtime_tables.rows(study.progress)
            },
            "notes": study.notes,
            "standard_targets": c.targets == targets.STANDARD,
            "virtual_best": study.runtimes.virtual_best and study.runtimes.virtual_best_name,
            "versions": {"coco-clustering": VERSION, **libraries},
            "verdict": verdict.verdict(study, plain),
            "paper_verdict": verdict.on_the_paper(study) if "paper.html" in pages else "",
        }
        sources = tomllib.loads((folder / "captions.toml").read_text(encoding="utf-8"))
        captions = {
            key: templates().from_string(text).render(facts) for key, text in sources.items()
        }
        page = templates().get_template("page.html")
        texts = {
            name: page.render(facts, page=name, pages=pages, captions=captions) for name in pages
        }
        texts["tables/all.tex"] = templates().get_template("tables.tex").render(tables=tables)
        if look.pdf:
            texts["article.tex"] = (
                templates().get_template("article.tex").render(facts, pages=pages)
            )
        return texts | {
            name: (folder / name).read_text("utf-8") for name in ("style.css", "page.js")
        }
