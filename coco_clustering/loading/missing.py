"""The trials that a run planned, and that are in none of a solver's folders."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from coco_clustering.loading.across_suites import own_name
from coco_clustering.loading.finding import Source
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.logs.plans import Plan
from coco_clustering.problems.specs import Key


class Missing(NamedTuple):
    dataset: str
    k: int
    instance: int
    batch: tuple[int, int] | None = None  # that was to make it, such as (3, 20)


def missing(solver: SolverTrials) -> list[Missing]:
    """Planned by any of its folders, and found in none that has the same seed."""
    found = []
    for sources in _runs(solver):
        ended = _ended(sources)
        planned = dict(_planned(sources)).items()
        found += [Missing(*key, i, batch) for (key, i), batch in planned if (key, i) not in ended]
    return found


def plans_of(sources: Sequence[Source]) -> list[Plan]:
    """Each plan of a job array that these folders record, once."""
    records = (source.manifest.experiment for source in sources)
    return list(dict.fromkeys(plan for record in records if record for plan in record.plans))


def absent_batches_of_0_3(solver: SolverTrials) -> list[tuple[int, int]]:
    """Version 0.3 recorded only how many trials a job array has, and not which."""
    absent = []
    for sources in _runs(solver):
        batches = {s: r.batch for s in sources if (r := s.manifest.experiment) and r.batch}
        if not batches or plans_of(sources):
            continue
        latest = max(batches.values(), key=lambda batch: batch.trials)
        if len(_ended(sources)) < latest.trials:
            present = {b.number for b in batches.values() if b == latest._replace(number=b.number)}
            absent += [
                (n, latest.batches) for n in range(1, latest.batches + 1) if n not in present
            ]
    return absent


def _runs(solver: SolverTrials) -> list[list[Source]]:
    """Its folders of `run`, in groups that would make the same trial of the same instance."""
    groups = defaultdict(list)
    for source in solver.sources:
        if record := source.manifest.experiment:
            groups[source.suite.name, record.seed].append(source)
    return list(groups.values())


def _ended(sources: Sequence[Source]) -> set[tuple[Key, int]]:
    """The problem and the instance of each trial in these folders."""
    return {(t.record.key, t.record.instance) for source in sources for t in source.trials}


def _planned(sources: Sequence[Source]) -> Iterator[tuple[tuple[Key, int], tuple[int, int] | None]]:
    """Each planned trial with its batch. If a trial comes twice, the later batch counts."""
    for source in sources:
        batch = source.manifest.experiment and source.manifest.experiment.batch
        for key, instances in source.planned.items():
            for instance in instances:
                yield (key, instance), (batch.number, batch.batches) if batch else None
    # A plan has a dataset's own name, and across suites the trials have a longer one.
    names = {own_name(sources[0], d.name): d.name for d in sources[0].suite.datasets}
    for plan in plans_of(sources):
        for (dataset, k), instance, number in plan.dealt():
            yield ((names[dataset], k), instance), (number, plan.batches)
