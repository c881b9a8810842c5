import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path

import psutil
import pytest
from helpers import COMMAND, cli, coco_files, contents, is_gone, posix_only, records, wait_for

import coco_clustering as cc

SOLVER = """
import ctypes, os, time
import numpy as np

def solve(problem, budget, rng):
    marks = os.environ["MARKS"]
    open(f"{marks}/started-{problem.id}-{os.getpid()}", "w").close()
    if os.path.exists(f"{marks}/crash") and problem.id_triple == (2, 4, 2):
        ctypes.string_at(0)
    while os.path.exists(f"{marks}/wait-{problem.id}"):
        time.sleep(0.01)
    problem.evaluate_many(np.random.uniform(4, 80, (budget, problem.dimension)) + rng.random())
"""
SETTINGS = {"datasets": "ruspini", "k": "2-4", "trials": 4, "budget_multiplier": 50}
RUN = ["run", "mine.py:solve", "--datasets", "ruspini", "--k", "2-4", "--trials", "4", "-b", "50"]
RUN += ["--no-report", "--jobs", "2"]


@pytest.fixture
def serial(tmp_path, monkeypatch):
    monkeypatch.setenv("MARKS", str(tmp_path))
    Path("mine.py").write_text(SOLVER)
    folder = cc.run("mine.py:solve", output="serial", jobs=1, **SETTINGS)
    for mark in Path().glob("started-*"):
        mark.unlink()
    return folder


def hold(k, instance):
    """Make one trial wait; returns the file whose removal lets it go on."""
    (path := Path(f"wait-clustering_f002_i{instance:02}_d{2 * k:02}")).touch()
    return path


def holder(path):
    pattern = path.name.replace("wait", "started") + "-*"
    wait_for(lambda: list(Path().glob(pattern)))
    return int(next(Path().glob(pattern)).name.rpartition("-")[2])


def test_every_way_of_scheduling_gives_the_same_bytes(serial):
    with ThreadPoolExecutor(3) as threads, ProcessPoolExecutor(2, get_context("spawn")) as spawned:
        for i, way in enumerate([{"jobs": 2}, {"executor": threads}, {"executor": spawned}]):
            folder = cc.run("mine.py:solve", output=f"way{i}", **SETTINGS, **way)
            assert contents(folder) == contents(serial)


def test_the_longest_trials_start_first():
    order = []
    cc.run(
        lambda p, b, rng: order.append(p.k) or p([0] * p.dimension),
        restarts=False,
        jobs=1,
        **SETTINGS,
    )
    assert order == [4] * 4 + [3] * 4 + [2] * 4


@posix_only
@pytest.mark.parametrize(
    ("how", "k", "instance"),
    [("kill", 4, 1), ("kill", 4, 4), ("kill", 3, 2), ("kill", 2, 4), ("ctrl-c", 3, 3)],
)
def test_a_stopped_run_keeps_its_trials_and_no_workers(serial, how, k, instance):
    held = hold(k, instance)
    with subprocess.Popen(
        [*COMMAND, *RUN], stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as run:
        holder(held)
        workers = [child.pid for child in psutil.Process(run.pid).children(recursive=True)]
        if how == "kill":
            run.kill()
        else:
            os.killpg(run.pid, signal.SIGINT)  # as a terminal does
        wait_for(lambda: all(map(is_gone, workers)))
        said = run.stderr.read()
    if how == "ctrl-c":
        assert run.returncode == 130 and "same command again" in said and "Traceback" not in said
    kept = len(records("exdata/solve"))
    assert (4 - k) * 4 + instance - 3 <= kept < 12
    for mark in [held, *Path().glob("started-*")]:
        mark.unlink()
    cli(*RUN)
    assert len(list(Path().glob("started-*"))) == 12 - kept
    assert contents("exdata/solve") == contents(serial)


@posix_only
def test_a_segfault_fails_one_trial(serial):
    Path("crash").touch()
    assert "1 trial(s) of solve failed" in cli(*RUN, status=1).stderr
    (failed,) = (record for record in records("exdata/solve") if record.status == "failed")
    assert (failed.k, failed.instance) == (2, 2) and "SIGSEGV" in failed.error
    Path("crash").unlink()
    cli(*RUN)
    assert contents("exdata/solve") == contents(serial)


def test_a_dask_cluster_that_loses_a_worker(serial, tmp_path):
    def start(*arguments, **keywords):
        process = stack.enter_context(subprocess.Popen(list(map(str, arguments)), **keywords))
        stack.callback(process.kill)
        return process

    dask, file = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    quiet = {"cwd": tmp_path / "node", "stderr": subprocess.DEVNULL}
    quiet["cwd"].mkdir()
    with ExitStack() as stack:
        start(*dask, "scheduler", *local, "--port", 0, "--scheduler-file", file, **quiet)
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        joining = [*dask, "worker", address, *local, "--nthreads", 1, "--no-nanny"]
        workers = {worker.pid: worker for worker in (start(*joining, **quiet) for _ in range(2))}
        held = hold(3, 2)
        run = start(*COMMAND, *RUN, "--scheduler", address)
        victim = workers[holder(held)]
        Path("mine.py").unlink()  # the workers have only what was sent to them
        victim.kill()
        victim.wait()
        held.unlink()
        assert run.wait(120) == 0
    assert coco_files("exdata/solve") == coco_files(serial)


MEETING = """
import atexit, os, time
from pathlib import Path

def meet(occasion):
    Path(f"{occasion}-{os.getpid()}").touch()
    for _ in range(3000):
        if len(list(Path().glob(f"{occasion}-*"))) == 2:
            return Path(f"met-{occasion}-{os.getpid()}").touch()
        time.sleep(0.01)

def solve(problem, budget, rng):
    meet("trial")
    atexit.register(meet, "exit")
    problem(problem.initial_solution)
"""


def test_workers_end_together_and_in_good_order_before_the_run_returns():
    Path("mine.py").write_text(MEETING)
    cc.run("mine.py:solve", datasets="ruspini", k=2, trials=2, restarts=False, jobs=2)
    workers = [int(path.name.rpartition("-")[2]) for path in Path().glob("met-exit-*")]
    assert len(workers) == 2 and all(map(is_gone, workers))
