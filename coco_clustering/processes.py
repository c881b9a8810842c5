"""Leaving no process behind, and being held by no thread."""

import os
import signal
import struct
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

GRACE = 1.0  # seconds that a thread or a child gets to end by itself
_usual_ctrl_c: Any = signal.default_int_handler  # the handler with which this process began


class Stopwatch:
    """It leaves out the time for which the machine slept, or this process was suspended.

    Read it at least once a second. A longer gap between two readings counts as a pause.
    """

    _LONGEST_GAP = 2.0

    def __init__(self) -> None:
        self._total, self._last_reading = 0.0, time.monotonic()

    def seconds(self) -> float:
        now = time.monotonic()
        gap, self._last_reading = now - self._last_reading, now
        if gap <= self._LONGEST_GAP:
            self._total += gap
        return self._total


def kill_descendants(pid: int) -> None:
    import psutil

    with suppress(psutil.Error):
        for process in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                process.kill()


def ignoring_ctrl_c(target: Callable[[Any], None], pipe: Any) -> None:
    """The terminal sends Ctrl-C to a process's children too. Only the parent acts on it.

    Every child starts here. This module imports little, so the guardian starts quickly.
    """
    global _usual_ctrl_c
    _usual_ctrl_c = signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(signal, "pthread_sigmask"):  # the parent has blocked it for the start
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    target(pipe)


@contextmanager
def with_usual_ctrl_c() -> Iterator[None]:
    """In a child: for a solver that stops itself, or a program of its own, by that signal."""
    signal.signal(signal.SIGINT, _usual_ctrl_c)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def guard(parent_id: int, news: Any) -> None:
    """Kill the processes whose ids arrive on `news` once their parent has gone, however it went.

    This needs a process of its own: a worker's own thread cannot act while a solver holds the GIL.
    """
    import psutil

    guarded, parent = [], None
    with suppress(psutil.Error):  # it may have gone already, with its news still to be read
        parent = psutil.Process(parent_id)
    with suppress(psutil.Error, EOFError, OSError):
        while news.poll(0.2) or (parent and parent.is_running() and parent.status() != "zombie"):
            if news.poll():
                with suppress(psutil.Error):
                    guarded.append(psutil.Process(news.recv()))
    for process in guarded:
        with suppress(psutil.Error):
            if process.is_running():  # and is not another that has been given its id
                kill_descendants(process.pid)
                process.kill()


def end_in_spite_of_threads(status: int) -> None:
    """Call when all is done. Python waits for the threads that a solver left; we do so briefly."""

    def end() -> None:
        time.sleep(GRACE)
        if any(t.is_alive() for t in left):
            for stream in (sys.stdout, sys.stderr):
                with suppress(OSError, ValueError):
                    stream.flush()
            os._exit(status)

    here = threading.current_thread()
    if left := [t for t in threading.enumerate() if not t.daemon and t is not here]:
        threading.Thread(target=end, daemon=True).start()


class Family:
    """A child that was started in a session of its own, with every process that it starts.

    Killing them all reaches the orphans too: by their process group, or on Windows by a job.
    Windows also kills them when this object or this process ends.
    """

    def __init__(self, pid: int) -> None:
        self._pid = pid
        if sys.platform == "win32":
            import ctypes

            self._windows = system = ctypes.WinDLL("kernel32")
            system.CreateJobObjectW.restype = system.OpenProcess.restype = ctypes.c_void_p
            self._job = ctypes.c_void_p(system.CreateJobObjectW(None, None))
            # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with no limit but KILL_ON_JOB_CLOSE
            limits = struct.pack("2qI2NINII6Q4N", 0, 0, 0x2000, *[0] * 16)
            system.SetInformationJobObject(self._job, 9, limits, len(limits))
            process = ctypes.c_void_p(system.OpenProcess(0x101, False, pid))  # set quota, terminate
            system.AssignProcessToJobObject(self._job, process)
            system.CloseHandle(process)
            weakref.finalize(self, system.CloseHandle, self._job)

    def kill(self) -> None:
        if sys.platform == "win32":
            self._windows.TerminateJobObject(self._job, 1)
        else:
            with suppress(OSError):
                os.killpg(self._pid, signal.SIGKILL)
