"""A proof as a tree of cases, which grows where its bound is weakest."""

from contextlib import suppress
from typing import Any, NamedTuple

from coco_clustering.optima import checker
from coco_clustering.optima.allowance import Allowance, Exhausted
from coco_clustering.optima.branching import box_to_split, rounded
from coco_clustering.optima.descent import SAME, polish, settled
from coco_clustering.optima.relaxation import Case, Relaxation
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.objective import Objective
from coco_clustering.problems.specs import PROOF_GAP

Certificate = dict[str, Any]
_MOST_BYTES = 1e9  # in the clusters of the open cases


class _Tip(NamedTuple):
    case: Case
    node: Certificate  # its place in the certificate: a leaf, until the case is split
    bound: float


def prove(
    objective: Objective, centres: Floats, allowance: Allowance, gap: float = 0.0
) -> tuple[Floats, Certificate | None]:
    """These centres or better ones, and the best certificate that the allowance reaches.

    It aims at a bound `gap` below f, relatively. Without a positive bound there is no certificate.
    """
    f_star = objective.assign(centres).value
    if allowance.spent or not f_star > 0:
        return centres, None
    relaxation = Relaxation(objective, centres)

    def solved(case: Case) -> _Tip:
        return _Tip(*relaxation.solve(case, f_star * (1 - gap), allowance))

    certificate, tips = None, []
    with suppress(Exhausted):
        tips = [solved(relaxation.root())]
        certificate = tips[0].node
        while True:
            tips = [tip for tip in tips if tip.bound < f_star * (1 - gap) * (1 - PROOF_GAP)]
            if not tips:
                break
            tips.sort(key=lambda tip: tip.bound)
            case, node, _ = tips[0]
            mixture = case.clusters.centres, case.weights
            value, better = polish(objective, rounded(*mixture, len(centres)), allowance)
            if value < f_star * (1 - SAME):
                better = settled(objective, objective.assign(better).labels, better)
                value = objective.assign(better).value
                if value < f_star:
                    f_star, centres = value, better
                    again = solved(case)
                    if again.bound > tips[0].bound:
                        node.update(again.node)
                        tips[0] = again._replace(node=node)
                    continue
            box = box_to_split(*mixture)
            if box is None or sum(tip.case.clusters.rows.size for tip in tips) > _MOST_BYTES:
                break
            halves = [solved(case.under(limit)) for limit in checker.alternatives(*box)]
            node.clear()
            node.update(box=[box[0].tolist(), box[1].tolist()], count=box[2])
            node.update(cases=[half.node for half in halves])
            tips[:1] = halves
    return centres, certificate if all(tip.bound > 0 for tip in tips) else None
