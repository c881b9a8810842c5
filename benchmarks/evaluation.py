"""The cost of an evaluation beside cocoex's sphere, SciPy and IOHClustering, and start-up times."""

import contextlib
import os
import py_compile
import shutil
import subprocess
import sys
from statistics import geometric_mean

import cocoex
import numpy as np
from measuring import QUICK, scratch, seconds
from scipy.spatial.distance import cdist

import coco_clustering as cc
from coco_clustering.plugin import hook
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.criteria import DISTANCES, SQUARES
from coco_clustering.problems.objective import KERNEL_NAME, Objective

BATCH, CALLS, ROUNDS = 1000, 20_000, 3 if QUICK else 9
BBOB_DIMENSIONS = (2, 3, 5, 10, 20, 40, 80, 160)


def calls(function, rows, count):
    """Microseconds a call."""
    xs = list(rows) * max(1, count // len(rows))

    def work():
        for x in xs[:count]:
            function(x)

    return seconds(work) / count * 1e6


def ioh_problem(spec):
    try:
        import iohclustering
    except ImportError:
        return None
    problem, _ = iohclustering.create_cluster_problem(np.array(spec.dataset.points), k=spec.k)
    return problem


def measure(spec, rng):
    """The best of several rounds; each round times a whole fresh trial of every contender."""
    n, points = spec.dimension, spec.dataset.points
    rows = rng.uniform(spec.lower_bounds, spec.upper_bounds, (BATCH, n))
    nearest = next(d for d in BBOB_DIMENSIONS if d >= n)
    sphere_rows, unit_rows = rng.uniform(-5, 5, (BATCH, nearest)), rng.random((BATCH, n))
    options = f"function_indices: {spec.dataset.function} dimensions: {n}"
    ours = cc.Suite(spec.dataset.coco_name, "", options)
    bbob = "bbob-largescale" if n > 40 else "bbob"
    theirs = cocoex.Suite(bbob, "", f"function_indices: 1 dimensions: {nearest}")
    observer, genuine, ioh = cc.Observer(), cocoex.Observer("bbob", ""), ioh_problem(spec)

    def by_scipy(x):
        return cdist(points, x.reshape(spec.k, -1), "sqeuclidean").min(axis=1).sum()

    rounds = []
    for _ in range(ROUNDS):
        with ours.get_problem(0, observer) as problem:
            single = calls(problem, rows, CALLS)
        with theirs.get_problem(0, genuine) as problem:
            sphere = calls(problem, sphere_rows, CALLS)
        with ours.get_problem(0, observer) as problem:
            batch = calls(problem.evaluate_many, [rows], CALLS // BATCH) / BATCH
        kernel = calls(spec.dataset.objective.many, [rows], 5) / BATCH
        other = calls(ioh, unit_rows, 20) if ioh else np.nan
        rounds.append([single, sphere, batch, calls(by_scipy, rows, 500), other, kernel])
    return np.min(rounds, axis=0)


def peak_operations():
    """Operations a microsecond on doubles, in the kernel's mix, with nothing to wait for."""
    source = os.path.join(os.path.dirname(__file__), "peak.c")
    with contextlib.suppress(OSError, subprocess.CalledProcessError):
        subprocess.run(["cc", "-O2", "-mavx2", source, "-o", "peak"], check=True)
        return float(subprocess.run(["./peak"], check=True, capture_output=True).stdout)
    return np.nan


def import_seconds(statement):
    timed = f"import time; t = time.perf_counter(); {statement}; print(time.perf_counter() - t)"
    return float(subprocess.run([sys.executable, "-c", timed], capture_output=True).stdout)


def main():
    cocoex.log_level("error")
    print(f"Kernel: {KERNEL_NAME}")
    for suite in ("clustering", "clustering-large"):
        print(f"{suite}, microseconds a point:")
        evaluations(load_suite(suite).problems, np.random.default_rng(1))
    distances_beside_squares(np.random.default_rng(1))
    start_up()


def evaluations(specs, rng):
    print(f"{'':20}", *(f"{h:>8}" for h in ("single", "sphere", "batch", "cdist", "IOH", "kernel")))
    times, peaks = [], []
    for spec in specs:
        times.append(measure(spec, rng))
        peaks.append(peak_operations())  # often, since the machine is slow for seconds at a time
        print(f"{spec.title:20}", *(f"{t:8.2f}" for t in times[-1]), flush=True)
    single, sphere, batch, scipy, ioh, kernel = np.transpose(times)
    ratios = single / sphere
    print(
        f"single / sphere: {ratios.min():.2f} to {ratios.max():.2f}, geometric mean "
        f"{geometric_mean(ratios):.2f} (targets on clustering: at most 0.75, and 0.5)"
    )
    print(f"cdist / batch, geometric mean: {geometric_mean(scipy / batch):.1f} (target: 20)")
    print(f"IOHClustering / single, geometric mean: {np.exp(np.log(ioh / single).mean()):.0f}")
    # For each point, centre and coordinate: a subtraction, a product, and a sum or a minimum.
    rates = np.array([3 * s.dataset.points.size * s.k for s in specs]) / kernel / np.max(peaks)
    print(f"kernel / arithmetic limit: {rates.min():.0%} to {rates.max():.0%}")


def distances_beside_squares(rng):
    """The two kernels on the same data, in many short turns, and with no Python between points."""
    ratios = []
    for spec in load_suite("clustering-weber").problems:
        rows = rng.uniform(spec.lower_bounds, spec.upper_bounds, (200, spec.dimension))
        kernels = [Objective(spec.dataset.points, each).many for each in (DISTANCES, SQUARES)]
        turns = [[calls(many, [rows], 1) for many in kernels] for _ in range(30 * ROUNDS)]
        distances, squares = np.min(turns, axis=0) / len(rows)
        ratios.append(distances / squares)
        print(f"{spec.title:20} distances {distances:6.2f}, squares {squares:6.2f} microseconds")
    print(f"distances / squares: {min(ratios):.2f} to {max(ratios):.2f} (target: at most 1.3)")


def start_up():
    statements = ["import cocoex", "import coco_clustering", "from coco_clustering import Suite"]
    statements.append("from coco_clustering import Suite; Suite()")
    best = np.min([[import_seconds(s) for s in statements] for _ in range(15)], axis=0)
    for statement, took in zip(statements[1:], best[1:], strict=True):
        print(f"{statement} / import cocoex: {took / best[0]:.2f} (target: 1.3)")
    py_compile.compile(shutil.copy(hook.__file__, "start_up.py"))
    hook_seconds = min(import_seconds("import start_up; start_up.install()") for _ in range(15))
    print(f"the plugin's start-up hook: {hook_seconds * 1000:.2f} ms (target: 2)")


if __name__ == "__main__":
    with scratch():
        main()
