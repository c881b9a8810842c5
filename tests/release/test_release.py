"""The two promises: a released program keeps working, and a released folder opens."""

import json
import runpy
import shutil
import sys
from importlib import import_module
from pathlib import Path

import pytest
from helpers import ROOT, cli, coco_files, records

import coco_clustering as cc

HERE, SAMPLES = Path(__file__).parent, ROOT / "tests/formats/1"
PARTS = runpy.run_path(str(HERE / "surface.py"))["PARTS"]
LINE = {"suite": SAMPLES / "suite/line.toml", "max_evaluations": 3, "jobs": 1}


def lost(released, now, path=""):
    if not isinstance(released, dict) or not isinstance(now, dict):
        return [] if released == now else [f"{path}: {released} became {now}"]
    return [line for key in released for line in lost(released[key], now.get(key), f"{path} {key}")]


@pytest.mark.filterwarnings("ignore::coco_clustering.ClusteringWarning")
@pytest.mark.parametrize("part", PARTS)
def test_nothing_released_is_lost(part):
    now = PARTS[part]()
    for release in HERE.glob("*.json"):
        assert lost(json.loads(release.read_text()).get(part, {}), now) == []


# The samples were made with certain versions of Python and the libraries.
other_versions = pytest.mark.filterwarnings("ignore:The trials in .* were made with")


@pytest.fixture
def solvers(monkeypatch):
    shutil.copy(SAMPLES / "solvers.py.txt", "solvers.py")
    shutil.copytree(SAMPLES / "python", "exdata")
    monkeypatch.syspath_prepend(Path.cwd())
    yield import_module("solvers")
    del sys.modules["solvers"]


@other_versions
@pytest.mark.parametrize("name", ["function", "file"])
def test_a_released_folder_of_a_python_solver_resumes(solvers, name):
    solver = solvers.walk if name == "function" else "solvers.py:walk"
    assert len(records(f"exdata/{name}")) == 1
    resumed = cc.run(solver, name=name, trials=2, **LINE)
    assert coco_files(resumed) == coco_files(
        cc.run(solver, name=name, trials=2, output="a", **LINE)
    )
    assert len(records(resumed)) == 2


@other_versions
def test_a_released_folder_of_a_solver_that_adapts_resumes(solvers):
    assert len(records(cc.run(solvers.Adapting(1), trials=2, **LINE))) == 2


@pytest.fixture(params=["function", "file"])
def of_0_2(request, monkeypatch):
    """Runs the solver of a folder that version 0.2 made, with these changes to its settings."""
    shutil.unpack_archive(SAMPLES / "python-0.2.tar.xz", ".")
    monkeypatch.syspath_prepend(Path.cwd())

    def run(**changes):
        for module in ("mine", "helper"):
            sys.modules.pop(module, None)
        solver = "mine.py:walk" if request.param == "file" else import_module("mine").walk
        return cc.run(solver, name=request.param, **LINE | changes)

    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield run
    for module in ("mine", "helper"):
        sys.modules.pop(module, None)


@other_versions
def test_a_folder_of_0_2_merges_with_a_new_one_and_resumes(of_0_2):
    new = of_0_2(trials=1, seed=2, output="new")
    assert cc.load_results([Path("exdata", new.name), new]).solvers == [new.name]
    assert len(records(of_0_2(trials=2))) == 2
    Path("mine.py").write_text(Path("mine.py").read_text().replace("A step", "One step"))
    assert len(records(of_0_2(trials=3))) == 3


def test_an_edited_default_is_another_solver_than_that_of_0_2(of_0_2):
    Path("mine.py").write_text(Path("mine.py").read_text().replace("pull=0.25", "pull=0.5"))
    with pytest.raises(ValueError, match="changed: code, defaults"):
        of_0_2(trials=2)
    new = of_0_2(trials=1, seed=2, output="new")
    assert len(cc.load_results([Path("exdata", new.name), new]).solvers) == 2


@pytest.fixture
def of_0_3():
    """Runs a solver of the folders that version 0.3 made. Returns what it prints as notes."""
    shutil.unpack_archive(SAMPLES / "python-0.3.tar.xz", ".")

    def run(solver, *flags, sigma="1", status=0):
        flags = [*flags, "--suite", LINE["suite"], "--max-evaluations", 3, "--no-report"]
        env = {"SIGMA": sigma, "PYTHONDONTWRITEBYTECODE": "1"}
        return cli("run", solver, *flags, "--jobs", 1, env=env, status=status).stderr

    return run


@pytest.mark.parametrize(("solver", "name"), [("mine.py:walk", "file"), ("mine:walk", "module")])
def test_a_folder_of_0_3_with_a_module_without_init_resumes_and_then_sees_it(of_0_3, solver, name):
    of_0_3(solver, "--name", name, "--trials", 1, "--seed", 2, "--output", "new")
    assert cc.load_results([Path("exdata", name), "new"]).solvers == [name]
    assert "1 finished trial kept" in of_0_3(solver, "--name", name, "--trials", 2)
    Path("utils/ops.py").write_text(Path("utils/ops.py").read_text().replace("0.5", "0.75"))
    assert "changed: module utils" in of_0_3(solver, "--name", name, "--trials", 3, status=2)


def test_a_folder_of_0_3_with_a_nested_environment_resumes_and_then_sees_it(of_0_3):
    assert "1 finished trial kept" in of_0_3("mine.py:nested", "--trials", 2)
    assert "environment" in of_0_3("mine.py:nested", "--trials", 3, sigma="2", status=2)


def test_the_batches_of_0_3_open_resume_and_are_joined_by_new_ones(of_0_3):
    flags = ["--name", "array", "--trials", 6, "--batch"]
    assert (
        "of its 3 batches, these are missing or have not ended: 3."
        in cc.load_results("exdata/array").notes[0]
    )
    assert "2 finished trials kept, 0 to run" in of_0_3("mine.py:walk", *flags, "1/3")
    assert "changed: " in of_0_3("mine.py:nested", *flags, "3/3", status=2)
    of_0_3("mine.py:walk", *flags, "3/3")
    results = cc.load_results("exdata/array")
    assert results.notes == [] and results.trials()["instance"].tolist() == [1, 2, 3, 4, 5, 6]
