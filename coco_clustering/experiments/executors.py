"""Trials on any executor."""

import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any

from coco_clustering.errors import ClusteringError
from coco_clustering.experiments.settings import Task
from coco_clustering.experiments.trial import Played, lost_trial, run_trial

Outcomes = Generator[tuple[Task, Played], None, None]

_MOST_QUEUED = 1024  # tasks handed to a foreign executor at once
_MOST_QUEUED_BYTES = 256e6
_QUIET = 3.0  # seconds without an outcome, after which a cluster is asked for its workers


def on_executor(executor: Executor, task_bytes: int, tasks: Iterator[Task]) -> Outcomes:
    try:
        yield from as_they_end(tasks, lambda task: executor.submit(run_trial, task), task_bytes)
    except (BrokenExecutor, CancelledError) as error:
        raise ClusteringError(
            f"The executor stopped working ({error!r}). Finished trials are kept; run again."
        ) from None


def as_they_end(
    tasks: Iterator[Task],
    submit: Callable[[Task], "Future[Any]"],
    task_bytes: int,
    when_quiet: Callable[[], None] = lambda: None,
) -> Generator[tuple[Task, Any], None, None]:
    """Each task with its future's result. A future's exception becomes a failed trial."""
    finished: SimpleQueue[Future[Any]] = SimpleQueue()
    submitted: dict[Future[Any], Task] = {}
    window = int(max(8, min(_MOST_QUEUED, _MOST_QUEUED_BYTES / task_bytes)))

    def next_finished() -> "Future[Any]":
        asked = time.monotonic()
        while True:
            try:
                return finished.get(timeout=0.5)  # on Windows, Ctrl-C does not end an endless wait
            except Empty:
                if time.monotonic() > asked + _QUIET:
                    when_quiet()
                    asked = time.monotonic()

    try:
        while True:
            for task in islice(tasks, window - len(submitted)):
                future = submit(task)
                submitted[future] = task
                future.add_done_callback(finished.put)
            if not submitted:
                return
            future = next_finished()
            task, error = submitted.pop(future), future.exception()
            if isinstance(error, BrokenExecutor | CancelledError):
                raise error
            if error is None:
                yield task, future.result()
            else:
                said = " ".join(str(error).split())
                cause = f"The worker gave no result. {type(error).__name__}: {said}"
                yield task, lost_trial(task, cause)
    finally:
        for future in submitted:
            future.cancel()
