"""What a reader should know about the results, the weightiest first."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import groupby

from coco_clustering.loading.budget import NEARLY
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.missing import absent_batches_of_0_3, missing, plans_of
from coco_clustering.loading.solver_trials import DIFFER, SolverTrials
from coco_clustering.logs import wrong_region
from coco_clustering.logs.triggers import Triggers
from coco_clustering.privacy import public_text
from coco_clustering.problems.selection import listed
from coco_clustering.problems.specs import FINAL_TARGET, ProblemSpec
from coco_clustering.reporting import descriptions
from coco_clustering.wording import joined, ranges

_MOST_REASONS = 3


class Weight(IntEnum):
    MEANINGLESS = 0  # the numbers do not say what they seem to
    LACKING = 1  # trials or solvers are not there
    DOUBTFUL = 2
    INFORMATIVE = 3
    BY_THE_WAY = 4  # usual enough that it is not given as a warning


@dataclass(frozen=True)
class Note:
    weight: Weight
    text: str


def notes(comparison: Comparison) -> list[Note]:
    found = [Note(Weight.LACKING, line) for line in comparison.left_out]
    for as_loaded, solver in zip(comparison.loaded, comparison.solvers, strict=True):
        found += [*_on_trials(comparison, solver), *_on_absences(comparison, as_loaded)]
        found += [*_on_merging(as_loaded), *_on_missing(comparison, as_loaded)]
    found += _on_doubts(comparison)
    found += [*_on_suites(comparison), *_on_set_ups(comparison)]
    for spec, *_ in comparison.by_dataset:
        if len(comparison.classes_of(spec)) > 1:
            text = (
                f"The result folders hold different classes for {spec.dataset.title}, so it has no "
                "table of agreement. Run each solver's command again, which renews its classes."
            )
            found.append(Note(Weight.DOUBTFUL, text))
    if not all(spec.least_sum.proven for spec in comparison.problems):
        found.append(Note(Weight.INFORMATIVE, descriptions.on_unproven_optima(comparison)))
    return sorted(dict.fromkeys(found), key=lambda note: note.weight)


def notes_on_each(comparison: Comparison) -> list[Note]:
    """For a use that needs no common problems."""
    alone = (replace(comparison, loaded=(solver,)) for solver in comparison.loaded if solver.runs)
    found = [note for part in alone for note in notes(part)]
    found += _on_doubts(comparison)
    return sorted(dict.fromkeys(found), key=lambda note: note.weight)


def _on_missing(comparison: Comparison, solver: SolverTrials) -> Iterator[Note]:
    keys = comparison.keys
    lacking = [t for t in missing(solver) if keys is None or (t.dataset, t.k) in keys]
    trials = _trials([(t.dataset, t.k, t.instance) for t in lacking], solver)
    which = f"{len(lacking)} planned trial(s) are missing, on {trials}"
    numbers = defaultdict(list)  # by the size of their job array
    for number, size in [*(t.batch for t in lacking if t.batch), *absent_batches_of_0_3(solver)]:
        numbers[size].append(number)
    if numbers:
        each = "; ".join(
            f"of its {size} batches, these are missing or have not ended: {ranges(numbers[size])}"
            for size in numbers
        )
        text = f"{solver.name} lacks trials: {each}. "
        if len(plans_of(solver.sources)) > 1:
            text += "Its batches were not all given the same command. "
            text += "Give every batch each of the commands."
        else:
            text += "Run them again with the same command."
        yield Note(Weight.LACKING, f"{text} {which}." if lacking else text)
    elif lacking:
        text = (
            f"The run of {solver.name} has not ended: {which}. The same command again completes it."
        )
        yield Note(Weight.LACKING, text)


def _on_set_ups(comparison: Comparison) -> Iterator[Note]:
    """Where the solvers did not get the same instances, or the same seeds."""
    instances, seeds = defaultdict(list), defaultdict(list)
    for solver in comparison.solvers:
        instances[ranges(record.instance for record in solver.records)].append(solver.name)
        if recorded := [record.seed for record in solver.records if record.seed is not None]:
            seeds[ranges(recorded)].append(solver.name)
    for what, groups in (("instances", instances), ("seeds", seeds)):
        if len(groups) > 1:
            each = "; ".join(f"{text} for {joined(names)}" for text, names in groups.items())
            yield Note(Weight.BY_THE_WAY, f"The solvers' {what} differ: {each}.")


def _on_suites(comparison: Comparison) -> Iterator[Note]:
    for suites, count in comparison.shared_problems.items():
        text = (
            f"{joined(suites)} have the same problems in {count} case(s): the same points and the "
            "same k. Each of those counts once for each suite, so the test across problems "
            "overstates its evidence."
        )
        yield Note(Weight.DOUBTFUL, text)


def _on_doubts(comparison: Comparison) -> Iterator[Note]:
    for text in comparison.doubts:
        yield Note(Weight.DOUBTFUL, text)


def _on_trials(comparison: Comparison, solver: SolverTrials) -> Iterator[Note]:
    name, problems = solver.name, comparison.problems
    if solver.astray_on:
        text = wrong_region.message(name, solver.astray_on)
        yield Note(Weight.MEANINGLESS, f"{text} It is not ranked or tested.")
    elif not solver.is_built_in:
        signs = [
            (r.spec, wrong_region.searched_elsewhere(r.spec, r.trial)) for r in solver.all_runs
        ]
        if began_far_away := wrong_region.datasets_with(signs):
            yield Note(Weight.MEANINGLESS, wrong_region.message(name, began_far_away))
    if not all(Triggers(**s.manifest.triggers).see_every_target for s in solver.sources):
        text = (
            f"{name} was logged with target triggers that skip some of BBOB's targets, so its "
            "runtimes may be too long and its rank too low. Log it with the default triggers."
        )
        yield Note(Weight.MEANINGLESS, text)
    if failures := solver.failures:
        text = (
            f"{name} is incomplete: {len(failures)} trial(s) failed. It is not ranked or tested, "
            f"and has no ERT or mean on those problems. {_reasons(solver)}"
        )
        if any(record.status == "interrupted" for record in failures):
            text += (
                " Stopping an experiment interrupts only one trial, so several count as failed, "
                "like crashes. Mend the solver and run it again, or leave those problems out. "
                "If you did stop it several times, delete those trials from failed/."
            )
        yield Note(Weight.LACKING, text)
    if beaten := [s for s in problems if any(s.beaten_by(r.best_f) for r in solver.runs_on(s))]:
        yield Note(
            Weight.DOUBTFUL, f"{name} beat f* on {listed(beaten)}; those gaps are shown as 0."
        )
    if solver.repeater_budget is not None:
        text = (
            f"{name} was restarted by COCO's ExperimentRepeater. For the area and the final "
            "values, its trials are joined into runs with restarts. ERTs and ECDFs are of the "
            "trials as they were logged."
        )
        yield Note(Weight.BY_THE_WAY, text)
    if comparison.falls_short(solver):
        had = "has trials for three runs of only" if solver.is_lowered else "had only"
        text = (
            f"{name} {had} {solver.budget} evaluations, where the solvers are compared at "
            f"{comparison.budget}."
        )
        if not failures:
            text += " Its area counts no progress after that, and it is not tested."
        yield Note(Weight.DOUBTFUL, text)
    elif early := [spec for spec in problems if _ended_early(comparison, solver, spec)]:
        text = (
            f"The trials of {name} that missed f* ended well before the common budget of "
            f"{comparison.budget} evaluations on {listed(early)}. The comparison is fair if the "
            "solver stopped by itself. To say which budget its script allowed, give the report "
            "-b or --max-evaluations."
        )
        yield Note(Weight.DOUBTFUL, text)
    if same := [spec for spec in problems if solver.is_deterministic_on(spec)]:
        text = (
            f"The trials of {name} are all identical on {listed(same)}. There it counts as "
            "deterministic, and can be tested only against a random solver."
        )
        yield Note(Weight.INFORMATIVE, text)
    if repeats := sum(solver.repeats.get(spec.key, 0) for spec in problems):
        text = (
            f"{repeats} trial(s) of {name} repeat another on the same instance, row for row, and "
            "are counted once. The instance fixes the starting point, and the seed does not. For "
            "more evidence, run more instances."
        )
        yield Note(Weight.INFORMATIVE, text)
    tested = solver.joined(comparison.budget)
    if any(len(tested.observations(spec)) < len(tested.runs_on(spec)) for spec in problems):
        text = (
            f"Some trials of {name} share an instance and with it their start, or their whole "
            "log. Tests and intervals take such trials as one observation."
        )
        yield Note(Weight.INFORMATIVE, text)


def _ended_early(comparison: Comparison, solver: SolverTrials, spec: ProblemSpec) -> bool:
    """An observer's log cannot show whether a trial stopped by itself, or was stopped."""
    is_the_users_word = comparison.cut is not None and not solver.limit.is_limited
    if is_the_users_word or solver.repeater_budget is not None:
        return False
    observed = [run for run in solver.runs_on(spec) if run.is_observed]
    misses = [run.evaluations for run in observed if run.gap > FINAL_TARGET]
    return bool(misses) and max(misses) < NEARLY * comparison.budget_on(spec)


def _reasons(solver: SolverTrials) -> str:
    where: dict[str, list[tuple[str, int, int]]] = {}
    for record in solver.failures:
        where.setdefault(public_text(record.reason), []).append((*record.key, record.instance))
    lines = [f"{why}: on {_trials(where[why], solver)}." for why in list(where)[:_MOST_REASONS]]
    if len(where) > len(lines):
        lines.append(f"There are {len(where)} reasons in all.")
    return f"{' '.join(lines)} The tracebacks are in {solver.places[0]}, under failed/."


def _on_absences(comparison: Comparison, as_loaded: SolverTrials) -> Iterator[Note]:
    name, common = as_loaded.name, {spec.key for spec in comparison.problems}
    if interrupted := len(as_loaded.unfinished) - len(as_loaded.failures):
        yield Note(Weight.LACKING, f"{interrupted} interrupted trial(s) of {name} are not counted.")
    left_out = [s for s in comparison.selected if s.key in as_loaded.specs and s.key not in common]
    if left_out and not as_loaded.baseline:
        able = [s.name for s in comparison.loaded if all(p.key in s.specs for p in left_out)]
        text = (
            f"Left out for {name}, as not every solver ran them: {listed(left_out)}. To get them "
            f"back, choose the solvers that did, with --solvers {shlex.quote(','.join(able))} or "
            "select(solvers=...)."
        )
        yield Note(Weight.DOUBTFUL, text)
    if failed := sum(map(as_loaded.failed, left_out)):
        text = f"{failed} trial(s) of {name} failed on the problems that are left out."
        yield Note(Weight.LACKING, text)


def _on_merging(solver: SolverTrials) -> Iterator[Note]:
    suites = {source.suite.name for source in solver.sources}
    if len(solver.places) > len(suites):
        text = f"{solver.name} merges the trials in {joined(solver.places, most=8)}."
        yield Note(Weight.INFORMATIVE, text)
    for (one, other), trials in solver.copies.items():
        text = (
            f"{len(trials)} duplicate trial(s) of {solver.name} are in both {one} and {other}, "
            f"and are counted once: {'; '.join(trials)}."
        )
        if not any(DIFFER in trial for trial in trials):
            yield Note(Weight.INFORMATIVE, text)
            continue
        cause = (
            f"{solver.name} gave two outcomes for one seed and instance. It may have changed, have "
            "a random generator of its own, or have run on another kind of processor."
        )
        yield Note(Weight.DOUBTFUL, f"{cause} {text}")


def _trials(trials: list[tuple[str, int, int]], solver: SolverTrials) -> str:
    """In few words, such as "Iris k=2, 3 (instances 4-15); Ruspini k=2 (instances 1, 3)"."""
    specs = {spec.key: spec for source in solver.sources for spec in source.suite.problems}
    alike: dict[str, list[tuple[str, int]]] = {}
    for key, group in groupby(sorted(set(trials)), key=lambda trial: trial[:2]):
        instances = [instance for _, _, instance in group]
        noun = "instances" if len(instances) > 1 else "instance"
        alike.setdefault(f"{noun} {ranges(instances)}", []).append(key)
    return "; ".join(f"{listed(specs[k] for k in keys)} ({text})" for text, keys in alike.items())
