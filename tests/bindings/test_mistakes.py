"""What goes wrong has a message that names the cause, and text stays text."""

import os
import shutil
import sys
from pathlib import Path

import psutil
import pytest
from helpers import ROOT, cli, execute, posix_only, program, records

from coco_clustering.bindings import sources
from coco_clustering.bindings.writing import write_bindings

SUITE = ("suite", "clustering", "", "dimensions: 4")
TRIAL = [("next", 0), ("spin", 1)]


@pytest.mark.parametrize(
    ("commands", "message"),
    [
        ([("suite", "clusterng", "", "")], "Unknown suite 'clusterng'. Did you mean 'clustering'?"),
        ([("suite", "bbob", "", "")], "build with COCO's coco.c"),
        ([("suite", "clustering", "", "dimensions: 5")], "No problem has dimensions [5]"),
        ([("observer", 0, "bbob-biobj", "")], "Unknown observer 'bbob-biobj'"),
        ([SUITE, ("observer", 0, "bbob", ""), ("next", 2), ("unobserve", 0)], "does not observe"),
        pytest.param([("observer", 0, "bbob", b"settings: \xe9")], "UTF-8", marks=posix_only),
    ],
)
def test_a_mistake_is_one_line(driver, commands, message):
    _, errors = driver.run(*commands, status=1)
    (line,) = errors.splitlines()
    assert line.startswith("COCO FATAL ERROR: ") and message in line


def test_a_missing_python(driver):
    _, errors = driver.run(SUITE, status=1, env={"COCO_CLUSTERING_PYTHON": "absent/python"})
    assert "Cannot start the Python at absent/python: No such file" in errors


def script(text):
    Path("python.sh").write_text(f"#!/bin/sh\n{text}\n")
    Path("python.sh").chmod(0o755)
    return {"COCO_CLUSTERING_PYTHON": "./python.sh"}


@posix_only
def test_a_python_without_the_package(driver):
    _, errors = driver.run(SUITE, status=1, env=script(f'exec "{sys.executable}" -I -S "$@"'))
    assert "No module named 'coco_clustering'" in errors and "ended before it answered" in errors


@posix_only
def test_a_python_with_another_version(driver):
    shutil.copytree(ROOT / "coco_clustering", "other/coco_clustering")
    Path("other/coco_clustering/version.py").write_text('VERSION = "9.9"')
    env = {"COCO_CLUSTERING_PYTHON": sys.executable, "PYTHONPATH": "other"}
    _, errors = driver.run(SUITE, status=1, env=env)
    assert "another version" in errors
    assert sources.edition() in errors and "has coco-clustering 9.9" in errors


@posix_only
@pytest.mark.slow
def test_a_python_that_never_answers(driver_built_with):
    driver = driver_built_with("-DCOCO_CLUSTERING_START_SECONDS=1", compiler="clang")
    _, errors = driver.run(SUITE, status=1, env=script("sleep 600"))
    assert "did not answer within" in errors


@posix_only
def test_python_starts_whatever_the_host_has_set_or_prints(driver):
    Path("numpy.py").write_text("raise SystemExit('the wrong NumPy')")
    printed, _ = driver.run(SUITE, env={"PYTHONHOME": "absent", "PYTHONPATH": "."})
    assert printed == [["405"]]
    printed, _ = driver.run(SUITE, env=script(f'echo Welcome; exec "{sys.executable}" "$@"'))
    assert printed == [["405"]]


AS_ON_MACOS = """
import os
sysconf = os.sysconf
os.sysconf = lambda name: 2**63 - 1 if name == "SC_OPEN_MAX" else sysconf(name)
"""


@posix_only
def test_python_starts_where_there_is_no_limit_on_open_files(driver, python_after):
    printed, _ = driver.run(SUITE, env=python_after(AS_ON_MACOS))
    assert printed == [["405"]]


@posix_only
def test_python_holds_none_of_the_programs_files(driver):
    import resource

    high = min(resource.getrlimit(resource.RLIMIT_NOFILE)[0] - 1, 5000)
    with (
        open("mine", "w") as file,
        open(os.dup2(file.fileno(), high), "w"),
        driver.session(pass_fds=[file.fileno(), high]) as session,
    ):
        session.do(SUITE)
        held = psutil.Process(session.process.pid).open_files()
        assert [Path(each.path).name for each in held] == ["mine"] * 2
        assert session.python().open_files() == []


def test_text_stays_text(driver):
    text = "%s%n $(touch gone) `x`; 'é' \\ λ"
    options = f'result_folder: "%s a;$b" algorithm_info: "{text}" algorithm_nam: %n'
    printed, errors = driver.run(SUITE, ("observer", 0, "bbob", options), ("folder", 0), *TRIAL)
    assert Path(printed[2][0]) == Path("exdata/%s a;$b")
    assert f"% {text}\n" in Path("exdata/%s a;$b/bbobexp_f2.info").read_text("utf-8")
    assert errors.startswith("COCO WARNING: Unknown option 'algorithm_nam'")
    assert os.listdir() == ["exdata"]


def test_paths_are_the_programs_as_it_changes_directory(driver):
    shutil.copytree(ROOT / "tests/formats/2/suite", "there/suite")
    printed, _ = driver.run(
        *[SUITE, ("chdir", "there"), ("suite", "suite/line.toml", "", "")],
        *[("observer", 0, "bbob", ""), ("chdir", ".."), *TRIAL, ("folder", 0)],
    )
    assert Path(printed[-1][0]).samefile("there/exdata/default")
    assert len(records("there/exdata/default")) == 1


def test_log_levels_and_no_observer_need_no_python(driver):
    levels = [("say", level, "%d") for level in ("error", "info", "", "loud")]
    nameless = [("observer", 0, "no_observer", ""), ("folder", 0)]
    printed, errors = driver.run(*levels, *nameless, env={"COCO_CLUSTERING_PYTHON": "absent"})
    assert printed == [["warning"], ["error", "%d 7"], *[["info", "%d 7"]] * 2, [""], [""]]
    assert errors.count("COCO WARNING: %d 7") == 3 and "Unknown log level 'loud'" in errors


def test_the_command_overwrites_only_its_own_files():
    cli("bindings", "--output", "new/folder")
    source, header = Path("new/folder/coco.c"), Path("new/folder/coco.h")
    written = source.read_bytes()
    source.write_bytes(written.replace(b"\n", b"\r\n"))  # as git does on Windows
    cli("bindings", "--output", "new/folder")
    assert source.read_bytes() == written
    source.unlink()
    for users in (header.read_bytes() + b"/* mine */", b"/* COCO's */ \xff", b""):
        header.write_bytes(users)
        done = cli("bindings", "--output", "new/folder", status=2)
        assert "coco.h was not written by this command" in done.stderr
        assert header.read_bytes() == users and not source.exists()


@posix_only
def test_an_odd_path_of_python_survives_in_c(monkeypatch):
    python = Path('a "b\\ ??/ */ é%s@SETTINGS@/python').absolute()
    python.parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"')
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    write_bindings(Path())
    Path("main.c").write_text('#include "coco.c"\nint main(void) { coco_observer("bbob", ""); }')
    execute([program("clang"), "-std=c99", "main.c", "-lm"])
    execute(["./a.out"])
    assert Path("exdata/default").is_dir()
