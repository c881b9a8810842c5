"""Recognising a solver that searched a box of its own, such as bbob's, and not the problem's."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from coco_clustering.errors import warn
from coco_clustering.logs.records import Trial, TrialRecord
from coco_clustering.logs.rows import NAN_STAND_IN
from coco_clustering.problems.criteria import SQUARES
from coco_clustering.problems.specs import Dataset, ProblemSpec

# A trial with fewer evaluations has hardly searched. The .tdat file has so many rows for them.
_EARLY_EVALUATIONS, _EARLY_ROWS = 20, 15
# A solver that came within twice f* has found the data, wherever they lie and wherever it began.
_SMALL_GAP = 1


def huddles(spec: ProblemSpec, record: TrialRecord) -> bool:
    """Whether a trial's best centres huddle at the origin, short of the data."""
    if record.best_x is None or not _is_telling(spec, record):
        return False
    near_origin, _ = _limits(spec.dataset)
    # The zero vector itself is no evidence: COCO's examples evaluate it before they start.
    return 0 < max(map(abs, record.best_x)) < near_origin


def searched_elsewhere(spec: ProblemSpec, trial: Trial) -> bool:
    """It huddles, or it began far outside the box. The second may be a large step, on purpose."""
    rows = trial.rows["tdat"].split("\n", _EARLY_ROWS + 1)[1:-1]
    if len(rows) < _EARLY_ROWS or not _is_telling(spec, trial.record):
        return False
    if huddles(spec, trial.record):
        return True
    _, worst_in_box = _limits(spec.dataset)
    far = sum(worst_in_box < float(row.split(" ", 4)[3]) < NAN_STAND_IN for row in rows)
    return 2 * far > len(rows)


def datasets_with(signs: Sequence[tuple[ProblemSpec, bool]]) -> list[Dataset]:
    """Those on which more than a third of the trials show a sign. `signs` has a pair for each."""
    trials = Counter(spec.dataset for spec, _ in signs)
    showing = Counter(spec.dataset for spec, shows in signs if shows)
    return [dataset for dataset in showing if 3 * showing[dataset] > trials[dataset]]


def _is_telling(spec: ProblemSpec, record: TrialRecord) -> bool:
    if record.evaluations < _EARLY_EVALUATIONS or record.best_f is None or record.best_x is None:
        return False
    return spec.gap(record.best_f) >= _SMALL_GAP


def message(who: str, datasets: Iterable[Dataset]) -> str:
    datasets = list(datasets)
    boxes = ", ".join(f"{dataset.bounds.words} on {dataset.title}" for dataset in datasets)
    if not all(dataset.bounds.is_cube for dataset in datasets):
        advice = ". Each coordinate has its own interval, so lower_bounds[0] does not serve here."
    elif all(dataset.criterion.summed == SQUARES for dataset in datasets):
        advice = ", or use the suite clustering-rotated, whose box is bbob's [-5, 5]."
    else:  # that suite has another objective
        advice = "."
    return (
        f"{who} seems to have searched a region of its own, so its results say little about it. "
        f"The box is {boxes}. Take the start and the step size from problem.lower_bounds and "
        f"upper_bounds{advice}"
    )


class Watch:
    """Warns once, when two trials running were elsewhere; one might be by chance."""

    def __init__(self) -> None:
        self._running: dict[Dataset, int] = {}
        self._warned = False

    def see(self, who: str, spec: ProblemSpec, trial: Trial) -> None:
        if not self._warned and trial.record.status == "complete":
            count = self._running.get(spec.dataset, 0) + 1
            self._running[spec.dataset] = count if searched_elsewhere(spec, trial) else 0
            if self._running[spec.dataset] == 2:
                self._warned = True
                warn(message(who, [spec.dataset]))


@lru_cache(maxsize=32)
def _limits(dataset: Dataset) -> tuple[float, float]:
    """A quarter of the way to the data's mean, and the largest f that the box allows."""
    low, high = np.array(dataset.bounds.low), np.array(dataset.bounds.high)
    if dataset.rotated:  # the data surround the origin, and may lie anywhere in the box
        diagonal = dataset.criterion.of_squares(((high - low) ** 2).sum())
        return 0, len(dataset.points) * float(diagonal)
    farthest = np.maximum(dataset.points - low, high - dataset.points)
    worst = dataset.criterion.of_squares((farthest**2).sum(axis=1)).sum()
    return float(np.abs(dataset.points.mean(axis=0)).max()) / 4, dataset.f_of_sum(float(worst))
