"""The four places where trials can run: this process, our workers, an executor, a Dask cluster."""

import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from coco_clustering.arguments import positive, whole_number
from coco_clustering.errors import InputError
from coco_clustering.experiments import cluster, executors, workers
from coco_clustering.experiments.executors import Outcomes
from coco_clustering.experiments.replay import are_alike
from coco_clustering.experiments.settings import Experiment, Task
from coco_clustering.experiments.trial import Played, run_trial
from coco_clustering.solvers import lean_pycma

OnStart = Callable[[Task], None]


class BackEnd(ABC):
    @abstractmethod
    def outcomes(self, tasks: Iterator[Task], on_start: OnStart) -> Outcomes:
        """Each task with its trial, in the order in which they end."""

    @abstractmethod
    def repeats(self, task: Task, played: Played) -> bool:
        """Whether the task's trial comes out as it has just been played, when played again."""


class _ThisProcess(BackEnd):
    def outcomes(self, tasks: Iterator[Task], on_start: OnStart) -> Outcomes:
        for task in tasks:
            on_start(task)
            yield task, run_trial(task.recipe, task.spec, task.instance)

    def repeats(self, task: Task, played: Played) -> bool:
        if not are_alike(played, run_trial(task.recipe, task.spec, task.instance)):
            return False
        # Only another process orders a set of strings differently. It is not compared with this
        # one, in which the user may have changed a module by hand.
        (first,), (second,) = (workers.in_a_fresh_process([task], None) for _ in range(2))
        return are_alike(first, second)


@dataclass
class _Workers(BackEnd):
    jobs: int
    timeout: float | None
    prepare: workers.Preparation

    def outcomes(self, tasks: Iterator[Task], on_start: OnStart) -> Outcomes:
        return workers.in_workers(tasks, self.jobs, self.timeout, self.prepare, on_start)

    def repeats(self, task: Task, played: Played) -> bool:
        again = workers.in_a_fresh_process([task, task], self.timeout)
        return all(are_alike(played, trial) for trial in again)


@dataclass
class _Executor(BackEnd):
    executor: Executor
    task_bytes: int

    def outcomes(self, tasks: Iterator[Task], on_start: OnStart) -> Outcomes:
        return executors.on_executor(tasks, self.executor, self.task_bytes, on_start)

    def repeats(self, task: Task, played: Played) -> bool:
        """An executor has no fresh process to offer."""
        again = self.outcomes(iter([task, task]), lambda task: None)
        return all(are_alike(played, trial) for _, trial in list(again))


@dataclass
class _Cluster(BackEnd):
    client: Any
    task_bytes: int
    timeout: float | None

    def outcomes(self, tasks: Iterator[Task], on_start: OnStart) -> Outcomes:
        return cluster.on_cluster(tasks, self.client, self.task_bytes, self.timeout, on_start)

    def repeats(self, task: Task, played: Played) -> bool:
        again = cluster.in_a_fresh_process([task, task], self.client, self.timeout)
        return all(are_alike(played, trial) for trial in again)


@contextmanager
def choose_back_end(
    experiments: Sequence[Experiment],
    jobs: int | None,
    scheduler: str | None,
    executor: Executor | None,
    timeout: float | None,
) -> Iterator[BackEnd]:
    jobs = workers.all_cores() if jobs is None else whole_number(jobs, "The number of jobs")
    timeout = None if timeout is None else positive(timeout, "The trial timeout")
    recipes = [experiment.recipe for experiment in experiments]
    solvers = [recipe.solver for recipe in recipes]
    task_bytes = max(p.dataset.points.nbytes for e in experiments for p in e.problems)
    if executor is not None:
        if scheduler is not None:
            raise InputError("Give a scheduler or an executor, not both.")
        if timeout is not None:
            raise InputError("A trial timeout needs our workers or a scheduler, not an executor.")
        yield _Executor(executor, task_bytes)
    elif scheduler is not None:
        pickle.dumps(solvers)  # which raises before any write
        with cluster.dask_client(scheduler) as client:
            yield _Cluster(client, task_bytes, timeout)
    elif jobs > 1 or timeout is not None or any(solver.own_process for solver in solvers):
        pickle.dumps(solvers)
        is_lean = lean_pycma.suits(solvers) and not any(recipe.parameters for recipe in recipes)
        yield _Workers(jobs, timeout, lean_pycma.load if is_lean else None)
    else:
        yield _ThisProcess()
