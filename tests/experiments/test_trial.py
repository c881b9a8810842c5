import math
import pickle
import random
from contextlib import suppress

import numpy as np
import pytest
from helpers import TINY, coco_files, records, rows
from scipy.optimize import differential_evolution
from threadpoolctl import threadpool_info

import coco_clustering as cc

ONE = {**TINY, "trials": 1}
OPTIMAL = cc.optimum("ruspini", 2).centres.ravel()


def outcome(solver, **keywords):
    (record,) = records(cc.run(solver, **{**ONE, **keywords}))
    return record.status, record.evaluations


def test_a_batch_that_crosses_the_budget_counts_the_rows_that_fit():
    def solver(problem, budget, rng):
        with pytest.raises(cc.BudgetExhausted):
            problem.evaluate_many([OPTIMAL + 9] * (budget - 1) + [OPTIMAL + 1, OPTIMAL])

    (record,) = records(cc.run(solver, **ONE))
    assert (record.evaluations, record.best_x) == (40, (OPTIMAL + 1).tolist())


@pytest.mark.parametrize(("stop", "evaluations"), [(True, 2), (False, 40)])
def test_the_final_target_ends_a_trial(stop, evaluations):
    def solver(problem, budget, rng):
        problem.evaluate_many([OPTIMAL + 1, OPTIMAL, OPTIMAL + 1])

    assert outcome(solver, stop_at_target=stop) == ("complete", evaluations)


def test_restarts_renew_the_start_and_continue_the_generator():
    seen = []

    def solver(problem, budget, rng):
        seen.append((budget, tuple(problem.initial_solution), rng.random()))
        problem.evaluate_many([problem.initial_solution] * 15)

    folder = cc.run(solver, **ONE)
    budgets, starts, draws = zip(*seen, strict=True)
    assert budgets == (40, 25, 10) and len(set(draws)) == 3
    assert starts == tuple(tuple(cc.Suite()[0].initial_solution_proposal(n)) for n in range(3))
    assert [row[0] for row in rows(folder / "data_f2/bbobexp_f2_DIM4.rdat")] == [16, 31]
    assert outcome(solver, restarts=False, output="once") == ("complete", 15)


def test_swallowing_the_signal_gains_nothing():
    def solver(problem, budget, rng):
        while True:
            with suppress(Exception):
                problem(OPTIMAL + 1)

    assert outcome(solver) == ("complete", 40)


def test_a_solver_that_stops_evaluating_is_not_restarted_for_ever():
    assert outcome(lambda p, budget, rng: budget > 38 and p(OPTIMAL + 1)) == ("complete", 2)
    with pytest.warns(cc.ClusteringWarning, match="without evaluating"):
        assert outcome(lambda p, budget, rng: None, name="idle") == ("failed", 0)


def test_a_solver_cannot_end_its_own_trial():
    def tidy(problem, budget, rng):
        with problem:
            problem(OPTIMAL + 1)
        problem.free()

    assert outcome(tidy) == ("complete", 40)


def test_only_nan_stops_at_the_budget():
    assert outcome(lambda p, budget, rng: p([math.nan] * 4)) == ("complete", 40)


def test_global_generators_are_seeded_and_restored():
    def solver(problem, budget, rng):
        assert {library["num_threads"] for library in threadpool_info()} <= {1}
        for _ in range(budget):
            problem(np.random.rand(4) * random.random() * 100)

    folders = []
    for output, seed, outer in [("a", 1, 5), ("b", 1, 6), ("c", 2, 5)]:
        np.random.seed(outer)
        random.seed(outer)
        folders.append(cc.run(solver, output=output, seed=seed, **TINY))
        assert np.random.rand() == np.random.RandomState(outer).rand()
        assert random.random() == random.Random(outer).random()
    assert coco_files(folders[0]) == coco_files(folders[1]) != coco_files(folders[2])
    assert len({record.best_f for record in records(folders[0])}) == 3


def test_a_spent_budget_is_complete_whatever_a_library_makes_of_it():
    def library(problem, budget, rng):
        with suppress(Exception):
            while True:
                problem(OPTIMAL + 1)
        raise RuntimeError("the objective failed")

    assert outcome(library) == ("complete", 40)


def test_our_error_is_shown_where_a_library_hides_it():
    def parallel(problem, budget, rng):
        def in_other_processes(function, rows):
            return map(pickle.loads(pickle.dumps(function)), rows)

        differential_evolution(
            problem, [(4, 156)] * 4, workers=in_other_processes, updating="deferred"
        )

    with pytest.warns(
        cc.ClusteringWarning, match="The first: ClusteringError: An observed problem"
    ):
        assert outcome(parallel) == ("failed", 0)
