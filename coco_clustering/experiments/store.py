"""The result folder of an experiment: locked, resumable, and the same however it was filled.

A finished trial goes at once to a file of its own. When its problem is done, or the run ends,
the problem's COCO files are replaced by ones that hold all its trials in the order of their
instances, and only then is that file removed. A kill at any point therefore loses nothing.
"""

import json
import platform
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Self

from coco_clustering.errors import InputError, warn
from coco_clustering.experiments import identity
from coco_clustering.experiments.locks import LOCK, OWNER, FolderLock
from coco_clustering.experiments.settings import Experiment
from coco_clustering.files import replace_file, replacing
from coco_clustering.logs import layout, writing, wrong_region
from coco_clustering.logs.experiment import SOURCE, Batch, ExperimentRecord
from coco_clustering.logs.parameter_text import shown
from coco_clustering.logs.reading import ResultFolder, read_block, read_trial
from coco_clustering.logs.records import Trial
from coco_clustering.logs.rows import KINDS
from coco_clustering.problems.specs import Key, ProblemSpec
from coco_clustering.solvers.protocol import KeptSource
from coco_clustering.wording import counted, ranges

_ELSEWHERE = "Choose another --name or --output."


class Store:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.folder = experiment, experiment.folder.absolute()
        self._done: dict[Key, set[int]] = defaultdict(set)  # instances that earlier runs finished
        self._lock = FolderLock(self.folder)
        self._entries: dict[Key, str] = defaultdict(str)  # of each block in the .info files
        # Identities by instance. The rows wait on disk, so memory does not grow with the trials.
        self._pending: dict[Key, dict[int, str]] = defaultdict(dict)
        self._planned: dict[Key, set[int]] = defaultdict(set)  # by earlier runs, and not by this
        self._identity, self._region = identity.Identity(experiment), wrong_region.Watch()
        self._source = experiment.recipe.solver.kept_source() if experiment.keep_source else None
        self._record = self._new_record()

    def _new_record(self) -> ExperimentRecord:
        recipe, solver = self.experiment.recipe, self.experiment.recipe.solver
        record = ExperimentRecord(
            **asdict(recipe.settings),
            fingerprints=self._identity.fingerprints,
            parameters=shown(recipe.parameters),
            defaults={k: v for k, v in solver.defaults().items() if k not in recipe.parameters},
            solver_text=solver.text,
            is_callable=solver.is_callable,
            made_as=solver.made_as(),
            can_restart=solver.can_restart,
            kept_solver=self._source.solver_text if self._source else None,
            remark=solver.remark,
        )
        if self.experiment.batch is not None:
            number, plan = self.experiment.batch
            trials = sum(1 for _ in plan.dealt())
            batch = Batch(number, min(plan.batches, trials), trials)
            record = replace(record, batch=batch, plans=(plan,))
        command = record.invocation(record.called, solver.is_callable, {"name": recipe.name})
        return replace(record, command=command)

    def instances_to_do(self, spec: ProblemSpec) -> list[int]:
        return [i for i in self.experiment.instances[spec] if i not in self._done[spec.key]]

    def check(self) -> ResultFolder | None:
        """The trials to go on from. Refuses a folder that holds anything but this experiment."""
        folder = self.experiment.folder
        if self.experiment.batch and (self.folder.parent / layout.MANIFEST).exists():
            raise InputError(f"{folder.parent} holds a run without --batch. {_ELSEWHERE}")
        if self.experiment.batch:
            self._check_other_batches()
        if not (self.folder / layout.MANIFEST).exists():
            ours = {LOCK, OWNER, "suite", f".{layout.MANIFEST}.tmp"}  # after a kill at the start
            found = {path.name for path in self.folder.iterdir()} if self.folder.is_dir() else set()
            if any(self.folder.glob(f"batch*of*/{layout.MANIFEST}")):
                raise InputError(f"{folder} holds the batches of a run with --batch. {_ELSEWHERE}")
            if self.folder.is_file() or (found and not (LOCK in found and found <= ours)):
                raise InputError(f"{folder} exists and was not made by `run`. {_ELSEWHERE}")
            return None
        old = ResultFolder(self.folder)
        if old.manifest.experiment is None:
            raise InputError(f"{folder} was written by an Observer, not by `run`. {_ELSEWHERE}")
        # Where every trial failed there is nothing to mix with: the mended solver may go on.
        if not _has_complete_trials(self.folder):
            return None
        if differences := self._differences(old, old.manifest.experiment):
            raise InputError(f"{folder} holds results with {differences}. {_ELSEWHERE}")
        return old

    def _check_other_batches(self) -> None:
        """They are shares of one run, so they have one solver, one seed and one budget."""
        for path in sorted(self.folder.parent.glob(f"batch*of*/{layout.MANIFEST}")):
            if path.parent == self.folder or not _has_complete_trials(path.parent):
                continue
            theirs = layout.Manifest.read(path.parent).experiment
            if theirs is None:
                continue
            found = self._other_settings(theirs)
            if not self._record.is_vouched_for_by(theirs):
                found += filter(None, [identity.difference(theirs, self._record)])
            if found:
                raise InputError(
                    f"{self.experiment.folder.parent / path.parent.name} is a batch of a run with "
                    f"{'; '.join(found)}. {_ELSEWHERE}"
                )

    def _other_settings(self, before: ExperimentRecord) -> list[str]:
        theirs, ours = (
            record.settings | {"seed": record.seed} for record in (before, self._record)
        )
        return [
            f"{key.replace('_', ' ')} {_shown(theirs[key])} (now {_shown(ours[key])})"
            for key in ours
            if theirs[key] != ours[key]
        ]

    def _differences(self, old: ResultFolder, before: ExperimentRecord) -> str:
        found = self._other_settings(before)
        if old.manifest.name != self.experiment.recipe.name:
            found.append(f"the name {old.manifest.name!r}")
        others = (
            identity.difference(before, self._record),
            old.suite.difference(self.experiment.suite),
        )
        return "; ".join([*found, *filter(None, others)])

    def __enter__(self) -> Self:
        self.folder.mkdir(parents=True, exist_ok=True)
        if not self._lock.acquire():
            raise InputError(
                f"{self.experiment.folder} is in use by another run. Wait for it to end."
            )
        try:
            self._begin(self.check())
        except BaseException:
            self._lock.release()
            raise
        return self

    def _begin(self, old: ResultFolder | None) -> None:
        experiment, suite = self.experiment, self.experiment.suite
        libraries = {"python": platform.python_version()} | experiment.recipe.versions
        manifest = layout.Manifest(experiment.recipe.name, "", self._record, libraries=libraries)
        if old is None:
            for stale in list(self.folder.glob(layout.FAILED + "/*")):
                stale.unlink()
            if self._source is not None:  # any copy there is of a solver that only ever failed
                shutil.rmtree(self.folder / SOURCE, ignore_errors=True)
            layout.describe(self.folder, manifest, suite)
        else:
            self._take_stock(old)  # all of it, so that a loss is named before anything is changed
            self._resume(old.manifest, manifest)
            layout.update_classes(self.folder, suite)
        for draft in list(self.folder.rglob(".*.tmp")):
            draft.unlink()
        if self._source is not None:
            self._keep(self._source)
        self._write_plan(experiment.instances)
        for spec in suite.problems:
            self.file(spec)
        for dataset in suite.datasets:
            self._write_info(suite.problems_of(dataset)[0])

    def _keep(self, source: KeptSource) -> None:
        for name, content in source.files.items():
            if not (self.folder / name).exists():  # the first trials were made by the first copy
                replace_file(self.folder / name, content)
                if name == source.program:
                    (self.folder / name).chmod(0o755)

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

    def _resume(self, old: layout.Manifest, new: layout.Manifest) -> None:
        """Say what is kept, warn of what may differ, and bring the manifest up to date."""
        folder, before, now = self.experiment.folder, old.experiment, self._record
        assert before is not None
        kept = counted(sum(map(len, self._done.values())), "finished trial")
        to_do = sum(len(self.instances_to_do(spec)) for spec in self.experiment.problems)
        print(f"Resuming {folder}: {kept} kept, {to_do:,} to run.", file=sys.stderr)
        if doubt := identity.doubt(before, now):
            warn(f"{folder} is resumed. {doubt}")
        changes = [
            f"{name} {old.libraries[name]} (now {version})"
            for name, version in new.libraries.items()
            if old.libraries.get(name, version) != version
        ]
        if changes:
            warn(
                f"The trials in {folder} were made with {', '.join(changes)}. They are kept, and "
                "this run might not have given the same. For trials from one set of versions, "
                "choose another --output."
            )
        record = before
        if before.version == now.version:
            # A folder of an earlier version has passed its check, and gains what it lacked.
            record = now if before.defaults is None else before
            record = replace(record, fingerprints=now.fingerprints | before.fingerprints)
        earlier = [plan for plan in before.plans if not any(p.replaces(plan) for p in now.plans)]
        record = replace(record, batch=now.batch, plans=(*earlier, *now.plans))
        record = replace(record, kept_solver=before.kept_solver or now.kept_solver)
        replace(old.continued_by(new), experiment=record).write(self.folder)

    def _write_plan(self, mine: dict[ProblemSpec, list[int]]) -> None:
        plan = {key: set(instances) for key, instances in self._planned.items() if instances}
        for spec, instances in mine.items():
            plan.setdefault(spec.key, set()).update(instances)
        if plan:
            lines = sorted([*key, ranges(instances)] for key, instances in plan.items())
            replace_file(self.folder / layout.PLAN, json.dumps(lines) + "\n")
        else:
            (self.folder / layout.PLAN).unlink(missing_ok=True)

    def close_plan(self) -> None:
        """Every trial of this run has ended."""
        self._write_plan({})

    def __exit__(self, *exception: object) -> None:
        try:
            self._identity.remember()
            for spec in self.experiment.problems:
                self.file(spec)
            for place in (layout.PENDING, layout.FAILED):
                with suppress(OSError):
                    (self.folder / place).rmdir()
        finally:
            self._lock.release()

    def add(self, spec: ProblemSpec, trial: Trial) -> None:
        writing.keep_time(self.folder, trial)
        writing.keep_if_better(self.folder, spec, trial)
        writing.keep_apart(self.folder, trial)
        if trial.record.status == "complete":
            self._pending[spec.key][trial.record.instance] = trial.record.identity
        if not self._record.names_a_built_in:  # which takes its region from the problem
            self._region.see(self.experiment.recipe.name, spec, trial)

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
        waiting = self.folder / layout.PENDING
        trials = (
            read_trial(waiting / f"{pending[i]}.json") if i in pending else filed[i]
            for i in sorted({*filed, *pending})
        )
        self._entries[spec.key] = self._write_block(spec, trials)
        self._write_info(spec)
        for stem in pending.values():
            for name in (f"{stem}.json", f"{stem}.txt"):
                (self.folder / layout.FAILED / name).unlink(missing_ok=True)
            (waiting / f"{stem}.json").unlink()

    def _write_block(self, spec: ProblemSpec, trials: Iterable[Trial]) -> str:
        """Replace a problem's data files, and last its records. Returns its `.info` entries."""
        stem, entries = self.folder / layout.data_stem(spec), []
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
        path = self.folder / layout.info_name(spec)
        if blocks:
            replace_file(path, "\n".join(blocks))
        else:
            path.unlink(missing_ok=True)


def _has_complete_trials(folder: Path) -> bool:
    signs = ("*.info", "data_f*/[!.]*", f"{layout.PENDING}/[!.]*")
    return any(any(folder.glob(sign)) for sign in signs)


def _shown(value: object) -> str:
    return "unset" if value is None else str(value).removesuffix(".0")
