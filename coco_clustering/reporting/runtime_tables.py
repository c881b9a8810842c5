"""The tables of runtimes: the ranking, ERT by problem, and `ert.csv`."""

import math

from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting import baselines, ranking
from coco_clustering.reporting.comparison import budget_per_dimension
from coco_clustering.reporting.entrants import Entrant
from coco_clustering.reporting.runtimes import Analysis
from coco_clustering.reporting.tables import Bold, Table, number


def budget_text(entrant: Entrant) -> str:
    settings = entrant.manifests[0].experiment
    if settings is None:
        budget = budget_per_dimension(entrant)
        return "not recorded" + f"; used up to {budget:,.6g}·n" * math.isfinite(budget)
    if settings["max_evaluations"]:
        return f"{settings['max_evaluations']:,}"
    return f"{settings['budget_multiplier']:,.12g}·n"


def ranking_table(analysis: Analysis) -> Table:
    comparison = analysis.comparison
    horizon, problems = comparison.horizon, comparison.problems
    runtimes = {e: [analysis.of(e, spec) for spec in problems] for e in comparison.entrants}
    areas = {e: ranking.area(runtimes[e], horizon) for e in runtimes if not e.failed()}
    shown = [["Rank", "Solver", "Area", "95% interval", "Solved by horizon", "Solved", "Budget"]]
    columns = "rank solver area low high solved_by_horizon solved problems budget horizon"
    data: list[list[object]] = [[*columns.split(), "black_box", "failed_trials"]]
    for e in sorted(runtimes, key=lambda e: (e not in areas, not e.black_box, -areas.get(e, 0))):
        hardest = [(r.signed[-1][r.signed[-1] > 0], r.spec.dimension) for r in runtimes[e]]
        solved = sum(len(times) > 0 for times, _ in hardest)
        early = sum(bool((times / n <= horizon).any()) for times, n in hardest)
        area, low, high, rank = areas.get(e, math.nan), math.nan, math.nan, None
        if e in areas:
            rank = 1 + sum(o.black_box == e.black_box and areas[o] > area for o in areas)
            trials = [r.trials for r in runtimes[e]]
            if min(trials) > 0 and max(trials) > 1:
                low, high = ranking.interval(runtimes[e], horizon)
        shown.append(
            [
                "not ranked" if rank is None else f"{rank}" + " (apart)" * (not e.black_box),
                e.label,
                "–" if rank is None else f"{area:.3f}",
                "–" if math.isnan(low) else f"{low:.3f} – {high:.3f}",
                *(f"{count} of {len(problems)}" for count in (early, solved)),
                budget_text(e),
            ]
        )
        counts = [early, solved, len(problems), budget_text(e), horizon, e.black_box, e.failed()]
        data.append([rank, e.name, area, low, high, *counts])
    return Table("ranking", "Ranking", shown, data, text_columns=2)


def ert_table(analysis: Analysis, spec: ProblemSpec, name: str) -> Table:
    comparison = analysis.comparison
    positions, reference = comparison.table_targets, analysis.reference.get(spec)
    winners = {t: analysis.winners(spec, t) for t in positions}
    shown = [["Solver", *(f"gap {number(comparison.targets[t], 6)}" for t in positions)]]
    columns = "solver target ert ratio_to_virtual_best successes trials p_best"
    data: list[list[object]] = [[*columns.split(), "black_box", "failed_trials"]]
    if reference:
        shown.append([baselines.VIRTUAL_BEST, *(number(reference.ert[t]) for t in positions)])
    for entrant in comparison.entrants:
        runtimes, cells = analysis.of(entrant, spec), [entrant.label]
        for t in positions:
            ert, p = float(runtimes.ert[t]), winners[t].get(entrant)
            known = reference is not None and math.isfinite(reference.ert[t]) and runtimes.trials
            ratio = ert / reference.ert[t] if reference and known else math.nan
            text = number(ert) + f" ({number(ratio, 2)}×)" * math.isfinite(ratio)
            text += f" {runtimes.successes(t)}/{runtimes.trials}"
            cells.append("–" if not runtimes.trials else text if p is None else Bold(f"{text} ★"))
            numbers = [ert if runtimes.trials else None, ratio, runtimes.successes(t)]
            marks = [runtimes.trials, p, entrant.black_box, entrant.failed(spec)]
            data.append([entrant.name, comparison.targets[t], *numbers, *marks])
        shown.append(cells)
    return Table(name, f"ERT on {spec.title} ({spec.dimension}-D)", shown, data)


def ert_rows(analysis: Analysis) -> list[list[object]]:
    columns = "solver,dataset,k,dimension,target,ert,successes,trials,black_box,failed_trials"
    rows: list[list[object]] = [[*columns.split(",")]]
    for entrant in analysis.comparison.entrants:
        black_box = entrant.black_box
        for spec in analysis.comparison.problems:
            runtimes = analysis.of(entrant, spec)
            which = [entrant.name, *spec.key, spec.dimension]
            counts = [runtimes.trials, black_box, entrant.failed(spec)]
            for t, target in enumerate(analysis.comparison.targets):
                ert = float(runtimes.ert[t]) if runtimes.trials else None
                rows.append([*which, target, ert, runtimes.successes(t), *counts])
    return rows
