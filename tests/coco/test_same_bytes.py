"""Our logger beside cocoex's, on the evaluations of genuine bbob problems."""

from pathlib import Path
from types import SimpleNamespace

import cocoex
import numpy as np
import pytest
from helpers import coco_files

import coco_clustering as cc
from coco_clustering.coco.observer import appender_of
from coco_clustering.logs.records import Trial, TrialRecord
from coco_clustering.logs.rows import TrialLog
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.specs import Dataset

OPTIONS = [
    "",
    'algorithm_name: A algorithm_info: "some words" prefix: mine settings: fast',
    "number_target_triggers: 5 log_target_precision: 1e-4",
    "number_target_triggers: 0 lin_target_precision: 0.5",
    "number_target_triggers: 100 base_evaluation_triggers: 1,3,7",
]


def twin(problem):
    """A stand-in for our problem's spec, with the bbob problem's f* and an absolute gap."""
    f_star = cocoex.BareProblem("bbob", *problem.id_triple).best_value()
    return SimpleNamespace(
        dataset=Dataset("bbob", "", problem.id_function, (), None, "", (-5, 5)),
        k=problem.dimension,
        key=(problem.id_function, problem.dimension),
        dimension=problem.dimension,
        f_star=f_star,
        gap=lambda f: max(f, f_star) - f_star,
        beaten_by=lambda f: False,
    )


@pytest.mark.parametrize("options", OPTIONS)
def test_same_bytes_as_cocoex(options):
    theirs = cocoex.Observer("bbob", f"result_folder: theirs {options}")
    ours = appender_of(cc.Observer("bbob", f"result_folder: ours {options}"))
    ours.admit(load_suite())
    rng = np.random.default_rng(len(options))
    suite = cocoex.Suite(
        "bbob", "instances: 1,2,1", "dimensions: 2,5,10 function_indices: 1,5,8,15"
    )
    for index in [*range(len(suite)), 0, 1]:  # the last two open a second block
        problem = suite.get_problem(index, theirs)
        bare = cocoex.BareProblem("bbob", *problem.id_triple)
        spec, instance = twin(problem), problem.id_instance
        log = TrialLog(spec.dimension, spec.f_star, spec.gap, ours.triggers)
        optimum, length = bare.best_parameter(), int(rng.choice([1, 2, 50, 700]))
        for n in range(1, length + 1):
            x = optimum + rng.normal(size=len(optimum)) * 3 * 0.96**n
            f = float(problem(x))
            if n == log.due or f < log.best_f:  # as the problem's fast path decides
                log.evaluate(n, x, f)
            if rng.random() < 0.02:
                theirs.signal_restart(problem)
                log.restart(n)
            if rng.random() < 0.1:
                problem.recommend(y := x + rng.normal(size=len(x)) * 0.97**n)
                log.recommend(n, y, bare(y))
        problem.free()
        record = TrialRecord("", "bbob", 1, instance, "complete", length, log.best_f, None, True)
        ours.take(spec, Trial(record, log.finish(length)))

    def as_designed(content):
        return (
            content.replace(b"suite = 'bbob'", b"suite = 'clustering'")
            .replace(b" + sum g_i+", b" divided by Fopt")
            .replace(cocoex.__version__.encode(), b"2.8.2")
            .replace(b"\r\n", b"\n")
        )

    expected = {name: as_designed(text) for name, text in coco_files("exdata/theirs").items()}
    assert len(expected) == 4 + 13 * 4
    assert coco_files(Path("exdata/ours")) == expected
