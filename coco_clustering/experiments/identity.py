"""Whether a solver is the one that a result folder was begun with. In doubt it is not assumed."""

import json
from pathlib import Path

from coco_clustering.experiments.settings import Experiment
from coco_clustering.files import digest
from coco_clustering.logs.layout import STATE, UNKNOWN, VERSION_PART
from coco_clustering.solvers.protocol import Fingerprint

# What a solver's own running changes, such as a counter, does not make it another solver. So this
# process remembers, by folder, the parts that a run began with, those it ended with, and their
# holders; and, by holder and part, the value that the latest run of any folder left there.
_runs: dict[Path, tuple[Fingerprint, Fingerprint, list[object]]] = {}
_left: dict[tuple[int, str], str] = {}


class Identity:
    def __init__(self, experiment: Experiment) -> None:
        self._solver, self._version = experiment.recipe.solver, experiment.version
        self._folder = experiment.folder.absolute()
        if self._version is not None:
            self.parts = {VERSION_PART: self._version}
            return
        self.parts = self._found = self._solver.fingerprint()
        if self._folder in _runs and self._folder.exists():
            began, ended, held = _runs[self._folder]
            holders, same = self._solver.holders(), set(map(id, held))
            kept = {
                part: value
                for part, value in self._found.items()
                if id(holder := holders.get(part)) not in same
                or _left.get((id(holder), part)) != value
            }
            lost = ended.keys() - self._found.keys()
            self.parts = {part: value for part, value in began.items() if part not in lost} | kept

    def remember(self) -> None:
        """Call when the run has ended."""
        if self._version is None and (holders := self._solver.holders()):
            ended = self._solver.fingerprint()
            _runs[self._folder] = self.parts, ended, list(holders.values())
            changed = ended.items() - self._found.items()
            _left.update({(id(holders[part]), part): value for part, value in changed})

    def difference(self, recorded: Fingerprint) -> str | None:
        theirs = version_of(recorded)
        if self._version == theirs:
            return None
        if "built-in" in recorded and recorded != self.parts:
            now = self.parts.get("built-in")
            return f"a different solver ({recorded['built-in']}{f'; now {now}' if now else ''})"
        vouch = f"if it is the same solver, say so with version={theirs!r} or --version {theirs}"
        if self._version is not None or VERSION_PART in recorded:
            return f"another version of the solver ({vouch})"
        parts = {*recorded, *self.parts} - set(self._unseen(recorded))
        if changed := sorted(p for p in parts if recorded.get(p) != self.parts.get(p)):
            return f"a different solver (changed: {', '.join(changed[:5])}; {vouch})"
        return None

    def doubt(self, recorded: Fingerprint) -> str | None:
        if not (unseen := [part.removeprefix(STATE) for part in self._unseen(recorded)]):
            return None
        return (
            f"It cannot be told whether the solver's {', '.join(unseen[:5])} is as it was, and the "
            f"trials there are kept. If it is the same solver, version={version_of(recorded)!r} "
            "says so. If not, these are not its results: choose another name."
        )

    def _unseen(self, recorded: Fingerprint) -> list[str]:
        states = (part for part in self.parts if part.startswith(STATE))
        return [
            part for part in states if UNKNOWN in (self.parts[part], recorded.get(part, UNKNOWN))
        ]


def version_of(parts: Fingerprint) -> str:
    """The version that was given, else a checksum by which a user can vouch for a solver."""
    return parts.get(VERSION_PART) or digest(json.dumps(parts, sort_keys=True))[:8]
