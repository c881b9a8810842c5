"""`run`, and carrying out the experiments that it has planned."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from pathlib import Path

from coco_clustering import defaults
from coco_clustering.arguments import Names, Numbers
from coco_clustering.errors import InputError, warn
from coco_clustering.experiments.admission import Admission
from coco_clustering.experiments.back_ends import BackEnd, choose_back_end
from coco_clustering.experiments.planning import Scope, plan
from coco_clustering.experiments.progress import Count, watching
from coco_clustering.experiments.refusals import require_a_folder_of_run
from coco_clustering.experiments.schedule import Schedule
from coco_clustering.experiments.settings import Experiment, Settings
from coco_clustering.experiments.store import Store
from coco_clustering.files import StrPath
from coco_clustering.solvers.protocol import Function
from coco_clustering.wording import joined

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
    overwrite: bool = False,
    replay: bool = True,
) -> Path | list[Path]:
    """Run a solver, and return its result folder, `output/name`. The same call again resumes.

    Failed trials give a warning. A sweep returns a list of folders.

    Args:
        solver: A callable `solver(problem, budget, rng)`, or a solver as on the command line.
        params: Keywords for the solver. A list of values is a sweep.
        version: Your own word for which solver this is. It switches the check of a resume off:
            a folder is resumed under the version that began it, and no other.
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
        overwrite: Whether a folder that `run` made, and would now refuse, is started again.
        replay: False is your word that no file or setting of the solver has changed. No kept
            trial is then played again. A solver that seeds itself needs this to resume.

    Example:
        >>> run("cma", params={"popsize": 8}, datasets="ruspini", k=2, trials=2, jobs=1).name
        'cma[popsize=8]'
    """
    settings = Settings.checked(budget_multiplier, max_evaluations, seed, restarts, stop_at_target)
    scope = Scope(
        suite, datasets, k, trials, output, instances, batch, keep_source, overwrite, replay
    )
    experiments, is_sweep = plan(solver, settings, scope, params, name, version, exec_timeout)
    for message in carry_out(experiments, jobs, scheduler, executor, trial_timeout, progress):
        warn(message)
    return [e.folder for e in experiments] if is_sweep else experiments[0].folder


def carry_out(
    experiments: Sequence[Experiment],
    jobs: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    trial_timeout: float | None = None,
    progress: bool = True,
) -> list[str]:
    """Run the trials that are not done. Returns a message for each solver that had failures."""
    _require_own_folders(experiments)
    if not any(experiment.problems for experiment in experiments):
        print("This batch has no trial: there are more batches than trials.", file=sys.stderr)
        return []
    stores = [Store(experiment) for experiment in experiments]
    failures = []
    with choose_back_end(experiments, jobs, scheduler, executor, trial_timeout) as back_end:
        for first in range(0, len(stores), _MOST_AT_ONCE):
            failures += _fill(stores[first : first + _MOST_AT_ONCE], back_end, progress)
    if spared := [str(store.experiment.folder) for store in stores if store.is_overwriting]:
        raise InputError(
            f"No new trial was completed, so nothing is overwritten in {joined(spared)}. "
            + " ".join(failures)
        )
    return failures


def _require_own_folders(experiments: Sequence[Experiment]) -> None:
    for folder, count in Counter(str(e.folder).casefold() for e in experiments).items():
        if count > 1:
            raise InputError(f"Two solvers would write to {folder}. Run them apart, with --name.")
    for experiment in experiments:
        require_a_folder_of_run(experiment)


def _fill(stores: Sequence[Store], back_end: BackEnd, progress: bool) -> list[str]:
    with ExitStack() as stack:
        for store in stores:
            stack.enter_context(store)
        _begin(stores, back_end, progress)
        schedule = Schedule(stores)
        outcomes = back_end(schedule.count.handing_out(schedule.tasks()))
        with closing(outcomes), watching("Trials", schedule.count, progress):
            for task, trial in outcomes:
                schedule.finish(task, trial)
        for store in stores:
            store.close_plan()
    return schedule.failures()


def _begin(stores: Sequence[Store], back_end: BackEnd, progress: bool) -> None:
    """No folder is changed until all have been admitted."""
    for store in stores:
        require_a_folder_of_run(store.experiment)  # once more, now that it is locked
    admissions = [Admission(store.experiment, store.record) for store in stores]
    if any(admission.replays for admission in admissions):
        _replay(admissions, back_end, progress)
    for store, admission in zip(stores, admissions, strict=True):
        store.begin(admission)


def _replay(admissions: Sequence[Admission], back_end: BackEnd, progress: bool) -> None:
    """A folder's first difference ends its replays."""
    asking = {task: admission for admission in admissions for task in admission.replays}
    wanted = (task for task, admission in asking.items() if task in admission.replays)
    count = Count(len(asking))
    outcomes = back_end(count.handing_out(wanted))
    with closing(outcomes), watching("Replays", count, progress):
        for task, played in outcomes:
            count.end(task)
            if task in asking[task].replays:
                asking[task].see(task, played)
            if count.done < count.total and not any(each.replays for each in admissions):
                break
