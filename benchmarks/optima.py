"""Whether independent searches agree on the large suite, and published optima against proofs."""

import csv
from pathlib import Path
from time import perf_counter

from threadpoolctl import threadpool_limits

from coco_clustering.optima.allowance import WORK_PER_SECOND, Allowance
from coco_clustering.optima.checker import exact_cost
from coco_clustering.optima.proof import solve
from coco_clustering.optima.search import search
from coco_clustering.problems.catalogue import load_suite

ROOT = Path(__file__).parent.parent
SEEDS = 1, 2, 3  # the shipped files were made with seed 0
WORK = 60 * WORK_PER_SECOND


def agreement(suite):
    for problem in suite.problems:
        points, cells = problem.dataset.points, []
        for seed in SEEDS:
            start = perf_counter()
            centres = search(points, problem.k, allowance=Allowance(WORK), seed=seed)
            excess = float(exact_cost(points, centres)) / problem.least_sum.value - 1
            cells.append(f"{excess:.1e} in {perf_counter() - start:.0f} s")
        print(f"{problem.title}, relative excess over f*: {', '.join(cells)}", flush=True)


def published(suite):
    points = {dataset.name: dataset.points for dataset in suite.datasets}
    with open(ROOT / "tests/reference/published-optima.csv", newline="") as file:
        for name, k, figure in list(csv.reader(file))[1:]:
            found, _ = solve(points[name], int(k), seconds=240)
            digit = 10 ** -len(figure.partition(".")[2])  # some figures are cut off, not rounded
            verdict = "agrees" if abs(found.value - float(figure)) < digit else "DIFFERS"
            print(
                f"{name}, k={k}: {found.value!r} ({found.status}); {figure} {verdict}", flush=True
            )


if __name__ == "__main__":
    large = load_suite(ROOT / "suites/clustering-large.toml")
    with threadpool_limits(1):
        agreement(large)
    published(large)
