"""Doing a list of jobs in copies of this process, while it goes on with other work.

A copy, made by `fork`, needs no imports and is sent no data. That is safe only on Linux, and only
while no other thread runs. Otherwise the jobs are done here, when their results are wanted.
"""

import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

_JOBS_A_COPY = 6  # fewer are not worth a process
_MOST_COPIES = 8
_jobs: Sequence[Callable[[], Any]] = ()  # in a copy


@contextmanager
def side_by_side(jobs: Sequence[Callable[[], T]]) -> Iterator[Iterator[T]]:
    """Gives an iterator over the jobs' results, in their order."""
    copies = min(_usable_cores(), len(jobs) // _JOBS_A_COPY, _MOST_COPIES)
    if copies < 2:
        yield (job() for job in jobs)
        return
    pool = ProcessPoolExecutor(copies, multiprocessing.get_context("fork"), _begin, (jobs,))
    try:
        # Python 3.12 also warns of the idle threads of BLAS, which is prepared for a fork.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            results = pool.map(_do, range(len(jobs)), chunksize=3)
        yield results
    finally:
        pool.shutdown(cancel_futures=True)


def _usable_cores() -> int:
    if sys.platform != "linux":
        return 1
    may_fork = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    return len(os.sched_getaffinity(0)) if may_fork else 1


def _begin(jobs: Sequence[Callable[[], Any]]) -> None:
    global _jobs
    _jobs = jobs
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    threading.Thread(target=_end_with_the_parent, daemon=True).start()


def _end_with_the_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _do(position: int) -> Any:
    return _jobs[position]()
