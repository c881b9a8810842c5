import re
import sys
from argparse import Namespace
from collections import deque
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from helpers import TINY, cli, coco_files, execute, python, records

import coco_clustering as cc
from coco_clustering.solvers.loading import load_solver

SOURCE = """
from dataclasses import dataclass
STEP = 2.0

@dataclass
class Walk:
    def step(self, rng):
        return STEP * rng.normal(size=4)

def solve(problem, budget, rng):
    problem(problem.initial_solution + Walk().step(rng))
"""
FLAGS = ["--datasets", "ruspini", "--k", "2", "--trials", "3", "-b", "10", "--no-report"]


def checksum(solver):
    return load_solver(solver).checksums()["solver"]


@pytest.mark.slow
def test_file_module_and_lambda_give_the_same_logs():
    Path("mine.py").write_text(SOURCE)
    cli("run", "mine.py:solve", "--output", "a", *FLAGS)
    cli("run", "mine:solve", "--output", "b", *FLAGS)
    python(
        f"""
        import multiprocessing, coco_clustering as cc
        multiprocessing.set_start_method("spawn")
        solver = lambda p, budget, rng: p(p.initial_solution + 2.0 * rng.normal(size=4))
        cc.run(solver, name="solve", output="c", **{ {**TINY, "jobs": 2} })
        """
    )
    assert len(records("a/solve")) == 3
    assert coco_files("a") == coco_files("b") == coco_files("c")


@pytest.mark.parametrize(
    ("old", "new", "is_a_change"),
    [
        ("STEP = 2.0", "\n# a remark\nSTEP = (\n2.0)", False),
        ("class Walk:", 'class Walk:\n    """A docstring."""', False),
        ("STEP = 2.0", "STEP = 3.0", True),
        ("+ Walk", "- Walk", True),
    ],
)
def test_the_checksum_of_an_edited_file(old, new, is_a_change):
    Path("mine.py").write_text(SOURCE)
    before = load_solver("mine.py:solve").checksums()
    assert load_solver("mine:solve").checksums() == before
    Path("mine.py").write_text(SOURCE.replace(old, new))
    assert (load_solver("mine.py:solve").checksums() != before) == is_a_change


SCRIPT = """
from coco_clustering.solvers.loading import load_solver
from random import gauss
from numpy.random import default_rng, rand
from dataclasses import dataclass
RNG = default_rng()
NAMES = {"one", "two", "three", "four", "five"}

@dataclass
class Walk:
    "A class."
    sigma: float = 1

def solve(problem, budget, rng):
    "A function."
    return Walk(), NAMES, RNG, gauss, rand, problem in {"a", "b", "c", "d"}

print(load_solver(solve).checksums())
"""


def test_a_script_has_one_checksum_in_any_process_and_folder_and_with_any_docstrings():
    Path("elsewhere").mkdir()
    Path("script.py").write_text(SCRIPT)
    Path("elsewhere/script.py").write_text("\n# A remark." + SCRIPT.replace('"A ', '"Another '))
    one, other = (execute([sys.executable, s]).stdout for s in ("script.py", "elsewhere/script.py"))
    assert one == other and "unknown" not in one


def test_a_solver_given_by_text_leaves_the_users_modules_as_they_were(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    Path("own_helper.py").write_text("X = 1")
    Path("mine.py").write_text(f"import own_helper\n{SOURCE}")
    imported, path = import_module("own_helper"), list(sys.path)
    assert "own_helper.py" in load_solver("mine.py:solve").checksums()
    assert sys.modules.pop("own_helper") is imported and sys.path == path


def test_settings_are_part_of_a_callables_checksum():
    def closure(options):
        return lambda problem, budget, rng: options["sigma"]

    class Object:
        def __init__(self, sigma):
            self.sigma = sigma

        def __call__(self, problem, budget, rng): ...

    @dataclass(slots=True)
    class Slotted:
        sigma: float

    def script(sigma):
        return eval("lambda p, b, rng: args.sigma", {"args": Namespace(sigma=sigma)})

    makers = [lambda s: closure({"sigma": s}), lambda s: partial(max, key=s)]
    makers += [lambda s: closure(deque([s])), lambda s: closure(np.array([s, None]))]
    makers += [lambda s: closure(re.compile("a" * s)), lambda s: closure(f"text {s}")]
    for make in (*makers, Object, Slotted, script):
        assert checksum(make(1)) == checksum(make(1)) != checksum(make(2))


@pytest.mark.slow
@pytest.mark.parametrize("late", [False, True])
def test_each_file_has_its_own_helper_and_a_changed_one_is_noticed(late):
    source = "def {}(problem, budget, rng):\n    {}problem([helper.X] * 4)"
    for name, x in [("one", 10), ("two", 20)]:
        Path(name).mkdir()
        Path(name, "helper.py").write_text(f"X = {x}")
        inside, above = ("import helper; ", "") if late else ("", "import helper\n")
        Path(name, "solver.py").write_text(above + source.format(name, inside))
    cli("run", "one/solver.py:one", "two/solver.py:two", "--jobs", "1", *FLAGS)
    assert [records(f"exdata/{name}")[0].best_x[0] for name in ("one", "two")] == [10, 20]
    Path("two/helper.py").write_text("X = 200")
    cli("run", "one/solver.py:one", *FLAGS)
    Path("one/helper.py").write_text("X = 300")
    assert "helper.py has changed" in cli("run", "one/solver.py:one", *FLAGS, status=2).stderr


@pytest.mark.parametrize(
    ("solver", "message"),
    [
        ("cmaa", "Did you mean 'cma'"),
        ("scipy:Powel", "Did you mean 'Powell'"),
        ("absent.py:f", "no solver file"),
        ("absent_module:f", "Cannot import"),
        ("mine.py:solv", "Did you mean 'solve'"),
        ("broken.py:f", "SyntaxError"),
        (lambda x: 0, r"solver\(problem, budget, rng\)"),
    ],
)
def test_a_solver_that_cannot_load(solver, message):
    Path("mine.py").write_text(SOURCE)
    Path("broken.py").write_text("def f(")
    with pytest.raises(ValueError, match=message):
        cc.run(solver)
    assert not Path("exdata").exists()
