"""Job arrays, and file systems as clusters have them."""

import re
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import pytest
from helpers import COMMAND, TINY, cli, posix_only, python, read_csv, records, started, wait_for

import coco_clustering as cc
from coco_clustering.logs.layout import Manifest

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


def test_an_array_whose_batches_have_other_budgets_is_left_out_until_it_is_overwritten():
    cc.run("random-search", batch=(1, 2), **TINY)
    cc.run("random-search", batch=(2, 2), **TINY | {"max_evaluations": 7})
    with pytest.raises(cc.ClusteringError, match=r"differ in their max evaluations \(40 and 7\)"):
        cc.load_results("exdata")
    for number in (1, 2):
        cc.run("random-search", batch=(number, 2), overwrite=True, **TINY)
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
        ({"instances": range(1, 10**11)}, "more than 100,000 numbers"),
        ({"k": range(1, 10**11)}, "more than 100,000 numbers"),
        ({"params": {"x": range(10**11)}}, "more than 1,000 combinations"),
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


def test_batches_that_differ_are_left_out_and_the_other_solvers_are_reported(batch, run):
    write_solver("in a file")
    for number, x in enumerate(["50", "60", "50"], start=1):
        Path("x").write_text(x)
        batch(number, 3, "mine.py:solve")
    run("random-search")
    results = cc.load_results("exdata")
    assert results.solvers == ["random-search"]
    (note,) = results.notes
    assert "batch2of3 cannot be put with batch1of3 and batch3of3" in note
    assert re.search("outcome of their trial on ruspini, k=2.*--no-replay.*--overwrite", note)
    for number in (1, 2, 3):
        batch(number, 3, "mine.py:solve", overwrite=True)
    assert cc.load_results("exdata").solvers == ["random-search", "solve"]


def test_the_common_trial_is_the_first_on_the_middle_problem_and_is_no_result(batch):
    played = []

    def solve(problem, budget, rng):
        played.append((problem.k, problem.id_instance))
        problem.evaluate_many([problem.initial_solution] * budget)

    array = {"k": "2-4", "instances": "5-6", "trials": 2}
    folder = batch(2, 6, solve, **array)
    assert played == [(3, 5), (2, 6)] and len(records(folder)) == 1
    for word in ({"version": 1}, {"replay": False}):
        played.clear()
        batch(2, 6, solve, output=next(iter(word)), **array, **word)
        assert played == [(2, 6)]


def test_a_common_trial_that_fails_shows_nothing(batch):
    def solve(problem, budget, rng):
        problem(problem.initial_solution)
        assert problem.id_instance > 1

    for number in (2, 3):
        with pytest.warns(cc.ClusteringWarning, match="that all batches share failed"):
            batch(number, 3, solve)
    with pytest.raises(cc.ClusteringError, match=r"share no complete trial.*has failed"):
        cc.load_results("exdata")


def test_an_edit_between_two_batches_needs_a_replay_or_the_users_word(batch):
    write_solver(50)
    folder = batch(1, 3, "mine.py:solve")
    write_solver(50, unused=1)
    batch(2, 3, "mine.py:solve", version=Manifest.read(folder).experiment.version_to_vouch)
    assert cc.load_results("exdata").solvers == ["solve"]
    batch(3, 3, "mine.py:solve")
    with pytest.raises(cc.ClusteringError, match=r"batch1of3 and batch3of3 differ in mine\.py"):
        cc.load_results("exdata")
    batch(1, 3, "mine.py:solve")
    assert cc.load_results("exdata").solvers == ["solve"] and not lacking()


def test_a_callables_own_checksum_does_not_part_its_batches(batch):
    for number in (1, 2):
        kind = TypeVar("kind")  # which pickles with a random id

        def solve(problem, budget, rng, kind=kind):
            problem(problem.initial_solution)

        batch(number, 2, solve)
    one, other = (Manifest.read(path).experiment for path in Path("exdata/solve").iterdir())
    assert one.checksums != other.checksums and cc.load_results("exdata").solvers == ["solve"]


def test_no_replay_joins_the_batches_of_a_solver_that_seeds_itself_and_repeats_no_trial(batch):
    write_solver(50)
    edit = Path("mine.py").read_text().replace("[x]", "[x + random.SystemRandom().random()]")
    Path("mine.py").write_text(f"import random\n{edit}")
    for number in (1, 2):
        batch(number, 2, "mine.py:solve")
    with pytest.raises(cc.ClusteringError, match="is left out"):
        cc.load_results("exdata")
    Path("played").unlink()
    for number in (1, 2):
        batch(number, 2, "mine.py:solve", replay=False)
    assert len(cc.load_results("exdata").trials()) == 3 and not Path("played").exists()


@pytest.mark.filterwarnings("ignore::coco_clustering.ClusteringWarning")  # the notes of a report
def test_plain_folders_are_one_solver_only_by_a_shared_trial_or_a_word(run):
    write_solver(50)
    for output, instances in [("a", "1-2"), ("b", "3-4"), ("c", "2-3")]:
        run("mine.py:solve", output=output, instances=instances, trials=2)
    apart = cc.load_results(["a", "b"])
    assert "--label 'solve (a)=solve' --label 'solve (b)=solve'" in " ".join(apart.notes)
    assert len(apart.relabel(dict.fromkeys(apart.solvers, "solve")).trials()) == 4
    chained = cc.load_results(["a", "b", "c"])
    assert chained.solvers == ["solve"] and len(chained.trials()) == 4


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
    batch(2, 2, "mine.py:solve")  # of another array, so it is shown apart
    assert len(cc.load_results("exdata").solvers) == 2


def test_arrays_of_two_sizes_that_share_no_trial_are_apart_until_they_get_one_label(batch):
    write_solver(50)
    for k, batches in [(2, 2), (3, 3)]:
        for number in range(1, batches + 1):
            batch(number, batches, "mine.py:solve", k=k)
    results = cc.load_results("exdata")
    assert len(results.solvers) == 2
    assert results.relabel(dict.fromkeys(results.solvers, "solve")).solvers == ["solve"]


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
