"""One run at a time in a result folder, also on a file system that has no locks."""

import os
import secrets
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

LOCK = ".lock"  # it stays, as the mark of a folder that `run` has made
OWNER = ".owner"  # stands in for the lock where there is no flock
_PULSE, _SILENCE = 2.0, 15.0  # seconds between an owner's signs of life, and until it is given up


class FolderLock:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock: FileLock | _OwnerFile | None = None

    def acquire(self) -> bool:
        """False if another run has the folder."""
        path = self._folder / LOCK
        self._lock = FileLock(path) if _has_locks(path) else _OwnerFile(self._folder / OWNER)
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            return False
        return True

    def release(self) -> None:
        assert self._lock is not None
        self._lock.release()
        with suppress(OSError):  # filelock may have removed the mark
            (self._folder / LOCK).touch()


def _has_locks(path: Path) -> bool:
    """Lustre can be mounted without flock, and NFS without its lock service.

    Only an attempt to lock shows that: Linux answers an unlock without asking the NFS server.
    """
    if sys.platform == "win32":
        return True
    import fcntl

    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            fcntl.flock(file, fcntl.LOCK_UN)
        except (BlockingIOError, PermissionError):  # the two ways to say that another run has it
            return True
        except OSError:
            return False
    return True


class _OwnerFile:
    """A file that only one process can create. Its owner rewrites it as a sign of life.

    A killed owner leaves the file behind. On the same host, its process is seen to be gone. From
    another host, as after a job was queued again, the file is seen to stay the same for a while.
    That needs no agreement between the hosts' clocks.

    filelock's SoftFileLease is no substitute. It takes this file, which released versions write,
    for a damaged one, and removes it as soon as a living owner's sign of life is a little late.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._released = path, threading.Event()
        self._pulse = threading.Thread(target=self._show_life, daemon=True)

    def acquire(self, timeout: float) -> None:
        """As a `FileLock` does, it raises Timeout if the lock is held."""
        if not self._create():
            if self._has_living_owner():
                raise Timeout(str(self._path))
            self._path.unlink(missing_ok=True)
            if not self._create():  # another run was quicker
                raise Timeout(str(self._path))
        self._pulse.start()

    def release(self) -> None:
        self._released.set()
        self._pulse.join()
        self._path.unlink(missing_ok=True)

    def _create(self) -> bool:
        try:
            self._write("x")
        except FileExistsError:
            return False
        return True

    def _write(self, mode: str) -> None:
        with self._path.open(mode) as file:
            file.write(f"{socket.gethostname()} {os.getpid()} {secrets.token_hex(4)}\n")

    def _show_life(self) -> None:
        while not self._released.wait(_PULSE):
            with suppress(OSError):  # the next one may get through
                self._write("r+")

    def _has_living_owner(self) -> bool:
        try:
            first = self._path.read_text()
            host, pid, _ = first.split() or ("", "", "")
            if host == socket.gethostname() and not psutil.pid_exists(int(pid)):
                return False
            given_up = time.monotonic() + _SILENCE
            while time.monotonic() < given_up:
                time.sleep(_PULSE / 4)
                if self._path.read_text() != first:
                    return True
        except FileNotFoundError:  # it has just ended
            pass
        return False
