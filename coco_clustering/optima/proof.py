"""Finding a certificate, splitting into cases where one set of multipliers is not enough."""

import json
import math
import time
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from coco_clustering.optima import checker
from coco_clustering.optima.checker import Region
from coco_clustering.optima.relaxation import Fractional, Relaxation
from coco_clustering.optima.search import descend, search
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.objective import Objective
from coco_clustering.problems.specs import Optimum

Certificate = dict[str, Any]
MOST_POINTS = 2000  # a proof's time and memory grow with the square of the points, at least


class _Better(Exception):
    """The attempt at a proof has found better centres."""


def solve(
    points: Floats, k: int, seconds: float, known: Iterable[Floats] = ()
) -> tuple[Optimum, Certificate | None]:
    """Search for the optimum, then try for `seconds` to prove it."""
    centres, certificate = search(points, k, known), None
    deadline = time.monotonic() + seconds
    while len(points) <= MOST_POINTS:
        whole = [(points.min(axis=0), points.max(axis=0), k)]
        try:
            with threadpool_limits(1):
                certificate = _prove(points, centres, whole, deadline)
            break
        except _Better as better:
            centres = better.args[0]
    value, bound = float(checker.exact_cost(points, centres)), 0.0
    if certificate is not None:
        bound = math.nextafter(float(checker.lower_bound(points, k, certificate)), 0)
    return Optimum(value, centres, bound), certificate


def certificates_text(certificates: Mapping[int, Certificate | None]) -> str:
    lines = (f'"{k}": {json.dumps(found)}' for k, found in certificates.items() if found)
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _prove(
    points: Floats, centres: Floats, regions: list[Region], deadline: float
) -> Certificate | None:
    outcome = Relaxation(points, centres, regions).solve(deadline)
    if not isinstance(outcome, Fractional):
        return outcome
    objective = Objective(points)
    if len(outcome.weights) >= len(centres):
        heaviest = outcome.centres[np.argsort(-outcome.weights)[: len(centres)]]
        value, rounded = descend(objective, heaviest)
        if value < objective.assign(centres).value * (1 - 1e-10):
            raise _Better(rounded)
    if (plane := _plane(outcome)) is None:
        return None
    cases = []
    for case in checker.split(regions, *plane):
        if (child := _prove(points, centres, case, deadline)) is None:
            return None
        cases.append(child)
    return {**dict(zip(("region", "axis", "at"), plane, strict=True)), "cases": cases}


def _plane(mixture: Fractional) -> tuple[int, int, float] | None:
    """A plane with a fractional number of centres on each side, in as wide a gap as possible."""
    best, plane = 0.0, None
    for region in sorted(set(mixture.regions)):
        inside = np.array(mixture.regions) == region
        for axis, along in enumerate(mixture.centres[inside].T):
            order = np.argsort(along)
            below = mixture.weights[inside][order].cumsum()[:-1]
            scores = np.abs(below - below.round()).round(6) * np.diff(along[order])
            if len(scores) and scores.max() > best:
                i = int(scores.argmax())
                best, plane = scores[i], (region, axis, float(along[order][i : i + 2].mean()))
    return plane
