"""Whether a solver under COCO's ExperimentRepeater differs from itself under `run` with restarts.

One pool has single starts of a local solver, logged by an observer. Another has its trials under
`run`. In each repeat, a real repeater decides how many starts are drawn from the first pool.

Usage: python benchmarks/calibration_repeater.py [FOLDER]    (the pools are kept there)
"""

import os
import sys
import warnings
from dataclasses import dataclass, replace
from types import SimpleNamespace

import cocoex
import numpy as np

import coco_clustering as cc
from coco_clustering.loading.load import load
from coco_clustering.loading.solver_trials import SolverTrials

REPEATS, POOL, STARTS_A_TRIAL, TRIALS = 1000, 600, 12, 15
K = "6-10"  # on Ruspini


@dataclass(frozen=True)
class Case:
    multiplier: float  # the repeater's
    instances: int


CASES = {
    "100·n on 15 instances": Case(100, 15),
    "100·n on 5 instances": Case(100, 5),
    "10,000·n on 5 instances, which 20 sweeps do not spend": Case(10_000, 5),
}
RUN_MULTIPLIER = 700  # more than the budget that the last case is lowered to


def local(problem, budget, rng):
    """From a uniform start, Newton's steps along each coordinate, by finite differences."""
    x, h = rng.uniform(problem.lower_bounds, problem.upper_bounds), 1e-2
    steps, f, before = h * np.eye(problem.dimension), problem(x), np.inf
    while f < before * (1 - 1e-9):
        up, down = problem.evaluate_many(np.vstack([x + steps, x - steps])).reshape(2, -1)
        x = x - h * (up - down) / (2 * np.maximum(up + down - 2 * f, h * h))
        f, before = problem(x), f


def pools(output, size, k=K, multiplier=RUN_MULTIPLIER):
    if not os.path.exists(f"{output}/starts"):
        observer = cc.Observer("clustering", {"outer_folder": output, "result_folder": "starts"})
        instances, rng = f"instances: 1-{size * STARTS_A_TRIAL}", np.random.default_rng(0)
        for problem in cc.Suite("clustering", instances, f"datasets: ruspini k: {k}"):
            local(problem.observe_with(observer), None, rng)
    settings = {"trials": size, "budget_multiplier": multiplier, "jobs": 1, "progress": False}
    restarted = cc.run(local, datasets="ruspini", k=k, output=output, version=1, **settings)
    return load(f"{output}/starts").loaded[0], load(restarted)


def under_a_repeater(starts, case, rng):
    """As COCO's example loop would have logged it."""
    repeater, trials = cocoex.ExperimentRepeater(case.multiplier), []
    unused = {key: iter(rng.permutation(len(runs))) for key, runs in starts.runs.items()}
    while not repeater.done(message=False):
        for key, spec in starts.specs.items():
            for instance in range(1, case.instances + 1):
                if repeater.done((1, spec.dimension, instance)):
                    continue
                start = starts.runs[key][next(unused[key])]
                budget = int(repeater.budget_from_dimension(spec.dimension))
                record = replace(start.trial.record, instance=instance, repeater_budget=budget)
                trials.append(replace(start.trial, record=record))
                ids = {"id_function": 1, "dimension": spec.dimension, "id_instance": instance}
                outcome = {"evaluations": start.evaluations, "final_target_hit": start.gap <= 1e-8}
                repeater.track(SimpleNamespace(**ids, **outcome))
    return SolverTrials.of("repeated", [replace(starts.sources[0], trials=trials)])


def calibrate(starts, restarted, case, repeats, rng):
    """The share of repeats that differ in speed and in final quality, the share that lack a test,
    and the mean difference of the areas."""
    (pool,), rows = restarted.loaded, []
    for _ in range(repeats):
        runs = {
            key: [each[i] for i in rng.choice(len(each), TRIALS, replace=False)]
            for key, each in pool.runs.items()
        }
        both = under_a_repeater(starts, case, rng), replace(pool, runs=runs)
        tests = cc.Results(replace(restarted, loaded=both)).head_to_head().iloc[0]
        p = tests[["p_speed", "p_quality"]].to_numpy(float)
        rows.append([*(p < 0.05), np.isnan(p).any(), tests["area_difference"]])
    return np.mean(rows, axis=0)


if __name__ == "__main__":
    warnings.simplefilter("ignore", cc.ClusteringWarning)
    made = pools(sys.argv[1] if len(sys.argv) > 1 else "build/calibration/repeater", POOL)
    print("| The repeater's budget | Speed | Final quality | Not tested | Area difference |")
    print("|---" * 5 + "|")
    for title, each_case in CASES.items():
        *shares, difference = calibrate(*made, each_case, REPEATS, np.random.default_rng(4))
        cells = " | ".join(f"{share:.1%}" for share in shares)
        print(f"| {title} | {cells} | {difference:+.4f} |", flush=True)
    print("Aim: at most 7% on each question.")
