"""The findings that open a report: how one solver did against every rival."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from coco_clustering.analysis.fixed_budget import median_gap
from coco_clustering.analysis.significance import LEVEL
from coco_clustering.analysis.study import Study
from coco_clustering.analysis.subject import Subject, subject_of
from coco_clustering.loading.solver_trials import SolverTrials, are_of_both_kinds
from coco_clustering.problems.specs import FINAL_TARGET
from coco_clustering.wording import counted, in_words, joined, number, ordinal

Names = Mapping[str, str]  # what to call each solver

_MOST_NAMES = 6  # in a list; a longer one ends with "and 7 others"


@dataclass(frozen=True)
class Finding:
    heading: str  # the opening has none
    text: str

    def __str__(self) -> str:
        return f"{self.heading}. {self.text}" if self.heading else self.text


@dataclass(frozen=True)
class _Question:
    """The columns of `head_to_head` that answer it, and the words for the answer."""

    p: str
    measure: str
    even: float  # the measure between equal solvers
    worse: str
    better: str
    tests: str


_SPEED = _Question(
    p="p_speed",
    measure="area_difference",
    even=0,
    worse="is significantly behind",
    better="is significantly ahead of",
    tests="Welch's t-test",
)
_QUALITY = _Question(
    p="p_quality",
    measure="win_rate",
    even=0.5,
    worse="ends significantly worse than",
    better="ends significantly better than",
    tests="stratified rank-sum test",
)
_SAME = "does not differ significantly from"


def verdict(
    study: Study, names: Names, reference: str | None = None, whose: str = "your"
) -> list[Finding]:
    """`reference` is the solver that the user named, if any. In an article, `whose` is "our"."""
    subject = subject_of(study, reference)
    if subject is None:
        return _on_those_set_aside(study, names)
    writer = _Writer(study, subject, names)
    findings = [Finding("", writer.opening(whose))]
    if subject.rivals:
        findings.append(Finding("Speed", f"{writer.place()} {writer.answer(_SPEED)}"))
        findings.append(Finding("Final quality", writer.answer(_QUALITY)))
    else:
        findings.append(Finding("Speed", writer.alone()))
    if left_out := writer.other_kind():
        findings.append(Finding("Left out", left_out))
    return _on_those_set_aside(study, names) + findings


def _on_those_set_aside(study: Study, names: Names) -> list[Finding]:
    solvers, findings = study.comparison.solvers, []
    if failed := [names[solver.name] for solver in solvers if solver.failures]:
        verbs = "has failed trials, so it is" if len(failed) == 1 else "have failed trials, and are"
        findings.append(Finding("Failed trials", f"{joined(failed)} {verbs} not ranked or tested."))
    if astray := [names[solver.name] for solver in solvers if solver.astray_on]:
        verb = "is" if len(astray) == 1 else "are"
        text = (
            f"{joined(astray)} ended near the origin, short of the data, as after a search of "
            f"bbob's [-5, 5], and {verb} not ranked or tested."
        )
        findings.append(Finding("Wrong region", text))
    return findings


class _Writer:
    """Writes each finding about one subject."""

    def __init__(self, study: Study, subject: Subject, names: Names) -> None:
        self._study, self._subject, self._names = study, subject, names
        self._comparison, self._solver = study.comparison, subject.solver
        self._budget = f"{study.comparison.budget} evaluations"
        self._standings = study.contests[subject.solver.black_box].standings
        # The kind of solver is named only if the report has both kinds.
        self._kind = ""
        if are_of_both_kinds(study.comparison.solvers):
            is_black_box = subject.solver.black_box
            self._kind = " black-box solvers" if is_black_box else " solvers that read the data"

    def opening(self, whose: str) -> str:
        comparison, solver = self._comparison, self._solver
        name = self._names[solver.name]
        if self._subject.best_of > 1 and solver.baseline is None:
            name += f", which has the best area of {whose} {self._subject.best_of}{self._kind},"
        target = comparison.targets[-1]
        verb = "solves" if target == FINAL_TARGET else f"reaches a gap of {number(target)} on"
        solved = self._study.ranking.set_index("solver")["solved_by_horizon"][solver.name]
        of_medians = (
            " (the median of the problems' medians)" if len(comparison.problems) > 1 else ""
        )
        gap = median_gap(comparison, solver)
        # Smaller gaps count as equal. Their digits only show where the trials were stopped.
        gap_text = f"at most {number(FINAL_TARGET)}" if gap <= FINAL_TARGET else number(gap, 2)
        sentences = [
            f"Within {self._budget}, {name} {verb} {solved} of "
            f"{counted(len(comparison.problems), 'problem')}.",
            f"Its median gap is {gap_text}{of_medians}.",
        ]
        return " ".join(sentences + self._on_the_budget())

    def _on_the_budget(self) -> list[str]:
        """Where the common budget is not one that the user chose, why it is what it is."""
        comparison, sentences = self._comparison, []

        def setting_it(condition: Callable[[SolverTrials], bool]) -> str:
            found = []
            for solver in comparison.solvers:
                sets_it = solver.budget.simplified(comparison.problems) == comparison.budget
                if sets_it and comparison.cut is None and condition(solver):
                    found.append(self._names[solver.name])
            return joined(found)

        if who := setting_it(
            lambda solver: not solver.is_lowered and solver.budget != solver.limit
        ):
            sentences.append(
                f"That budget is the longest trial of {who}, whose trials show no common limit."
            )
        if who := setting_it(lambda solver: solver.is_lowered):
            sentences.append(
                f"That budget is less than {who} was given, because its repeater made too few "
                "different trials for three runs of the whole budget on every problem."
            )
        return sentences

    def alone(self) -> str:
        of_its_kind = " of its kind" if self._kind else ""
        return (
            f"Its area is {self._standings[self._solver.name].area:.3f}. "
            f"There is no other solver{of_its_kind} to test it against."
        )

    def other_kind(self) -> str:
        """The solvers that the findings leave out, since only one of the two reads the data."""
        others = list(self._study.contests[not self._solver.black_box].standings)
        if not others:
            return ""
        who = joined([self._names[name] for name in others], _MOST_NAMES)
        own = self._names[self._solver.name]
        readers = f"{own} reads"
        if self._solver.black_box:
            readers = "it reads" if len(others) == 1 else "they read"
        sentences = [
            f"These findings over all problems leave out {who}, because {readers} the data."
        ]
        frame = self._study.head_to_head
        against = frame[frame["rival"] == self._solver.name].set_index("solver")
        for name in others[:_MOST_NAMES]:
            wins, ties, losses = (against[column][name] for column in ("wins", "ties", "losses"))
            if wins + ties + losses:
                sentences.append(
                    f"{self._names[name]} ends significantly better than {own} on {wins} of "
                    f"{counted(len(self._comparison.problems), 'problem')}, and worse on "
                    f"{losses or 'none'} (rank-sum or sign tests, problem by problem)."
                )
        return " ".join(sentences)

    def place(self) -> str:
        """Such as "By area it is third of nine." """
        standings = self._standings.values()
        if not any(standing.area for standing in standings):
            return f"It reaches no target, and nor do the other{self._kind or ' solvers'}."
        rank = self._standings[self._solver.name].rank
        assert rank is not None
        tied = "tied for " if sum(standing.rank == rank for standing in standings) > 1 else ""
        return f"By area it is {tied}{ordinal(rank)} of {in_words(len(standings))}{self._kind}."

    def answer(self, question: _Question) -> str:
        """Every rival, by what the test found. Those that beat the subject come first."""
        frame = self._study.head_to_head
        against = frame[frame["solver"] == self._solver.name].set_index("rival")
        tested: dict[str, list[str]] = {question.worse: [], question.better: [], _SAME: []}
        untested = defaultdict(list)  # by the reason
        # The user's own solvers come before the baselines, so that a shortened list keeps them.
        for rival in sorted(self._subject.rivals, key=lambda rival: rival.baseline is not None):
            p, measure = against[question.p][rival.name], against[question.measure][rival.name]
            name = self._names[rival.name]
            if math.isnan(p):
                untested[self._obstacle(rival, question)].append(name)
            elif p >= LEVEL:
                tested[_SAME].append(name)
            else:
                tested[question.better if measure > question.even else question.worse].append(name)
        sentences = []
        clauses = [f"{verb} {joined(who, _MOST_NAMES)}" for verb, who in tested.items() if who]
        if clauses:
            if len(clauses) > 1:
                clauses[-1] = f"and {clauses[-1]}"
            plural = "s" if sum(map(len, tested.values())) > 1 else ""
            sentences.append(f"It {', '.join(clauses)} ({question.tests}{plural}).")
        for reason, names in untested.items():
            rivals = joined(names, _MOST_NAMES)
            sentences.append(f"It is not tested against {rivals}, because {reason}.")
        return " ".join(sentences)

    def _obstacle(self, rival: SolverTrials, question: _Question) -> str:
        """Why there is no test against this rival."""
        pair = self._solver, rival
        for short in filter(self._comparison.falls_short, pair):
            if short.is_lowered:
                return (
                    f"the trials of {self._names[short.name]} make too few runs of {self._budget}"
                )
            return f"{self._names[short.name]} had less than {self._budget}"
        if all(s.is_deterministic_on(spec) for s in pair for spec in self._comparison.problems):
            return "both are deterministic"
        varying = "areas" if question is _SPEED else "final values"
        return f"a test takes more trials whose {varying} vary"
