"""Planning experiments and carrying them out."""

import pickle
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from coco_clustering import defaults
from coco_clustering.errors import InputError, warn
from coco_clustering.experiments import executors, workers
from coco_clustering.experiments.progress import progress_bar
from coco_clustering.experiments.schedule import Schedule
from coco_clustering.experiments.settings import Experiment, Recipe, Settings
from coco_clustering.experiments.store import Store
from coco_clustering.files import StrPath, file_name
from coco_clustering.logs.layout import with_parameters
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.selection import MOST_NUMBERS, Names, Numbers, positive, select, whole
from coco_clustering.solvers import lean_pycma, parameters
from coco_clustering.solvers.loading import load_solver
from coco_clustering.solvers.protocol import Function


def run(
    solver: str | Function,
    *,
    params: Mapping[str, object] | None = None,
    version: str | int | None = None,
    suite: StrPath = defaults.SUITE,
    datasets: Names | None = None,
    k: Numbers | None = None,
    trials: int = defaults.TRIALS,
    budget_multiplier: float | None = None,
    max_evaluations: int | None = None,
    stop_at_target: bool = True,
    restarts: bool = True,
    seed: int = defaults.SEED,
    jobs: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    output: StrPath = defaults.RESULTS,
    name: str | None = None,
    exec_timeout: float = defaults.EXEC_TIMEOUT,
    trial_timeout: float | None = None,
    progress: bool = True,
) -> Path | list[Path]:
    """Run a solver, and return its result folder, `output/name`. The same call again resumes.

    Failed trials give a warning. A sweep returns a list of folders.

    Args:
        solver: A callable `solver(problem, budget, rng)`, or a solver as on the command line.
        params: Keywords for the solver. A list of values is a sweep.
        version: Your own word for which solver this is. It replaces the check of its code and
            values: a folder is resumed under the version that began it, and no other.
        suite: A shipped suite's name, or the path of a suite file.
        datasets: Only these, as a list or as "iris,ruspini".
        k: Only these numbers of centres, as a list or as "2-5,8".
        trials: The trials on each problem: instances 1 to this.
        budget_multiplier: A trial's evaluations per dimension; 1000 if no budget is given.
        max_evaluations: A trial's evaluations on every problem, in place of the multiplier.
        stop_at_target: Whether a trial ends at a relative gap of 1e-8.
        restarts: Whether a solver that returns early is called again.
        seed: With the problem and the instance, it seeds `rng` and the global generators.
        jobs: Worker processes; by default one for each core. With 1, a callable runs here.
        scheduler: The address of a Dask cluster to run on.
        executor: Any `concurrent.futures` executor to run on.
        output: The folder that holds result folders.
        name: The solver's name in folders and reports; by default its own, with its parameters.
        exec_timeout: Seconds that an `exec:` solver may take between evaluations.
        trial_timeout: Seconds after which a trial is stopped, and counts as failed.
        progress: Whether a terminal or a notebook gets a progress bar.

    Example:
        >>> run("cma", params={"popsize": 8}, datasets="ruspini", k=2, trials=2, jobs=1).name
        'cma[popsize=8]'
    """
    settings = Settings.checked(budget_multiplier, max_evaluations, seed, restarts, stop_at_target)
    scope = Scope(suite, datasets, k, trials, output)
    experiments, is_sweep = plan(solver, settings, scope, params, name, version, exec_timeout)
    for message in carry_out(experiments, jobs, scheduler, executor, trial_timeout, progress):
        warn(message)
    return [e.folder for e in experiments] if is_sweep else experiments[0].folder


@dataclass(frozen=True)
class Scope:
    """Which trials to make, and where their folders go."""

    suite: StrPath
    datasets: Names | None
    k: Numbers | None
    trials: int
    output: StrPath


def plan(
    given: str | Function,
    settings: Settings,
    scope: Scope,
    params: Mapping[str, object] | None = None,
    name: str | None = None,
    version: str | int | None = None,
    exec_timeout: float = defaults.EXEC_TIMEOUT,
) -> tuple[list[Experiment], bool]:
    """A checked experiment for each combination, and whether there is a sweep. Writes nothing."""
    given, written = parameters.split(given) if isinstance(given, str) else (given, {})
    if twice := written.keys() & (params or {}):
        raise InputError(f"{min(twice)} is given both in brackets and in params.")
    wanted = {**written, **(params or {})}
    solver, suite = load_solver(given, exec_timeout), load_suite(scope.suite)
    problems = select(suite, scope.datasets, scope.k)
    for spec in problems:
        settings.budget(spec)
    if (trials := whole(scope.trials, "The number of trials")) > MOST_NUMBERS:
        raise InputError(f"The number of trials must be at most {MOST_NUMBERS:,}.")
    if version is not None and not (version := str(version).strip()):
        raise InputError("The version is empty. Give any text or number.")
    swept, experiments = parameters.swept(wanted), []
    for combination in parameters.combinations(wanted):
        solver.check(combination)
        # A name that the user chose needs only what tells the folders of its sweep apart.
        told = {key: v for key, v in combination.items() if name is None or key in swept}
        label = with_parameters(solver.name if name is None else name, parameters.shown(told))
        if not label.strip() or not label.isprintable():
            raise InputError(f"The name {label!r} must be printable text on one line.")
        recipe, folder = Recipe(label, solver, combination, settings), file_name(label)
        experiments.append(
            Experiment(recipe, suite, problems, trials, Path(scope.output, folder), version)
        )
    return experiments, bool(swept)


def carry_out(
    experiments: Sequence[Experiment],
    jobs: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    trial_timeout: float | None = None,
    progress: bool = True,
) -> list[str]:
    """Run the trials that are not done. Returns a message for each solver that had failures."""
    jobs = workers.all_cores() if jobs is None else whole(jobs, "The number of jobs")
    if scheduler is not None and executor is not None:
        raise InputError("Give a scheduler or an executor, not both.")
    local = scheduler is None and executor is None
    if trial_timeout is not None:
        trial_timeout = positive(trial_timeout, "The trial timeout")
        if not local:
            raise InputError("A trial timeout needs our own workers, not a scheduler or executor.")
    for folder, count in Counter(str(e.folder).casefold() for e in experiments).items():
        if count > 1:
            raise InputError(f"Two solvers would write to {folder}. Run them apart, with --name.")
    stores = [Store(experiment) for experiment in experiments]
    for store in stores:
        store.check()
    recipes = [experiment.recipe for experiment in experiments]
    solvers = [recipe.solver for recipe in recipes]
    here = local and jobs == 1 and not trial_timeout and not any(s.own_process for s in solvers)
    if executor is None and not here:
        pickle.dumps(solvers)  # raises before any write
    task_bytes = max(p.dataset.points.nbytes for e in experiments for p in e.problems)
    with ExitStack() as stack:
        client = (
            None if scheduler is None else stack.enter_context(executors.dask_client(scheduler))
        )
        for store in stores:
            stack.enter_context(store)
        schedule = Schedule(stores)
        if client is not None:
            outcomes = executors.on_cluster(schedule.tasks(), client, task_bytes)
        elif executor is not None:
            outcomes = executors.on_executor(schedule.tasks(), executor, task_bytes)
        elif here:
            outcomes = executors.in_this_process(schedule.tasks())
        else:
            is_lean = lean_pycma.suits(solvers) and not any(r.parameters for r in recipes)
            prepare = lean_pycma.load if is_lean else None
            outcomes = workers.in_workers(schedule.tasks(), jobs, trial_timeout, prepare)
        try:
            with closing(outcomes), progress_bar(schedule, progress):
                for task, trial in outcomes:
                    schedule.finish(task, trial)
        except KeyboardInterrupt as interrupt:
            if lines := schedule.in_flight():
                interrupt.add_note(f"In flight: {'; '.join(lines)}.")
            raise
        for store in stores:
            store.close_plan()
    return schedule.failures()
