"""What an observed evaluation costs in C, beside COCO's own observed sphere.

Usage: python benchmarks/bindings.py [COCO.o]

COCO.o is COCO's own coco.c, compiled with -O2. Without it, only our times are printed.
Times are CPU times, and ours include the Python process. Needs Linux.
"""

import os
import resource
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import psutil
from measuring import QUICK, scratch

from coco_clustering.bindings.writing import write_bindings
from coco_clustering.problems.catalogue import load_suite

TIMER = Path(__file__).absolute().with_suffix(".c")
ROUNDS = 3 if QUICK else 5
BBOB_DIMENSIONS = (2, 3, 5, 10, 20, 40)
SPHERE = 1


def build(name, coco):
    subprocess.run(["cc", "-O2", "-I.", TIMER, coco, "-lm", "-o", name], check=True)
    return f"./{name}"


def start(program, suite):
    pipe = subprocess.PIPE
    return subprocess.Popen([program, suite], stdin=pipe, stdout=pipe, text=True, bufsize=1)


def pythons_seconds(timer):
    """Read from the scheduler, which counts nanoseconds. COCO's program has no child."""
    children = psutil.Process(timer.pid).children()
    statistics = [Path(f"/proc/{child.pid}/schedstat").read_text() for child in children]
    return sum(int(line.split()[0]) for line in statistics) / 1e9


def trial(timer, solver, function, dimension, evaluations):
    """Its seconds, from getting the problem until the logs are written; its improvements."""
    before = pythons_seconds(timer)
    print(solver, function, dimension, evaluations, file=timer.stdin)
    took, improvements = timer.stdout.readline().split()
    return float(took) + pythons_seconds(timer) - before, int(improvements)


def compare(title, ours, theirs, solver, budget):
    """Our trial and COCO's take turns, with the same number of evaluations. The best counts."""
    print(f"{title}\n{'':22}{'ours, ns':>10}{'COCO, ns':>10}{'ratio':>8}{'improving':>11}")
    times = []
    for spec in load_suite("clustering").problems:
        n, evaluations = spec.dimension, budget(spec.dimension)
        nearest = next(d for d in BBOB_DIMENSIONS if d >= n)
        rounds = []
        for _ in range(ROUNDS):
            took, improvements = trial(ours, solver, spec.dataset.function, n, evaluations)
            sphere = trial(theirs, solver, SPHERE, nearest, evaluations)[0] if theirs else np.nan
            rounds.append([took, sphere])
        own, sphere = np.min(rounds, axis=0) / evaluations * 1e9
        times.append([own, own / sphere])
        share = improvements / evaluations
        print(f"{spec.title:22}{own:10.0f}{sphere:10.0f}{own / sphere:8.2f}{share:11.1%}")
    own, ratios = np.transpose(times)
    print(f"Geometric mean: {geometric_mean(own):.0f} ns")
    if theirs:
        print(f"ours / COCO: geometric mean {geometric_mean(ratios):.2f}, worst {max(ratios):.2f}")
    print(flush=True)


def start_up(program, suite):
    """The seconds of a program that makes a suite and an observer, and ends."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([program, suite], stdin=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(cocos_object):
    write_bindings(Path())
    programs = {"clustering": build("ours", "coco.c")}
    if cocos_object:
        programs["bbob"] = build("theirs", cocos_object)
    with ExitStack() as stack:
        timers = {
            suite: stack.enter_context(start(path, suite)) for suite, path in programs.items()
        }
        pair = timers["clustering"], timers.get("bbob")
        title = "A million uniform points (targets: a mean ratio of at most 1, and 2 at worst)"
        compare(title, *pair, "sample", lambda n: 1_000_000)
        compare("A hill climber, with 1000·n evaluations", *pair, "climb", lambda n: 1000 * n)
        compare("A trial of one evaluation", *pair, "sample", lambda n: 1)
    for suite, path in programs.items():
        best = min(start_up(path, suite) for _ in range(ROUNDS))
        print(f"Start-up and exit on {suite}: {best * 1000:.0f} ms")
    print(f"Load over the last minute: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    given = Path(sys.argv[1]).absolute() if len(sys.argv) > 1 else None
    with scratch():
        main(given)
