"""Trials in this process, on any executor, or on a Dask cluster."""

import threading
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import contextmanager
from copy import copy
from functools import cache
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any

from coco_clustering.errors import ClusteringError, InputError, warn
from coco_clustering.experiments.settings import Recipe, Task
from coco_clustering.experiments.trial import lost_trial, run_trial
from coco_clustering.logs.records import Trial

Outcomes = Generator[tuple[Task, Trial], None, None]

_MOST_QUEUED = 1024  # tasks handed to a foreign executor at once
_MOST_QUEUED_BYTES = 256e6
_PATIENCE = 10.0  # seconds for a scheduler to answer
_QUIET = 3.0  # seconds without an outcome, after which a cluster is asked for its workers


def in_this_process(tasks: Iterator[Task]) -> Outcomes:
    for task in tasks:
        yield task, run_trial(task.recipe, task.spec, task.instance)


def on_executor(
    tasks: Iterator[Task],
    executor: Executor,
    task_bytes: int,
    sent: Callable[[Recipe], Any] = lambda recipe: recipe,
    when_quiet: Callable[[], None] = lambda: None,
) -> Outcomes:
    finished: SimpleQueue[Future[Trial]] = SimpleQueue()
    running: dict[Future[Trial], Task] = {}
    window = int(max(8, min(_MOST_QUEUED, _MOST_QUEUED_BYTES / task_bytes)))
    try:
        while True:
            for task in islice(tasks, window - len(running)):
                future = executor.submit(run_trial, sent(task.recipe), task.spec, task.instance)
                running[future] = task
                future.add_done_callback(finished.put)
            if not running:
                return
            task = running.pop(future := _next(finished, when_quiet))
            if isinstance(error := future.exception(), BrokenExecutor):
                raise error
            if error is None:
                yield task, future.result()
            else:
                said = " ".join(str(error).split())
                cause = f"The worker gave no result. {type(error).__name__}: {said}"
                yield task, lost_trial(task.recipe, task.spec, task.instance, cause)
    except (BrokenExecutor, CancelledError) as error:
        raise ClusteringError(
            f"The executor stopped working ({error!r}). Finished trials are kept; run again."
        ) from None
    finally:
        for future in running:
            future.cancel()


def on_cluster(tasks: Iterator[Task], client: Any, task_bytes: int) -> Outcomes:
    had_workers = True

    @cache
    def sent(recipe: Recipe) -> Any:
        """Once, as a task: the scheduler can make that again if the worker that held it is lost."""
        return client.submit(copy, recipe, pure=False)

    def look_for_workers() -> None:
        nonlocal had_workers
        has_workers = client.status != "running" or bool(client.nthreads())
        if had_workers and not has_workers:
            address = client.scheduler.address
            warn(f"The scheduler has no workers. Waiting for `dask worker {address}`.")
        had_workers = has_workers

    return on_executor(tasks, client.get_executor(pure=False), task_bytes, sent, look_for_workers)


@contextmanager
def dask_client(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install the extra: [dask].") from None
    connected: Future[Any] = Future()

    def connect() -> None:
        try:
            connected.set_result(Client(address, timeout=_PATIENCE, set_as_default=False))
        except Exception as error:
            connected.set_exception(error)

    # Dask's own timeout does not cover a listener that accepts and then says nothing.
    threading.Thread(target=connect, daemon=True).start()
    try:
        client = connected.result(_PATIENCE + 2)
    except Exception as error:
        cause = str(error).rstrip(".") or f"no answer in {_PATIENCE:g} s"
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {cause}.") from None
    with client:
        yield client


def _next(queue: "SimpleQueue[Any]", when_quiet: Callable[[], None]) -> Any:
    asked = time.monotonic()
    while True:
        try:
            return queue.get(timeout=0.5)  # on Windows, Ctrl-C does not end an endless wait
        except Empty:
            if time.monotonic() > asked + _QUIET:
                when_quiet()
                asked = time.monotonic()
