"""The one way from results to a report."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from coco_clustering import defaults
from coco_clustering.arguments import Names, Numbers, positive, whole_number
from coco_clustering.errors import InputError
from coco_clustering.figures.layout import NARROWEST, WIDEST, WIDTH
from coco_clustering.files import StrPath
from coco_clustering.loading.load import Folders
from coco_clustering.loading.targets import GivenTargets
from coco_clustering.reporting import output_folder, site
from coco_clustering.reporting.results import Results, load_results, study_of

_MOST_DIGITS = 17  # that a float has


def report(
    folders: Folders | Results,
    *,
    output: StrPath = defaults.REPORT,
    baselines: Names | None = None,
    suite: StrPath | None = None,
    labels: Mapping[str, str] | None = None,
    solvers: Names | None = None,
    datasets: Names | None = None,
    k: Numbers | None = None,
    targets: GivenTargets | None = None,
    budget_multiplier: float | None = None,
    reference: str | None = None,
    colors: Mapping[str, Any] | None = None,
    width: float | None = None,
    pdf: bool = False,
    max_evaluations: int | None = None,
    across_suites: bool = False,
    virtual_best: bool = True,
    digits: int = defaults.DIGITS,
) -> Path:
    """Write a report, and return the path of its `index.html`. Its notes are also warnings.

    Args:
        folders: Result folders, folders of them, zip or tar archives, or a `Results`.
        output: The report's folder. Only files that an earlier report wrote are replaced. If
            others are in the way in the default folder, the report goes to a folder inside it.
        baselines: Shipped results to add, such as ["cma", "kmeans"], or "all".
        suite: The suite whose baselines are meant. By default it is that of the folders.
        labels: New names by old ones. `$…$` is math, and one name for two solvers merges them.
        solvers: Only these, in this order.
        datasets: Only these, in this order.
        k: Only these numbers of centres, as a list or as "2-5,8".
        targets: Relative gaps, in place of BBOB's 51.
        budget_multiplier: Cuts every trial at this many evaluations per dimension.
        reference: The solver that the others are tested against at the common budget. Its ERT
            also divides theirs, in place of the virtual best's.
        colors: Colours by solver, in any form that matplotlib takes.
        width: Of each figure and LaTeX table, in inches. A column of a paper is about 3.3.
        pdf: Whether each figure is also written as PDF. A report that had PDFs keeps them.
        max_evaluations: Cuts every trial at this many evaluations, on every problem.
        across_suites: Whether results on several suites are compared as one set of problems.
        virtual_best: Whether the figures and tables show the virtual best solver.
        digits: The significant digits of f in the tables.

    Example:
        >>> report([], baselines="cma", datasets="ruspini", k=2).as_posix()
        'ppdata/index.html'
    """
    inches = positive(WIDTH if width is None else width, "The width")
    if not NARROWEST <= inches <= WIDEST:
        raise InputError(f"The width must be {NARROWEST:g} to {WIDEST:g} inches, not {width}.")
    digits = whole_number(digits, "The number of digits")
    if digits > _MOST_DIGITS:
        raise InputError(f"The number of digits must be at most {_MOST_DIGITS}, not {digits}.")
    if not isinstance(folders, Results):
        results = load_results(folders, baselines, suite, across_suites)
    elif baselines or suite or across_suites:
        raise InputError("Give the baselines, the suite and across_suites to load_results.")
    else:
        results = folders
    results = results.relabel({} if labels is None else labels)
    results = results.select(solvers, datasets, k, budget_multiplier, targets, max_evaluations)
    folder = output_folder.place_for_report(Path(output))
    with_pdfs = pdf or output_folder.has_pdfs(folder)
    look = site.Look(inches, with_pdfs, colors, reference, virtual_best, digits)
    output_folder.publish(folder, site.build(study_of(results), look, output_folder.links(folder)))
    return folder / "index.html"
