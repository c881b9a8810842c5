"""The four places where trials can run: this process, our workers, an executor, a Dask cluster."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import partial

from coco_clustering.arguments import positive, whole_number
from coco_clustering.errors import InputError
from coco_clustering.experiments import cluster, executors, workers
from coco_clustering.experiments.executors import Outcomes
from coco_clustering.experiments.settings import Experiment, Task
from coco_clustering.experiments.trial import run_trial

# It gives each task with its trial, in the order in which they end.
BackEnd = Callable[[Iterator[Task]], Outcomes]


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
    if executor is not None:
        if scheduler is not None:
            raise InputError("Give a scheduler or an executor, not both.")
        if timeout is not None:
            raise InputError("A trial timeout needs our workers or a scheduler, not an executor.")
        yield partial(executors.on_executor, executor, task_bytes)
    elif scheduler is not None:
        pickle.dumps(solvers)  # which raises before any write
        with cluster.dask_client(scheduler) as client:
            yield partial(cluster.on_cluster, client, task_bytes, timeout)
    elif jobs > 1 or timeout is not None or any(solver.own_process for solver in solvers):
        pickle.dumps(solvers)
        yield partial(workers.in_workers, jobs, timeout)
    else:
        yield _here
