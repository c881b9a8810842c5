"""The experiments whose results ship with a suite."""

from coco_clustering.experiments.planning import Scope, plan
from coco_clustering.experiments.settings import Experiment, Settings
from coco_clustering.problems.catalogue import load_suite


def baseline_experiments(scope: Scope) -> list[Experiment]:
    baselines = load_suite(scope.suite).baselines
    budgets = baselines.budgets if baselines else {}
    return [plan(name, Settings.checked(budget), scope)[0][0] for name, budget in budgets.items()]
