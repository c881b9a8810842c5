"""The record of an experiment: what `run` was asked to do. It is part of `clustering.json`."""

import shlex
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple

from coco_clustering.logs.checksums import Checksums
from coco_clustering.logs.parameter_text import as_argument, as_python
from coco_clustering.logs.plans import Plan
from coco_clustering.logs.released import Released

SOURCE = "source"  # the sub-folder to which --keep-source copies the solver's files


class Batch(NamedTuple):
    """One share of an experiment's trials. Version 0.3 recorded no more of its plan than this."""

    number: int  # from 1
    batches: int  # that have any trial
    trials: int  # of all the batches together


class CommonTrial(NamedTuple):
    """The trial that every batch of a job array plays, so that a report can compare the batches."""

    dataset: str
    k: int
    instance: int
    outcome: str | None  # see `Trial.outcome`. None if it failed, which shows nothing.


@dataclass(frozen=True)
class ExperimentRecord:
    budget_multiplier: float | None
    max_evaluations: int | None
    seed: int
    restarts: bool
    stop_at_target: bool
    parameters: dict[str, str] = field(default_factory=dict)  # as given, each written as text

    # Versions up to 0.2 did not record what follows. None of it tells two solvers apart.
    defaults: dict[str, str] | None = None  # of the parameters that were not given
    unlisted_defaults: list[str] = field(default_factory=list)  # those that are text or objects
    solver_text: str | None = None  # as on the command line; or a callable's module and name
    is_callable: bool = False  # whether it was handed to `run` as an object
    made_as: str | None = None  # of such an object, if it is no plain function: what it is
    can_restart: bool = True  # False for a built-in solver that is never called again
    kept_solver: str | None = None  # after --keep-source: `solver_text` for the copy in the folder
    batch: Batch | None = None
    plans: tuple[Plan, ...] = ()  # of the job arrays that it is a batch of; version 0.3 has none

    # Which solver it is. A folder has one of the first three, unless it is of format 1.
    version: str | None = None  # that the user declared
    built_in: str | None = None  # its name and revision
    checksums: Checksums | None = None
    version_to_vouch: str = ""  # declared later, it says that a solver is this one
    is_vouched_for: bool = False  # whether a run went on under that version
    no_replay: bool = False  # whether a run was given --no-replay
    common_trial: CommonTrial | None = None
    released: Released | None = None  # of a folder that was begun in format 1 or 2

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "ExperimentRecord":
        """Raises TypeError or KeyError if an entry is missing."""
        known = {each.name for each in fields(cls)}
        values = {key: value for key, value in stored.items() if key in known}
        values["plans"] = tuple(map(Plan.from_json, stored.get("plans", ())))
        if values.get("batch"):
            values["batch"] = Batch(*values["batch"])
        if values.get("common_trial"):
            values["common_trial"] = CommonTrial(*values["common_trial"])
        if values.get("released"):
            values["released"] = Released(**values["released"])
        return cls(**values)

    def called_as(self, later: "ExperimentRecord") -> "ExperimentRecord":
        """With what a later run of the same solver says about how to call it."""
        return replace(
            self,
            parameters=later.parameters,
            defaults=later.defaults,
            unlisted_defaults=later.unlisted_defaults,
            solver_text=later.solver_text,
            is_callable=later.is_callable,
            made_as=later.made_as,
            can_restart=later.can_restart,
        )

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

    def has_the_version_of(self, other: "ExperimentRecord") -> bool:
        """Whether the user has said, with one --version, that both are one solver."""
        if self.version_to_vouch != other.version_to_vouch:
            return False
        was_declared = self.version is not None or other.version is not None
        return was_declared or (self.is_vouched_for and other.is_vouched_for)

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


def setting_text(value: object) -> str:
    """One of a record's `settings`, for a message."""
    return "unset" if value is None else str(value).removesuffix(".0")


def _plain_number(value: object) -> str:
    return repr(value).removesuffix(".0")
