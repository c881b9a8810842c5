import os
import sys
from concurrent.futures import ThreadPoolExecutor
from math import inf
from pathlib import Path

import cocoex
import pytest
from cocoex.noiser import Noisifier
from helpers import F_STAR, coco_files, contents, execute, posix_only, python, records, rows

import coco_clustering as cc
from coco_clustering.logs.layout import Manifest
from coco_clustering.logs.reading import ResultFolder

DAT = "data_f2/bbobexp_f2_DIM4"
X = [10, 50, 90, 90]


def trial(observer, index=0, evaluations=3):
    with cc.Suite().get_problem(index, observer) as problem:
        return [problem(X) for _ in range(evaluations)]


def test_columns_and_record():
    f, *_ = trial(observer := cc.Observer("clustering", "result_folder: a"))
    assert observer.result_folder == os.path.join("exdata", "a")
    gap = f / F_STAR["ruspini", 2] - 1
    assert rows(f"exdata/a/{DAT}.dat")[0] == pytest.approx([1, 0, gap, f, f, *X], rel=1e-9)
    assert Path("exdata/a/bbobexp_f2.info").read_text().endswith(f"{DAT}.dat, 1:3|{gap:.1e}")
    (record,) = records("exdata/a")
    assert (record.best_f, record.best_x, record.status, record.budget) == (f, X, "complete", None)


def test_a_trial_without_evaluations_leaves_nothing():
    with cc.Suite().get_problem(0, cc.Observer()) as problem:
        problem.recommend(X)
    assert contents("exdata") == {}


def test_restarts_and_recommendations():
    with cc.Suite().get_problem(0, observer := cc.Observer()) as problem:
        for n in range(1, 40):
            problem(X)
            if n == 33:
                observer.signal_restart(problem)
                problem.recommend(cc.optimum("ruspini", 2).centres.ravel())
        assert (problem.evaluations, problem.final_target_hit) == (39, False)
    assert [row[0] for row in rows(f"exdata/default/{DAT}.rdat")] == [34]
    assert [(row[0], row[2] < 1e-14) for row in rows(f"exdata/default/{DAT}.mdat")] == [
        (33, True),
        (39, True),
    ]


def test_open_problems_and_stacked_observers_do_not_mix():
    first, late, suite = cc.Observer(), cc.Observer(), cc.Suite()
    a, b = suite.get_problem(0, first), suite.get_problem(1, first)
    del suite
    a(cc.optimum("ruspini", 2).centres.ravel())
    a.add_observer(late)
    for step in range(50):
        a([10, 50, 90, 200 - step])
        b(X)
    with pytest.raises(ValueError, match="already"):
        a.observe_with(late)
    b.free()
    del a
    assert [(r.instance, r.evaluations) for r in records(first.result_folder)] == [(2, 50), (1, 51)]
    (seen,) = records(late.result_folder)
    assert (seen.evaluations, seen.best_x) == (50, [10, 50, 90, 151])


def test_eight_observers_with_one_name():
    with ThreadPoolExecutor(8) as pool:
        folders = pool.map(
            lambda _: cc.Observer("bbob", "result_folder: a").result_folder, range(8)
        )
    assert sorted(Path(f).name for f in folders) == ["a", *(f"a-000{i}" for i in range(1, 8))]


@pytest.mark.parametrize("form", ["dict", "quoted", "bare"])
def test_absolute_paths_names_and_chdir(form, tmp_path):
    folder, name = tmp_path / "mes résultats" / "emu", "scipy:CMA (μ=50), v2"
    options = {
        "dict": {"result_folder": folder, "algorithm_name": name},
        "quoted": f'result_folder: "{folder}" algorithm_name: "{name}"',
        "bare": f"result_folder: {folder} algorithm_name: {name}",
    }
    absolute, relative = cc.Observer("clustering", options[form]), cc.Observer()
    os.chdir(folder.parent)
    trial(absolute)
    trial(relative)
    assert Manifest.read(folder).name == name
    assert relative.result_folder == str(tmp_path / "exdata" / "default")
    assert len(records(relative.result_folder)) == 1


def test_a_genuine_observer_logs_as_ours_does():
    options = "result_folder: {} algorithm_name: A number_target_triggers: 3"
    for observer in (
        cocoex.Observer("bbob", options.format("a")),
        cc.Observer("bbob", options.format("b")),
    ):
        with cc.Suite()[0] as problem:
            assert observer.observe(problem) is observer and problem.observers == [observer]
            problem(X)
            observer.signal_restart(problem)
            problem(problem.initial_solution)
    assert coco_files("exdata/a") == coco_files("exdata/b")
    assert len(rows(f"exdata/a/{DAT}.rdat")) == 1


def test_what_would_log_nothing_or_mix_is_refused():
    with pytest.raises(ValueError, match="would log nothing"):
        trial(cocoex.Observer("no_observer", ""))
    suite, genuine = cocoex.Suite("bbob", "", ""), cocoex.Observer("bbob", "")
    with suite.get_problem(0, genuine) as sphere:
        sphere([0, 0])
        with pytest.raises(ValueError, match="clustering problems only"):
            cc.Observer().observe(sphere)
    with pytest.raises(ValueError, match="another suite's logs"):
        trial(genuine)
    trial(ours := cc.Observer())
    with pytest.raises(ValueError, match="another suite"):
        cc.Suite(cc.new_suite([0, 1, 5], "s", k=2)).get_problem(0, ours)


def test_an_unwritable_folder_raises():
    Path("exdata").write_text("a file")
    with pytest.raises(OSError):
        cc.Observer()


LOOP = """
    import os, sys, coco_clustering as cc
    observer = cc.Observer()
    for problem in cc.Suite():
        problem.observe_with(observer)
        for _ in range(100):
            problem(problem.initial_solution)
        if problem.id_instance == 3:
            {}
"""


@posix_only
def test_a_full_disk_raises_and_leaves_whole_trials():
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (13000, 13000))"
    assert "OSError" in python(LOOP.format(limit), status=1).stderr
    found = records("exdata/default")
    for kind in ("dat", "tdat", "rdat", "mdat"):
        assert Path(f"exdata/default/{DAT}.{kind}").read_text().count("%") == len(found) >= 3


@pytest.mark.parametrize(
    ("ending", "last"),
    [
        ("break", ["complete"]),
        ("1 / 0", ["failed"]),
        ("try: 1 / 0\n            finally: problem.free()", ["failed"]),
        ("raise KeyboardInterrupt", ["interrupted"]),
        ("sys.exit('fatal')", ["interrupted"]),
        ("raise SystemExit(1)", ["interrupted"]),
        ("problem.free(); sys.exit('fatal')", ["complete"]),
        pytest.param("os.kill(os.getpid(), 9)", [], marks=posix_only),
    ],
)
def test_only_a_finished_trial_looks_complete(ending, last):
    python(LOOP.format(ending), status=None)
    assert [record.status for record in records("exdata/default")] == ["complete"] * 2 + last
    listed = Path("exdata/default/bbobexp_f2.info").read_text().count("|")
    assert listed == 2 + (last == ["complete"])


SCRIPT = """
import sys, threading, coco_clustering as cc

def solve(instance, ending):
    problem = cc.get_problem("ruspini", 2, instance=instance).observe_with(observer)
    problem(problem.initial_solution)
    ending()
    return problem

observer = cc.Observer()
solve(1, list)
"""


@pytest.mark.parametrize(
    ("rest", "last"),
    [
        ("kept = solve(2, list)", "complete"),
        ("threading.Thread(target=solve(2, list).free).start()", "complete"),
        ("solve(2, list); sys.exit(0)", "complete"),
        ("solve(2, lambda: sys.exit('fatal'))", "interrupted"),
        ("kept = solve(2, list); cc.load_results('exdata')", "interrupted"),
    ],
)
def test_a_script_that_simply_ends_loses_nothing(rest, last):
    Path("script.py").write_text(SCRIPT + rest)
    execute([sys.executable, "script.py"], status=None)
    assert [record.status for record in records("exdata/default")] == ["complete", last]


def test_a_tool_may_exit_after_the_script_has_ended():
    Path("script.py").write_text(SCRIPT + "kept = solve(2, list)")
    python("import runpy, sys; kept = runpy.run_path('script.py', None, '__main__'); sys.exit()")
    assert [record.status for record in records("exdata/default")] == ["complete"] * 2


def test_results_are_not_read_while_one_of_their_trials_is_open():
    suite, observer, other = cc.Suite(), cc.Observer(), cc.Observer()
    trial(other)
    for index in range(3):
        problem = suite.get_problem(index, observer)
        problem(X)
    for read in (cc.load_results, cc.report, records):
        with pytest.raises(ValueError, match=r"Ruspini, k=2, instance 3, is still open.*free\(\)"):
            read(observer.result_folder)
    assert len(records(other.result_folder)) == 1
    problem.free()
    with suite.get_problem(3, observer):  # with no evaluation, it has nothing to add
        assert len(records(observer.result_folder)) == 3


def test_a_failed_trial_leaves_nothing_private_in_the_folder(tmp_path):
    home = tmp_path / "secret home"
    home.mkdir()
    (home / "script.py").write_text(
        "import coco_clustering as cc\n"
        f"observer = cc.Observer('bbob', {{'result_folder': {str(home / 'a')!r}}})\n"
        "for problem in cc.Suite():\n"
        "    problem.observe_with(observer)(problem.initial_solution)\n"
        "    if problem.id_instance == 2:\n"
        "        open(__file__ + '.cfg')  # a secret remark\n"
    )
    Path("work").mkdir()
    assert "secret" in execute([sys.executable, home / "script.py"], status=1, cwd="work").stderr
    written = b"".join(contents(home / "a").values()).decode(errors="replace")
    assert 'File "script.py", line 6' in written and "'script.py.cfg'" in written
    assert "secret" not in written and tmp_path.name not in written


def repeat(repeater, suite, observer, wrap=lambda problem: problem):
    """COCO's standard loop. Gives each trial's dimension and evaluations, in order."""
    made = []
    while not repeater.done(message=False):
        for problem in suite:
            if not repeater.done(problem):
                problem = wrap(problem.observe_with(observer))
                for _ in range(30 - len(made)):
                    problem(repeater.initial_solution_proposal(problem))
                repeater.track(problem)
                made.append((problem.dimension, problem.evaluations))
    return made


@pytest.mark.parametrize(
    ("multiplier", "budgets"),
    [(50, [200, 300]), (2.6, [10, 15]), (0.2, [None, 1]), (0, [None, None]), (inf, [2**62] * 2)],
)
@pytest.mark.parametrize("noisy", [False, True])
def test_a_repeater_records_its_budget_and_trials_keep_their_order(multiplier, budgets, noisy):
    suite = cc.Suite("clustering", "instances: 2,1", "datasets: ruspini k: 2-3")
    repeater = cocoex.ExperimentRepeater(multiplier, max_sweeps=4)
    wrap = Noisifier().noisify if noisy else lambda problem: problem
    made = repeat(repeater, suite, cc.Observer(), wrap)
    found = [trial.record for trial in ResultFolder(Path("exdata/default")).trials()]
    for k, budget in zip((2, 3), budgets, strict=True):
        on_problem = [record for record in found if record.k == k]
        assert [record.evaluations for record in on_problem] == [n for d, n in made if d == 2 * k]
        assert {record.repeater_budget for record in on_problem} == {budget}


def test_a_repeater_on_bbob_is_as_it_was():
    repeater = cocoex.ExperimentRepeater(40)
    suite = cocoex.Suite("bbob", "instances: 1", "dimensions: 2 function_indices: 1")
    assert repeat(repeater, suite, None) == [(2, 30), (2, 29), (2, 28)]
    assert repeater.evaluations((1, 2)) == [87]
