"""Planning experiments and carrying them out."""

import pickle
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from pathlib import Path

from coco_clustering.errors import InputError, warn
from coco_clustering.experiments import executors
from coco_clustering.experiments.progress import progress_bar
from coco_clustering.experiments.schedule import Schedule
from coco_clustering.experiments.settings import Experiment, Settings
from coco_clustering.experiments.store import Store
from coco_clustering.files import StrPath, file_name
from coco_clustering.problems.selection import MOST_NUMBERS, Names, Numbers, select, whole
from coco_clustering.problems.specs import SUITE_NAME
from coco_clustering.problems.suite_files import load_suite
from coco_clustering.solvers import lean_pycma
from coco_clustering.solvers.external import TIMEOUT
from coco_clustering.solvers.loading import load_solver
from coco_clustering.solvers.protocol import Function, Solver


def run(
    solver: str | Function,
    *,
    suite: StrPath = SUITE_NAME,
    datasets: Names | None = None,
    k: Numbers | None = None,
    trials: int = 15,
    budget_multiplier: float | None = None,
    max_evaluations: int | None = None,
    stop_at_target: bool = True,
    restarts: bool = True,
    seed: int = 1,
    jobs: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    output: StrPath = "exdata",
    name: str | None = None,
    exec_timeout: float = TIMEOUT,
    progress: bool = True,
) -> Path:
    """Run `solver(problem, budget, rng)`, or a solver named as on the command line.

    Returns the result folder, `output/name`. The same call again resumes. The budget is 1000
    evaluations per dimension unless one is given. Failed trials give a warning.
    """
    settings = Settings.checked(budget_multiplier, max_evaluations, seed, restarts, stop_at_target)
    loaded = load_solver(solver, exec_timeout)
    experiment = plan(loaded, settings, suite, datasets, k, trials, output, name)
    for message in carry_out([experiment], jobs, scheduler, executor, progress):
        warn(message)
    return experiment.folder


def plan(
    solver: Solver,
    settings: Settings,
    suite: StrPath,
    datasets: Names | None,
    k: Numbers | None,
    trials: int,
    output: StrPath,
    name: str | None = None,
) -> Experiment:
    """A checked experiment. Nothing is written yet."""
    loaded = load_suite(suite)
    problems = select(loaded, datasets, k)
    for spec in problems:
        settings.budget(spec)
    trials = whole(trials, "The number of trials")
    if trials > MOST_NUMBERS:
        raise InputError(f"The number of trials must be at most {MOST_NUMBERS:,}.")
    name = solver.name if name is None else name
    if not name.strip() or not name.isprintable():
        raise InputError(f"The name {name!r} must be printable text on one line.")
    folder = Path(output, file_name(name))
    return Experiment(name, solver, settings, loaded, problems, trials, folder)


def carry_out(
    experiments: Sequence[Experiment],
    jobs: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    progress: bool = True,
) -> list[str]:
    """Run the trials that are not done. Returns a message for each solver that had failures."""
    jobs = executors.all_cores() if jobs is None else whole(jobs, "The number of jobs")
    if scheduler is not None and executor is not None:
        raise InputError("Give a scheduler or an executor, not both.")
    for folder, count in Counter(str(e.folder).casefold() for e in experiments).items():
        if count > 1:
            raise InputError(f"Two solvers would write to {folder}. Run them apart, with --name.")
    stores = [Store(experiment) for experiment in experiments]
    for store in stores:
        store.check()
    solvers = [experiment.solver for experiment in experiments]
    alone = scheduler is None and executor is None and jobs == 1
    here = alone and not any(solver.own_process for solver in solvers)
    if executor is None and not here:
        pickle.dumps(solvers)  # raises before any write
    with ExitStack() as stack:
        if scheduler is not None:
            client = stack.enter_context(executors.dask_client(scheduler))
            executor = client.get_executor(pure=False)
        for store in stores:
            stack.enter_context(store)
        schedule = Schedule(stores)
        if executor is not None:
            largest = max(p.dataset.points.nbytes for e in experiments for p in e.problems)
            results = executors.on_executor(schedule.tasks(), executor, largest)
        elif here:
            results = executors.in_this_process(schedule.tasks())
        else:
            prepare = lean_pycma.load if lean_pycma.suits(solvers) else None
            results = executors.in_processes(schedule.tasks(), jobs, prepare)
        stack.enter_context(closing(results))
        total = sum(len(e.problems) * e.trials for e in experiments)
        advance = stack.enter_context(progress_bar(total, total - schedule.remaining, progress))
        for task, trial in results:
            schedule.finish(task, trial)
            advance()
    return schedule.failures()
