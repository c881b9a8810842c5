"""The findings that open a report: how one solver did, by each of three measures."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

from coco_clustering.analysis import friedman
from coco_clustering.analysis.significance import LEAST_OBSERVATIONS, LEVEL, trials_needed
from coco_clustering.analysis.study import Study
from coco_clustering.analysis.subject import Subject, subject_of
from coco_clustering.loading.solver_trials import SolverTrials, are_of_both_kinds
from coco_clustering.wording import counted, in_words, joined, ordinal, p_value

Names = Mapping[str, str]  # what to call each solver

_SPEED, _EACH, _ACROSS = "Speed of progress", "Problem by problem", "Across the problems"
_RELATIONS = {
    1: "is significantly ahead of",
    0: "does not differ significantly from",
    -1: "is significantly behind",
}


@dataclass(frozen=True)
class Finding:
    heading: str
    text: str
    rival: SolverTrials | None = None
    lead: int = 0  # over the rival: 1 if the tests favour the subject, -1 if they favour the rival


def verdict(study: Study, names: Names, reference: str | None = None) -> list[Finding]:
    """`reference` is the solver that the user named, if any."""
    subject = subject_of(study, reference)
    if subject is None:
        text = "No solver is ranked or tested, because each has failed trials."
        return [Finding("Failed trials", text)]
    findings = []
    if failed := [names[solver.name] for solver in study.comparison.solvers if solver.failures]:
        verbs = "has failed trials, so it is" if len(failed) == 1 else "have failed trials, and are"
        findings.append(Finding("Failed trials", f"{joined(failed)} {verbs} not ranked or tested."))
    writer = _Writer(study, subject, names)
    if not subject.others:
        return [*findings, writer.alone()]
    by_area, later = writer.by_area(), [writer.by_problem()]
    if len(study.comparison.problems) > 1:
        later.append(writer.by_mean_rank())
    findings.append(by_area)
    for finding in later:
        if finding.rival is by_area.rival and finding.lead * by_area.lead < 0:
            finding = replace(
                finding, text=f"{finding.text} So this measure and the area disagree."
            )
        findings.append(finding)
    return findings


class _Writer:
    """Writes each finding about one subject."""

    def __init__(self, study: Study, subject: Subject, names: Names) -> None:
        self._study, self._subject, self._names = study, subject, names
        self._comparison, self._solver = study.comparison, subject.solver
        self._name = names[subject.solver.name]
        self._budget = f"{study.comparison.budget} evaluations"
        # The kind of solver is named only if the report has both kinds.
        self._kind = ""
        if are_of_both_kinds(study.comparison.solvers):
            is_black_box = subject.solver.black_box
            self._kind = " black-box solvers" if is_black_box else " solvers that read the data"

    def alone(self) -> Finding:
        row = self._study.ranking.set_index("solver").loc[self._solver.name].to_dict()
        solved = f"{row['solved_by_horizon']} of {counted(row['problems'], 'problem')}"
        of_its_kind = " of its kind" if self._kind else ""
        text = (
            f"{self._name} solves {solved} within {self._budget}, and its area is "
            f"{row['area']:.3f}. There is no other solver{of_its_kind} to test it against."
        )
        return Finding(_SPEED, text)

    def by_area(self) -> Finding:
        contest = self._study.contests[self._solver.black_box]
        standings, rival = contest.standings, self._subject.rival_among(self._subject.others)
        assert rival is not None
        if not any(standing.area for standing in standings.values()):
            kind = f" Nor do the other{self._kind or ' solvers'}."
            return Finding(_SPEED, f"{self._name} reaches no target within {self._budget}.{kind}")
        own, theirs = standings[self._solver.name], standings[rival.name]
        assert own.rank is not None
        is_shared = sum(standing.rank == own.rank for standing in standings.values()) > 1
        place = self._place(own.rank, is_shared, len(standings))
        opening = f"By area within {self._budget}, {self._introduced()} is {place}."
        areas = f"{own.area:.3f} against {theirs.area:.3f}"
        p = contest.p(self._solver.name, rival.name)
        against = self._names[rival.name]
        if math.isnan(p):
            too_few = f"a test takes {LEAST_OBSERVATIONS} trials on each problem, whose areas vary"
            reason = self._obstacle(rival) or too_few
            text = f"{opening} It is not tested against {against} ({areas}), because {reason}."
            return Finding(_SPEED, text)
        lead = _sign(own.area - theirs.area) if p < LEVEL else 0
        test = f"Welch's t-test, {p_value(p)}"
        text = f"{opening} It {_RELATIONS[lead]} {against} ({areas}; {test})."
        return Finding(_SPEED, text, rival, lead)

    def by_problem(self) -> Finding:
        """The rival is the one that does best against the subject."""
        totals, others = self._study.pairwise_totals, self._subject.others
        own = totals[totals["solver"] == self._solver.name]
        counts = dict(
            zip(own["rival"], own[["wins", "ties", "losses"]].values.tolist(), strict=True)
        )
        leads = dict(zip(own["rival"], own["wins"] - own["losses"], strict=True))
        tested = [solver for solver in others if any(counts[solver.name])]
        tested.sort(key=lambda solver: leads[solver.name])
        rival = self._subject.rival_among(tested)
        if rival is None:
            return self._too_few_for_tests()
        wins, ties, losses = counts[rival.name]
        problems, against = counted(wins + ties + losses, "problem"), self._names[rival.name]
        if wins or losses:
            more, fewer = ("better", "worse") if wins >= losses else ("worse", "better")
            outcome = (
                f"is significantly {more} than {against} on {max(wins, losses)} of {problems}, "
                f"and {fewer} on {min(wins, losses) or 'none'}"
            )
        else:
            where = {1: "the one problem tested", 2: "either problem"}.get(
                ties, f"any of {problems}"
            )
            outcome = f"does not differ significantly from {against} on {where}"
        text = f"After {self._budget}, {self._name} {outcome} ({self._tests_against(rival)})."
        if untested := [self._names[solver.name] for solver in others if solver not in tested]:
            text += f" It could not be tested against {joined(untested, 3)}."
        if self._subject.is_chosen:
            text += (
                f" These tests do not allow for {self._name} being picked as the best of "
                f"{len(self._subject.candidates)}, so they flatter it."
            )
        return Finding(_EACH, text, rival, _sign(wins - losses))

    def _too_few_for_tests(self) -> Finding:
        rival, problems = self._subject.rival_among(self._subject.others), self._comparison.problems
        assert rival is not None
        needed = trials_needed([self._solver, rival], problems)
        too_few = f"on {counted(len(problems), 'problem')} a test takes {needed} trials of each"
        reason = self._obstacle(rival) or too_few
        text = f"{self._name} is not tested against {self._names[rival.name]}, because {reason}."
        return Finding(_EACH, text)

    def by_mean_rank(self) -> Finding:
        frame = self._study.friedman
        group = frame[frame["mean_rank"].notna() & (frame["black_box"] == self._solver.black_box)]
        ranks = dict(zip(group["solver"], group["mean_rank"], strict=True))
        if self._solver.name not in ranks:
            return Finding(
                _ACROSS, f"{self._name} is not ranked, because it had less than {self._budget}."
            )
        ranked = [solver for solver in self._subject.others if solver.name in ranks]
        rival = self._subject.rival_among(sorted(ranked, key=lambda solver: ranks[solver.name]))
        if rival is None:
            return Finding(_ACROSS, f"{self._name} has no rival that had {self._budget}.")
        own, theirs = ranks[self._solver.name], ranks[rival.name]
        position = 1 + sum(rank < own for rank in ranks.values())
        place = self._place(position, list(ranks.values()).count(own) > 1, len(ranks))
        opening = f"By the mean rank of its median gap, {self._name} is {place}."
        against, values = self._names[rival.name], f"{own:.2f} against {theirs:.2f}"
        test, p, critical = group[["test", "p", "critical_difference"]].iloc[0]
        if test == friedman.NOT_TESTED:
            reason = "too few problems tell the solvers apart"
            text = f"{opening} It is not tested against {against} ({values}), because {reason}."
            return Finding(_ACROSS, text)
        is_significant, evidence = p < LEVEL, f"{test}, {p_value(p)}"
        if test == friedman.FRIEDMAN and is_significant:
            # Friedman's p is about all the solvers. It is Nemenyi's test that judges a pair.
            is_significant = abs(own - theirs) >= critical
            evidence = f"Nemenyi's critical difference is {critical:.2f}"
        lead = _sign(theirs - own) if is_significant else 0
        text = f"{opening} It {_RELATIONS[lead]} {against} ({values}; {evidence})."
        return Finding(_ACROSS, text, rival, lead)

    def _introduced(self) -> str:
        is_the_users = self._solver.baseline is None
        if self._subject.is_chosen and is_the_users:
            return f"{self._name}, the best of your {len(self._subject.candidates)},"
        return self._name

    def _place(self, rank: int, is_shared: bool, among: int) -> str:
        """Such as "third of nine"."""
        tied = "tied for " if is_shared else ""
        return f"{tied}{ordinal(rank)} of {in_words(among)}{self._kind}"

    def _obstacle(self, rival: SolverTrials) -> str | None:
        """Why no number of trials would allow a test against this rival, if that is so."""
        pair = self._solver, rival
        if short := [self._names[s.name] for s in pair if self._comparison.falls_short(s)]:
            return f"{joined(short)} had less than {self._budget}"
        if all(s.is_deterministic_on(spec) for s in pair for spec in self._comparison.problems):
            return "both are deterministic"
        return None

    def _tests_against(self, rival: SolverTrials) -> str:
        tests = set()
        for spec in self._comparison.problems:
            is_constant = self._solver.is_deterministic_on(spec) or rival.is_deterministic_on(spec)
            tests.add("sign" if is_constant else "rank-sum")
        return f"{joined(sorted(tests))} tests"


def _sign(difference: float) -> int:
    return int(difference > 0) - int(difference < 0)
