from functools import partial
from pathlib import Path

import pytest
from helpers import TINY, cli, coco_files, python, records

import coco_clustering as cc
from coco_clustering.solvers.fingerprint import fingerprint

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
    ("old", "new", "message"),
    [
        ("STEP = 2.0", "\n# a remark\nSTEP = 2.0", None),
        ("STEP = 2.0", "STEP = 3.0", "changed: Walk"),
        ("+ Walk", "- Walk", "changed: code"),
    ],
)
def test_an_edited_file(old, new, message):
    Path("mine.py").write_text(SOURCE)
    cc.run("mine.py:solve", **TINY)
    Path("mine.py").write_text(SOURCE.replace(old, new))
    if message is None:
        assert len(records(cc.run("mine.py:solve", **{**TINY, "trials": 4}))) == 4
    else:
        with pytest.raises(ValueError, match=message):
            cc.run("mine.py:solve", **TINY)


def test_a_global_that_shares_an_attributes_name_is_no_setting():
    solvers = [eval("lambda problem, budget, rng: problem.k", {"k": k}) for k in (2, 3)]
    assert fingerprint(solvers[0]) == fingerprint(solvers[1])


def test_settings_are_part_of_a_fingerprint():
    def closure(options):
        return lambda problem, budget, rng: options["sigma"]

    class Object:
        def __init__(self, sigma):
            self.sigma = sigma

        def __call__(self, problem, budget, rng): ...

    for make in (lambda s: closure({"sigma": s}), lambda s: partial(max, key=s), Object):
        assert fingerprint(make(1)) == fingerprint(make(1)) != fingerprint(make(2))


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
