"""Playing kept trials again, to see whether a solver still makes them. Nothing is stored."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

from coco_clustering.logs.records import Trial
from coco_clustering.problems.specs import Key

_LEAST_SAMPLE = 10
_KINDS = ("dat", "tdat")  # of rows: those that reports read


def sample(kept: Sequence[Trial]) -> list[Trial]:
    """One trial on each problem, and at least ten where there are so many."""
    by_problem: dict[Key, list[Trial]] = defaultdict(list)
    for trial in kept:
        by_problem[trial.record.key].append(trial)
    # Each problem begins at another instance, so that the sample has many instances.
    queues = [
        trials[number % len(trials) :] + trials[: number % len(trials)]
        for number, trials in enumerate(by_problem.values())
    ]
    in_turns = [trial for turn in zip_longest(*queues) for trial in turn if trial is not None]
    return in_turns[: max(len(queues), _LEAST_SAMPLE)]


def shortest_first(trials: Sequence[Trial]) -> list[Trial]:
    return sorted(trials, key=lambda trial: trial.record.evaluations)


def are_alike(one: Trial, other: Trial) -> bool:
    """Two trials that failed are alike if they did the same until then."""
    return _outcome(one) == _outcome(other)


def _outcome(trial: Trial) -> tuple[object, ...]:
    record, rows = trial.record, [trial.rows.get(kind) for kind in _KINDS]
    # As text, because a best x may hold NaN, which does not equal itself.
    best = repr((record.best_f, record.best_x))
    return record.status, record.evaluations, record.black_box, best, rows


def parting(kept: Trial, replayed: Trial) -> int:
    """The first evaluation at which the logs of two unlike trials show a difference."""
    found = [min(kept.record.evaluations, replayed.record.evaluations + 1)]
    for kind in _KINDS:
        one, other = (set(t.rows.get(kind, "").splitlines()[1:]) for t in (kept, replayed))
        found += [int(row.split()[0]) for row in one ^ other]
    return min(found)
