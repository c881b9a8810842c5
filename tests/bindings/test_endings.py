"""However the program or its Python ends, finished trials are kept and no process is left."""

import os
import platform
import shutil
import signal
import sys
from pathlib import Path

import pytest
from helpers import contents, execute, is_gone, posix_only, records, wait_for

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc or /dev/full")
glibc_only = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs the exit status")

SETUP = [("suite", "clustering", "", "dimensions: 4"), ("observer", 0, "bbob", "result_folder: c")]
IMPROVEMENT = ("evaluate", 40, 50, 70, 120)
# One finished trial, and an open one whose 34th evaluation is its best, with f = 97028.
TWO_TRIALS = [*SETUP, ("next", 0), ("spin", 50), ("next", 0), ("spin", 33), IMPROVEMENT]


def outcomes(folder="exdata/c"):
    found = sorted(records(folder), key=lambda record: record.instance)
    return [(record.status, record.evaluations) for record in found]


def second_record():
    return max(records("exdata/c"), key=lambda record: record.instance)


@glibc_only
def test_exit_completes_the_open_trial_before_the_program_has_ended(driver):
    with driver.session() as session:
        session.do(*TWO_TRIALS, ("spin", 3))
        python = session.python()
        session.do(("exit", 0))
        assert session.process.wait(60) == 0 and is_gone(python.pid)
        assert outcomes() == [("complete", 50), ("complete", 37)]


def test_coco_error_fails_the_open_trial(driver):
    _, errors = driver.run(*TWO_TRIALS, ("spin", 3), ("error", "100%s wrong"), status=1)
    assert errors.strip() == "COCO FATAL ERROR: 100%s wrong"
    assert outcomes() == [("complete", 50), ("failed", 37)]
    assert "100%s wrong" in second_record().reason


@glibc_only
def test_an_exit_with_an_error_status_fails_the_open_trial(driver):
    driver.run(*TWO_TRIALS, ("exit", 3), status=3)
    assert outcomes() == [("complete", 50), ("failed", 34)]
    assert "status 3" in second_record().reason


def test_where_the_status_cannot_be_seen_only_a_freed_trial_is_complete(driver_built_with):
    driver = driver_built_with("-std=c99", "-fPIC")
    for ending, status, last in [
        ([("exit", 1)], 1, "interrupted"),
        ([("exit", 0)], 0, "interrupted"),
        ([("free",), ("exit", 1)], 1, "complete"),
        ([], 0, "complete"),  # the program frees its suite, and returns
    ]:
        driver.run(*TWO_TRIALS, *ending, status=status)
        assert outcomes() == [("complete", 50), (last, 34)]
        shutil.rmtree("exdata")


def test_a_failed_trial_leaves_no_absolute_path_in_the_folder(driver, tmp_path):
    setup = [SETUP[0], ("observer", 0, "bbob", f'result_folder: "{tmp_path / "c"}"')]
    failure = ("error", f"cannot open {Path.home() / 'secret' / 'a.cfg'}")
    driver.run(*setup, *TWO_TRIALS[2:], failure, status=1)
    written = b"".join(contents("c").values()).decode(errors="replace")
    assert "cannot open a.cfg" in written
    assert "secret" not in written and tmp_path.name not in written


@pytest.mark.parametrize("how", ["kill", "crash", pytest.param("ctrl-c", marks=posix_only)])
def test_a_sudden_end_interrupts_the_open_trial(driver, how):
    with driver.session() as session:
        session.do(*TWO_TRIALS)
        python = session.python()
        if how == "kill":
            session.process.kill()
        elif how == "crash":
            session.do(("crash",))
        else:
            os.killpg(session.process.pid, signal.SIGINT)
        status, errors = session.end(python)
    assert status != 0 and "Traceback" not in errors
    assert outcomes() == [("complete", 50), ("interrupted", 34)]
    assert second_record().best_f == 97028


@posix_only
def test_a_program_that_lives_through_ctrl_c_keeps_its_python(driver):
    with driver.session() as session:
        session.do(*TWO_TRIALS, ("handle_ctrl_c", 0))
        python = session.python()
        os.killpg(session.process.pid, signal.SIGINT)
        session.do(("spin", 1), ("free",), ("exit", 0))
        assert session.end(python) == (0, "")
    assert outcomes() == [("complete", 50), ("complete", 35)]


@linux_only
def test_a_signal_handler_may_exit_while_the_program_waits_for_python(driver):
    with driver.session() as session:
        session.do(*TWO_TRIALS, ("handle_ctrl_c", 1))
        python, task = session.python(), Path(f"/proc/{session.process.pid}")
        (socket,) = [fd for fd in (task / "fd").iterdir() if fd.is_socket()]
        python.suspend()
        session.process.stdin.write(b"decode\t0\n")
        session.process.stdin.flush()
        wait_for(lambda: (task / "syscall").read_text().split()[1:2] == [hex(int(socket.name))])
        session.process.send_signal(signal.SIGINT)
        wait_for(lambda: not socket.exists())
        python.resume()
        assert session.end(python)[0] == 130
    assert outcomes() == [("complete", 50), ("interrupted", 34)]


@pytest.mark.parametrize("then", [("spin", 10**6), ("next", 0), ("exit", 0), SETUP[1]])
def test_a_python_that_dies_is_reported(driver, then):
    with driver.session() as session:
        session.do(*TWO_TRIALS)
        python = session.python()
        python.kill()
        wait_for(lambda: is_gone(python.pid))
        session.do(then)
        status, errors = session.end(python)
    assert status == 1 and errors.count("The Python process that writes the logs") == 1
    assert "signal 9" in errors or os.name != "posix"
    assert outcomes() == [("complete", 50)]


@posix_only
@pytest.mark.parametrize(
    ("number", "cause"), [(signal.SIGTERM, "signal 15 (SIGTERM"), (signal.SIGINT, "signal 2 ")]
)
def test_a_python_that_is_told_to_end_keeps_the_open_trial_and_says_why(driver, number, cause):
    with driver.session() as session:
        session.do(*TWO_TRIALS, ("decode", 0))
        python = session.python()
        python.send_signal(number)
        wait_for(lambda: is_gone(python.pid))
        session.do(("next", 0))
        status, errors = session.end(python)
    (line,) = errors.splitlines()
    assert status == 1 and f"was killed by {cause}" in line
    assert outcomes() == [("complete", 50), ("interrupted", 34)]


@linux_only
def test_sigterm_to_both_processes_loses_no_evaluation_that_was_reported(driver):
    with driver.session() as session:
        session.do(*TWO_TRIALS[:-1])
        python = session.python()
        python.suspend()
        session.do(IMPROVEMENT)
        python.terminate()
        python.resume()
        session.process.terminate()
        assert session.end(python) == (-signal.SIGTERM, "")
    assert outcomes() == [("complete", 50), ("interrupted", 34)]


SIGTERM_WHILE_WRITING = """
import signal, sys

def watch(event, arguments):
    if event == "open" and str(arguments[0]).endswith(".tdat"):
        signal.raise_signal(signal.SIGTERM)

sys.addaudithook(watch)
"""


@posix_only
def test_sigterm_in_the_middle_of_writing_a_log_does_not_lose_the_trial(driver, python_after):
    _, errors = driver.run(*TWO_TRIALS, status=1, env=python_after(SIGTERM_WHILE_WRITING))
    assert "SIGTERM" in errors and outcomes() == [("complete", 50)]


def fill_the_disk_for(name):
    Path("exdata/c", name).symlink_to("/dev/full")


@linux_only
@pytest.mark.parametrize(
    ("written", "named"),
    [("timing.csv", "timing.csv"), (".clustering.json.tmp", "clustering.json")],
)
def test_a_full_disk_names_the_file(driver, written, named):
    with driver.session() as session:
        session.do(*SETUP, ("next", 0), ("spin", 5))
        python = session.python()
        fill_the_disk_for(written)
        session.do(("next", 0))
        status, errors = session.end(python)
    path = Path("exdata/c", named).absolute()
    assert (status, errors) == (1, f"COCO FATAL ERROR: {path}: No space left on device.\n")


@linux_only
def test_a_full_disk_is_named_after_the_program_was_killed(driver):
    with driver.session() as session:
        session.do(*SETUP, ("next", 0), ("spin", 5))
        python = session.python()
        fill_the_disk_for(".clustering.json.tmp")
        session.process.kill()
        (line,) = session.end(python)[1].splitlines()
    assert "was not kept" in line and line.endswith("clustering.json: No space left on device.")


@pytest.mark.parametrize("then", [("next", 0), pytest.param(("exit", 0), marks=glibc_only)])
def test_a_log_that_cannot_be_written_is_an_error(driver, then):
    with driver.session() as session:
        session.do(*TWO_TRIALS)
        python = session.python()
        shutil.rmtree("exdata/c/data_f2")
        Path("exdata/c/data_f2").write_text("in the way")
        session.do(then)
        status, errors = session.end(python)
    assert status == 1 and "data_f2" in errors and "Traceback" not in errors


@posix_only
def test_a_forked_child_cannot_use_its_parents_problem_but_can_make_its_own(driver):
    with driver.session() as session:
        session.do(*TWO_TRIALS)
        python = session.python()
        assert session.do(("fork",), ("spin", 1)) == ["the child ended with 1"]
        own = [SETUP[0], ("observer", 0, "bbob", "result_folder: child"), ("next", 0), ("spin", 9)]
        assert session.do(("fork",), *own, ("free",), ("exit", 0)) == ["the child ended with 0"]
        session.do(("spin", 1), ("free",), ("exit", 0))
        status, errors = session.end(python)
    assert status == 0 and errors.count("A forked child cannot use its parent's") == 1
    assert outcomes() == [("complete", 50), ("complete", 35)]
    assert outcomes("exdata/child") == [("complete", 9)]


@posix_only
def test_a_child_that_outlives_the_program_does_not_keep_python_alive(driver):
    with driver.session() as session:
        session.do(*TWO_TRIALS)
        python = session.python()
        (child,) = session.do(("fork",))
        session.process.kill()
        wait_for(lambda: is_gone(python.pid))
        assert not is_gone(int(child))
        session.do(("exit", 0))
    assert outcomes() == [("complete", 50), ("interrupted", 34)]


def test_threads_that_share_a_problem_are_stopped(threads):
    done = execute([threads, "share"], status=1, env={"TSAN_OPTIONS": "report_bugs=0"})
    assert "Two threads evaluate clustering_f002_i01_d04 at once" in done.stderr
    assert "complete" not in [status for status, _ in outcomes()]


@posix_only
def test_closed_standard_streams_do_not_become_the_connection(threads):
    execute(["sh", "-c", '"$0" <&- >&- 2>&-', threads])
    assert outcomes() == [("complete", 2000)] * 4
