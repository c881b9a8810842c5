import re
import shlex
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from helpers import F_STAR, ROOT, TINY, execute, is_gone, program, records, rows, wait_for
from hypothesis import given
from hypothesis import strategies as st

import coco_clustering as cc
from coco_clustering.solvers.line_protocol import ProtocolError, answer

PRELUDE = """
import os, subprocess, sys, time
open("pids", "a").write(f"{os.getpid()} ")
head, lower, upper, start = (input().split()[1:] for _ in range(4))
"""


def child(source, **keywords):
    Path("my solver.py").write_text(PRELUDE + source)
    command = f"exec:{shlex.quote(sys.executable)} -u 'my solver.py'"
    return cc.run(command, **{**TINY, "trials": 1, **keywords})


def test_the_c_example():
    execute([program("cc"), "-O2", "-Wall", "-Werror", ROOT / "examples/exec_solver.c", "-o", "es"])
    folder = cc.run("exec:./es", **{**TINY, "max_evaluations": 5000})
    assert folder.name == "es"
    for record in records(folder):
        assert record.best_f == pytest.approx(F_STAR["ruspini", 2], rel=1e-8)


def test_full_precision_batches_and_restarts():
    folder = child(
        """
print("eval", *start)
open("seen", "w").write(input())
print("restart\\nbatch 2", " ".join(start), " ".join(start), sep="\\n")
assert input().split() == [open("seen").read()] * 2 and head[:3] == ["4", "2", "40"]
print("done")
""",
        restarts=False,
    )
    problem, (record,) = cc.Suite()[0], records(folder)
    assert (record.evaluations, record.best_x) == (3, problem.initial_solution.tolist())
    assert float(Path("seen").read_text()) == problem(problem.initial_solution)
    assert [row[0] for row in rows(folder / "data_f2/bbobexp_f2_DIM4.rdat")] == [2]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("sys.exit('my last words')", "(?s)exit status 1.*my last words"),
        (
            "p = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(999)'])\n"
            "open('pids', 'a').write(str(p.pid)); sys.exit(3)",
            "exit status 3",
        ),
        ("print('Starting up'); time.sleep(99)", "printed 'Starting up'"),
        ("print('eval 1 2'); time.sleep(99)", "Expected 4 numbers"),
        ("while True: print('x' * 999, end='')", "a line of over"),
        pytest.param(
            "while True: print('restart')", "no evaluation in 1.5 s", marks=pytest.mark.slow
        ),
        pytest.param(
            "p = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)'])\n"
            "open('pids', 'a').write(str(p.pid)); time.sleep(99)",
            "no evaluation in 1.5 s",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_bad_child_fails_its_trial_and_is_ended(source, message, capsys):
    with pytest.warns(cc.ClusteringWarning, match="1 trial.* failed"):
        (record,) = records(child(source, exec_timeout=1.5 if "1.5" in message else 60))
    assert record.status == "failed" and re.search(message, capsys.readouterr().err)
    wait_for(lambda: all(is_gone(int(pid)) for pid in Path("pids").read_text().split()))


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows adds endings")
@pytest.mark.parametrize("command", ["wrap", r".\wrap"])
def test_a_program_is_found_without_its_ending(command):
    Path("solver.py").write_text(PRELUDE + "print('eval', *start); input(); print('done')")
    Path("wrap.bat").write_text(f'@"{sys.executable}" -u solver.py')
    (record,) = records(cc.run(f"exec:{command}", restarts=False, **TINY | {"trials": 1}))
    assert (record.status, record.evaluations) == ("complete", 1)


def test_a_missing_program_is_refused():
    with pytest.raises(ValueError, match="Cannot find the program"):
        cc.run("exec:./absent; touch x")


PIECES = st.sampled_from(["eval ", "batch ", "done", "restart", "\n", "1 2 3 4", "2", " nan", "-"])


@given(st.lists(PIECES | st.text(max_size=4), max_size=8).map("".join))
def test_any_text_gives_an_answer_or_a_clear_error(text):
    problem, lines = cc.Suite()[0], iter(text.split("\n"))
    reply = ""
    with suppress(ProtocolError):
        reply = answer(problem, next(lines), lambda: next(lines, "")) or ""
    assert len([float(word) for word in reply.split()]) == problem.evaluations
