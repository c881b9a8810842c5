"""A rough, well-centred solution of a linear program, by Mehrotra's interior-point method.

SciPy's solvers return a vertex. The prover's programs are so degenerate that a vertex violates
many constraints that are not yet known, while a point near the central path violates few.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from coco_clustering.optima.allowance import Allowance
from coco_clustering.problems.definition import Floats, Labels

_MOST_STEPS = 40


@dataclass(frozen=True)
class Program:
    """Maximise gains·z − ½ Σ stiffness·(z − anchor)², subject to rows·z ≤ costs."""

    gains: Floats
    stiffness: Floats
    anchor: Floats
    rows: NDArray[np.int8]
    costs: Floats
    groups: Labels  # only for speed: the rows of a group should share most of their nonzeros


def centred(program: Program, gap: float, allowance: Allowance) -> tuple[Floats, Floats]:
    """A z about `gap` short of the maximum, and each row's weight in the dual program."""
    matrix, costs = sparse.csr_array(program.rows).astype(float), program.costs
    normal = _NormalEquations(program)
    allowance.spend(20 * program.rows.size)
    z, start = program.anchor, 10 * gap / len(costs)
    slacks = np.maximum(costs - matrix @ z, 0) + 10 * start
    weights, infeasible = start / slacks, 1.0
    for _ in range(_MOST_STEPS):
        allowance.spend(normal.work + 10 * matrix.nnz)
        unmet = program.gains - weights @ matrix - program.stiffness * (z - program.anchor)
        excess, ratios = costs - matrix @ z - slacks, weights / slacks
        try:
            factor = normal.factor(ratios)
        except LinAlgError:
            break
        change, now = -weights * slacks, weights @ slacks
        for predicting in (True, False):
            right = unmet + (ratios * excess - change / slacks) @ matrix
            dz = cho_solve(factor, right, check_finite=False)
            ds = excess - matrix @ dz
            dw = (change - weights * ds) / slacks
            a, b = _reach(weights, dw), _reach(slacks, ds)
            if predicting:
                shrink = ((weights + a * dw) @ (slacks + b * ds) / now) ** 3
                change += max(shrink * now, gap) / len(costs) - dw * ds * min(a, b)
        z, slacks, weights = z + b * dz, slacks + b * ds, weights + a * dw
        infeasible *= 1 - min(a, b)
        if infeasible < 0.01 and weights @ slacks <= 1.5 * gap:
            break
    return z, weights


class _NormalEquations:
    """rowsᵀ·diag(ratios)·rows + diag(stiffness), summed from a small dense block for each group."""

    def __init__(self, program: Program) -> None:
        self._stiffness, self._blocks = program.stiffness, []
        self.work = len(program.gains) ** 3 / 80 + 8 * len(program.gains) ** 2 + 1e6
        for group in np.unique(program.groups):
            which = np.flatnonzero(program.groups == group)
            used = np.flatnonzero(program.rows[which].any(axis=0))
            block = program.rows[which][:, used].astype(float)
            self._blocks.append((which, np.ix_(used, used), block))
            self.work += len(used) ** 2 * (len(which) / 20 + 10) + 3 * block.size + 4e4

    def factor(self, ratios: Floats) -> object:
        matrix = np.diag(self._stiffness)
        for which, place, block in self._blocks:
            scaled = block * np.sqrt(ratios[which, None])
            matrix[place] += scaled.T @ scaled
        matrix[np.diag_indices_from(matrix)] *= 1 + 1e-13  # stays definite despite rounding
        return cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False)


def _reach(values: Floats, steps: Floats) -> float:
    """The share of the steps that keeps the values well above zero."""
    return 0.95 / max(float((-steps / values).max()), 0.95)
