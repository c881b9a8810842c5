"""Whether the tests and the intervals keep their word. It prints the manual's tables.

Each solver is run on many instances. That pool stands for the truth. An experiment is a random
sample of its instances, which goes through `Results` as any results do. Two samples of one solver
should rarely differ, and a sample's interval should mostly cover the pool's area. A solver that is
known to be worse should be found worse, or a test that never finds anything would pass.

Usage: python benchmarks/calibration.py [FOLDER]    (the pools are kept there, and are resumed)
"""

import os
import sys
import warnings
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

import coco_clustering as cc
from coco_clustering.analysis.areas import Area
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
    """The shares of repeats that differ in speed, and in final quality."""
    outcomes = []
    first, second = design.trials
    for _ in range(repeats):
        drawn = rng.choice(pool.size, first + second, replace=False)
        instances = drawn[:first], drawn[:first] if design.same_instances else drawn[first:]
        seeds = [range(2), range(2)] if design.seeds == 2 else [[0], [1]]
        samples = map(pool.sample, "ab", instances, seeds)
        tests = pool.results(*samples).head_to_head().iloc[0]
        outcomes.append([tests["p_speed"] < 0.05, tests["p_quality"] < 0.05])
    return np.mean(outcomes, axis=0)


def against_a_constant(pool, constant, trials, repeats, rng):
    """A deterministic solver is tested against a random one that has the same true area."""

    def area(comparison):
        return Area.of(comparison.joined[0], comparison)

    fixed = replace(area(constant), value=pool.true_area())
    assert fixed.is_deterministic
    differs = 0
    for _ in range(repeats):
        sample = pool.sample("a", rng.choice(pool.size, trials, replace=False), [0])
        differs += area(replace(pool.comparison, loaded=(sample,))).p_against(fixed) < 0.05
    return differs / repeats


def areas_by_problem(solver, output, size, **problems):
    """A row for each problem. Without restarts, a local solver succeeds rarely on some."""
    settings = {"restarts": False, "budget_multiplier": 100, "jobs": 1, "progress": False}
    trials = cc.load_results(cc.run(solver, trials=size, output=output, **settings, **problems))
    return trials.trials()["area"].to_numpy().reshape(-1, size)


def coverage(areas, trials, repeats, rng):
    """The share of the intervals that cover the true area. One that is not shown does not."""
    intervals = []
    for _ in range(repeats):
        sample = [rng.choice(row, trials) for row in areas]
        intervals.append(Area.of_observations(sample, [False] * len(areas)).interval())
    return np.mean([low <= areas.mean() <= high for low, high in intervals])


# Uneven comparisons: two samples of one solver that were not made in the same way. Their two pools
# have the same seeds, so the pools are exactly as good, and a comparison never shares an instance.

TOTAL = 400
# From 4-D to 20-D, so that a total is far from any multiple of n.
SPREAD = {"datasets": "ruspini", "k": [2, 3, 5, 7, 10]}
# The aims, for each test.
MOST_FALSE, LEAST_POWER = 0.07, 0.8


def uniform(problem, budget, rng, share=1.0):
    """Random search. With a `share` below 1, it first wastes the rest of its budget."""
    points = rng.uniform(problem.lower_bounds, problem.upper_bounds, (budget, problem.dimension))
    points[: round((1 - share) * budget)] = problem.lower_bounds
    problem.evaluate_many(points)


def nearly_always(problem, budget, rng, misses=0.03):
    """Its second point is the optimum, but for a share of `misses`. So nearly all trials tie."""
    problem(problem.initial_solution)
    if rng.random() < misses:
        uniform(problem, budget - 1, rng)
    else:
        problem(cc.optimum(problem.dataset, problem.k).centres.ravel())


def recorded(solver, output, size, params=None, **budget):
    settings = {"trials": size, "jobs": 1, "progress": False, **SPREAD, **budget}
    return load(cc.run(solver, params=params, output=output, **settings))


def observed(solver, output, size, params=None):
    """As a script makes it, with `TOTAL` evaluations on every problem, and `run`'s seeds."""
    if not os.path.exists(output):
        options = {"outer_folder": output, "algorithm_name": solver.__name__}
        observer = cc.Observer("clustering", options)
        dimensions = ",".join(str(2 * k) for k in SPREAD["k"])
        chosen = f"function_indices: 2 dimensions: {dimensions}"
        for problem in cc.Suite("clustering", f"instances: 1-{size}", chosen):
            rng = np.random.default_rng([1, problem.id_function, problem.k, problem.id_instance])
            solver(problem.observe_with(observer), TOTAL, rng, **(params or {}))
    return load(output)


@dataclass(frozen=True)
class Uneven:
    """`first` and `second` make the two pools. The parameters `worse` handicap the first."""

    first: partial
    second: partial
    worse: dict
    trials: tuple[int, int] = (15, 15)


_IN_TOTAL = partial(recorded, uniform, max_evaluations=TOTAL)
_LONGER = partial(recorded, uniform, budget_multiplier=200)
_TYING = partial(recorded, nearly_always, max_evaluations=20)
_WASTEFUL = {"share": 0.05}
UNEVEN = {
    "a total, recorded for both": Uneven(_IN_TOTAL, _IN_TOTAL, _WASTEFUL),
    "a total, observed, against 200·n": Uneven(partial(observed, uniform), _LONGER, _WASTEFUL),
    "a total, recorded, against 200·n": Uneven(_IN_TOTAL, _LONGER, _WASTEFUL),
    "30·n against 200·n": Uneven(
        partial(recorded, uniform, budget_multiplier=30), _LONGER, _WASTEFUL
    ),
    "15 trials against 100, of which 97% tie": Uneven(_TYING, _TYING, {"misses": 0.5}, (15, 100)),
}


def _samples(first, second, trials, rng):
    (one,), (other,) = first.loaded, second.loaded
    runs, other_runs = {}, {}
    for key, pool in one.runs.items():
        drawn = rng.choice(len(pool), sum(trials), replace=False)
        runs[key] = [pool[i] for i in drawn[: trials[0]]]
        other_runs[key] = [other.runs[key][i] for i in drawn[trials[0] :]]
    return replace(one, name="first", runs=runs), replace(other, name="second", runs=other_runs)


def _all_tie(*columns):
    return all(len(set(column)) == 1 for column in columns)


def compared(first, second, trials, repeats, rng):
    """For each repeat and each test: who was found ahead, "neither", or "untested".

    "untested" is a fault. A repeat in which all trials tie has nothing to test, and is "neither".
    """
    outcomes = []
    for _ in range(repeats):
        results = cc.Results(replace(first, loaded=_samples(first, second, trials, rng)))
        ranking, tests = results.ranking(), results.pairwise().query("solver == 'first'")
        p, ahead = ranking["p_behind_first"].iloc[1], ranking["solver"].iloc[0]
        by_area = ahead if p < 0.05 else "neither"
        by_problem = " and ".join(sorted(set(tests["better"].dropna()))) or "neither"
        if np.isnan(p) or tests["p"].isna().any():
            made = results.trials()
            tying = {key for key, on in made.groupby("k") if _all_tie(on["area"], on["gap"])}
            if np.isnan(p) and len(tying) < len(tests):
                by_area = "untested"
            if not set(tests.loc[tests["p"].isna(), "k"]) <= tying:
                by_problem = "untested"
        duel = results.head_to_head().iloc[0]
        by_quality = "first" if duel["win_rate"] > 0.5 else "second"
        if not duel["p_quality"] < 0.05:
            by_quality = "untested" if np.isnan(duel["p_quality"]) else "neither"
        outcomes.append((by_area, by_quality, by_problem))
    return np.array(outcomes)


def calibrate_uneven(case, output, size, repeats, rng):
    """Three sets of shares, each for speed, final quality, and the tests on each problem.

    They are of the repeats in which a solver differs from itself, in which it is not tested, and
    in which its handicapped form is found worse.
    """
    first, second = case.first(f"{output}/1", size), case.second(f"{output}/2", size)
    worse = case.first(f"{output}/3", size, case.worse)
    same = compared(first, second, case.trials, repeats, rng)
    found = compared(worse, second, case.trials, repeats // 5, rng)
    differs = ~np.isin(same, ["neither", "untested"])
    return differs.mean(axis=0), (same == "untested").mean(axis=0), (found == "second").mean(axis=0)


def percentages(shares):
    return ", ".join(f"{share:.1%}" for share in shares)


def print_even(output):
    @cache
    def pool(title):
        solver, settings = SOLVERS[title]
        return Pool(solver, settings, f"{output}/{list(SOLVERS).index(title)}", jobs=1)

    rng = np.random.default_rng(1)
    constant = load(cc.run("scipy:direct", trials=3, jobs=1, output=output, **PROBLEMS))
    headings = [*DESIGNS, "3, 5, 15 against a deterministic one"]
    print(f"| Solver | {' | '.join(headings)} |\n{'|---' * (len(headings) + 1)}|")
    for title in SOLVERS:
        shares = [calibrate(pool(title), design, REPEATS, rng) for design in DESIGNS.values()]
        rates = [against_a_constant(pool(title), constant, n, REPEATS, rng) for n in (3, 5, 15)]
        cells = list(map(percentages, [*shares, rates]))
        print(f"| {title} | {' | '.join(cells)} |", flush=True)
    print(f"Aim: it differs in at most {MOST_FALSE:.0%}.")


def print_coverage(output):
    rng = np.random.default_rng(5)
    print("The interval's coverage on the 27 problems, with 3 and 15 trials (aim: 92%):")
    for solver in ("kmeans", "kmeans++", "scipy:L-BFGS-B"):
        pool = areas_by_problem(solver, f"{output}/27", POOL // 3)
        shares = [coverage(pool, trials, REPEATS, rng) for trials in (3, 15)]
        print(f"  {solver}: {percentages(shares)}", flush=True)


def print_uneven(output):
    rng = np.random.default_rng(2)
    print("| Budgets and trials | Differs from itself | Not tested | Worse one found worse |")
    print("|---" * 4 + "|")
    for number, (title, case) in enumerate(UNEVEN.items()):
        sets = calibrate_uneven(case, f"{output}/uneven/{number}", POOL, REPEATS, rng)
        cells = list(map(percentages, sets))
        print(f"| {title} | {' | '.join(cells)} |", flush=True)
    print(f"Aims: at most {MOST_FALSE:.0%}, never, and at least {LEAST_POWER:.0%}.")


if __name__ == "__main__":
    warnings.simplefilter("ignore", cc.ClusteringWarning)
    folder = sys.argv[1] if len(sys.argv) > 1 else "build/calibration"
    print_even(folder)
    print_coverage(folder)
    print_uneven(folder)
