"""What several test files need."""

import csv
import os
import shutil
import subprocess
import sys
import textwrap
import time
from fractions import Fraction
from pathlib import Path

import psutil
import pytest

from coco_clustering.logs.reading import ResultFolder

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "coco_clustering"]
TINY = {"datasets": "ruspini", "k": 2, "trials": 3, "max_evaluations": 40, "jobs": 1}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals or limits")


def read_csv(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


# The exact costs of the best partitions, from a search that shares nothing with ours.
F_STAR = {
    (row["dataset"], int(row["k"])): float(row["f_star"])
    for row in read_csv(ROOT / "tests/reference/optima.csv")
}


def execute(command, status=0, env=None):
    done = subprocess.run(
        list(map(str, command)),
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **(env or {})},
        timeout=240,
    )
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def cli(*arguments, **keywords):
    return execute([*COMMAND, *arguments], **keywords)


def python(source, **keywords):
    return execute([sys.executable, "-c", textwrap.dedent(source)], **keywords)


def program(name):
    if not shutil.which(name) and not os.getenv("CI"):
        pytest.skip(f"needs {name}")
    return name


def exact_f(points, centres):
    return sum(
        min(
            sum((Fraction(a) - Fraction(b)) ** 2 for a, b in zip(point, centre, strict=True))
            for centre in centres.tolist()
        )
        for point in points.tolist()
    )


def records(folder):
    return [trial.record for trial in ResultFolder(Path(folder)).trials()]


def contents(folder, *patterns):
    paths = (path for pattern in patterns or ["*"] for path in Path(folder).rglob(pattern))
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in paths if p.is_file()}


def coco_files(folder):
    return contents(folder, "*.info", "*dat")


def rows(path):
    lines = Path(path).read_text().splitlines()
    return [[float(word) for word in line.split()] for line in lines if line[0] != "%"]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
