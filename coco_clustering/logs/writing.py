"""Writing a trial into a result folder: at the end of COCO's files, or to a file of its own."""

import os
import threading
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path

from coco_clustering.errors import InputError, warn
from coco_clustering.files import naming_in_errors, replace_file
from coco_clustering.logs import layout, wrong_region
from coco_clustering.logs.records import Trial
from coco_clustering.logs.triggers import Triggers
from coco_clustering.privacy import public_name, public_text, public_traceback
from coco_clustering.problems.specs import Key, ProblemSpec, SuiteSpec


class Appender:
    """Takes trials in the order in which they end, as COCO's observer does."""

    def __init__(
        self, folder: Path, options: Mapping[str, str], triggers: Triggers, logger: str | None
    ) -> None:
        self.folder, self.triggers, self._logger = folder, triggers, logger
        self._options = {key: public_text(text, tell_apart=True) for key, text in options.items()}
        self._options["algorithm_name"] = public_name(options.get("algorithm_name", ""))
        self._lock = threading.RLock()
        self._suite: SuiteSpec | None = None
        self._block: tuple[Key, str] | None = None  # the last trial's problem and data stem
        self._region = wrong_region.Watch()

    def admit(self, suite: SuiteSpec) -> None:
        self._suite = self._suite or suite
        difference = None if suite is self._suite else self._suite.difference(suite)
        if difference:
            raise InputError(f"This observer logs another suite: {difference}. Make a new one.")

    def take(self, spec: ProblemSpec, trial: Trial) -> None:
        if not trial.record.evaluations:
            return
        with self._lock:
            if not (self.folder / layout.MANIFEST).exists():
                self._describe()
            keep_time(self.folder, trial)
            if trial.record.status == "complete":
                self._append(spec, trial)
            else:
                keep_apart(self.folder, trial)
            keep_if_better(self.folder, spec, trial)
            self._region.see("The solver", spec, trial)

    def _describe(self) -> None:
        assert self._suite is not None
        usual = asdict(Triggers())
        manifest = layout.Manifest(
            self._options.get("algorithm_name") or None,
            self._options.get("algorithm_info", ""),
            triggers={key: v for key, v in asdict(self.triggers).items() if v != usual[key]},
        )
        layout.describe(self.folder, manifest, self._suite)

    def _append(self, spec: ProblemSpec, trial: Trial) -> None:
        given, folder = self._options, self.folder
        info = folder / layout.info_name(spec, given.get("prefix") or layout.PREFIX)
        if self._block is not None and self._block[0] == spec.key:
            stem, opening = self._block[1], ""
        else:
            stems = numbered(layout.data_stem(spec))
            stem = next(s for s in stems if not (folder / f"{s}.dat").exists())
            opening = "\n" if info.exists() else ""
            opening += layout.info_block(
                spec,
                stem,
                given.get("algorithm_name") or "ALG",
                given.get("algorithm_info", ""),
                given.get("settings", ""),
                self._logger,
            )
        (folder / stem).parent.mkdir(exist_ok=True)
        _append_all(
            {
                **{folder / f"{stem}.{kind}": text for kind, text in trial.rows.items()},
                folder / f"{stem}.jsonl": trial.record_line(),
                info: opening + layout.info_entry(spec, trial),  # last: it makes the trial count
            }
        )
        self._block = spec.key, stem


def numbered(name: str) -> Iterator[str]:
    return (f"{name}-{number:04d}" if number else name for number in count())


def keep_apart(folder: Path, trial: Trial) -> None:
    """Write a trial to a file of its own, and the traceback of a failed one beside it."""
    record = trial.record
    place = folder / (layout.PENDING if record.status == "complete" else layout.FAILED)
    if record.error:
        error = public_traceback(record.error)
        trial = replace(trial, record=replace(record, error=error))
        replace_file(place / f"{record.identity}.txt", error.encode(errors="replace"))
    replace_file(place / f"{record.identity}.json", trial.line_with_rows())


def keep_time(folder: Path, trial: Trial) -> None:
    if trial.seconds is not None and trial.record.status == "complete":
        path = folder / layout.TIMING
        header = "" if path.exists() else "identity,cpu_seconds"
        _append_all({path: f"{header}\n{trial.record.identity},{trial.seconds:.6f}"})


def keep_if_better(folder: Path, spec: ProblemSpec, trial: Trial) -> None:
    """The logs show a value below f* as a gap of 0, so say so and save the centres."""
    record = trial.record
    if record.best_f is None or not spec.beaten_by(record.best_f):
        return
    path = folder / layout.BETTER / f"{record.identity}.csv"
    lines = (",".join(map(repr, centre)) + "\n" for centre in record.centres(spec).tolist())
    replace_file(path, "".join(lines))
    warn(
        f"A trial beat f* on {spec.title}: {record.best_f!r} against {spec.f_star!r}. "
        f"Its gap is logged as 0 and its centres are in {path}. To adopt them, make the suite "
        "again with `new-suite --adopt` and this result folder."
    )


def _append_all(texts: dict[Path, str]) -> None:
    """Append to each file in turn, and undo it all if one fails, as on a full disk."""
    sizes = {}
    try:
        for path, text in texts.items():
            with naming_in_errors(path), path.open("ab") as file:
                sizes[path] = file.tell()
                file.write(text.encode())
    except BaseException:
        for path, size in reversed(sizes.items()):
            if size:
                os.truncate(path, size)
            else:
                path.unlink()
        raise
