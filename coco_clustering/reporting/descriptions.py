"""The sentences on the problems, the solvers and the virtual best.

Our pages, our article and cocopp's all take them from here. A source stands in them as
"(Fisher, 1936)", which an article turns into a citation.
"""

from collections import defaultdict
from collections.abc import Mapping

from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.problems.box import Box
from coco_clustering.problems.catalogue import source_of
from coco_clustering.problems.criteria import SQUARES
from coco_clustering.problems.specs import Dataset
from coco_clustering.solvers.descriptions import description
from coco_clustering.wording import in_words, joined

_ALL = 999  # as the `most` of a list that is never shortened
_PAPERS = {
    "clustering": "The suite clustering has Gallagher's 27 problems (Gallagher, 2016).",
    "clustering-rotated": "The suite clustering-rotated is made from Gallagher's 27 problems "
    "(Gallagher, 2016).",
    "clustering-ioh": "The suite clustering-ioh has IOHClustering's problems (Vermetten, Dinu and "
    "Gallagher, 2025).",
}


def on_the_objective(comparison: Comparison) -> str:
    objectives = " or the ".join(comparison.objectives).replace(
        "of distances", "of unsquared distances"
    )
    return (
        "A solution holds k centres of d coordinates each, so its dimension is n = d·k. Its value "
        f"f is the {objectives} from the data points to their nearest centres, and f* is the least "
        "value of f. Distances are Euclidean."
    )


def on_the_suites(comparison: Comparison) -> str:
    """Which problems are used, and whose they are."""
    names = comparison.suite_names
    suites = f"the suite{'s' if len(names) > 1 else ''} {joined(names, _ALL)}"
    count = len(comparison.problems)
    text = f"The experiment has {in_words(count)} problem{'s' if count > 1 else ''} from {suites}."
    for name, sentence in _PAPERS.items():
        if name in names:
            text += f" {sentence}"
    return text


def on_the_data(comparison: Comparison) -> list[str]:
    """Where each dataset comes from, and how it was prepared. Several may share a text."""
    titles = defaultdict(list)
    for dataset in _datasets(comparison):
        unknown = f"Its columns are {joined(dataset.columns, 20)}. Its source is not recorded."
        titles[source_of(dataset) or unknown].append(dataset.title)
    return [f"{joined(group, _ALL)}: {source}" for source, group in titles.items()]


def on_the_instances(comparison: Comparison) -> str:
    datasets, boxes = _datasets(comparison), defaultdict(list)
    for dataset in datasets:
        words = dataset.bounds.words
        if dataset.bounds == Box.by_column(dataset.points):
            words = "the range of each column"
        elif dataset.bounds == Box.overall(dataset.points):
            words = f"{words} in every coordinate: the range of all the data, after any scaling"
        elif dataset.bounds.is_cube:
            words += " in every coordinate"
        boxes[words].append(dataset.title)
    sentences = [
        "An instance of a problem is that problem with a fixed starting point, drawn uniformly "
        "from a box. The box is not a constraint."
    ]
    for words, titles in boxes.items():
        where = f"On {joined(titles, _ALL)}, it" if len(boxes) > 1 else "It"
        sentences.append(f"{where} is {words}.")
    if rotated := [dataset.title for dataset in datasets if dataset.rotated]:
        sentences.append(f"On {joined(rotated, _ALL)}, each instance rotates and scales the data.")
    return " ".join(sentences)


def on_the_optima(comparison: Comparison) -> str:
    unproven = [spec for spec in comparison.problems if not spec.least_sum.proven]
    proof = (
        "is proven to a relative 1e-9, by a Lagrangian lower bound. The command coco-clustering "
        "verify checks the proofs of the suite that its option --suite names."
    )
    if not unproven:
        return f"Each f* {proof}"
    text = on_unproven_optima(comparison)
    if any(spec.least_sum.lower_bound > 0 for spec in unproven):
        text += " A percentage says how far below it the true optimum can lie."
    return text if len(unproven) == len(comparison.problems) else f"{text} Every other f* {proof}"


def on_unproven_optima(comparison: Comparison) -> str:
    unproven = (spec for spec in comparison.problems if not spec.least_sum.proven)
    each = "; ".join(f"{spec.title} ({spec.status})" for spec in unproven)
    return f"f* is only best known, not proven, for {each}."


def on_a_solver(comparison: Comparison, solver: SolverTrials) -> str:
    """A built-in solver in a sentence or two, with its source. Empty for any other."""
    objectives = (spec.dataset.criterion.summed == SQUARES for spec in comparison.problems)
    name = built_in_name(solver)
    return " ".join(dict.fromkeys(description(name, is_squared) for is_squared in objectives))


def on_solvers_made_for_clustering(comparison: Comparison, names: Mapping[str, str]) -> list[str]:
    """Such a solver takes other steps on each objective, which its name does not show."""
    return [
        f"{names[solver.name]}: {on_a_solver(comparison, solver)}"
        for solver in comparison.solvers
        if description(built_in_name(solver), True) != description(built_in_name(solver), False)
    ]


def built_in_name(solver: SolverTrials) -> str:
    """Empty for a solver of the user's."""
    record = solver.sources[0].manifest.experiment
    return str(record.solver_text) if record and record.names_a_built_in else ""


def on_the_virtual_best(comparison: Comparison) -> str:
    """Empty for a suite that has none."""
    shipped = comparison.suite.baselines
    if shipped is None or not shipped.virtual_best:
        return ""
    return (
        f"The virtual best, version {shipped.version}, takes for each problem and target the least "
        "expected running time among the package's own results of "
        f"{joined(shipped.virtual_best, _ALL)}, each at its own budget."
    )


def on_the_problems(comparison: Comparison) -> list[str]:
    """All that is said of them but the objective, as paragraphs."""
    return [
        f"{on_the_suites(comparison)} {on_the_instances(comparison)} {on_the_optima(comparison)}",
        *on_the_data(comparison),
    ]


def _datasets(comparison: Comparison) -> list[Dataset]:
    return [specs[0].dataset for specs in comparison.by_dataset]
