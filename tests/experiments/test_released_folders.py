"""The folders of every release open, and resume if their trials replay."""

import re
import shutil
import sys
import warnings
from importlib import import_module
from pathlib import Path

import pytest
from helpers import ROOT, coco_files, records

import coco_clustering as cc

SAMPLES = ROOT / "tests/formats/1"
LINE = {"suite": SAMPLES / "suite/line.toml", "max_evaluations": 3, "jobs": 1}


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


def unpack(version):
    (archive,) = SAMPLES.parent.glob(f"*/python-{version}.tar.xz")
    shutil.unpack_archive(archive, ".")


def edit(name, old, new):
    Path(name).write_text(Path(name).read_text().replace(old, new))


@pytest.fixture
def resume(run, monkeypatch):
    """Runs a solver of the samples. "function" stands for the callable `walk`, imported afresh."""
    monkeypatch.syspath_prepend(Path.cwd())

    def forget():
        for module in ("mine", "helper"):
            sys.modules.pop(module, None)

    def resume(solver, name, **changes):
        forget()
        solver = import_module("mine").walk if solver == "function" else solver
        return run(solver, name=name, datasets=None, **LINE | changes)

    yield resume
    forget()


FORMS = [("0.2", "function", "function"), ("0.2", "mine.py:walk", "file")]
FORMS += [("0.3", "mine.py:walk", "file"), ("0.3", "mine:walk", "module")]
FORMS += [("0.4", "function", "function"), ("0.4", "mine.py:walk", "file")]
FORMS += [("0.5", "mine.py:walk", "file")]


@pytest.mark.parametrize(("version", "solver", "name"), FORMS)
def test_a_folder_resumes_and_then_merges_with_a_new_one(resume, version, solver, name):
    unpack(version)
    folder = resume(solver, name, trials=3)
    assert coco_files(folder) == coco_files(resume(solver, name, trials=3, output="fresh"))
    assert cc.load_results([folder, "fresh"]).solvers == [name]


@pytest.mark.filterwarnings("ignore:Since the trials in .* were made")  # other library versions
@pytest.mark.parametrize(("version", "solver", "name"), FORMS)
def test_an_edited_solver_is_refused_unless_the_user_vouches(resume, version, solver, name):
    unpack(version)
    edit("mine.py", "initial_solution +", "initial_solution -")
    with pytest.raises(cc.ClusteringError, match=r"(may have|has) changed") as refusal:
        resume(solver, name)
    vouching = re.search(r"--version (\w+)", str(refusal.value))[1]
    assert len(records(resume(solver, name, version=vouching))) == 3


def test_a_changed_environment_is_refused(resume, monkeypatch):
    unpack("0.3")
    monkeypatch.setenv("SIGMA", "2")
    with pytest.raises(cc.ClusteringError, match="does not give"):
        resume("mine.py:nested", "nested")
    monkeypatch.setenv("SIGMA", "1")
    assert len(records(resume("mine.py:nested", "nested"))) == 3


def test_a_solver_that_does_not_repeat_needs_the_users_word(resume):
    unpack("0.4")
    with pytest.raises(cc.ClusteringError, match=r"recorded no checksums.*--version \w{8}"):
        resume("mine:unseeded", "unseeded")


def test_a_version_and_a_built_in_solver_resume(resume):
    unpack("0.4")
    assert len(records(resume("random-search", "random-search"))) == 3
    with warnings.catch_warnings(action="ignore"):  # the libraries may be others than the sample's
        assert len(records(resume("mine.py:walk", "versioned", version=1))) == 3


@pytest.mark.parametrize("version", ["0.4", "0.5"])
def test_two_released_folders_merge_by_their_recorded_text_also_after_a_resume(resume, version):
    unpack(version)
    edit("mine.py", "UNUSED = 1", "")  # which was added after the sample of 0.5 had these folders
    assert cc.load_results(["exdata/file", "seed2"]).solvers == ["file"]
    resume("mine.py:walk", "file")
    assert cc.load_results(["exdata/file", "seed2"]).solvers == ["file"]


def test_released_batches_of_a_solver_that_seeds_itself_stay_one_solver(resume):
    unpack("0.5")
    assert len(cc.load_results("exdata/unseeded").trials()) == 4


@pytest.mark.parametrize(("version", "batches"), [("0.3", 3), ("0.4", 4), ("0.5", 4)])
def test_batches_open_resume_and_are_joined_by_new_ones(resume, version, batches, monkeypatch):
    """In the sample of 0.5, the second batch was resumed after a harmless edit."""
    unpack(version)
    trials = 2 * batches
    assert "are missing or have not ended: 3" in cc.load_results("exdata/array").notes[0]
    monkeypatch.setenv("SIGMA", "2")
    other = {"0.3": "nested", "0.4": "unseeded", "0.5": "walk"}[version]
    resume(f"mine.py:{other}", "array", trials=trials, batch=(3, batches))
    with pytest.raises(cc.ClusteringError, match=f"batch3of{batches} cannot be put with"):
        cc.load_results("exdata/array")
    monkeypatch.setenv("SIGMA", "1")
    resume("mine.py:walk", "array", trials=trials, batch=(3, batches), overwrite=True)
    assert cc.load_results("exdata/array").solvers == ["array"]
    for number in [batches, 1]:
        resume("mine.py:walk", "array", trials=trials, batch=(number, batches))
    results = cc.load_results("exdata/array")
    assert results.notes == [] and results.trials()["instance"].tolist() == [*range(1, trials + 1)]


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_folder_resumes_with_any_number_of_jobs(resume, jobs):
    unpack("0.4")
    for solver, name in [("function", "function"), ("mine.py:walk", "file")]:
        assert len(records(resume(solver, name, jobs=jobs, executor=None))) == 3
