"""A trial that has ended: its record, and its rows."""

import json
import re
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from coco_clustering.files import digest
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.specs import Key, ProblemSpec

Status = Literal["complete", "failed", "interrupted"]
READ_KINDS = ("dat", "tdat")  # the kinds of rows that reports read


@dataclass(frozen=True)
class TrialRecord:
    """What COCO's files do not say about a trial. None means that it is not known."""

    identity: str
    dataset: str
    k: int
    instance: int
    status: Status
    evaluations: int
    best_f: float | None  # None if no value was finite
    best_x: list[float] | None
    black_box: bool
    budget: int | None = None
    seed: int | None = None
    restarts: bool | None = None
    stop_at_target: bool | None = None
    error: str | None = None
    # The evaluations that cocoex's ExperimentRepeater allows an instance, over all its trials.
    repeater_budget: int | None = None

    @property
    def key(self) -> Key:
        return self.dataset, self.k

    @property
    def reason(self) -> str:
        """The line of the traceback that names the last exception."""
        starts = r"Traceback \(most recent call last\):\n|cause of the following exception:\n"
        lines = re.split(starts, self.error or "")[-1].splitlines()
        found = next((line for line in lines if line[:1].strip()), "unknown error")
        return found.removeprefix("coco_clustering.errors.").rstrip(".")

    def centres(self, spec: ProblemSpec) -> Floats:
        """The best solution in the data's own frame, a row for each centre."""
        found = np.array(self.best_x, float).reshape(self.k, -1)
        return spec.dataset.instance(self.instance).to_data(found)


@dataclass(frozen=True)
class Trial:
    record: TrialRecord
    rows: dict[str, str] = field(repr=False)  # its text in each kind of data file
    # Of CPU time. It differs from run to run, so it is in none of the trial's own files.
    seconds: float | None = field(default=None, compare=False)

    @cached_property
    def outcome(self) -> str:
        """A checksum of what happened. A seeded solver gives the same one at every replay."""
        record, rows = self.record, [self.rows.get(kind) for kind in READ_KINDS]
        ending = [record.status, record.evaluations, record.black_box, record.best_f, record.best_x]
        return digest(json.dumps([ending, rows]))

    def record_line(self) -> str:
        """The record, with checksums by which a reader finds the rows in the data files."""
        checksums = {kind: digest(text) for kind, text in self.rows.items()}
        return _sealed({**self._fields(), "checksums": checksums})

    def line_with_rows(self) -> str:
        """The record with the rows themselves, for a trial that is not in the data files."""
        return _sealed({**self._fields(), "rows": self.rows})

    def _fields(self) -> dict[str, Any]:
        fields = asdict(self.record)
        if self.record.repeater_budget is None:  # so that other trials' lines stay the same
            del fields["repeater_budget"]
        return fields


def parse_line(line: str, attachment: str) -> tuple[TrialRecord, dict[str, str]]:
    """A record and its `checksums` or `rows`. Raises ValueError if the line was altered."""
    fields = json.loads(line)
    if not isinstance(fields, dict) or fields.pop("seal", None) != digest(json.dumps(fields)):
        raise ValueError("a record does not match its seal")
    attached = fields.pop(attachment)
    return TrialRecord(**fields), attached


def _sealed(fields: dict[str, Any]) -> str:
    return json.dumps({**fields, "seal": digest(json.dumps(fields))}) + "\n"
