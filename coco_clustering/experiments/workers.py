"""Running trials in worker processes.

A worker has one trial at a time. If it crashes or hangs, only that trial fails, and a new worker
takes its place.

The parent sends a `Task` through a pipe. The worker imports the solver, sends None to say that
the trial begins, and sends the trial when it has ended. A worker ends when its pipe is closed.
"""

import math
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from multiprocessing import Pipe
from multiprocessing.connection import wait
from typing import Any

from coco_clustering.experiments.executors import Outcomes
from coco_clustering.experiments.settings import Task
from coco_clustering.experiments.trial import Played, lost_trial, run_trial
from coco_clustering.processes import (
    Family,
    Stopwatch,
    end_in_spite_of_threads,
    guard,
    ignoring_ctrl_c,
    kill_descendants,
    with_usual_ctrl_c,
)

_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "BLIS")}
_SECONDS_TO_END = 30.0  # that idle workers get to run their exit handlers, before they are killed


def all_cores() -> int:
    from loky import cpu_count

    # Under SLURM, a job may see all the cores of its machine though it was granted only some.
    granted = os.getenv("SLURM_CPUS_PER_TASK", "")
    cores = int(cpu_count())
    return min(cores, max(1, int(granted))) if granted.isdecimal() else cores


def in_workers(jobs: int, timeout: float | None, tasks: Iterator[Task]) -> Outcomes:
    workers = [_Worker() for _ in range(jobs)]
    watch, guarding = None, ExitStack()
    try:
        outcomes: list[tuple[Task, Played]] = []
        while True:
            # Hand out new tasks before yielding the finished trials. The workers then compute
            # while the caller writes those trials to disk.
            for worker in workers:
                task = next(tasks, None) if worker.task is None else None
                if task is not None:
                    watch = watch or guarding.enter_context(_guarded())
                    worker.take(task, timeout, watch)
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
    """A single worker process. `run` hands it one trial, and returns when that trial has ended."""

    def __init__(self) -> None:
        self._worker, self._guarding = _Worker(), ExitStack()
        self._watch = self._guarding.enter_context(_guarded())

    def run(self, task: Task, timeout: float | None, is_wanted: Callable[[], bool]) -> Played:
        self._worker.take(task, timeout, self._watch)
        self._worker.send()
        while is_wanted():
            wait([self._worker.pipe], 0.2)
            outcome = self._worker.outcome()
            if outcome is not None:
                return outcome[1]
        self._worker.kill()
        return lost_trial(task, "The run was stopped.")

    def close(self) -> None:
        _dismiss([self._worker])
        self._worker.kill()
        self._guarding.close()


@contextmanager
def _guarded() -> Iterator[Callable[[int], None]]:
    """Keep workers from living on after this process is killed.

    Call the function that this yields with the id of each new worker. On POSIX, the id goes to a
    guardian: a small process that kills the workers once this process has gone.
    """
    if sys.platform == "win32":
        # A guardian would fail here if this process were killed while the guardian was starting.
        # But Windows itself kills the processes of a `Family` when this process ends.
        families = []
        yield lambda pid: families.append(Family(pid))
    else:
        guardian, news = _start(partial(guard, os.getpid()))
        with news:
            try:
                yield news.send
            finally:
                _kill(guardian)


class _Worker:
    """The parent's handle on one worker process.

    The process is started for the first task. If it dies or is killed, the next task starts a new
    one.
    """

    def __init__(self) -> None:
        self.task: Task | None = None
        self.process: Any = None
        self.pipe: Any = None
        self._timeout, self._unsent = math.inf, False
        # Times the trial. It starts after the solver is imported, so the timeout leaves that out.
        self._running: Stopwatch | None = None

    def take(self, task: Task, timeout: float | None, watch: Callable[[int], None]) -> None:
        if self.process is None or not self.process.is_alive():
            self.kill()
            self.process, self.pipe = _start(partial(_work, sys.path))
            watch(self.process.pid)
        self.task, self._timeout = task, timeout or math.inf
        self._running, self._unsent = None, True

    def send(self) -> None:
        """Send the task that `take` has assigned.

        Sending a large task blocks until the process has started and reads it. So the caller
        first calls `take` on every worker, which lets the processes start side by side.
        """
        if self._unsent and self.task is not None:
            self._unsent = False
            with suppress(OSError):  # the process has died, which `outcome` will report
                self.pipe.send(self.task)

    def outcome(self) -> tuple[Task, Played] | None:
        """The task with its trial, or None while it runs. A crash or a timeout fails the trial."""
        task = self.task
        assert task is not None
        try:
            alive = self.process.is_alive()
            while self.pipe.poll():
                trial = self.pipe.recv()  # None says that the trial begins
                if trial is not None:
                    self.task = None
                    if trial.record.error and "MemoryError" in trial.record.error:
                        # The process may still hold that memory, and fail its next trial too.
                        self.kill()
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
        return task, lost_trial(task, cause)

    def kill(self) -> None:
        if self.process is not None:
            _kill(self.process)
            self.pipe.close()
        self.process = self.task = None


def _dismiss(workers: list[_Worker]) -> None:
    """Tell all the workers to end, and only then wait for them.

    A Python process takes some tenths of a second to end. With a hundred workers, waiting for one
    after the other would be slow.
    """
    started = [worker for worker in workers if worker.process is not None]
    for worker in started:
        worker.pipe.close()
    deadline = time.monotonic() + _SECONDS_TO_END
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


def _start(target: Callable[[Any], None]) -> tuple[Any, Any]:
    """Call `target(pipe)` in a new process. Returns the process and our end of the pipe.

    loky starts it, because multiprocessing's "spawn" would run the user's script again in it.
    """
    from loky.backend import get_context

    ours, theirs = Pipe()
    arguments = target, theirs
    process = get_context("loky").Process(target=ignoring_ctrl_c, args=arguments, env=_ONE_THREAD)
    with theirs, _ctrl_c_held_back():
        process.start()
    return process, ours


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """Block Ctrl-C for a moment. This process still gets the signal afterwards.

    A process that is started meanwhile inherits the block. So Ctrl-C cannot interrupt it during
    its imports, before `ignoring_ctrl_c` runs.
    """
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from multiprocessing import resource_tracker

    from loky.backend import resource_tracker as lokys_tracker

    # Starting the first worker would also start these two helper processes, and the code that
    # starts them unblocks Ctrl-C. So start them before the block.
    for tracker in (resource_tracker, lokys_tracker):
        tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _work(path: list[str], pipe: Any) -> None:
    _become_a_plain_process(path)
    with suppress(EOFError, OSError):  # the parent has no more work, or has gone
        while True:
            task = pipe.recv()
            try:
                with with_usual_ctrl_c():
                    trial = _play(task, pipe)
            except KeyboardInterrupt:  # if it came from the terminal, the parent has stopped too
                trial = lost_trial(task, "The trial was stopped by a KeyboardInterrupt.")
            for stream in (sys.stdout, sys.stderr):  # else a later kill loses what it has printed
                with suppress(AttributeError, OSError, ValueError):
                    stream.flush()
            pipe.send(trial)
    end_in_spite_of_threads(0)


def _play(task: Task, pipe: Any) -> Played:
    # Import the solver before the timeout starts to count. If the import fails, `run_trial` tries
    # it again, and records the error as the trial's failure.
    with suppress(Exception), task.recipe.solver.in_use():
        task.recipe.solver.load()
    pipe.send(None)
    return run_trial(task)


def _become_a_plain_process(path: list[str]) -> None:
    """Undo what loky and multiprocessing have set up for a child, and a solver would trip over."""
    multiprocessing.set_start_method(None, force=True)  # it is "loky", which only loky knows
    sys.path[:] = path  # in which "" was replaced by a folder that the parent may have left since
    # The original standard input is closed, and an empty one has taken its place.
    sys.__stdin__ = sys.stdin  # type: ignore[misc, assignment]
