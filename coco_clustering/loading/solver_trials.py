"""One solver's trials, from one result folder or several."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from coco_clustering.errors import InputError
from coco_clustering.loading import observed_budgets, repeater, sameness
from coco_clustering.loading.budget import Budget
from coco_clustering.loading.finding import Source
from coco_clustering.loading.released_folders import record_the_same_code
from coco_clustering.loading.runs import Run
from coco_clustering.logs import wrong_region
from coco_clustering.logs.records import Trial, TrialRecord
from coco_clustering.problems.specs import Dataset, Key, ProblemSpec

DIFFER = " (the copies differ)"


@dataclass(frozen=True, eq=False)
class SolverTrials:
    name: str
    sources: tuple[Source, ...]
    specs: dict[Key, ProblemSpec]  # the problems on which a trial was completed or failed
    runs: dict[Key, list[Run]]  # its complete trials
    unfinished: list[TrialRecord]
    copies: dict[tuple[str, str], list[str]]  # trials that two places hold, counted once
    repeats: dict[Key, int]  # trials that another seed gave again, counted once
    budget: Budget  # the smallest that was recorded or inferred, whatever is selected later
    limit: Budget  # the same, without the budget that is inferred for a solver that stops by itself
    repeater_budget: Budget | None  # that its script gave to cocoex's ExperimentRepeater
    # Stopping an experiment interrupts one trial. More than one means that its trials end so, as
    # when a C program crashes. They then count as failed.
    is_often_interrupted: bool = False
    astray_on: tuple[Dataset, ...] = ()  # where it searched near the origin, and not in the box
    baseline: str | None = None  # its name among the shipped results
    is_relabelled: bool = False  # whether its name is the user's label, which may hold math
    is_lowered: bool = False  # whether `budget` is less, because the repeater made too few trials

    @classmethod
    def of(cls, name: str, sources: Sequence[Source]) -> "SolverTrials":
        kept: dict[tuple[Key, int, str, str], tuple[Source, Trial]] = {}
        copies: dict[tuple[str, str], list[str]] = defaultdict(list)
        described = []
        records = (trial.record for source in sources for trial in source.trials)
        is_often_interrupted = len({r.identity for r in records if r.status == "interrupted"}) > 1
        for source in sources:
            tried = {
                trial.record.key
                for trial in source.trials
                if trial.record.status != "interrupted" or is_often_interrupted
            }
            described += [(str(source.place), p) for p in source.suite.problems if p.key in tried]
            # A trial's identity is unique only among the trials of one solver and its settings.
            first_alike = next(
                i for i, other in enumerate(sources) if _are_one_solver(source, other)
            )
            settings = f"{configuration(source)} {first_alike}"
            for trial in source.trials:
                r = trial.record
                which = r.key, r.instance, r.identity, settings
                earlier, twin = kept.setdefault(which, (source, trial))
                if twin is not trial:
                    copy = f"{r.dataset} k={r.k} instance {r.instance}"
                    if twin.record != r and twin.record.status == r.status:
                        copy += DIFFER
                    copies[str(earlier.public_place), str(source.public_place)].append(copy)
                    if twin.record.status != "complete":
                        kept[which] = source, trial
        require_same_problems(described)
        specs = {spec.key: spec for _, spec in described}
        runs: dict[Key, list[Run]] = {}
        unfinished = []
        positions = {which: position for position, which in enumerate(kept)}
        for which, (_, trial) in sorted(kept.items()):
            r = trial.record
            if r.status == "complete":
                run = Run(specs[r.key], trial, r.evaluations, position=positions[which])
                runs.setdefault(r.key, []).append(run)
            else:
                unfinished.append(r)
        distinct = {key: _without_repeats(found) for key, found in runs.items()}
        repeats = {key: len(runs[key]) - len(distinct[key]) for key in runs}
        budget, limit, repeater_budget = _budgets(sources)
        return cls(
            name,
            tuple(sources),
            specs,
            distinct,
            unfinished,
            dict(copies),
            repeats,
            budget=budget,
            limit=limit,
            repeater_budget=repeater_budget,
            is_often_interrupted=is_often_interrupted,
            astray_on=_astray_on(sources, distinct),
        )

    def reduced(self, problems: Sequence[ProblemSpec], cut: Budget | None) -> "SolverTrials":
        """On these problems alone, and as if each trial had ended at the cut.

        For a solver that stopped by itself, the cut is the user's word for its budget.
        """
        specs = {spec.key: spec for spec in problems}
        runs = {key: self.runs[key] for key in specs if key in self.runs}
        astray_on = _astray_on(self.sources, runs)  # before a cut, which does not move a best x
        if cut is not None:
            for key in runs:
                budget = int(cut.on(specs[key]))
                if budget < 1:
                    raise InputError(
                        f"The cut leaves no evaluation on {specs[key].title}. Raise it."
                    )
                runs[key] = [run.cut(budget) for run in runs[key]]
        unfinished = [record for record in self.unfinished if record.key in specs]
        own = self.budget if cut is None else self.limit
        reduced = replace(
            self, specs=specs, runs=runs, unfinished=unfinished, budget=own, astray_on=astray_on
        )
        if self.repeater_budget is None:
            return reduced
        allowed = Budget.smallest([own, cut or own])
        lowered = repeater.lowered(allowed, runs.values())
        return reduced if lowered == allowed else replace(reduced, budget=lowered, is_lowered=True)

    def joined(self, budget: Budget) -> "SolverTrials":
        """With a repeater's trials joined into runs of this budget, or of its own if less."""
        if self.repeater_budget is None:
            return self
        runs = {}
        for key, trials in self.runs.items():
            own, wanted = self.budget.on(self.specs[key]), budget.on(self.specs[key])
            runs[key] = repeater.joined(trials, min(own, wanted))
            if own < wanted < math.inf:  # a repeater cannot stop a trial that passes its budget
                runs[key] = [run.cut(max(1, int(own))) for run in runs[key]]
        return replace(self, runs=runs)

    def runs_on(self, spec: ProblemSpec) -> list[Run]:
        return self.runs.get(spec.key, [])

    @cached_property
    def all_runs(self) -> list[Run]:
        return [run for runs in self.runs.values() for run in runs]

    @cached_property
    def records(self) -> list[TrialRecord]:
        return [run.trial.record for run in self.all_runs] + self.unfinished

    @cached_property
    def black_box(self) -> bool:
        return all(record.black_box for record in self.records)

    @property
    def is_built_in(self) -> bool:
        record = self.sources[0].manifest.experiment
        return record is not None and record.names_a_built_in

    @property
    def failures(self) -> list[TrialRecord]:
        return [r for r in self.unfinished if r.status == "failed" or self.is_often_interrupted]

    @property
    def is_set_aside(self) -> bool:
        """Whether it is neither ranked nor tested."""
        return bool(self.failures or self.astray_on)

    def marked(self, name: str) -> str:
        """`name` is what it is called in some place."""
        return marked(name, self.black_box, bool(self.failures), bool(self.astray_on))

    def failed(self, spec: ProblemSpec) -> int:
        return sum(record.key == spec.key for record in self.failures)

    def is_deterministic_on(self, spec: ProblemSpec) -> bool:
        """Whether it made the same trial on several instances, and no other."""
        runs = self.runs_on(spec)
        if any(run.log != runs[0].log for run in runs):
            return False
        return len({run.trial.record.instance for run in runs}) > 1

    def observations(self, spec: ProblemSpec) -> list[list[Run]]:
        """The trials in groups that are independent of each other. A test counts each group once.

        Under `run`, the instance fixes the starting point whatever the seed is, so the trials on
        one instance are a group. A script with an observer chooses its own starts, so each of its
        trials is a group, unless it repeats another on the same instance.
        """
        groups = defaultdict(list)
        for run in self.runs_on(spec):
            groups[run.trial.record.instance, run.log if run.is_observed else None].append(run)
        return list(groups.values())

    @property
    def label(self) -> str:
        return self.marked(self.name)

    @property
    def has_math(self) -> bool:
        """Whether the user's label holds `$…$`. As in matplotlib, its dollars must pair up."""
        dollars = self.name.count("$") - self.name.count(r"\$")
        return self.is_relabelled and dollars > 0 and dollars % 2 == 0

    @property
    def places(self) -> list[str]:
        """Its folders, as a report names them."""
        return list(dict.fromkeys(source.public_home.as_posix() for source in self.sources))


def _budgets(sources: Sequence[Source]) -> tuple[Budget, Budget, Budget | None]:
    """A solver's `budget`, `limit` and `repeater_budget`. Each is the smallest of its folders'."""
    recorded, of_repeaters, observed = [], [], []
    for source in sources:
        if source.manifest.experiment:
            recorded.append(recorded_budget(source))
        elif given := repeater.given_budget(source):
            of_repeaters.append(given)
        else:
            observed.append(source)
    budget, limit = observed_budgets.budget_and_limit(observed)
    return (
        Budget.smallest([budget, *recorded, *of_repeaters]),
        Budget.smallest([limit, *recorded, *of_repeaters]),
        Budget.smallest(of_repeaters) if of_repeaters else None,
    )


def _astray_on(sources: Sequence[Source], runs: dict[Key, list[Run]]) -> tuple[Dataset, ...]:
    record = sources[0].manifest.experiment
    if record is not None and record.names_a_built_in:  # which takes its region from the problem
        return ()
    every = (run for on_a_problem in runs.values() for run in on_a_problem)
    signs = [(run.spec, wrong_region.huddles(run.spec, run.trial.record)) for run in every]
    return tuple(wrong_region.datasets_with(signs))


def are_of_both_kinds(solvers: Iterable[SolverTrials]) -> bool:
    """Whether some are black-box, and some read the data."""
    return len({solver.black_box for solver in solvers}) > 1


def recorded_budget(source: Source) -> Budget:
    """Without limits for an observer's folder."""
    record = source.manifest.experiment
    if record is None:
        return Budget()
    return Budget.recorded(record.budget_multiplier, record.max_evaluations)


def _without_repeats(runs: list[Run]) -> list[Run]:
    """One trial for each instance, if another seed never gave another log.

    If only some trials repeat, all are kept. Those that repeat tend to be the quick successes,
    which end before the seed comes into play, so to leave them out would bias the ERT.
    """
    first: dict[int, Run] = {}
    for run in runs:
        record = run.trial.record
        if run.is_observed or first.setdefault(record.instance, run).log != run.log:
            return runs
    return list(first.values())


def marked(name: str, black_box: bool, has_failed: bool = False, is_astray: bool = False) -> str:
    """A solver's name, with the marks that go wherever it is shown."""
    marks = []
    if not black_box:
        marks.append("not black-box")
    if has_failed:
        marks.append("incomplete")
    if is_astray:
        marks.append("wrong region")
    return f"{name} [{', '.join(marks)}]" if marks else name


def configuration(source: Source) -> str:
    """All that a folder records of its settings, but for the seed. The solver is not part of it."""
    record = source.manifest.experiment
    said = source.manifest.info, source.observer_settings
    return json.dumps([record and record.settings, said], sort_keys=True, default=repr)


def _are_one_solver(one: Source, other: Source) -> bool:
    """Whether a trial that both folders hold is one trial. A label may join any folders."""
    first, second = one.manifest.experiment, other.manifest.experiment
    if first is None or second is None:
        return first is second
    return record_the_same_code(first, second) or bool(sameness.compare(one, other).is_one_solver)


def require_same_problems(described: Iterable[tuple[str, ProblemSpec]]) -> None:
    """Each pair holds a result folder's place, and a problem that it has trials on."""
    first: dict[Key, tuple[str, ProblemSpec]] = {}
    for place, spec in described:
        other_place, other = first.setdefault(spec.key, (place, spec))
        if difference := other.difference(spec):
            raise InputError(
                f"{other_place} and {place} were made with {difference}, so their gaps cannot be "
                "compared. Report on them separately, or run both on one suite."
            )


def require_one_suite(sources: Sequence[Source]) -> None:
    for source in sources:
        one, other = sources[0].suite.coco_name, source.suite.coco_name
        if one != other:
            raise InputError(
                f"{sources[0].place} and {source.place} were made with different suites ({one} "
                f"and {other}). Report on them separately. For one ranking over both suites, run "
                "each solver on both, and give --across-suites (across_suites=True in Python)."
            )
