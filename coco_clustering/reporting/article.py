"""An article to start from. Its figures and tables are laid out for its own columns.

`article.tex` is the user's, and is the same for any results. All that depends on the results is in
the folder `article`, so each report renews every sentence together with the tables.
"""

from dataclasses import replace
from functools import cached_property

from coco_clustering import defaults
from coco_clustering.analysis.friedman import NOT_TESTED
from coco_clustering.analysis.significance import LEVEL
from coco_clustering.analysis.study import Study
from coco_clustering.figures.curves import MOST_BANDS
from coco_clustering.figures.panels import Panel, grids
from coco_clustering.files import shipped
from coco_clustering.loading import baselines, naming, targets
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting import descriptions, runtime_tables, set_up
from coco_clustering.reporting.agreement_table import agreement_tables, how_to_even_the_budgets
from coco_clustering.reporting.all_pairs_table import all_pairs_tables
from coco_clustering.reporting.citations import Citations
from coco_clustering.reporting.commands import how_to_repeat, whole_experiment
from coco_clustering.reporting.head_to_head_table import head_to_head_tables
from coco_clustering.reporting.latex_tables import as_latex
from coco_clustering.reporting.notes import Weight, notes
from coco_clustering.reporting.pictures import Easel, as_pdf
from coco_clustering.reporting.plots import Plot
from coco_clustering.reporting.sections import Contents
from coco_clustering.reporting.sentences import Sentences
from coco_clustering.reporting.tables import Name, Table, bare_names
from coco_clustering.reporting.templates import templates
from coco_clustering.reporting.verdict import verdict
from coco_clustering.version import VERSION

Files = dict[str, bytes | str]

_COLUMN, _PAGE = 3.3, 6.85  # inches, as in article.tex
# The files that article.tex includes.
_PARTS = ("preamble", "experiment", "solvers", "results", "details", "references")
_HEADER = "% Each report writes this file anew. Your own text belongs in article.tex.\n"
_IN_A_COLUMN = ("problems", "ranking")  # the other tables take the page's width
_MOST_PANELS_IN_A_ROW = 4
_MOST_BOXES_IN_A_ROW = 90


def build(contents: Contents, easel: Easel) -> Files:
    """`article.tex`, and the folder `article` with what it includes."""
    article, citations = _Article(contents), Citations()
    files: Files = {}
    for name, table in article.tables.items():
        if name == "set-up":
            table = replace(
                table, shown=[[*row[:-1], citations.marked(row[-1])] for row in table.shown]
            )
        if name in _IN_A_COLUMN:
            files[f"{name}.tex"] = as_latex(table, _COLUMN)
        elif name == "all-pairs":  # which no page may break
            files[f"{name}.tex"] = as_latex(table, _PAGE)
        else:
            files[f"{name}-long.tex"] = citations.resolved(as_latex(table, _PAGE, is_long=True))
    for name, plot in article.single_plots.items():
        files[f"{name}.pdf"] = easel.pdf(plot, _COLUMN)
    grid_files: dict[str, list[str]] = {}
    for name, (panels, most_columns) in article.grids().items():
        grid_files[name] = []
        width = _COLUMN if len(panels) == 1 and most_columns > 1 else _PAGE
        for number, figure in enumerate(grids(panels, width, most_columns) if panels else (), 1):
            grid_files[name].append(f"{name}-{number}")
            files[f"{name}-{number}.pdf"] = as_pdf(figure)
    parts = article.parts(grid_files, citations)
    in_order = [
        parts["experiment"],
        str(files["set-up-long.tex"]),
        parts["results"],
        parts["details"],
    ]
    parts["references"] += citations.bibliography("".join(in_order))
    for name, text in parts.items():
        files[f"{name}.tex"] = _HEADER + text
    users_own = (shipped("postprocessing") / "article.tex").read_text("utf-8")
    return {f"article/{name}": files[name] for name in files} | {"article.tex": users_own}


def target_to_show(study: Study) -> float | None:
    """The tables' hardest target at which three ERTs in four are finite."""
    hardest_first = targets.for_tables(study.comparison.targets)[::-1]
    return next((target for target in hardest_first if study.share_reached(target) >= 0.75), None)


class _Article:
    """What the article shows, by name. article-parts.tex says where."""

    def __init__(self, contents: Contents) -> None:
        self._contents, self._study = contents, contents.study
        self._comparison = contents.study.comparison
        self._bare = bare_names(self._comparison.solvers)
        self._names = Name.all(self._comparison.solvers, self._bare)
        self._plots = contents.plots.labelled(self._names)
        self._target = target_to_show(self._study)

    @cached_property
    def tables(self) -> dict[str, Table]:
        study, names, contents = self._study, self._names, self._contents
        found = [
            set_up.problems_table(study, contents.digits),
            set_up.short_table(study, names),
            *head_to_head_tables(study, names, contents.reference),
            runtime_tables.ranking_table(study, names),
            contents.fixed_budget.by_solver(names),
            *agreement_tables(study, names),
        ]
        if naming.swept_parameters(self._comparison.solvers):
            found += all_pairs_tables(study, names)
        if self._target is not None:
            erts = runtime_tables.ert_overview_table(
                study, contents.ert_ratios, names, self._target
            )
            found.append(replace(erts, name="ert"))
        return {table.name: table for table in found if table.is_shown}

    @cached_property
    def single_plots(self) -> dict[str, Plot]:
        found = {"ecdf-all": self._plots.ecdf(self._comparison.problems)}
        if len(self._study.mean_ranks) > 1 and len(self._comparison.problems) > 1:
            found["critical-difference"] = self._plots.critical_difference()
        return found

    def grids(self) -> dict[str, tuple[list[Panel], int]]:
        """The panels of each grid, a dataset to a panel, and how many fit in a row."""
        comparison, plots = self._comparison, self._plots
        boxes, curves, ecdfs, scaling = [], [], [], []
        for specs in comparison.by_dataset:
            title = specs[0].title if len(specs) == 1 else specs[0].dataset.title
            boxes.append((title, plots.final_values(specs)))
            one = self._typical(specs)
            curves.append((one.title, plots.convergence(one, comparison.budget_on(one))))
            if len(comparison.by_dataset) > 1:  # else it is the ECDF of all problems
                ecdfs.append((title, plots.ecdf(specs)))
            if len(specs) > 1 and self._target is not None:
                scaling.append((title, plots.scaling(specs, self._target)))
        most_boxes = len(self._names) * max(map(len, comparison.by_dataset))
        box_columns = min(max(_MOST_BOXES_IN_A_ROW // most_boxes, 1), _MOST_PANELS_IN_A_ROW)
        return {
            "final-values": (_panels(boxes), box_columns),
            "convergence": (_panels(curves), _MOST_PANELS_IN_A_ROW),
            "ecdfs": (_panels(ecdfs), _MOST_PANELS_IN_A_ROW),
            "scaling": (_panels(scaling), _MOST_PANELS_IN_A_ROW),
        }

    def _typical(self, specs: list[ProblemSpec]) -> ProblemSpec:
        """Of a dataset's problems, that with a centre for each known class; else the middle one."""
        natural = [spec for spec in specs if spec in self._study.with_a_centre_for_each_class]
        return natural[0] if natural else specs[(len(specs) - 1) // 2]

    def parts(self, grid_files: dict[str, list[str]], citations: Citations) -> dict[str, str]:
        """The text of each file that article.tex includes."""
        study, comparison, bare = self._study, self._comparison, self._bare
        solvers, sentences = comparison.solvers, Sentences(self._names)
        # What the set-up says about an unproven f* is not said again.
        unproven = descriptions.on_unproven_optima(comparison)
        warnings = [note for note in notes(comparison) if note.weight != Weight.BY_THE_WAY]
        facts = {
            "c": comparison,
            "describe": descriptions,
            "sentence": lambda text: citations.resolved(sentences(citations.marked(text))),
            "version": VERSION,
            "versions": set_up.versions(comparison),
            "baselines": [bare[solver.name] for solver in solvers if _is_baseline(solver)],
            "are_all_shipped": all(map(baselines.is_shipped, filter(_is_baseline, solvers))),
            "are_all_built_in": all(solver.is_built_in for solver in solvers),
            "reading_the_data": not all(solver.black_box for solver in solvers),
            "repeated": [bare[solver.name] for solver in solvers if solver.repeater_budget],
            "verdict": verdict(study, bare, self._contents.reference, whose="our"),
            "cautions": [note.text for note in warnings if note.text != unproven],
            "advice": how_to_even_the_budgets(study),
            "tables": self.tables,
            "has_mean_ranks": "critical-difference" in self.single_plots,
            "test_of_ranks": next(iter(study.mean_ranks["test"]), NOT_TESTED),
            "without_mean_rank": [
                bare[name] for name in bare if name not in set(study.mean_ranks["solver"])
            ],
            "ranks_differ": bool((study.mean_ranks["p"] < LEVEL).any()),
            "has_one_horizon": len(set(map(comparison.budget.horizon, comparison.problems))) == 1,
            "grids": grid_files,
            "is_read_between_rows": study.is_read_between_rows,
            "most_bands": MOST_BANDS,
            "has_virtual_best": self._plots.shows_virtual_best,
            "target": self._target,
            "has_standard_targets": comparison.targets == targets.STANDARD,
            "commands": whole_experiment(comparison, self._options()),
            "scripted": [bare[s.name] for s in solvers if not how_to_repeat(s)],
        }
        macros = templates().get_template("article-parts.tex").make_module(facts)
        return {part: getattr(macros, part)() for part in _PARTS}

    def _options(self) -> list[str]:
        """Those of the report's command that change the article."""
        contents, words = self._contents, []
        if contents.reference:
            words += ["--reference", self._bare[contents.reference]]
        if contents.digits != defaults.DIGITS:
            words += ["--digits", str(contents.digits)]
        if self._study.runtimes.virtual_best and not self._plots.shows_virtual_best:
            words.append("--no-virtual-best")
        return [*words, "--pdf"]


def _is_baseline(solver: SolverTrials) -> bool:
    return solver.baseline is not None


def _panels(plots: list[tuple[str, Plot]]) -> list[Panel]:
    return [Panel(title, plot.draw) for title, plot in plots if not plot.is_empty]
