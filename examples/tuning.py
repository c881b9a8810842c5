"""Tune a solver's first step size with Optuna, and test it on instances that it has not met."""

import optuna
from my_solver import hill_climb

import coco_clustering as cc

SETTINGS = {"datasets": "ruspini", "k": "2-4", "budget_multiplier": 50}


def area(attempt):
    params = {"step": attempt.suggest_float("step", 0.001, 1, log=True)}
    return cc.score(hill_climb, params=params, instances="101-105", **SETTINGS)


study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=1))
study.optimize(area, n_trials=10)

folder = cc.run(hill_climb, params=study.best_params, instances="1-15", name="tuned", **SETTINGS)
print(cc.load_results(folder).ranking()[["solver", "area", "low", "high"]])
