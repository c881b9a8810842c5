"""The record of an experiment: what `run` was asked to do. It is part of `clustering.json`."""

import json
import shlex
from dataclasses import asdict, dataclass, field, fields
from typing import Any, NamedTuple

from coco_clustering.files import digest
from coco_clustering.logs.parameter_text import as_argument, as_python
from coco_clustering.logs.plans import Plan

# Named checksums of a solver's parts. They stay the same for as long as it is the same solver.
Fingerprint = dict[str, str]

# What a fingerprint can see has grown, and an unchanged solver then gets other checksums. So a
# folder holds a fingerprint of each revision that its version knew, and two folders are compared by
# the newest revision that both have.
#   1  Up to version 0.2. Docstrings count.
#   2  Version 0.3. It adds where a library's function is from, and installed packages' files.
#   3  It adds folders without __init__.py, sub-modules, and the environment in nested functions.
REVISIONS = (1, 2, 3)
NEWEST = REVISIONS[-1]

GIVEN_VERSION = "given version"  # the only part, if the user declared a version
BUILT_IN = "built-in"  # the only part of a built-in solver: its name and revision
STATE = "state of "  # starts the name of a part that is known by its pickle
UNKNOWN = "unknown"  # in place of a checksum, for a part that could not be looked into
SOURCE = "source"  # the sub-folder to which --keep-source copies the solver's files


class Batch(NamedTuple):
    """One share of an experiment's trials. Version 0.3 recorded no more of its plan than this."""

    number: int  # from 1
    batches: int  # that have any trial
    trials: int  # of all the batches together


@dataclass(frozen=True)
class ExperimentRecord:
    budget_multiplier: float | None
    max_evaluations: int | None
    seed: int
    restarts: bool
    stop_at_target: bool
    fingerprints: dict[int, Fingerprint]  # by revision; every folder has the first
    parameters: dict[str, str] = field(default_factory=dict)  # as given, each written as text

    # Versions up to 0.2 did not record what follows. None of it tells two solvers apart.
    defaults: dict[str, str] | None = None  # of the parameters that were not given
    solver_text: str | None = None  # as on the command line; or a callable's module and name
    is_callable: bool = False  # whether it was handed to `run` as an object
    made_as: str | None = None  # of such an object, if it is no plain function: what it is
    can_restart: bool = True  # False for a built-in solver that is never called again
    command: str | None = None  # or call, without the choice of problems and instances
    kept_solver: str | None = None  # after --keep-source: `solver_text` for the copy in the folder
    remark: str = ""  # about a built-in solver, for whoever compares others with it
    batch: Batch | None = None
    plans: tuple[Plan, ...] = ()  # of the job arrays that it is a batch of; version 0.3 has none

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "ExperimentRecord":
        """Raises TypeError or KeyError if an entry is missing."""
        known = {each.name for each in fields(cls)}
        values = {key: value for key, value in stored.items() if key in known}
        by_revision = {1: stored["solver"], 2: stored.get("fingerprint")}
        by_revision |= {int(n): parts for n, parts in stored.get("later_fingerprints", {}).items()}
        values["fingerprints"] = {n: parts for n, parts in by_revision.items() if parts is not None}
        values["plans"] = tuple(map(Plan.from_json, stored.get("plans", ())))
        if values.get("batch"):
            values["batch"] = Batch(*values["batch"])
        if "solver_text" not in stored and BUILT_IN in stored["solver"]:  # of version 0.2 or before
            values["solver_text"] = name = stored["solver"][BUILT_IN].rpartition(", revision")[0]
            values["remark"] = SWAP_REMARK if name == "swap" else ""
        return cls(**values)

    def to_json(self) -> dict[str, Any]:
        stored = asdict(self)
        later = stored.pop("fingerprints")
        stored["solver"], stored["fingerprint"] = later.pop(1), later.pop(2, None)
        return stored | {"later_fingerprints": {str(n): parts for n, parts in later.items()}}

    @property
    def old_fingerprint(self) -> Fingerprint:
        """That of the first revision, by which any two folders can be compared."""
        return self.fingerprints[1]

    @property
    def settings(self) -> dict[str, object]:
        """What must be equal for trials to be of one experiment, apart from solver and seed."""
        return {
            "parameters": self.parameters or None,
            "budget_multiplier": self.budget_multiplier,
            "max_evaluations": self.max_evaluations,
            "restarts": self.restarts,
            "stop_at_target": self.stop_at_target,
        }

    @property
    def version(self) -> str | None:
        """The one that the user declared."""
        return self.old_fingerprint.get(GIVEN_VERSION)

    @property
    def is_built_in(self) -> bool:
        return BUILT_IN in self.old_fingerprint

    @property
    def names_a_built_in(self) -> bool:
        """Also where a declared version has taken the place of the built-in solver's revision."""
        if self.is_built_in or self.solver_text is None or self.is_callable:
            return self.is_built_in
        return ":" not in self.solver_text.removeprefix("scipy:")

    @property
    def called(self) -> str:
        """What stands for the solver in the command or call."""
        assert self.solver_text is not None
        if not self.is_callable:
            return self.solver_text
        return "solver" if self.made_as else self.solver_text.rpartition(":")[2]

    def comparable(self, other: "ExperimentRecord") -> tuple[Fingerprint, Fingerprint]:
        """The fingerprints of both, of the newest revision that both have."""
        revision = max(self.fingerprints.keys() & other.fingerprints.keys())
        return self.fingerprints[revision], other.fingerprints[revision]

    @property
    def version_to_vouch(self) -> str:
        """The version that was declared; or else a checksum, which a user can declare later."""
        return self.version or digest(json.dumps(self.old_fingerprint, sort_keys=True))[:8]

    def is_vouched_for_by(self, other: "ExperimentRecord") -> bool:
        """Whether the user has said, with a version, that the other's solver is this one."""
        return other.version == self.version_to_vouch

    def has_the_solver_of(self, other: "ExperimentRecord") -> bool:
        """Whether both record one solver, or the user has said so with a version."""
        mine, theirs = self.comparable(other)
        return mine == theirs or self.is_vouched_for_by(other) or other.is_vouched_for_by(self)

    def invocation(self, solver: str, is_callable: bool, choices: dict[str, str]) -> str:
        """The command, or the Python call, that runs `solver` with these settings.

        `choices` are further arguments of `run`, such as {"k": "2-4"}.
        """
        arguments: dict[str, object] = dict(choices)
        if self.max_evaluations is None:
            arguments["budget_multiplier"] = self.budget_multiplier
        else:
            arguments["max_evaluations"] = self.max_evaluations
        arguments["seed"] = self.seed
        if self.version is not None:
            arguments["version"] = self.version
        switches = {"restarts": self.restarts, "stop_at_target": self.stop_at_target}
        arguments |= {key: False for key, is_on in switches.items() if not is_on}
        if is_callable:
            words = [f"{key}={value!r}" for key, value in arguments.items()]
            if self.parameters:
                words.insert(0, f"params={as_python(self.parameters)}")
            return f"coco_clustering.run({', '.join([solver, *words])})"
        words = ["coco-clustering", "run", as_argument(solver, self.parameters)]
        for key, value in arguments.items():
            flag = key.replace("_", "-")
            if value is False:
                words.append(f"--no-{flag}")
            else:
                words += [f"--{flag}", value if isinstance(value, str) else _plain_number(value)]
        return shlex.join(words)


SWAP_REMARK = "is made for this problem: it knows that x is k centres"


def _plain_number(value: object) -> str:
    return repr(value).removesuffix(".0")
