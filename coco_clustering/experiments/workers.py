"""Trials in worker processes. Each has one trial at a time, so a crash or a hang fails no other."""

import math
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import wait
from typing import Any

from coco_clustering.experiments.executors import Outcomes
from coco_clustering.experiments.settings import Task
from coco_clustering.experiments.trial import lost_trial, run_trial
from coco_clustering.logs.records import Trial
from coco_clustering.processes import (
    Family,
    Stopwatch,
    end_in_spite_of_threads,
    guard,
    kill_descendants,
)

Preparation = Callable[[], None] | None  # what a new worker does first

_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "BLIS")}
_FAREWELL = 30.0  # seconds that the workers get for their own tidying up


def all_cores() -> int:
    from loky import cpu_count

    # SLURM need not confine a task to the cores that it was given.
    granted = os.getenv("SLURM_CPUS_PER_TASK", "")
    cores = int(cpu_count())
    return min(cores, max(1, int(granted))) if granted.isdecimal() else cores


def in_workers(
    tasks: Iterator[Task],
    jobs: int,
    timeout: float | None,
    prepare: Preparation,
    on_start: Callable[[Task], None],
) -> Outcomes:
    workers = [_Worker(prepare) for _ in range(jobs)]
    watch, guarding = None, ExitStack()
    try:
        outcomes: list[tuple[Task, Trial]] = []
        while True:
            for worker in workers:  # before the outcomes are written, so that no worker waits
                task = next(tasks, None) if worker.task is None else None
                if task is not None:
                    watch = watch or guarding.enter_context(_guarded())
                    worker.take(task, timeout, watch)
                    on_start(task)
            for worker in workers:
                worker.send()
            yield from outcomes
            busy = [worker for worker in workers if worker.task is not None]
            if not busy:
                break
            wait([worker.pipe for worker in busy], 0.2)
            outcomes = list(filter(None, [worker.outcome() for worker in busy]))
        _dismiss(workers)
    finally:
        for worker in workers:
            worker.kill()
        guarding.close()


class Sandbox:
    """One worker, for a caller that waits for each trial."""

    def __init__(self) -> None:
        self._worker, self._guarding = _Worker(None), ExitStack()
        self._watch = self._guarding.enter_context(_guarded())

    def run(self, task: Task, timeout: float | None, is_wanted: Callable[[], bool]) -> Trial:
        self._worker.take(task, timeout, self._watch)
        self._worker.send()
        while is_wanted():
            wait([self._worker.pipe], 0.2)
            outcome = self._worker.outcome()
            if outcome is not None:
                return outcome[1]
        self._worker.kill()
        return lost_trial(task.recipe, task.spec, task.instance, "The run was stopped.")

    def close(self) -> None:
        _dismiss([self._worker])
        self._worker.kill()
        self._guarding.close()


@contextmanager
def _guarded() -> Iterator[Callable[[int], None]]:
    """Gives a function that makes a process, by its id, end when this one does."""
    if sys.platform == "win32":  # where a guardian cannot finish starting once its parent has gone
        families = []
        yield lambda pid: families.append(Family(pid))
    else:
        guardian, news = _start(guard, os.getpid())
        with news:
            try:
                yield news.send
            finally:
                _kill(guardian)


class _Worker:
    """A place for a process, which is started when there is work and replaced when it is unfit."""

    def __init__(self, prepare: Preparation) -> None:
        self.task: Task | None = None
        self.process: Any = None
        self.pipe: Any = None
        self._prepare, self._timeout, self._unsent = prepare, math.inf, False
        self._running: Stopwatch | None = None  # from the end of the solver's imports

    def take(self, task: Task, timeout: float | None, watch: Callable[[int], None]) -> None:
        if self.process is None or not self.process.is_alive():
            self.kill()
            self.process, self.pipe = _start(_work, self._prepare)
            watch(self.process.pid)
        self.task, self._timeout = task, timeout or math.inf
        self._running, self._unsent = None, True

    def send(self) -> None:
        """Apart from `take`, since a large task waits until its worker has started."""
        if self._unsent and self.task is not None:
            self._unsent = False
            with suppress(OSError):  # if it has gone, `outcome` says how
                self.pipe.send(self.task)

    def outcome(self) -> tuple[Task, Trial] | None:
        task = self.task
        assert task is not None
        try:
            alive = self.process.is_alive()
            while self.pipe.poll():
                trial = self.pipe.recv()  # None says that the trial begins
                if trial is not None:
                    self.task = None
                    if trial.record.error and "MemoryError" in trial.record.error:
                        self.kill()  # what leaked would fail the next trial too
                    return task, trial
                self._running = Stopwatch()
        except (EOFError, OSError):
            alive = False
            self.process.join(1)
        if alive and (self._running is None or self._running.seconds() < self._timeout):
            return None
        if alive:
            cause = f"The trial was stopped after {self._timeout:g} s, the trial timeout."
        else:
            cause = f"The worker ended without a result ({_ending(self.process.exitcode)})."
        self.kill()
        return task, lost_trial(task.recipe, task.spec, task.instance, cause)

    def kill(self) -> None:
        if self.process is not None:
            _kill(self.process)
            self.pipe.close()
        self.process = self.task = None


def _dismiss(workers: list[_Worker]) -> None:
    """All at once: an interpreter takes tenths of a second to end, and there may be a hundred."""
    started = [worker for worker in workers if worker.process is not None]
    for worker in started:
        worker.pipe.close()
    deadline = time.monotonic() + _FAREWELL
    while time.monotonic() < deadline and any(worker.process.is_alive() for worker in started):
        time.sleep(0.01)


def _kill(process: Any) -> None:
    import psutil

    if process.is_alive():
        kill_descendants(process.pid)
        with suppress(psutil.Error):
            psutil.Process(process.pid).kill()
    process.join()


def _ending(code: int | None) -> str:
    with suppress(ValueError):
        return signal.Signals(-(code or 0)).name
    return f"exit status {code}"


def _start(target: Callable[[Any, Any], None], argument: object) -> tuple[Any, Any]:
    """`target(argument, pipe)` in a fresh process, which never runs the user's script again."""
    from loky.backend import get_context

    ours, theirs = Pipe()
    arguments = target, argument, theirs
    process = get_context("loky").Process(target=_deaf, args=arguments, env=_ONE_THREAD)
    with theirs, _ctrl_c_held_back():
        process.start()
    return process, ours


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A child inherits this, and so cannot be interrupted while it starts."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from multiprocessing import resource_tracker

    from loky.backend import resource_tracker as lokys_tracker

    for tracker in (resource_tracker, lokys_tracker):
        tracker.ensure_running()  # starting one lets the signal through again
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _deaf(target: Callable[[Any, Any], None], argument: object, pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business
    target(argument, pipe)


def _work(prepare: Preparation, pipe: Any) -> None:
    if prepare is not None:
        prepare()
    with suppress(EOFError, OSError):  # the parent has no more work, or has gone
        while True:
            task = pipe.recv()
            with suppress(Exception):  # the trial meets the same error, and keeps it
                task.recipe.solver.load()
            pipe.send(None)
            pipe.send(run_trial(task.recipe, task.spec, task.instance))
    end_in_spite_of_threads(0)
