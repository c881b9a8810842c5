"""A result folder holds no absolute path, no line of source and no text from the environment."""

import re
import shlex
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest
from helpers import ROOT, TINY, contents, posix_only

import coco_clustering as cc
from coco_clustering.logs.layout import Manifest

SOURCE = """
import os, helper
def solve(problem, budget, rng, data, key=os.environ["KEY"], sigma=0.5, loud=False, limit=None):
    problem(problem.initial_solution)
    if problem.id_instance == 2:
        open(data)  # MARKER
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A folder outside the working one, with a marker and a space in its name."""
    (home := tmp_path / "MARKER of mine").mkdir()
    Path("work").mkdir()
    monkeypatch.chdir("work")
    monkeypatch.setenv("KEY", "MARKER")
    return home


def record_of(folder):
    for name, content in contents(folder.parent).items():
        assert b"MARKER" not in content and "MARKER" not in name, name
    return Manifest.read(folder).experiment


def test_a_file_with_its_parameters_defaults_and_failure(run, home, capsys):
    (home / "mine.py").write_text(SOURCE)
    (home / "helper.py").write_text("")
    for file in (ROOT / "tests/formats/1/suite").iterdir():
        (home / file.name).write_bytes(file.read_bytes())
    elsewhere = {"suite": home / "line.toml", "datasets": None, "output": home / "results"}
    with pytest.warns(cc.ClusteringWarning, match="1 trial"):
        folder = run(f"{home}/mine.py:solve", params={"data": f"{home}/a.csv"}, **elsewhere)
    record = record_of(folder)
    assert record.solver_text == "mine.py:solve" and list(record.parameters) == ["data"]
    assert re.fullmatch(r"'a\.csv@[0-9a-f]{6}'", record.parameters["data"])
    assert record.defaults == {"sigma": "0.5", "loud": "False", "limit": "None"}
    assert {"mine.py", "helper.py"} <= set(record.checksums)
    said = capsys.readouterr().err
    assert "open(data)  # MARKER" in said and str(home / "mine.py") in said


def test_only_the_first_failure_of_a_solver_is_printed(capsys):
    with pytest.warns(cc.ClusteringWarning, match="3 trial"):
        cc.run(lambda problem, budget, rng: 1 / 0, **TINY)
    assert capsys.readouterr().err.count("Traceback") == 1


def test_paths_that_are_recorded_alike_still_tell_solvers_apart(home):
    def solve(problem, budget, rng, data):
        problem(problem.initial_solution)

    for seed in (1, 2):
        params = {"data": f"{home}/{seed}/a.csv"}
        cc.run(solve, params=params, seed=seed, output=f"seed{seed}", **TINY)
    assert len(cc.load_results(["seed1", "seed2"]).solvers) == 2


@posix_only
def test_a_command(run, home):
    (home / "a.py").write_text("[input() for _ in range(4)]; print('eval 1 2 3 4\\ndone')")
    command = shlex.join([sys.executable, f"{home}/a.py", f"--log={home}/log"])
    record = record_of(run(f"exec:{command}", trials=1, restarts=False))
    assert record.solver_text == f"exec:{Path(sys.executable).name} a.py --log=log"


@dataclass
class Configured:
    key: str
    sigma: float = 0.5

    def __call__(self, problem, budget, rng, token=None, size=1):
        problem(problem.initial_solution)


def test_an_object_and_bound_values(home):
    record = record_of(cc.run(partial(Configured("MARKER"), token=str(home), size=8), **TINY))
    assert record.made_as == (
        "functools.partial(an object of the class Configured (sigma=0.5), token=…, size=8)"
    )
