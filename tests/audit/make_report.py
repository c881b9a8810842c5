"""Makes one small report in ./ppdata, from five words that name its features.

Usage: python make_report.py SUITE BUDGET SOURCE SOLVERS TARGETS    (test_audit.py lists the words)
"""

import os
import sys
import warnings
from contextlib import suppress
from functools import partial
from pathlib import Path

import cocoex
import numpy as np

import coco_clustering as cc
from coco_clustering.cli.main import main as command_line

TRIALS = 6
KEY = os.getenv("KEY")
BUDGETS = {"multiple": {"budget_multiplier": 30}, "total": {"max_evaluations": 250}}


def homing(problem, budget, rng, rate):
    """Nears the optimum by this factor with each evaluation, so its runtimes are known."""
    best = cc.optimum(problem.dataset, problem.k, SUITES_BY_DATASET[problem.suite, problem.dataset])
    widths = problem.upper_bounds - problem.lower_bounds
    distances = rate ** np.arange(budget)[:, None] * rng.uniform(0.8, 1.2)
    problem.evaluate_many(
        best.centres.ravel() + distances * widths * rng.choice([-1, 1], len(widths))
    )


def fragile(problem, budget, rng, key=KEY):
    """The quickest of all. But with many centres, it fails on every other instance.

    Its default, its source and its exception each hold something private.
    """
    if problem.k > 2 and problem.id_instance % 2:
        problem(problem.initial_solution)
        raise RuntimeError(f"cannot open {Path.cwd().parent / 'centres.json'}")  # a-private-line
    homing(problem, budget, rng, 0.5)


def reader(problem, budget, rng):
    for _ in range(budget):
        problem(rng.choice(problem.points, problem.k).ravel())


QUICK, SLOW = partial(homing, rate=0.9), partial(homing, rate=0.97)
SOLVERS = {
    "one": {"quick": QUICK},
    "two": {"quick": QUICK, "slow": SLOW},
    "nine": {f"rate {rate}": partial(homing, rate=rate / 100) for rate in range(82, 100, 2)},
    "failed": {"quick": QUICK, "slow": SLOW, "fragile": fragile},
    "reader": {"quick": QUICK, "slow": SLOW, "reader": reader},
}
# Each suite has a dimension that two datasets share, and one that they do not.
PROBLEMS = {
    "clustering": {"iris": [2, 3], "ruspini": [2, 4]},
    "clustering-weber": {"iris": [3], "iris_uci": [3], "cancer": [2]},
    "own.toml": {"line": [2, 4], "plane": [2, 3]},
}
SUITES = {
    "clustering": ["clustering"],
    "weber": ["clustering-weber"],
    "own": ["own.toml"],
    "two": ["clustering-weber", "own.toml"],
}
# By a problem's `suite` and `dataset`. A user's suite is logged as "clustering".
SUITES_BY_DATASET = {
    (suite.replace("own.toml", "clustering"), dataset): suite
    for suite, datasets in PROBLEMS.items()
    for dataset in datasets
}


def make_own_suite():
    rng = np.random.default_rng(0)
    tables = {"line": rng.normal(size=12), "plane": rng.normal(size=(12, 2))}
    cc.new_suite(tables, "own", k="2-4", classes={"plane": list("ab") * 6})


def by_run(name, solver, suite, budget, batches=(None,)):
    settings = {"suite": suite, "trials": TRIALS, "name": name, "jobs": 1, "version": 1, **budget}
    for dataset, ks in PROBLEMS[suite].items():
        for batch in batches:
            output = Path(f"exdata/{suite}/{dataset}").absolute()
            cc.run(solver, datasets=dataset, k=ks, batch=batch, output=output, **settings)


def by_observer(name, solver, suite, budget):
    options = {"outer_folder": f"exdata/{suite}", "result_folder": name, "algorithm_name": name}
    observer, rng = cc.Observer("bbob", options), np.random.default_rng(0)
    for problem in cc.Suite(suite, f"instances: 1-{TRIALS}"):
        if problem.k in PROBLEMS[suite].get(problem.dataset, ()):
            total = budget.get("max_evaluations") or budget["budget_multiplier"] * problem.dimension
            with suppress(RuntimeError), problem.observe_with(observer):
                solver(problem, total, rng)


def by_repeater(name, solver, suite, budget):
    """COCO's standard loop, around a solver that stops after a third of its budget.

    A repeater takes no total. For that, a multiplier stands in that gives it in 12 dimensions.
    """
    multiplier = budget.get("budget_multiplier") or budget["max_evaluations"] // 12
    options = {"outer_folder": f"exdata/{suite}", "result_folder": name, "algorithm_name": name}
    observer, rng = cc.Observer("bbob", options), np.random.default_rng(0)
    repeater = cocoex.ExperimentRepeater(multiplier, max_sweeps=4)
    while not repeater.done(message=False):
        for problem in cc.Suite(suite, f"instances: 1-{TRIALS}"):
            if problem.k in PROBLEMS[suite].get(problem.dataset, ()) and not repeater.done(problem):
                with suppress(RuntimeError), problem.observe_with(observer):
                    solver(problem, 1 + multiplier * problem.dimension // 3, rng)
                    repeater.track(problem)


SOURCES = {
    "run": by_run,
    "batches": partial(by_run, batches=[(1, 2), (2, 2)]),
    "observer": by_observer,
    "repeater": by_repeater,
}


def main(suite, budget, source, solvers, targets):
    if "own.toml" in SUITES[suite]:
        make_own_suite()
    for position, (name, solver) in enumerate(SOLVERS[solvers].items()):
        own = BUDGETS[["multiple", "total"][position % 2] if budget == "unequal" else budget]
        for each in SUITES[suite]:
            SOURCES[source](name, solver, each, own)
    if targets == "expensive":
        import cocopp

        cc.register()
        cocopp.main(["--no-interactive", "--expensive", os.path.abspath("exdata")])
    else:
        flags = ["--across-suites"] if suite == "two" else ["--cocopp"]
        if solvers == "two":
            flags += ["--label", r"quick=$(1+\lambda)$-ES 50%"]
        reference = next(iter(SOLVERS[solvers]))
        sys.argv[1:] = [
            "report",
            os.path.abspath("exdata"),
            "--pdf",
            "--reference",
            reference,
            *flags,
        ]
        command_line()


if __name__ == "__main__":
    warnings.simplefilter("ignore", cc.ClusteringWarning)
    main(*sys.argv[1:])
