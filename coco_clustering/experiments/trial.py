"""One seeded trial, with its budget and restarts. This is what a worker runs."""

import random
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache

import numpy as np
from threadpoolctl import ThreadpoolController

from coco_clustering.coco.evaluator import Unstoppable
from coco_clustering.coco.observation import Sink
from coco_clustering.coco.problem import Problem
from coco_clustering.coco.trials import Record, Trial
from coco_clustering.errors import BudgetExhausted, ClusteringError
from coco_clustering.experiments.settings import Task
from coco_clustering.problems.specs import SUITE_NAME, ProblemSpec, SuiteSpec
from coco_clustering.solvers.protocol import Function, signal_restart

# The global generators belong to the process, so its threads take turns at trials.
_one_at_a_time = threading.RLock()


class _Collector(Sink):
    trial: Trial

    def _take(self, spec: ProblemSpec, trial: Trial) -> None:
        self.trial = trial


def run_trial(task: Task) -> Trial:
    spec, settings = task.spec, task.settings
    seeds = np.random.SeedSequence([settings.seed, spec.dataset.function, spec.k, task.instance])
    collector = _Collector()
    problem = Problem(SuiteSpec(SUITE_NAME, (spec,)), spec, task.instance).observe_with(collector)
    problem._limit(settings.budget(spec), settings.stop_at_target)
    problem._freed_by_runner = True
    error: BaseException | None = None
    try:
        with _one_at_a_time:
            solver = task.solver.load()
            with _seeded_globals(seeds.spawn(1)[0]), _libraries(len(sys.modules)).limit(limits=1):
                _solve(solver, problem, np.random.default_rng(seeds), settings.restarts)
    except (BudgetExhausted, Unstoppable):
        pass
    except (Exception, SystemExit) as raised:
        if not _caused_by_budget(raised):
            error = raised
    if error is None and not problem.evaluations:
        error = ClusteringError("The solver returned without evaluating the problem.")
    problem._end(error)
    return Trial(_under(task, collector.trial.record), collector.trial.rows)


def lost_trial(task: Task, cause: str) -> Trial:
    """The failed trial of a task whose worker gave no result."""
    spec = task.spec
    record = Record("", *spec.key, task.instance, "failed", 0, None, None, True, error=cause)
    return Trial(_under(task, record), {})


def _solve(solver: Function, problem: Problem, rng: np.random.Generator, restarts: bool) -> None:
    while True:
        before = problem.evaluations
        solver(problem, problem._budget - before, rng)
        if not restarts or problem.evaluations in (before, problem._budget):
            return
        signal_restart(problem)
        problem._renew_start()


def _caused_by_budget(error: BaseException) -> bool:
    """Some libraries wrap what the objective raises in an exception of their own."""
    cause = error.__cause__
    return cause is not None and (isinstance(cause, BudgetExhausted) or _caused_by_budget(cause))


def _under(task: Task, record: Record) -> Record:
    settings = task.settings
    return replace(
        record,
        identity=settings.identity(task.spec, task.instance),
        budget=settings.budget(task.spec),
        seed=settings.seed,
        restarts=settings.restarts,
        stop_at_target=settings.stop_at_target,
    )


@contextmanager
def _seeded_globals(seeds: np.random.SeedSequence) -> Iterator[None]:
    numpy_state, python_state = np.random.get_state(), random.getstate()
    np.random.seed(seeds.generate_state(4))
    random.seed(seeds.generate_state(8)[4:].astype("<u4").tobytes())
    try:
        yield
    finally:
        np.random.set_state(numpy_state)
        random.setstate(python_state)


@lru_cache(maxsize=1)
def _libraries(modules_loaded: int) -> ThreadpoolController:
    """Looking for BLAS libraries is slow, so it is done again only after an import."""
    return ThreadpoolController()
