"""Trials on a Dask cluster.

A Dask worker runs each trial in a child process, as our own workers are run. So a trial that
crashes or hangs costs the cluster no worker, and fails no other trial.
"""

import logging
import multiprocessing
import pickle
import platform
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from coco_clustering.errors import ClusteringError, InputError, warn
from coco_clustering.experiments.executors import Outcomes, as_they_end
from coco_clustering.experiments.settings import Recipe, Task
from coco_clustering.experiments.trial import Played
from coco_clustering.experiments.workers import Sandbox
from coco_clustering.version import VERSION

_PATIENCE = 10.0  # seconds for a scheduler to answer
_IDLE = 5.0  # seconds after which a worker's child process is ended, if it gets no other trial


@contextmanager
def dask_client(scheduler: str) -> Iterator[Any]:
    """`scheduler` is an address, or the file that `dask scheduler --scheduler-file` writes."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install the extra: [dask].") from None
    is_file = scheduler.endswith(".json") or Path(scheduler).is_file()
    where = {"scheduler_file" if is_file else "address": scheduler}
    connected: Future[Any] = Future()

    def connect() -> None:
        try:
            connected.set_result(Client(**where, timeout=_PATIENCE, set_as_default=False))
        except Exception as error:
            connected.set_exception(error)

    with _without_dasks_tracebacks():
        # Dask's own timeout does not cover a listener that accepts and then says nothing.
        threading.Thread(target=connect, daemon=True).start()
        try:
            client = connected.result(_PATIENCE + 2)
        except Exception as error:
            cause = str(error).rstrip(".") or f"no answer in {_PATIENCE:g} s"
            if is_file and not Path(scheduler).exists():
                cause = "there is no such file"
            raise InputError(f"Cannot reach a Dask scheduler at {scheduler}: {cause}.") from None
        with client:
            yield client


@contextmanager
def _without_dasks_tracebacks() -> Iterator[None]:
    """A client that loses its scheduler logs pages of them. We say so in one line."""
    with ExitStack() as stack:
        for logger in map(logging.getLogger, ("distributed.client", "distributed.batched")):
            stack.callback(setattr, logger, "disabled", logger.disabled)
            logger.disabled = True
        yield


def on_cluster(
    client: Any, task_bytes: int, timeout: float | None, tasks: Iterator[Task]
) -> Outcomes:
    address = client.scheduler.address
    executor, remote = client.get_executor(pure=False), _checking_first()
    had_workers = True

    @cache
    def sent(recipe: Recipe) -> Any:
        """Once, as a task: the scheduler can make that again if the worker that held it is lost."""
        return client.submit(bytes, pickle.dumps(recipe), pure=False)

    def submit(task: Task) -> Any:
        order = pickle.dumps((task.spec, task.instance, timeout))
        versions = {"coco-clustering": VERSION, **task.recipe.versions}
        return executor.submit(remote, versions, sent(task.recipe), order)

    def look_for_workers() -> None:
        nonlocal had_workers
        has_workers = client.status != "running" or bool(client.nthreads())
        if had_workers and not has_workers:
            warn(f"The scheduler has no workers. Waiting for `dask worker {address}`.")
        had_workers = has_workers

    try:
        for task, outcome in as_they_end(tasks, submit, task_bytes, when_quiet=look_for_workers):
            if isinstance(outcome, str):
                raise InputError(
                    f"{outcome}, so its trials could differ. Install the same versions on every "
                    "machine. Finished trials are kept; run the same command again."
                )
            yield task, outcome
    except ClusteringError:
        raise
    except Exception as error:  # Dask has many for a connection that is gone
        if client.status == "running" and not isinstance(
            error, OSError | CancelledError | BrokenExecutor
        ):
            raise
        raise ClusteringError(
            f"The Dask scheduler at {address} no longer answers. Finished trials are kept; start "
            "it again, and run the same command."
        ) from None


def _checking_first() -> Callable[[dict[str, str], bytes, bytes], Played | str]:
    """What a worker is sent. It returns a trial, or a sentence on what the worker lacks.

    A nested function travels with its code, and the rest travels as bytes. So a worker without
    this package can still read the task, and say what is wrong.
    """
    python = platform.python_version_tuple()[:2]

    def run(versions: dict[str, str], recipe: bytes, order: bytes) -> Any:
        import platform
        from importlib import import_module, metadata

        from distributed import get_worker

        worker = f"The Dask worker {get_worker().address}"
        if platform.python_version_tuple()[:2] != python:
            return f"{worker} has Python {platform.python_version()}, not {'.'.join(python)}"
        for name, wanted in versions.items():
            try:
                if name == "coco-clustering":
                    found = import_module("coco_clustering").__version__
                else:
                    found = metadata.version(name)
            except ImportError:  # which a missing distribution's error is too
                return f"{worker} lacks {name} {wanted}"
            if found != wanted:
                return f"{worker} has {name} {found}, where this machine has {wanted}"
        return import_module("coco_clustering.experiments.cluster").run_on_worker(recipe, order)

    return run


# On a Dask worker: the child processes that wait for a trial, each with the timer that ends it.
_idle: dict[Sandbox, threading.Timer] = {}
_idle_lock = threading.Lock()


def run_on_worker(recipe: bytes, order: bytes) -> Played:
    from distributed import get_worker

    spec, instance, timeout = pickle.loads(order)
    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    # Under a nanny, a worker is a daemon process, which Python allows no children.
    multiprocessing.current_process().daemon = False
    with _idle_lock:
        sandbox, timer = _idle.popitem() if _idle else (Sandbox(), None)
    if timer is not None:
        timer.cancel()
    try:
        task = Task(pickle.loads(recipe), spec, instance)
        return sandbox.run(task, timeout, is_wanted=lambda: state.state != "cancelled")
    finally:
        with _idle_lock:
            _idle[sandbox] = timer = threading.Timer(_IDLE, _end_if_idle, [sandbox])
            timer.daemon = True
            timer.start()


def _end_if_idle(sandbox: Sandbox) -> None:
    with _idle_lock:
        is_idle = _idle.pop(sandbox, None) is not None
    if is_idle:
        sandbox.close()
