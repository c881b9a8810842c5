"""Playing kept trials again, to see whether a solver still makes them. Nothing is stored."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from coco_clustering.experiments.settings import Experiment, Task
from coco_clustering.logs.reading import ResultFolder
from coco_clustering.logs.records import READ_KINDS, Trial
from coco_clustering.problems.specs import Key

_LEAST_SAMPLE = 10


class Kept(NamedTuple):
    """What a replay needs of a complete trial. Its logs stay on disk."""

    key: Key
    instance: int
    evaluations: int
    outcome: str


def kept_in(folder: ResultFolder) -> list[Kept]:
    return [
        Kept(trial.record.key, trial.record.instance, trial.record.evaluations, trial.outcome)
        for trial in folder.trials()
        if trial.record.status == "complete"
    ]


def sample(kept: Sequence[Kept]) -> list[Kept]:
    """One trial on each problem, and at least ten where there are so many."""
    by_problem: dict[Key, list[Kept]] = defaultdict(list)
    for trial in kept:
        by_problem[trial.key].append(trial)
    # Each problem begins at another instance, so that the sample has many instances.
    queues = [
        trials[number % len(trials) :] + trials[: number % len(trials)]
        for number, trials in enumerate(by_problem.values())
    ]
    in_turns = [trial for turn in zip_longest(*queues) for trial in turn if trial is not None]
    return in_turns[: max(len(queues), _LEAST_SAMPLE)]


def tasks(experiment: Experiment, kept: Sequence[Kept]) -> dict[Task, Kept]:
    """The shortest come first, so that a refusal comes soon."""
    specs = {spec.key: spec for spec in experiment.suite.problems}
    return {
        Task(experiment.recipe, specs[trial.key], trial.instance): trial
        for trial in sorted(kept, key=lambda trial: trial.evaluations)
    }


def difference(task: Task, played: Trial, folder: ResultFolder) -> str:
    """A sentence on where a replay parts from the trial that the folder holds."""
    kept = next(t for t in folder.trials() if t.record.identity == played.record.identity)
    evaluations = [min(kept.record.evaluations, played.record.evaluations + 1)]
    for kind in READ_KINDS:
        one, other = (set(t.rows.get(kind, "").splitlines()[1:]) for t in (kept, played))
        evaluations += [int(row.split()[0]) for row in one ^ other]
    text = (
        f"Played again, the trial on {task.spec.title}, instance {task.instance} parts from the "
        f"kept one at evaluation {min(evaluations)}"
    )
    return f"{text}, and fails ({played.record.reason})." if played.record.error else f"{text}."
