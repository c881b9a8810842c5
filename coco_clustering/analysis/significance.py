"""Who is ahead on one problem: the test between two solvers, and Holm's correction."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np
import scipy

from coco_clustering.analysis.rank_sum import rank_sum
from coco_clustering.analysis.runtimes import Runtimes
from coco_clustering.loading.runs import Run, last_shared_count
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.specs import FINAL_TARGET, ProblemSpec

LEVEL = 0.05
LEAST_OBSERVATIONS = 3  # of a random solver on a problem, for any test or interval


def holm(p: Sequence[float]) -> list[float]:
    """Corrected for their number, in the order given. NaN stands for a test that was not made."""
    made = sorted((i for i in range(len(p)) if not math.isnan(p[i])), key=p.__getitem__)
    corrected, largest = [math.nan] * len(p), 0.0
    for passed, i in enumerate(made):
        corrected[i] = largest = max(largest, min(1.0, p[i] * (len(made) - passed)))
    return corrected


def comparable(gap: float) -> float:
    """Rounded, so that trials in one optimum tie whatever their last digits."""
    return float(f"{max(gap, FINAL_TARGET):.5e}")


def score(run: Run, target: float | None, budget: float, gap_read_at: float) -> float:
    """Lower is better: trials that reach the target go by their runtime, then the rest by gap.

    Without a target, all go by their gap.
    """
    runtime = math.inf if target is None else run.runtime(target)
    if runtime <= budget and math.isfinite(runtime):
        return -1 / runtime
    return comparable(run.gap_at(gap_read_at))


@dataclass(frozen=True)
class Sample:
    """One solver's scores on one problem, one for each independent observation."""

    scores: Floats
    is_deterministic: bool


def samples(
    one: SolverTrials, other: SolverTrials, spec: ProblemSpec, target: float | None, budget: float
) -> tuple[Sample, Sample]:
    """The gaps of both solvers are read after the same number of evaluations."""
    read_at = last_shared_count([*one.runs_on(spec), *other.runs_on(spec)], budget)

    def sample(solver: SolverTrials) -> Sample:
        medians = [
            median([score(run, target, budget, read_at) for run in group])
            for group in solver.observations(spec)
        ]
        return Sample(np.array(medians), solver.is_deterministic_on(spec))

    return sample(one), sample(other)


@dataclass(frozen=True)
class Outcome:
    """Of a test between two samples. NaN means that no test was possible."""

    p: float = math.nan
    first_is_better: bool = False
    least_p: float = math.nan  # that samples of these sizes could have given


def compare(one: Sample, other: Sample) -> Outcome:
    """By the rank-sum test; or by the sign test, if one solver always gives the same score."""
    sizes = [len(sample.scores) for sample in (one, other) if not sample.is_deterministic]
    if not sizes or min(sizes) < LEAST_OBSERVATIONS:
        return Outcome()
    if len(sizes) == 2:
        p, excess = rank_sum(one.scores, other.scores)
        return Outcome(p, excess < 0, _least_p(sizes))
    first, second = (s.scores[0] if s.is_deterministic else s.scores for s in (one, other))
    wins, losses = int(np.sum(first < second)), int(np.sum(first > second))
    p = float(scipy.stats.binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0
    return Outcome(p, wins > losses, _least_p(sizes))


def corrected(outcomes: Sequence[Outcome]) -> list[float]:
    """Each p after Holm's correction; all NaN if no outcome could have been significant."""
    least = [outcome.least_p for outcome in outcomes if not math.isnan(outcome.p)]
    if not least or min(least) * len(least) >= LEVEL:
        return [math.nan] * len(outcomes)
    return holm([outcome.p for outcome in outcomes])


def _least_p(sizes: Sequence[int]) -> float:
    """Of the sign test on one sample of this size, or of the rank-sum test on two."""
    if len(sizes) == 1:
        return 2 * 0.5 ** sizes[0]
    extremes = 2 if sizes[0] == sizes[1] else 1  # with ties, one side may lie farther out
    return extremes / math.comb(sum(sizes), sizes[0])


def winners(
    solvers: Sequence[SolverTrials], targets: Mapping[ProblemSpec, float]
) -> dict[tuple[str, ProblemSpec], float]:
    """Where the solver of least ERT is significantly better than every other of its kind.

    `targets` has one target for each problem. The values are p, corrected over the problems.
    A solver that is set aside is not tested. But where it shows the least ERT, nobody wins.
    """
    found = {}
    for black_box in (True, False):
        kind = [solver for solver in solvers if solver.black_box == black_box]
        if sum(not solver.is_set_aside for solver in kind) < 2:
            continue
        tests = [_best_against_all(kind, spec, target) for spec, target in targets.items()]
        adjusted = holm([p for _, p in tests])
        for spec, (name, _), p in zip(targets, tests, adjusted, strict=True):
            if p < LEVEL:
                found[name, spec] = p
    return found


def _best_against_all(
    kind: Sequence[SolverTrials], spec: ProblemSpec, target: float
) -> tuple[str, float]:
    """As in COCO, two solvers are compared up to the length of their shortest trial that missed."""
    runtimes = {solver: Runtimes.of(spec, solver.runs_on(spec), (target,)) for solver in kind}
    with_ert = [solver for solver in kind if not solver.failed(spec)]
    best = min(with_ert, key=lambda solver: runtimes[solver].ert[0])
    if best.is_set_aside or not runtimes[best].successes[0]:
        return best.name, 1
    largest_p = 0.0
    for rival in (solver for solver in kind if solver is not best and not solver.is_set_aside):
        signed = np.concatenate([runtimes[solver].signed[0] for solver in (best, rival)])
        budget = min(-signed[signed < 0], default=math.inf)
        outcome = compare(*samples(best, rival, spec, target, budget))
        if math.isnan(outcome.p):
            return best.name, math.nan
        if not outcome.first_is_better:
            return best.name, 1
        largest_p = max(largest_p, outcome.p)
    return best.name, largest_p
