"""Which figures and tables go on which page of a report."""

from collections.abc import Sequence
from dataclasses import dataclass

from coco_clustering.analysis import paper
from coco_clustering.analysis.study import Study
from coco_clustering.loading import targets
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting import final_tables, runtime_tables, set_up
from coco_clustering.reporting.agreement_table import agreement_tables, how_to_even_the_budgets
from coco_clustering.reporting.fixed_budget_table import FixedBudget
from coco_clustering.reporting.plots import Plot, Plots
from coco_clustering.reporting.tables import Name, Table
from coco_clustering.wording import counted, number


@dataclass(frozen=True)
class Figure:
    name: str  # of its files
    title: str
    plot: Plot
    is_useful: bool = True  # False if it would have a single x, or repeat another figure

    @property
    def is_shown(self) -> bool:
        """If not, only its files are written. A report's files do not depend on its results."""
        return self.is_useful and not self.plot.is_empty


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    captions: Sequence[str] = ()  # keys of captions.toml
    figures: Sequence[Figure] = ()
    tables: Sequence[Table] = ()
    instead: str = ""  # the sentence that stands for it, if it has nothing to show
    advice: str = ""
    is_in_template: bool = False  # whether page.html makes its content, and no figure or table

    @property
    def has_content(self) -> bool:
        shown = [f.is_shown for f in self.figures] + [t.is_shown for t in self.tables]
        return self.is_in_template or any(shown)


class Contents:
    """`reference` is the solver that the others are compared with, if the user named one."""

    def __init__(self, study: Study, plots: Plots, reference: str | None, digits: int) -> None:
        self.study, self.plots, self.reference, self.digits = study, plots, reference, digits
        self._comparison = study.comparison
        self.names = Name.all(study.comparison.solvers)
        self.fixed_budget = FixedBudget(study, reference, digits)
        self.ert_ratios = study.ert_ratios(reference, plots.shows_virtual_best)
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
        """In the reader's order: the ranking, the figures, and then the long tables."""
        study, names, problems = self.study, self.names, self._comparison.problems
        ranking = runtime_tables.ranking_table(study, names)
        pooled = self._pooled(problems, "all", "All")
        target = self._comparison.targets[-1]
        erts = runtime_tables.ert_overview_table(study, self.ert_ratios, names, target)
        unreached = f"No solver reaches a gap of {number(target)}. Choose another with --targets."
        agreement, advice = agreement_tables(study, names), how_to_even_the_budgets(study)
        unknown = f"No solver's best solutions are all known here. {advice}"
        idle = final_tables.idle_table(study, names)
        return [
            Section("ranking", "Ranking", ["ranking_fine_print"], tables=[ranking]),
            Section(
                "ecdf", "Runtimes over all problems", ["ecdf", "best", "ecdf_fine_print"], [pooled]
            ),
            self._by_dataset(),
            self._boxes(),
            *self._mean_ranks(),
            *self._by_dimension(),
            Section("grid", "Who solves what", ["grid"], is_in_template=True),
            *self._pairs(),
            Section("fixed", "At one budget", tables=[self.fixed_budget.by_statistic(names)]),
            Section(
                "classes",
                "Known classes",
                tables=agreement,
                instead=unknown if agreement else "",
                advice=advice,
            ),
            Section("ert", "ERT to one target", ["target"], tables=[erts], instead=unreached),
            self._own_budgets(),
            Section("idle", "Lost centres", ["idle"], tables=[idle]),
            Section("timing", "CPU time", tables=final_tables.timing_tables(study, names)),
            Section("problems", "The problems", tables=[set_up.problems_table(study, self.digits)]),
            Section(
                "about",
                "What was run",
                ["logs_fine_print"],
                [],
                [set_up.provenance_table(study, names)],
            ),
        ]

    def _by_dataset(self) -> Section:
        figures = [
            self._pooled(specs, f"of-{name}", specs[0].dataset.title, len(self.datasets) > 1)
            for name, specs in self.datasets.items()
        ]
        return Section("datasets", "Runtimes by dataset", ["ecdf_again"], figures)

    def _boxes(self) -> Section:
        figures = []
        for name, specs in self.datasets.items():
            where = specs[0].title if len(specs) == 1 else specs[0].dataset.title
            figures.append(Figure(f"final-values-{name}", where, self.plots.final_values(specs)))
        return Section("boxes", "Final values", ["boxes"], figures)

    def _mean_ranks(self) -> list[Section]:
        if len(self.names) < 2:
            return []
        table, figures = runtime_tables.friedman_table(self.study, self.names), []
        if len(self.study.mean_ranks) > 1:
            title, plot = "Critical-difference diagram", self.plots.critical_difference()
            figures = [Figure("critical-difference", title, plot, table.is_shown)]
        return [Section("ranks", "Across the problems", ["critical_difference"], figures, [table])]

    def _pairs(self) -> list[Section]:
        if len(self.names) < 2:
            return []
        table = runtime_tables.pairwise_table(self.study, self.names)
        instead = "No pair of solvers could be tested problem by problem."
        return [Section("pairs", "Pair by pair", tables=[table], instead=instead)]

    def _by_dimension(self) -> list[Section]:
        plots, problems = self.plots, self._comparison.problems
        scaling, scatter = [], []
        for name, specs in self.datasets.items():
            title = specs[0].dataset.title
            for i, target in enumerate(targets.for_scaling(self._comparison.targets), start=1):
                about = f"{title}: ERT to a gap of {number(target)}"
                plot = plots.scaling(specs, target)
                scaling.append(Figure(f"ert-{name}-{i}", about, plot, len(specs) > 1))
            if len(self.names) == 2:
                about = f"{title}: each problem and target"
                scatter.append(Figure(f"scatter-{name}", about, plots.scatter(specs)))
        ks = sorted({spec.k for spec in problems})
        # With one k this is the figure of all problems, and with one k a dataset it adds little.
        is_useful = len(ks) > 1 and len(problems) > len(self.datasets)
        per_k = [
            self._pooled([spec for spec in problems if spec.k == k], f"k{k}", f"k={k}", is_useful)
            for k in ks
        ]
        return [
            Section("scaling", "ERT against dimension", ["scaling"], scaling),
            Section("k", "Runtimes by k", ["ecdf_again"], per_k),
            Section("scatter", "Solver against solver", ["scatter"], scatter),
        ]

    def _pooled(
        self, specs: list[ProblemSpec], name: str, title: str, is_useful: bool = True
    ) -> Figure:
        low, high = min(s.dimension for s in specs), max(s.dimension for s in specs)
        span = f"{low}-D" if low == high else f"{low}-D to {high}-D"
        title = f"{title}: {counted(len(specs), 'problem')}, {span}"
        return Figure(f"ecdf-{name}", title, self.plots.ecdf(specs), is_useful)

    def _own_budgets(self) -> Section:
        ratios = []
        for name, specs in self.datasets.items():
            title = f"{specs[0].dataset.title}: mean final f / f*"
            ratios.append(Figure(f"ratio-{name}", title, self.plots.ratio(specs), len(specs) > 1))
        tables = [
            final_tables.final_f_table(self.study, self.names, self.digits),
            final_tables.evaluations_table(self.study, self.names),
        ]
        return Section("final", "At each solver's own budget", ["final"], ratios, tables)

    def _problems(self) -> list[Section]:
        study, plots, names, sections = self.study, self.plots, self.names, []
        erts = dict(iter(self.ert_ratios.groupby(["dataset", "k"])))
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
            about = f"{spec.dimension}-D"
            if self._comparison.origins:
                about += f", {spec.dataset.criterion.words}"
            f_star = number(spec.f_star, max(self.digits, 9))
            title = f"{spec.title} ({about}): f* = {f_star}, {spec.status}"
            sections.append(Section(stem, title, [], figures, tables))
        captions = ["ecdf", "best", "convergence", "centres", "ecdf_fine_print"]
        return [
            *sections,
            Section("reading", "How to read this page", captions, is_in_template=True),
        ]

    def _paper(self) -> list[Section]:
        figures = []
        for specs in self._comparison.by_dataset:
            dataset, plot = specs[0].dataset, self.plots.ratio(specs, with_paper=True)
            figures.append(Figure(f"paper-figure-{dataset.function}", dataset.title, plot))
        tables = [final_tables.paper_table(self.study, self.names, n) for n in paper.TABLES]
        return [
            Section("figures", "Figures 1 to 3", ["paper_figures"], figures),
            Section("tables", "Tables 1 and 2", tables=tables),
        ]
