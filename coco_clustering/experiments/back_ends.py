"""The four places where trials can run: this process, our workers, an executor, a Dask cluster."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from coco_clustering.arguments import positive, whole_number
from coco_clustering.errors import InputError
from coco_clustering.experiments import cluster, executors, workers
from coco_clustering.experiments.executors import Outcomes
from coco_clustering.experiments.replay import are_alike
from coco_clustering.experiments.settings import Experiment, Task
from coco_clustering.experiments.trial import Played, run_trial


@dataclass(frozen=True)
class BackEnd:
    # Gives each task with its trial, in the order in which they end.
    outcomes: Callable[[Iterator[Task]], Outcomes]
    # Plays the tasks one after the other in a new process, if it has one to offer.
    afresh: Callable[[Iterator[Task]], Outcomes]

    def repeats(self, task: Task, played: Played) -> bool:
        """Whether the task's trial comes out as it has just been played, when played twice more."""
        return all(are_alike(played, trial) for _, trial in list(self.afresh(iter([task, task]))))


class _ThisProcess(BackEnd):
    def repeats(self, task: Task, played: Played) -> bool:
        if not are_alike(played, run_trial(task)):
            return False
        # Only another process orders a set of strings differently. It is not compared with this
        # one, in which the user may have changed a module by hand.
        (first,), (second,) = (list(self.afresh(iter([task]))) for _ in range(2))
        return are_alike(first[1], second[1])


def _here(tasks: Iterator[Task]) -> Outcomes:
    return ((task, run_trial(task)) for task in tasks)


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
    solvers = [experiment.recipe.solver for experiment in experiments]
    task_bytes = max(p.dataset.points.nbytes for e in experiments for p in e.problems)
    in_one_worker = partial(workers.in_workers, 1, timeout)
    if executor is not None:
        if scheduler is not None:
            raise InputError("Give a scheduler or an executor, not both.")
        if timeout is not None:
            raise InputError("A trial timeout needs our workers or a scheduler, not an executor.")
        on_executor = partial(executors.on_executor, executor, task_bytes)
        yield BackEnd(on_executor, afresh=on_executor)
    elif scheduler is not None:
        pickle.dumps(solvers)  # which raises before any write
        with cluster.dask_client(scheduler) as client:
            on_cluster = partial(cluster.on_cluster, client, task_bytes, timeout)
            yield BackEnd(on_cluster, partial(cluster.in_a_fresh_process, client, timeout))
    elif jobs > 1 or timeout is not None or any(solver.own_process for solver in solvers):
        pickle.dumps(solvers)
        yield BackEnd(partial(workers.in_workers, jobs, timeout), in_one_worker)
    else:
        yield _ThisProcess(_here, in_one_worker)
