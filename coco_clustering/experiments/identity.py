"""Whether a solver is the one that a result folder was begun with. In doubt it is not assumed."""

import json
from dataclasses import dataclass
from pathlib import Path

from coco_clustering.experiments.settings import Experiment
from coco_clustering.files import digest
from coco_clustering.logs.experiment import (
    BUILT_IN,
    GIVEN_VERSION,
    STATE,
    UNKNOWN,
    ExperimentRecord,
    Fingerprint,
)


@dataclass(frozen=True)
class _EarlierRun:
    """A run of this process, on a folder that may be run on again."""

    began_with: Fingerprint
    ended_with: Fingerprint
    holders: list[object]  # of the solver's parts; kept, so that no other object takes their ids


# With jobs=1 a solver runs in this process, and may change itself: it counts its calls, say, or
# adapts a step size. That does not make it another solver. So this process remembers its runs, and
# the checksum that running left in each part, by the id of the part's holder and the part's name.
_earlier_runs: dict[Path, _EarlierRun] = {}
_left_by_running: dict[tuple[int, str], str] = {}


class Identity:
    def __init__(self, experiment: Experiment) -> None:
        self._solver, self._version = experiment.recipe.solver, experiment.version
        self._folder = experiment.folder.absolute()
        if self._version is not None:
            self.fingerprint = self.old_fingerprint = {GIVEN_VERSION: self._version}
            return
        self.old_fingerprint = self._solver.fingerprint(as_in_0_2=True)
        self.fingerprint = self._found = self._solver.fingerprint()
        if self._folder in _earlier_runs and self._folder.exists():
            self.fingerprint = self._without_own_changes(_earlier_runs[self._folder])

    def _without_own_changes(self, earlier: _EarlierRun) -> Fingerprint:
        """The fingerprint, with each part that the solver changed itself as it was before."""
        removed_since = earlier.ended_with.keys() - self._found.keys()
        parts = {p: value for p, value in earlier.began_with.items() if p not in removed_since}
        holders, same_objects = self._solver.holders(), set(map(id, earlier.holders))
        for part, value in self._found.items():
            holder = id(holders.get(part))
            is_own_doing = holder in same_objects and _left_by_running.get((holder, part)) == value
            if not is_own_doing:
                parts[part] = value
        return parts

    def remember(self) -> None:
        """Call when the run has ended."""
        holders = self._solver.holders() if self._version is None else {}
        if holders:
            ended_with = self._solver.fingerprint()
            run = _EarlierRun(self.fingerprint, ended_with, list(holders.values()))
            _earlier_runs[self._folder] = run
            for part, value in ended_with.items() - self._found.items():
                _left_by_running[id(holders.get(part)), part] = value


def difference(before: ExperimentRecord, now: ExperimentRecord) -> str | None:
    """In what the solver differs from the one that a folder was begun with, if it does."""
    version = _version_of(before)
    if now.version == version:
        return None
    theirs, ours = before.comparable(now)
    if before.is_built_in and theirs != ours:
        changed_to = f"; now {ours[BUILT_IN]}" if now.is_built_in else ""
        return f"a different solver ({theirs[BUILT_IN]}{changed_to})"
    vouch = f"if it is the same solver, say so with version={version!r} or --version {version}"
    if now.version is not None or before.version is not None:
        return f"another version of the solver ({vouch})"
    parts = {*theirs, *ours} - set(_not_comparable(theirs, ours))
    changed = sorted(part for part in parts if theirs.get(part) != ours.get(part))
    return f"a different solver (changed: {', '.join(changed[:5])}; {vouch})" if changed else None


def doubt(before: ExperimentRecord, now: ExperimentRecord) -> str | None:
    """A warning, if some part of the solver could not be compared."""
    parts = [part.removeprefix(STATE) for part in _not_comparable(*before.comparable(now))]
    if not parts:
        return None
    return (
        f"It cannot be told whether the solver's {', '.join(parts[:5])} is as it was, and the "
        f"trials there are kept. If it is the same solver, version={_version_of(before)!r} "
        "says so. If not, these are not its results: choose another name."
    )


def _not_comparable(theirs: Fingerprint, ours: Fingerprint) -> list[str]:
    """The pickled parts that could not be pickled, or that a folder of version 0.1 lacks."""
    states = (part for part in ours if part.startswith(STATE))
    return [part for part in states if UNKNOWN in (ours[part], theirs.get(part, UNKNOWN))]


def _version_of(record: ExperimentRecord) -> str:
    """The version that was given; or else a checksum, by which a user can vouch for a solver."""
    return record.version or digest(json.dumps(record.old_fingerprint, sort_keys=True))[:8]
