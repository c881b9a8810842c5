"""One seeded trial, with its budget and restarts. This is what a worker runs."""

import multiprocessing
import random
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

import numpy as np
from threadpoolctl import ThreadpoolController

from coco_clustering.coco.open_trial import OpenTrial, Unstoppable
from coco_clustering.coco.problem import Problem
from coco_clustering.errors import BudgetExhausted, ClusteringError
from coco_clustering.experiments.settings import Recipe, Task
from coco_clustering.logs.records import Trial, TrialRecord
from coco_clustering.logs.rows import Log
from coco_clustering.logs.triggers import Triggers
from coco_clustering.problems.specs import ProblemSpec, SuiteSpec
from coco_clustering.solvers.protocol import Function
from coco_clustering.solvers.user_modules import Files

# The global generators belong to the process, so its threads take turns at trials.
_one_at_a_time = threading.RLock()


@dataclass(frozen=True)
class Played(Trial):
    """A trial, with the user's files that its solver has loaded in the process that played it."""

    files: Files = field(default_factory=dict)


class _Collector:
    """The observer of a runner's trial."""

    triggers = Triggers()
    trial: Trial

    def take(self, spec: ProblemSpec, trial: Trial) -> None:
        self.trial = trial

    def signal_restart(self, problem: Problem) -> None:
        problem.signal_restart()


def run_trial(task: Task) -> Played:
    with own_turn(), task.recipe.solver.in_use() as files:
        trial, _ = play(task)
    return Played(_under(task, trial.record), trial.rows, trial.seconds, dict(files))


@contextmanager
def own_turn() -> Iterator[None]:
    """Trials are played inside this. It leaves the global generators as they were."""
    with _one_at_a_time:
        numpy_state, python_state = np.random.get_state(), random.getstate()
        # NiaPy hides a solver's exceptions in a process of any other name.
        process = multiprocessing.current_process()
        name, process.name = process.name, "MainProcess"
        try:
            yield
        finally:
            process.name = name
            np.random.set_state(numpy_state)
            random.setstate(python_state)


def play(task: Task, log: Log | None = None) -> tuple[Trial, BaseException | None]:
    """The trial, and the error that failed it, if one did. By default it logs COCO's rows."""
    recipe, spec, instance = task.recipe, task.spec, task.instance
    settings, collector = recipe.settings, _Collector()
    seeds = np.random.SeedSequence([settings.seed, spec.dataset.function, spec.k, instance])
    trial = OpenTrial(spec, instance, settings.budget(spec), settings.stop_at_target)
    problem = Problem(SuiteSpec(spec.dataset.coco_name, (spec,)), trial)
    error: BaseException | None = None
    try:
        _require_errors_to_show(recipe)
        solver = partial(recipe.solver.load(), **recipe.parameters)
        _seed_globals(seeds.spawn(1)[0])
        with _libraries(len(sys.modules)).limit(limits=1):
            trial.observe(collector, collector, log)  # which starts the clock
            _solve(solver, problem, trial, np.random.default_rng(seeds), settings.restarts)
    except (BudgetExhausted, Unstoppable):
        pass
    except (Exception, SystemExit) as raised:
        # With the budget spent the log is whole, whatever a library has made of our signal.
        error = _with_our_reason(raised) if trial.remaining else None
    except BaseException:
        trial.end(None)  # to a collector that nobody reads
        raise
    error = error or trial.refusal
    if error is None and not trial.evaluations:
        error = ClusteringError("The solver returned without evaluating the problem.")
    if not trial.observers:
        trial.observe(collector, collector, log)
    trial.end(error)
    return collector.trial, error


def lost_trial(task: Task, cause: str) -> Played:
    """The failed trial of a task whose worker gave no result."""
    record = TrialRecord("", *task.spec.key, task.instance, "failed", 0, None, None, True)
    return Played(_under(task, replace(record, error=f"{cause}\n")), {})


def _require_errors_to_show(recipe: Recipe) -> None:
    """Outside the main thread, NiaPy hides a solver's exceptions. Our own `pso` looks for them."""
    if threading.current_thread() is threading.main_thread() or recipe.solver.built_in():
        return
    if "niapy" in recipe.versions:
        raise ClusteringError(
            "A solver that uses NiaPy cannot run on a thread: there NiaPy hides its exceptions, so "
            "a broken trial would count as complete. Use the main thread, or processes."
        )


def _solve(
    solver: Function, problem: Problem, trial: OpenTrial, rng: np.random.Generator, restarts: bool
) -> None:
    while True:
        budget = trial.remaining
        solver(problem, budget, rng)
        if not restarts or trial.remaining in (budget, 0) or trial.refusal:
            return
        trial.restart()


def _with_our_reason(error: BaseException) -> BaseException:
    """A library may hide an error of ours, which says what to do, behind one of its own."""
    if type(error).__name__ == "BdbQuit" and multiprocessing.parent_process() is not None:
        return ClusteringError(
            "The solver has reached a breakpoint, but a worker process has no keyboard. For the "
            'debugger, play the trial in Python itself, as in: python -c "import coco_clustering '
            "as cc; cc.score('my_solver.py:solve')\""
        )
    cause: BaseException | None = error
    for _ in range(100):  # a chain may be a circle
        if cause is None or isinstance(cause, ClusteringError):
            break
        cause = cause.__cause__ or cause.__context__
    if cause is error or not isinstance(cause, ClusteringError):
        return error
    ours = ClusteringError(str(cause))
    ours.__cause__ = error
    return ours


def _under(task: Task, record: TrialRecord) -> TrialRecord:
    settings, spec = task.recipe.settings, task.spec
    return replace(
        record,
        identity=settings.identity(spec, record.instance),
        budget=settings.budget(spec),
        seed=settings.seed,
        restarts=settings.restarts,
        stop_at_target=settings.stop_at_target,
    )


def _seed_globals(seeds: np.random.SeedSequence) -> None:
    state = seeds.generate_state(8)
    np.random.seed(state[:4])
    random.seed(state[4:].astype("<u4").tobytes())


@lru_cache(maxsize=1)
def _libraries(modules_loaded: int) -> ThreadpoolController:
    """Looking for BLAS libraries is slow, so it is done again only after an import."""
    return ThreadpoolController()
