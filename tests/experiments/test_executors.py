import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from multiprocessing import get_context
from pathlib import Path
from random import uniform

import psutil
import pytest
from helpers import (
    COMMAND,
    ROOT,
    TINY,
    cli,
    coco_files,
    contents,
    is_gone,
    posix_only,
    python,
    records,
    started,
    wait_for,
)
from numpy.random import rand

import coco_clustering as cc
from coco_clustering.experiments.workers import all_cores
from coco_clustering.processes import kill_descendants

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
def serial(tmp_path, monkeypatch, run):
    monkeypatch.setenv("MARKS", str(tmp_path))
    Path("mine.py").write_text(SOLVER)
    folder = run("mine.py:solve", output="serial", max_evaluations=None, **SETTINGS)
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


@pytest.mark.slow
def test_every_way_of_scheduling_gives_the_same_bytes(serial):
    with ThreadPoolExecutor(3) as threads, ProcessPoolExecutor(2, get_context("spawn")) as spawned:
        for i, way in enumerate(
            [{"jobs": 1}, {"jobs": 2}, {"executor": threads}, {"executor": spawned}]
        ):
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


@pytest.mark.parametrize(
    ("how", "k", "instance"),
    [
        pytest.param("kill", 4, 1, marks=pytest.mark.slow),
        pytest.param("kill", 4, 4, marks=pytest.mark.slow),
        ("kill", 3, 2),
        pytest.param("kill", 2, 4, marks=pytest.mark.slow),
        pytest.param("ctrl-c", 3, 3, marks=posix_only),
    ],
)
def test_a_stopped_run_keeps_its_trials_and_no_workers(serial, how, k, instance):
    held = hold(k, instance)
    with started(*COMMAND, *RUN, stderr=subprocess.PIPE, text=True, start_new_session=True) as run:
        holder(held)
        # A worker gets its next trial before its last one is written. So the held trial's start
        # does not show that the earlier ones are on disk.
        earlier = (4 - k) * 4 + instance - 1
        wait_for(lambda: len(records("exdata/solve")) >= earlier)
        workers = [child.pid for child in psutil.Process(run.pid).children(recursive=True)]
        if how == "kill":
            run.kill()
        else:
            os.killpg(run.pid, signal.SIGINT)  # as a terminal does
        wait_for(lambda: all(map(is_gone, workers)))
        said = run.communicate(timeout=60)[1]
    if how == "ctrl-c":
        assert run.returncode == 130 and "same command again" in said and "Traceback" not in said
        assert f"solve on Ruspini, k={k}, instance {instance}" in said
    assert "leaked" not in said
    kept = len(records("exdata/solve"))
    assert earlier <= kept < 12
    held.unlink()
    assert (f"kept, {12 - kept} to run" in cli(*RUN).stderr) == (kept > 0)
    assert contents("exdata/solve") == contents(serial)


@posix_only
@pytest.mark.slow
def test_a_segfault_fails_one_trial(serial):
    Path("crash").touch()
    assert "1 trial(s) of solve failed" in cli(*RUN, status=1).stderr
    (failed,) = (record for record in records("exdata/solve") if record.status == "failed")
    assert (failed.k, failed.instance) == (2, 2) and "SIGSEGV" in failed.error
    Path("crash").unlink()
    cli(*RUN)
    assert contents("exdata/solve") == contents(serial)


@contextmanager
def dask_cluster(workers, nanny="--no-nanny", env=None):
    """Gives the scheduler file, the scheduler's process, and the workers by their ids."""
    dask, file = [sys.executable, "-m", "dask"], Path("scheduler.json").resolve()
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    Path("node").mkdir()
    quiet = {"cwd": "node", "stderr": subprocess.DEVNULL, "env": {**os.environ, **(env or {})}}
    with ExitStack() as stack:

        def start(*arguments):
            process = stack.enter_context(started(*dask, *arguments, *local, **quiet))
            stack.callback(kill_descendants, process.pid)
            return process

        scheduler = start("scheduler", "--port", 0, "--scheduler-file", file)
        joining = ["worker", "--scheduler-file", file, "--nthreads", 1, nanny]
        processes = [start(*joining) for _ in range(workers)]
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        yield file, scheduler, {process.pid: process for process in processes}


@pytest.mark.slow
def test_a_dask_cluster_that_loses_a_worker(serial):
    with dask_cluster(2) as (file, _, workers):
        held = hold(3, 2)
        with started(*COMMAND, *RUN, "--scheduler", json.loads(file.read_text())["address"]) as run:
            victim = workers[psutil.Process(holder(held)).ppid()]
            Path("mine.py").unlink()  # the workers have only what was sent to them
            victim.kill()
            victim.wait()
            held.unlink()
            assert run.wait(120) == 0
    assert coco_files("exdata/solve") == coco_files(serial)


@posix_only
@pytest.mark.slow
def test_a_dask_cluster_outlives_a_crash_a_hang_and_ctrl_c_and_then_its_end_is_one_line(serial):
    def run_until_held():
        for mark in Path().glob("started-*"):
            mark.unlink()
        run = stack.enter_context(started(*COMMAND, *command, stderr=subprocess.PIPE, text=True))
        return run, holder(held)

    Path("crash").touch()
    held = hold(4, 2)
    with dask_cluster(1, "--nanny") as (file, scheduler, _), ExitStack() as stack:
        command = [*RUN, "--scheduler", file]
        run, child = run_until_held()
        run.send_signal(signal.SIGINT)
        said = run.communicate(timeout=60)[1]
        # Dask may start this trial before one that it was given earlier.
        assert "solve on Ruspini, k=4, instance 2;" in said.partition("It was waiting for ")[2]
        wait_for(lambda: is_gone(child))

        cli(*command, "--trial-timeout", 3, status=1)
        failed = {(r.k, r.instance): r.error for r in records("exdata/solve") if r.error}
        assert failed.keys() == {(4, 2), (2, 2)} and len(records("exdata/solve")) == 12
        assert "trial timeout" in failed[4, 2] and "SIGSEGV" in failed[2, 2]

        run, _ = run_until_held()
        scheduler.kill()
        resuming, error = run.communicate(timeout=120)[1].splitlines()
        assert "10 finished trials kept" in resuming and "no longer answers" in error


SLIPPING = """
from niapy.algorithms.other import RandomSearch
from niapy.problems import Problem
from niapy.task import Task

class Faulty(Problem):
    def _evaluate(self, x):
        self.problem(x)
        return 1 / (self.problem.evaluations % 5)

def solve(problem, budget, rng):
    faulty = Faulty(problem.dimension, problem.lower_bounds, problem.upper_bounds)
    faulty.problem = problem
    RandomSearch(seed=1).run(Task(faulty, max_evals=budget))
"""


def fails_as_in_this_process(**way):
    pytest.importorskip("niapy")
    Path("slipping.py").write_text(SLIPPING)
    with pytest.warns(cc.ClusteringWarning, match="3 trial.*ZeroDivisionError"):
        folder = cc.run("slipping.py:solve", name="slipping", **TINY | way)
    return [(record.status, record.evaluations) for record in records(folder)] == [
        ("failed", 5)
    ] * 3


def test_niapy_does_not_hide_a_solvers_exception_in_a_worker():
    assert fails_as_in_this_process()


def test_a_generator_that_was_imported_by_name_is_seeded_in_a_worker_too():
    def solve(problem, budget, rng):
        problem([uniform(4, 156) + rand() for _ in range(4)])

    here, away = (cc.run(solve, output=f"{jobs}", **TINY | {"jobs": jobs}) for jobs in (1, 2))
    assert coco_files(here) == coco_files(away)


@pytest.mark.slow
def test_a_dask_cluster_replays_and_hides_no_exception(tmp_path):
    shutil.unpack_archive(ROOT / "tests/formats/1/python-0.4.tar.xz", ".")
    line = {"suite": ROOT / "tests/formats/1/suite/line.toml", "max_evaluations": 3, "trials": 3}
    with dask_cluster(1, "--nanny") as (file, _, _):
        line["scheduler"] = str(file)
        assert len(records(cc.run("mine.py:walk", name="file", **line))) == 3
        cc.run("mine.py:unseeded", name="new", **line)
        with pytest.raises(cc.ClusteringError, match="--no-replay"):
            cc.run("mine.py:unseeded", name="new", **line)
        Path("helper.py").write_text("STEP = 0.75")
        with pytest.raises(cc.ClusteringError, match=r"helper\.py has changed"):
            cc.run("mine.py:walk", name="file", **line)
        assert fails_as_in_this_process(scheduler=str(file))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stand_in", "message"),
    [
        ("raise ImportError", "lacks coco-clustering"),
        ("__version__ = '0.0'", "has coco-clustering 0.0"),
    ],
)
def test_a_dask_cluster_with_other_software_is_refused(stand_in, message):
    Path("other").mkdir()
    Path("other/coco_clustering.py").write_text(stand_in)
    with (
        dask_cluster(1, env={"PYTHONPATH": str(Path("other").resolve())}) as (file, _, _),
        pytest.raises(cc.ClusteringError, match=f"The Dask worker tcp.* {message}"),
    ):
        cc.run("random-search", scheduler=str(file), **SETTINGS)
    assert records("exdata/random-search") == []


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


MISBEHAVING = """
import ctypes, os, threading, time

leak = []

def solve(problem, budget, rng, how):
    problem(problem.initial_solution)
    open(f"worker-{os.getpid()}", "w").close()
    if how == "hang" and problem.id_instance == 2:
        time.sleep(1000)
    if how == "hold_the_gil":
        ctypes.PyDLL("kernel32").Sleep(10**6) if os.name == "nt" else ctypes.PyDLL(None).sleep(1000)
    if how == "leave_a_thread":
        threading.Thread(target=time.sleep, args=[1000]).start()
    if how == "leak":
        leak.append(1)
        if len(leak) > 2:
            raise MemoryError
"""


def misbehave(how, *more):
    Path("mine.py").write_text(MISBEHAVING)
    flags = ["--datasets", "ruspini", "--k", "2", "--no-restarts", "--no-report", "--name", "a"]
    return ["run", f"mine.py:solve[how={how}]", *flags, *map(str, more)]


@pytest.mark.slow
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_timeout_fails_one_trial(jobs):
    said = cli(*misbehave("hang", "--trials", 4, "--jobs", jobs, "--trial-timeout", 1.5), status=1)
    assert "the trial timeout (Ruspini, k=2, instance 2)" in said.stderr
    assert [r.instance for r in records("exdata/a") if r.status == "complete"] == [1, 3, 4]


@posix_only
@pytest.mark.slow
def test_a_timeout_does_not_count_a_sleeping_machine(serial):
    held = hold(4, 1)
    with started(*COMMAND, *RUN, "--trial-timeout", 4, start_new_session=True) as run:
        holder(held)
        os.killpg(run.pid, signal.SIGSTOP)
        time.sleep(4.5)
        os.killpg(run.pid, signal.SIGCONT)
        time.sleep(0.5)  # in which the runner looks at its clock
        held.unlink()
        assert run.wait(60) == 0


def test_slurm_sets_the_number_of_jobs(monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 64)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "3")
    assert all_cores() == 3


@pytest.mark.slow
def test_a_leftover_thread_holds_nothing():
    cli(*misbehave("leave_a_thread", "--trials", 2))
    assert all(is_gone(int(mark.name[7:])) for mark in Path().glob("worker-*"))


def test_a_worker_that_ran_out_of_memory_is_replaced():
    cli(*misbehave("leak", "--trials", 7, "--jobs", 1), status=1)
    assert [r.instance for r in records("exdata/a") if r.status == "failed"] == [3, 6]


def test_a_worker_that_holds_the_gil_ends_with_its_parent():
    with started(*COMMAND, *misbehave("hold_the_gil", "--trials", 1)) as run:
        wait_for(lambda: list(Path().glob("worker-*")))
        children = [child.pid for child in psutil.Process(run.pid).children(recursive=True)]
        run.kill()
    wait_for(lambda: all(map(is_gone, children)))


@posix_only
def test_ctrl_c_while_the_workers_start_prints_no_traceback():
    command = [*COMMAND, *misbehave("hang", "--jobs", 2)]
    with started(*command, stderr=subprocess.PIPE, text=True, start_new_session=True) as run:
        wait_for(lambda: len(psutil.Process(run.pid).children()) >= 4)
        os.killpg(run.pid, signal.SIGINT)
        assert "Traceback" not in run.communicate(timeout=60)[1]
    assert run.returncode == 130


@pytest.mark.slow
def test_a_listener_that_never_answers():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        done = python(
            f"""
            import sys
            from coco_clustering.cli.main import main
            from coco_clustering.experiments import cluster
            cluster._PATIENCE = 0.5
            sys.argv += ["run", "kmeans", "--scheduler", "tcp://127.0.0.1:{silent.getsockname()[1]}"]
            main()
            """,
            status=2,
        )
    assert "Cannot reach a Dask scheduler" in done.stderr and not Path("exdata").exists()


@pytest.mark.slow
def test_a_cluster_without_workers_is_named_and_gets_the_solver_once():
    script = """
        import threading, warnings, numpy as np, coco_clustering as cc
        from distributed import LocalCluster
        from coco_clustering.experiments import executors
        executors._QUIET, ballast = 0.5, np.random.rand(250_000)

        def solve(problem, budget, rng):
            problem(problem.initial_solution + ballast[:4])

        def when_told(message, *rest):
            print(message)
            if "no workers" in str(message):
                tasks = cluster.scheduler.tasks.values()
                print("large tasks:", sum(len(dumps(task.run_spec)) > 1e6 for task in tasks))
                cluster.scale(1)

        from cloudpickle import dumps
        warnings.showwarning = when_told
        local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
        with LocalCluster(n_workers=0, processes=False, threads_per_worker=1, **local) as cluster:
            address = cluster.scheduler_address
            cc.run(solve, datasets="ruspini", k=2, trials=20, max_evaluations=2, scheduler=address)
    """
    assert "large tasks: 1\n" in python(script).stdout and len(records("exdata/solve")) == 20
