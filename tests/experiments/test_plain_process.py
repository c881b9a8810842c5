"""A worker looks to a solver like a plain Python process, and no library can hide a failure."""

import json
import multiprocessing
import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from helpers import TINY, cli, coco_files, execute, posix_only, records

import coco_clustering as cc

FLAGS = ["--datasets", "ruspini", "--k", 2, "--max-evaluations", 1, "--jobs", 1, "--no-report"]
LOOKING = """
import argparse, json, logging, multiprocessing, os, signal, sys
multiprocessing.set_start_method("spawn")  # scikit-opt sets one when it is imported
argparse.ArgumentParser().parse_args()
os.chdir("inner")

def solve(problem, budget, rng):
    seen = {
        "name": __name__.strip("_") in ("main", "mine"),
        "start method": multiprocessing.get_start_method(),
        "folder": os.getcwd(),
        "arguments": sys.argv[1:],
        "Ctrl-C": repr(signal.getsignal(signal.SIGINT)),
        "blocked": list(signal.pthread_sigmask(signal.SIG_BLOCK, [])),
        "closed": [s.closed for s in (sys.__stdin__, sys.__stdout__, sys.__stderr__)],
        "handlers": len(logging.root.handlers),
    }
    with open("seen", "a") as file:
        print(json.dumps(seen), file=file)
    problem([50] * 4)

again = solve
if __name__ == "__main__":
    solve(print, 1, None)
"""


@posix_only
def test_a_solver_in_a_file_sees_what_it_sees_as_a_script():
    Path("inner").mkdir()
    Path("mine.py").write_text(LOOKING)
    execute([sys.executable, "mine.py"])
    cli("run", "mine.py:solve", "mine.py:again", "--trials", 2, *FLAGS)
    plain, *in_trials = map(json.loads, Path("inner/seen").read_text().splitlines())
    assert in_trials == [plain] * 4
    assert len(records("exdata/solve")) == 2


POOL = """
import multiprocessing

def square(x):
    return x * x

def solve(problem, budget, rng):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        problem(pool.map(square, [6, 7, 8, 9]))

if __name__ == "__main__":
    import coco_clustering as cc
    cc.run(solve, datasets="ruspini", k=2, trials=1, max_evaluations=1, jobs=2, trial_timeout=60)
"""


@pytest.mark.slow
@pytest.mark.parametrize("form", ["mine.py:solve", "mine:solve", "a script"])
def test_a_solver_can_give_its_own_function_to_a_pool(form):
    Path("mine.py").write_text(POOL)
    if form == "a script":
        execute([sys.executable, "mine.py"])
    else:
        cli("run", form, "--trials", 1, "--trial-timeout", 60, *FLAGS)
    assert [record.best_x for record in records("exdata/solve")] == [[36, 49, 64, 81]]


# It makes classes on request, as DEAP's `creator` does.
FACTORY = """
import copyreg

class Made(type):
    pass

def create(name, x):
    globals()[name] = Made(name, (), {"x": x})
    return globals()[name]

copyreg.pickle(Made, lambda made: (create, (made.__name__, made.x)))
"""
SCRIPT = """
import functools, os, sys
import coco_clustering as cc
import multiprocessing  # which notes the working folder of this moment

os.chdir("inner")
import config, factory

factory.create("Individual", 60)
config.SHIFT, config.TABLE["shift"] = 5, 7

@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

def solve(problem, budget, rng):
    problem([fibonacci(10), factory.Individual.x, config.shift(), 70])

for jobs in (1, 2):
    cc.run(solve, datasets="ruspini", k=2, trials=1, max_evaluations=1, jobs=jobs, output=f"{jobs}")

class ByName:
    def __call__(self): pass
    def __reduce__(self): return "by_name"

by_name = ByName()
cc.run(lambda problem, budget, rng: by_name(), jobs=2)
"""


def test_a_worker_gets_what_the_script_has_set_up_or_the_run_is_refused():
    Path("inner").mkdir()
    Path("inner/factory.py").write_text(FACTORY)
    Path("inner/config.py").write_text(
        "SHIFT, TABLE, _is_ready = 0, {'shift': 0}, False\n"
        "def shift():\n"
        "    global _is_ready, add\n"
        "    if not _is_ready:\n"
        "        _is_ready, add = True, sum\n"
        "    return add([SHIFT, TABLE['shift']])"
    )
    said = execute([sys.executable, "-c", SCRIPT], status=1).stderr
    assert [record.best_x for record in records("inner/2/solve")] == [[55, 60, 12, 70]]
    assert coco_files("inner/2") == coco_files("inner/1")
    assert "cannot be sent to other processes: they would not find by_name" in said
    assert not Path("inner/exdata").exists()


@pytest.mark.slow
def test_a_breakpoint_in_a_worker_says_how_to_get_the_debugger():
    Path("mine.py").write_text("def solve(problem, budget, rng):\n    breakpoint()\n    pass")
    assert "cc.score(" in cli("run", "mine.py:solve", "--trials", 1, *FLAGS, status=1).stderr


def sending(problem, budget, rng):
    """As an archipelago does, it evaluates its first population here, and hides what goes wrong."""
    problem.evaluate_many(rng.uniform(4, 156, (budget, 4)))
    with suppress(Exception):
        pickle.dumps(problem)


def forking(problem, budget, rng):
    problem(problem.initial_solution)
    if os.fork() == 0:
        with suppress(Exception):
            problem(problem.initial_solution)
        os._exit(0)
    os.wait()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("solver", [sending, pytest.param(forking, marks=posix_only)])
def test_a_swallowed_refusal_to_evaluate_elsewhere_fails_the_trial(solver):
    with pytest.raises(cc.ClusteringError, match="another process"):
        cc.score(solver, datasets="ruspini", k=2, max_evaluations=40)
    with pytest.warns(cc.ClusteringWarning, match="3 trial.*another process"):
        cc.run(solver, **TINY)
    observer = cc.Observer("clustering", "result_folder: observed")
    with cc.get_problem("ruspini", 2).observe_with(observer) as problem:
        solver(problem, 40, np.random.default_rng(1))
    assert [record.status for record in records("exdata/observed")] == ["failed"]


def test_other_errors_that_a_solver_catches_are_its_own_affair():
    def careless(problem, budget, rng):
        with suppress(ValueError):
            problem([1, 2, 3])
        problem(problem.initial_solution)

    assert {record.status for record in records(cc.run(careless, **TINY))} == {"complete"}


def test_a_solver_that_uses_niapy_is_refused_on_a_thread(run, monkeypatch):
    monkeypatch.setattr("coco_clustering.experiments.settings.Recipe.versions", {"niapy": "2"})
    solver = lambda problem, budget, rng: problem(problem.initial_solution)  # noqa: E731
    with pytest.warns(cc.ClusteringWarning, match="3 trial.*NiaPy cannot run on a thread"):
        run(solver)
    assert {record.status for record in records(cc.run(solver, **TINY))} == {"complete"}


def test_a_file_that_sets_a_start_method_leaves_the_callers_alone():
    Path("mine.py").write_text(
        "import multiprocessing\nmultiprocessing.set_start_method('spawn')\n"
        "def solve(problem, budget, rng): problem(problem.initial_solution)"
    )
    before = multiprocessing.get_start_method(allow_none=True)
    one, other = (cc.score("mine.py:solve", k=2, trials=1, max_evaluations=1) for _ in range(2))
    assert one == other and multiprocessing.get_start_method(allow_none=True) == before
