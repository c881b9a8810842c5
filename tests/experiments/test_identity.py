"""A folder never answers for a solver that did not make it."""

import collections
import os
import re
import threading
from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from helpers import TINY, cli, records
from scipy import stats

import coco_clustering as cc


class ES:
    def __init__(self, sigma):
        self.sigma = sigma

    def __call__(self, problem, budget, rng):
        self.sigma *= 0.5
        problem(problem.initial_solution + self.sigma * rng.normal(size=problem.dimension))


def holding(thing):
    return lambda problem, budget, rng: thing and problem(problem.initial_solution)


def test_a_solver_that_adapts_is_told_from_another():
    cc.run(first := ES(sigma=1), **TINY)
    for other in (ES(sigma=1000), ES(sigma=first.sigma)):
        with pytest.raises(ValueError, match="changed: sigma"):
            cc.run(other, **TINY)
    assert len(records(cc.run(first, **TINY | {"trials": 4}))) == 4
    assert len(records(cc.run(ES(sigma=1), **TINY | {"trials": 5}))) == 5


@pytest.mark.parametrize(
    "make",
    [
        lambda n: collections.deque([n]),
        lambda n: [{"inside": re.compile("a" * n)}],
        lambda n: stats.norm(scale=n),
        lambda n: np.array([n, None]),
    ],
)
def test_a_librarys_object_counts(make):
    cc.run(holding([make(1)]), name="a", **TINY)
    cc.run(holding([make(1)]), name="a", **TINY)
    with pytest.raises(ValueError, match="different solver"):
        cc.run(holding([make(2)]), name="a", **TINY)


@pytest.mark.parametrize("make", [threading.Lock, np.random.default_rng])
def test_what_cannot_be_told_is_a_warning_and_never_merges(make):
    cc.run(holding(make()), name="a", **TINY)
    with pytest.warns(cc.ClusteringWarning, match="cannot be told whether the solver's thing"):
        cc.run(holding(make()), name="a", **TINY)
    cc.run(holding(make()), name="a", seed=2, output="other", **TINY)
    assert len(cc.load_results(["exdata", "other"]).solvers) == 2


def test_a_version_replaces_the_check():
    cc.run(ES(1), version=1, **TINY)
    assert len(records(cc.run(ES(2), version="1", **TINY | {"trials": 4}))) == 4
    for version in (2, None):
        with pytest.raises(ValueError, match="another version"):
            cc.run(ES(1), version=version, **TINY)


def test_the_advice_of_a_refusal_works():
    Path("mine.py").write_text(source := "def f(problem, budget, rng):\n    problem([50] * 4)\n")
    cc.run("mine.py:f", **TINY)
    Path("mine.py").write_text(f"{source}    print(end='')\n")
    with pytest.raises(ValueError, match="another version"):
        cc.run("mine.py:f", version="2", **TINY)
    with pytest.raises(ValueError, match="changed: code") as refusal:
        cc.run("mine.py:f", **TINY)
    version = re.search(r"version='(\w+)'", str(refusal.value))[1]
    assert len(records(cc.run("mine.py:f", version=version, **TINY | {"trials": 4}))) == 4


def test_solvers_may_share_a_history_and_be_made_afresh():
    history, options = {}, {"sigma": 1.0}

    def make(name):
        def solve(problem, budget, rng):
            history.setdefault((name, problem.k), []).append(problem(problem.initial_solution))
            options["sigma"] *= 0.999

        return solve

    for k in (2, 3):
        folders = [cc.run(make(name), name=name, **TINY | {"k": k}) for name in "ab"]
    assert [len(records(folder)) for folder in folders] == [6, 6]
    options["sigma"] = 5.0
    with pytest.raises(ValueError, match=r"changed: options\.sigma;"):
        cc.run(make("a"), name="a", **TINY)


def test_settings_that_the_code_reaches_in_other_ways(monkeypatch):
    args = Namespace(verbose=False, sigma=1)

    def passing_on(problem, budget, rng):
        holding([args.verbose, args])(problem, budget, rng)

    def from_the_environment(problem, budget, rng):
        holding(os.environ["SIGMA"])(problem, budget, rng)

    def with_an_attribute(problem, budget, rng):
        holding(with_an_attribute.sigma)(problem, budget, rng)

    class Bag(dict):
        def __call__(self, problem, budget, rng):
            holding(self.sigma)(problem, budget, rng)

    solvers = passing_on, from_the_environment, with_an_attribute, (bag := Bag())
    for sigma in (1, 1, 2):
        args.sigma = with_an_attribute.sigma = bag.sigma = sigma
        monkeypatch.setenv("SIGMA", str(sigma))
        for solver in solvers:
            with (
                pytest.raises(ValueError, match="different solver") if sigma == 2 else nullcontext()
            ):
                cc.run(solver, **TINY)


def test_one_seed_with_two_outcomes_is_two_solvers():
    for x in ("50", "60"):
        Path("x").write_text(x)
        cc.run(lambda p, b, rng: p([float(Path("x").read_text())] * 4), output=f"out{x}", **TINY)
    assert len(cc.load_results(["out50", "out60"]).solvers) == 2


def test_another_librarys_function_of_the_same_name_is_a_change_and_a_docstring_is_none(capsys):
    source = 'from math import sqrt\ndef f(problem, budget, rng):\n    "Old."\n'
    source += "    problem([abs(sqrt(4))] * 4)"
    Path("mine.py").write_text(source)
    cc.run("mine.py:f", **TINY | {"max_evaluations": 2})
    Path("mine.py").write_text(source.replace("Old", "Newer"))
    cc.run("mine.py:f", **TINY | {"max_evaluations": 2, "trials": 4})
    assert "3 finished trials kept, 1 to run" in capsys.readouterr().err
    Path("mine.py").write_text(source.replace("math", "cmath"))
    with pytest.raises(ValueError, match="changed: sqrt"):
        cc.run("mine.py:f", **TINY | {"max_evaluations": 2})


@pytest.mark.parametrize("solver", ["installed:solve", "wrapper.py:solve"])
def test_an_installed_solver_that_is_rewritten(solver):
    package = Path("site-packages/installed/__init__.py")
    package.parent.mkdir(parents=True)
    package.write_text("def solve(problem, budget, rng):\n    problem([50] * 4)\n")
    Path("wrapper.py").write_text("import installed\ndef solve(*all):\n    installed.solve(*all)\n")
    path = os.pathsep.join([str(Path("site-packages").resolve()), os.environ["PYTHONPATH"]])
    command = ["run", solver, "--k", 2, "--trials", 1, "-b", 1, "--batch", "2/3"]
    cli(*command, env={"PYTHONPATH": path})
    package.write_text(package.read_text().replace("50", "100"))
    assert "changed: module installed" in cli(*command, env={"PYTHONPATH": path}, status=2).stderr


def test_another_version_of_a_library_is_a_warning():
    path = cc.run("random-search", **TINY) / "clustering.json"
    path.write_text(path.read_text().replace(f'"numpy": "{np.__version__}"', '"numpy": "0.9"'))
    with pytest.warns(cc.ClusteringWarning, match=rf"numpy 0.9 \(now {np.__version__}\)"):
        cc.run("random-search", **TINY | {"trials": 4})


IMPORTS = {
    "at the top": "import utils.ops\ndef solve(p, budget, rng):\n    p(utils.ops.step())\n",
    "inside": "def solve(p, budget, rng):\n    from utils import ops\n    p(ops.step())\n",
}


@pytest.mark.parametrize("solver", ["mine.py:solve", "mine:solve"])
@pytest.mark.parametrize("where", IMPORTS)
def test_an_edit_in_a_folder_without_init(solver, where):
    Path("utils").mkdir()
    Path("utils/ops.py").write_text("def step():\n    return [50] * 4\n")
    Path("mine.py").write_text(IMPORTS[where])
    command = ["run", solver, "--datasets", "ruspini", "--k", 2, "-b", 1, "--batch", "1/15"]
    cli(*command, "--keep-source")
    assert Path("exdata/solve/batch01of15/source/utils/ops.py").exists()
    Path("utils/ops.py").write_text("def step():\n    return [100] * 4\n")
    assert "changed: module utils" in cli(*command, status=2).stderr


def test_the_environment_in_a_nested_function(monkeypatch):
    def solve(problem, budget, rng):
        def sigma():
            return float(os.environ["SIGMA"])

        problem(problem.initial_solution + sigma())

    for _ in range(2):
        monkeypatch.setenv("SIGMA", "1")
        cc.run(solve, **TINY)
    monkeypatch.setenv("SIGMA", "2")
    with pytest.raises(ValueError, match="changed: state of environment"):
        cc.run(solve, **TINY)
