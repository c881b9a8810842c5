"""An article to start from. Its figures and tables are laid out for its own columns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from coco_clustering.analysis.study import Study
from coco_clustering.figures.curves import MOST_BANDS
from coco_clustering.figures.panels import Panel, grids
from coco_clustering.loading import baselines, targets
from coco_clustering.loading.notes import Weight
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.problems.box import Box
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting import final_tables, runtime_tables, set_up
from coco_clustering.reporting.agreement_table import agreement_tables, how_to_even_the_budgets
from coco_clustering.reporting.latex_tables import as_latex
from coco_clustering.reporting.pictures import Easel
from coco_clustering.reporting.plots import Plot
from coco_clustering.reporting.remarks import remarks
from coco_clustering.reporting.sections import Contents
from coco_clustering.reporting.sentences import Sentences
from coco_clustering.reporting.tables import Name, Table
from coco_clustering.reporting.templates import templates
from coco_clustering.reporting.verdict import verdict
from coco_clustering.version import VERSION

Files = dict[str, bytes | str]

_COLUMN, _PAGE = 3.3, 6.85  # inches, as in article.tex
# The files of each table, by the ending of their names: the width, and whether pages can break in
# it. All are always written, because an article that the user has edited may include any of them.
_NARROW = {"": (_COLUMN, False)}
_WIDE = {"": (_PAGE, False), "-long": (_PAGE, True)}
_EITHER = _WIDE | {"-column": (_COLUMN, False)}
_FORMS = dict.fromkeys(["problems", "ranking", "friedman"], _NARROW)
_FORMS |= dict.fromkeys(["set-up", "pairwise"], _EITHER)
_MOST_SOLVERS_IN_A_COLUMN = 6
_MOST_PANELS_IN_A_ROW = 4
_MOST_BOXES_IN_A_ROW = 90


def build(contents: Contents, easel: Easel) -> Files:
    """`article.tex`, and the folder `article` with what it includes."""
    article = _Article(contents)
    files: Files = {}
    for name, table in article.tables.items():
        for ending, (inches, is_long) in _FORMS.get(name, _WIDE).items():
            files[f"article/{name}{ending}.tex"] = as_latex(table, inches, is_long)
        # A caption states the table's budget or target, so it is renewed with the table.
        caption = " ".join(filter(None, [f"{table.title}.", table.legend, table.fine_print]))
        files[f"article/{name}-caption.tex"] = f"{article.sentence(caption)}%\n"
    for name, plot in article.single_plots().items():
        files[f"article/{name}.pdf"] = easel.pdf(plot, _COLUMN)
    grid_files: dict[str, list[str]] = {}
    for name, (panels, most_columns) in article.grids().items():
        grid_files[name] = []
        width = _COLUMN if len(panels) == 1 and most_columns > 1 else _PAGE
        for number, figure in enumerate(grids(panels, width, most_columns) if panels else (), 1):
            grid_files[name].append(f"{name}-{number}")
            files[f"article/{name}-{number}.pdf"] = easel.as_pdf(figure)
    return files | {"article.tex": article.text(grid_files)}


def _fits_a_column(table: Table) -> bool:
    """Of a table that has a row for each solver, and a form for either width."""
    header, *body = table.shown
    is_narrow = table.name == "pairwise" or len(header) <= 3
    return is_narrow and len(body) <= _MOST_SOLVERS_IN_A_COLUMN


def bare_names(solvers: Sequence[SolverTrials]) -> dict[str, str]:
    """Each solver's name, but "cma" for "cma (baseline)" unless another solver is called that."""
    names = {solver.name: solver.name for solver in solvers}
    for solver in solvers:
        bare = solver.baseline
        if bare is not None and solver.name == baselines.label(bare) and bare not in names:
            names[solver.name] = bare
    return names


def target_to_show(study: Study) -> float:
    """The tables' hardest target that is reached on half of the problems, or else on any."""
    hardest_first = targets.for_tables(study.comparison.targets)[::-1]
    for least in (len(study.comparison.problems) / 2, 1):
        for target in hardest_first:
            if study.problems_reached(target) >= least:
                return target
    return hardest_first[0]


class _Article:
    """What the article shows, by name. article.tex says where."""

    def __init__(self, contents: Contents) -> None:
        self._contents, self._study = contents, contents.study
        self._comparison = contents.study.comparison
        self._bare = bare_names(self._comparison.solvers)
        self._names = Name.all(self._comparison.solvers, self._bare)
        self._plots = contents.plots.labelled(self._names)
        self.sentence = Sentences(self._names)
        self._target = target_to_show(self._study)

    @cached_property
    def tables(self) -> dict[str, Table]:
        study, names, contents = self._study, self._names, self._contents
        found = [
            set_up.problems_table(study, contents.digits),
            set_up.short_table(study, names),
            runtime_tables.ranking_table(study, names),
            contents.fixed_budget.by_solver(names),
            self._ert_table("ert-all", self._comparison.targets[-1]),
            self._ert_table("ert-reached", self._target),
            *agreement_tables(study, names),
            *final_tables.timing_tables(study, names),
        ]
        if len(names) > 1:
            found.append(runtime_tables.friedman_table(study, names))
            found.append(runtime_tables.pairwise_table(study, names))
        return {table.name: table for table in found}

    def _ert_table(self, name: str, target: float) -> Table:
        erts = self._contents.ert_ratios
        table = runtime_tables.ert_overview_table(self._study, erts, self._names, target)
        return replace(table, name=name)

    def single_plots(self) -> dict[str, Plot]:
        """Those of each dataset are for an article that was begun with version 0.3."""
        found = {"ecdf-all": self._plots.ecdf(self._comparison.problems)}
        if len(self._study.mean_ranks) > 1:
            found["critical-difference"] = self._plots.critical_difference()
        scaled = targets.for_scaling(self._comparison.targets)
        for name, specs in self._contents.datasets.items():
            found[f"ecdf-of-{name}"] = self._plots.ecdf(specs)
            found[f"ert-{name}-{len(scaled)}"] = self._plots.scaling(specs, scaled[-1])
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
            if len(specs) > 1:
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

    def text(self, grid_files: dict[str, list[str]]) -> str:
        study, comparison, bare = self._study, self._comparison, self._bare
        return (
            templates()
            .get_template("article.tex")
            .render(
                c=comparison,
                sentence=self.sentence,
                version=VERSION,
                versions=set_up.versions(comparison),
                boxes=_boxes(comparison.by_dataset),
                baselines=[bare[s.name] for s in comparison.solvers if _is_baseline(s)],
                verdict=verdict(study, bare, self._contents.reference),
                remarks=remarks(study, bare),
                cautions=[note.text for note in study.notes if note.weight < Weight.INFORMATIVE],
                advice=how_to_even_the_budgets(study),
                tables={name: table for name, table in self.tables.items() if table.is_shown},
                in_a_column=[name for name, table in self.tables.items() if _fits_a_column(table)],
                grids=grid_files,
                is_read_between_rows=study.is_read_between_rows,
                are_all_shipped=all(
                    map(baselines.is_shipped, filter(_is_baseline, comparison.solvers))
                ),
                most_bands=MOST_BANDS,
                virtual_best=self._plots.shows_virtual_best,
            )
        )


def _is_baseline(solver: SolverTrials) -> bool:
    return solver.baseline is not None


def _boxes(by_dataset: list[list[ProblemSpec]]) -> dict[str, list[str]]:
    """The datasets' titles, by the words for their box."""
    found = defaultdict(list)
    for dataset in (specs[0].dataset for specs in by_dataset):
        words = dataset.bounds.words
        if dataset.bounds == Box.by_column(dataset.points):
            words = "the range of each column"
        elif dataset.bounds.is_cube:
            words += " in every coordinate"
        found[words].append(dataset.title)
    return found


def _panels(plots: list[tuple[str, Plot]]) -> list[Panel]:
    return [Panel(title, plot.draw) for title, plot in plots if not plot.is_empty]
