"""`Results`: trials that can be selected, relabelled, and asked for data frames and plots."""

import html
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from coco_clustering.analysis import final_values
from coco_clustering.analysis.study import Study
from coco_clustering.arguments import Names, Numbers
from coco_clustering.errors import InputError, warn
from coco_clustering.files import StrPath
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.load import Folders, load
from coco_clustering.loading.targets import GivenTargets
from coco_clustering.problems.selection import listed
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting.notes import Weight, notes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from coco_clustering.reporting.plots import Plot, Plots

Colors = Mapping[str, Any] | None

_LONGEST_WARNING = 500


def load_results(
    folders: Folders = (),
    baselines: Names | None = None,
    suite: StrPath | None = None,
    across_suites: bool = False,
) -> "Results":
    """Read results once, to ask questions of them.

    Args:
        folders: Result folders, folders of them, or zip or tar archives.
        baselines: Shipped results to add, such as ["cma", "kmeans"], or "all".
        suite: The suite whose baselines are meant. By default it is that of the folders.
        across_suites: Whether results on several suites are compared as one set of problems. Each
            data frame with a `dataset` column then also has a `suite` column.

    Example:
        >>> results = load_results(baselines=["cma", "nelder-mead"])
        >>> results.select(datasets="iris", k="2-5").ranking()["solver"].tolist()
        ['cma (baseline)', 'nelder-mead (baseline)']
    """
    return Results(load(folders, baselines, suite, across_suites=across_suites))


class Results:
    """The trials of some solvers, from `load_results`. No method changes it.

    Its answers are about the problems that all its solvers ran, and are the numbers of a report.
    The first one also gives the `notes` as warnings. Each plot takes an `ax`, or makes a figure,
    and `colors` by solver; it returns the Axes.

    Example:
        >>> part = load_results(baselines="cma").select(datasets="ruspini", k=2, targets=0.01)
        >>> part.relabel({"cma": "CMA-ES"}).ert()[["solver", "successes"]].values.tolist()
        [['CMA-ES', 15]]
    """

    def __init__(self, comparison: Comparison) -> None:
        self._study, self._warned = Study(comparison), False

    @property
    def solvers(self) -> list[str]:
        return [solver.name for solver in self._study.comparison.loaded]

    @property
    def notes(self) -> list[str]:
        """What failed, is missing, was left out or was merged; the weightiest first."""
        return [note.text for note in notes(self._study.comparison)]

    def select(
        self,
        solvers: Names | None = None,
        datasets: Names | None = None,
        k: Numbers | None = None,
        budget_multiplier: float | None = None,
        targets: GivenTargets | None = None,
        max_evaluations: int | None = None,
    ) -> "Results":
        """A part of these results. Solvers and datasets keep the order that is given.

        Args:
            solvers: Their names, as a list or as "a,b".
            datasets: Likewise.
            k: Numbers of centres, as a list or as "2-5,8".
            budget_multiplier: Cuts every trial at this many evaluations per dimension.
            targets: Relative gaps, in place of BBOB's 51.
            max_evaluations: Cuts every trial at this many evaluations, on every problem.
        """
        comparison = self._study.comparison
        return self._of(
            comparison.select(solvers, datasets, k, budget_multiplier, targets, max_evaluations)
        )

    def relabel(self, labels: Mapping[str, str]) -> "Results":
        """Rename solvers, from old names to new. `$…$` is math. One name for two merges them."""
        return self._of(self._study.comparison.relabel(labels))

    def _of(self, comparison: Comparison) -> "Results":
        results = Results(comparison)
        if comparison is self._study.comparison:  # so the answers need not be worked out again
            results._study = self._study
        return results

    def trials(self) -> pd.DataFrame:
        """A row for each trial: its seed, evaluations, best f, `best_x`, gap, area and status."""
        return self._answer(lambda study: study.trials)

    def ert(self) -> pd.DataFrame:
        """For each solver, problem and target: the expected running time, and the successes.

        The ERT is NaN on a problem where one of the solver's trials failed.
        """
        return self._answer(lambda study: study.ert)

    def ecdf(self) -> pd.DataFrame:
        """The fraction of (problem, target) pairs reached, by evaluations per dimension."""
        return self._answer(lambda study: study.distributions.frame(self._problems))

    def convergence(self) -> pd.DataFrame:
        """The quartiles of the best gap so far, by evaluations, on each problem."""
        solvers = self._study.comparison.joined_to_the_end
        return self._answer(lambda _: final_values.convergence_frame(solvers, self._problems))

    def ranking(self) -> pd.DataFrame:
        """Who makes progress fastest: the solvers by their area up to the `horizon`.

        Solvers that Welch's t-test cannot tell apart are `tied`. Where no test was possible,
        `tested` is False. Each parameter that varies in a sweep has a column.
        """
        return self._answer(lambda study: study.ranking)

    def head_to_head(self) -> pd.DataFrame:
        """The verdict's tests, for every ordered pair of a `solver` and a `rival`.

        Speed: `area_difference` is the solver's area minus the rival's, and `p_speed` tests it.
        Final quality: `win_rate` is the chance that a trial of the solver ends with a smaller gap
        than one of the rival, and `p_quality` tests it against one half. Both p have Holm's
        correction over all pairs. `wins`, `ties` and `losses` count the problems of `pairwise`.
        """
        return self._answer(lambda study: study.head_to_head)

    def pairwise(self) -> pd.DataFrame:
        """Who ends better on each problem: for each pair, the corrected `p` and who is `better`."""
        return self._answer(lambda study: study.pairwise)

    def friedman(self) -> pd.DataFrame:
        """Who does best across the problems: each solver's mean rank by its median gap.

        `p` is that of Friedman's test, and `critical_difference` is Nemenyi's. For two solvers,
        `p` is that of the sign test. Problems on one dataset are not independent.
        """
        return self._answer(lambda study: study.friedman)

    def fixed_budget(self) -> pd.DataFrame:
        """The best, median, mean, deviation and worst of f, at one budget for all solvers.

        That is the smallest of their budgets, unless `select` has cut the trials at another.
        """
        return self._answer(lambda study: study.fixed_budget)

    def agreement(self) -> pd.DataFrame:
        """How well each complete trial's clusters match the known classes, where there are any.

        The measures are `accuracy`, `f_measure`, `ari` and `nmi`. For any other, pass the arrays
        `classes` and `clusters` to scikit-learn. The measures are NaN, and `clusters` is None,
        where a cut has made the best solution unknown.
        """
        return self._answer(lambda study: study.agreement(self._problems))

    def timing(self) -> pd.DataFrame:
        """The CPU time of an evaluation, with the solver's own work, by dimension."""
        return self._answer(lambda study: final_values.timing_frame(study.comparison))

    def _answer(self, ask: Callable[[Study], pd.DataFrame]) -> pd.DataFrame:
        return self._study.for_users(ask(study_of(self)))

    def plot_ecdf(
        self, ax: "Axes | None" = None, colors: Colors = None, virtual_best: bool = True
    ) -> "Axes":
        """The runtime ECDF over all the problems, with the virtual best solver if it is known."""
        return self._plot(ax, colors, lambda plots: plots.ecdf(self._problems), virtual_best)

    def plot_critical_difference(self, ax: "Axes | None" = None, colors: Colors = None) -> "Axes":
        """The mean ranks of `friedman`. A bar joins solvers that the tests do not tell apart."""
        return self._plot(ax, colors, lambda plots: plots.critical_difference())

    def plot_convergence(self, ax: "Axes | None" = None, colors: Colors = None) -> "Axes":
        """The median and quartiles of the best gap so far, on the one selected problem."""
        return self._plot(ax, colors, lambda plots: plots.convergence(self._one_problem()))

    def plot_final_values(self, ax: "Axes | None" = None, colors: Colors = None) -> "Axes":
        """Box plots of the trials' gaps at the common budget, on the one selected problem."""
        return self._plot(ax, colors, lambda plots: plots.final_values([self._one_problem()]))

    def plot_scaling(
        self, ax: "Axes | None" = None, colors: Colors = None, virtual_best: bool = True
    ) -> "Axes":
        """ERT to the hardest selected target against dimension, on the one selected dataset."""
        target = self._study.comparison.targets[-1]
        return self._plot(
            ax, colors, lambda plots: plots.scaling(self._one_dataset(), target), virtual_best
        )

    def plot_scatter(self, ax: "Axes | None" = None, colors: Colors = None) -> "Axes":
        """The ERTs of the two selected solvers against each other, on the one selected dataset."""
        if len(self.solvers) != 2:
            raise InputError(
                f"This plot takes two solvers: select(solvers=...) from {self.solvers}."
            )
        return self._plot(ax, colors, lambda plots: plots.scatter(self._one_dataset()))

    def plot_centres(self, ax: "Axes | None" = None, colors: Colors = None) -> "Axes":
        """Each solver's best centres on the data, on the one selected problem."""
        return self._plot(ax, colors, lambda plots: plots.centres(self._one_problem()))

    def _plot(
        self,
        ax: "Axes | None",
        colors: Colors,
        choose: "Callable[[Plots], Plot]",
        virtual_best: bool = False,
    ) -> "Axes":
        from coco_clustering.figures import layout
        from coco_clustering.reporting.plots import Plots

        plot = choose(Plots(study_of(self), colors, virtual_best))
        if ax is None:
            from matplotlib import pyplot

            axes = pyplot.figure().add_subplot()
            layout.for_notebook(axes, plot.draw(axes))
            return axes
        drawn = plot.draw(ax)
        if drawn.rows:
            layout.name_rows(ax, drawn.rows)
        else:
            layout.legend(ax, drawn.legend, fontsize="small")
        return ax

    @property
    def _problems(self) -> list[ProblemSpec]:
        return self._study.comparison.problems

    def _one_dataset(self) -> list[ProblemSpec]:
        if len(self._study.comparison.by_dataset) > 1:
            raise InputError(f"This plot takes one dataset: {self._how_to_select('')}.")
        return self._problems

    def _one_problem(self) -> ProblemSpec:
        if len(self._problems) > 1:
            k = f", k={self._problems[0].k}"
            raise InputError(f"This plot takes one problem: {self._how_to_select(k)}.")
        return self._problems[0]

    def _how_to_select(self, k: str) -> str:
        call = f"select(datasets={self._problems[0].dataset.name!r}{k})"
        return f"choose from {listed(self._problems)}, as in {call}"

    def __repr__(self) -> str:
        return final_values.summary_frame(self._study.comparison).to_string(index=False)

    def _repr_html_(self) -> str:
        summary = final_values.summary_frame(self._study.comparison)
        try:
            lines = self.notes
        except InputError as error:
            lines = [str(error)]
        table = summary.to_html(index=False, float_format="{:.2g}".format, na_rep="–")
        items = "".join(f"<li>{html.escape(line)}</li>" for line in lines)
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}<ul>{items}</ul></div>'


def study_of(results: Results) -> Study:
    """For an answer. The first one comes with the notes, as warnings."""
    if not results._warned:
        for note in notes(results._study.comparison):
            if note.weight != Weight.BY_THE_WAY:
                is_long = len(note.text) > _LONGEST_WARNING
                cut = f"{note.text[: _LONGEST_WARNING - 50]}… (a report's page has the rest)"
                warn(cut if is_long else note.text)
        results._warned = True
    return results._study


def verdict_of(results: Results, reference: str | None = None) -> list[str]:
    """The verdict of a report on these results, as plain lines."""
    from coco_clustering.reporting.tables import plain_names
    from coco_clustering.reporting.verdict import verdict

    comparison = results._study.comparison
    named = reference and comparison.solver(reference).name
    findings = verdict(results._study, plain_names(comparison.solvers), named)
    return list(map(str, findings))


def summary_of(results: Results, reference: str | None = None) -> list[str]:
    """For a page that has no notes: those without which the verdict would mislead, and then it."""
    from coco_clustering.reporting.sentences import with_math_as_text

    found = notes(results._study.comparison)
    solvers = results._study.comparison.solvers
    alarms = [with_math_as_text(n.text, solvers) for n in found if n.weight == Weight.MEANINGLESS]
    return alarms + verdict_of(results, reference)
