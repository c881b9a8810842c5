"""The table of how well each solver's clusters match the known classes, beside the optimum's."""

import math
from dataclasses import replace

from coco_clustering.analysis.agreement import MEASURES
from coco_clustering.analysis.study import Study
from coco_clustering.reporting.runtime_tables import own_budgets
from coco_clustering.reporting.tables import Names, Table

_HEADINGS = dict(zip(MEASURES, ["accuracy", "F-measure", "ARI", "NMI"], strict=True))


def agreement_tables(study: Study, names: Names) -> list[Table]:
    """One table of the problems whose k is the number of classes; none if there is no such k."""
    comparison = study.comparison
    specs = study.with_a_centre_for_each_class
    if not specs:
        return []
    data = study.agreement_summary
    found = {(row["solver"], row["dataset"], row["k"]): row for row in data.to_dict("records")}
    is_proven = all(spec.least_sum.proven for spec in specs)
    best = "the proven optimum" if is_proven else "the best known solution"
    shown = [["Problem", "Measure", "Optimum" if is_proven else "Best known", *names.values()]]
    has_budgets = _budgets_differ(study)
    for spec in specs:
        own = [found[solver, *spec.key] for solver in names]
        group = []
        for measure, heading in _HEADINGS.items():
            cells = [_cell(row[f"{measure}_mean"], row[f"{measure}_std"]) for row in own]
            group.append([heading, _decimals(own[0][f"{measure}_optimum"]), *cells])
        if has_budgets:
            budgets = (f"{row['budget']:,.0f}" if row["budget"] < math.inf else "–" for row in own)
            group.append(["budget", "", *budgets])
        shown += [[spec.title if i == 0 else "", *row] for i, row in enumerate(group)]
    legend = (
        "The mean and, in brackets, the sample standard deviation over each trial's best solution, "
        f"beside the same measures at {best}, where k is the number of classes. Each is 1 for a "
        "perfect match. The accuracy is the share of points that the best one-to-one matching of "
        "clusters to classes gets right, which is 1 minus the error rate. The F-measure takes, for "
        "each class, the cluster with the best harmonic mean of precision and recall, and weights "
        "those means by the classes' sizes. ARI is the adjusted Rand index, and NMI the mutual "
        "information divided by the mean of the two entropies. Closer agreement does not imply a "
        "smaller f, so nothing here is ranked."
    )
    if data["accuracy_mean"].isna().any():
        legend += " A dash means that a trial failed, or that its best solution is not known"
        legend += " at the cut." if comparison.cut else " at the budget."
    title = f"Agreement with the known classes; {own_budgets(study)}"
    together = len(MEASURES) + has_budgets
    table = Table("agreement", title, shown, data, legend, 2, 2, rows_together=together)
    return [replace(table, is_shown=bool(data["accuracy_mean"].notna().any()))]


def how_to_even_the_budgets(study: Study) -> str:
    """Advice for the reader of that table, if its solvers are not all shown at one budget."""
    comparison, specs = study.comparison, study.with_a_centre_for_each_class
    runs = (run for solver in comparison.solvers for spec in specs for run in solver.runs_on(spec))
    if not any(run.improved_after_cut for run in runs) and not _budgets_differ(study):
        return ""
    return (
        "A log holds only a trial's last best solution. So to compare the classes at one budget, "
        "run each solver with that budget, also the baselines."
    )


def _budgets_differ(study: Study) -> bool:
    comparison = study.comparison
    return any(
        len({comparison.whole_budget(solver.name, spec) for solver in comparison.solvers}) > 1
        for spec in study.with_a_centre_for_each_class
    )


def _cell(mean: float, std: float) -> str:
    return "–" if math.isnan(mean) else f"{_decimals(mean)} ({_decimals(std)})"


def _decimals(value: float) -> str:
    return "–" if math.isnan(value) else f"{value:z.3f}".replace("-", "−")
