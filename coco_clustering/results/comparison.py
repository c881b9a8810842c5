"""What is compared: which solvers, on which problems, for which targets, up to when."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from coco_clustering import defaults
from coco_clustering.errors import InputError, unknown
from coco_clustering.files import StrPath, shipped_suites
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.selection import Names, Numbers, listed, names, positive, select
from coco_clustering.problems.specs import Key, ProblemSpec, SuiteSpec
from coco_clustering.results import baselines as shipped
from coco_clustering.results import targets as gaps
from coco_clustering.results.finding import Source, read_sources
from coco_clustering.results.merging import solvers_in
from coco_clustering.results.naming import natural
from coco_clustering.results.solver_trials import SolverTrials, require_same_problems

Folders = StrPath | Iterable[StrPath]


@dataclass(frozen=True, eq=False)
class Comparison:
    whole: tuple[SolverTrials, ...]  # each with all its trials
    suite: SuiteSpec  # whose baselines and virtual best apply, where its problems are these
    left_out: tuple[str, ...] = ()  # a line on each thing that could not be read
    doubtful: tuple[frozenset[Source], ...] = ()  # folders that may be one solver, and are apart
    keys: tuple[Key, ...] | None = None  # the selected problems
    targets: gaps.Targets = gaps.STANDARD
    cut: float | None = None  # evaluations per dimension after which the logs are ignored

    @cached_property
    def selected(self) -> list[ProblemSpec]:
        """The problems that any solver ran. A later folder may know a proof that another lacks."""
        every = [spec for solver in self.whole for spec in solver.specs.values()]
        specs = {spec.key: spec for spec in sorted(every, key=lambda s: s.least_sum.lower_bound)}
        if self.keys is None:
            return sorted(specs.values(), key=lambda spec: (spec.dataset.function, spec.key))
        return [specs[key] for key in self.keys if key in specs]

    @cached_property
    def problems(self) -> list[ProblemSpec]:
        """Those that every solver ran."""
        common = [spec for spec in self.selected if all(spec.key in s.specs for s in self.whole)]
        if not common:
            covered = "; ".join(f"{s.name}: {listed(s.specs.values())}" for s in self.whole)
            raise InputError(
                f"The solvers have no problem in common ({covered}). If they are batches of one "
                "solver, give them all one label, with --label OLD=NEW or relabel()."
            )
        return common

    @cached_property
    def solvers(self) -> list[SolverTrials]:
        """Each with its trials on the common problems, up to the cut."""
        reduced = [solver.reduced(self.problems, self.cut) for solver in self.whole]
        if not any(solver.runs for solver in reduced):
            raise InputError("No trial is complete. The tracebacks are in each folder's failed/.")
        return reduced

    @cached_property
    def longest(self) -> float:
        """Of all trials, per dimension."""
        return max(run.evaluations / run.spec.dimension for s in self.solvers for run in s.all_runs)

    @cached_property
    def horizon(self) -> float:
        """Evaluations per dimension up to which solvers are ranked: the smallest budget.

        One that is ranked apart, or not at all, does not shorten it for the others.
        """
        whole = [solver for solver in self.solvers if not solver.failures]
        budgets = (s.budget for s in [s for s in whole if s.black_box] or whole or self.solvers)
        return self.cut or min(filter(math.isfinite, budgets), default=self.longest)

    def falls_short(self, solver: SolverTrials) -> bool:
        """Whether its budget is well below the horizon, so that only simulation gets it there."""
        return solver.budget < 0.9 * self.horizon

    @property
    def by_dataset(self) -> list[list[ProblemSpec]]:
        order = dict.fromkeys(spec.dataset.name for spec in self.problems)
        return [[spec for spec in self.problems if spec.dataset.name == name] for name in order]

    def solver(self, name: str) -> SolverTrials:
        """By its name or, if no other has that, by its name as a baseline or as recorded."""
        exact = [solver for solver in self.whole if name in (solver.name, solver.label)]
        found = exact or [solver for solver in self.whole if solver.baseline == name]
        found = found or [s for s in self.whole if s.sources[0].manifest.name == name]
        if len(found) != 1:
            raise unknown("solver", name, [solver.name for solver in self.whole])
        return found[0]

    @property
    def known_names(self) -> set[str]:
        return {n for s in self.whole for n in (s.name, s.sources[0].manifest.name) if n}

    def select(
        self,
        solvers: Names | None = None,
        datasets: Names | None = None,
        k: Numbers | None = None,
        budget_multiplier: float | None = None,
        targets: gaps.GivenTargets | None = None,
    ) -> "Comparison":
        part = self
        if solvers is not None:
            chosen = dict.fromkeys(map(self.solver, names(solvers, self.known_names)))
            if not chosen:
                raise InputError("No solver is selected. Name at least one.")
            part = replace(part, whole=tuple(chosen))
        if datasets is not None or k is not None:
            part = replace(part, keys=tuple(s.key for s in select(part.selected, datasets, k)))
        if budget_multiplier is not None:
            cut = positive(budget_multiplier, "The budget multiplier")
            part = replace(part, cut=min(cut, self.cut or cut))
        return part if targets is None else replace(part, targets=gaps.checked(targets))

    def relabel(self, labels: Mapping[str, str]) -> "Comparison":
        new = {self.solver(old): str(label).strip() for old, label in labels.items()}
        groups = defaultdict(list)
        for solver in self.whole:
            if not (label := new.get(solver, solver.name)) or (
                solver in new and not label.isprintable()
            ):
                raise InputError(f"The label {label!r} must be printable text on one line.")
            groups[label].append(solver)
        whole = []
        for label, group in groups.items():
            sources = [source for solver in group for source in solver.sources]
            one = group[0] if len(group) == 1 else SolverTrials.of(label, sources)
            is_relabelled = any(solver in new or solver.is_relabelled for solver in group)
            whole.append(replace(one, name=label, is_relabelled=is_relabelled))
        return replace(self, whole=tuple(whole))


def load(
    folders: Folders,
    baselines: Names | None = None,
    suite: StrPath | None = None,
    *,
    each_apart: bool = False,
) -> Comparison:
    """The solvers in these folders and archives, in the order given, and then the baselines.

    With `each_apart`, what is found under two of the paths never merges.
    """
    paths = [folders] if isinstance(folders, str | os.PathLike) else list(folders)
    if not paths and not baselines:
        raise InputError("Name at least one result folder or baseline.")
    sources: list[Source] = []
    left_out: list[str] = []
    order: dict[Source, int] = {}
    for position, path in enumerate(dict.fromkeys(map(Path, paths))):
        if not path.exists() and str(path) in shipped.known(load_suite(suite or defaults.SUITE)):
            raise InputError(
                f"There is no folder {path}. For the baseline, give --baselines {path}"
            )
        found, lines = read_sources(path)
        sources, left_out = sources + found, left_out + lines
        order |= dict.fromkeys(found, position)
    if suite is None:
        logged = sources[0].suite.coco_name if sources else None
        suite = logged if logged in shipped_suites() else defaults.SUITE
    added = shipped.chosen(owner := load_suite(suite), baselines)
    solvers, doubtful = solvers_in(sources, order if each_apart else {}, added)
    solvers.sort(key=lambda solver: (order[solver.sources[0]], natural(solver.name)))
    for name in added:
        solvers.append(shipped.load(owner, name))
        if any(solver.name == solvers[-1].name for solver in solvers[:-1]):
            raise InputError(f"A solver of yours is named {solvers[-1].name!r}. Rename it.")
    require_same_problems((s.places[0], spec) for s in solvers for spec in s.specs.values())
    apart = tuple(frozenset(s.sources[0] for s in relatives) for relatives in doubtful)
    return Comparison(tuple(solvers), owner, tuple(left_out), apart)
