"""What users' programs can rest on, as the installed version offers it.

At a release, `python tests/release/surface.py tests/release/released.json` records it.
"""

import contextlib
import hashlib
import inspect
import json
import sys
import tempfile
import warnings
from pathlib import Path

import coco_clustering as cc
from coco_clustering.cli.main import command


def checksum(*paths):
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


def parameters(function):
    found = inspect.signature(function).parameters.values()
    return {
        p.name: f"{p.kind.name} {i if p.kind == p.POSITIONAL_OR_KEYWORD else ''} {p.default!r}"
        for i, p in enumerate(found)
    }


def names():
    objects = {"Suite": cc.Suite(), "Problem": cc.Suite()[0], "Observer": cc.Observer()}
    objects["Optimum"] = cc.optimum("iris", 2)
    objects["Results"] = cc.load_results(baselines="kmeans").select(datasets="ruspini", k=2)
    found = {name: {} for name in cc.__all__}
    functions = ["load_results", "new_suite", "optimum", "register", "report", "run"]
    functions += ["get_problem", "score"]
    for name in ["Suite", "Observer", *functions]:
        found[name] = parameters(getattr(cc, name))
    for name, value in objects.items():
        for member in (member for member in dir(value) if member[0] != "_"):
            is_method = inspect.ismethod(getattr(value, member, None))
            found[f"{name}.{member}"] = parameters(getattr(value, member)) if is_method else {}
    return found


def flags():
    return {
        name: {
            flag: "flag" if getattr(p, "is_flag", False) else "value"
            for p in each.params
            for flag in (*p.opts, *p.secondary_opts)
        }
        for name, each in {"": command, **command.commands}.items()
    }


def walk(problem, budget, rng):
    problem(problem.initial_solution + rng.random(problem.dimension))
    problem.evaluate_many(problem.upper_bounds * rng.random((7, problem.dimension)))


def logs():
    """Of solvers whose paths do not rest on the processor."""
    settings = {"k": "2,5", "trials": 2, "budget_multiplier": 30, "seed": 7, "jobs": 1}
    folders = [cc.run(s, **settings) for s in ("random-search", "kmeans", "kmeans++", walk)]
    return {folder.name: checksum_of_logs(folder) for folder in folders}


def logs_on_other_suites():
    problems = {
        "clustering-rotated": {"datasets": "iris", "k": 3},
        "clustering-ioh": {"datasets": "wine_pca", "k": 5},
        "clustering-large": {"datasets": "gr202", "k": 10},
        "clustering-weber": {"datasets": "wine", "k": 3},
    }
    settings = {"trials": 2, "budget_multiplier": 10, "seed": 7, "jobs": 1}
    return {
        f"{suite} {solver}": checksum_of_logs(
            cc.run(solver, suite=suite, output=suite, **problem, **settings)
        )
        for suite, problem in problems.items()
        for solver in ("random-search", "kmeans++", "swap")
    }


def checksum_of_logs(folder):
    return checksum(*sorted([*folder.glob("*.info"), *folder.glob("data_f*/*")], key=str))


def frames():
    """The columns of each data frame, in any order."""
    results = cc.load_results(baselines="cma,random-search").select(datasets="ruspini", k=2)
    methods = ("trials", "ert", "ecdf", "convergence", "ranking", "pairwise", "timing")
    methods += ("friedman", "fixed_budget", "agreement", "head_to_head")
    return {method: {column: {} for column in getattr(results, method)()} for method in methods}


PARTS = {part.__name__: part for part in (names, flags, frames, logs, logs_on_other_suites)}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        warnings.simplefilter("ignore")
        recorded = {name: part() for name, part in PARTS.items()}
    lines = [
        f"{json.dumps(name)}: {{\n"
        + ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in part.items())
        + "\n}"
        for name, part in recorded.items()
    ]
    Path(sys.argv[1]).write_text("{\n" + ",\n".join(lines) + "\n}\n")
