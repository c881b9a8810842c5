"""The progress bar, in a terminal and in a notebook."""

import sys
import time

import pytest

import coco_clustering as cc


def run(solver, folder, **options):
    small = {"datasets": "ruspini", "k": 2, "trials": 3, "budget_multiplier": 5, "jobs": 1}
    return cc.run(solver, output=folder, **small, **options)


@pytest.mark.parametrize("progress", [True, False])
def test_a_terminal_gets_the_count_of_trials_if_asked(tmp_path, monkeypatch, capsys, progress):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    run("random-search", tmp_path, progress=progress)
    assert ("3/3" in capsys.readouterr().err) == progress


def test_a_notebook_without_widgets_gets_no_warning(tmp_path, monkeypatch, recwarn):
    def slow(problem, budget, rng):
        time.sleep(0.3)  # the bar is first drawn after half a second
        while True:
            problem(problem.initial_solution)

    monkeypatch.setattr("rich.console._is_jupyter", lambda: True)
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    assert len(cc.load_results(run(slow, tmp_path)).trials()) == 3
    assert not [warning for warning in recwarn if "ipywidgets" in str(warning.message)]
