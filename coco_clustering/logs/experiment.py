"""The record of an experiment: what `run` was asked to do. It is part of `clustering.json`."""

import json
import shlex
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from coco_clustering.files import digest
from coco_clustering.logs.parameter_text import as_argument, as_python
from coco_clustering.logs.plans import Plan

# Of a user's solver: one for each of the user's files that it loaded, and one under SOLVER.
Checksums = dict[str, str]

SOLVER = "solver"  # stands for the callable, the function's name or the command
UNKNOWN = "unknown"  # in place of a checksum that could not be had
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
    # What versions up to 0.4 recorded of a user's solver, by revision. It is only ever compared.
    fingerprints: dict[int, dict[str, str]] = field(default_factory=dict)
    parameters: dict[str, str] = field(default_factory=dict)  # as given, each written as text

    # Versions up to 0.2 did not record what follows. None of it tells two solvers apart.
    defaults: dict[str, str] | None = None  # of the parameters that were not given
    solver_text: str | None = None  # as on the command line; or a callable's module and name
    is_callable: bool = False  # whether it was handed to `run` as an object
    made_as: str | None = None  # of such an object, if it is no plain function: what it is
    can_restart: bool = True  # False for a built-in solver that is never called again
    command: str | None = None  # or call, without the choice of problems and instances
    kept_solver: str | None = None  # after --keep-source: `solver_text` for the copy in the folder
    batch: Batch | None = None
    plans: tuple[Plan, ...] = ()  # of the job arrays that it is a batch of; version 0.3 has none

    # Which solver it is. A folder has one of the first three, or else fingerprints.
    version: str | None = None  # that the user declared
    built_in: str | None = None  # its name and revision
    checksums: Checksums | None = None
    array_checksums: Checksums | None = None  # of a batch that was edited: those before the edit
    version_to_vouch: str = ""  # declared later, it says that a solver is this one
    processors: tuple[str, ...] = ()  # the kinds on which its trials ran

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "ExperimentRecord":
        """Raises TypeError or KeyError if an entry is missing."""
        if "solver" in stored:
            stored = stored | _from_format_1(stored)
        known = {each.name for each in fields(cls)}
        values = {key: value for key, value in stored.items() if key in known}
        values["fingerprints"] = {int(n): parts for n, parts in stored["fingerprints"].items()}
        values["plans"] = tuple(map(Plan.from_json, stored.get("plans", ())))
        values["processors"] = tuple(stored.get("processors", ()))
        if values.get("batch"):
            values["batch"] = Batch(*values["batch"])
        return cls(**values)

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
    def is_built_in(self) -> bool:
        return self.built_in is not None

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

    def is_vouched_for_by(self, other: "ExperimentRecord") -> bool:
        """Whether the user has said, with a version, that the other's solver is this one."""
        return other.version == self.version_to_vouch

    def has_the_solver_of(self, other: "ExperimentRecord") -> bool:
        """Whether both record one solver, or the user has said so with a version."""
        if self is other or self.is_vouched_for_by(other) or other.is_vouched_for_by(self):
            return True
        if self.is_built_in or other.is_built_in:
            return self.built_in == other.built_in
        # What is unknown may differ, unless both are shares of a job array.
        are_batches = self.batch is not None and other.batch is not None
        if revisions := self.fingerprints.keys() & other.fingerprints.keys():
            mine, theirs = self.fingerprints[max(revisions)], other.fingerprints[max(revisions)]
            if mine == theirs and (are_batches or UNKNOWN not in mine.values()):
                return True
        if self.checksums is None or other.checksums is None:
            return False
        if not differing(self.checksums, other.checksums):
            return are_batches or UNKNOWN not in self.checksums.values()
        return are_batches and not differing(
            self.array_checksums or self.checksums, other.array_checksums or other.checksums
        )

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


def differing(one: Checksums, other: Checksums) -> list[str]:
    """Only what both have can be compared: a file may be loaded in some trials and not in all."""
    return sorted(name for name in one.keys() & other.keys() if one[name] != other[name])


def short_version(parts: dict[str, str]) -> str:
    """A `version_to_vouch` for a solver whose user declared none."""
    return digest(json.dumps(parts, sort_keys=True))[:8]


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """The entries of today for what versions up to 0.4 had under "solver"."""
    first = stored["solver"]
    version, built_in = first.get("given version"), first.get("built-in")
    entries = {"version": version, "built_in": built_in, "fingerprints": {}}
    entries["version_to_vouch"] = version or short_version(first)
    if built_in is not None:
        entries["solver_text"] = built_in.rpartition(", revision")[0]
    elif version is None:
        found = {1: first, 2: stored.get("fingerprint"), **stored.get("later_fingerprints", {})}
        entries["fingerprints"] = {n: parts for n, parts in found.items() if parts is not None}
    return entries


def _plain_number(value: object) -> str:
    return repr(value).removesuffix(".0")
