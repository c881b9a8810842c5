"""Whether a run may go on in a result folder that has finished trials.

It must have the folder's settings, and its solver must be the one that made those trials. That is
shown by *replays*: kept trials are played again, and must come out the same. Or it is the user's
word, given with --version or --no-replay. Checksums only say how many trials are replayed.
"""

import sys
from dataclasses import replace

from coco_clustering.errors import InputError
from coco_clustering.experiments import changes, refusals, replay
from coco_clustering.experiments.settings import Experiment, Task
from coco_clustering.experiments.trial import Played
from coco_clustering.logs import own_files
from coco_clustering.logs.experiment import ExperimentRecord
from coco_clustering.logs.reading import ResultFolder
from coco_clustering.solvers.user_modules import Files


class Admission:
    """Making it refuses what needs no replay. Then play each of `replays`, and hand it to `see`."""

    def __init__(self, experiment: Experiment, now: ExperimentRecord) -> None:
        self._experiment, self._now = experiment, now
        self.kept: ResultFolder | None = None  # None if the folder is to be begun afresh
        self.discards = False  # whether --overwrite applies
        self.replays: dict[Task, replay.Kept] = {}  # those that are still wanted
        self.files: Files = {}  # that the replays have loaded
        self._is_edited = False  # whether a checksum is not as recorded
        # Where every trial failed there is nothing to mix with: the mended solver may go on.
        if own_files.has_complete_trials(experiment.folder):
            try:
                self.kept = ResultFolder(experiment.folder.absolute())
                self._check(self.kept)
            except InputError as refusal:
                self._refuse(refusal)

    def _check(self, folder: ResultFolder) -> None:
        experiment, now = self._experiment, self._now
        refusals.require_settings(experiment, now, folder)
        refusals.require_declared_solver(experiment, now, folder.record)
        trials = replay.kept_in(folder)  # which also refuses a folder that is damaged
        if now.version is not None:
            return
        edits = changes.in_code(experiment, now, folder.record)
        changed = edits + changes.in_libraries(folder.manifest)
        if not changed and (now.is_built_in or now.no_replay):
            return
        if now.no_replay:
            raise refusals.changed_under_no_replay(experiment, folder.record, changed)
        self._is_edited = bool(edits)
        if edits or experiment.overwrite:
            print(refusals.replaying_all(experiment, folder.record, len(trials)), file=sys.stderr)
        else:
            trials = replay.sample(trials)
        self.replays = replay.tasks(experiment, trials)

    def see(self, task: Task, played: Played) -> None:
        """Take the outcome of a replay. The first that differs, or fails, is a refusal."""
        assert self.kept is not None
        self.files |= played.files
        if played.outcome == self.replays.pop(task).outcome:
            return
        changed = changes.in_code(self._experiment, self._now, self.kept.record, self.files)
        changed += changes.in_libraries(self.kept.manifest)
        difference = replay.difference(task, played, self.kept)
        before, has_failed = self.kept.record, played.record.status != "complete"
        self._refuse(
            refusals.not_replayed(self._experiment, before, difference, changed, has_failed)
        )

    def _refuse(self, refusal: InputError) -> None:
        if not self._experiment.overwrite:
            raise refusal
        self.kept, self.discards, self.replays, self.files = None, True, {}, {}

    def record(self) -> ExperimentRecord:
        """What the folder is to record, once the replays have ended."""
        now = self._now
        if self.kept is None:
            return now
        before = self.kept.record
        earlier = [plan for plan in before.plans if not any(p.replaces(plan) for p in now.plans)]
        record = replace(
            before,
            batch=now.batch,
            plans=(*earlier, *now.plans),
            no_replay=before.no_replay or now.no_replay,
        )
        if now.version != before.version:  # it is the version that vouches
            return replace(record, is_vouched_for=True)
        record = record.called_as(now)
        if self._is_edited:
            # Every trial was replayed, so they are all the edited solver's. Its copy is outdated.
            checksums = changes.checksums_now(self._experiment, now, before, self.files)
            return replace(record, checksums=checksums, kept_solver=None)
        return record
