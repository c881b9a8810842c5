"""A result folder says what was run, and the command that it gives repeats the run."""

import html
import os
import re
import shlex
import shutil
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import ROOT, TINY, cli, coco_files, posix_only, python, read_csv
from hypothesis import given
from hypothesis import strategies as st

import coco_clustering as cc
from coco_clustering.experiments.runner import Scope, plan
from coco_clustering.experiments.settings import Settings
from coco_clustering.loading.load import load
from coco_clustering.logs.experiment import ExperimentRecord
from coco_clustering.logs.parameter_text import shown
from coco_clustering.reporting.commands import how_to_repeat
from coco_clustering.reporting.set_up import facts

SOLVER = """
from tools.steps import step

def pde(problem, budget, rng, F=0.5, mode="best one"):
    problem(problem.initial_solution + F * step(rng, problem.dimension))
"""


@pytest.fixture
def files():
    Path("tools").mkdir()
    Path("tools/__init__.py").touch()
    Path("tools/steps.py").write_text("def step(rng, n):\n    return rng.normal(size=n)\n")
    Path("tools/solvers.py").write_text(SOLVER.replace("from tools.", "from ."))
    Path("myde.py").write_text(SOLVER)
    Path("secret.txt").write_text("not for colleagues")


def repeats(folder):
    return how_to_repeat(load(folder).loaded[0])


@pytest.mark.slow
def test_a_run_is_repeated_in_an_empty_directory_from_a_zip_and_its_printed_command(files):
    suite = shutil.copytree(ROOT / "tests/formats/1/suite", "own") / Path("line.toml")
    flags = [
        "--suite",
        suite,
        "--instances",
        "2-3,9",
        "-b",
        2.5,
        "--seed",
        7,
        "--no-stop-at-target",
    ]
    cli("run", "myde.py:pde[mode='a b']", *flags, "--name", "my DE", "--keep-source", "--jobs", 1)
    (row,) = read_csv("ppdata/tables/provenance.csv")
    assert row["Parameters"] == "mode='a b', F=0.5 (default)"
    assert (row["Instances"], row["Seeds"], row["Defined in"]) == ("2-3,9", "7", "myde.py:pde")
    page = Path("ppdata/index.html").read_text("utf-8")
    command = shlex.split(html.unescape(re.search(r"<pre>(.*)</pre>", page)[1]))

    original, archive = coco_files("exdata/my DE"), shutil.make_archive("sent", "zip", "exdata")
    shutil.unpack_archive(archive, "colleague")
    for mine in ("tools", "own", "exdata"):
        shutil.rmtree(mine)
    Path("myde.py").unlink()
    assert not list(Path("colleague").rglob("secret*")) and command[0] == "coco-clustering"
    cli(*command[1:], "--no-report", cwd="colleague/my DE")
    assert coco_files("colleague/repeated/my DE") == original != {}


@pytest.mark.parametrize("solver", ["tools.solvers:pde", "exec:PYTHON program.py"])
def test_a_package_and_a_program_are_kept_too(files, solver):
    Path("program.py").write_text(
        "[input() for _ in range(4)]; print('eval 40 50 70 120'); input(); print('done')"
    )
    solver = solver.replace("PYTHON", shlex.quote(Path(sys.executable).as_posix()))
    flags = ["--datasets", "ruspini", "--k", 2, "--trials", 1, "--no-restarts", "--name", "a"]
    cli("run", solver, *flags, "--keep-source", "--batch", "1/1")
    shutil.rmtree("tools")
    Path("program.py").unlink()
    (repeat,) = repeats("exdata")
    # The folder names the interpreter without its path.
    path = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    cli(*shlex.split(repeat.command)[1:], "--batch", "1/1", cwd="exdata/a/batch1of1", env=path)
    assert coco_files("exdata/a/repeated/a/batch1of1") == coco_files("exdata/a/batch1of1") != {}


def test_no_source_is_kept_unasked_and_none_is_run_by_a_report(files):
    Path("myde.py").write_text(f"open('loaded', 'w').close()\n{SOLVER}")
    python(f"import coco_clustering as cc; cc.run('myde.py:pde', **{TINY})")
    assert not list(Path("exdata").rglob("*.py"))
    assert repeats("exdata")[0].command.startswith("coco-clustering run myde.py:pde ")
    python(f"import coco_clustering as cc; cc.run('myde.py:pde', keep_source=True, **{TINY})")
    Path("loaded").unlink()
    assert "source/myde.py:pde" in repeats("exdata")[0].command
    cc.load_results("exdata").ranking()
    assert Path("exdata/pde/source/myde.py").exists() and not Path("loaded").exists()


def sampler(problem, budget, rng, start="middle", spread=(1, 2)):
    problem(problem.initial_solution + spread[0] * rng.normal(size=problem.dimension))


def test_the_calls_for_a_callable_give_exactly_its_trials():
    common = {"params": {"start": "edge", "spread": (3, 4)}, "budget_multiplier": 2, "jobs": 1}
    cc.run(sampler, datasets="iris,ruspini", k="2-3", trials=2, restarts=False, **common)
    folder = cc.run(sampler, datasets="ruspini", k=5, instances=[4], restarts=False, **common)
    calls = [repeat.command for repeat in repeats(folder)]
    assert len(calls) == 2
    for call in calls:
        eval(call.replace("seed=", "jobs=1, seed="), {"coco_clustering": cc, "sampler": sampler})
    assert coco_files("repeated") == coco_files("exdata")


class Sampler:
    def __call__(self, problem, budget, rng):
        sampler(problem, budget, rng)


@pytest.mark.parametrize(
    ("solver", "made_as"),
    [
        (partial(sampler, spread=(5, 6)), "functools.partial(sampler, spread=(5, 6))"),
        (Sampler(), "an object of the class Sampler"),
        (lambda problem, budget, rng: sampler(problem, budget, rng), "a lambda"),
    ],
)
def test_a_callable_that_has_no_name_to_import_is_described(solver, made_as):
    folder = cc.run(solver, **TINY)
    (repeat,) = repeats(folder)
    assert f"First make solver as the run did. It was {made_as}," in repeat.remark
    call = repeat.command.replace("seed=", "jobs=1, seed=")
    eval(call, {"coco_clustering": cc, "solver": solver})
    assert coco_files("repeated") == coco_files("exdata") != {}


def test_the_commands_for_merged_seeds_can_run_one_after_the_other():
    folders = [cc.run("random-search", seed=seed, output=f"seed{seed}", **TINY) for seed in (1, 2)]
    for repeat in repeats(folders):
        cli(*shlex.split(repeat.command)[1:], "--no-report", "--jobs", 1)
    assert coco_files("repeated1") == coco_files("seed1") != coco_files("seed2")
    assert coco_files("repeated2") == coco_files("seed2")


def test_the_set_up_says_what_was_in_effect_for_a_solver_that_is_never_restarted():
    comparison = load(cc.run("scipy:direct", **TINY))
    found = facts(comparison, comparison.solvers[0])
    assert found["Restarts"] == "no" and "vol_tol=0" in found["Parameters"]


def test_a_released_folder_of_a_built_in_solver_has_a_command():
    (repeat,) = how_to_repeat(load([], "swap").loaded[0])
    assert repeat.command == (
        "coco-clustering run swap --datasets iris,ruspini,german_towns --k 2-10 --instances 1-15 "
        "--suite clustering --output repeated --budget-multiplier 10000 --seed 1"
    )


@posix_only
def test_a_program_in_another_folder_is_kept_or_is_said_not_to_be(monkeypatch):
    for folder in ("build", "work"):
        Path(folder).mkdir()
    program = Path("build/sol").resolve()
    program.write_text("#!/bin/sh\nhead -4 >/dev/null; echo eval 1 2 3 4; read f; echo done\n")
    program.chmod(0o755)
    monkeypatch.chdir("work")
    settings = TINY | {"trials": 1, "restarts": False, "keep_source": True}
    assert (
        cc.run("exec:../build/sol", **settings) / "source/sol"
    ).read_text() == program.read_text()
    with pytest.warns(cc.ClusteringWarning, match="does not keep the program"):
        folder = cc.run(f"exec:{program}", output="other", **settings)
    assert "source/" not in repeats(folder)[0].remark


WORDS = ["global", "lambda", "none", "True", "inf", "nan", "µ", "a b", "x.py:f", "[8]", "a=1,b", ""]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(WORDS) | st.text(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.lists(inner, max_size=3).map(tuple)
        | st.dictionaries(st.sampled_from(WORDS) | st.integers(), inner, max_size=2)
    ),
    max_leaves=5,
)


@given(
    st.dictionaries(st.sampled_from(["layers", "lambda", "F", "µ", "a-b"]), VALUES, max_size=3),
    st.sampled_from([None, "mine"]),
)
def test_a_printed_command_or_call_gives_the_very_same_parameters(values, name):
    Path("any.py").write_text("def solve(problem, budget, rng, **values):\n    pass\n")

    def planned(solver, params=None, name=None, **settings):
        scope = Scope("clustering", "ruspini", 2, 1, "exdata")
        (experiment,), _ = plan(solver, Settings.checked(), scope, params, name)
        return experiment.recipe

    first = planned("any.py:solve", {key: [value] for key, value in values.items()}, name)
    record = ExperimentRecord(1, None, 1, True, True, shown(first.parameters))
    choices = {"name": first.name} if name else {}
    words = shlex.split(record.invocation("any.py:solve", False, choices))
    by_command = planned(words[2], name=words[4] if name else None)
    call = record.invocation("'any.py:solve'", True, choices)
    by_call = eval(call, {"coco_clustering": SimpleNamespace(run=planned)})
    for again in (by_command, by_call):
        assert repr(again.parameters) == repr(dict(sorted(values.items())))
        assert again.name == first.name


def test_a_keyword_and_a_list_as_values_are_repeated():
    Path("net.py").write_text("def f(p, budget, rng, topology, layers):\n    p(layers * 2)\n")
    (folder,) = cc.run("net.py:f", params={"topology": "global", "layers": [[80, 40]]}, **TINY)
    cli(*shlex.split(repeats(folder)[0].command)[1:], "--no-report", "--jobs", 1)
    assert coco_files("repeated") == coco_files("exdata") != {}
