from argparse import Namespace
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest
from helpers import TINY, cli, coco_files, python, records

import coco_clustering as cc
from coco_clustering.solvers.fingerprint import Inspection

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


def fingerprint(solver):
    return Inspection(solver).fingerprint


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

    @dataclass(slots=True)
    class Slotted:
        sigma: float

    def script(sigma, trials=1):
        return eval("lambda p, b, rng: args.sigma", {"args": Namespace(sigma=sigma, trials=trials)})

    makers = [lambda s: closure({"sigma": s}), lambda s: partial(max, key=s)]
    for make in (*makers, Object, Slotted, script):
        assert fingerprint(make(1)) == fingerprint(make(1)) != fingerprint(make(2))
    assert fingerprint(script(1, trials=1)) == fingerprint(script(1, trials=2))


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
    Path("one/helper.py").write_text("X = 300")
    assert "different solver" in cli("run", "one/solver.py:one", *FLAGS, status=2).stderr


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
