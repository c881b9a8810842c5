"""The progress bar, in a terminal and in a notebook."""

import sys
import time

import pytest
from helpers import TINY

import coco_clustering as cc


@pytest.mark.parametrize("progress", [True, False])
def test_a_terminal_gets_the_count_of_trials_if_asked(tmp_path, monkeypatch, capsys, progress):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    cc.run("random-search", output=tmp_path, progress=progress, **TINY)
    assert ("3/3" in capsys.readouterr().err) == progress


def test_a_notebook_without_widgets_gets_no_warning(tmp_path, monkeypatch, recwarn):
    def slow(problem, budget, rng):
        time.sleep(0.3)  # the bar is first drawn after half a second
        while True:
            problem(problem.initial_solution)

    monkeypatch.setattr("rich.console._is_jupyter", lambda: True)
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    assert len(cc.load_results(cc.run(slow, output=tmp_path, **TINY)).trials()) == 3
    assert not [warning for warning in recwarn if "ipywidgets" in str(warning.message)]
