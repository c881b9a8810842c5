"""The result folder of an experiment: locked, resumable, and the same however it was filled.

A finished trial goes at once to a file of its own. When its problem is done, or the run ends,
the problem's COCO files are replaced by ones that hold all its trials in the order of their
instances, and only then is that file removed. A kill at any point therefore loses nothing.
"""

import json
import platform
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import asdict
from typing import Any, Self

from filelock import FileLock, Timeout

from coco_clustering.errors import InputError, warn
from coco_clustering.experiments.identity import Identity
from coco_clustering.experiments.settings import Experiment
from coco_clustering.files import replace_file, replacing
from coco_clustering.logs import layout, writing, wrong_region
from coco_clustering.logs.reading import ResultFolder, read_block, read_trial
from coco_clustering.logs.records import Trial
from coco_clustering.logs.rows import KINDS
from coco_clustering.problems.specs import Key, ProblemSpec
from coco_clustering.solvers.parameters import shown
from coco_clustering.solvers.user_modules import library_versions

_LOCK = ".lock"
_ELSEWHERE = "Choose another --name or --output."


class Store:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.folder = experiment, experiment.folder.absolute()
        self.done: dict[Key, set[int]] = defaultdict(set)  # instances that earlier runs finished
        self._lock = FileLock(self.folder / _LOCK)
        self._entries: dict[Key, str] = defaultdict(str)  # of each block in the .info files
        # Identities by instance. The rows wait on disk, so memory does not grow with the trials.
        self._pending: dict[Key, dict[int, str]] = defaultdict(dict)
        self._identity, self._region = Identity(experiment), wrong_region.Watch()
        self._planned: dict[Key, int] = {}  # by earlier runs, on problems that this one leaves
        recipe = experiment.recipe
        self._settings: dict[str, Any] = asdict(recipe.settings)
        if recipe.parameters:
            self._settings["parameters"] = shown(recipe.parameters)

    def check(self) -> ResultFolder | None:
        """The trials to go on from. Refuses a folder that holds anything but this experiment."""
        folder = self.experiment.folder
        if not (self.folder / layout.MANIFEST).exists():
            ours = {_LOCK, "suite", f".{layout.MANIFEST}.tmp"}  # left by a kill at the very start
            found = {path.name for path in self.folder.iterdir()} if self.folder.is_dir() else set()
            if self.folder.is_file() or (found and not (_LOCK in found and found <= ours)):
                raise InputError(f"{folder} exists and was not made by `run`. {_ELSEWHERE}")
            return None
        old = ResultFolder(self.folder)
        if old.manifest.experiment is None:
            raise InputError(f"{folder} was written by an Observer, not by `run`. {_ELSEWHERE}")
        # Where every trial failed there is nothing to mix with: the mended solver may go on.
        signs = ("*.info", "data_f*/[!.]*", f"{layout.PENDING}/[!.]*")
        if not any(any(self.folder.glob(sign)) for sign in signs):
            return None
        if differences := self._differences(old, old.manifest.experiment):
            raise InputError(f"{folder} holds results with {differences}. {_ELSEWHERE}")
        return old

    def _differences(self, old: ResultFolder, before: dict[str, Any]) -> str:
        found = [
            f"{key.replace('_', ' ')} {_shown(before.get(key))} (now {_shown(now)})"
            for key in {"parameters": None} | self._settings
            if before.get(key) != (now := self._settings.get(key))
        ]
        if old.manifest.name != self.experiment.recipe.name:
            found.append(f"the name {old.manifest.name!r}")
        others = (
            self._identity.difference(before["solver"]),
            old.suite.difference(self.experiment.suite),
        )
        return "; ".join([*found, *filter(None, others)])

    def __enter__(self) -> Self:
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"{self.experiment.folder} is in use by another run. Wait for it to end."
            ) from None
        try:
            self._resume(self.check())
        except BaseException:
            self._unlock()
            raise
        return self

    def _unlock(self) -> None:
        self._lock.release()
        with suppress(OSError):  # on Windows that removes the file, which marks the folder as ours
            (self.folder / _LOCK).touch()

    def _resume(self, old: ResultFolder | None) -> None:
        experiment, suite = self.experiment, self.experiment.suite
        modules = {"numpy", "scipy", *experiment.recipe.solver.libraries()}
        manifest = layout.Manifest(
            experiment.recipe.name,
            experiment={**self._settings, "solver": self._identity.parts},
            libraries={"python": platform.python_version()} | library_versions(modules),
        )
        if old is None:
            for stale in list(self.folder.glob(layout.FAILED + "/*")):
                stale.unlink()
            layout.describe(self.folder, manifest, suite)
        else:
            self._take_stock(old)  # all of it, so that a loss is named before anything is changed
            old.manifest.continued_by(manifest).write(self.folder)
        for draft in list(self.folder.rglob(".*.tmp")):
            draft.unlink()
        self._write_plan({spec.key: experiment.trials for spec in experiment.problems})
        for spec in suite.problems:
            self.file(spec)
        for dataset in suite.datasets:
            self._write_info(suite.problems_of(dataset)[0])

    def _take_stock(self, old: ResultFolder) -> None:
        specs = {spec.key: spec for spec in self.experiment.suite.problems}
        waiting = {path.stem for path in self.folder.glob(f"{layout.PENDING}/*.json")}
        for trial in old.trials():
            record = trial.record
            if record.status == "complete":
                self.done[record.key].add(record.instance)
                if record.identity in waiting:
                    self._pending[record.key][record.instance] = record.identity
                else:
                    self._entries[record.key] += layout.info_entry(specs[record.key], trial)
        mine = {spec.key for spec in self.experiment.problems}
        self._planned = {key: trials for key, trials in old.planned().items() if key not in mine}
        assert old.manifest.experiment is not None
        if doubt := self._identity.doubt(old.manifest.experiment["solver"]):
            warn(f"{self.experiment.folder} is resumed. {doubt}")

    def _write_plan(self, mine: dict[Key, int]) -> None:
        if plan := [[*key, trials] for key, trials in (self._planned | mine).items()]:
            replace_file(self.folder / layout.PLAN, json.dumps(sorted(plan)) + "\n")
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
            self._unlock()

    def add(self, spec: ProblemSpec, trial: Trial) -> None:
        writing.keep_time(self.folder, trial)
        writing.keep_if_better(self.folder, spec, trial)
        writing.keep_apart(self.folder, trial)
        if trial.record.status == "complete":
            self._pending[spec.key][trial.record.instance] = trial.record.identity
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
        for identity in pending.values():
            for name in (f"{identity}.json", f"{identity}.txt"):
                (self.folder / layout.FAILED / name).unlink(missing_ok=True)
            (waiting / f"{identity}.json").unlink()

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
        blocks = [
            layout.info_block(other, layout.data_stem(other), self.experiment.recipe.name) + entries
            for other in self.experiment.suite.problems_of(spec.dataset)
            if (entries := self._entries[other.key])
        ]
        path = self.folder / layout.info_name(spec)
        if blocks:
            replace_file(path, "\n".join(blocks))
        else:
            path.unlink(missing_ok=True)


def _shown(value: object) -> str:
    return "unset" if value is None else str(value).removesuffix(".0")
