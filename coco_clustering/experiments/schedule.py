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
        self._common = {task: s for s in stores if (task := s.experiment.common_task())}
        self.count = Count(total + len(self._common), done=total - sum(self._left.values()))
        self._stores: dict[Task, Store] = {}  # of the other tasks that are handed out
        self._failed: Counter[Store] = Counter()
        self._first_error: dict[Store, str] = {}
        self._common_failures: list[str] = []
        self._traced: set[Store] = set()  # whose first traceback has been printed

    def tasks(self) -> Iterator[Task]:
        """The common trials, and then the largest budgets, so that no core idles at the end."""
        yield from self._common
        for store, spec in self._left:
            for instance in store.instances_to_do(spec):
                task = Task(store.experiment.recipe, spec, instance)
                self._stores[task] = store
                yield task

    def finish(self, task: Task, trial: Played) -> None:
        self.count.end(task)
        if task in self._common:
            self._common[task].add_common(trial)
            if trial.record.error:
                self._common_failures.append(
                    f"The trial that all batches share failed ({task}): {trial.record.reason}. "
                    "A report needs it to put this batch with the others."
                )
            return
        store = self._stores.pop(task)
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
        messages = []
        for store, count in self._failed.items():
            message = (
                f"{count} trial(s) of {store.experiment.recipe.name} failed; the same command "
                f"tries them again. The first: {self._first_error[store]}."
            )
            if not store.is_overwriting:  # else the folder is as it was
                message += f" Tracebacks are in {store.experiment.folder / layout.FAILED}."
            messages.append(message)
        return messages + self._common_failures


def _duration(group: tuple[Store, ProblemSpec]) -> tuple[int, int]:
    store, spec = group
    return store.experiment.recipe.settings.budget(spec), spec.dimension
