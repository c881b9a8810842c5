"""What else a reader of the ranking should know, and the sentence on the paper's tables."""

import math
from itertools import groupby

from coco_clustering import defaults
from coco_clustering.analysis import paper
from coco_clustering.analysis.ranking import Contest
from coco_clustering.analysis.study import Study
from coco_clustering.loading.budget import Budget
from coco_clustering.reporting import set_up
from coco_clustering.reporting.verdict import Names
from coco_clustering.wording import joined


def remarks(study: Study, names: Names) -> list[str]:
    ranking, comparison = study.ranking, study.comparison
    ranked = ranking[ranking["rank"].notna()]
    lines = []
    if study.at_other_budgets:
        lines.append(_at_other_budgets(study, names))
    black_box = ranked[ranked["black_box"]]
    most = black_box["solved"].max()
    if most > black_box["solved_by_horizon"].max():
        best = black_box[black_box["solved"] == most]
        who = [f"{names[s]} ({b})" for s, b in zip(best["solver"], best["budget"], strict=True)]
        when = "With their whole budgets" if comparison.cut is None else "Up to the cut"
        lines.append(
            f"{when}, the most problems, {most} of {len(comparison.problems)}, "
            f"are solved by {joined(who)}."
        )
    if apart := [names[solver] for solver in ranked.loc[~ranked["black_box"], "solver"]]:
        lines.append(f"Ranked apart for reading the data: {joined(apart)}.")
    for solver in comparison.solvers:
        if set_up.is_made_for_clustering(solver):
            lines.append(f"{names[solver.name]}: {set_up.what_it_is(comparison, solver)}")
    return lines


def _at_other_budgets(study: Study, names: Names) -> str:
    contests, solvers = study.at_other_budgets, len(study.contests[True].standings)

    def clause(budget: Budget) -> tuple[str, bool]:
        """Totals and multiples of n get separate clauses, where they cannot be confused."""
        return _leaders(contests[budget], names, solvers), math.isinf(budget.multiplier)

    parts = []
    for (text, _), budgets in groupby(contests, clause):
        parts.append(f"at {joined(list(map(str, budgets)))} evaluations, {text}")
    return f"By area at other budgets: {'; '.join(parts)}."


def _leaders(contest: Contest, names: Names, solvers: int) -> str:
    """`solvers` is the number that compete at the common budget."""
    standings = contest.standings
    first = [names[name] for name, standing in standings.items() if standing.rank == 1]
    best = next(iter(standings.values()))
    if len(standings) == 1:
        return f"only {first[0]} ran so long"
    if best.area == 0:
        return "none has reached a target"
    text = f"{joined(first, 3)} tie" if len(first) > 1 else f"{first[0]} is ahead"
    if not best.tested:
        text = f"{joined(first, 3)} {'are' if len(first) > 1 else 'is'} ahead (not tested)"
    if len(standings) < solvers:
        text += f" among the {len(standings)} that ran so long"
    return text


def on_the_paper(study: Study) -> str:
    judged, trials = study.paper["f_agrees"].dropna(), study.paper["trials"]
    ours = " to ".join(map(str, sorted({trials.min(), trials.max()})))
    sizes = f"We ran {ours} trial(s) on each problem, and the paper {defaults.PAPER_TRIALS}."
    if not len(judged):
        return f"{sizes} A single trial says nothing about a mean, so none is compared."
    return (
        f"{sum(judged)} of {len(judged)} mean values of f agree with the paper's, by t-tests at "
        f"the level {paper.LEVEL}. {sizes}"
    )
