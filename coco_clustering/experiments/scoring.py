"""One number for a solver: the area of the trials that `run` would make, without their files."""

from collections.abc import Mapping

import numpy as np

from coco_clustering import defaults
from coco_clustering.analysis.areas import trial_areas
from coco_clustering.analysis.runtimes import Runtimes
from coco_clustering.arguments import Names, Numbers
from coco_clustering.errors import ClusteringError, InputError, warn
from coco_clustering.experiments.planning import Scope, plan
from coco_clustering.experiments.settings import Settings, Task
from coco_clustering.experiments.trial import own_turn, play
from coco_clustering.files import StrPath
from coco_clustering.loading.budget import Budget
from coco_clustering.loading.runs import signed_runtimes
from coco_clustering.loading.targets import STANDARD
from coco_clustering.logs import wrong_region
from coco_clustering.logs.records import TrialRecord
from coco_clustering.logs.rows import Improvements
from coco_clustering.problems.definition import Floats
from coco_clustering.solvers.protocol import Function


def score(
    solver: str | Function,
    *,
    params: Mapping[str, object] | None = None,
    suite: StrPath = defaults.SUITE,
    datasets: Names | None = None,
    k: Numbers | None = None,
    trials: int = defaults.TRIALS,
    instances: Numbers | None = None,
    budget_multiplier: float | None = None,
    max_evaluations: int | None = None,
    restarts: bool = True,
    seed: int = defaults.SEED,
    black_box: bool = True,
) -> float:
    """A solver's area, from 0 to 1, as `ranking()` gives it after the same `run`. Higher is better.

    The trials are made in this process, and no file is written. If the solver raises an exception,
    that reaches you, with a note of the problem and the instance.

    Args:
        solver: A callable `solver(problem, budget, rng)`, or a solver as on the command line.
        params: Keywords for the solver. A list of values, which `run` would sweep, is refused.
        suite: A shipped suite's name, or the path of a suite file.
        datasets: Only these, as a list or as "iris,ruspini".
        k: Only these numbers of centres, as a list or as "2-5,8".
        trials: The trials on each problem: instances 1 to this.
        instances: These instances, as a list or as "1-5,9", in place of 1 to `trials`.
        budget_multiplier: A trial's evaluations per dimension; 1000 if no budget is given.
        max_evaluations: A trial's evaluations on every problem, in place of the multiplier.
        restarts: Whether a solver that returns early is called again.
        seed: With the problem and the instance, it seeds `rng` and the global generators.
        black_box: Whether it is an error if the solver reads the data or the optimum.

    Example:
        >>> round(score("random-search", datasets="ruspini", k="2-3", max_evaluations=100), 2)
        0.23
    """
    settings = Settings.checked(budget_multiplier, max_evaluations, seed, restarts)
    scope = Scope(suite, datasets, k, trials, output="", instances=instances)
    (experiment, *_), is_sweep = plan(solver, settings, scope, params, name="the solver")
    if is_sweep:
        raise InputError(
            "score gives one number, and a list in params is a sweep. Call it once for each value. "
            "To give the solver a sequence, use a tuple."
        )
    budget = Budget.recorded(settings.budget_multiplier, settings.max_evaluations)
    areas, signs = [], []
    with own_turn(), experiment.recipe.solver.in_use():
        for spec, numbers in experiment.instances.items():
            columns = []
            for instance in numbers:
                runtimes, record = _played(Task(experiment.recipe, spec, instance), black_box)
                columns.append(runtimes)
                signs.append((spec, wrong_region.huddles(spec, record)))
            areas.append(trial_areas(Runtimes(spec, np.transpose(columns)), budget).mean())
    if not experiment.recipe.solver.built_in() and (astray := wrong_region.datasets_with(signs)):
        warn(wrong_region.message("The solver", astray))
    return float(np.mean(areas))


def _played(task: Task, black_box: bool) -> tuple[Floats, TrialRecord]:
    """A trial's runtimes to the targets, and its record."""
    spec, instance, log = task.spec, task.instance, Improvements()
    trial, error = play(task, log)
    if isinstance(error, SystemExit):  # which would end the caller, perhaps without a word
        raise ClusteringError(
            f"The solver called sys.exit({error.code!r}) on {spec.title}, instance {instance}. "
            "Let it return instead."
        ) from error
    if error is not None:
        error.add_note(f"The solver failed on {spec.title}, instance {instance}.")
        raise error
    if black_box and not trial.record.black_box:
        raise InputError(
            f"The solver read the data or the optimum on {spec.title}, instance {instance}, so its "
            "area cannot be compared with a black-box solver's. To allow it, give black_box=False."
        )
    runtimes = signed_runtimes(*log.progress(spec.gap), trial.record.evaluations, STANDARD)
    return runtimes, trial.record
