"""The runner: its speed-up on two cores, its overhead, what a resume costs, and how it grows."""

import contextlib
import itertools
import multiprocessing
import os
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
from measuring import QUICK, scratch
from threadpoolctl import threadpool_limits
from turns import Program, seconds_in_turns

import coco_clustering as cc
from coco_clustering.coco.open_trial import OpenTrial
from coco_clustering.logs.reading import ResultFolder
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.solvers.built_in import BUILT_IN

HILL_CLIMBER = Path(__file__).resolve().parent.parent / "examples/my_solver.py"
TRIALS, MULTIPLIER = 5, 300
# With pycma loaded beforehand, the run with two jobs is the only one that pays for any start-up.
LOADED = "import running; running.cc.run; running.BUILT_IN['cma'].load()"


def bare_trials(part=0, parts=1):
    """The same trials as `run` makes, with the same seeds, but with no observer and no files."""
    solver, suite, evaluations = BUILT_IN["cma"].load(), load_suite(), 0
    every = itertools.product(suite.problems, range(1, TRIALS + 1))
    with threadpool_limits(1):
        for spec, instance in itertools.islice(every, part, None, parts):
            trial = OpenTrial(spec, instance, MULTIPLIER * spec.dimension, stop_at_target=True)
            rng = np.random.default_rng([1, spec.dataset.function, spec.k, instance])
            with contextlib.suppress(cc.BudgetExhausted):
                while trial.remaining:
                    solver(cc.Problem(suite, trial), trial.remaining, rng)
                    trial.restart()
            evaluations += trial.evaluations
    return evaluations


def run_bare(processes):
    if processes == 1:
        evaluations = bare_trials()
    else:
        with multiprocessing.get_context("fork").Pool(processes) as pool:
            evaluations = sum(pool.starmap(bare_trials, [(i, processes) for i in range(processes)]))
    Path(f"bare-{processes}").write_text(str(evaluations))


def run_trials(jobs):
    settings = {"trials": TRIALS, "budget_multiplier": MULTIPLIER, "progress": False}
    cc.run("cma", jobs=jobs, output=f"jobs-{jobs}", **settings)


def one_round():
    times = seconds_in_turns(
        Program(LOADED, "running.run_bare(1)", 0.4, serial=True),
        Program(LOADED, "running.run_bare(2)", 0.2),
        Program(LOADED, "running.run_trials(1)", 0.4, serial=True),
        Program(LOADED, "running.run_trials(2)", 0.2),
    )
    evaluations = {int(Path(f"bare-{n}").read_text()) for n in (1, 2)} | {
        sum(trial.record.evaluations for trial in ResultFolder(Path(f"jobs-{n}/cma")).trials())
        for n in (1, 2)
    }
    assert len(evaluations) == 1, "the four did not make the same trials"
    return times


def overhead_and_speed_up():
    rounds = []
    for _ in range(1 if QUICK else 3):
        with scratch():
            rounds.append(one_round())
    bare, bare_two, one, two = np.transpose(rounds)
    print("seconds with 1 job:", one.round(1), "with 2:", two.round(1))
    for what, a, b in [
        ("1 job / 2 jobs (target: 1.8)", one, two),
        ("bare loop / the same in two forked processes (the ceiling)", bare, bare_two),
        ("1 job / bare loop (target: 1.05)", one, bare),
    ]:
        print(f"{what}: {a.sum() / b.sum():.3f}, in single rounds {(a / b).round(3)}")


SLOW_SOLVER = """
import time

def solve(problem, budget, rng):
    busy_until = time.process_time() + 0.1
    while time.process_time() < busy_until:
        pass
    shape = budget, problem.dimension
    problem.evaluate_many(rng.uniform(problem.lower_bounds, problem.upper_bounds, shape))
"""


def resuming(trials=15):
    """The whole command, on all 27 problems, with the shortest trials that the target covers."""
    Path("slow.py").write_text(SLOW_SOLVER)
    command = [sys.executable, "-m", "coco_clustering", "run", "slow.py:solve", "-b", "100"]
    command += ["--trials", str(trials), "--jobs", "2", "--no-report"]
    times = []
    for _ in range(4):
        began = time.perf_counter()
        said = subprocess.run(command, check=True, capture_output=True, text=True).stderr
        times.append(time.perf_counter() - began)
    assert f"{27 * trials} finished trials kept, 0 to run" in said
    first, again = times[0], np.median(times[1:])
    print(f"running again / the first run (target: 0.15): {again / first:.3f}", np.round(times, 1))


def common_trial():
    """The CPU time of an array of 20 batches, with and without the trial that they all share."""
    command = [sys.executable, "-m", "coco_clustering", "run", f"{HILL_CLIMBER}:hill_climb"]
    seconds = Counter()
    for number in range(1, 21):
        for option in ("--replay", "--no-replay"):
            before = os.times()
            flags = ["--batch", f"{number}/20", "--jobs", "1", option, f"--output={option[2:]}"]
            subprocess.run([*command, *flags], check=True, capture_output=True)
            after = os.times()
            seconds[option] += after.children_user - before.children_user
            seconds[option] += after.children_system - before.children_system
    ratio = seconds["--replay"] / seconds["--no-replay"]
    print(f"an array with the common trial / without (target: 1.1): {ratio:.3f}", dict(seconds))


def run_as_parent(name, trials, multiplier):
    settings = {"trials": trials, "budget_multiplier": multiplier, "stop_at_target": False}
    cc.run("random-search", jobs=2, progress=False, output=name, **settings)
    # Not getrusage: its peak is inherited from the process that started this one.
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    Path(name, "memory").write_text(peak)


def growth():
    sizes = {"base": (15, 5000, 0.1), "trials": (150, 5000, 1), "budget": (15, 50_000, 1)}
    programs = [
        Program("import running", f"running.run_as_parent{name, trials, multiplier}", turn)
        for name, (trials, multiplier, turn) in sizes.items()
    ]
    times = dict(zip(sizes, seconds_in_turns(*programs), strict=True))
    memory = {name: int(Path(name, "memory").read_text()) for name in sizes}
    for name in ("trials", "budget"):
        print(
            f"ten times the {name} ({times[name]:.0f} s): time × {times[name] / times['base']:.1f},"
            f" parent's memory × {memory[name] / memory['base']:.2f} (10, 1.2)"
        )


if __name__ == "__main__":
    overhead_and_speed_up()
    with scratch():
        resuming()
    with scratch():
        common_trial()
    with scratch():
        growth()
