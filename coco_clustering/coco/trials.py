"""A trial that has ended: its record, and its rows."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from coco_clustering.files import digest

Status = Literal["complete", "failed", "interrupted"]


@dataclass(frozen=True)
class Record:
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

    @property
    def key(self) -> tuple[str, int]:
        return self.dataset, self.k


@dataclass(frozen=True)
class Trial:
    record: Record
    rows: dict[str, str] = field(repr=False)  # its text in each kind of data file

    def record_line(self) -> str:
        """The record, with checksums by which a reader finds the rows in the data files."""
        checksums = {kind: digest(text) for kind, text in self.rows.items()}
        return _sealed({**asdict(self.record), "checksums": checksums})

    def whole_line(self) -> str:
        """The record with the rows themselves, for a trial that is not in the data files."""
        return _sealed({**asdict(self.record), "rows": self.rows})


def parse_line(line: str, attachment: str) -> tuple[Record, dict[str, str]]:
    """A record and its `checksums` or `rows`. Raises ValueError if the line was altered."""
    fields = json.loads(line)
    if not isinstance(fields, dict) or fields.pop("seal", None) != digest(json.dumps(fields)):
        raise ValueError("a record does not match its seal")
    attached = fields.pop(attachment)
    return Record(**fields), attached


def _sealed(fields: dict[str, Any]) -> str:
    return json.dumps({**fields, "seal": digest(json.dumps(fields))}) + "\n"
