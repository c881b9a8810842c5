"""The ranking by the area under the pooled ECDF, and whether two areas can be told apart."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import stdtr

from coco_clustering.analysis.runtimes import REPLICATES, Runtimes, RuntimeTable, restarted
from coco_clustering.analysis.significance import LEVEL, holm
from coco_clustering.problems.definition import Floats
from coco_clustering.results.solver_trials import SolverTrials
from coco_clustering.wording import per_dimension

_FEW_REPLICATES = 200  # enough for a variance
_NEAR = 1.5  # a budget within this factor of another adds nothing to say


@dataclass(frozen=True)
class _Area:
    """From 0, no target reached by the horizon, to 1, all reached within n evaluations."""

    value: float
    replicates: Floats  # a row for each problem: its area with the trials drawn again
    trials: Floats  # on each problem
    independent: list[int]  # of those: 1 where all are identical

    @classmethod
    def of(cls, table: RuntimeTable, solver: SolverTrials, horizon: float, count: int) -> "_Area":
        rng, problems = np.random.default_rng(0), table.by_solver[solver.name]
        each = [_on(runtimes, horizon, count, rng) for runtimes in problems.values()]
        values, replicates, trials = zip(*each, strict=True)
        independent = [
            1 if solver.is_deterministic_on(s) else r.trials for s, r in problems.items()
        ]
        return cls(float(np.mean(values)), np.array(replicates), np.array(trials), independent)

    def p_against(self, other: "_Area") -> float:
        """Welch's test on the bootstrap's variances; never below what so few trials could show."""
        trials = np.concatenate([self.trials, other.trials])
        if math.isclose(self.value, other.value, abs_tol=1e-12):
            return 1.0
        if trials.min() < 2 or max(self.independent + other.independent) < 2:
            return math.nan
        sizes = zip(self.independent, other.independent, strict=True)
        floor = min(1.0, 2 * math.prod(1 / math.comb(a + b, a) for a, b in sizes))
        spreads = np.vstack([self.replicates, other.replicates]).var(axis=1)
        variances = spreads * trials / (trials - 1) / len(self.trials) ** 2
        if variances.sum() < 1e-24:
            return floor
        freedom = variances.sum() ** 2 / (variances**2 / (trials - 1)).sum()
        t = abs(self.value - other.value) / math.sqrt(variances.sum())
        return max(floor, 2 * float(stdtr(freedom, -t)))


def _on(
    runtimes: Runtimes, horizon: float, count: int, rng: np.random.Generator
) -> tuple[float, Floats, int]:
    """One problem's area, `count` replicates of it, and its number of trials."""
    signed, trials = runtimes.signed / runtimes.spec.dimension, runtimes.trials
    drawn = rng.integers(trials, size=(count, trials))
    # On the other targets a restart cannot succeed, or would come too late to count.
    restarts = (signed > 0).any(axis=1) & ((signed < 0) & (-signed < horizon)).any(axis=1)
    plain = _credit(np.where(signed > 0, signed, math.inf)[~restarts], horizon).sum(axis=0)
    totals = plain[drawn].mean(axis=1)
    if not restarts.any():
        return float(plain.mean()) / len(signed), totals / len(signed), trials
    for row, weight in zip(*np.unique(signed[restarts], axis=0, return_counts=True), strict=True):
        totals += weight * _credit(restarted(row[drawn], horizon, rng), horizon).mean(axis=1)
    return float(_credit(runtimes.simulated(horizon), horizon).mean()), totals / len(signed), trials


def _credit(runtimes: Floats, horizon: float) -> Floats:
    """The share of [0, log₁₀ horizon] that lies after each runtime (per dimension)."""
    if horizon <= 1:  # the interval is a point
        return (runtimes <= horizon).astype(float)
    return np.clip(1 - np.log10(runtimes) / math.log10(horizon), 0, 1)


def _standings(
    table: RuntimeTable, solvers: Sequence[SolverTrials], horizon: float, count: int
) -> dict[str, dict[str, object]]:
    """Best first. A solver ties with the first of its group if a test cannot tell them apart."""
    areas = {s.name: _Area.of(table, s, horizon, count) for s in solvers}
    order = sorted(areas, key=lambda name: -areas[name].value)
    pairs = list(combinations(order, 2))
    p = dict(zip(pairs, holm([areas[a].p_against(areas[b]) for a, b in pairs]), strict=True))
    ranks: list[int] = []
    for i, name in enumerate(order):
        is_tied = i > 0 and p[order[ranks[-1] - 1], name] >= LEVEL  # not if there was no test
        ranks.append(ranks[-1] if is_tied else i + 1)
    found: dict[str, dict[str, object]] = {}
    for name, rank in zip(order, ranks, strict=True):
        area, interval = areas[name], [math.nan] * 2
        if area.trials.max() > 1:
            interval = np.percentile(area.replicates.mean(axis=0), [2.5, 97.5]).tolist()
        found[name] = {"rank": rank, "area": area.value, "low": interval[0], "high": interval[1]}
        found[name] |= {"tied": ranks.count(rank) > 1, "p_behind_first": p.get((order[0], name))}
    return found


def ranking_frame(table: RuntimeTable) -> pd.DataFrame:
    """Black-box solvers, then the others, ranked apart. One with failed trials has no rank."""
    comparison = table.comparison
    standings: dict[str, dict[str, object]] = {}
    for black_box in (True, False):
        kind = [s for s in comparison.solvers if s.black_box == black_box and not s.failures]
        standings |= _standings(table, kind, comparison.horizon, REPLICATES)
    solvers, rows = {solver.name: solver for solver in comparison.solvers}, []
    for name in dict.fromkeys([*standings, *solvers]):
        last = [r.signed[-1] / spec.dimension for spec, r in table.by_solver[name].items()]
        rows.append(
            {
                "solver": name,
                "tied": False,
                **standings.get(name, {}),
                "solved_by_horizon": sum(((t > 0) & (t <= comparison.horizon)).any() for t in last),
                "solved": sum((times > 0).any() for times in last),
                "problems": len(last),
                "budget": _budget_text(solvers[name], comparison.cut),
                "horizon": comparison.horizon,
                "black_box": solvers[name].black_box,
                "failed_trials": len(solvers[name].failures),
            }
        )
    columns = (
        "rank solver area low high solved_by_horizon solved problems budget horizon black_box "
        "failed_trials tied p_behind_first"
    )
    kinds = dict.fromkeys(("area", "low", "high", "p_behind_first"), "float64") | {"rank": "Int64"}
    return pd.DataFrame(rows, columns=columns.split()).astype(kinds)


def leaders_frame(table: RuntimeTable) -> pd.DataFrame:
    """The ranking of the black-box solvers at other budgets, each among those that ran so long."""
    comparison = table.comparison
    ranked = [s for s in comparison.solvers if s.black_box and not s.failures]
    reach = {s: min(s.budget, comparison.cut or math.inf) for s in ranked}
    last = max(filter(math.isfinite, reach.values()), default=comparison.longest)
    horizons = [comparison.horizon]
    decades = (10.0**j for j in range(1, int(math.log10(max(last, 1))) + 1))
    for horizon in [*decades, *sorted(filter(math.isfinite, reach.values()))]:
        if all(max(horizon / other, other / horizon) >= _NEAR for other in horizons):
            horizons.append(horizon)
    rows = [
        (horizon, name, standing["rank"], standing["p_behind_first"])
        for horizon in (sorted(horizons[1:]) if len(ranked) > 1 else ())
        for among in [[solver for solver in ranked if reach[solver] >= horizon]]
        for name, standing in _standings(table, among, horizon, _FEW_REPLICATES).items()
    ]
    return pd.DataFrame(rows, columns=["horizon", "solver", "rank", "p_behind_first"])


def _budget_text(solver: SolverTrials, cut: float | None) -> str:
    texts = []
    for settings in (source.manifest.experiment for source in solver.sources):
        if settings is None:
            used = f"; used up to {per_dimension(solver.budget)}" * math.isfinite(solver.budget)
            texts.append(f"not recorded{used}")
        elif settings["max_evaluations"]:
            texts.append(f"{settings['max_evaluations']:,}")
        else:
            texts.append(f"{per_dimension(settings['budget_multiplier'])}")
    is_cut = any(run.evaluations < run.whole_evaluations for run in solver.all_runs)
    if cut and (is_cut or cut < solver.budget):
        return f"cut at {per_dimension(cut)}"
    return " and ".join(dict.fromkeys(texts))
