import errno
import itertools
import os
import time
from pathlib import Path

import pytest
from helpers import TINY, coco_files, contents, records

import coco_clustering as cc


def sample(problem, budget, rng):
    if Path(f"fail{problem.id_instance}").exists():
        raise RuntimeError("asked to")
    with open("calls", "a") as calls:
        calls.write("x")
    problem.evaluate_many(rng.uniform(4, 156, (budget, problem.dimension)))


def test_extending_equals_one_run_and_under_a_version_redoes_nothing():
    for version in (None, 1):
        Path("calls").write_text("")
        common = TINY | {"version": version, "output": f"parts{version}"}
        cc.run(sample, **common | {"k": 3, "trials": 2})
        cc.run(sample, **common | {"k": "2-3"})
        cc.run(sample, **common)
        replays = 0 if version else 2 + 6
        assert Path("calls").read_text() == "x" * (6 + replays)
        cc.run(sample, **common | {"k": "2-3", "output": f"whole{version}"})
        assert contents(f"parts{version}") == contents(f"whole{version}")


def test_a_failed_trial_is_kept_apart_and_tried_again():
    Path("fail2").touch()
    with pytest.warns(cc.ClusteringWarning, match="1 trial.*RuntimeError: asked to"):
        folder = cc.run(sample, **TINY)
    assert {r.instance: r.status for r in records(folder)} == {
        1: "complete",
        2: "failed",
        3: "complete",
    }
    assert "in sample" in next(folder.glob("failed/*.txt")).read_text()
    Path("fail2").unlink()
    assert contents(cc.run(sample, **TINY)) == contents(cc.run(sample, output="whole", **TINY))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"max_evaluations": 41}, r"max evaluations 40 \(now 41\)"),
        ({"seed": 2}, r"seed 1 \(now 2\)"),
        ({"restarts": False}, "restarts"),
        ({"stop_at_target": False}, "stop at target"),
        ({"solver": "kmeans"}, r"different solver \(random-search"),
    ],
)
def test_other_settings_are_refused(change, message):
    settings = {"solver": "random-search", "name": "a", **TINY}
    before = contents(cc.run(**settings))
    with pytest.raises(ValueError, match=message):
        cc.run(**settings | change)
    assert contents("exdata/a") == before


def test_a_solver_may_count_and_a_wholly_failed_one_may_be_mended():
    with pytest.warns(cc.ClusteringWarning, match="ZeroDivisionError"):
        cc.run(lambda problem, budget, rng: 1 / 0, name="a", **TINY)
    calls = []

    def counting(problem, budget, rng):
        calls.append(problem.id_instance)
        sample(problem, budget, rng)

    cc.run(counting, name="a", **TINY)
    cc.run(counting, name="a", **{**TINY, "trials": 4})
    assert calls == [1, 2, 3, 1, 2, 3, 4]


def test_foreign_and_busy_folders_are_refused():
    Path("exdata/kmeans").mkdir(parents=True)
    Path("exdata/kmeans/notes.txt").write_text("mine")
    with pytest.raises(ValueError, match="not made by"):
        cc.run("kmeans", **TINY)
    assert contents("exdata") == {"kmeans/notes.txt": b"mine"}

    def intruder(problem, budget, rng):
        with pytest.raises(ValueError, match="in use"):
            cc.run("random-search", name="busy", **TINY)
        sample(problem, budget, rng)

    assert len(records(cc.run(intruder, name="busy", **{**TINY, "trials": 1}))) == 1


@pytest.mark.parametrize("name", ["x" * 100, "../up", "<b>x</b>", "NUL", "CMA (μ=50) & co"])
def test_any_name_gets_a_short_safe_folder(name):
    folder = cc.run("random-search", name=name, **TINY)
    assert folder.parent == Path("exdata") and not set(folder.name) & set('<>:"/\\|?*')
    assert max(map(len, contents("."))) < 100
    assert f"algId = '{name}'" in (folder / "bbobexp_f2.info").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:1 trial")
def test_writes_that_stop_at_every_point_lose_nothing_finished(monkeypatch, capsys):
    """A full disk, or a kill: from some moment on, no file is replaced or removed."""
    expected = contents(cc.run(sample, output="whole", **TINY))
    for moment in itertools.count():
        output = f"stopped{moment}"
        Path("fail2").touch()  # so that the second run has to reorder the trials
        steps = itertools.count()

        def failing(genuine, steps=steps, moment=moment):
            def step(*arguments, **keywords):
                if next(steps) >= moment:
                    raise OSError(errno.ENOSPC, "No space left on device")
                return genuine(*arguments, **keywords)

            return step

        with monkeypatch.context() as full:
            for name in ("replace", "unlink"):
                full.setattr(Path, name, failing(getattr(Path, name)))
            try:
                cc.run(sample, output=output, **TINY)
                os.remove("fail2")
                cc.run(sample, output=output, **TINY)
                break
            except OSError as error:
                assert error.errno == errno.ENOSPC
        Path("fail2").unlink(missing_ok=True)
        folder = Path(output, "sample")
        kept = records(folder) if (folder / "clustering.json").exists() else []
        count = sum(record.status == "complete" for record in kept)
        capsys.readouterr()
        cc.run(sample, output=output, **TINY)
        assert not count or f" kept, {3 - count} to run" in capsys.readouterr().err
        assert contents(folder) == expected
    assert moment > 50 and coco_files(output) == coco_files("whole")


def test_a_lost_file_is_named_and_nothing_more_is_removed():
    folder = cc.run("random-search", **TINY | {"k": "2-3"})
    (folder / "data_f2/bbobexp_f2_DIM6.jsonl").unlink()
    before = contents(folder)
    with pytest.raises(ValueError, match=r"DIM6\.jsonl is damaged"):
        cc.run("random-search", **TINY | {"k": 4})
    assert contents(folder) == before


def test_a_stopped_run_says_which_trials_are_missing():
    def stopping(problem, budget, rng):
        if problem.id_triple == (2, 4, 2) and not Path("go on").exists():
            raise KeyboardInterrupt
        sample(problem, budget, rng)

    with pytest.raises(KeyboardInterrupt) as stop:
        cc.run(stopping, **TINY | {"k": "2-3"})
    assert "stopping on Ruspini, k=2, instance 2" in stop.value.__notes__[0]
    cc.run(stopping, **TINY | {"k": 4})  # another problem's run does not erase the plan
    (note,) = cc.load_results("exdata").notes
    assert "2 planned trial(s) are missing, on Ruspini k=2 (instances 2-3)" in note
    Path("go on").touch()
    assert cc.load_results(cc.run(stopping, **TINY)).notes == []


def test_cpu_time_is_recorded_for_each_trial():
    def busy(problem, budget, rng):
        began = time.process_time()
        while time.process_time() < began + 0.02:
            pass
        time.sleep(0.1)
        sample(problem, budget, rng)

    (row,) = cc.load_results(cc.run(busy, **TINY)).timing().itertuples()
    assert (row.dimension, row.trials, row.evaluations) == (4, 3, 120)
    assert 0.06 <= row.cpu_seconds < 0.3 and row.seconds_per_evaluation == row.cpu_seconds / 120
