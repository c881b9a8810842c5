"""One run at a time in a result folder, on file systems as clusters have them."""

import errno
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import TINY, contents, posix_only, records

import coco_clustering as cc
from coco_clustering.experiments import locks

pytestmark = posix_only


@pytest.fixture(params=["Lustre without flock", "NFS without its lock service"])
def without_flock(request, monkeypatch):
    import fcntl

    def flock(file, operation):
        if request.param == "Lustre without flock":
            raise OSError(errno.ENOSYS, "Function not implemented")
        if operation != fcntl.LOCK_UN:  # Linux answers an unlock without asking the server
            raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", flock)
    monkeypatch.setattr(locks, "_PULSE", 0.05)


def files_while_a_second_run_is_refused():
    files = set()

    def intruder(problem, budget, rng):
        with pytest.raises(ValueError, match="in use"):
            cc.run("random-search", name="busy", **TINY)
        files.update(path.name for path in Path("exdata/busy").iterdir())
        problem(problem.initial_solution)

    folder = cc.run(intruder, name="busy", **TINY | {"trials": 1, "restarts": False})
    assert [record.status for record in records(folder)] == ["complete"]
    return files


def test_a_lock_that_is_held_does_not_pass_for_a_missing_flock():
    assert ".owner" not in files_while_a_second_run_is_refused()


def test_without_flock_a_second_run_is_refused(without_flock):
    assert ".owner" in files_while_a_second_run_is_refused()


def test_without_flock_a_killed_run_is_resumed(without_flock, monkeypatch):
    folder = cc.run("random-search", **TINY | {"trials": 1})
    with subprocess.Popen([sys.executable, "-c", "pass"]) as killed:
        pass
    (folder / ".owner").write_text(f"{socket.gethostname()} {killed.pid} 0\n")
    cc.run("random-search", **TINY | {"trials": 2})
    monkeypatch.setattr(locks, "_SILENCE", 0.2)
    (folder / ".owner").write_text("another-node 1 0\n")
    cc.run("random-search", **TINY)
    assert contents(folder) == contents(cc.run("random-search", output="unbroken", **TINY))
