"""Which trials are left, in which order they start, and what became of them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from coco_clustering.coco import layout
from coco_clustering.coco.trials import Trial
from coco_clustering.experiments.settings import Task
from coco_clustering.experiments.store import Store
from coco_clustering.problems.specs import ProblemSpec


class Schedule:
    def __init__(self, stores: Sequence[Store]) -> None:
        groups = [(store, spec) for store in stores for spec in store.experiment.problems]
        self._left = {
            (store, spec): sum(1 for _ in store.experiment.tasks(spec, store.done[spec.key]))
            for store, spec in sorted(groups, key=_duration, reverse=True)
        }
        self.remaining = sum(self._left.values())
        self._started: dict[Task, Store] = {}
        self._failed: Counter[Store] = Counter()
        self._first_error: dict[Store, str] = {}

    def tasks(self) -> Iterator[Task]:
        """The longest first, so that no core idles at the end."""
        for store, spec in self._left:
            for task in store.experiment.tasks(spec, store.done[spec.key]):
                self._started[task] = store
                yield task

    def finish(self, task: Task, trial: Trial) -> None:
        store = self._started.pop(task)
        store.add(task.spec, trial)
        if trial.record.error:
            self._failed[store] += 1
            self._first_error.setdefault(store, _summary(trial.record.error))
        self._left[store, task.spec] -= 1
        if not self._left[store, task.spec]:
            store.file(task.spec)

    def failures(self) -> list[str]:
        return [
            f"{count} trial(s) of {store.experiment.name} failed; the same command tries them "
            f"again. The first: {self._first_error[store]} "
            f"(tracebacks are in {store.experiment.folder / layout.FAILED})"
            for store, count in self._failed.items()
        ]


def _duration(group: tuple[Store, ProblemSpec]) -> tuple[float, int]:
    experiment, spec = group[0].experiment, group[1]
    evaluation = spec.dataset.points.size * spec.k / 1e4  # microseconds, roughly
    return experiment.settings.budget(spec) * (experiment.solver.cost + evaluation), spec.dimension


def _summary(traceback: str) -> str:
    """The line that names the last exception."""
    lines = traceback.rpartition("Traceback (most recent call last):\n")[2].splitlines()
    return next((line for line in lines if line[:1].strip()), "unknown error")
