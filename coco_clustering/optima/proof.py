"""An optimum with its proof, or with the best bound that can be proven in the time."""

import json
import math
import time
from collections.abc import Iterable, Mapping

import numpy as np
from threadpoolctl import threadpool_limits

from coco_clustering.optima import checker
from coco_clustering.optima.allowance import WORK_PER_SECOND, Allowance
from coco_clustering.optima.cases import Certificate, prove
from coco_clustering.optima.descent import settled
from coco_clustering.optima.search import search
from coco_clustering.problems.criteria import DISTANCES, SQUARES, Criterion
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.objective import Objective
from coco_clustering.problems.specs import Optimum

__all__ = ["Certificate", "certificates_text", "solve"]

MOST_POINTS = 2000  # a proof's memory grows with the square of the points, its time with the cube
_PACE = 0.7  # the share of the time that is planned, so that the clock seldom decides a result
_BLOCK_POINTS = 400
_BLOCK_COLUMNS = 3  # the checker's time grows exponentially with the columns
_MOST_TURNED_COLUMNS = 100  # a certificate holds the square of this many numbers for the turn
_BLOCK_GAP = 0.02  # cutting a table into blocks loses more than this anyway


def solve(
    points: Floats,
    k: int,
    seconds: float,
    known: Iterable[Floats] = (),
    *,
    seed: int = 0,
    criterion: Criterion = SQUARES,
) -> tuple[Optimum, Certificate | None]:
    """Search for the optimum and try to prove it, in about `seconds` for both.

    The result is never worse than the `known` centres. Whatever the limit, the search gets about
    a second and its last descent. A proof that does not close still gives its lower bound; the
    certificate is None, and the bound 0, only if no positive bound was reached.
    """
    objective, exponent = Objective(points, criterion.summed), criterion.exponent
    allowance = Allowance(_PACE * seconds * WORK_PER_SECOND, time.monotonic() + seconds)
    with threadpool_limits(1):
        with allowance.share(0.35 if len(points) <= MOST_POINTS else 0.6) as part:
            part.least = WORK_PER_SECOND
            centres = search(points, k, known, part, seed, objective.criterion)
        centres, certificate = _FIRST_STEP[criterion.summed](objective, centres, allowance, 0.0)
    value, bound = float(checker.exact_cost(points, centres, exponent)), 0.0
    if certificate is not None:
        bound = math.nextafter(float(checker.lower_bound(points, k, certificate, exponent)), 0)
    return Optimum(value, centres, bound), certificate


def certificates_text(certificates: Mapping[int, Certificate | None]) -> str:
    lines = (f'"{k}": {json.dumps(found)}' for k, found in certificates.items() if found)
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _certify(
    objective: Objective, centres: Floats, allowance: Allowance, gap: float
) -> tuple[Floats, Certificate | None]:
    """A proof on the whole table, or on blocks of it if it is too long or too wide."""
    (n, d), k = objective.points.shape, len(centres)
    if n > MOST_POINTS:
        rows = math.ceil(n / min(max(_BLOCK_POINTS, 10 * k), MOST_POINTS))
        return centres, _by_blocks(objective, k, rows, 1, allowance)
    if d <= _BLOCK_COLUMNS:
        return prove(objective, centres, allowance, gap)
    with allowance.share(0.9) as part:
        centres, certificate = prove(objective, centres, part, gap)
    columns = math.ceil(d / _BLOCK_COLUMNS)
    return centres, certificate or _by_blocks(objective, k, 1, columns, allowance)


def _certify_on_principal_axes(
    objective: Objective, centres: Floats, allowance: Allowance, gap: float
) -> tuple[Floats, Certificate | None]:
    """Along these axes the data are wide in few directions, so the checker halves few."""
    points = objective.points
    if len(points) > MOST_POINTS or points.shape[1] > _MOST_TURNED_COLUMNS:
        return _certify(objective, centres, allowance, gap)
    offsets = points - points.mean(axis=0)
    axes = np.linalg.eigh(offsets.T @ offsets).eigenvectors.T[::-1]
    turned = Objective(checker.on_axes(points, axes)[0], objective.criterion)
    start = (centres - points[0]) @ axes.T + turned.points[0]
    found, proof = _certify(turned, start, allowance, gap)
    if found is not start:  # the prover has come upon better centres
        better = settled(objective, turned.assign(found).labels, centres)
        centres = min(centres, better, key=lambda each: objective.assign(each).value)
    if proof is None:
        return centres, None
    return centres, {"axes": axes.tolist(), "proof": proof}


# The checker allows for the rounding of a turn only in a sum of distances.
_FIRST_STEP = {SQUARES: _certify, DISTANCES: _certify_on_principal_axes}


def _by_blocks(
    objective: Objective, k: int, rows: int, columns: int, allowance: Allowance
) -> Certificate | None:
    """Bounds on as many blocks as the allowance reaches. The others count as zero."""
    tables = checker.blocks(objective.points, rows, columns)
    proofs: list[Certificate | None] = [None] * len(tables)
    for i, table in enumerate(tables):
        if allowance.spent:
            break
        with allowance.share(max(1 / (len(tables) - i), 0.5)) as part:
            brief = Allowance(0.02 * WORK_PER_SECOND)
            centres = search(table, k, allowance=brief, criterion=objective.criterion)
            part.done += brief.done
            block = Objective(table, objective.criterion)
            _, proofs[i] = _certify(block, centres, part, _BLOCK_GAP)
    return {"rows": rows, "columns": columns, "blocks": proofs} if any(proofs) else None
