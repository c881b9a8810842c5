"""Job arrays, and file systems as clusters have them."""

import threading
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest
from helpers import COMMAND, TINY, cli, posix_only, python, records, started, wait_for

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
    with pytest.raises(cc.ClusteringError, match=f"batch1of2 is a batch of a run with .*{message}"):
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
