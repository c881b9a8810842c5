"""A solver that does not repeat its trials resumes only on the user's word."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from helpers import TINY, execute, records

import coco_clustering as cc
from coco_clustering.logs.layout import Manifest

SCRIPT = """
import os, sys
from functools import partial
import cma
import coco_clustering as cc

def mine(problem, budget, rng, sigma):
    if problem.id_instance == 3 and os.path.exists("ctrl-c"):
        raise KeyboardInterrupt
    cma.fmin2(problem, problem.initial_solution, sigma, {"verbose": -9, "verb_log": 0})

cc.run(partial(mine, sigma=20), datasets="ruspini", k=2, trials=3, max_evaluations=30, jobs=1)
"""


@pytest.mark.slow
def test_cma_with_its_own_seed_resumes_after_ctrl_c_and_is_refused_after_an_edit():
    def script(*edits):
        text = SCRIPT
        for old, new in edits:
            text = text.replace(old, new)
        Path("script.py").write_text(text)
        return execute([sys.executable, "script.py"], status=None).stderr

    Path("ctrl-c").touch()
    assert "KeyboardInterrupt" in script()
    Path("ctrl-c").unlink()
    assert "--no-replay (replay=False)" in script()
    word = ("jobs=1", "jobs=1, replay=False")
    said = script(word, ("trials=3", "trials=4"), ("def mine", "# A remark.\n\ndef mine"))
    assert "2 finished trials kept, 2 to run" in said
    for edit in [("sigma=20", "sigma=30"), ("sigma, {", "2 * sigma, {")]:
        assert "the callable or command has changed" in script(word, edit)
    assert len(records("exdata/mine")) == 4


def unseeded(problem, budget, rng, sigma=1):
    problem(problem.initial_solution + sigma * np.random.default_rng().random(4))


def test_the_refusal_names_the_causes_and_the_folder_records_the_word():
    folder = cc.run(partial(unseeded, sigma=1), **TINY)
    with pytest.raises(cc.ClusteringError) as refusal:
        cc.run(partial(unseeded, sigma=1), **TINY | {"trials": 4})
    for part in ("a file or setting", "another processor", "seed=int(rng.", "--no-replay"):
        assert part in str(refusal.value)
    assert "--version" not in str(refusal.value)
    assert not Manifest.read(folder).experiment.no_replay
    cc.run(partial(unseeded, sigma=1), replay=False, **TINY | {"trials": 4})
    assert len(records(folder)) == 4 and Manifest.read(folder).experiment.no_replay
    with pytest.raises(cc.ClusteringError, match="the callable or command has changed"):
        cc.run(partial(unseeded, sigma=2), replay=False, **TINY)


class Adapting:
    def __init__(self, sigma):
        self.sigma = sigma

    def __call__(self, problem, budget, rng):
        self.sigma *= 0.99
        problem(problem.initial_solution + self.sigma * rng.normal(size=problem.dimension))


def test_an_object_that_adapts_resumes_if_it_is_made_as_before():
    cc.run(Adapting(sigma=1), **TINY | {"k": "2-3"})
    with pytest.raises(cc.ClusteringError, match="the callable or command has changed"):
        cc.run(Adapting(sigma=1000), replay=False, **TINY)
    assert len(records(cc.run(Adapting(sigma=1), replay=False, **TINY | {"trials": 4}))) == 7
