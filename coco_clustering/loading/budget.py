"""A budget: how many evaluations a trial may use on each problem."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from coco_clustering.arguments import evaluations
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.wording import per_dimension


@dataclass(frozen=True)
class Budget:
    """On a problem of dimension n, the smaller of `multiplier`·n and `total` evaluations.

    A limit that does not apply is infinite.
    """

    multiplier: float = math.inf
    total: float = math.inf

    @classmethod
    def smallest(cls, budgets: Iterable["Budget"]) -> "Budget":
        """The budget that keeps within all of these."""
        found = cls()
        for budget in budgets:
            found = cls(min(found.multiplier, budget.multiplier), min(found.total, budget.total))
        return found

    @property
    def is_limited(self) -> bool:
        return math.isfinite(self.multiplier) or math.isfinite(self.total)

    def on(self, spec: ProblemSpec) -> float:
        """The evaluations on this problem: a whole number, or infinity."""
        allowed = min(evaluations(self.multiplier, spec.dimension), self.total)
        return math.floor(allowed) if self.is_limited else math.inf

    def per_dimension(self, specs: Iterable[ProblemSpec]) -> float:
        """The evaluations per dimension that it allows on every one of these problems."""
        return min([self.multiplier, *(self.total / spec.dimension for spec in specs)])

    def simplified(self, specs: Sequence[ProblemSpec]) -> "Budget":
        """Without a limit that makes no difference on these problems."""
        for simpler in (Budget(total=self.total), Budget(multiplier=self.multiplier)):
            if all(simpler.on(spec) == self.on(spec) for spec in specs):
                return simpler
        return self

    def __str__(self) -> str:
        """Such as "1,000·n" or "5,000"."""
        if math.isinf(self.total):
            return per_dimension(self.multiplier)
        if math.isinf(self.multiplier):
            return f"{self.total:,.0f}"
        return f"min({per_dimension(self.multiplier)}, {self.total:,.0f})"
