"""Job arrays, and file systems as clusters have them."""

import re
import shutil
import threading
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import COMMAND, TINY, cli, posix_only, python, read_csv, records, started, wait_for

import coco_clustering as cc

SOLVER = """
import os, time

def solve(problem, budget, rng):
    while problem.id_triple == (2, 6, 2) and os.path.exists("wait"):
        open("waiting", "w").close()
        time.sleep(0.01)
    problem.evaluate_many(rng.uniform(4, 156, (budget, problem.dimension)))
"""
SETTINGS = {"datasets": "ruspini", "k": "2-4", "budget_multiplier": 10, "jobs": 1}
# The solver runs in the batch's own process, which halves the processes to be started.
SCRIPT = f"""
import sys, coco_clustering as cc, mine
for number in sys.argv[1:]:
    cc.run(mine.solve, batch=(int(number), 20), **{SETTINGS})
"""


@pytest.mark.slow
def test_twenty_batches_with_one_killed_and_resumed_equal_an_unsplit_run():
    Path("mine.py").write_text(SOLVER)
    Path("tasks.py").write_text(SCRIPT)
    with ExitStack() as stack:

        def batches(*numbers):
            return stack.enter_context(started(COMMAND[0], "tasks.py", *numbers))

        Path("wait").touch()  # holds the shorter of the two trials of batch 17
        tasks = [batches(*range(1, 8)), batches(*range(8, 17)), batches(19, 20), batches(17)]
        wait_for(Path("waiting").exists)
        tasks.pop().kill()
        assert [task.wait(120) for task in tasks] == [0, 0, 0]
        notes = " ".join(cc.load_results("exdata").notes)
        assert "of its 20 batches, these are missing or have not ended: 17-18." in notes
        Path("wait").unlink()
        assert [task.wait(120) for task in (batches(17), batches(18))] == [0, 0]
    python(f"import coco_clustering as cc, mine; cc.run(mine.solve, output='one', **{SETTINGS})")
    split, unsplit = cc.load_results("exdata"), cc.load_results("one")
    assert split.solvers == ["solve"] and split.notes == [] and len(split.trials()) == 45
    for question in ("trials", "ert", "ecdf", "ranking", "fixed_budget", "convergence"):
        pd.testing.assert_frame_equal(getattr(split, question)(), getattr(unsplit, question)())


@pytest.mark.slow
def test_a_batch_on_the_command_line_writes_no_report():
    flags = ["--datasets", "ruspini", "--k", 2, "--instances", "1-2,9", "-b", 1, "--jobs", 1]
    said = cli("run", "random-search", *flags, "--batch", "1/2").stdout
    assert "coco-clustering report exdata" in said and not Path("ppdata").exists()
    assert [record.instance for record in records("exdata/random-search/batch1of2")] == [1, 9]
    assert "holds the batches" in cli("run", "random-search", *flags, status=2).stderr
    assert "as 3/20" in cli("run", "random-search", "--batch", "3", status=2).stderr


@pytest.mark.parametrize(
    ("other", "message"),
    [({"seed": 2}, r"seed 1 \(now 2\)"), ({"max_evaluations": 7}, r"\(now 7\)")],
)
def test_the_batches_of_a_run_share_its_seed_and_budget(other, message):
    cc.run("random-search", batch=(1, 2), **TINY)
    with pytest.raises(cc.ClusteringError, match=f"batch1of2 holds results with .*{message}"):
        cc.run("random-search", batch=(2, 2), **TINY | other)
    cc.run("random-search", batch=(2, 2), **TINY)
    assert cc.load_results("exdata").notes == []


def test_batches_beyond_the_trials_are_not_missed(capsys):
    for number in range(1, 6):
        cc.run("random-search", batch=(number, 5), **TINY)
    assert capsys.readouterr().err.count("more batches than trials") == 2
    assert cc.load_results("exdata").notes == []


def test_the_batches_of_a_solver_that_cannot_be_looked_into_merge():
    lock = threading.Lock()
    for number in (1, 2):
        cc.run(lambda p, b, rng: lock and p(p.initial_solution), batch=(number, 2), **TINY)
    assert cc.load_results("exdata").solvers == ["lambda"]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"batch": (0, 20)}, "at least 1"),
        ({"batch": (21, 20)}, "Count from 1 to 20"),
        ({"batch": "3/20"}, r"a pair such as \(3, 20\)"),
        ({"instances": "1-3,2"}, "none twice"),
        ({"instances": "1-5", "trials": 2}, "not both"),
    ],
)
def test_a_mistake_is_refused(keywords, message):
    with pytest.raises(cc.ClusteringError, match=message):
        cc.run("random-search", **keywords)


@posix_only
@pytest.mark.slow
def test_a_large_sweep_needs_few_open_files():
    python(
        f"""
        import resource, coco_clustering as cc
        resource.setrlimit(resource.RLIMIT_NOFILE, (70, 70))
        solver = lambda problem, budget, rng, x: problem([x, 50, 70, 120])
        settings = {TINY | {"trials": 1, "max_evaluations": 1}}
        assert len(cc.run(solver, params={{"x": range(80)}}, **settings)) == 80
        """
    )
    assert len(list(Path("exdata").glob("*/*.info"))) == 80


def write_solver(x, unused=0):
    Path("mine.py").write_text(
        f"""
def solve(problem, budget, rng):
    unused = {unused}
    if budget == 40:
        open("played", "a").write("x")
    x = float(open("x").read()) if "{x}" == "in a file" else float("{x}")
    problem([x] * problem.dimension)
"""
    )


@pytest.fixture
def batch(run):
    return lambda number, batches, solver="random-search", **changes: run(
        solver, batch=(number, batches), **changes
    )


def lacking():
    return [note for note in cc.load_results("exdata").notes if "missing" in note]


def test_a_batch_of_an_edited_solver_is_refused_unless_the_user_vouches(batch):
    write_solver(50)
    batch(1, 2, "mine.py:solve")
    write_solver(60)
    with pytest.raises(cc.ClusteringError, match=r"batch1of2 .* \(changed: mine.py") as refusal:
        batch(2, 2, "mine.py:solve")
    batch(2, 2, "mine.py:solve", version=re.search(r"version='(\w+)'", str(refusal.value))[1])
    assert cc.load_results("exdata").solvers == ["solve"] and not lacking()


def test_batches_that_began_at_once_are_shown_apart(batch):
    for number, x in enumerate([50, 60, 50], start=1):
        write_solver(x)
        folder = batch(number, 3, "mine.py:solve", output=f"node{number}")
        shutil.copytree(folder, Path("exdata/solve", folder.name))
    results = cc.load_results("exdata")
    assert results.solvers == ["solve (batch1of3 and 1 more)", "solve (batch2of3)"]
    assert "were not made by one solver" in results.notes[0]
    assert not any("To merge them" in note for note in results.notes)


def test_a_new_batch_replays_one_trial_and_sees_a_changed_file(batch):
    write_solver("in a file")
    Path("x").write_text("50")
    for number in (1, 2):
        batch(number, 3, "mine.py:solve", trials=9)
    assert len(Path("played").read_text()) == 3 + 1 + 3
    Path("x").write_text("60")
    with pytest.raises(cc.ClusteringError, match="batch1of3 holds results that this") as refusal:
        batch(3, 3, "mine.py:solve", trials=9)
    assert "--overwrite" not in str(refusal.value) and not Path("exdata/solve/batch3of3").exists()


def test_a_batch_keeps_the_arrays_identity_after_a_harmless_edit(batch):
    write_solver(50)
    for number in (1, 2):
        batch(number, 3, "mine.py:solve")
    write_solver(50, unused=1)
    with pytest.raises(cc.ClusteringError, match="first run that batch again"):
        batch(3, 3, "mine.py:solve")
    for number in (2, 3):
        batch(number, 3, "mine.py:solve")
    write_solver(50, unused=2)
    batch(3, 3, "mine.py:solve")
    assert cc.load_results("exdata").solvers == ["solve"] and not lacking()


def test_batches_are_compared_on_the_files_that_both_have_loaded(batch):
    Path("rare.py").write_text("X = 50")
    Path("mine.py").write_text(
        "def solve(problem, budget, rng):\n"
        "    problem([__import__('rare').X if problem.id_instance == 2 else 40] * 4)"
    )
    for number in (1, 2):
        batch(number, 3, "mine.py:solve")
    assert cc.load_results("exdata").solvers == ["solve"]
    Path("rare.py").write_text("X = 60")
    with pytest.raises(cc.ClusteringError, match=r"batch2of3 .*changed: rare\.py"):
        batch(3, 3, "mine.py:solve")


def test_batches_with_different_k(batch):
    batch(1, 2, k="2-3", trials=4)
    batch(2, 2, k="3-4", trials=4)
    (note,) = lacking()
    assert "not all given the same command" in note
    assert "Ruspini k=2 (instances 2,4); Ruspini k=4 (instances 1,3)" in note


def test_other_instances_in_only_some_batches(batch):
    for number in (1, 2, 3):
        batch(number, 3)
    for number in (1, 2):
        batch(number, 3, instances="4-6")
    (note,) = lacking()
    assert "have not ended: 3." in note and "Ruspini k=2 (instance 6)" in note
    with pytest.warns(cc.ClusteringWarning):
        cc.report("exdata")
    assert read_csv("ppdata/tables/provenance.csv")[0]["Missing"] == "1"
    batch(3, 3, instances="4-6")
    assert not lacking()


@pytest.mark.parametrize(("batches", "trials"), [(3, 7), (2, 6), (3, 2)])
def test_a_killed_batch_is_made_good_by_another_job_array(batch, batches, trials):
    def solve(problem, budget, rng):
        if Path("kill").exists() and problem.k == 2:
            raise KeyboardInterrupt
        problem(problem.initial_solution + rng.random(problem.dimension))

    settings = {"solver": solve, "k": "2-3", "executor": None}
    batch(1, 3, trials=6, **settings)
    Path("kill").touch()
    with pytest.raises(KeyboardInterrupt):
        batch(2, 3, trials=6, **settings)
    Path("kill").unlink()
    assert "have not ended: 2-3." in lacking()[0]
    for number in range(1, batches + 1):
        batch(number, batches, trials=trials, **settings)
    assert not lacking()


def test_another_number_of_batches_of_a_solver_that_seeds_itself(batch):
    def unseeded(problem, budget, rng):
        problem(problem.initial_solution + np.random.default_rng().random(problem.dimension))

    for number, batches in [(1, 2), (2, 2), (1, 3), (2, 3), (3, 3)]:
        batch(number, batches, unseeded, version=1)
    results = cc.load_results("exdata")
    assert results.solvers == ["unseeded"] and not lacking()
    assert "gave two outcomes for one seed and instance" in results.notes[0]
