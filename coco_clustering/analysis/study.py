"""The answers about one comparison, each worked out when it is first wanted."""

import math
from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from coco_clustering.analysis import final_values, paper, ranking, significance
from coco_clustering.analysis.agreement import (
    KnownClasses,
    agreement_frame,
    known_classes,
    summary_frame,
)
from coco_clustering.analysis.ecdf import Distributions
from coco_clustering.analysis.fixed_budget import fixed_budget_frame
from coco_clustering.analysis.friedman import friedman_frame, main_group
from coco_clustering.analysis.head_to_head import Duels, duels, head_to_head_frame, pairwise_frame
from coco_clustering.analysis.ranking import Contest
from coco_clustering.analysis.runtimes import RuntimeTable, ert_frame, virtual_best_frame
from coco_clustering.analysis.trials import trials_frame
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.targets import for_tables
from coco_clustering.problems.specs import ProblemSpec


class Study:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison

    @cached_property
    def runtimes(self) -> RuntimeTable:
        return RuntimeTable(self.comparison)

    @cached_property
    def distributions(self) -> Distributions:
        return Distributions(self.runtimes)

    @cached_property
    def ert(self) -> pd.DataFrame:
        return ert_frame(self.runtimes)

    @cached_property
    def ert_with_virtual_best(self) -> pd.DataFrame:
        if not self.runtimes.virtual_best:
            return self.ert
        return pd.concat([self.ert, virtual_best_frame(self.runtimes)], ignore_index=True)

    @cached_property
    def contests(self) -> dict[bool, Contest]:
        """The rankings by area, by whether the solvers are black-box."""
        return ranking.contests(self.comparison)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        return ranking.ranking_frame(self.comparison, self.contests)

    @cached_property
    def _duels(self) -> Duels:
        return duels(self.comparison)

    @cached_property
    def pairwise(self) -> pd.DataFrame:
        return pairwise_frame(self.comparison, self._duels)

    @cached_property
    def head_to_head(self) -> pd.DataFrame:
        return head_to_head_frame(self.comparison, self.contests, self._duels)

    @cached_property
    def friedman(self) -> pd.DataFrame:
        return friedman_frame(self.comparison)

    @property
    def mean_ranks(self) -> pd.DataFrame:
        """The rows of `friedman` that the diagram is about."""
        return main_group(self.friedman[self.friedman["mean_rank"].notna()])

    @cached_property
    def fixed_budget(self) -> pd.DataFrame:
        return fixed_budget_frame(self.comparison)

    @cached_property
    def is_read_between_rows(self) -> bool:
        """Whether the common budget falls between two rows of some trial's log."""
        return bool(self.fixed_budget["approximate"].any())

    @cached_property
    def trials(self) -> pd.DataFrame:
        return trials_frame(self.runtimes)

    @cached_property
    def progress(self) -> pd.DataFrame:
        """On each problem: the successes at the last target, and the share of all targets."""
        erts, which = self.ert, ["solver", "dataset", "k"]
        reached = erts.assign(share=erts["successes"] / (erts["trials"] + erts["failed_trials"]))
        last = erts[erts["target"] == self.comparison.targets[-1]]
        shares = reached.groupby(which, as_index=False)[["share"]].mean()
        return last.merge(shares).merge(self.finals[[*which, "median_gap"]])

    @cached_property
    def finals(self) -> pd.DataFrame:
        return final_values.finals_frame(self.comparison)

    @cached_property
    def known_classes(self) -> dict[ProblemSpec, KnownClasses]:
        return known_classes(self.comparison)

    @cached_property
    def with_a_centre_for_each_class(self) -> list[ProblemSpec]:
        return [spec for spec, known in self.known_classes.items() if known.count == spec.k]

    @cached_property
    def agreement_summary(self) -> pd.DataFrame:
        """On the problems that have a centre for each class."""
        return summary_frame(self.comparison, self.known_classes, self.with_a_centre_for_each_class)

    def agreement(self, specs: Sequence[ProblemSpec]) -> pd.DataFrame:
        """On those of these problems that have classes. It is large, and so is not kept."""
        with_classes = [spec for spec in specs if spec in self.known_classes]
        return agreement_frame(self.comparison, self.known_classes, with_classes)

    @cached_property
    def paper(self) -> pd.DataFrame:
        return paper.paper_frame(self.comparison)

    def share_reached(self, target: float) -> float:
        """Of all pairs of a solver and a problem, the share that have a finite ERT."""
        return float((self.ert.loc[self.ert["target"] == target, "ert"] < math.inf).mean())

    def for_users(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A copy. Across suites, it has each dataset's own name, and its suite in a last column."""
        origins = self.comparison.origins
        if not origins or "dataset" not in frame:
            return frame.copy()
        suites = frame["dataset"].map(lambda name: origins[name][0])
        return frame.assign(dataset=frame["dataset"].map(lambda n: origins[n][1]), suite=suites)

    def ert_ratios(self, reference: str | None, virtual_best: bool) -> pd.DataFrame:
        """At the tables' targets, over the ERT of the virtual best and of a reference solver.

        Without a reference, the virtual best is the reference if it is to be shown.
        """
        every, best = self.ert_with_virtual_best, self.runtimes.virtual_best_name
        every = every[every["target"].isin(for_tables(self.comparison.targets))]
        where = ["dataset", "k", "target"]
        reference = reference or (best if virtual_best else "")
        frame = self.ert.merge(every[["solver", *where]])
        for column, name in (("ratio_to_virtual_best", best), ("ratio", reference)):
            theirs = every[(every["solver"] == name) & (every["ert"] < math.inf)]
            frame[column] = frame["ert"] / frame[where].merge(theirs, "left", where)["ert"]
        stars = {}
        for target in for_tables(self.comparison.targets):
            targets = dict.fromkeys(self.comparison.problems, target)
            for (name, spec), p in significance.winners(self.comparison.solvers, targets).items():
                stars[name, *spec.key, target] = p
        keys = frame[["solver", *where]].itertuples(index=False, name=None)
        return frame.assign(p_best=[stars.get(key, math.nan) for key in keys], reference=reference)
