"""One run at a time in a result folder, on file systems as clusters have them."""

import errno
import os
import socket
from pathlib import Path

import pytest
from helpers import TINY, contents, posix_only, python, records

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
    monkeypatch.setattr(locks, "_PULSE", 0.1)
    monkeypatch.setattr(locks, "_SILENCE", 0.6)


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


def test_without_flock_a_run_that_was_taken_over_writes_nothing_more(without_flock):
    others = {}

    def suspended(problem, budget, rng):
        if problem.id_instance == 2:
            Path("exdata/a/.owner").unlink()  # as the other run does after a silence
            cc.run("random-search", name="a", overwrite=True, **TINY)
            others.update(contents("exdata/a"))
        problem(problem.initial_solution)

    with pytest.raises(cc.ClusteringError, match="Another run has taken over"):
        cc.run(suspended, name="a", restarts=False, **TINY)
    assert contents("exdata/a") == others and len(records("exdata/a")) == 3


def leave_a_lease(folder, host):
    """As a run on that host does when it is killed."""
    python(
        f"""
        import os, socket, filelock
        socket.gethostname = lambda: {host!r}
        lease = filelock.SoftFileLease({str(folder / ".owner")!r}, lease_duration=0.6).acquire()
        os._exit(0)
        """
    )
    assert host in (folder / ".owner").read_text()


def test_without_flock_a_killed_run_is_resumed(without_flock):
    folder = cc.run("random-search", **TINY | {"trials": 1})
    leave_a_lease(folder, socket.gethostname())
    cc.run("random-search", **TINY | {"trials": 2})
    leave_a_lease(folder, "another-node")
    os.utime(folder / ".owner", (2**32, 2**32))  # that node's clock is far ahead
    cc.run("random-search", **TINY)
    assert contents(folder) == contents(cc.run("random-search", output="unbroken", **TINY))


@pytest.mark.slow
def test_without_flock_a_killed_run_of_version_0_4_is_resumed(without_flock, monkeypatch):
    monkeypatch.setattr(locks, "_SILENCE", 15.0)
    folder = cc.run("random-search", **TINY | {"trials": 1})
    (folder / ".owner").write_text("another-node 1 0a1b2c3d\n")
    assert len(records(cc.run("random-search", **TINY))) == 3
