"""The sentences that open a report: one for each measure, and some remarks on the ranking."""

from collections.abc import Mapping
from itertools import groupby

import pandas as pd

from coco_clustering import defaults
from coco_clustering.analysis import friedman, paper, significance
from coco_clustering.analysis.study import Study
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.wording import counted, joined, p_value, per_dimension

Names = Mapping[str, str]  # what to call each solver


def verdict(study: Study, names: Names) -> list[str]:
    """At most three sentences: by area, problem by problem, and by mean rank."""
    ranked = _main_ranking(study)
    if ranked.empty:
        return ["No solver is ranked or tested, because each has failed trials."]
    sentences = [_by_area(study, ranked, names)]
    if len(ranked) == 1:
        return sentences
    has_leader = ranked["area"].iloc[0] > 0
    leaders = list(ranked.loc[ranked["rank"] == 1, "solver"])
    others = [_by_problem(study, ranked, names)]
    if len(study.comparison.problems) > 1:
        others.append(_by_mean_rank(study, names))
    for text, favoured in others:
        if has_leader and favoured and not set(favoured) & set(leaders):
            sentences.append(f"Another measure disagrees with the area: {text}")
        else:
            sentences.append(text[0].upper() + text[1:])
    return sentences


def _main_ranking(study: Study) -> pd.DataFrame:
    return friedman.main_group(study.ranking[study.ranking["rank"].notna()])


def _by_area(study: Study, ranked: pd.DataFrame, names: Names) -> str:
    within = f"within {per_dimension(study.comparison.horizon)} evaluations"
    first = ranked.iloc[0]
    name = names[first["solver"]]
    if len(ranked) == 1:
        solved = f"{first['solved_by_horizon']} of {counted(first['problems'], 'problem')}"
        return (
            f"{name} solves {solved} {within}, and its area, which measures how fast it makes "
            f"progress, is {first['area']:.3f}."
        )
    among = ""
    if len(ranked) < study.ranking["rank"].count():
        among = " black-box" if first["black_box"] else " data-reading"
    if first["area"] == 0:
        return f"No{among} solver reaches any target {within}, so none is ahead by area."
    opening = f"By area, which measures how fast a{among} solver makes progress {within},"
    second = ranked.iloc[1]
    leaders = [names[solver] for solver in ranked.loc[ranked["rank"] == 1, "solver"]]
    if first["tied"]:
        return f"{opening} {joined(leaders)} are tied: Welch's t-test cannot tell them apart."
    standing = f"{name} is ahead of {names[second['solver']]}, "
    standing += f"with {first['area']:.3f} against {second['area']:.3f}"
    if first["tested"]:
        test = f"Welch's t-test, {p_value(second['p_behind_first'])}"
        return f"{opening} {standing}, and significantly so ({test})."
    if len(leaders) > 1:
        standing = f"{joined(leaders)} are equal, with {first['area']:.3f}"
    reason = _obstacle(study, first["solver"], second["solver"])
    if reason is None:
        least = significance.LEAST_OBSERVATIONS
        reason = f"that takes {least} independent trials on each problem, whose areas vary"
    return f"{opening} {standing}; this is not tested, because {reason}."


def _obstacle(study: Study, *pair: str) -> str | None:
    """Why no number of trials would allow a test between these two solvers, if that is so."""
    comparison, solvers = study.comparison, _solvers(study, *pair)
    if any(map(comparison.falls_short, solvers)):
        return f"not both had {comparison.budget} evaluations"
    if all(s.is_deterministic_on(spec) for s in solvers for spec in comparison.problems):
        return "both are deterministic"
    return None


def _solvers(study: Study, *names: str) -> list[SolverTrials]:
    return [solver for solver in study.comparison.solvers if solver.name in names]


def _by_problem(study: Study, ranked: pd.DataFrame, names: Names) -> tuple[str, list[str]]:
    """The first by area against the rival that does best against it, and who comes off better."""
    first, second = ranked["solver"].iloc[:2]
    totals = study.pairwise_totals
    own = totals[totals["solver"] == first].set_index("rival").reindex(ranked["solver"].iloc[1:])
    is_tested = own["wins"] + own["ties"] + own["losses"] > 0
    untested, own = [names[solver] for solver in own.index[~is_tested]], own[is_tested]
    if own.empty:
        reason = _obstacle(study, first, second)
        if reason is None:
            problems = study.comparison.problems
            needed = significance.trials_needed(_solvers(study, first, second), problems)
            reason = (
                f"there are too few trials: on {counted(len(problems), 'problem')} a test takes "
                f"{needed} trials each"
            )
        return f"problem by problem they are not tested, because {reason}.", []
    rival = str((own["wins"] - own["losses"]).idxmin())
    wins, ties, losses = (int(own[column][rival]) for column in ("wins", "ties", "losses"))
    tested, against = counted(wins + ties + losses, "problem"), names[rival]
    if len(own) > 1:
        rival_kind = "tested rival" if untested else "rival"
        against = f"its strongest {rival_kind}, {against},"
    outcome = f"is significantly better than {against} on {wins} and worse on {losses} of {tested}"
    if not wins and not losses:
        outcome = f"does not differ significantly from {against} on any of {tested}"
    text = (
        f"problem by problem, after {study.comparison.budget} evaluations, {names[first]} "
        f"{outcome} ({_tests_between(study, first, rival)})"
    )
    if untested:
        text += f"; it could not be tested against {joined(untested, 3)}"
    return f"{text}.", [rival] if losses > wins else []


def _tests_between(study: Study, *pair: str) -> str:
    solvers, tests = _solvers(study, *pair), set()
    for spec in study.comparison.problems:
        is_constant = any(solver.is_deterministic_on(spec) for solver in solvers)
        tests.add("sign" if is_constant else "rank-sum")
    return f"{joined(sorted(tests))} tests"


def _by_mean_rank(study: Study, names: Names) -> tuple[str, list[str]]:
    """The sentence, and the solvers of the best mean rank."""
    group = study.mean_ranks
    opening = "across the problems, by the mean rank of the median gap,"
    if len(group) < 2:
        reason = f"fewer than two solvers had {study.comparison.budget} evaluations"
        return f"{opening} nothing is compared, because {reason}.", []
    first, second = group.iloc[0], group.iloc[1]
    best = list(group.loc[group["mean_rank"] == first["mean_rank"], "solver"])
    if len(best) > 1:
        standing = f"{joined([names[s] for s in best])} are equal, with {first['mean_rank']:.2f}"
    else:
        standing = f"{names[first['solver']]} is ahead of {names[second['solver']]}, "
        standing += f"with {first['mean_rank']:.2f} against {second['mean_rank']:.2f}"
    if first["test"] == friedman.NOT_TESTED:
        reason = "too few problems tell the solvers apart"
        return f"{opening} {standing}; this is not tested, because {reason}.", best
    test = f"{first['test']}, {p_value(first['p'])}"
    if first["test"] == friedman.FRIEDMAN and first["p"] < significance.LEVEL:
        # Friedman's p is about all the solvers. It is Nemenyi's test that judges the first two.
        test = (
            f"{friedman.FRIEDMAN} finds a difference among the {len(group)}, "
            f"{p_value(first['p'])}; for a pair, Nemenyi's critical difference is "
            f"{first['critical_difference']:.2f}"
        )
    if len(best) == 1:
        is_joined = any(0 in positions for positions in friedman.not_told_apart(group))
        standing += ", but not significantly" if is_joined else ", and significantly so"
    return f"{opening} {standing} ({test}).", best


def remarks(study: Study, names: Names) -> list[str]:
    """What else a reader of the ranking should know."""
    ranking, comparison = study.ranking, study.comparison
    ranked = ranking[ranking["rank"].notna()]
    lines = []
    if len(study.leaders):
        lines.append(_at_other_budgets(study.leaders, names, int(ranked["black_box"].sum())))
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
        lines.append(f"Ranked and tested apart, because they read the data: {joined(apart)}.")
    for solver in comparison.solvers:
        record = solver.sources[0].manifest.experiment
        if record is not None and record.remark:
            lines.append(f"{names[solver.name]} {record.remark}.")
    if unranked := [names[solver] for solver in ranking.loc[ranking["rank"].isna(), "solver"]]:
        lines.append(f"Not ranked, because trials failed: {joined(unranked)}.")
    return lines


def _at_other_budgets(leaders: pd.DataFrame, names: Names, solvers: int) -> str:
    def outcome(horizon: float) -> str:
        there = leaders[leaders["horizon"] == horizon]
        first = [names[solver] for solver in there.loc[there["rank"] == 1, "solver"]]
        if len(there) == 1:
            return f"only {first[0]} ran so long"
        if there["area"].max() == 0:
            return "none has reached a target"
        text = f"{joined(first, 3)} tie" if len(first) > 1 else f"{first[0]} is ahead"
        if not there["tested"].iloc[0]:
            text = f"{joined(first, 3)} {'are' if len(first) > 1 else 'is'} ahead (not tested)"
        if len(there) < solvers:
            text += f" among the {len(there)} that ran so long"
        return text

    parts = (
        f"at {joined([per_dimension(horizon) for horizon in horizons])}, {text}"
        for text, horizons in groupby(leaders["horizon"].unique(), outcome)
    )
    return f"By area at other budgets: {'; '.join(parts)}."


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
