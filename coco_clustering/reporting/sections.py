"""Which figures and tables go on which page of a report."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from coco_clustering.analysis import paper
from coco_clustering.analysis.study import Study
from coco_clustering.loading import targets
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting import final_tables, runtime_tables, set_up
from coco_clustering.reporting.fixed_budget_table import fixed_budget_table
from coco_clustering.reporting.plots import Plot, Plots
from coco_clustering.reporting.tables import Name, Table
from coco_clustering.wording import counted, number


@dataclass(frozen=True)
class Figure:
    name: str  # of its files
    title: str
    plot: Plot


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    captions: Sequence[str] = ()  # keys of captions.toml
    figures: Sequence[Figure] = field(default_factory=list)
    tables: Sequence[Table] = field(default_factory=list)


class Contents:
    """`reference` is the solver that the others are compared with, if the user named one."""

    def __init__(self, study: Study, plots: Plots, reference: str | None) -> None:
        self._study, self._plots, self.reference = study, plots, reference
        self._comparison = study.comparison
        self.names = Name.all(study.comparison.solvers)
        # The problems of each dataset, by the dataset's name in files and links.
        self.datasets = {
            self._plain_name(specs[0].dataset.name) or f"data-{position}": specs
            for position, specs in enumerate(self._comparison.by_dataset, start=1)
        }
        self.stems = {s: f"{name}-k{s.k}" for name, specs in self.datasets.items() for s in specs}

    def _plain_name(self, dataset: str) -> str | None:
        """Users' names are kept out of paths and links unless they are plain."""
        suite, name = self._comparison.origins.get(dataset, ("", dataset))
        words = [*filter(None, suite.split("-")), name]
        is_plain = all(word.isascii() and word.isidentifier() and word.islower() for word in words)
        return "-".join(words) if is_plain else None

    def pages(self) -> dict[str, list[Section]]:
        pages = {"index.html": self._overview(), "problems.html": self._problems()}
        if paper.repeats_of_the_paper(self._comparison):
            pages["paper.html"] = self._paper()
        return pages

    def _overview(self) -> list[Section]:
        study, names, problems = self._study, self.names, self._comparison.problems
        ranking = runtime_tables.ranking_table(study, names)
        pooled = self._pooled(problems, "all", "All")
        sections = [
            Section("ranking", "Ranking", ["ranking"], tables=[ranking]),
            Section("ecdf", "Runtimes over all problems", ["ecdf", "pooling", "best"], [pooled]),
        ]
        if len(names) > 1:
            pairs = runtime_tables.pairwise_table(study, names)
            sections += [Section("pairs", "Pair by pair", tables=[pairs]), self._mean_ranks()]
        fixed = fixed_budget_table(study, names, self.reference)
        erts = runtime_tables.ert_overview_table(study, self._ert_ratios, names)
        sections += [
            Section("fixed", "At one budget", tables=[fixed]),
            Section("ert", "ERT to one target", ["target"], tables=[erts]),
            *self._runtime_figures(),
            self._final_values(),
            Section("idle", "Lost centres", ["idle"], [], [final_tables.idle_table(study, names)]),
            Section("timing", "CPU time", tables=final_tables.timing_tables(study, names)),
            Section("about", "What was run", ["logs"], [], [set_up.provenance_table(study, names)]),
        ]
        return [section for section in sections if section.figures or section.tables]

    def _mean_ranks(self) -> Section:
        figures, captions = [], []
        if len(self._study.mean_ranks) > 1:
            plot = self._plots.critical_difference()
            figures = [Figure("critical-difference", "Critical-difference diagram", plot)]
            captions = ["critical_difference"]
        table = runtime_tables.friedman_table(self._study, self.names)
        return Section("ranks", "Across the problems", captions, figures, [table])

    def _runtime_figures(self) -> list[Section]:
        plots, problems = self._plots, self._comparison.problems
        per_dataset, scaling, scatter = [], [], []
        for name, specs in self.datasets.items():
            title = specs[0].dataset.title
            per_dataset.append(self._pooled(specs, f"of-{name}", title))
            for i, target in enumerate(targets.for_scaling(self._comparison.targets), start=1):
                about = f"{title}: ERT to a gap of {number(target)}"
                scaling.append(Figure(f"ert-{name}-{i}", about, plots.scaling(specs, target)))
            if len(self.names) == 2:
                about = f"{title}: each problem and target"
                scatter.append(Figure(f"scatter-{name}", about, plots.scatter(specs)))
        per_k = [
            self._pooled([spec for spec in problems if spec.k == k], f"k{k}", f"k={k}")
            for k in sorted({spec.k for spec in problems})
        ]
        return [
            Section("datasets", "Runtimes by dataset", ["ecdf_again"], per_dataset),
            Section("k", "Runtimes by k", ["ecdf_again"], per_k),
            Section("scaling", "ERT against dimension", ["scaling"], scaling),
            Section("scatter", "Solver against solver", ["scatter"], scatter),
        ]

    def _pooled(self, specs: list[ProblemSpec], name: str, title: str) -> Figure:
        low, high = min(s.dimension for s in specs), max(s.dimension for s in specs)
        span = f"{low}-D" if low == high else f"{low}-D to {high}-D"
        title = f"{title}: {counted(len(specs), 'problem')}, {span}"
        return Figure(f"ecdf-{name}", title, self._plots.ecdf(specs))

    def _final_values(self) -> Section:
        ratios = []
        for name, specs in self.datasets.items():
            title = f"{specs[0].dataset.title}: mean final f / f*"
            ratios.append(Figure(f"ratio-{name}", title, self._plots.ratio(specs)))
        tables = [
            final_tables.final_f_table(self._study, self.names),
            final_tables.evaluations_table(self._study, self.names),
        ]
        return Section("final", "At each solver's own budget", ["final"], ratios, tables)

    @cached_property
    def _ert_ratios(self) -> pd.DataFrame:
        return self._study.ert_ratios(self.reference, self._plots.shows_virtual_best)

    def _problems(self) -> list[Section]:
        study, plots, names, sections = self._study, self._plots, self.names, []
        erts = dict(iter(self._ert_ratios.groupby(["dataset", "k"])))
        tests = dict(iter(study.pairwise.groupby(["dataset", "k"])))
        for spec, stem in self.stems.items():
            figures = [
                Figure(f"ecdf-{stem}", "Runtime ECDF", plots.ecdf([spec])),
                Figure(f"convergence-{stem}", "Best gap so far", plots.convergence(spec)),
                Figure(f"centres-{stem}", "Best centres", plots.centres(spec)),
            ]
            tables = [runtime_tables.ert_table(study, erts[spec.key], spec, names, f"ert-{stem}")]
            if tests:
                tables.append(
                    runtime_tables.tests_table(study, tests[spec.key], spec, names, f"tests-{stem}")
                )
            title = (
                f"{spec.title} ({spec.dimension}-D): f* = {number(spec.f_star, 9)}, {spec.status}"
            )
            sections.append(Section(stem, title, [], figures, tables))
        captions = ["ecdf", "best", "convergence", "centres"]
        return [*sections, Section("reading", "How to read this page", captions)]

    def _paper(self) -> list[Section]:
        figures = []
        for specs in self._comparison.by_dataset:
            dataset, plot = specs[0].dataset, self._plots.ratio(specs, with_paper=True)
            figures.append(Figure(f"paper-figure-{dataset.function}", dataset.title, plot))
        tables = [final_tables.paper_table(self._study, self.names, n) for n in paper.TABLES]
        return [
            Section("figures", "Figures 1 to 3", ["paper_figures"], figures),
            Section("tables", "Tables 1 and 2", tables=tables),
        ]
