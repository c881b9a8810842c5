"""The ranking by area: who makes progress fastest, on these problems."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import pandas as pd

from coco_clustering.analysis.areas import Area
from coco_clustering.analysis.runtimes import RuntimeTable
from coco_clustering.analysis.significance import LEVEL, holm
from coco_clustering.loading import naming
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.solver_trials import SolverTrials, recorded_budget

_NEAR = 1.5  # a budget within this factor of another adds nothing to say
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


def _standings(
    table: RuntimeTable, solvers: Sequence[SolverTrials], horizon: float
) -> dict[str, Standing]:
    """Best first. A solver shares the rank above it, unless it is significantly behind."""
    areas = {s.name: Area.of(s, table.by_solver[s.name], horizon) for s in solvers}
    order = sorted(areas, key=lambda name: -areas[name].value)
    too_short = {s.name for s in solvers if _ends_before(table.comparison, s, horizon)}
    pairs = list(combinations(order, 2))
    raw = [math.nan if {a, b} & too_short else areas[a].p_against(areas[b]) for a, b in pairs]
    p = dict(zip(pairs, holm(raw), strict=True))

    ranks, tied, tested = dict.fromkeys(order[:1], 1), set(), set()
    for position, name in enumerate(order[1:], start=2):
        head = order[ranks[order[position - 2]] - 1]  # the first solver of the rank above
        is_equal = math.isclose(areas[name].value, areas[head].value, abs_tol=1e-12)
        is_tied = p[head, name] >= LEVEL  # which NaN is not
        ranks[name] = ranks[head] if is_tied or is_equal else position
        if is_tied:
            tied |= {head, name}
        if not math.isnan(p[head, name]):
            tested |= {name, head} if is_tied or position == 2 else {name}
    return {
        name: Standing(
            ranks[name],
            areas[name].value,
            *areas[name].interval(),
            tied=name in tied,
            p_behind_first=p.get((order[0], name), math.nan),
            tested=name in tested,
        )
        for name in order
    }


def _ends_before(comparison: Comparison, solver: SolverTrials, horizon: float) -> bool:
    return horizon >= comparison.horizon and comparison.falls_short(solver)


def ranking_frame(table: RuntimeTable) -> pd.DataFrame:
    """Black-box solvers, then the others, ranked apart. One with failed trials has no rank."""
    comparison = table.comparison
    standings: dict[str, Standing] = {}
    for black_box in (True, False):
        kind = [s for s in comparison.solvers if s.black_box == black_box and not s.failures]
        standings |= _standings(table, kind, comparison.horizon)
    solvers, rows = {solver.name: solver for solver in comparison.solvers}, []
    for name in dict.fromkeys([*standings, *solvers]):
        solved = solved_in_time = 0
        for spec, runtimes in table.by_solver[name].items():
            successes = [runtime for runtime in runtimes.signed[-1] if runtime > 0]
            solved += bool(successes)
            solved_in_time += any(t / spec.dimension <= comparison.horizon for t in successes)
        rows.append(
            {
                "solver": name,
                **asdict(standings.get(name, Standing())),
                "solved_by_horizon": solved_in_time,
                "solved": solved,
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


def leaders_frame(table: RuntimeTable) -> pd.DataFrame:
    """The ranking of the black-box solvers at other budgets, each among those that ran so long."""
    comparison, rows = table.comparison, []
    reach = {}  # in evaluations per dimension
    for solver in comparison.solvers:
        if solver.black_box and not solver.failures:
            own = solver.budget.per_dimension(comparison.problems)
            reach[solver] = own if comparison.cut is None else min(own, comparison.horizon)
    if len(reach) > 1:
        for horizon in _other_horizons(comparison, sorted(filter(math.isfinite, reach.values()))):
            among = [solver for solver in reach if reach[solver] >= horizon]
            for name, standing in _standings(table, among, horizon).items():
                rows.append((horizon, name, standing.rank, standing.area, standing.tested))
    return pd.DataFrame(rows, columns=["horizon", "solver", "rank", "area", "tested"])


def _other_horizons(comparison: Comparison, budgets: list[float]) -> list[float]:
    """The powers of ten and the solvers' budgets, but for those that are close to another."""
    last = max(budgets, default=comparison.longest)
    decades = [10.0**j for j in range(1, int(math.log10(max(last, 1))) + 1)]
    horizons = [comparison.horizon]
    for horizon in [*decades, *budgets]:
        if all(max(horizon / other, other / horizon) >= _NEAR for other in horizons):
            horizons.append(horizon)
    return sorted(horizons[1:])


def budget_text(comparison: Comparison, solver: SolverTrials, is_short: bool = False) -> str:
    """The evaluations that this solver's trials could use. The short form suits a caption."""
    cut = comparison.cut
    if cut is not None:
        is_cut = any(run.evaluations < run.uncut_evaluations for run in solver.all_runs)
        if is_cut or any(cut.on(spec) < solver.budget.on(spec) for spec in comparison.problems):
            return f"cut at {comparison.budget}"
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
    return " and ".join(dict.fromkeys(texts))
