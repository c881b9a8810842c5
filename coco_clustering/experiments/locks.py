"""One run at a time in a result folder, also on a file system that has no locks."""

import sys
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLease, Timeout

LOCK = ".lock"  # it stays, as the mark of a folder that `run` has made
OWNER = ".owner"  # stands in for the lock where there is no flock
_PULSE, _SILENCE = 2.0, 15.0  # seconds between an owner's signs of life, and until it is given up


class FolderLock:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock: BaseFileLock | None = None

    def acquire(self) -> bool:
        """False if another run has the folder."""
        path = self._folder / LOCK
        if _has_locks(path):
            self._lock = FileLock(path, timeout=0)
        else:
            # Only a silence shows that an owner on another host was killed, so wait for one.
            self._lock = SoftFileLease(
                self._folder / OWNER,
                lease_duration=_SILENCE,
                heartbeat_interval=_PULSE,
                timeout=_SILENCE + _PULSE,
            )
        try:
            self._lock.acquire()
        except Timeout:
            return False
        return True

    def is_held(self) -> bool:
        """False if another run has taken the lease over, as it may while this one is suspended.

        The file is read each time, because filelock itself notices that only some pulses later.
        """
        if not isinstance(self._lock, SoftFileLease):
            return True
        try:
            return str(self._lock.token) in (self._folder / OWNER).read_text(encoding="utf-8")
        except FileNotFoundError:
            return False

    def release(self) -> None:
        assert self._lock is not None
        self._lock.release()
        with suppress(OSError):  # on Windows, filelock has removed it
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
