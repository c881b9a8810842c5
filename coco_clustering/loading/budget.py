"""A budget: how many evaluations a trial may use on each problem."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from coco_clustering.arguments import evaluations
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.wording import per_dimension

NEARLY = 0.9  # a number of evaluations below this share of another is a smaller one


@dataclass(frozen=True)
class Budget:
    """On a problem of dimension n, the smaller of `multiplier`·n and `total` evaluations.

    A limit that does not apply is infinite.
    """

    multiplier: float = math.inf
    total: float = math.inf
    is_rough: bool = False  # whether the multiplier was inferred from the lengths of trials

    @classmethod
    def recorded(cls, multiplier: float | None, total: int | None) -> "Budget":
        """From the two settings of `run`, of which one is None."""
        return cls(multiplier or math.inf, total or math.inf)

    @classmethod
    def smallest(cls, budgets: Iterable["Budget"]) -> "Budget":
        """The budget that keeps within all of these."""
        budgets = [cls(), *budgets]
        least = min(budgets, key=lambda budget: (budget.multiplier, budget.is_rough))
        return replace(least, total=min(budget.total for budget in budgets))

    @property
    def is_limited(self) -> bool:
        return math.isfinite(self.multiplier) or math.isfinite(self.total)

    def on(self, spec: ProblemSpec) -> float:
        """The evaluations on this problem: a whole number, or infinity."""
        allowed = min(evaluations(self.multiplier, spec.dimension), self.total)
        return math.floor(allowed) if self.is_limited else math.inf

    def horizon(self, spec: ProblemSpec) -> float:
        """The evaluations per dimension on this problem, unrounded."""
        return min(self.multiplier, self.total / spec.dimension)

    def falls_short_of(self, other: "Budget", specs: Iterable[ProblemSpec]) -> bool:
        """Whether it is well below the other budget, on any of these problems."""
        return any(self.on(spec) < NEARLY * other.on(spec) for spec in specs)

    def simplified(self, specs: Sequence[ProblemSpec]) -> "Budget":
        """Without a limit that makes no difference on these problems."""
        for simpler in (Budget(total=self.total), replace(self, total=math.inf)):
            if all(simpler.horizon(spec) == self.horizon(spec) for spec in specs):
                return simpler
        return self

    def __str__(self) -> str:
        """Such as "1,000·n", "5,000" or "min(about 171·n, 1,500)"."""
        total, relative = f"{self.total:,.0f}", per_dimension(self.multiplier)
        if self.is_rough:
            relative = f"about {per_dimension(float(f'{self.multiplier:.3g}'))}"
        if math.isinf(self.total):
            return relative
        return total if math.isinf(self.multiplier) else f"min({relative}, {total})"
