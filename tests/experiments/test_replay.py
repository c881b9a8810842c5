"""A run goes on in a folder only if its solver makes the trials that the folder holds."""

import itertools
import re
import runpy
import shlex
import shutil
import sys
import tempfile
import threading
import weakref
from collections import Counter
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from helpers import TINY, cli, coco_files, contents, records, stopping_at
from hypothesis import example, given, settings
from hypothesis import strategies as st

import coco_clustering as cc
from coco_clustering.experiments import trial
from coco_clustering.logs import reading
from coco_clustering.logs.layout import Manifest
from coco_clustering.logs.reading import ResultFolder

CLIMB = '''
import importlib, json, os

def climb(problem, budget, rng):
    """A hill climber."""
    helper = importlib.import_module("helper")
    sigma = 5.0 * json.load(open("config.json"))["sigma"] * float(os.environ.get("SIGMA", 1))
    x = problem.initial_solution
    f = problem(x)
    for step in range(budget - 1):
        y = x + sigma * helper.noise(rng, len(x))
        if (problem.k, problem.id_instance, step) == (3, 7, 0):
            y = y + 0.0
        if (g := problem(y)) < f:
            x, f = y, g
'''
HELPER = "def noise(rng, n):\n    return 1.0 * rng.normal(size=n)\n"


def write_solver():
    Path("mine.py").write_text(CLIMB)
    Path("helper.py").write_text(HELPER)
    Path("config.json").write_text('{"sigma": 1}')


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


HARMFUL = {
    "a constant": ("mine.py", "5.0 *", "5.5 *"),
    "a rare branch": ("mine.py", "y + 0.0", "y + 0.5"),
    "a helper": ("helper.py", "1.0 *", "2.0 *"),
    "a rare branch of a helper": ("helper.py", "size=n)", "size=n) * (1 + (n == 8))"),
    "a file": ("config.json", "1", "2"),
}
HARMLESS = {
    "a name": ("mine.py", "step", "turn"),
    "a docstring": ("mine.py", "A hill", "One hill"),
    "a branch that no trial takes": ("mine.py", "    f = p", "    assert budget\n    f = p"),
    "an unused function": ("helper.py", "def noise", "def unused(): pass\ndef noise"),
}
EDITS = HARMFUL | HARMLESS


@settings(max_examples=4)
@given(
    edits=st.sets(st.sampled_from(list(EDITS)), min_size=1, max_size=2),
    solver=st.sampled_from(["mine.py:climb", "mine:climb"]),
    trials=st.integers(5, 9),
    seed=st.integers(0, 99),
)
@example(edits={"a rare branch"}, solver="mine.py:climb", trials=8, seed=1)
@example(edits={"a rare branch"}, solver="mine:climb", trials=6, seed=1)
@example(edits={"a rare branch of a helper"}, solver="mine:climb", trials=5, seed=1)
@example(edits={"a file"}, solver="mine.py:climb", trials=5, seed=1)
def test_a_resume_is_refused_just_if_a_kept_trial_is_not_what_a_fresh_run_gives(
    run, edits, solver, trials, seed
):
    work = Path(tempfile.mkdtemp(dir="."))
    common = {"k": "2-4", "trials": trials, "seed": seed, "max_evaluations": 6}
    write_solver()
    kept = run(solver, output=work / "kept", **common)
    before = contents(kept)
    for name in edits:
        edit(*EDITS[name])
    fresh = run(solver, output=work / "fresh", **common)
    if coco_files(fresh) == coco_files(kept):
        assert edits <= {*HARMLESS, "a rare branch"}
        assert coco_files(run(solver, output=work / "kept", **common)) == coco_files(fresh)
    else:
        with pytest.raises(cc.ClusteringError, match="does not give"):
            run(solver, output=work / "kept", **common)
        assert contents(kept) == before


def noting(problem, budget, rng):
    with open("played", "a") as played:
        print(problem.k, problem.id, file=played)
    problem.evaluate_many(problem.initial_solution + rng.random((budget, problem.dimension)))


def played_by(run):
    """The k of each trial that is played."""
    Path("played").write_text("")
    run()
    lines = Path("played").read_text().splitlines()
    assert len(set(lines)) == len(lines)
    return Counter(int(line.split()[0]) for line in lines)


def test_how_many_trials_are_replayed():
    def run(solver=noting, **changes):
        return lambda: cc.run(solver, name="a", **TINY | changes)

    run(k="2-3", trials=8)()
    assert played_by(run(k=2, trials=8)) == {2: 5, 3: 5}
    assert played_by(run(k=2, trials=8, overwrite=True)) == {2: 8, 3: 8}
    assert not played_by(run(k=2, trials=8, replay=False))
    assert played_by(run(lambda *all: noting(*all), k=2, trials=8)) == {2: 8, 3: 8}
    run(datasets="iris,ruspini", k="2-10", trials=2, output="wide")()
    assert played_by(run(trials=2, output="wide")) == dict.fromkeys(range(2, 11), 2)
    run(version=1, output="versioned")()
    assert not played_by(run(version=1, output="versioned"))


def test_replays_stop_at_the_first_difference():
    def other(problem, budget, rng):
        noting(problem, budget, np.random.default_rng(1))

    def refused():
        with pytest.raises(cc.ClusteringError):
            cc.run(other, name="a", **TINY)

    cc.run(noting, name="a", **TINY)
    assert played_by(refused) == {2: 1}


def test_a_refusal_says_where_the_trials_part_and_each_of_its_ways_works(run):
    source = "def f(problem, budget, rng):\n    problem.evaluate_many([[50] * 4] * 6 + [[{}] * 4])"
    once = {"restarts": False, "trials": 1}
    Path("mine.py").write_text(source.format(60))
    old = contents(folder := run("mine.py:f", **once), "*dat")
    Path("mine.py").write_text(source.format(70))
    where = (
        r"Ruspini, k=2, instance 1 parts from the kept one at evaluation 7.*mine\.py has changed"
    )
    with pytest.raises(cc.ClusteringError, match=where) as refusal:
        run("mine.py:f", **once)
    version, name = re.findall(r"--(?:name|version) (\S+)", str(refusal.value))
    new = contents(run("mine.py:f", name=name, **once), "*dat")
    assert contents(run("mine.py:f", version=version, **once), "*dat") == old != new
    (folder / "notes.txt").write_text("mine")
    assert contents(run("mine.py:f", overwrite=True, **once), "*dat") == new
    assert (folder / "notes.txt").read_text() == "mine"


def test_overwrite_discards_only_what_would_be_refused(capsys):
    cc.run("random-search", **TINY | {"k": "2-3"})
    assert len(records(cc.run("random-search", overwrite=True, **TINY))) == 6
    other = TINY | {"seed": 2}
    overwritten = cc.run("random-search", overwrite=True, **other)
    assert contents(overwritten) == contents(cc.run("random-search", output="fresh", **other))
    assert capsys.readouterr().err.count("Overwriting") == 1


def test_overwrite_with_no_complete_trial_is_an_error_and_changes_nothing(run):
    write_solver()
    before = contents(run("mine.py:climb"))
    edit("mine.py", "f = problem(x)", "f = problme(x)")
    with pytest.raises(cc.ClusteringError, match=r"nothing is overwritten.*NameError"):
        run("mine.py:climb", max_evaluations=20, overwrite=True)
    assert contents("exdata/climb") == before


@pytest.mark.slow
def test_an_overwrite_that_stops_at_any_write_leaves_the_old_experiment_or_the_new():
    old, new = TINY | {"trials": 2}, TINY | {"trials": 1, "suite": "clustering-rotated"}
    expected = contents(cc.run("random-search", output="whole", **new))
    original = cc.run("random-search", output="old", **old)
    states = []
    for write in itertools.count(1):
        folder = shutil.copytree(original, Path(f"stopped{write}/random-search"))
        with stopping_at(write):
            cc.run("random-search", output=folder.parent, overwrite=True, **new)
            break
        results = ResultFolder(folder)
        states.append((results.suite.name, len(list(results.trials()))))
        cc.run("random-search", output=folder.parent, overwrite=True, **new)
        assert contents(folder) == expected
    assert [state for state, _ in itertools.groupby(states)] == [
        ("clustering", 2),
        ("clustering-rotated", 1),
    ]


@pytest.mark.parametrize("form", ["program", "callable"])
def test_overwrite_deletes_no_source_which_may_be_the_only_copy(run, form):
    write_solver()
    source = run("mine.py:climb", name="a", keep_source=True) / "source"
    if form == "program":
        (source / "program.py").write_text(
            "[input() for _ in range(4)]; print('eval 40 50 70 120'); input(); print('done')"
        )
        solver = f"exec:{shlex.quote(sys.executable)} {source.as_posix()}/program.py"
    else:
        (source / "edited.py").write_text("def f(p, budget, rng):\n    p([50] * 4)\n")
        solver = runpy.run_path(source / "edited.py")["f"]
    before = contents(source)
    folder = run(solver, name="a", restarts=False, overwrite=True)
    assert [record.evaluations for record in records(folder)] == [1, 1, 1]
    assert contents(source) == before
    assert Manifest.read(folder).experiment.kept_solver is None


def test_overwrite_under_a_version_keeps_the_new_source(run):
    write_solver()
    run("mine.py:climb", version=1, keep_source=True)
    edit("mine.py", "5.0", "6.0")
    folder = run("mine.py:climb", version=2, keep_source=True, overwrite=True)
    assert "6.0" in (folder / "source/mine.py").read_text()


def test_a_copy_that_an_overwritten_solver_left_does_not_pass_for_the_new_one(run):
    write_solver()
    run("mine.py:climb", version=1, keep_source=True)
    edit("mine.py", "5.0", "6.0")
    run("mine.py:climb", version=2, overwrite=True)
    folder = run("mine.py:climb", version=2, keep_source=True)
    assert "6.0" in (folder / "source/mine.py").read_text()


def test_two_paths_that_end_alike_are_two_solvers(tmp_path_factory):
    def configured(problem, budget, rng, path):
        problem(problem.initial_solution + len(path))

    paths = [str(tmp_path_factory.mktemp(name) / "c.json") for name in ("a", "longer")]
    folders = cc.run(configured, params={"path": paths}, version=1, **TINY)
    assert len(set(folders)) == len(cc.load_results("exdata").solvers) == 2
    assert not any(b"longer" in content for content in contents("exdata").values())


def test_overwrite_leaves_what_run_did_not_make():
    Path("exdata/notes").mkdir(parents=True)
    Path("exdata/notes/a.info").write_text("mine")
    with cc.get_problem("iris", 2).observe_with(
        cc.Observer("clustering", "result_folder: seen")
    ) as problem:
        problem(problem.initial_solution)
    before = contents("exdata")
    for name, message in [("notes", "not made by"), ("seen", "by an Observer")]:
        with pytest.raises(cc.ClusteringError, match=message):
            cc.run("random-search", name=name, overwrite=True, **TINY)
    assert contents("exdata") == before


@pytest.mark.slow
def test_on_the_command_line_a_refusal_changes_no_folder_and_other_solvers_resume():
    write_solver()
    flags = ["--datasets", "ruspini", "--k", 2, "--trials", 2, "-b", 5, "--no-report"]
    cli("run", "random-search", "mine.py:climb", *flags)
    edit(*HARMFUL["a file"])
    before = contents("exdata")
    (line,) = cli("run", "swap", "mine.py:climb", *flags, status=2).stderr.splitlines()
    assert "a file or setting that it reads" in line and contents("exdata") == before
    assert not Path("exdata/swap").exists()
    said = cli("run", "random-search", "mine.py:climb", *flags, "--overwrite").stderr
    assert re.search("Resuming exdata.random-search: 2 finished.*\nOverwriting exdata.climb", said)


@pytest.mark.slow
def test_an_edited_helper_of_a_program_is_refused():
    Path("helper.py").write_text("X = 50")
    Path("solver.py").write_text(
        "import helper; [input() for _ in range(4)]\n"
        "print('eval', *[helper.X] * 4); input(); print('done')"
    )
    command, once = f"exec:{shlex.quote(sys.executable)} solver.py", TINY | {"restarts": False}
    cc.run(command, **once)
    cc.run(command, **once)
    edit("helper.py", "50", "60")
    with pytest.raises(cc.ClusteringError, match="a file or setting that it reads"):
        cc.run(command, **once)


@pytest.fixture
def restart_python(monkeypatch):
    def forget():
        for name in ("mine", "helper"):
            sys.modules.pop(name, None)

    monkeypatch.syspath_prepend(Path.cwd())
    forget()
    yield forget
    forget()


def test_the_trials_of_a_module_that_was_not_reloaded_are_not_the_new_codes(restart_python):
    write_solver()
    stale = import_module("mine").climb
    edit(*HARMFUL["a rare branch"])
    many = TINY | {"k": "2-3", "trials": 15, "max_evaluations": 3}
    cc.run(stale, **many)
    restart_python()
    with pytest.raises(cc.ClusteringError, match="k=3, instance 7"):
        cc.run(import_module("mine").climb, **many)


@pytest.mark.slow
def test_a_module_that_was_changed_by_hand_is_refused(restart_python):
    write_solver()
    climb = import_module("mine").climb
    cc.run(climb, **TINY)
    sys.modules["helper"].noise = lambda rng, n: rng.random(n)
    with pytest.raises(cc.ClusteringError, match="a file or setting that it reads"):
        cc.run(climb, **TINY)


def test_a_callables_helper_that_is_loaded_by_name_is_copied_by_every_run(restart_python):
    write_solver()
    for output in ("first", "second"):
        folder = cc.run(import_module("mine").climb, keep_source=True, output=output, **TINY)
        assert set(contents(folder / "source")) == {"mine.py", "helper.py", "run_mine.py"}


@pytest.mark.parametrize("solver", ["mine.py:solve", "mine:solve"])
def test_a_module_that_only_one_trial_loads_is_copied_and_its_edit_is_seen(run, solver):
    Path("utils").mkdir()
    Path("utils/rare.py").write_text("X = 50")
    Path("utils/unused.py").write_text("")
    Path("mine.py").write_text(
        "def solve(problem, budget, rng):\n"
        "    x = __import__('utils.rare').rare.X if problem.id_instance == 14 else 40\n"
        "    problem([x] * 4)"
    )
    many = {"trials": 15, "restarts": False, "keep_source": True}
    folder = run(solver, **many)
    assert set(contents(folder / "source")) - {"run_mine.py"} == {"mine.py", "utils/rare.py"}
    edit("utils/rare.py", "50", "60")
    with pytest.raises(cc.ClusteringError, match=r"instance 14.*utils/rare\.py has changed"):
        run(solver, **many)


def test_a_helper_that_is_asked_for_by_name_counts_although_it_was_loaded(restart_python):
    write_solver()
    import_module("helper")
    folder = cc.run(import_module("mine").climb, keep_source=True, **TINY)
    assert "helper.py" in Manifest.read(folder).experiment.checksums
    assert (folder / "source/helper.py").exists()


def test_a_mended_crash_resumes_and_the_kept_source_follows(run, capsys):
    write_solver()
    edit("mine.py", "y + 0.0", "y + zero")
    many = {"k": 3, "trials": 8, "keep_source": True}
    with pytest.warns(cc.ClusteringWarning, match="1 trial.*NameError"):
        run("mine.py:climb", **many)
    edit("mine.py", "zero", "0.0")
    folder = run("mine.py:climb", **many)
    assert [record.status for record in records(folder)] == ["complete"] * 8
    vouching = Manifest.read(folder).experiment.version_to_vouch
    assert re.search(f"Playing the 7 finished .*--version {vouching}", capsys.readouterr().err)
    assert (folder / "source/mine.py").read_text() == CLIMB
    edit(*HARMLESS["a name"])
    run("mine.py:climb", k=3, trials=8)
    assert Manifest.read(folder).experiment.kept_solver is None


def test_a_replay_that_raises_is_a_difference_and_costs_no_trial(run):
    write_solver()
    before = contents(run("mine.py:climb"))
    Path("config.json").unlink()
    with pytest.raises(cc.ClusteringError, match=r"evaluation 1, and fails \(FileNotFoundError"):
        run("mine.py:climb")
    assert contents("exdata/climb") == before


@pytest.mark.slow
def test_a_replay_that_times_out_is_a_difference_and_costs_no_trial():
    Path("mine.py").write_text(
        "import os, time\n"
        "def solve(problem, budget, rng):\n"
        "    time.sleep(99 * os.path.exists('hang'))\n"
        "    problem([50] * 4)"
    )
    before = contents(cc.run("mine.py:solve", **TINY))
    Path("hang").touch()
    with pytest.raises(cc.ClusteringError, match="the trial timeout"):
        cc.run("mine.py:solve", trial_timeout=0.3, **TINY)
    assert contents("exdata/solve") == before


def test_a_helper_that_is_edited_during_a_run_has_every_trial_replayed():
    Path("helper.py").write_text("X = 50")
    Path("mine.py").write_text(
        "import os, helper\n"
        "def solve(problem, budget, rng):\n"
        "    if problem.id_instance == 2 and helper.X == 50:\n"
        "        open('helper.py', 'w').write('X = 60')\n"
        "        os._exit(1)\n"
        "    problem([helper.X] * 4)"
    )
    with pytest.warns(cc.ClusteringWarning) as said:
        cc.run("mine.py:solve", **TINY)
    assert "helper.py was edited during the run" in str(said[0].message)
    with pytest.raises(cc.ClusteringError, match="instance 1 parts"):
        cc.run("mine.py:solve", **TINY)


def test_a_version_replaces_the_check():
    cc.run(lambda p, budget, rng: p([50] * 4), version=1, **TINY)
    other = lambda p, budget, rng: p([60] * 4)  # noqa: E731
    assert len(records(cc.run(other, version="1", **TINY | {"trials": 4}))) == 4
    for version in (2, None):
        with pytest.raises(cc.ClusteringError, match=r"another version.*--version 1"):
            cc.run(other, version=version, **TINY)


def test_a_solver_that_cannot_be_pickled_resumes_by_its_replays_alone():
    lock = threading.Lock()

    def solve(problem, budget, rng):
        with lock:
            noting(problem, budget, rng)

    many = TINY | {"trials": 12}
    cc.run(solve, **many)
    assert played_by(lambda: cc.run(solve, **many)) == {2: 12}
    with pytest.raises(cc.ClusteringError, match=r"may have changed.*--version"):
        cc.run(solve, replay=False, **many)


def test_a_file_with_a_very_long_sum_resumes(run):
    terms = " + ".join(["0.1"] * 400)
    Path("mine.py").write_text(f"def solve(problem, budget, rng):\n    problem([{terms}] * 4)")
    run("mine.py:solve")
    assert len(records(run("mine.py:solve", trials=4))) == 4


def test_a_resume_holds_the_logs_of_one_problem_at_a_time(monkeypatch):
    many = TINY | {"k": "2-9", "trials": 4}
    cc.run(noting, **many)
    alive, most, read_block = [], 0, reading.read_block

    def counting(*arguments):
        nonlocal most
        trials = read_block(*arguments)
        alive.extend(weakref.ref(trial.record) for trial in trials)
        most = max(most, sum(record() is not None for record in alive))
        return trials

    monkeypatch.setattr(reading, "read_block", counting)
    cc.run(noting, **many)
    assert len(alive) >= 32 and most <= 8  # the next problem's are read before the last's go


# Libraries


def made_with_another_numpy(folder):
    manifest = Manifest.read(folder)
    replace(manifest, libraries=manifest.libraries | {"numpy": "0.9"}).write(folder)


def test_a_built_in_solver_is_replayed_only_after_an_upgrade(monkeypatch):
    folder = cc.run("random-search", **TINY)
    with monkeypatch.context() as upgrade:
        upgrade.setattr("coco_clustering.solvers.random_search.random_search", noting)
        assert not played_by(lambda: cc.run("random-search", **TINY))
        made_with_another_numpy(folder)
        upgrade.setattr(trial, "_solve", lambda solver, problem, *rest: problem([50] * 4))
        with pytest.raises(
            cc.ClusteringError, match=f"numpy has changed from 0.9 to {np.__version__}"
        ):
            cc.run("random-search", **TINY)
    cc.run("random-search", **TINY)
    assert Manifest.read(folder).libraries["numpy"] == f"0.9 and {np.__version__}"


def test_a_folder_that_has_seen_an_upgrade_still_refuses_a_changed_file(run):
    write_solver()
    made_with_another_numpy(run("mine.py:climb"))
    with pytest.raises(cc.ClusteringError, match=r"--no-replay cannot keep.*numpy has changed"):
        run("mine.py:climb", replay=False)
    run("mine.py:climb", trials=4)
    edit(*HARMFUL["a file"])
    with pytest.raises(cc.ClusteringError, match="does not give"):
        run("mine.py:climb", trials=4)


def test_under_a_version_an_upgrade_is_a_warning():
    made_with_another_numpy(cc.run("random-search", version=1, **TINY))
    with pytest.warns(cc.ClusteringWarning, match="numpy has changed from 0.9"):
        cc.run("random-search", version=1, **TINY)
