"""Timing long programs against each other on a machine whose speed drifts. Needs Linux.

Each program, with its workers, has the machine alone for a short turn while the others are stopped.
So all of them meet the same drift, and a program's time is the wall time of its turns. Cores drift
apart too, so a program of one process takes them in rotation.
"""

import contextlib
import itertools
import os
import select
import signal
import subprocess
import sys
from pathlib import Path
from time import perf_counter
from typing import NamedTuple


class Program(NamedTuple):
    preparation: str  # Python source, not timed; it may import the benchmarks
    work: str
    turn: float  # seconds; in proportion to the expected time, so that all end together
    serial: bool = False


def seconds_in_turns(*programs):
    with contextlib.ExitStack() as stack:
        running = {stack.enter_context(_prepared(program)): program for program in programs}
        spent = dict.fromkeys(running, 0.0)
        cores = itertools.cycle(os.sched_getaffinity(0))
        while running:
            core = next(cores)
            for process, program in list(running.items()):
                if program.serial:
                    os.sched_setaffinity(process.pid, {core})
                start = perf_counter()
                os.killpg(process.pid, signal.SIGCONT)
                ended = select.select([process.stdout], [], [], program.turn)[0]
                os.killpg(process.pid, signal.SIGSTOP)
                spent[process] += perf_counter() - start
                if ended:
                    if os.read(process.stdout.fileno(), 100) != b"done":
                        raise RuntimeError(f"This program failed or printed:\n{process.args[-1]}")
                    del running[process]
        return list(spent.values())


@contextlib.contextmanager
def _prepared(program):
    source = f"""
import os, signal, sys
sys.path.insert(0, {str(Path(__file__).parent)!r})
{program.preparation}
os.kill(os.getpid(), signal.SIGSTOP)
{program.work}
os.write(1, b"done")
"""
    command = [sys.executable, "-W", "error::UserWarning", "-c", source]  # failed trials only warn
    with subprocess.Popen(command, stdout=subprocess.PIPE, process_group=0) as process:
        try:
            os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            yield process
        except BaseException:
            os.killpg(process.pid, signal.SIGKILL)
            raise
        os.killpg(process.pid, signal.SIGCONT)
