"""Where trials run: in this process, in worker processes, or on any executor."""

import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any

import psutil

from coco_clustering.coco.trials import Trial
from coco_clustering.errors import ClusteringError, InputError
from coco_clustering.experiments.settings import Task
from coco_clustering.experiments.trial import lost_trial, run_trial
from coco_clustering.solvers.processes import kill_descendants

Results = Generator[tuple[Task, Trial], None, None]
Preparation = Callable[[], None] | None  # what a new worker does first

_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "BLIS")}
_MOST_QUEUED = 1024  # tasks handed to a foreign executor at once
_MOST_QUEUED_BYTES = 256e6  # each task carries its points


def all_cores() -> int:
    from loky import cpu_count

    return int(cpu_count())


def worker_pool(prepare: Preparation = None) -> Any:
    """An executor with one fresh process, which ends when this one does."""
    from loky import ProcessPoolExecutor

    arguments = (os.getpid(), prepare)
    return ProcessPoolExecutor(1, initializer=_become_worker, initargs=arguments, env=_ONE_THREAD)


def in_this_process(tasks: Iterator[Task]) -> Results:
    for task in tasks:
        yield task, run_trial(task)


def in_processes(tasks: Iterator[Task], jobs: int, prepare: Preparation) -> Results:
    """Each worker is a pool of its own, so that a crash fails one trial and no other."""
    finished: SimpleQueue[tuple[Any, Task, Future[Trial]]] = SimpleQueue()
    pools: list[Any] = []

    def start(task: Task, pool: Any = None) -> None:
        if pool is None:
            pools.append(pool := worker_pool(prepare))
        try:
            future = pool.submit(run_trial, task)
        except BrokenExecutor:
            pools.remove(pool)
            pool.shutdown(kill_workers=True)
            start(task)
        else:
            future.add_done_callback(lambda future: finished.put((pool, task, future)))

    running = 0
    try:
        for task in islice(tasks, jobs):
            start(task)
            running += 1
        while running:
            pool, task, future = _next(finished)
            if (following := next(tasks, None)) is None:
                running -= 1
            else:
                start(following, pool)
            yield task, _outcome(task, future)
    finally:
        _shut_down(pools, kill=bool(running))


def on_executor(tasks: Iterator[Task], executor: Executor, task_bytes: int) -> Results:
    finished: SimpleQueue[Future[Trial]] = SimpleQueue()
    running: dict[Future[Trial], Task] = {}
    window = int(max(8, min(_MOST_QUEUED, _MOST_QUEUED_BYTES / task_bytes)))
    try:
        while True:
            for task in islice(tasks, window - len(running)):
                future = executor.submit(run_trial, task)
                running[future] = task
                future.add_done_callback(finished.put)
            if not running:
                return
            task = running.pop(future := _next(finished))
            if isinstance(error := future.exception(), BrokenExecutor):
                raise error
            yield task, _outcome(task, future)
    except (BrokenExecutor, CancelledError) as error:
        raise ClusteringError(
            f"The executor stopped working ({error!r}). Finished trials are kept; run again."
        ) from None
    finally:
        for future in running:
            future.cancel()


def dask_client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install the extra: [dask].") from None
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}.") from None


def _shut_down(pools: list[Any], kill: bool) -> None:
    """All at once: an interpreter takes tenths of a second to end, and there may be a hundred."""
    threads = [threading.Thread(target=p.shutdown, kwargs={"kill_workers": kill}) for p in pools]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def _next(queue: "SimpleQueue[Any]") -> Any:
    while True:
        with suppress(Empty):  # on Windows, Ctrl-C does not end a wait without a timeout
            return queue.get(timeout=0.5)


def _outcome(task: Task, future: "Future[Trial]") -> Trial:
    try:
        return future.result()
    except Exception as error:
        cause = " ".join(str(error).split())
        return lost_trial(task, f"The worker gave no result. {type(error).__name__}: {cause}\n")


def _become_worker(parent_id: int, prepare: Preparation) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it, however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        with suppress(psutil.Error):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        kill_descendants(os.getpid())
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    if prepare is not None:
        prepare()
