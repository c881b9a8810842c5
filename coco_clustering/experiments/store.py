"""The result folder of an experiment: locked, resumable, and the same however it was filled.

A finished trial goes at once to a file of its own. When its problem is done, or the run ends,
the problem's COCO files are replaced by ones that hold all its trials in the order of their
instances, and only then is that file removed. A kill at any point therefore loses nothing.
"""

import json
import platform
import sys
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from coco_clustering.errors import InputError, warn
from coco_clustering.experiments import changes, kept_source, overwriting
from coco_clustering.experiments.admission import Admission
from coco_clustering.experiments.locks import LOCK, FolderLock
from coco_clustering.experiments.settings import Experiment
from coco_clustering.experiments.trial import Played
from coco_clustering.files import replace_file, replacing
from coco_clustering.logs import layout, own_files, writing, wrong_region
from coco_clustering.logs.checksums import UNKNOWN, differing
from coco_clustering.logs.experiment import CommonTrial, ExperimentRecord
from coco_clustering.logs.reading import ResultFolder, read_block, read_trial
from coco_clustering.logs.records import Trial
from coco_clustering.logs.rows import KINDS
from coco_clustering.problems.specs import Key, ProblemSpec
from coco_clustering.problems.suite_files import write_suite
from coco_clustering.solvers.user_modules import Files, imports_of_files, library_versions
from coco_clustering.wording import counted, joined, ranges


class Store:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.folder = experiment, experiment.folder.absolute()
        # True from the decision to overwrite the folder until the first new trial is complete.
        self.is_overwriting = False
        self._done: dict[Key, set[int]] = defaultdict(set)  # instances that earlier runs finished
        self._lock = FolderLock(self.folder)
        self._entries: dict[Key, str] = defaultdict(str)  # of each block in the .info files
        # Identities by instance. The rows wait on disk, so memory does not grow with the trials.
        self._pending: dict[Key, dict[int, str]] = defaultdict(dict)
        self._planned: dict[Key, set[int]] = defaultdict(set)  # by earlier runs, and not by this
        self._region = wrong_region.Watch()
        self._source = experiment.recipe.solver.kept_source() if experiment.keep_source else None
        self.record = experiment.record()
        self._manifest: layout.Manifest | None = None  # as on disk, once the store has begun
        self._keeps_first_copies = False  # of the solver's files, where source/ has them
        self._is_new = False  # whether this run made the folder
        self._files: Files = {}  # that this run's trials have loaded

    @property
    def _place(self) -> Path:
        """Where to write. Every write asks for it, and so makes sure of the lock."""
        if not self._lock.is_held():
            raise InputError(
                f"Another run has taken over {self.experiment.folder} while this one was "
                "suspended. This one stops, and writes nothing more."
            )
        return self.folder / layout.REPLACEMENT if self.is_overwriting else self.folder

    def instances_to_do(self, spec: ProblemSpec) -> list[int]:
        return [i for i in self.experiment.instances[spec] if i not in self._done[spec.key]]

    def __enter__(self) -> Self:
        """Lock the folder."""
        self._is_new = not self.folder.exists()
        self.folder.mkdir(parents=True, exist_ok=True)
        if not self._lock.acquire():
            raise InputError(
                f"{self.experiment.folder} is in use by another run. Wait for it to end."
            )
        try:
            overwriting.settle(self.folder)  # which a kill may have left half done
        except BaseException:
            self._lock.release()
            raise
        return self

    def begin(self, admission: Admission) -> None:
        experiment, suite, old = self.experiment, self.experiment.suite, admission.kept
        record = admission.record()
        if self._source is not None:
            # Under a version nothing is checked, so the first copy may be what made the trials.
            # But a copy that the record does not name was left by a solver that is overwritten.
            is_named = record.kept_solver is not None or self._source.solver_text is None
            self._keeps_first_copies = bool(old and is_named) and experiment.version is not None
            record = replace(record, kept_solver=self._source.solver_text)
        libraries = {"python": platform.python_version()} | experiment.recipe.versions
        manifest = layout.Manifest(experiment.recipe.name, "", record, libraries=libraries)
        self.is_overwriting = admission.discards
        if old is not None:
            self._take_stock(old)
            self._tell_of_resuming(old.manifest)
            manifest = replace(old.manifest.continued_by(manifest), experiment=record)
            own_files.remove_drafts(self._place)
            layout.update_classes(self._place, suite)
        else:
            if not self.is_overwriting:  # the folder has no trials but failed ones
                (self._place / layout.MANIFEST).unlink(missing_ok=True)
                own_files.remove_experiment(self._place)
            write_suite(suite, self._place / layout.SUITE_COPY, is_copy=True)
        self._set_manifest(manifest)
        if self._source is not None:
            for source in (self._source, kept_source.of_loaded(admission.files)):
                kept_source.keep(self._place, source, self._keeps_first_copies)
        self._write_plan(experiment.instances)
        if old is not None:
            for spec in suite.problems:
                self.file(spec)
            for dataset in suite.datasets:
                self._write_info(suite.problems_of(dataset)[0])

    def _set_manifest(self, manifest: layout.Manifest) -> None:
        if not self.is_overwriting:  # else it would put the new experiment in the old one's place
            manifest.write(self._place)
        self._manifest = manifest

    def _overwrite(self) -> None:
        """The first new trial is complete, so the old experiment may go."""
        assert self._manifest is not None
        self._manifest.write(self._place)
        overwriting.settle(self.folder)
        self.is_overwriting = False
        print(f"Overwriting {self.experiment.folder}: its old trials are gone.", file=sys.stderr)

    def _take_stock(self, old: ResultFolder) -> None:
        specs = {spec.key: spec for spec in self.experiment.suite.problems}
        waiting = {path.stem for path in self.folder.glob(f"{layout.PENDING}/*.json")}
        for trial in old.trials():
            record = trial.record
            if record.status == "complete":
                self._done[record.key].add(record.instance)
                if record.identity in waiting:
                    self._pending[record.key][record.instance] = record.identity
                else:
                    self._entries[record.key] += layout.info_entry(specs[record.key], trial)
        mine = {spec.key: instances for spec, instances in self.experiment.instances.items()}
        for key, instances in old.planned().items():
            # To ask for a part of an earlier plan is to give up the rest of it.
            if key not in mine or not set(mine[key]) <= set(instances):
                self._planned[key] = set(instances) - set(mine.get(key, ())) - self._done[key]

    def _tell_of_resuming(self, old: layout.Manifest) -> None:
        folder = self.experiment.folder
        kept = counted(sum(map(len, self._done.values())), "finished trial")
        to_do = sum(len(self.instances_to_do(spec)) for spec in self.experiment.problems)
        print(f"Resuming {folder}: {kept} kept, {to_do:,} to run.", file=sys.stderr)
        if self.experiment.version is not None and (upgrades := changes.in_libraries(old)):
            warn(
                f"Since the trials in {folder} were made, {joined(upgrades)}. Under a version, "
                "it is not checked whether this run would give the same."
            )

    def _write_plan(self, mine: dict[ProblemSpec, list[int]]) -> None:
        plan = {key: set(instances) for key, instances in self._planned.items() if instances}
        for spec, instances in mine.items():
            plan.setdefault(spec.key, set()).update(instances)
        if plan:
            lines = sorted([*key, ranges(instances)] for key, instances in plan.items())
            replace_file(self._place / layout.PLAN, json.dumps(lines) + "\n")
        else:
            (self._place / layout.PLAN).unlink(missing_ok=True)

    def close_plan(self) -> None:
        """Every trial of this run has ended."""
        self._write_plan({})

    def __exit__(self, *exception: object) -> None:
        try:
            if self._manifest is not None and self._lock.is_held():
                self._tidy_up()
        finally:
            self._lock.release()
        # A run that made the folder, and was then refused, removes it again.
        if self._is_new and {path.name for path in self.folder.glob("*")} <= {LOCK}:
            with suppress(OSError):
                (self.folder / LOCK).unlink(missing_ok=True)
                self.folder.rmdir()

    def _tidy_up(self) -> None:
        overwriting.settle(self.folder)
        if not self.is_overwriting:
            for spec in self.experiment.problems:
                self.file(spec)
            for name in (layout.PENDING, layout.FAILED):
                with suppress(OSError):  # it is not empty
                    (self.folder / name).rmdir()

    def add(self, spec: ProblemSpec, trial: Played) -> None:
        is_complete = trial.record.status == "complete"
        if is_complete:
            self._note_files(trial.files)
        writing.keep_time(self._place, trial)
        writing.keep_apart(self._place, trial)
        if is_complete:
            if self.is_overwriting:
                self._overwrite()
            self._pending[spec.key][trial.record.instance] = trial.record.identity
        writing.keep_if_better(self._place, spec, trial)
        if not self.record.names_a_built_in:  # which takes its region from the problem
            self._region.see(self.experiment.recipe.name, spec, trial)

    def add_common(self, trial: Played) -> None:
        """It is no result, so only its outcome is recorded."""
        outcome = None
        if trial.record.status == "complete":
            self._note_files(trial.files)
            outcome = trial.outcome
        common = CommonTrial(*trial.record.key, trial.record.instance, outcome)
        manifest = self._manifest
        assert manifest is not None and manifest.experiment is not None
        record = replace(manifest.experiment, common_trial=common)
        self._set_manifest(replace(manifest, experiment=record))

    def _note_files(self, loaded: Files) -> None:
        """Record the user's files that a trial has loaded, and the libraries that they import."""
        manifest = self._manifest
        assert manifest is not None and manifest.experiment is not None
        files = {name: file for name, file in loaded.items() if self._files.get(name) != file}
        if not files:
            return
        if self._source is not None:
            kept_source.keep(self._place, kept_source.of_loaded(files), self._keeps_first_copies)
        record = self._with_files(manifest.experiment, files)
        libraries = library_versions(imports_of_files(files.values()))
        libraries = manifest.libraries | {
            name: version for name, version in libraries.items() if name not in manifest.libraries
        }
        self._set_manifest(replace(manifest, experiment=record, libraries=libraries))
        self._files |= files

    def _with_files(self, record: ExperimentRecord, files: Files) -> ExperimentRecord:
        if record.checksums is None or self.experiment.version is not None:
            return record
        loaded = {name: file.checksum for name, file in files.items()}
        for name in differing(record.checksums, loaded):
            loaded[name] = UNKNOWN  # so that the next run replays every trial
            if record.checksums[name] != UNKNOWN:
                warn(
                    f"{name} was edited during the run, so {self.experiment.folder} may hold the "
                    "trials of two solvers. Run the same command again, which checks them all."
                )
        return replace(record, checksums=record.checksums | loaded)

    def file(self, spec: ProblemSpec) -> None:
        """Move a problem's pending trials into its COCO files."""
        pending = self._pending.pop(spec.key, {})
        if not pending:
            return
        filed = {trial.record.instance: trial for trial in self._filed(spec)}
        if min(pending) <= max(filed, default=0):
            # cocopp pairs entries with rows by position, so unlist the rows while they move.
            self._entries[spec.key] = ""
            self._write_info(spec)
        waiting = self._place / layout.PENDING
        trials = (
            read_trial(waiting / f"{pending[i]}.json") if i in pending else filed[i]
            for i in sorted({*filed, *pending})
        )
        self._entries[spec.key] = self._write_block(spec, trials)
        self._write_info(spec)
        for stem in pending.values():
            for name in (f"{stem}.json", f"{stem}.txt"):
                (self._place / layout.FAILED / name).unlink(missing_ok=True)
            (waiting / f"{stem}.json").unlink()

    def _write_block(self, spec: ProblemSpec, trials: Iterable[Trial]) -> str:
        """Replace a problem's data files, and last its records. Returns its `.info` entries."""
        stem, entries = self._place / layout.data_stem(spec), []
        with ExitStack() as stack:
            records, *data = (
                stack.enter_context(replacing(stem.with_suffix(f".{kind}")))
                for kind in ("jsonl", *KINDS)
            )
            for trial in trials:
                records.write(trial.record_line().encode())
                for kind, file in zip(KINDS, data, strict=True):
                    file.write(trial.rows[kind].encode())
                entries.append(layout.info_entry(spec, trial))
        return "".join(entries)

    def _filed(self, spec: ProblemSpec) -> list[Trial]:
        stem = layout.data_stem(spec)
        exists = (self.folder / f"{stem}.jsonl").exists()
        return read_block(self.folder, stem, KINDS) if exists else []

    def _write_info(self, spec: ProblemSpec) -> None:
        name = self.experiment.recipe.name
        blocks = [
            layout.info_block(other, layout.data_stem(other), name) + self._entries[other.key]
            for other in self.experiment.suite.problems_of(spec.dataset)
            if self._entries[other.key]
        ]
        path = self._place / layout.info_name(spec)
        if blocks:
            replace_file(path, "\n".join(blocks))
        else:
            path.unlink(missing_ok=True)
