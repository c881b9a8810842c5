"""The runner: its speed-up on two cores, its overhead, and how it grows."""

import contextlib
import subprocess
import sys
from time import perf_counter

import numpy as np
from measuring import scratch, seconds
from threadpoolctl import threadpool_limits

import coco_clustering as cc
from coco_clustering.solvers.built_in import BUILT_IN

TRIALS, MULTIPLIER = 5, 300
SETTINGS = {"trials": TRIALS, "budget_multiplier": MULTIPLIER, "progress": False}


def bare_trials(k, solver):
    """The same trials as `run` makes, with the same seeds, but with no observer and no files."""
    for problem in cc.Suite("clustering", f"instances: 1-{TRIALS}", ""):
        if problem.k == k:
            budget = MULTIPLIER * problem.dimension
            problem._limit(budget, stop_at_target=True)
            rng = np.random.default_rng([1, problem.id_function, k, problem.id_instance])
            with contextlib.suppress(cc.BudgetExhausted):
                while problem.evaluations < problem._budget:
                    solver(problem, budget - problem.evaluations, rng)
                    problem._renew_start()


def overhead():
    solver, bare, runner = BUILT_IN["cma"].load(), 0, 0
    for k in range(2, 11):  # in turns, so that a drifting clock rate affects both alike
        with threadpool_limits(1):
            bare += seconds(bare_trials, k, solver)
        runner += seconds(cc.run, "cma", k=k, jobs=1, output=f"k{k}", **SETTINGS)
    print(f"runner / bare loop: {runner / bare:.3f} (target: 1.05)")


def speed_up():
    rounds = [
        [seconds(cc.run, "cma", jobs=jobs, output=f"{turn}-{jobs}", **SETTINGS) for jobs in (1, 2)]
        for turn in range(2)
    ]
    print("seconds with 1 and 2 jobs:", np.round(rounds).tolist())
    one, two = np.min(rounds, axis=0)
    print(f"1 job ({one:.0f} s) / 2 jobs ({two:.0f} s): {one / two:.2f} (target: 1.8)")


def parent(trials, multiplier):
    """Seconds and peak memory of a fresh parent process with two workers."""
    source = f"""
import resource, coco_clustering as cc
cc.run("random-search", trials={trials}, budget_multiplier={multiplier}, jobs=2, progress=False,
       stop_at_target=False, output="{trials}-{multiplier}")
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
    start = perf_counter()
    memory = subprocess.run([sys.executable, "-c", source], capture_output=True, check=True).stdout
    return np.array([perf_counter() - start, float(memory)])


def growth():
    base = parent(15, 2000)
    for what, larger in [("trials", parent(150, 2000)), ("budget", parent(15, 20_000))]:
        time, memory = larger / base
        print(f"ten times the {what}: time × {time:.1f}, parent's memory × {memory:.2f} (10, 1.2)")


if __name__ == "__main__":
    with scratch():
        overhead()
        speed_up()
        growth()
