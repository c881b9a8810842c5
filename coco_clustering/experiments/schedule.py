"""Which trials are left, in which order they start, and what became of them."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence

from coco_clustering.experiments.progress import Count
from coco_clustering.experiments.settings import Task
from coco_clustering.experiments.store import Store
from coco_clustering.experiments.trial import Played
from coco_clustering.logs import layout
from coco_clustering.problems.specs import ProblemSpec


class Schedule:
    def __init__(self, stores: Sequence[Store]) -> None:
        groups = [(store, spec) for store in stores for spec in store.experiment.problems]
        self._left = {
            (store, spec): len(store.instances_to_do(spec))
            for store, spec in sorted(groups, key=_duration, reverse=True)
        }
        total = sum(len(store.experiment.instances[spec]) for store, spec in groups)
        self.count = Count(total, done=total - sum(self._left.values()))
        self._stores: dict[Task, Store] = {}  # of the tasks that are handed out
        self._failed: Counter[Store] = Counter()
        self._first_error: dict[Store, str] = {}
        self._traced: set[Store] = set()  # whose first traceback has been printed

    def tasks(self) -> Iterator[Task]:
        """The largest budgets first, so that no core idles at the end."""
        for store, spec in self._left:
            for instance in store.instances_to_do(spec):
                task = Task(store.experiment.recipe, spec, instance)
                self._stores[task] = store
                yield task

    def finish(self, task: Task, trial: Played) -> None:
        store = self._stores.pop(task)
        self.count.end(task)
        store.add(task.spec, trial)
        if trial.record.error:
            self._failed[store] += 1
            where = f"{task.spec.title}, instance {task.instance}"
            self._first_error.setdefault(store, f"{trial.record.reason} ({where})")
            if "Traceback" in trial.record.error and store not in self._traced:
                # The result folder gets it without absolute paths and lines of source.
                print(f"{task} failed:\n{trial.record.error}", file=sys.stderr)
                self._traced.add(store)
        self._left[store, task.spec] -= 1
        if not self._left[store, task.spec]:
            store.file(task.spec)

    def failures(self) -> list[str]:
        return [
            f"{count} trial(s) of {store.experiment.recipe.name} failed; the same command tries "
            f"them again. The first: {self._first_error[store]}. "
            f"Tracebacks are in {store.experiment.folder / layout.FAILED}."
            for store, count in self._failed.items()
        ]


def _duration(group: tuple[Store, ProblemSpec]) -> tuple[int, int]:
    store, spec = group
    return store.experiment.recipe.settings.budget(spec), spec.dimension
