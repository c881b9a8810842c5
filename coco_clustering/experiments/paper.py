"""The experiment of section 5 of Gallagher (2014)."""

from coco_clustering import defaults
from coco_clustering.arguments import Names, Numbers
from coco_clustering.experiments.planning import Scope, plan
from coco_clustering.experiments.settings import Experiment, Settings
from coco_clustering.files import StrPath

# The paper does not state the start; docs/paper.md infers it.
_PARAMETERS = {name: {"start": "middle"} for name in ("cma", "cma-50-100")}


def paper_settings(solver: str, seed: int = defaults.SEED) -> Settings:
    return Settings(
        None, defaults.PAPER_BUDGETS[solver], seed, restarts=False, stop_at_target=False
    )


def paper_experiments(
    output: StrPath,
    datasets: Names | None = None,
    k: Numbers | None = None,
    trials: int = defaults.PAPER_TRIALS,
) -> list[Experiment]:
    scope = Scope(defaults.SUITE, datasets, k, trials, output)
    experiments = []
    for solver in defaults.PAPER_BUDGETS:
        params = _PARAMETERS.get(solver)
        experiments += plan(solver, paper_settings(solver), scope, params, name=solver)[0]
    return experiments
