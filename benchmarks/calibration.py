"""Whether the ranking's test and the intervals keep their word. It prints the manual's table.

Each solver is run on many instances. That pool stands for the truth. An experiment is a random
sample of its instances, which goes through `Results.ranking` as any results do. Two samples of one
solver should rarely differ, and a sample's interval should mostly cover the pool's area.

Usage: python benchmarks/calibration.py [FOLDER]    (the pools are kept there, and are resumed)
"""

import sys
import warnings
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

import coco_clustering as cc
from coco_clustering.loading.load import load

REPEATS, POOL = 1000, 600
PROBLEMS = {"datasets": "ruspini", "k": "2-6", "budget_multiplier": 100}
SOLVERS = {
    "`random-search`": ("random-search", {}),
    "`nelder-mead`, with restarts": ("nelder-mead", {}),
    "`scipy:L-BFGS-B`, without restarts": ("scipy:L-BFGS-B", {"restarts": False}),
    "`kmeans++`, with restarts": ("kmeans++", {}),
    "`kmeans++`, without restarts": ("kmeans++", {"restarts": False}),
}


@dataclass(frozen=True)
class Design:
    trials: tuple[int, int]  # the instances of each of the two samples
    seeds: int = 1  # that each sample merges
    same_instances: bool = False


DESIGNS = {
    "3 trials": Design((3, 3)),
    "5 trials": Design((5, 5)),
    "15 trials": Design((15, 15)),
    "15 against 3": Design((3, 15)),
    "5, two seeds merged": Design((5, 5), seeds=2),
    "5, the same instances": Design((5, 5), same_instances=True),
}


class Pool:
    """One solver's trials on the instances 1 to `size`, with the seeds 1 and 2."""

    def __init__(self, solver, settings, output, size=POOL, problems=PROBLEMS, jobs=None):
        common = {"trials": size, "jobs": jobs, "progress": False, **problems, **settings}
        folders = [cc.run(solver, seed=s, output=f"{output}/{s}", **common) for s in (1, 2)]
        self.size, self.by_seed = size, [load(folder) for folder in folders]
        self.comparison = self.by_seed[0]

    def sample(self, name, instances, seeds):
        runs = {
            key: [self.by_seed[seed].loaded[0].runs[key][i] for i in instances for seed in seeds]
            for key in self.comparison.loaded[0].runs
        }
        return replace(self.comparison.loaded[0], name=name, runs=runs)

    def results(self, *samples):
        return cc.Results(replace(self.comparison, loaded=samples))

    def true_area(self):
        areas = [cc.Results(comparison).ranking()["area"].iloc[0] for comparison in self.by_seed]
        return np.mean(areas)


def calibrate(pool, design, repeats, rng):
    """The share of repeats in which two samples differ, and that in which an interval covers.

    The interval is that of the first sample. Where the ranking gives none, it has not covered.
    """
    truth, differs, covers = pool.true_area(), 0, 0
    first, second = design.trials
    for _ in range(repeats):
        drawn = rng.choice(pool.size, first + second, replace=False)
        instances = drawn[:first], drawn[:first] if design.same_instances else drawn[first:]
        seeds = [range(2), range(2)] if design.seeds == 2 else [[0], [1]]
        samples = map(pool.sample, "ab", instances, seeds)
        ranking = pool.results(*samples).ranking().set_index("solver")
        differs += ranking["p_behind_first"].min() < 0.05
        covers += ranking.loc["a", "low"] <= truth <= ranking.loc["a", "high"]
    return differs / repeats, covers / repeats


def against_a_constant(pool, constant, trials, repeats, rng):
    """A deterministic solver is tested against a random one that has the same true area."""
    from coco_clustering.analysis.areas import Area
    from coco_clustering.analysis.runtimes import RuntimeTable

    def area(comparison):
        table, (solver,) = RuntimeTable(comparison), comparison.solvers
        return Area.of(solver, table.by_solver[solver.name], comparison.horizon)

    fixed = replace(area(constant), value=pool.true_area())
    assert fixed.is_deterministic
    differs = 0
    for _ in range(repeats):
        sample = pool.sample("a", rng.choice(pool.size, trials, replace=False), [0])
        differs += area(replace(pool.comparison, loaded=(sample,))).p_against(fixed) < 0.05
    return differs / repeats


def ert_coverage(pool, repeats, rng):
    """Of the intervals that 15 trials get, the share that cover the pool's ERT."""
    truth = cc.Results(pool.comparison).ert()["ert"]
    shown = covers = 0
    for _ in range(repeats):
        found = pool.results(pool.sample("a", rng.choice(pool.size, 15, replace=False), [0])).ert()
        is_open = found["low"] < found["high"]  # else every trial took the same time
        shown += is_open.sum()
        covers += (is_open & (found["low"] <= truth) & (truth <= found["high"])).sum()
    return covers / shown


def main(output):
    @cache
    def pool(title):
        solver, settings = SOLVERS[title]
        return Pool(solver, settings, f"{output}/{list(SOLVERS).index(title)}", jobs=1)

    rng = np.random.default_rng(1)
    constant = load(cc.run("scipy:direct", trials=3, jobs=1, output=output, **PROBLEMS))
    headings = [*DESIGNS, "3, 5, 15 against a deterministic one", "ERT"]
    print(f"| Solver | {' | '.join(headings)} |\n{'|---' * (len(headings) + 1)}|")
    for title in SOLVERS:
        shares = [calibrate(pool(title), design, REPEATS, rng) for design in DESIGNS.values()]
        cells = [f"{differs:.1%}, {covers:.1%}" for differs, covers in shares]
        rates = [against_a_constant(pool(title), constant, n, REPEATS, rng) for n in (3, 5, 15)]
        cells.append(", ".join(f"{rate:.1%}" for rate in rates))
        cells.append(f"{ert_coverage(pool(title), REPEATS // 5, rng):.1%}")
        print(f"| {title} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", cc.ClusteringWarning)
    main(sys.argv[1] if len(sys.argv) > 1 else "build/calibration")
