"""Putting the figures and tables on pages. Runs in the process that `offline` starts."""

import tomllib
from dataclasses import dataclass, field
from importlib.metadata import version

import jinja2

from coco_clustering.files import shipped
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting import (
    baselines,
    budget_figures,
    centres_figure,
    ert_figures,
    final_tables,
    paper,
    runtime_tables,
)
from coco_clustering.reporting.canvas import Canvas, Picture
from coco_clustering.reporting.comparison import STANDARD_TARGETS, Comparison
from coco_clustering.reporting.ecdf_figure import ecdf
from coco_clustering.reporting.runtimes import Analysis
from coco_clustering.reporting.tables import Bold, Table, as_csv, as_latex, latex_text, number
from coco_clustering.version import VERSION


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    captions: list[str]  # keys of captions.toml
    pictures: list[Picture] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)


def build(comparison: Comparison, pdf: bool, with_paper: bool) -> dict[str, bytes]:
    """Every file of the report, by its path in the output folder."""
    site = _Site(comparison, pdf)
    pages = {"index.html": site.overview(), "problems.html": site.problems()}
    if with_paper:
        pages["paper.html"] = site.paper()
    sections = [section for page in pages.values() for section in page]
    tables = [table for section in sections for table in section.tables]
    texts = site.render(pages, tables)
    texts["ert.csv"] = as_csv(runtime_tables.ert_rows(site.analysis))
    texts["trials.csv"] = as_csv(final_tables.trial_rows(comparison))
    for table in tables:
        texts[f"tables/{table.name}.csv"] = as_csv(table.data)
        texts[f"tables/{table.name}.tex"] = as_latex(table)
    return {path: text.encode(errors="replace") for path, text in texts.items()} | {
        f"figures/{picture.name}.{extension}": content
        for section in sections
        for picture in section.pictures
        for extension, content in picture.files.items()
    }


class _Site:
    def __init__(self, comparison: Comparison, pdf: bool) -> None:
        self.comparison, self.analysis = comparison, Analysis(comparison)
        self._canvas, self._verdict = Canvas(comparison.entrants, pdf), ""
        # Users' dataset names are kept out of paths and links unless they are plain.
        self._stems = {
            name: name if name.isascii() and name.isidentifier() and name.islower() else f"data-{i}"
            for i, name in enumerate((s[0].dataset.name for s in comparison.by_dataset), start=1)
        }
        self._datasets = {self._stems[s[0].dataset.name]: s for s in comparison.by_dataset}

    def _stem(self, spec: ProblemSpec) -> str:
        return f"{self._stems[spec.dataset.name]}-k{spec.k}"

    def _ecdf(self, specs: list[ProblemSpec], name: str, title: str) -> Picture:
        return ecdf(self._canvas, self.analysis, specs, f"ecdf-{name}", title)

    def _pooled(self, specs: list[ProblemSpec], name: str, title: str) -> Picture:
        low, high = min(s.dimension for s in specs), max(s.dimension for s in specs)
        span = f"{low}-D" if low == high else f"{low}-D to {high}-D"
        count = f"{len(specs)} problem{'s' * (len(specs) > 1)}"
        return self._ecdf(specs, name, f"{title}: {count}, {span}")

    def overview(self) -> list[Section]:
        c, canvas, analysis, sets = self.comparison, self._canvas, self.analysis, self._datasets
        by_k = {k: [s for s in c.problems if s.k == k] for k in sorted({s.k for s in c.problems})}
        per_dataset = [
            self._pooled(s, f"of-{name}", s[0].dataset.title) for name, s in sets.items()
        ]
        per_k = [self._pooled(specs, f"k{k}", f"k={k}") for k, specs in by_k.items()]
        scaling = [
            ert_figures.scaling(canvas, analysis, specs, t, f"ert-{name}-{i}")
            for name, specs in sets.items()
            for i, t in enumerate(c.scaling_targets, start=1)
        ]
        pairs = sets.items() if len(c.entrants) == 2 else []
        scatter = [ert_figures.scatter(canvas, analysis, s, f"scatter-{name}") for name, s in pairs]
        ratios = [budget_figures.ratio(canvas, s, f"ratio-{name}") for name, s in sets.items()]
        finals = [final_tables.final_f_table(c), final_tables.evaluations_table(c)]
        pooled = [self._pooled(c.problems, "all", "All")]
        sections = [
            Section(
                "ranking", "Ranking", ["ranking"], [], [runtime_tables.ranking_table(analysis)]
            ),
            Section("ecdf", "Runtimes over all problems", ["ecdf", "pooling", "reference"], pooled),
            Section("datasets", "Runtimes by dataset", ["ecdf_again"], per_dataset),
            Section("k", "Runtimes by k", ["ecdf_again"], per_k),
            Section("scaling", "ERT against dimension", ["scaling"], scaling),
            Section("scatter", "Solver against solver", ["scatter"], scatter),
            Section("final", "Final values", ["final"], ratios, finals),
            Section("idle", "Lost centres", ["idle"], [], [final_tables.idle_table(c)]),
            Section("about", "How this was made", ["logs"], [], [final_tables.provenance_table(c)]),
        ]
        return [section for section in sections if section.pictures or section.tables]

    def problems(self) -> list[Section]:
        captions = ["ecdf", "reference", "convergence", "centres", "ert_table"]
        sections = [Section("reading", "How to read this page", captions)]
        for spec in self.comparison.problems:
            stem, title = self._stem(spec), f"{spec.title} ({spec.dimension}-D)"
            pictures = [
                self._ecdf([spec], stem, title),
                budget_figures.convergence(self._canvas, spec, f"convergence-{stem}"),
                centres_figure.centres(self._canvas, spec, f"centres-{stem}"),
            ]
            table = runtime_tables.ert_table(self.analysis, spec, f"ert-{stem}")
            sections.append(Section(stem, spec.title, [], pictures, [table]))
        return sections

    def paper(self) -> list[Section]:
        c = self.comparison
        published = {(e, s): paper.paper_mean_f(e.name, s) for e in c.entrants for s in c.problems}
        figures = [
            budget_figures.ratio(
                self._canvas, s, f"paper-figure-{s[0].dataset.function}", published
            )
            for s in c.by_dataset
        ]
        tables = [paper.table(c, which) for which in paper.TABLES]
        self._verdict = paper.verdict(tables)
        return [
            Section("figures", "Figures 1 to 3", ["paper_figures"], figures),
            Section("tables", "Tables 1 and 2", ["paper_tables"], [], tables),
        ]

    def render(self, pages: dict[str, list[Section]], tables: list[Table]) -> dict[str, str]:
        folder, c = shipped("postprocessing"), self.comparison
        templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(folder),
            autoescape=jinja2.select_autoescape(),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        templates.filters |= {"number": number, "latex": latex_text}
        templates.tests["bold"] = lambda cell: isinstance(cell, Bold)
        libraries = {name: version(name) for name in ("cocopp", "numpy", "matplotlib")}
        facts = {
            "c": c,
            "standard_targets": c.targets == STANDARD_TARGETS,
            "reference": baselines.VERSION if self.analysis.reference else None,
            "versions": {"coco-clustering": VERSION, **libraries},
            "verdict": self._verdict,
        }
        sources = tomllib.loads((folder / "captions.toml").read_text(encoding="utf-8"))
        captions = {key: templates.from_string(text).render(facts) for key, text in sources.items()}
        page = templates.get_template("page.html")
        texts = {
            name: page.render(facts, page=name, pages=pages, captions=captions) for name in pages
        }
        texts["tables/all.tex"] = templates.get_template("tables.tex").render(tables=tables)
        texts["style.css"] = (folder / "style.css").read_text(encoding="utf-8")
        return texts
