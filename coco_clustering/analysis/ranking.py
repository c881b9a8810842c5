"""The ranking by area: who makes progress fastest, on these problems."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import pandas as pd

from coco_clustering.analysis.areas import Area
from coco_clustering.analysis.significance import LEVEL, holm
from coco_clustering.loading import naming
from coco_clustering.loading.budget import Budget
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.solver_trials import SolverTrials, recorded_budget
from coco_clustering.wording import per_dimension

COLUMNS: dict[str, Any] = {
    "rank": "Int64",
    "solver": str,
    "area": float,
    "low": float,
    "high": float,
    "solved_by_horizon": int,
    "solved": int,
    "problems": int,
    "budget": str,
    "horizon": float,
    "black_box": bool,
    "failed_trials": int,
    "tied": bool,
    "p_behind_first": float,
    "tested": bool,
}


@dataclass(frozen=True)
class Standing:
    rank: int | None = None
    area: float = math.nan
    low: float = math.nan
    high: float = math.nan
    tied: bool = False  # whether a test failed to tell it from another solver of its rank
    p_behind_first: float = math.nan
    tested: bool = False  # whether a test decided its rank, and not its area alone


class Contest:
    """Solvers of one kind, ranked by their areas within the common budget."""

    def __init__(self, comparison: Comparison, solvers: Sequence[SolverTrials]) -> None:
        areas = {solver.name: Area.of(solver, comparison) for solver in solvers}
        self._areas = dict(sorted(areas.items(), key=lambda pair: -pair[1].value))
        too_short = {solver.name for solver in solvers if comparison.falls_short(solver)}
        pairs = list(combinations(self._areas, 2))
        raw = [math.nan if {a, b} & too_short else areas[a].p_against(areas[b]) for a, b in pairs]
        self._p = dict(zip(map(frozenset, pairs), holm(raw), strict=True))

    def p(self, one: str, other: str) -> float:
        """Of Welch's test, after Holm's correction over all pairs. NaN if it was not made."""
        return self._p.get(frozenset([one, other]), math.nan)

    @cached_property
    def standings(self) -> dict[str, Standing]:
        """Best first. A solver shares the rank above it, unless it is behind one that has it."""
        if not self._areas:
            return {}
        first, *others = self._areas
        head = first  # the best solver of the rank that is being filled
        ranks, tied, tested = {first: 1}, set(), set()
        for position, name in enumerate(others, start=2):
            p = self.p(head, name)
            same_rank = (other for other in ranks if ranks[other] == ranks[head])
            # A test that was not made has NaN, which is neither below the level nor above it.
            is_tied = p >= LEVEL and not any(self.p(other, name) < LEVEL for other in same_rank)
            is_equal = math.isclose(self._areas[name].value, self._areas[head].value, abs_tol=1e-12)
            if is_tied:
                tied |= {head, name}
            if not math.isnan(p):
                tested |= {name, head} if is_tied or position == 2 else {name}
            if is_tied or is_equal:
                ranks[name] = ranks[head]
            else:
                ranks[name], head = position, name
        return {
            name: Standing(
                ranks[name],
                area.value,
                *area.interval(),
                tied=name in tied,
                p_behind_first=self.p(first, name),
                tested=name in tested,
            )
            for name, area in self._areas.items()
        }


def contests(comparison: Comparison) -> dict[bool, Contest]:
    """By whether the solvers are black-box. Those that are set aside are left out."""
    found = {}
    for black_box in (True, False):
        kind = [s for s in comparison.joined if s.black_box == black_box and not s.is_set_aside]
        found[black_box] = Contest(comparison, kind)
    return found


def ranking_frame(comparison: Comparison, by_kind: dict[bool, Contest]) -> pd.DataFrame:
    """Black-box solvers, then the others, ranked apart. One that is set aside has no rank."""
    standings = by_kind[True].standings | by_kind[False].standings
    solvers, rows = {solver.name: solver for solver in comparison.solvers}, []
    at_the_budget = {solver.name: solver for solver in comparison.joined}
    at_the_end = {solver.name: solver for solver in comparison.joined_to_the_end}
    for name in dict.fromkeys([*standings, *solvers]):
        rows.append(
            {
                "solver": name,
                **asdict(standings.get(name, Standing())),
                "solved_by_horizon": _solved(comparison, at_the_budget[name], comparison.budget),
                "solved": _solved(comparison, at_the_end[name], Budget()),
                "problems": len(comparison.problems),
                "budget": budget_text(comparison, solvers[name]),
                "horizon": comparison.horizon,
                "black_box": solvers[name].black_box,
                "failed_trials": len(solvers[name].failures),
            }
        )
    frame = pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
    for parameter, values in naming.swept_parameters(comparison.solvers).items():
        column = f"parameter {parameter}" if parameter in COLUMNS else parameter
        frame[column] = pd.Series([values.get(name) for name in frame["solver"]]).convert_dtypes()
    return frame


def _solved(comparison: Comparison, solver: SolverTrials, budget: Budget) -> int:
    """The problems on which a trial reached the hardest target within the budget."""
    count = 0
    for spec in comparison.problems:
        runtimes = (run.runtime(comparison.targets[-1]) for run in solver.runs_on(spec))
        least = min(runtimes, default=math.inf)
        count += math.isfinite(least) and least <= max(1, budget.on(spec))
    return count


def budget_text(comparison: Comparison, solver: SolverTrials) -> str:
    return " and ".join(budget_texts(comparison, solver))


def budget_texts(comparison: Comparison, solver: SolverTrials, is_short: bool = False) -> list[str]:
    """The evaluations that this solver's trials could use. The short form suits a caption."""
    texts = _allowed_texts(comparison, solver, is_short)
    # A repeater cannot stop a trial that passes its budget, and a pilot's budget is a solver's too.
    passing = [
        run.evaluations / run.spec.dimension
        for run in solver.all_runs
        if run.is_observed and run.evaluations >= solver.budget.on(run.spec) + 1
    ]
    if not passing:
        return texts
    used = per_dimension(math.ceil(max(passing)))
    if is_short or solver.repeater_budget is None:
        return [f"up to {used} used"]
    return [f"{texts[0]}; used up to {used}"]


def _allowed_texts(comparison: Comparison, solver: SolverTrials, is_short: bool) -> list[str]:
    if solver.is_lowered:
        lowered = solver.budget.simplified(comparison.problems)
        return [f"{lowered}, of {solver.repeater_budget} given"]
    cut = comparison.cut
    if cut is not None:
        is_cut = any(run.evaluations < run.uncut_evaluations for run in solver.all_runs)
        if is_cut or any(cut.on(spec) < solver.budget.on(spec) for spec in comparison.problems):
            allowed = Budget.smallest([cut, solver.budget]).simplified(comparison.problems)
            return [f"cut at {allowed}"]
    if solver.repeater_budget is not None:
        return [str(solver.budget)]
    texts = []
    for budget in map(recorded_budget, solver.sources):
        if budget.is_limited:
            texts.append(str(budget))
        elif solver.budget.is_limited and is_short:
            texts.append(f"up to {solver.budget} used")
        elif solver.budget.is_limited:
            texts.append(f"not recorded; used up to {solver.budget}")
        else:
            texts.append("not recorded")
    return list(dict.fromkeys(texts))
