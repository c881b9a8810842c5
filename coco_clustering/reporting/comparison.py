"""What a report compares: which solvers, on which problems, for which targets, up to when."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from coco_clustering.coco.triggers import Triggers
from coco_clustering.errors import InputError
from coco_clustering.experiments.settings import Settings, positive
from coco_clustering.problems.specs import FINAL_TARGET, ProblemSpec
from coco_clustering.reporting.entrants import Entrant, require_same_problems

STANDARD_TARGETS = tuple(float(f"{10 ** (j / 5):.15g}") for j in range(10, -41, -1))
_TABLE_TARGETS = (10, 1, 0.1, 0.01, 1e-3, 1e-5, 1e-8)
MOST_TARGETS = 200


def checked_targets(given: str | float | Iterable[float] | None) -> tuple[float, ...]:
    """Distinct targets, from the easiest to the hardest."""
    if given is None:
        return STANDARD_TARGETS
    items: Iterable[str | float] = given.split(",") if isinstance(given, str) else []
    if not isinstance(given, str):
        items = given if isinstance(given, Iterable) else [given]
    try:
        targets = {float(item) for item in items}
    except (TypeError, ValueError):
        raise InputError(f"Cannot read the targets {given!r}. Write them like 0.1,0.01.") from None
    # The logs of a trial end at the final target, so they say nothing about a harder one.
    if not 0 < len(targets) <= MOST_TARGETS or not all(FINAL_TARGET <= t <= 1e15 for t in targets):
        raise InputError(
            f"Give 1 to {MOST_TARGETS} targets, each a relative gap from 1e-8 to 1e15, "
            f"not {given!r}."
        )
    return tuple(sorted(targets, reverse=True))


def checked_cut(budget_multiplier: float | None) -> float | None:
    if budget_multiplier is None:
        return None
    return positive(budget_multiplier, "The budget multiplier")


@dataclass(frozen=True, eq=False)
class Comparison:
    entrants: list[Entrant]
    problems: list[ProblemSpec]
    targets: tuple[float, ...]
    cut: float | None  # evaluations per dimension after which the logs are ignored
    horizon: float  # evaluations per dimension up to which the ranking looks
    notes: list[str]

    @property
    def by_dataset(self) -> list[list[ProblemSpec]]:
        names = dict.fromkeys(spec.dataset.name for spec in self.problems)
        return [[spec for spec in self.problems if spec.dataset.name == name] for name in names]

    @property
    def table_targets(self) -> list[int]:
        """The positions of the few targets that tables have room for."""
        if self.targets == STANDARD_TARGETS:
            return [STANDARD_TARGETS.index(target) for target in _TABLE_TARGETS]
        return _spread(len(self.targets), len(_TABLE_TARGETS))

    @property
    def scaling_targets(self) -> list[int]:
        if self.targets == STANDARD_TARGETS:
            return [STANDARD_TARGETS.index(target) for target in (1, 0.01, 1e-8)]
        return _spread(len(self.targets), 3)


def _spread(count: int, most: int) -> list[int]:
    return sorted({round(i * (count - 1) / (most - 1)) for i in range(most)})


def compare(
    entrants: list[Entrant], notes: Sequence[str], targets: tuple[float, ...], cut: float | None
) -> Comparison:
    """Reduce the entrants to their common problems and to the budget `cut`."""
    require_same_problems((e.places[0], spec) for e in entrants for spec in e.specs.values())
    notes = list(notes)
    common = [
        # A later folder may know a proof that an earlier one did not.
        max((e.specs[key] for e in entrants), key=lambda spec: spec.optimum.lower_bound)
        for key in entrants[0].specs
        if all(key in entrant.specs for entrant in entrants)
    ]
    if not common:
        covered = "; ".join(f"{e.name}: {listed(e.specs.values())}" for e in entrants)
        raise InputError(
            f"The solvers have no problem in common ({covered}). "
            "If they are batches of one solver, give them one algorithm_name."
        )
    common.sort(key=lambda spec: (spec.dataset.function, spec.key))
    for entrant in entrants:
        notes += _reduce(entrant, common, cut)
    if not any(entrant.runs for entrant in entrants):
        raise InputError("No trial is complete. The tracebacks are in each folder's failed/.")
    budgets = {entrant: budget_per_dimension(entrant) for entrant in entrants}
    longest = max(r.evaluations / r.spec.dimension for e in entrants for r in e.all_runs)
    horizon = cut or min(filter(math.isfinite, budgets.values()), default=longest)
    notes += [
        f"{entrant.name} had only {budget:,.6g}·n evaluations, less than the {horizon:,.6g}·n "
        "asked for; beyond its budget, its curves come from simulated restarts."
        for entrant, budget in budgets.items()
        if budget < horizon
    ]
    if unproven := [spec for spec in common if not spec.optimum.proven]:
        notes.append(f"f* is only best known, not proven, for {listed(unproven)}.")
    return Comparison(entrants, common, targets, cut, horizon, notes)


def budget_per_dimension(entrant: Entrant) -> float:
    """The smallest recorded budget; without one, the longest trial that missed the target."""
    recorded = [
        record.budget / entrant.specs[record.key].dimension
        for record in entrant.records
        if record.budget is not None
    ]
    settings = entrant.manifests[0].experiment or {}
    if recorded:
        return float(settings.get("budget_multiplier") or min(recorded))
    missed = (r for r in entrant.all_runs if r.gap > FINAL_TARGET)
    return max((run.whole_evaluations / run.spec.dimension for run in missed), default=math.inf)


def _reduce(entrant: Entrant, common: list[ProblemSpec], cut: float | None) -> list[str]:
    notes, name, keys = [], entrant.name, {spec.key for spec in common}
    if left_out := [spec for key, spec in entrant.specs.items() if key not in keys]:
        notes.append(f"Left out for {name}, as not every solver ran them: {listed(left_out)}.")
    if elsewhere := sum(map(entrant.failed, left_out)):
        notes.append(f"{elsewhere} trial(s) of {name} failed on the problems that are left out.")
    if not all(Triggers(**manifest.triggers).see_every_target for manifest in entrant.manifests):
        notes.append(
            f"{name} was logged with target triggers that skip some of BBOB's targets, so its "
            "runtimes may be too long and its rank too low. Log it with the default triggers."
        )
    entrant.runs = {key: runs for key, runs in entrant.runs.items() if key in keys}
    entrant.unfinished = [record for record in entrant.unfinished if record.key in keys]
    if beaten := [s for s in common if any(s.beaten_by(r.best_f) for r in entrant.runs_on(s))]:
        notes.append(f"{name} beat f* on {listed(beaten)}; those gaps are shown as 0.")
    if cut is not None:
        entrant.runs = {
            key: [run.cut(Settings.checked(cut).budget(run.spec)) for run in runs]
            for key, runs in entrant.runs.items()
        }
    if failed := entrant.failed():
        notes.append(
            f"{name} is incomplete: {failed} trial(s) failed. It is not ranked or tested, because "
            "the trials that survived would flatter it."
        )
    if interrupted := len(entrant.unfinished) - failed:
        notes.append(f"{interrupted} interrupted trial(s) of {name} are not counted.")
    if same := [spec for spec in common if entrant.is_deterministic_on(spec)]:
        notes.append(
            f"The trials of {name} are all identical on {listed(same)}, "
            "so it gets no significance test there."
        )
    return notes


def listed(specs: Iterable[ProblemSpec]) -> str:
    """Problems in few words, such as "Iris k=2, 3; Ruspini k=4"."""
    ks: dict[str, list[int]] = {}
    for spec in specs:
        ks.setdefault(spec.dataset.title, []).append(spec.k)
    return "; ".join(f"{title} k={', '.join(map(str, sorted(k)))}" for title, k in ks.items())
