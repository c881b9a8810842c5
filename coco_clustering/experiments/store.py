"""The result folder of an experiment: locked, resumable, and the same however it was filled.

A finished trial goes at once to a file of its own. When its problem is done, or the run ends,
the problem's COCO files are replaced by ones that hold all its trials in the order of their
instances, and only then is that file removed. A kill at any point therefore loses nothing.
"""

import platform
from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from importlib.metadata import version
from typing import Self

from filelock import FileLock, Timeout

from coco_clustering.coco import layout
from coco_clustering.coco.logger import KINDS
from coco_clustering.coco.reader import ResultFolder, read_apart, read_block, read_trial
from coco_clustering.coco.trials import Trial
from coco_clustering.errors import InputError
from coco_clustering.experiments.settings import Experiment
from coco_clustering.files import replace_file, replacing
from coco_clustering.problems.specs import ProblemSpec

_LOCK = ".lock"
_ELSEWHERE = "Choose another --name or --output."


class Store:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.folder = experiment, experiment.folder.absolute()
        self.done: dict[tuple[str, int], set[int]] = {}  # instances that earlier runs finished
        self._lock = FileLock(self.folder / _LOCK, blocking=False)
        self._entries: dict[tuple[str, int], str] = {}  # of each block in the .info files
        # Identities by instance. The rows wait on disk, so memory does not grow with the trials.
        self._pending: dict[tuple[str, int], dict[int, str]] = defaultdict(dict)
        self._fingerprint = experiment.solver.fingerprint()
        self._manifest = layout.Manifest(
            experiment.name,
            experiment={**asdict(experiment.settings), "solver": self._fingerprint},
            libraries={"python": platform.python_version()}
            | {name: version(name) for name in ("numpy", "scipy", "cma")},
        )

    def check(self) -> None:
        """Refuse a folder that holds anything but this experiment. Changes nothing."""
        folder = self.experiment.folder
        if not (self.folder / layout.MANIFEST).exists():
            ours = {_LOCK, "suite", f".{layout.MANIFEST}.tmp"}  # left by a kill at the very start
            found = {path.name for path in self.folder.iterdir()} if self.folder.is_dir() else set()
            if self.folder.is_file() or (found and not (_LOCK in found and found <= ours)):
                raise InputError(f"{folder} exists and was not made by `run`. {_ELSEWHERE}")
            return
        old = ResultFolder(self.folder)
        if old.manifest.experiment is None:
            raise InputError(f"{folder} was written by an Observer, not by `run`. {_ELSEWHERE}")
        # Where every trial failed there is nothing to mix with: the mended solver may go on.
        if any(trial.record.status == "complete" for trial in old.trials()):
            if differences := self._differences(old):
                raise InputError(f"{folder} holds results with {differences}. {_ELSEWHERE}")
            self._manifest = old.manifest.continued_by(self._manifest)

    def _differences(self, old: ResultFolder) -> str:
        before, now = old.manifest.experiment or {}, asdict(self.experiment.settings)
        found = [
            f"{key.replace('_', ' ')} {_shown(before[key])} (now {_shown(value)})"
            for key, value in now.items()
            if before[key] != value
        ]
        if old.manifest.name != self.experiment.name:
            found.append(f"the name {old.manifest.name!r}")
        was, state = before["solver"], before.get("solver_state", [])
        parts = {*was, *self._fingerprint} - set(state)
        if changed := sorted(p for p in parts if was.get(p) != self._fingerprint.get(p)):
            detail = was.get("built-in") or f"changed: {', '.join(changed[:5])}"
            found.append(f"a different solver ({detail})")
        if difference := old.suite.difference(self.experiment.suite):
            found.append(difference)
        return "; ".join(found)

    def __enter__(self) -> Self:
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise InputError(
                f"{self.experiment.folder} is in use by another run. Wait for it to end."
            ) from None
        try:
            self.check()
            self._resume()
        except BaseException:
            self._lock.release()
            raise
        return self

    def _resume(self) -> None:
        for draft in list(self.folder.rglob(".*.tmp")):
            draft.unlink()
        if not any(self.folder.glob("data_f*")) and not any(
            self.folder.glob(layout.PENDING + "/*")
        ):
            layout.describe(self.folder, self._manifest, self.experiment.suite)
            for stale in list(self.folder.glob(layout.FAILED + "/*")):
                stale.unlink()
        else:
            self._manifest.write(self.folder)
        for trial in read_apart(self.folder / layout.PENDING):
            self._pending[trial.record.key][trial.record.instance] = trial.record.identity
        for spec in self.experiment.suite.problems:
            filed = self._filed(spec)
            self._entries[spec.key] = "".join(layout.info_entry(spec, trial) for trial in filed)
            self.done[spec.key] = {*(t.record.instance for t in filed), *self._pending[spec.key]}
        for spec in self.experiment.suite.problems:
            self.file(spec)
        for dataset in self.experiment.suite.datasets:
            self._write_info(self.experiment.suite.problems_of(dataset)[0])

    def __exit__(self, *exception: object) -> None:
        try:
            for spec in self.experiment.problems:
                self.file(spec)
            self._excuse_state()
            for place in (layout.PENDING, layout.FAILED):
                with suppress(OSError):
                    (self.folder / place).rmdir()
        finally:
            self._lock.release()

    def _excuse_state(self) -> None:
        """What a solver changes as it runs, such as a counter, is not a setting of it."""
        before, now = self._fingerprint, self.experiment.solver.fingerprint()
        if changed := {part for part in {*before, *now} if before.get(part) != now.get(part)}:
            settings = dict(self._manifest.experiment or {})
            settings["solver_state"] = sorted(changed.union(settings.get("solver_state", [])))
            replace(self._manifest, experiment=settings).write(self.folder)

    def add(self, spec: ProblemSpec, trial: Trial) -> None:
        layout.keep_apart(self.folder, trial)
        if trial.record.status == "complete":
            self._pending[spec.key][trial.record.instance] = trial.record.identity
        layout.keep_if_better(self.folder, spec, trial)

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
            layout.info_block(other, layout.data_stem(other), self.experiment.name) + entries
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
