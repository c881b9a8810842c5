"""Whether a solver is the one that a result folder was begun with. In doubt it is not assumed."""

from dataclasses import dataclass
from pathlib import Path

from coco_clustering.experiments.settings import Experiment
from coco_clustering.logs.experiment import (
    BUILT_IN,
    GIVEN_VERSION,
    REVISIONS,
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
# Each key begins with the fingerprint's revision.
_earlier_runs: dict[tuple[int, Path], _EarlierRun] = {}
_left_by_running: dict[tuple[int, int, str], str] = {}


class Identity:
    def __init__(self, experiment: Experiment) -> None:
        self._solver, self._version = experiment.recipe.solver, experiment.version
        folder = experiment.folder.absolute()
        self._home = folder.parent if experiment.batch else folder  # batches are one run
        if self._version is not None:
            self.fingerprints = {revision: {GIVEN_VERSION: self._version} for revision in REVISIONS}
            return
        self._found = {revision: self._solver.fingerprint(revision) for revision in REVISIONS}
        self.fingerprints = {
            revision: self._without_own_changes(revision) for revision in REVISIONS
        }

    def _without_own_changes(self, revision: int) -> Fingerprint:
        """The fingerprint, with each part that the solver changed itself as it was before."""
        found, earlier = self._found[revision], _earlier_runs.get((revision, self._home))
        if earlier is None or not self._home.exists():
            return found
        removed_since = earlier.ended_with.keys() - found.keys()
        parts = {p: value for p, value in earlier.began_with.items() if p not in removed_since}
        holders, same_objects = self._solver.holders(revision), set(map(id, earlier.holders))
        for part, value in found.items():
            holder = id(holders.get(part))
            left = _left_by_running.get((revision, holder, part))
            if holder not in same_objects or left != value:
                parts[part] = value
        return parts

    def remember(self) -> None:
        """Call when the run has ended."""
        if self._version is not None:
            return
        for revision in REVISIONS:
            holders = self._solver.holders(revision)
            if holders:
                ended_with = self._solver.fingerprint(revision)
                run = _EarlierRun(self.fingerprints[revision], ended_with, list(holders.values()))
                _earlier_runs[revision, self._home] = run
                for part, value in ended_with.items() - self._found[revision].items():
                    _left_by_running[revision, id(holders.get(part)), part] = value


def difference(before: ExperimentRecord, now: ExperimentRecord) -> str | None:
    """In what the solver differs from the one that a folder was begun with, if it does."""
    if before.is_vouched_for_by(now):
        return None
    version = before.version_to_vouch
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
        f"trials there are kept. If it is the same solver, version={before.version_to_vouch!r} "
        "says so. If not, these are not its results: choose another name."
    )


def _not_comparable(theirs: Fingerprint, ours: Fingerprint) -> list[str]:
    """The pickled parts that could not be pickled, or that a folder of version 0.1 lacks."""
    states = (part for part in ours if part.startswith(STATE))
    return [part for part in states if UNKNOWN in (ours[part], theirs.get(part, UNKNOWN))]
