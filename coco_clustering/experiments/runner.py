"""Planning experiments and carrying them out."""

import pickle
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing, nullcontext
from dataclasses import dataclass
from pathlib import Path

from coco_clustering import defaults
from coco_clustering.arguments import MOST_NUMBERS, Names, Numbers, numbers, positive, whole_number
from coco_clustering.errors import InputError, warn
from coco_clustering.experiments import cluster, executors, workers
from coco_clustering.experiments.progress import progress_bar
from coco_clustering.experiments.schedule import Schedule
from coco_clustering.experiments.settings import Experiment, Recipe, Settings
from coco_clustering.experiments.store import Store
from coco_clustering.files import StrPath, file_name
from coco_clustering.logs.parameter_text import shown, with_parameters
from coco_clustering.logs.plans import Plan
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.selection import select
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.solvers import lean_pycma, parameters
from coco_clustering.solvers.loading import load_solver
from coco_clustering.solvers.protocol import Function
from coco_clustering.wording import ranges

_MOST_AT_ONCE = 50  # result folders; each holds a file open for its lock, and macOS allows 256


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
    instances: Numbers | None = None,
    batch: tuple[int, int] | None = None,
    keep_source: bool = False,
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
        scheduler: The address or the scheduler file of a Dask cluster to run on.
        executor: Any `concurrent.futures` executor to run on.
        output: The folder that holds result folders.
        name: The solver's name in folders and reports; by default its own, with its parameters.
        exec_timeout: Seconds that an `exec:` solver may take between evaluations.
        trial_timeout: Seconds after which a trial is stopped, and counts as failed.
        progress: Whether a terminal or a notebook gets a progress bar.
        instances: These instances, as a list or as "1-5,9", in place of 1 to `trials`.
        batch: Such as (3, 20): run only the third of 20 shares of the trials, into a sub-folder of
            its own. All 20 may run at once. A report of `output` puts them together.
        keep_source: Whether the solver's own files are copied into the result folder.

    Example:
        >>> run("cma", params={"popsize": 8}, datasets="ruspini", k=2, trials=2, jobs=1).name
        'cma[popsize=8]'
    """
    settings = Settings.checked(budget_multiplier, max_evaluations, seed, restarts, stop_at_target)
    scope = Scope(suite, datasets, k, trials, output, instances, batch, keep_source)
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
    instances: Numbers | None = None
    batch: tuple[int, int] | None = None
    keep_source: bool = False

    def checked_instances(self) -> list[int]:
        if self.instances is None:
            trials = whole_number(self.trials, "The number of trials")
            if trials > MOST_NUMBERS:
                raise InputError(f"The number of trials must be at most {MOST_NUMBERS:,}.")
            return list(range(1, trials + 1))
        given = numbers(self.instances, "the instances")
        if not given or len(set(given)) < len(given):
            raise InputError("Give at least one instance, and none twice.")
        if self.trials not in (defaults.TRIALS, len(given)):
            raise InputError("Give the number of trials or the instances, not both.")
        return sorted(given)

    def share(
        self, problems: list[ProblemSpec]
    ) -> tuple[dict[ProblemSpec, list[int]], tuple[int, Plan] | None, str]:
        """The instances on each problem; for a batch, its number and plan; and its sub-folder."""
        instances = self.checked_instances()
        if self.batch is None:
            return dict.fromkeys(problems, instances), None, ""
        if not isinstance(self.batch, tuple | list) or len(self.batch) != 2:
            raise InputError(f"The batch must be a pair such as (3, 20), not {self.batch!r}.")
        batches = whole_number(self.batch[1], "The number of batches")
        number = whole_number(self.batch[0], "A batch's number")
        if number > batches:
            raise InputError(f"There is no batch {number} of {batches}. Count from 1 to {batches}.")
        in_order = sorted(problems, key=lambda spec: (spec.dataset.function, spec.k))
        specs = {spec.key: spec for spec in in_order}
        array = Plan(batches, tuple(specs), ranges(instances))
        own: dict[ProblemSpec, list[int]] = {}
        for key, instance, owner in array.dealt():
            if owner == number:
                own.setdefault(specs[key], []).append(instance)
        return own, (number, array), f"batch{number:0{len(str(batches))}}of{batches}"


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
    if not isinstance(params, Mapping | None):
        raise InputError(f'Give params as a dict, such as {{"popsize": 8}}, not {params!r}.')
    if twice := written.keys() & (params or {}):
        raise InputError(f"{min(twice)} is given both in brackets and in params.")
    wanted = {**written, **(params or {})}
    solver, suite = load_solver(given, exec_timeout), load_suite(scope.suite)
    problems = select(suite, scope.datasets, scope.k)
    for spec in problems:
        settings.budget(spec)
    instances, batch, sub_folder = scope.share(problems)
    version = None if version is None else str(version).strip()
    if version == "":
        raise InputError("The version is empty. Give any text or number.")
    swept, experiments = parameters.swept(wanted), []
    for combination in parameters.combinations(wanted):
        solver.check(combination)
        label = _label(solver.name, name, shown(combination), swept)
        if not label.strip() or not label.isprintable():
            raise InputError(f"The name {label!r} must be printable text on one line.")
        recipe = Recipe(label, solver, combination, settings)
        folder = Path(scope.output, file_name(label), sub_folder)
        experiments.append(
            Experiment(recipe, suite, instances, folder, version, batch, scope.keep_source)
        )
    return experiments, bool(swept)


def _label(own_name: str, given_name: str | None, texts: dict[str, str], swept: list[str]) -> str:
    """A name that the user gave gets only what tells the folders of its sweep apart."""
    if given_name is None:
        return with_parameters(own_name, texts)
    told = {key: text for key, text in texts.items() if key in swept}
    # The command that repeats a run writes layers=[8, 4] as the sweep layers=[[8, 4]]. Its --name
    # may hold that value already, and must not get it twice.
    repeated = [
        key for key, text in told.items() if f"{key}={text}" in given_name and text[0] == "["
    ]
    return with_parameters(given_name, {key: told[key] for key in told if key not in repeated})


def carry_out(
    experiments: Sequence[Experiment],
    jobs: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    trial_timeout: float | None = None,
    progress: bool = True,
) -> list[str]:
    """Run the trials that are not done. Returns a message for each solver that had failures."""
    jobs = workers.all_cores() if jobs is None else whole_number(jobs, "The number of jobs")
    if scheduler is not None and executor is not None:
        raise InputError("Give a scheduler or an executor, not both.")
    local = scheduler is None and executor is None
    if trial_timeout is not None:
        trial_timeout = positive(trial_timeout, "The trial timeout")
        if executor is not None:
            raise InputError(
                "A trial timeout needs our own workers or a scheduler, not an executor."
            )
    for folder, count in Counter(str(e.folder).casefold() for e in experiments).items():
        if count > 1:
            raise InputError(f"Two solvers would write to {folder}. Run them apart, with --name.")
    if not any(experiment.problems for experiment in experiments):
        print("This batch has no trial: there are more batches than trials.", file=sys.stderr)
        return []
    stores = [Store(experiment) for experiment in experiments]
    for store in stores:
        store.check()
    recipes = [experiment.recipe for experiment in experiments]
    solvers = [recipe.solver for recipe in recipes]
    here = local and jobs == 1 and not trial_timeout and not any(s.own_process for s in solvers)
    if executor is None and not here:
        pickle.dumps(solvers)  # raises before any write
    task_bytes = max(p.dataset.points.nbytes for e in experiments for p in e.problems)

    def outcomes_of(schedule: Schedule) -> executors.Outcomes:
        tasks, start = schedule.tasks(), schedule.start
        if client is not None:
            return cluster.on_cluster(tasks, client, task_bytes, trial_timeout, start)
        if executor is not None:
            return executors.on_executor(tasks, executor, task_bytes, start)
        if here:
            return executors.in_this_process(tasks, start)
        is_lean = lean_pycma.suits(solvers) and not any(r.parameters for r in recipes)
        prepare = lean_pycma.load if is_lean else None
        return workers.in_workers(tasks, jobs, trial_timeout, prepare, start)

    failures = []
    with nullcontext() if scheduler is None else cluster.dask_client(scheduler) as client:
        for first in range(0, len(stores), _MOST_AT_ONCE):
            failures += _fill(stores[first : first + _MOST_AT_ONCE], outcomes_of, progress)
    return failures


def _fill(
    stores: Sequence[Store], outcomes_of: Callable[[Schedule], executors.Outcomes], progress: bool
) -> list[str]:
    with ExitStack() as stack:
        for store in stores:
            stack.enter_context(store)
        schedule = Schedule(stores)
        try:
            with closing(outcomes_of(schedule)) as outcomes, progress_bar(schedule, progress):
                for task, trial in outcomes:
                    schedule.finish(task, trial)
        except KeyboardInterrupt as interrupt:
            if lines := schedule.in_flight():
                interrupt.add_note(f"In flight: {'; '.join(lines)}.")
            raise
        for store in stores:
            store.close_plan()
    return schedule.failures()
