"""Whether a run may go on in a result folder. The rule is in docs/experiments.md.

A run must have the folder's settings, and its solver must make the folder's trials. So some of
those are *replayed*: played again, and compared. Checksums say how many, and they alone speak for
a solver that does not repeat its trials.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from coco_clustering.errors import InputError, warn
from coco_clustering.experiments import replay
from coco_clustering.experiments.refusals import BATCHES, Refusals, require_a_folder_of_run
from coco_clustering.experiments.settings import Experiment, Task
from coco_clustering.experiments.trial import Played
from coco_clustering.logs import layout
from coco_clustering.logs.experiment import SOLVER, UNKNOWN, ExperimentRecord, differing
from coco_clustering.logs.reading import ResultFolder
from coco_clustering.logs.records import Trial
from coco_clustering.solvers.user_modules import Files, look_up

_GOES_ON = (
    "The run goes on, since the code and the libraries are as recorded, but data files and the "
    "environment could not be checked."
)


class Admission:
    """Making it refuses what needs no replay. Then hand each of `replays` to `see`."""

    def __init__(self, experiment: Experiment, now: ExperimentRecord) -> None:
        self._experiment, self._now = experiment, now
        self._refusals = Refusals(experiment, now)
        self.kept: ResultFolder | None = None  # None if the folder is to be begun afresh
        self.discards = False  # whether --overwrite applies
        self.replays: dict[Task, Trial] = {}  # those that are still wanted, with the kept trials
        self._sibling: layout.Manifest | None = None  # the batch that a new batch is checked by
        self._place = experiment.folder  # of the trials that are replayed
        self._checksums = dict(self._now.checksums or {})  # and those of what the replays load
        self.files: Files = {}  # that the replays have loaded
        self._processors: set[str] = set()  # on which the replays ran
        self._replays_all = False
        require_a_folder_of_run(experiment)
        siblings = self._siblings()
        # Where every trial failed there is nothing to mix with: the mended solver may go on.
        if _has_complete_trials(experiment.folder):
            try:
                self.kept = ResultFolder(experiment.folder.absolute())
                self._check_own(self.kept)
            except InputError as refusal:
                self._refuse(refusal)
        elif siblings:
            self._check_beside(siblings)

    def _check_own(self, folder: ResultFolder) -> None:
        before = _record_of(folder.manifest)
        self._refusals.require_settings(self._place, before, folder)
        kept = _complete_trials(folder)
        self._refusals.require_declared_solver(self._place, before)
        if self._needs_replays(folder.manifest):
            self._replays_all = not before.is_built_in and not self._has_checksums_of(before)
            self._plan(kept if self._replays_all else replay.sample(kept))

    def _siblings(self) -> dict[Path, layout.Manifest]:
        """The other batches that have finished trials. They share this run's settings."""
        found: dict[Path, layout.Manifest] = {}
        own = self._experiment.folder
        for path in sorted(own.parent.glob(BATCHES)) if self._experiment.batch else []:
            if path.parent != own and _has_complete_trials(path.parent):
                manifest = layout.Manifest.read(path.parent)
                if manifest.experiment is not None:
                    self._refusals.require_settings(path.parent, manifest.experiment)
                    found[path.parent] = manifest
        return found

    def _check_beside(self, siblings: dict[Path, layout.Manifest]) -> None:
        """A new batch needs the checksums of a sibling, and replays one short trial of it."""
        records = {place: _record_of(manifest) for place, manifest in siblings.items()}
        # A batch that the user has vouched for counts as the solver that was vouched for.
        vouched = {r.version_to_vouch for r in (self._now, *records.values()) if r.version is None}
        records = {place: r for place, r in records.items() if r.version not in vouched}
        for place, record in records.items():
            self._refusals.require_declared_solver(place, record)
        if self._now.version is not None or not records:
            return

        self._place = self._witness(records)
        self._sibling, chosen = siblings[self._place], records[self._place]
        for place, record in records.items():
            if not chosen.has_the_solver_of(record):
                raise self._refusals.error(place, "results of another solver than its siblings")
        folder = ResultFolder(self._place)
        self._refusals.require_settings(self._place, chosen, folder)
        if self._needs_replays(folder.manifest):
            kept = replay.shortest_first(_complete_trials(folder))
            self._plan(kept if _lacks_checksums(chosen) else kept[:1])

    def _witness(self, records: dict[Path, ExperimentRecord]) -> Path:
        """The sibling to replay. One that was resumed after an edit speaks for the others."""
        edited = [place for place, record in records.items() if record.array_checksums]
        for place in edited:
            if self._has_checksums_of(records[place]):
                return place
        for place, record in records.items():
            if place not in edited or len(edited) == len(records):
                self._require_no_change(place, record)
        return min(records, key=lambda place: (place in edited, _lacks_checksums(records[place])))

    def _require_no_change(self, place: Path, sibling: ExperimentRecord) -> None:
        if changed := self._changed_files(sibling):
            what = (
                f"results of a different solver (changed: {_listed(changed)}). After a harmless "
                "edit, first run that batch again, which checks its trials"
            )
            raise self._refusals.error(place, what, sibling)

    def _needs_replays(self, before: layout.Manifest) -> bool:
        if self._now.version is not None:
            return False
        return not self._now.is_built_in or bool(changed_libraries(before))

    def _changed_files(self, before: ExperimentRecord) -> list[str]:
        """Among them may be SOLVER. A file that only trials load is looked up by its name."""
        recorded = before.checksums or {}
        for name in recorded.keys() - self._checksums.keys():
            if file := look_up(name, self._experiment.recipe.solver.folder):
                self._checksums[name] = file.checksum
        return differing(recorded, self._checksums)

    def _has_checksums_of(self, before: ExperimentRecord) -> bool:
        if _lacks_checksums(before) or self._changed_files(before):
            return False
        return (before.checksums or {}).keys() <= self._checksums.keys()

    def _plan(self, trials: list[Trial]) -> None:
        specs = {spec.key: spec for spec in self._experiment.suite.problems}
        for trial in replay.shortest_first(trials):
            task = Task(self._experiment.recipe, specs[trial.record.key], trial.record.instance)
            self.replays[task] = trial

    def see(self, task: Task, played: Played, repeats: Callable[[Task, Played], bool]) -> None:
        """Take the outcome of a replay. `repeats` finds out if the solver would give it again."""
        kept = self.replays.pop(task)
        manifest = self.kept.manifest if self.kept else self._sibling
        assert manifest is not None
        before = _record_of(manifest)
        self.files |= played.files
        self._checksums |= {name: file.checksum for name, file in played.files.items()}
        self._processors |= {played.processor} - {""}
        if self._sibling is not None:
            self._require_no_change(self._place, before)
        if replay.are_alike(kept, played):
            return
        self.replays.clear()
        self._replays_all = False
        changed = [*self._changed_files(before), *changed_libraries(manifest)]
        if _lacks_checksums(before):
            reason = "With no checksum to go by, it is impossible to check if this is its solver"
        elif changed:
            reason = f"This has changed: {_listed(changed)}"
        elif played.processor and set(before.processors) != {played.processor}:
            return warn(f"The trials in {self._place} ran on another kind of processor. {_GOES_ON}")
        elif not repeats(task, played):
            return warn(
                f"The solver of {self._place} does not repeat its trials. {_GOES_ON} To have them "
                "checked, seed the solver from `rng`."
            )
        else:
            reason = "The solver has changed, or a file, setting or library that it uses"
        difference = _difference(task, kept, played)
        what = f"results that this solver does not give: {difference}. {reason}"
        if played.record.error and self._experiment.overwrite:
            raise InputError(
                f"{self._place} is not overwritten, because the solver no longer works: "
                f"{difference}. Mend the solver, or delete the folder yourself."
            )
        self._refuse(self._refusals.error(self._place, what, before))

    def _refuse(self, refusal: InputError) -> None:
        if not self._experiment.overwrite:
            raise refusal
        self.kept, self.discards, self.replays = None, True, {}

    def record(self) -> ExperimentRecord:
        """What the folder is to record, once the replays have ended."""
        now = self._now
        if self.kept is None and self._sibling is None:
            return now
        before = _record_of(self.kept.manifest if self.kept else self._sibling)
        identity = replace(
            now,
            fingerprints=before.fingerprints,
            array_checksums=before.array_checksums,
            version_to_vouch=before.version_to_vouch,
        )
        if self.kept is None:  # a new batch joins the array
            return identity
        earlier = [plan for plan in before.plans if not any(p.replaces(plan) for p in now.plans)]
        plans = (*earlier, *now.plans)
        if before.version != now.version:  # the user has vouched, and nothing was checked
            return replace(before, batch=now.batch, plans=plans)
        record = replace(identity, plans=plans, processors=before.processors)
        if not self._replays_all:
            checksums = before.checksums and self._checksums | before.checksums
            return replace(record, checksums=checksums, kept_solver=before.kept_solver)
        was_edited = bool(self._changed_files(before))
        return replace(
            record,
            checksums=self._checksums,
            array_checksums=(before.array_checksums or before.checksums) if now.batch else None,
            processors=tuple(sorted(self._processors)),
            # After an edit, the copy in the folder is no longer the solver.
            kept_solver=None if was_edited else before.kept_solver,
        )


def changed_libraries(manifest: layout.Manifest) -> list[str]:
    """Those that made a folder's trials, and now have a version that made none."""
    changes = []
    for name, recorded in manifest.libraries.items():
        with suppress(metadata.PackageNotFoundError):  # as for Python itself
            if metadata.version(name) not in recorded.split(" and "):
                changes.append(f"{name} {recorded} (now {metadata.version(name)})")
    return changes


def _record_of(manifest: layout.Manifest | None) -> ExperimentRecord:
    assert manifest is not None and manifest.experiment is not None
    return manifest.experiment


def _lacks_checksums(record: ExperimentRecord) -> bool:
    if record.is_built_in:
        return False
    return record.checksums is None or UNKNOWN in record.checksums.values()


def _has_complete_trials(folder: Path) -> bool:
    signs = ("*.info", "data_f*/[!.]*", f"{layout.PENDING}/[!.]*")
    return any(any(folder.glob(sign)) for sign in signs)


def _complete_trials(folder: ResultFolder) -> list[Trial]:
    return [trial for trial in folder.trials() if trial.record.status == "complete"]


def _difference(task: Task, kept: Trial, played: Trial) -> str:
    text = (
        f"played again, the trial on {task.spec.title}, instance {task.instance} parts from the "
        f"kept one at evaluation {replay.parting(kept, played)}"
    )
    return f"{text}, and fails ({played.record.reason})" if played.record.error else text


def _listed(changed: list[str]) -> str:
    names = [
        "the callable or command, or an argument" if name == SOLVER else name for name in changed
    ]
    return ", ".join(names[:5])
