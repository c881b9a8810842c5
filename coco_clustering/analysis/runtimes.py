"""Runtimes to targets: the expected running time (ERT), and COCO's simulated restarts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from coco_clustering.loading import baselines
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.runs import Run
from coco_clustering.loading.targets import STANDARD, Targets
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.specs import ProblemSpec

_SAMPLES = 30_000  # simulated runs on a problem, over all its targets


@dataclass(frozen=True, eq=False)
class Runtimes:
    """One solver on one problem."""

    spec: ProblemSpec
    # A row for each target and a column for each trial: its runtime, or minus its length.
    signed: Floats

    @classmethod
    def of(cls, spec: ProblemSpec, runs: Sequence[Run], targets: Targets) -> "Runtimes":
        columns = [run.signed_runtimes(targets) for run in runs]
        return cls(spec, np.reshape(columns, (len(runs), len(targets))).T)

    @property
    def trials(self) -> int:
        return int(self.signed.shape[1])

    @property
    def successes(self) -> Floats:
        return np.asarray((self.signed > 0).sum(axis=1))

    @cached_property
    def ert(self) -> Floats:
        """The evaluations of all trials, over the successes. NaN without a trial."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(np.abs(self.signed).sum(axis=1) / self.successes)

    def simulated(self, limit: float) -> Floats:
        """Runtimes per dimension with restarts, equally many from each trial and target."""
        repeats = math.ceil(_SAMPLES / self.signed.size)
        rng = np.random.default_rng(self.spec.dimension)
        return _restarted(self.signed / self.spec.dimension, limit, rng, repeats)


def _restarted(signed: Floats, limit: float, rng: np.random.Generator, repeats: int) -> Floats:
    """From each trial of each row, go on with random trials of that row until one succeeds.

    A run that has not succeeded by `limit` may be given up, and is then infinite.
    """
    spent, solved = np.tile(np.abs(signed), repeats), np.tile(signed > 0, repeats)
    rows, columns = np.nonzero(~solved & solved.any(axis=1, keepdims=True) & (spent < limit))
    so_far = spent[rows, columns]
    spent[~solved] = math.inf
    while len(rows):
        following = signed[rows, rng.integers(signed.shape[1], size=len(rows))]
        so_far = so_far + np.abs(following)
        done = following > 0
        spent[rows[done], columns[done]] = so_far[done]
        going = ~done & (so_far < limit)
        rows, columns, so_far = rows[going], columns[going], so_far[going]
    return spent


class RuntimeTable:
    """The runtimes of every solver on every problem of a comparison, and of the virtual best."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.by_solver = {
            solver.name: {
                spec: Runtimes.of(spec, solver.runs_on(spec), comparison.targets)
                for spec in comparison.problems
            }
            for solver in comparison.solvers
        }

    @cached_property
    def virtual_best(self) -> dict[ProblemSpec, Runtimes]:
        """Empty unless it is known on every problem and target."""
        comparison, found = self.comparison, {}
        for spec in comparison.problems:
            levels = baselines.virtual_best(comparison.suite, spec)
            if not levels or not set(comparison.targets) <= set(STANDARD):
                return {}
            missed = [-1] * len(levels[0]["runtimes"])
            positions = map(STANDARD.index, comparison.targets)
            rows = [levels[i]["runtimes"] if i < len(levels) else missed for i in positions]
            found[spec] = Runtimes(spec, np.array(rows, float))
        return found

    @property
    def virtual_best_name(self) -> str:
        shipped = self.comparison.suite.baselines
        name = f"virtual best, version {shipped.version if shipped else ''}"
        return f"{name}*" if name in self.by_solver else name


def ert_frame(table: RuntimeTable) -> pd.DataFrame:
    comparison, parts = table.comparison, []
    pairs = [(solver, spec) for solver in comparison.solvers for spec in comparison.problems]
    for solver, spec in pairs:
        found = table.by_solver[solver.name][spec]
        # The trials that survived are no fair sample of a solver's trials.
        ert = np.full(len(found.ert), math.nan) if solver.failed(spec) else found.ert
        parts.append(np.vstack([comparison.targets, ert, found.successes]))
    target, ert, successes = np.hstack(parts)
    rows = [
        (s.name, *p.key, p.dimension, len(s.runs_on(p)), s.black_box, s.failed(p)) for s, p in pairs
    ]
    which = ["solver", "dataset", "k", "dimension"]
    counts = ["trials", "black_box", "failed_trials"]
    frame = pd.DataFrame(rows, columns=which + counts)
    frame = frame.loc[frame.index.repeat(len(comparison.targets))].reset_index(drop=True)
    frame = frame.assign(target=target, ert=ert, successes=successes.astype(int))
    return frame[[*which, "target", "ert", "successes", *counts]]


def virtual_best_frame(table: RuntimeTable) -> pd.DataFrame:
    rows = [
        (table.virtual_best_name, *spec.key, spec.dimension, target, ert)
        for spec, found in table.virtual_best.items()
        for target, ert in zip(table.comparison.targets, found.ert, strict=True)
    ]
    return pd.DataFrame(rows, columns=["solver", "dataset", "k", "dimension", "target", "ert"])
