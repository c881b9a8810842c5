"""The sentences that open a report: who leads, within which budget, and how surely."""

from itertools import groupby

import pandas as pd

from coco_clustering.analysis import paper, significance
from coco_clustering.analysis.study import Study
from coco_clustering.wording import counted, joined, number, per_dimension


def verdict(study: Study, names: dict[str, str]) -> list[str]:
    """`names` has what to call each solver."""
    ranking = study.ranking.assign(solver=study.ranking["solver"].map(names))
    ranked, comparison = ranking[ranking["rank"].notna()], study.comparison
    within = f"Within {per_dimension(comparison.horizon)} evaluations"
    kinds = [kind for _, kind in ranked.groupby(~ranked["black_box"])]
    lines = [_lead(kind, within, is_only=len(kinds) == 1) for kind in kinds]
    if len(study.leaders):
        leaders = study.leaders.assign(solver=study.leaders["solver"].map(names))
        lines.insert(1, _at_other_budgets(leaders, len(kinds[0])))
    most = ranked[ranked["black_box"] & (ranked["solved"] > ranked["solved_by_horizon"].max())]
    if len(most := most[most["solved"] == most["solved"].max()]):
        budgets = joined(
            [f"{s} ({b})" for s, b in zip(most["solver"], most["budget"], strict=True)]
        )
        count = f"{most['solved'].iloc[0]} of {len(comparison.problems)}"
        lines.append(
            f"With their whole budgets, the most problems, {count}, are solved by {budgets}."
        )
    for solver in comparison.solvers:
        made_by = (solver.sources[0].manifest.experiment or {}).get("solver", {})
        if made_by.get("built-in", "").startswith("swap,"):
            lines.append(
                f"{names[solver.name]} is made for this problem: it knows that x is k centres."
            )
    if short := [names[s.name] for s in comparison.solvers if comparison.falls_short(s)]:
        lines.append(f"A smaller budget was made up for by simulated restarts: {joined(short)}.")
    if unranked := list(ranking.loc[ranking["rank"].isna(), "solver"]):
        lines.append(f"Not ranked, because trials failed: {joined(unranked)}.")
    if needed := significance.trials_needed(comparison):
        lines.append(
            f"There are too few trials for any difference on a single problem to be significant: "
            f"on {counted(len(comparison.problems), 'problem')} that takes {needed} trials each."
        )
    return lines


def _lead(kind: pd.DataFrame, within: str, is_only: bool) -> str:
    first, tied = kind.iloc[0], list(kind.loc[kind["rank"] == 1, "solver"])
    among = " the black-box solvers" * (not is_only)
    if not first["black_box"]:
        among = " the solvers that read the data, which are ranked apart"
    solved = f"solves {first['solved_by_horizon']} of {counted(first['problems'], 'problem')}"
    if len(kind) == 1:
        apart = " It reads the data, so it is ranked apart." * (not first["black_box"])
        return f"{within}, {first['solver']} {solved}, with an area of {first['area']:.3f}.{apart}"
    second, p = kind["solver"].iloc[1], kind["p_behind_first"].iloc[1]
    if pd.isna(p):
        return (
            f"{within}, {first['solver']} has the largest area{' of' * bool(among)}{among}, but "
            "a single trial on a problem, or identical ones, allow no test of its lead."
        )
    if len(tied) > 1:
        return f"{within}, {joined(tied)} lead{among}. They cannot be told apart, and are tied."
    return (
        f"{within}, {first['solver']} leads{among}, and {solved}. Its lead over {second} is "
        f"significant (p {'< 0.001' if p < 0.001 else f'= {number(p, 2)}'})."
    )


def _at_other_budgets(leaders: pd.DataFrame, solvers: int) -> str:
    def outcome(horizon: float) -> str:
        there = leaders[leaders["horizon"] == horizon]
        first = list(there.loc[there["rank"] == 1, "solver"])
        if len(there) == 1:
            return f"only {first[0]} ran so long"
        among = f" of the {len(there)} that ran so long," * (len(there) < solvers)
        is_tested = pd.notna(there["p_behind_first"].iloc[1])
        verb = "tie" if len(first) > 1 else "leads" if is_tested else "is ahead, untested"
        return f"{among} {joined(first, 3)} {verb}".strip()

    parts = (
        f"at {joined([per_dimension(horizon) for horizon in horizons])}, {text}"
        for text, horizons in groupby(leaders["horizon"].unique(), outcome)
    )
    return f"At other budgets: {'; '.join(parts)}."


def on_the_paper(study: Study) -> str:
    judged = study.paper["f_agrees"].dropna()
    if not len(judged):
        return "A single trial says nothing about a mean, so none is compared with the paper's."
    return (
        f"{sum(judged)} of {len(judged)} mean values of f lie within {paper.STANDARD_ERRORS} "
        "standard errors of the paper's, or equal them where neither has any spread."
    )
