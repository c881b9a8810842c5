"""What a run refuses without playing a trial, and how a refusal is worded."""

import shlex
from dataclasses import replace
from itertools import count
from pathlib import Path

from coco_clustering.errors import InputError
from coco_clustering.experiments.locks import LOCK, OWNER
from coco_clustering.experiments.settings import Experiment
from coco_clustering.files import file_name
from coco_clustering.logs import layout
from coco_clustering.logs.experiment import ExperimentRecord
from coco_clustering.logs.parameter_text import public
from coco_clustering.logs.reading import ResultFolder

BATCHES = f"batch*of*/{layout.MANIFEST}"
_ELSEWHERE = "Choose another --name or --output."


def require_a_folder_of_run(experiment: Experiment) -> None:
    """These are refused with --overwrite too."""
    folder = experiment.folder
    if experiment.batch and (folder.parent / layout.MANIFEST).exists():
        raise InputError(f"{folder.parent} holds a run without --batch. {_ELSEWHERE}")
    if (folder / layout.MANIFEST).exists():
        if layout.Manifest.read(folder).experiment is None:
            raise InputError(f"{folder} was written by an Observer, not by `run`. {_ELSEWHERE}")
        return
    if any(folder.glob(BATCHES)):
        raise InputError(f"{folder} holds the batches of a run with --batch. {_ELSEWHERE}")
    found = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    ours = (LOCK, OWNER, f".{layout.MANIFEST}.tmp")  # and the suite, after a kill at the start
    foreign = [name for name in found if name != "suite" and not name.startswith(ours)]
    if folder.is_file() or foreign or (found and LOCK not in found):
        raise InputError(f"{folder} exists and was not made by `run`. {_ELSEWHERE}")


class Refusals:
    """Of one experiment, whose record is `now`. A `place` is its folder, or a sibling batch's."""

    def __init__(self, experiment: Experiment, now: ExperimentRecord) -> None:
        self._experiment, self._now = experiment, now

    def require_settings(
        self, place: Path, before: ExperimentRecord, folder: ResultFolder | None = None
    ) -> None:
        before = replace(before, parameters=public(before.parameters))  # up to 0.4, with paths
        theirs, ours = (record.settings | {"seed": record.seed} for record in (before, self._now))
        found = [
            f"{key.replace('_', ' ')} {_shown(theirs[key])} (now {_shown(ours[key])})"
            for key in ours
            if theirs[key] != ours[key]
        ]
        if folder is not None:
            if folder.manifest.name != self._experiment.recipe.name:
                found.append(f"the name {folder.manifest.name!r}")
            found += filter(None, [folder.suite.difference(self._experiment.suite)])
        if found:
            raise self.error(place, f"results with {'; '.join(found)}")

    def require_declared_solver(self, place: Path, before: ExperimentRecord) -> None:
        """By a version, or by the name and revision of a built-in solver."""
        now = self._now
        if before.is_vouched_for_by(now):
            return
        if before.version is not None or now.version is not None:
            raise self.error(place, "results of another version of the solver", before)
        if before.built_in != now.built_in:
            theirs, ours = (record.built_in or "one of your own" for record in (before, now))
            raise self.error(place, f"results of a different solver ({theirs}; now {ours})")

    def error(self, place: Path, what: str, vouch: ExperimentRecord | None = None) -> InputError:
        """With the ways on. `vouch` is the record for which a version would be one."""
        name = self._free_name()
        ways = [f"keep both with --name {shlex.quote(name)} (name={name!r}) or another --output"]
        if not self._experiment.batch:
            ways.append("discard the old results with --overwrite (overwrite=True)")
        if vouch is not None:
            version = vouch.version_to_vouch
            ways.append(
                f"say that it is the same solver with --version {shlex.quote(version)} "
                f"(version={version!r})"
            )
        return InputError(f"{place} holds {what}. You can {'; or '.join(ways)}.")

    def _free_name(self) -> str:
        folder = self._experiment.folder
        output = folder.parent.parent if self._experiment.batch else folder.parent
        taken = {path.name.partition("[")[0] for path in output.iterdir()}
        stem = self._experiment.recipe.name.partition("[")[0]
        names = (f"{stem}-{number}" for number in count(2))
        return next(name for name in names if file_name(name) not in taken)


def _shown(value: object) -> str:
    return "unset" if value is None else str(value).removesuffix(".0")
