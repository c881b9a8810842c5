"""The two promises: a released program keeps working, and a released folder opens."""

import json
import runpy
import shutil
import sys
from importlib import import_module
from pathlib import Path

import pytest
from helpers import ROOT, coco_files, records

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


@pytest.fixture
def solvers(monkeypatch):
    shutil.copy(SAMPLES / "solvers.py.txt", "solvers.py")
    shutil.copytree(SAMPLES / "python", "exdata")
    monkeypatch.syspath_prepend(Path.cwd())
    yield import_module("solvers")
    del sys.modules["solvers"]


@pytest.mark.parametrize("name", ["function", "file"])
def test_a_released_folder_of_a_python_solver_resumes(solvers, name):
    solver = solvers.walk if name == "function" else "solvers.py:walk"
    assert len(records(f"exdata/{name}")) == 1
    resumed = cc.run(solver, name=name, trials=2, **LINE)
    assert coco_files(resumed) == coco_files(
        cc.run(solver, name=name, trials=2, output="a", **LINE)
    )
    assert len(records(resumed)) == 2


def test_a_released_folder_of_a_solver_that_adapts_resumes(solvers):
    assert len(records(cc.run(solvers.Adapting(1), trials=2, **LINE))) == 2
