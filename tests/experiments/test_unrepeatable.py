"""A solver that does not repeat its trials resumes by its checksums alone."""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from helpers import TINY, execute, records

import coco_clustering as cc
from coco_clustering.logs.layout import Manifest

UNCHECKED = "does not repeat.*could not be checked.*seed the solver from `rng`"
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
    said = script(("trials=3", "trials=4"), ("def mine", "# A remark.\n\ndef mine"))
    assert "2 finished trials kept, 2 to run" in said and "does not repeat" in said
    for edit in [("sigma=20", "sigma=30"), ("sigma, {", "2 * sigma, {")]:
        assert "changed: the callable" in script(edit)
    assert len(records("exdata/mine")) == 4


def unseeded(problem, budget, rng, sigma=1):
    problem(problem.initial_solution + sigma * np.random.default_rng().random(4))


def test_a_bound_argument_and_a_library_must_be_as_recorded():
    folder = cc.run(partial(unseeded, sigma=1), **TINY)
    with pytest.warns(cc.ClusteringWarning, match=UNCHECKED):
        cc.run(partial(unseeded, sigma=1), **TINY | {"trials": 4})
    assert len(records(folder)) == 4
    with pytest.raises(cc.ClusteringError, match="changed: the callable"):
        cc.run(partial(unseeded, sigma=2), **TINY)
    manifest = Manifest.read(folder)
    replace(manifest, libraries={"numpy": "0.9"}).write(folder)
    with pytest.raises(cc.ClusteringError, match=r"changed: numpy 0\.9"):
        cc.run(partial(unseeded, sigma=1), **TINY)


KINDS = {
    "seeds itself": "np.random.default_rng().random()",
    "keeps state": "next(COUNTER)",
    "orders a set of strings": "float(''.join({str(n) for n in range(1, 40)})[:12]) / 1e12",
}


@pytest.mark.parametrize(
    "kind", ["seeds itself", *(pytest.param(k, marks=pytest.mark.slow) for k in list(KINDS)[1:])]
)
def test_in_workers_it_resumes_until_its_file_is_edited(kind, monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    source = "import itertools, numpy as np\nCOUNTER = itertools.count()\n"
    source += (
        f"def solve(problem, budget, rng):\n    problem([50 + {KINDS[kind]}] * problem.dimension)\n"
    )
    once = TINY | {"k": "2-3", "restarts": False}
    Path("mine.py").write_text(source)
    cc.run("mine.py:solve", **once)
    Path("mine.py").write_text(f'"""A docstring."""\n{source}')
    with pytest.warns(cc.ClusteringWarning, match=UNCHECKED):
        cc.run("mine.py:solve", **once)
    Path("mine.py").write_text(source.replace("50", "60"))
    with pytest.raises(cc.ClusteringError, match=r"changed: mine\.py"):
        cc.run("mine.py:solve", **once)


class Adapting:
    def __init__(self, sigma):
        self.sigma = sigma

    def __call__(self, problem, budget, rng):
        self.sigma *= 0.99
        problem(problem.initial_solution + self.sigma * rng.normal(size=problem.dimension))


def test_an_object_that_adapts_resumes_if_it_is_made_as_before():
    cc.run(Adapting(sigma=1), **TINY | {"k": "2-3"})
    with pytest.raises(cc.ClusteringError, match="changed: the callable"):
        cc.run(Adapting(sigma=1000), **TINY)
    with pytest.warns(cc.ClusteringWarning, match=UNCHECKED):
        assert len(records(cc.run(Adapting(sigma=1), **TINY | {"trials": 4}))) == 7
