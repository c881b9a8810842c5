"""Which result folders are one solver, and that solver's trials."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from coco_clustering.coco.layout import Manifest
from coco_clustering.coco.trials import Record, Trial
from coco_clustering.errors import InputError
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting import baselines
from coco_clustering.reporting.inputs import Source, read_sources, require_existing
from coco_clustering.reporting.runs import Run

Key = tuple[str, int]
_BATCH = re.compile(r"(^batch[-_ ]?\d+|(^|[-_ ])batch\d+of\d+)(-\d{4})?$", re.IGNORECASE)


@dataclass(eq=False)
class Entrant:
    """One solver in a report."""

    name: str
    places: list[str]
    manifests: list[Manifest]
    specs: dict[Key, ProblemSpec] = field(default_factory=dict)  # the problems that it tried
    runs: dict[Key, list[Run]] = field(default_factory=dict)  # its complete trials
    unfinished: list[Record] = field(default_factory=list)

    def runs_on(self, spec: ProblemSpec) -> list[Run]:
        return self.runs.get(spec.key, [])

    @property
    def all_runs(self) -> list[Run]:
        return [run for runs in self.runs.values() for run in runs]

    @property
    def records(self) -> list[Record]:
        return [run.trial.record for run in self.all_runs] + self.unfinished

    @property
    def black_box(self) -> bool:
        return all(record.black_box for record in self.records)

    def failed(self, spec: ProblemSpec | None = None) -> int:
        failures = [record for record in self.unfinished if record.status == "failed"]
        return sum(spec is None or record.key == spec.key for record in failures)

    def is_deterministic_on(self, spec: ProblemSpec) -> bool:
        runs = self.runs_on(spec)
        return len(runs) > 1 and len({run.trial.rows["dat"] for run in runs}) == 1

    @property
    def label(self) -> str:
        return marked(self.name, self.black_box, self.failed())


def marked(name: str, black_box: bool, failed: int = 0) -> str:
    """A solver's name, with the marks that go wherever it is shown."""
    marks = ["not black-box"] * (not black_box) + ["incomplete"] * bool(failed)
    return f"{name} [{', '.join(marks)}]" if marks else name


def collect(
    paths: Sequence[Path], baseline_names: Sequence[str] = ()
) -> tuple[list[Entrant], list[str]]:
    """The solvers in these folders and archives, then the baselines, and notes on merging."""
    require_existing(list(paths))
    groups: dict[tuple[str, str], list[Source]] = defaultdict(list)
    for path in paths:
        sources = read_sources(path)
        for source in sources:
            groups[_name(source, sources), _configuration(source)].append(source)
    notes: list[str] = []
    entrants = [
        _merge(name, solver, notes)
        for (name, _), sources in groups.items()
        for solver in ([sources] if _are_one(sources) else [[source] for source in sources])
    ]
    shipped = []
    for name in baseline_names:
        shipped.append(_merge(baselines.label(name), read_sources(baselines.archive(name)), notes))
        shipped[-1].places = [f"baselines, version {baselines.VERSION}"]
    uses = Counter(entrant.name for entrant in entrants + shipped)
    for entrant in entrants:
        if uses[entrant.name] > 1:
            notes.append(
                f"{entrant.name} in {entrant.places[0]} may not be the same solver as its "
                "namesake, and is shown apart."
            )
            entrant.name += f" ({entrant.places[0]})"
    return entrants + shipped, notes


def require_same_problems(described: Iterable[tuple[str, ProblemSpec]]) -> None:
    first: dict[Key, tuple[str, ProblemSpec]] = {}
    for place, spec in described:
        other_place, other = first.setdefault(spec.key, (place, spec))
        if difference := other.difference(spec):
            raise InputError(
                f"{other_place} and {place} were made with {difference}, so their gaps cannot be "
                "compared. Report on them separately, or run both on one suite."
            )


def _name(source: Source, found_with: list[Source]) -> str:
    """The name that the user gave, else the folder's. Batches go by what they share."""
    if source.manifest.name is not None:
        return source.manifest.name
    parent, own = source.folder_names
    if _BATCH.search(own):
        return _BATCH.sub("", own) or parent
    siblings = [
        other
        for other in found_with
        if other.manifest.name is None and other.place.parent == source.place.parent
    ]
    numbered = len({re.sub(r"\d+", "", other.folder_names[1]) for other in siblings}) == 1
    problems = [{trial.record.key for trial in other.trials} for other in siblings]
    related = len(siblings) > 1 and (numbered or bool(set.intersection(*problems)))
    return parent if source.is_inside and related and _divide_the_work(siblings) else own


def _are_one(namesakes: list[Source]) -> bool:
    """A name that the user chose vouches for it. A folder's, such as "default", does not."""
    vouched = (s.manifest.name is not None or _BATCH.search(s.folder_names[1]) for s in namesakes)
    return all(vouched) or _divide_the_work(namesakes)


def _divide_the_work(sources: list[Source]) -> bool:
    """Batches divide the instances among them, copies aside. Rival solvers repeat them."""
    owners: dict[tuple[Key, int], set[frozenset[str]]] = defaultdict(set)
    for source in sources:
        identities = defaultdict(set)
        for trial in source.trials:
            identities[trial.record.key, trial.record.instance].add(trial.record.identity)
        for work, found in identities.items():
            owners[work].add(frozenset(found))
    return all(len(found) == 1 for found in owners.values())


def _configuration(source: Source) -> str:
    """What must be equal for two folders of one name to merge. Seeds may differ."""
    settings = dict(source.manifest.experiment or {})
    settings.pop("seed", None)
    state = settings.pop("solver_state", [])
    solver = {part: v for part, v in settings.pop("solver", {}).items() if part not in state}
    return json.dumps([settings, solver, source.manifest.info], sort_keys=True)


def _merge(name: str, sources: list[Source], notes: list[str]) -> Entrant:
    places = list(dict.fromkeys(str(source.place) for source in sources))
    entrant = Entrant(name, places, [source.manifest for source in sources])
    kept: dict[tuple[Key, str], tuple[Source, Trial]] = {}
    copies: dict[tuple[Path, Path], list[str]] = defaultdict(list)
    described = []
    for source in sources:
        tried = {trial.record.key for trial in source.trials}
        described += [(str(source.place), p) for p in source.suite.problems if p.key in tried]
        for trial in source.trials:
            record = trial.record
            earlier, twin = kept.setdefault((record.key, record.identity), (source, trial))
            if twin is not trial:
                differs = " (the copies differ)" * (twin.record != record)
                copies[earlier.place, source.place].append(
                    f"{record.dataset} k={record.k} instance {record.instance}{differs}"
                )
                if twin.record.status != "complete":
                    kept[record.key, record.identity] = source, trial
    require_same_problems(described)
    entrant.specs = {spec.key: spec for _, spec in described}
    for _, trial in sorted(kept.values(), key=lambda pair: _order(pair[1].record)):
        record = trial.record
        if record.status == "complete":
            run = Run(entrant.specs[record.key], trial, record.evaluations)
            entrant.runs.setdefault(record.key, []).append(run)
        else:
            entrant.unfinished.append(record)
    if len(places) > 1:
        notes.append(f"{name} merges the trials in {', '.join(places)}.")
    for (one, other), trials in copies.items():
        notes.append(
            f"{len(trials)} duplicate trial(s) of {name} are in both {one} and {other}, and are "
            f"counted once: {'; '.join(trials)}."
        )
    return entrant


def _order(record: Record) -> tuple[Key, int, str]:
    return record.key, record.instance, record.identity
