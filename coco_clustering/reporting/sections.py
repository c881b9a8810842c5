"""Which figures and tables go on which page of a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from coco_clustering.analysis import paper
from coco_clustering.analysis.study import Study
from coco_clustering.reporting import descriptions, final_tables, runtime_tables, set_up
from coco_clustering.reporting.agreement_table import agreement_tables, how_to_even_the_budgets
from coco_clustering.reporting.all_pairs_table import all_pairs_tables
from coco_clustering.reporting.figure_list import Figure, figures_by_section
from coco_clustering.reporting.fixed_budget_table import FixedBudget
from coco_clustering.reporting.head_to_head_table import head_to_head_tables
from coco_clustering.reporting.plots import Plots
from coco_clustering.reporting.tables import Name, Table
from coco_clustering.wording import number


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
        has_table = any(table.is_shown for table in self.tables)
        return self.is_in_template or has_table or bool(self.figures)


class Contents:
    """`reference` is the solver that the others are compared with, if the user named one."""

    def __init__(self, study: Study, plots: Plots, reference: str | None, digits: int) -> None:
        self.study, self.plots, self.reference, self.digits = study, plots, reference, digits
        self._comparison = study.comparison
        self.names = Name.all(study.comparison.solvers)
        # The problems of each dataset, by the dataset's name in files and links.
        self.datasets = {
            self._plain_name(specs[0].dataset.name) or f"data-{position}": specs
            for position, specs in enumerate(self._comparison.by_dataset, start=1)
        }
        self.stems = {s: f"{name}-k{s.k}" for name, specs in self.datasets.items() for s in specs}
        self.figures = figures_by_section(self._comparison, plots, self.datasets, self.stems)

    @cached_property
    def fixed_budget(self) -> FixedBudget:
        return FixedBudget(self.study, self.reference, self.digits)

    @cached_property
    def head_to_head(self) -> list[Table]:
        return head_to_head_tables(self.study, self.names, self.reference)

    @cached_property
    def ert_ratios(self) -> pd.DataFrame:
        return self.study.ert_ratios(self.reference, self.plots.shows_virtual_best)

    @cached_property
    def diagram(self) -> list[Figure]:
        """Of the mean ranks, if two solvers have one. Unlike the `figures`, it rests on tests."""
        if len(self.study.mean_ranks) < 2:
            return []
        title = "Critical-difference diagram"
        return [Figure("critical-difference", title, self.plots.critical_difference)]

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
        study, names, figures = self.study, self.names, self.figures
        ranking = runtime_tables.ranking_table(study, names)
        target = self._comparison.targets[-1]
        erts = runtime_tables.ert_overview_table(study, self.ert_ratios, names, target)
        unreached = f"No solver reaches a gap of {number(target)}. Choose another with --targets."
        agreement, advice = agreement_tables(study, names), how_to_even_the_budgets(study)
        unknown = f"No solver's best solutions are all known here. {advice}"
        finals = final_tables.final_f_table(study, names, self.digits)
        plain = {solver: name.plain for solver, name in names.items()}
        special = " ".join(descriptions.on_solvers_made_for_clustering(self._comparison, plain))
        problems = set_up.problems_table(study, self.digits)
        on_ecdfs = ["ecdf", "best", "ecdf_fine_print"]
        return [
            Section("ranking", "Ranking", ["ranking_fine_print"], tables=[ranking], advice=special),
            Section("ecdf", "Runtimes over all problems", on_ecdfs, figures["ecdf"]),
            Section("pairs", "Every pair", tables=all_pairs_tables(study, names)),
            Section("datasets", "Runtimes by dataset", ["ecdf_again"], figures["datasets"]),
            Section("boxes", "Final values", ["boxes"], figures["boxes"]),
            *self._mean_ranks(),
            Section("scaling", "ERT against dimension", ["scaling"], figures["scaling"]),
            Section("k", "Runtimes by k", ["ecdf_again"], figures["k"]),
            Section("scatter", "Solver against solver", ["scatter"], figures["scatter"]),
            Section("grid", "Who solves what", ["grid"], is_in_template=True),
            Section("fixed", "At one budget", tables=[self.fixed_budget.by_statistic(names)]),
            Section(
                "classes",
                "Known classes",
                tables=agreement,
                instead=unknown if agreement else "",
                advice=advice,
            ),
            Section("ert", "ERT to one target", ["target"], tables=[erts], instead=unreached),
            Section("final", "At each solver's own budget", tables=[finals]),
            Section("timing", "CPU time", tables=final_tables.timing_tables(study, names)),
            Section("problems", "The problems", ["problems"], tables=[problems]),
            Section(
                "about",
                "What was run",
                ["logs_fine_print"],
                [],
                [set_up.provenance_table(study, names)],
            ),
        ]

    def _mean_ranks(self) -> list[Section]:
        if len(self.names) < 2:
            return []
        table = runtime_tables.friedman_table(self.study, self.names)
        figures = self.diagram if table.is_shown else []
        return [Section("ranks", "Across the problems", ["critical_difference"], figures, [table])]

    def _problems(self) -> list[Section]:
        study, names, sections = self.study, self.names, []
        erts = dict(iter(self.ert_ratios.groupby(["dataset", "k"])))
        for spec, stem in self.stems.items():
            tables = [runtime_tables.ert_table(study, erts[spec.key], spec, names, f"ert-{stem}")]
            about = f"{spec.dimension}-D"
            if self._comparison.origins:
                about += f", {spec.dataset.criterion.words}"
            f_star = number(spec.f_star, max(self.digits, 9))
            title = f"{spec.title} ({about}): f* = {f_star}, {spec.status}"
            sections.append(Section(stem, title, [], self.figures[stem], tables))
        captions = ["ecdf", "best", "convergence", "centres", "ecdf_fine_print"]
        return [
            *sections,
            Section("reading", "How to read this page", captions, is_in_template=True),
        ]

    def _paper(self) -> list[Section]:
        tables = [final_tables.paper_table(self.study, self.names, n) for n in paper.TABLES]
        return [
            Section("figures", "Figures 1 to 3", ["paper_figures"], self.figures["paper"]),
            Section("tables", "Tables 1 and 2", tables=tables),
        ]
