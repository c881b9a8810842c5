"""From what the user asks for to checked experiments. Nothing is written here."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from coco_clustering import defaults
from coco_clustering.arguments import MOST_NUMBERS, Names, Numbers, numbers, whole_number
from coco_clustering.errors import InputError
from coco_clustering.experiments.settings import Experiment, Recipe, Settings
from coco_clustering.files import StrPath, file_name
from coco_clustering.logs.parameter_text import public, shown, with_parameters
from coco_clustering.logs.plans import Plan
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.selection import select
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.solvers import parameters
from coco_clustering.solvers.loading import load_solver
from coco_clustering.solvers.protocol import Function
from coco_clustering.wording import ranges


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
    overwrite: bool = False
    replay: bool = True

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
        label = _label(solver.name, name, public(shown(combination)), swept)
        if not label.strip() or not label.isprintable():
            raise InputError(f"The name {label!r} must be printable text on one line.")
        recipe = Recipe(label, solver, combination, settings)
        folder = Path(scope.output, file_name(label), sub_folder)
        options = scope.keep_source, scope.overwrite, scope.replay
        experiments.append(Experiment(recipe, suite, instances, folder, version, batch, *options))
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
