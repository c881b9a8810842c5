"""Which figures a report has, by the section of the page that shows them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from coco_clustering.analysis import paper
from coco_clustering.loading import targets
from coco_clustering.loading.comparison import Comparison
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting.plots import Plot, Plots
from coco_clustering.wording import counted, number

Datasets = Mapping[str, list[ProblemSpec]]  # by a dataset's name in files and links


@dataclass(frozen=True)
class Figure:
    name: str  # of its files
    title: str
    plot: Callable[[], Plot]  # its numbers are worked out by the process that draws it


def figures_by_section(
    comparison: Comparison, plots: Plots, datasets: Datasets, stems: Mapping[ProblemSpec, str]
) -> dict[str, list[Figure]]:
    """Without those that would have a single x, or would repeat another figure."""
    problems = comparison.problems
    sections = ("datasets", "boxes", "scaling", "k", "scatter", "paper")
    found: dict[str, list[Figure]] = {section: [] for section in sections}
    found["ecdf"] = [_pooled(plots, problems, "all", "All")]

    for name, specs in datasets.items():
        title = specs[0].dataset.title
        if len(datasets) > 1:
            found["datasets"].append(_pooled(plots, specs, f"of-{name}", title))
        where = specs[0].title if len(specs) == 1 else title
        boxes = partial(plots.final_values, specs)
        found["boxes"].append(Figure(f"final-values-{name}", where, boxes))
        if len(specs) > 1:
            for i, target in enumerate(targets.for_scaling(comparison.targets), start=1):
                about = f"{title}: ERT to a gap of {number(target)}"
                scaling = partial(plots.scaling, specs, target)
                found["scaling"].append(Figure(f"ert-{name}-{i}", about, scaling))
        if len(comparison.solvers) == 2:
            about = f"{title}: each problem and target"
            found["scatter"].append(Figure(f"scatter-{name}", about, partial(plots.scatter, specs)))
        if paper.repeats_of_the_paper(comparison):
            beside = partial(plots.beside_the_paper, specs)
            found["paper"].append(
                Figure(f"paper-figure-{specs[0].dataset.function}", title, beside)
            )

    ks = sorted({spec.k for spec in problems})
    # With one k this is the figure of all problems, and with one dataset that of each problem.
    # With one k a dataset, it adds little.
    if len(ks) > 1 and 1 < len(datasets) < len(problems):
        for k in ks:
            with_k = [spec for spec in problems if spec.k == k]
            found["k"].append(_pooled(plots, with_k, f"k{k}", f"k={k}"))

    for spec, stem in stems.items():
        found[stem] = [
            Figure(f"ecdf-{stem}", "Runtime ECDF", partial(plots.ecdf, [spec])),
            Figure(f"convergence-{stem}", "Best gap so far", partial(plots.convergence, spec)),
            Figure(f"centres-{stem}", "Best centres", partial(plots.centres, spec)),
        ]
    return found


def _pooled(plots: Plots, specs: list[ProblemSpec], name: str, title: str) -> Figure:
    low, high = min(s.dimension for s in specs), max(s.dimension for s in specs)
    span = f"{low}-D" if low == high else f"{low}-D to {high}-D"
    title = f"{title}: {counted(len(specs), 'problem')}, {span}"
    return Figure(f"ecdf-{name}", title, partial(plots.ecdf, specs))
