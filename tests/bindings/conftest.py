"""Building the test programs, and talking to driver.c."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from helpers import execute, is_gone, program, started, wait_for

from coco_clustering.bindings.writing import write_bindings

HERE = Path(__file__).parent
STRICT = ["-Wall", "-Wextra", "-Wshadow", "-pedantic", "-Werror"]
SANITIZERS = ["-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


@pytest.fixture(scope="session")
def pair(tmp_path_factory, no_network):
    """The folder with coco.c and coco.h."""
    folder = tmp_path_factory.mktemp("bindings")
    write_bindings(folder)
    return folder


@pytest.fixture(scope="session")
def build(pair, tmp_path_factory):
    """Compiles a program of this folder together with coco.c, and allows no warning."""

    def build(source, *flags, compiler="gcc"):
        name = f"{Path(source).stem}.exe"
        if os.getenv("PREBUILT"):  # Wine has no compiler, so .ci/portability builds for it
            return Path(os.environ["PREBUILT"], name)
        built = tmp_path_factory.mktemp("built") / name
        sources = [HERE / source, pair / "coco.c"]
        if source.endswith(".cpp"):  # On macOS, g++ is Clang, which must be told both.
            flags = (*flags, "-std=c++11", "-x", "c++")
        execute([program(compiler), *STRICT, *flags, f"-I{pair}", *sources, "-lm", "-o", built])
        return built

    return build


class Driver:
    def __init__(self, path):
        self.path = path

    def run(self, *commands, status=0, env=None):
        """Each command's results, and the standard error. A command is a tuple of words."""
        done = subprocess.run(
            [self.path],
            input=b"".join(map(_line, commands)),
            capture_output=True,
            env={**os.environ, **(env or {})},
            timeout=120,
        )
        errors = done.stderr.decode(errors="replace")
        assert done.returncode == status and "Sanitizer" not in errors, errors
        return list(map(_results, done.stdout.splitlines())), errors

    @contextmanager
    def session(self, **keywords):
        """The running program, in a process group of its own as if a shell had started it."""
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        with started(self.path, **pipes, **keywords, start_new_session=True) as process:
            yield Session(process)


class Session:
    def __init__(self, process):
        self.process = process
        self.do(("folder", 2))  # the program is now running, but has not started Python
        self._other_children = self._children()  # Windows may give it a console

    def _children(self):
        return set(psutil.Process(self.process.pid).children())

    def do(self, *commands):
        """Waits for each command in turn, and returns the results of the last."""
        for command in commands:
            self.process.stdin.write(_line(command))
            self.process.stdin.flush()
            results = _results(self.process.stdout.readline())
        return results

    def python(self):
        (python,) = self._children() - self._other_children
        return python

    def end(self, python):
        """Waits until the program and its Python have both gone; gives the status and errors."""
        status = self.process.wait(60)
        wait_for(lambda: is_gone(python.pid))
        return status, self.process.stderr.read().decode()


def _line(command):
    words = [word if isinstance(word, bytes) else str(word).encode() for word in command]
    return b"\t".join(words) + b"\n"


def _results(line):
    return line.decode(errors="replace").rstrip("\t\r\n").split("\t")


@pytest.fixture(scope="session")
def driver(build):
    """On Linux it runs under AddressSanitizer and UBSan."""
    return Driver(build("driver.c", "-std=c99", *(SANITIZERS if sys.platform == "linux" else [])))


@pytest.fixture(scope="session")
def threads(build):
    """On Linux it runs under ThreadSanitizer."""
    sanitizer = ["-fsanitize=thread"] if sys.platform == "linux" else []
    return build("threads.cpp", "-pthread", *sanitizer, compiler="g++")


@pytest.fixture
def driver_built_with(build):
    return lambda *flags, **keywords: Driver(build("driver.c", *flags, **keywords))


@pytest.fixture
def python_after():
    """Gives the environment in which a program's Python runs some code before it serves."""

    def python_after(code):
        serve = "import runpy; runpy.run_module('coco_clustering.bindings', run_name='__main__')"
        Path("prepared.py").write_text(f"{code}\n{serve}\n")
        Path("python.sh").write_text(f'#!/bin/sh\nexec "{sys.executable}" prepared.py\n')
        Path("python.sh").chmod(0o755)
        return {"COCO_CLUSTERING_PYTHON": "./python.sh"}

    return python_after
