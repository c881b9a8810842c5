"""What the benchmarks share."""

import contextlib
import tempfile
from time import perf_counter


def seconds(work, *arguments, **keywords):
    start = perf_counter()
    work(*arguments, **keywords)
    return perf_counter() - start


@contextlib.contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        yield
