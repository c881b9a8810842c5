"""One solver's trials, from one result folder or several."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from coco_clustering.errors import InputError
from coco_clustering.logs.records import Record, Trial
from coco_clustering.problems.selection import evaluations
from coco_clustering.problems.specs import FINAL_TARGET, Key, ProblemSpec
from coco_clustering.results.finding import Source
from coco_clustering.results.runs import Run


@dataclass(frozen=True, eq=False)
class SolverTrials:
    name: str
    sources: tuple[Source, ...]
    specs: dict[Key, ProblemSpec]  # the problems on which a trial was completed or failed
    runs: dict[Key, list[Run]]  # its complete trials
    unfinished: list[Record]
    copies: dict[tuple[str, str], list[str]]  # trials that two places hold, counted once
    baseline: str | None = None  # its name among the shipped results
    is_relabelled: bool = False  # whether its name is the user's label, which may hold math

    @classmethod
    def of(cls, name: str, sources: Sequence[Source]) -> "SolverTrials":
        kept: dict[tuple[Key, int, str, str], tuple[Source, Trial]] = {}
        copies: dict[tuple[str, str], list[str]] = defaultdict(list)
        described = []
        for source in sources:
            tried = {t.record.key for t in source.trials if t.record.status != "interrupted"}
            described += [(str(source.place), p) for p in source.suite.problems if p.key in tried]
            settings = configuration(source)
            for trial in source.trials:
                r = trial.record
                which = r.key, r.instance, r.identity, settings
                earlier, twin = kept.setdefault(which, (source, trial))
                if twin is not trial:
                    differs = " (the copies differ)" * (twin.record != r)
                    copy = f"{r.dataset} k={r.k} instance {r.instance}{differs}"
                    copies[str(earlier.place), str(source.place)].append(copy)
                    if twin.record.status != "complete":
                        kept[which] = source, trial
        require_same_problems(described)
        specs = {spec.key: spec for _, spec in described}
        runs: dict[Key, list[Run]] = {}
        trials = [kept[which][1] for which in sorted(kept)]
        for trial in (trial for trial in trials if trial.record.status == "complete"):
            key = trial.record.key
            runs.setdefault(key, []).append(Run(specs[key], trial, trial.record.evaluations))
        unfinished = [trial.record for trial in trials if trial.record.status != "complete"]
        return cls(name, tuple(sources), specs, runs, unfinished, dict(copies))

    def reduced(self, problems: Sequence[ProblemSpec], cut: float | None) -> "SolverTrials":
        """On these problems alone, and as if each trial had ended after `cut`·n evaluations."""
        specs = {spec.key: spec for spec in problems}
        runs = {key: self.runs[key] for key in specs if key in self.runs}
        for key in runs if cut else ():
            if (budget := int(evaluations(cut or 0, specs[key].dimension))) < 1:
                raise InputError(f"The cut leaves no evaluation on {specs[key].title}. Raise it.")
            runs[key] = [run.cut(budget) for run in runs[key]]
        unfinished = [record for record in self.unfinished if record.key in specs]
        return replace(self, specs=specs, runs=runs, unfinished=unfinished)

    def runs_on(self, spec: ProblemSpec) -> list[Run]:
        return self.runs.get(spec.key, [])

    @cached_property
    def all_runs(self) -> list[Run]:
        return [run for runs in self.runs.values() for run in runs]

    @cached_property
    def records(self) -> list[Record]:
        return [run.trial.record for run in self.all_runs] + self.unfinished

    @cached_property
    def black_box(self) -> bool:
        return all(record.black_box for record in self.records)

    @property
    def failures(self) -> list[Record]:
        return [record for record in self.unfinished if record.status == "failed"]

    def failed(self, spec: ProblemSpec) -> int:
        return sum(record.key == spec.key for record in self.failures)

    def is_deterministic_on(self, spec: ProblemSpec) -> bool:
        runs = self.runs_on(spec)
        return len(runs) > 1 and len({run.trial.rows["dat"] for run in runs}) == 1

    @property
    def label(self) -> str:
        return marked(self.name, self.black_box, len(self.failures))

    @property
    def places(self) -> list[str]:
        return list(dict.fromkeys(str(source.place) for source in self.sources))

    @cached_property
    def budget(self) -> float:
        """Per dimension: the smallest recorded; without one, the longest trial that missed f*."""
        budgets = []
        for source in self.sources:
            if (settings := source.manifest.experiment) is not None:
                largest = max((spec.dimension for spec in self.specs.values()), default=1)
                budgets.append(
                    settings["budget_multiplier"] or settings["max_evaluations"] / largest
                )
        observed = [r for r in self.all_runs if r.trial.record.budget is None]
        missed = [r.whole_evaluations / r.spec.dimension for r in observed if r.gap > FINAL_TARGET]
        return float(min([*budgets, max(missed, default=math.inf)]))


def marked(name: str, black_box: bool, failed: int = 0) -> str:
    """A solver's name, with the marks that go wherever it is shown."""
    marks = ["not black-box"] * (not black_box) + ["incomplete"] * bool(failed)
    return f"{name} [{', '.join(marks)}]" if marks else name


def configuration(source: Source) -> str:
    """All that a folder records of its experiment, but for the seed."""
    settings = dict(source.manifest.experiment or {})
    for ignored in ("seed", "solver_state"):
        settings.pop(ignored, None)
    said = source.manifest.info, source.observer_settings, source.variables.get("budget_multiplier")
    return json.dumps([settings, said], sort_keys=True, default=repr)


def require_same_problems(described: Iterable[tuple[str, ProblemSpec]]) -> None:
    first: dict[Key | None, tuple[str, ProblemSpec]] = {}
    for place, spec in described:
        other_place, other = first.setdefault(None, (place, spec))
        if other.dataset.coco_name == spec.dataset.coco_name:
            other_place, other = first.setdefault(spec.key, (place, spec))
        if difference := other.difference(spec):
            raise InputError(
                f"{other_place} and {place} were made with {difference}, so their gaps cannot be "
                "compared. Report on them separately, or run both on one suite."
            )
