"""What is compared: which solvers, on which problems, for which targets, up to when."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from coco_clustering.arguments import Names, Numbers, names, positive, whole_number
from coco_clustering.errors import InputError, unknown
from coco_clustering.loading import targets as gaps
from coco_clustering.loading.budget import Budget
from coco_clustering.loading.finding import Source
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.problems.selection import listed, select
from coco_clustering.problems.specs import Classes, Key, ProblemSpec, SuiteSpec
from coco_clustering.wording import joined


@dataclass(frozen=True, eq=False)
class Comparison:
    loaded: tuple[SolverTrials, ...]  # each with all its trials, whatever is selected
    suite: SuiteSpec  # whose baselines and virtual best apply, where its problems are these
    left_out: tuple[str, ...] = ()  # a line on each thing that could not be read
    doubtful: tuple[frozenset[Source], ...] = ()  # folders that may be one solver, and are apart
    keys: tuple[Key, ...] | None = None  # the selected problems
    targets: gaps.Targets = gaps.STANDARD
    cut: Budget | None = None  # after which the logs are ignored
    # Only across suites: for each dataset's long name, its suite and its own name.
    origins: Mapping[str, tuple[str, str]] = field(default_factory=dict)

    @cached_property
    def selected(self) -> list[ProblemSpec]:
        """The problems that any solver ran. A later folder may know a proof that another lacks."""
        every = [spec for solver in self.loaded for spec in solver.specs.values()]
        specs = {spec.key: spec for spec in sorted(every, key=lambda s: s.least_sum.lower_bound)}
        if self.keys is None:
            return sorted(specs.values(), key=self._position)
        return [specs[key] for key in self.keys if key in specs]

    def _position(self, spec: ProblemSpec) -> tuple[str, int, Key]:
        suite, _ = self.origins.get(spec.dataset.name, ("", ""))
        return suite, spec.dataset.function, spec.key

    @property
    def objectives(self) -> list[str]:
        """In words, such as "sum of squared distances"."""
        return list(dict.fromkeys(spec.dataset.criterion.words for spec in self.problems))

    @property
    def suite_names(self) -> list[str]:
        if not self.origins:
            return [self.loaded[0].sources[0].suite.name]
        return list(dict.fromkeys(self.origins[spec.dataset.name][0] for spec in self.problems))

    @property
    def shared_problems(self) -> dict[tuple[str, ...], int]:
        """How many problems some suites have in common, as clustering and clustering-rotated do."""
        suites_by_problem = defaultdict(list)
        for spec in self.problems if self.origins else ():
            suite, _ = self.origins[spec.dataset.name]
            problem = spec.dataset.sha256, spec.k, spec.dataset.criterion.summed
            suites_by_problem[problem].append(suite)
        return Counter(tuple(suites) for suites in suites_by_problem.values() if len(suites) > 1)

    @property
    def doubts(self) -> list[str]:
        """On each set of solvers that may be one: that they are apart, and how to join them."""
        found = []
        for sources in self.doubtful:
            apart = [solver for solver in self.loaded if sources & set(solver.sources)]
            if len(apart) > 1:
                label = apart[0].sources[0].manifest.name or apart[0].name
                options = [word for s in apart for word in ("--label", f"{s.name}={label}")]
                found.append(
                    f"{joined([solver.name for solver in apart], 8)} are shown apart, because "
                    "nothing shows that they are one solver. If they are, join them with "
                    f"{shlex.join(options)} or with relabel()."
                )
        return found

    @cached_property
    def problems(self) -> list[ProblemSpec]:
        """Those that every solver ran."""
        common = [spec for spec in self.selected if all(spec.key in s.specs for s in self.loaded)]
        if not common:
            covered = "; ".join(f"{s.name}: {listed(s.specs.values())}" for s in self.loaded)
            advice = " ".join(self.doubts) or (
                "If they are batches of one solver, give them all one label, with --label OLD=NEW "
                "or relabel()."
            )
            raise InputError(f"The solvers have no problem in common ({covered}). {advice}")
        return common

    @cached_property
    def solvers(self) -> list[SolverTrials]:
        """Each with its trials on the common problems, up to the cut."""
        reduced = [solver.reduced(self.problems, self.cut) for solver in self.loaded]
        if not any(solver.runs for solver in reduced):
            raise InputError("No trial is complete. The tracebacks are in each folder's failed/.")
        return reduced

    @cached_property
    def joined(self) -> list[SolverTrials]:
        """For the measures at the common budget: with a repeater's trials joined into runs."""
        return [solver.joined(self.budget) for solver in self.solvers]

    @cached_property
    def joined_to_the_end(self) -> list[SolverTrials]:
        """The same for the measures at each solver's own budget."""
        return [solver.joined(self.cut or Budget()) for solver in self.solvers]

    @cached_property
    def longest(self) -> float:
        """Of all trials, per dimension."""
        return max(run.evaluations / run.spec.dimension for s in self.solvers for run in s.all_runs)

    @cached_property
    def budget(self) -> Budget:
        """The common budget, at which the solvers are compared: the cut, or else their smallest.

        A solver that is ranked apart, or not at all, does not shorten it for the others. But if all
        of the user's solvers are set aside, the baselines do not set it alone.
        """
        if self.cut is not None:
            return self.cut.simplified(self.problems)
        ranked = [solver for solver in self.solvers if not solver.is_set_aside]
        competing = [solver for solver in ranked if solver.black_box] or ranked or self.solvers
        if all(solver.baseline for solver in ranked):
            competing = [*competing, *(solver for solver in self.solvers if solver.is_set_aside)]
        smallest = Budget.smallest(solver.budget for solver in competing)
        if not smallest.is_limited:  # every observed trial reached the final target
            return Budget(self.longest, is_rough=True)
        return smallest.simplified(self.problems)

    def budget_on(self, spec: ProblemSpec) -> int:
        return max(1, int(self.budget.on(spec)))

    @cached_property
    def horizon(self) -> float:
        """The least of the problems' horizons, for the data frames. No measure uses it."""
        return min(map(self.budget.horizon, self.problems))

    def whole_budget(self, name: str, spec: ProblemSpec) -> float:
        """What one solver's trials could use on a problem: its own budget, or less after a cut.

        Across suites it may have had several budgets, so its trials' records are asked first.
        """
        solver = next(solver for solver in self.solvers if solver.name == name)
        recorded = [r.budget for r in solver.records if r.key == spec.key and r.budget is not None]
        allowed = min(
            max(recorded, default=solver.budget.on(spec)), (self.cut or Budget()).on(spec)
        )
        # A repeater cannot stop a trial that passes its budget.
        return max([allowed, *(run.evaluations for run in solver.runs_on(spec))])

    def classes_of(self, spec: ProblemSpec) -> list[Classes]:
        """Each version of the dataset's known classes that a result folder holds."""
        suites = (source.suite for solver in self.loaded for source in solver.sources)
        datasets = (d for suite in suites for d in suite.datasets if d.name == spec.dataset.name)
        same_points = (d for d in datasets if d.sha256 == spec.dataset.sha256)
        return list(dict.fromkeys(d.classes for d in same_points if d.classes is not None))

    def falls_short(self, solver: SolverTrials) -> bool:
        """Whether its own budget is well below the common one, on any problem."""
        return solver.budget.falls_short_of(self.budget, self.problems)

    def can_be_tested(self, solver: SolverTrials) -> bool:
        """Whether it can be compared fairly with others at the common budget."""
        return not solver.is_set_aside and not self.falls_short(solver)

    @property
    def by_dataset(self) -> list[list[ProblemSpec]]:
        order = dict.fromkeys(spec.dataset.name for spec in self.problems)
        return [[spec for spec in self.problems if spec.dataset.name == name] for name in order]

    def solver(self, name: str) -> SolverTrials:
        """By its name or, if no other has that, by its name as a baseline or as recorded."""
        exact = [solver for solver in self.loaded if name in (solver.name, solver.label)]
        found = exact or [solver for solver in self.loaded if solver.baseline == name]
        found = found or [s for s in self.loaded if s.sources[0].manifest.name == name]
        if len(found) != 1:
            raise unknown("solver", name, [solver.name for solver in self.loaded])
        return found[0]

    @property
    def known_names(self) -> set[str]:
        return {n for s in self.loaded for n in (s.name, s.sources[0].manifest.name) if n}

    def select(
        self,
        solvers: Names | None = None,
        datasets: Names | None = None,
        k: Numbers | None = None,
        budget_multiplier: float | None = None,
        targets: gaps.GivenTargets | None = None,
        max_evaluations: float | None = None,
    ) -> "Comparison":
        part = self
        if solvers is not None:
            chosen = dict.fromkeys(map(self.solver, names(solvers, self.known_names)))
            if not chosen:
                raise InputError("No solver is selected. Name at least one.")
            part = replace(part, loaded=tuple(chosen))
        if datasets is not None or k is not None:
            problems = select(part.selected, part._long_names(datasets), k)
            part = replace(part, keys=tuple(spec.key for spec in problems))
        if budget_multiplier is not None and max_evaluations is not None:
            raise InputError("Give the budget as a multiplier or as max evaluations, not both.")
        if budget_multiplier is not None:
            part = part._cut_at(Budget(positive(budget_multiplier, "The budget multiplier")))
        if max_evaluations is not None:
            total = whole_number(max_evaluations, "The budget (max evaluations)")
            part = part._cut_at(Budget(total=total))
        return part if targets is None else replace(part, targets=gaps.checked(targets))

    def _cut_at(self, cut: Budget) -> "Comparison":
        return replace(self, cut=Budget.smallest([cut, self.cut or cut]))

    def _long_names(self, datasets: Names | None) -> Names | None:
        """Across suites, "iris" means that dataset in every suite that has it."""
        if datasets is None or not self.origins:
            return datasets
        present = dict.fromkeys(spec.dataset.name for spec in self.selected)
        found = []
        for name in names(datasets, present):
            found += [long for long in present if self.origins[long][1] == name] or [name]
        return found

    def relabel(self, labels: Mapping[str, str]) -> "Comparison":
        if not isinstance(labels, Mapping):
            raise InputError(
                f"Give the labels as a dict from old names to new ones, not {labels!r}. "
                f'For example: {{"{self.loaded[0].name}": "My solver"}}.'
            )
        if not labels:
            return self
        new = {self.solver(old): str(label).strip() for old, label in labels.items()}
        for label in new.values():
            if not label or not label.isprintable():
                raise InputError(f"The label {label!r} must be printable text on one line.")
        groups = defaultdict(list)
        for solver in self.loaded:
            groups[new.get(solver, solver.name)].append(solver)
        relabelled = []
        for label, group in groups.items():
            sources = [source for solver in group for source in solver.sources]
            one = group[0] if len(group) == 1 else SolverTrials.of(label, sources)
            is_relabelled = any(solver in new or solver.is_relabelled for solver in group)
            relabelled.append(replace(one, name=label, is_relabelled=is_relabelled))
        return replace(self, loaded=tuple(relabelled))
