"""What a dataset, a problem and a suite are, as frozen values."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from coco_clustering import defaults
from coco_clustering.files import file_name
from coco_clustering.problems.box import Box
from coco_clustering.problems.criteria import SQUARES, Criterion
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.objective import Objective
from coco_clustering.problems.rotation import Rotation, shrinkage

Key = tuple[str, int]  # of a problem: its dataset's name, and k
Classes = tuple[str, ...]  # a label for each point, in the order of the points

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
    points: Floats  # in the data's own frame
    sha256: str
    bounds: Box
    criterion: Criterion = SQUARES
    rotated: bool = False  # whether each instance has a frame of its own
    coco_name: str = defaults.SUITE  # the suite's name in ids and logs
    # No part of a problem's identity, and never shown to a solver.
    classes: Classes | None = field(default=None, repr=False)
    source: str = ""  # sentences on where the points come from, and how they were prepared

    @cached_property
    def objective(self) -> Objective:
        """The undivided sum in the data's own frame. `f_of_sum` turns its values into f."""
        return Objective(self.points, self.criterion.summed)

    def instance(self, number: int) -> "Instance":
        if not (self.rotated or self.criterion.mean):
            return Instance(self.objective)
        rotation = Rotation.of(self.points, self.function, number) if self.rotated else None
        points = rotation.apply(self.points) if rotation else self.points
        return Instance(Objective(points, self.criterion), rotation)

    def f_of_sum(self, total: float) -> float:
        """What a value of `objective` is as a value of f."""
        if self.rotated:
            total *= shrinkage(self.points) ** self.criterion.exponent
        return total / len(self.points) if self.criterion.mean else total

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "objective"}


@dataclass(frozen=True, eq=False)
class Instance:
    """The function that a solver meets, and the way between its frame and the data's."""

    objective: Objective
    rotation: Rotation | None = None

    def from_data(self, centres: Floats) -> Floats:
        return self.rotation.apply(centres) if self.rotation else centres

    def to_data(self, centres: Floats) -> Floats:
        return self.rotation.undo(centres) if self.rotation else centres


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
    least_sum: Optimum  # undivided and in the data's own frame, which is what proofs are about

    @cached_property
    def f_star(self) -> float:
        return self.dataset.f_of_sum(self.least_sum.value)

    def optimum(self, instance: int) -> Optimum:
        dataset, found = self.dataset, self.least_sum
        centres = dataset.instance(instance).from_data(found.centres)
        return Optimum(self.f_star, centres, dataset.f_of_sum(found.lower_bound))

    @property
    def status(self) -> str:
        """How sure f* is, with the certified gap of one that is not proven."""
        found = self.least_sum
        if found.proven or found.lower_bound <= 0:
            return found.status
        percent = 100 * (1 - found.lower_bound / found.value)
        unit = 10.0 ** (math.floor(math.log10(percent)) - 1)  # two digits, rounded up
        return f"{found.status}, within {math.ceil(percent / unit) * unit:.3g}%"

    @property
    def dimension(self) -> int:
        return self.k * int(self.dataset.points.shape[1])

    @property
    def lower_bounds(self) -> Floats:
        """The box's lower corner, for all k centres. Each call makes a new array."""
        return np.array(self.dataset.bounds.low * self.k)

    @property
    def upper_bounds(self) -> Floats:
        return np.array(self.dataset.bounds.high * self.k)

    @property
    def key(self) -> Key:
        return self.dataset.name, self.k

    @property
    def title(self) -> str:
        return f"{self.dataset.title}, k={self.k}"

    def gap(self, f: float) -> float:
        """(f − f*)/f*, never below 0."""
        return max(f - self.f_star, 0.0) / self.f_star

    def beaten_by(self, f: float) -> bool:
        return f < self.f_star * (1 - ROUNDING)

    def difference(self, other: "ProblemSpec") -> str | None:
        """Why results on this problem cannot be put with results on `other`, if they cannot."""
        mine, theirs = self.dataset, other.dataset
        if mine.coco_name != theirs.coco_name:
            return f"different suites ({mine.coco_name} and {theirs.coco_name})"
        if (mine.sha256, mine.points.shape) != (theirs.sha256, theirs.points.shape):
            return f"different data for {mine.name}"
        if (mine.criterion, mine.rotated) != (theirs.criterion, theirs.rotated):
            return f"different objectives or instances for {mine.name}"
        if self.f_star != other.f_star:
            return f"different f* for {self.title} ({self.f_star!r} and {other.f_star!r})"
        if mine.bounds != theirs.bounds:
            return f"different boxes for {mine.name}"
        return None


@dataclass(frozen=True)
class Baselines:
    """The results that come with a suite."""

    folder: Path
    version: int  # raised whenever they change
    trials: int
    budgets: dict[str, float]  # evaluations per dimension, by solver
    virtual_best: tuple[str, ...]  # the solvers that take part in it

    def archive(self, solver: str) -> Path:
        return self.folder / f"{file_name(solver)}.tar.xz"


@dataclass(frozen=True, eq=False)
class SuiteSpec:
    name: str
    problems: tuple[ProblemSpec, ...]  # by dataset, then k
    path: Path | None = None
    summary: str = ""
    baselines: Baselines | None = None
    command: str = ""  # the `new-suite` that makes it again

    @property
    def datasets(self) -> list[Dataset]:
        return list(dict.fromkeys(problem.dataset for problem in self.problems))

    @property
    def coco_name(self) -> str:
        return self.problems[0].dataset.coco_name

    @property
    def criterion(self) -> Criterion:
        return self.problems[0].dataset.criterion

    def problems_of(self, dataset: Dataset) -> list[ProblemSpec]:
        return [problem for problem in self.problems if problem.dataset is dataset]

    def with_classes(self, classes: Mapping[str, Classes]) -> "SuiteSpec":
        """The same problems, where the datasets of these names have these classes."""
        datasets = {d: replace(d, classes=classes.get(d.name, d.classes)) for d in self.datasets}
        problems = (replace(spec, dataset=datasets[spec.dataset]) for spec in self.problems)
        return replace(self, problems=tuple(problems))

    def difference(self, other: "SuiteSpec") -> str | None:
        """Why trials on the two suites cannot share a result folder, if they cannot."""
        if [p.key for p in self.problems] != [p.key for p in other.problems]:
            return f"different problems (suites {self.name!r} and {other.name!r})"
        for mine, theirs in zip(self.problems, other.problems, strict=True):
            reason = mine.difference(theirs)
            if reason:
                return reason
        return None
