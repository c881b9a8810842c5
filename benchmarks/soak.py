"""Kills `run`, `report` and `new-suite` at seeded moments, and checks that nothing is lost.

python benchmarks/soak.py [KILLS] [SEED]    (1,000 kills by default; POSIX only)

Each command is a fork of this process, which has made the imports, so that the kills fall into
its work and not into its start-up. A command that was killed is started again until it ends, and
its files must then equal those of an unbroken one. A run with --overwrite begins on a folder of
another budget, which must hold all its old trials or only new ones after each kill.
"""

import os
import random
import shutil
import signal
import sys
import time
from collections import Counter
from importlib import import_module
from pathlib import Path

import psutil
from measuring import scratch

from coco_clustering.cli.main import main
from coco_clustering.logs.reading import ResultFolder

RUN = "run random-search kmeans --datasets ruspini --k 2-4 --trials 6 -b 300 --no-report --jobs"
COMMANDS = {
    "run": f"{RUN} 1 --output out",
    "run on workers": f"{RUN} 2 --output out",
    "run with --overwrite": f"{RUN.replace('-b 300', '-b 200')} 1 --output out --overwrite",
    "report": "report results --k 2 --output out",
    "new-suite": "new-suite a.csv b.csv --name s --k 2 --output out",
}
SHARES = {
    "run": 0.3,
    "run on workers": 0.1,
    "run with --overwrite": 0.2,
    "report": 0.2,
    "new-suite": 0.2,
}


def start(command):
    if child := os.fork():
        return child
    quiet = os.open(os.devnull, os.O_WRONLY)
    os.dup2(quiet, 1)
    os.dup2(os.open("errors", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    sys.argv = ["coco-clustering", *command.split()]
    try:
        main()
    except SystemExit as end:
        os._exit(end.code)
    finally:
        os._exit(99)


def attempt(command, delay, aimed=False):
    """Whether it ended by itself. If `aimed`, the delay starts when it has first written."""
    before, child = Path("out").stat().st_mtime_ns if Path("out").exists() else 0, start(command)
    deadline = None if aimed else time.monotonic() + delay
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        if deadline is None and Path("out").exists() and Path("out").stat().st_mtime_ns != before:
            deadline = time.monotonic() + delay
        if deadline is not None and time.monotonic() > deadline:
            workers = psutil.Process(child).children(recursive=True)
            os.kill(child, signal.SIGKILL)
            if os.waitpid(child, 0)[1] == 0:
                return True
            patience = time.monotonic() + 20
            while any(map(is_alive, workers)):
                assert time.monotonic() < patience, "a worker outlived its parent"
                time.sleep(0.01)
            return False
        time.sleep(0.0003)
    # A suite that a kill left whole is not made twice.
    errors = Path("errors").read_text()
    assert ended[1] == 0 or "s.toml exists" in errors, errors
    return True


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def finished():
    folders = [path.parent for path in Path("out").glob("*/clustering.json")]
    return {
        (folder.name, repr(trial.record), trial.rows["dat"])
        for folder in folders
        for trial in ResultFolder(folder).trials()
    }


def files():
    paths = (path for path in Path("out").rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in paths if path.name != "timing.csv"}


def begin(command):
    """An overwrite needs something to overwrite. Returns the old trials."""
    if "--overwrite" in command:
        shutil.copytree("results", "out")
    return finished()


def without_old_trials(old):
    """The finished trials, but for those of a folder that is still whole as it was."""
    trials = finished()
    for folder in {name for name, _, _ in old}:
        before, now = ({t for t in each if t[0] == folder} for each in (old, trials))
        assert now == before or (now and now.isdisjoint(before)), "an overwrite was half done"
    return trials - old


def soak(name, command, wanted, rng):
    begin(command)
    began = time.monotonic()
    assert attempt(command, 600)
    unbroken, expected = time.monotonic() - began, files()
    times = [path.stat().st_mtime for path in expected]
    writing, counts = max(times) - min(times), Counter()
    while counts["kills"] < wanted:
        shutil.rmtree("out")
        old, kept, is_last = begin(command), set(), False
        while not is_last:
            # Half of the kills of a command that writes only at its end are aimed at that.
            aimed = not name.startswith("run") and rng.random() < 0.5
            delay = rng.random() * (writing if aimed else unbroken) * 1.05
            is_spared = counts["kills"] == wanted or rng.random() < 0.1
            is_last = attempt(command, 600 if is_spared else delay, aimed)
            counts["kills"] += not is_last
            assert kept <= (kept := without_old_trials(old)), "a finished trial was lost"
        assert files() == expected, set(files().items()) ^ set(expected.items())
        counts["end states compared"] += 1
    shutil.rmtree("out")
    print(name, dict(counts), flush=True)


if __name__ == "__main__":
    kills, seed = map(int, [*sys.argv[1:], *("1000", "1")[len(sys.argv) - 1 :]])
    for module in ("experiments.runner", "reporting.report", "authoring.new_suite"):
        import_module(f"coco_clustering.{module}")
    import_module("scipy.stats")
    with scratch():
        for table in "ab":
            Path(f"{table}.csv").write_text(f"x,y\n0,0\n0,1.5\n1,0\n9,9\n9,8\n7,{ord(table)}\n")
        assert attempt(f"{RUN} 1 --output results", 600)
        for name, command in COMMANDS.items():
            soak(name, command, round(kills * SHARES[name]), random.Random(seed))
