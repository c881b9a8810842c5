"""Gallagher's clustering problems, and more of their kind, as COCO benchmark suites."""

from importlib import import_module
from typing import TYPE_CHECKING

from coco_clustering.errors import BudgetExhausted, ClusteringError, ClusteringWarning
from coco_clustering.version import VERSION

if TYPE_CHECKING:
    from coco_clustering.authoring.new_suite import new_suite
    from coco_clustering.coco.observer import Observer
    from coco_clustering.coco.problem import Problem
    from coco_clustering.coco.suite import Suite, get_problem
    from coco_clustering.experiments.runner import run
    from coco_clustering.experiments.scoring import score
    from coco_clustering.plugin.registration import register
    from coco_clustering.problems.catalogue import optimum
    from coco_clustering.reporting.report import report
    from coco_clustering.reporting.results import Results, load_results

__version__ = VERSION
__all__ = [
    "BudgetExhausted",
    "ClusteringError",
    "ClusteringWarning",
    "Observer",
    "Problem",
    "Results",
    "Suite",
    "get_problem",
    "load_results",
    "new_suite",
    "optimum",
    "register",
    "report",
    "run",
    "score",
]

# Imported on first use, so that a worker or `--help` pays only for what it needs.
_HOMES = {
    "Observer": "coco.observer",
    "Problem": "coco.problem",
    "Results": "reporting.results",
    "Suite": "coco.suite",
    "get_problem": "coco.suite",
    "load_results": "reporting.results",
    "new_suite": "authoring.new_suite",
    "optimum": "problems.catalogue",
    "register": "plugin.registration",
    "report": "reporting.report",
    "run": "experiments.runner",
    "score": "experiments.scoring",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
