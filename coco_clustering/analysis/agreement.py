"""How well a solution's clusters match a dataset's known classes.

Each point belongs to its nearest centre, and to the first one on a tie. Every measure is worked
out from the table of counts, which has a row for each class and a column for each cluster.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from coco_clustering.analysis.final_values import mean_and_std
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.runs import Run
from coco_clustering.problems.definition import Labels
from coco_clustering.problems.specs import Classes, ProblemSpec

Counts = NDArray[np.int64]

MEASURES = ["accuracy", "f_measure", "ari", "nmi"]


def accuracy(counts: Counts) -> float:
    """The share of points that the best one-to-one matching of clusters to classes gets right."""
    matched = scipy.optimize.linear_sum_assignment(counts, maximize=True)
    return float(counts[matched].sum() / counts.sum())


def f_measure(counts: Counts) -> float:
    """Each class's best F1 over the clusters, averaged with the classes' sizes as weights."""
    sizes = counts.sum(axis=1)
    f1 = 2 * counts / (sizes[:, None] + counts.sum(axis=0))
    return float(np.average(f1.max(axis=1), weights=sizes))


def adjusted_rand_index(counts: Counts) -> float:
    """Of Hubert and Arabie (1985). It counts the pairs of points that are together in both."""

    def pairs(sizes: Counts) -> int:
        return int((sizes * (sizes - 1) // 2).sum())

    in_both, in_classes, in_clusters = map(pairs, (counts, counts.sum(axis=1), counts.sum(axis=0)))
    if in_both == in_classes == in_clusters:  # the same partition, where the formula may be 0/0
        return 1.0
    by_chance = in_classes * in_clusters / math.comb(int(counts.sum()), 2)
    return (in_both - by_chance) / ((in_classes + in_clusters) / 2 - by_chance)


def normalised_mutual_information(counts: Counts) -> float:
    """The mutual information, divided by the mean of the two entropies."""
    entropy = scipy.stats.entropy
    apart = float(entropy(counts.sum(axis=1)) + entropy(counts.sum(axis=0)))
    if apart == 0:  # one class, and one cluster
        return 1.0
    return max(apart - float(entropy(counts.ravel())), 0) / (apart / 2)


class KnownClasses:
    def __init__(self, classes: Classes) -> None:
        self.labels = np.array(classes, object)
        self.labels.flags.writeable = False  # the rows of a data frame share it
        self._numbers, distinct = pd.factorize(self.labels)
        self.count = len(distinct)

    def measures(self, clusters: Labels) -> list[float]:
        """In the order of `MEASURES`."""
        k = int(clusters.max()) + 1
        counts = np.bincount(self._numbers * k + clusters, minlength=self.count * k).reshape(-1, k)
        each = accuracy, f_measure, adjusted_rand_index, normalised_mutual_information
        return [measure(counts) for measure in each]

    def at_the_optimum(self, spec: ProblemSpec) -> list[float]:
        return self.measures(spec.dataset.objective.assign(spec.least_sum.centres).labels)


def known_classes(comparison: Comparison) -> dict[ProblemSpec, KnownClasses]:
    """For each problem whose dataset has classes. Folders that disagree on them give none."""
    found: dict[ProblemSpec, KnownClasses] = {}
    for specs in comparison.by_dataset:
        versions = comparison.classes_of(specs[0])
        if len(versions) == 1:
            found |= dict.fromkeys(specs, KnownClasses(versions[0]))
    return found


def agreement_frame(
    comparison: Comparison, known: dict[ProblemSpec, KnownClasses], specs: Sequence[ProblemSpec]
) -> pd.DataFrame:
    """A row for each complete trial on these problems."""
    rows: list[tuple[Any, ...]] = []
    for solver in comparison.joined_to_the_end:
        for spec in specs:
            for run in solver.runs_on(spec):
                record, clusters = run.trial.record, _clusters(run)
                unknown = [math.nan] * len(MEASURES)
                measures = unknown if clusters is None else known[spec].measures(clusters)
                which = solver.name, *spec.key, record.instance, record.seed, record.evaluations
                rows.append((*which, *measures, clusters, known[spec].labels))
    columns = ["solver", "dataset", "k", "instance", "seed", "evaluations", *MEASURES]
    return pd.DataFrame(rows, columns=[*columns, "clusters", "classes"]).astype({"seed": "Int64"})


def summary_frame(
    comparison: Comparison, known: dict[ProblemSpec, KnownClasses], specs: Sequence[ProblemSpec]
) -> pd.DataFrame:
    """A solver has statistics on a problem only if all its trials there have the measures."""
    rows = []
    for spec in specs:
        trials = agreement_frame(comparison, known, [spec])
        optimum = known[spec].at_the_optimum(spec)
        for solver in comparison.joined_to_the_end:
            own = trials.loc[trials["solver"] == solver.name, MEASURES]
            is_whole = not solver.failed(spec) and not own.isna().any(axis=None)
            row: dict[str, object] = {"solver": solver.name, "dataset": spec.dataset.name}
            row |= {"k": spec.k, "budget": comparison.whole_budget(solver.name, spec)}
            row |= {"trials": len(own), "failed_trials": solver.failed(spec)}
            for measure, at_the_optimum in zip(MEASURES, optimum, strict=True):
                mean, std = mean_and_std(own[measure].tolist() if is_whole else [])
                row |= {f"{measure}_mean": mean, f"{measure}_std": std}
                row[f"{measure}_optimum"] = at_the_optimum
            rows.append(row)
    return pd.DataFrame(rows)


def _clusters(run: Run) -> Labels | None:
    """Of the instance's own points, which may be rotated. None if the best solution is unknown."""
    if run.best_x is None:
        return None
    objective = run.spec.dataset.instance(run.trial.record.instance).objective
    return objective.assign(np.reshape(run.best_x, (run.spec.k, -1))).labels
