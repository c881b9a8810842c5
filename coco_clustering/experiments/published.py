"""The experiments that this project publishes: the paper's, and the baselines'."""

from coco_clustering.experiments.runner import plan
from coco_clustering.experiments.settings import Experiment, Settings
from coco_clustering.files import StrPath
from coco_clustering.problems.selection import Names, Numbers
from coco_clustering.problems.specs import SUITE_NAME
from coco_clustering.solvers.built_in import BUILT_IN

PAPER_TRIALS = 50
# Section 5 limits Nelder-Mead and random search. The others stop by themselves, long before this.
_NO_LIMIT = 10**6
PAPER_BUDGETS = {
    "cma-50-100": _NO_LIMIT,
    "cma": _NO_LIMIT,
    "nelder-mead": 300_000,
    "random-search": 100_000,
    "kmeans": _NO_LIMIT,
}

BASELINE_TRIALS = 15
BASELINE_MULTIPLIERS = {
    **dict.fromkeys(("cma", "cma-50-100", "nelder-mead", "random-search"), 2000),
    "ipop-cma": 10_000,
    **dict.fromkeys(("kmeans", "kmeans++"), 2000),
}


def paper_settings(solver: str, seed: int = 1) -> Settings:
    return Settings(None, PAPER_BUDGETS[solver], seed, restarts=False, stop_at_target=False)


def paper_experiments(
    output: StrPath,
    datasets: Names | None = None,
    k: Numbers | None = None,
    trials: int = PAPER_TRIALS,
) -> list[Experiment]:
    return [
        plan(BUILT_IN[name], paper_settings(name), SUITE_NAME, datasets, k, trials, output)
        for name in PAPER_BUDGETS
    ]


def baseline_experiments(
    output: StrPath,
    datasets: Names | None = None,
    k: Numbers | None = None,
    trials: int = BASELINE_TRIALS,
) -> list[Experiment]:
    return [
        plan(BUILT_IN[name], Settings.checked(multiplier), SUITE_NAME, datasets, k, trials, output)
        for name, multiplier in BASELINE_MULTIPLIERS.items()
    ]
