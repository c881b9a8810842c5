"""What the benchmarks share."""

import contextlib
import os
import tempfile
from time import perf_counter

QUICK = bool(os.getenv("QUICK"))  # fewer rounds


def seconds(work, *arguments, **keywords):
    start = perf_counter()
    work(*arguments, **keywords)
    return perf_counter() - start


@contextlib.contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        yield
