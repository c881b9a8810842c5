"""What a dataset, a problem and a suite are, as frozen values."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from coco_clustering.problems.definition import Floats
from coco_clustering.problems.objective import Objective

SUITE_NAME = "clustering"
FINAL_TARGET = 1e-8
PROOF_GAP = 1e-9  # f* is proven once a lower bound is this close, relatively
ROUNDING = 1e-11  # a value this far below f*, relatively, is more than rounding


def points_hash(points: Floats) -> str:
    """SHA-256 of the row-major, little-endian float64 array."""
    return hashlib.sha256(points.astype("<f8").tobytes()).hexdigest()


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    title: str
    function: int  # COCO's function number
    columns: tuple[str, ...]
    points: Floats
    sha256: str
    box: tuple[float, float]  # the same for every coordinate

    @cached_property
    def objective(self) -> Objective:
        return Objective(self.points)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "objective"}


@dataclass(frozen=True, eq=False)
class Optimum:
    """f*, the centres (k rows) that reach it, and a proven lower bound (0 if there is none)."""

    value: float
    centres: Floats
    lower_bound: float = 0.0

    @property
    def proven(self) -> bool:
        return self.lower_bound >= self.value * (1 - PROOF_GAP)

    @property
    def status(self) -> str:
        return "proven" if self.proven else "best known"


@dataclass(frozen=True, eq=False)
class ProblemSpec:
    dataset: Dataset
    k: int
    optimum: Optimum

    @property
    def dimension(self) -> int:
        return self.k * int(self.dataset.points.shape[1])

    @property
    def key(self) -> tuple[str, int]:
        return self.dataset.name, self.k

    @property
    def title(self) -> str:
        return f"{self.dataset.title}, k={self.k}"

    def gap(self, f: float) -> float:
        """(f − f*)/f*, never below 0."""
        return max(f - self.optimum.value, 0.0) / self.optimum.value

    def beaten_by(self, f: float) -> bool:
        return f < self.optimum.value * (1 - ROUNDING)

    def difference(self, other: "ProblemSpec") -> str | None:
        """Why results on this problem cannot be put with results on `other`, if they cannot."""
        mine, theirs = self.dataset, other.dataset
        if (mine.sha256, mine.points.shape) != (theirs.sha256, theirs.points.shape):
            return f"different data for {mine.name}"
        if self.optimum.value != other.optimum.value:
            values = f"{self.optimum.value!r} and {other.optimum.value!r}"
            return f"different f* for {self.title} ({values})"
        if mine.box != theirs.box:
            return f"different boxes for {mine.name}"
        return None


@dataclass(frozen=True, eq=False)
class SuiteSpec:
    name: str
    problems: tuple[ProblemSpec, ...]  # by dataset, then k
    path: Path | None = None

    @property
    def datasets(self) -> list[Dataset]:
        return list(dict.fromkeys(problem.dataset for problem in self.problems))

    def problems_of(self, dataset: Dataset) -> list[ProblemSpec]:
        return [problem for problem in self.problems if problem.dataset is dataset]

    def difference(self, other: "SuiteSpec") -> str | None:
        """Why trials on the two suites cannot share a result folder, if they cannot."""
        if [p.key for p in self.problems] != [p.key for p in other.problems]:
            return f"different problems (suites {self.name!r} and {other.name!r})"
        return next(filter(None, map(ProblemSpec.difference, self.problems, other.problems)), None)
