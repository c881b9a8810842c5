"""`score` beside a bare loop over unobserved problems, with the tutorial's hill climber."""

import gc
import runpy
from pathlib import Path

import numpy as np
import psutil
from measuring import QUICK, scratch, seconds

import coco_clustering as cc

hill_climb = runpy.run_path(str(Path(__file__).parent.parent / "examples/my_solver.py"))[
    "hill_climb"
]
TRIALS = 3


def counted_hill_climb(problem, budget, rng, step=0.2):
    """The same steps. It counts for itself, since nothing else would stop it."""
    widths = problem.upper_bounds - problem.lower_bounds
    x = problem.initial_solution_proposal()
    f = problem(x)
    for _ in range(budget - 1):
        if step <= 1e-7:
            break
        y = x + step * widths * rng.normal(size=problem.dimension)
        g = problem(y)
        if g < f:
            x, f, step = y, g, step * 1.5
        else:
            step = step * 0.9


def bare_loop(suite, budget):
    """With `score`'s seeds and restarts. Returns the evaluations that it made."""
    made = 0
    for problem in suite:
        rng = np.random.default_rng([1, problem.id_function, problem.k, problem.id_instance])
        while problem.evaluations < budget and not problem.final_target_hit:
            counted_hill_climb(problem, budget - problem.evaluations, rng)
        made += problem.evaluations
    return made


def evaluations_of_score(budget):
    problems = set()

    def watched(problem, budget, rng):
        problems.add(problem)
        hill_climb(problem, budget, rng)

    cc.score(watched, trials=TRIALS, max_evaluations=budget)
    return sum(problem.evaluations for problem in problems)


def speed(budget, aim):
    """The two take turns, against the machine's drift. The median of the rounds' ratios counts."""
    suite, settings = cc.Suite("clustering", f"instances: 1-{TRIALS}"), {"trials": TRIALS}
    # The bare loop goes on a little after the final target, so the times are for one evaluation.
    more = bare_loop(suite, budget) / evaluations_of_score(budget)
    ratios = []
    for _ in range(11 if QUICK else 41):
        scored = seconds(cc.score, hill_climb, max_evaluations=budget, **settings)
        ratios.append(more * scored / seconds(bare_loop, suite, budget))
    low, median, high = np.quantile(ratios, [0.25, 0.5, 0.75])
    print(
        f"score / bare loop at {budget} evaluations: {median:.2f}, "
        f"quartiles {low:.2f} to {high:.2f} ({aim})"
    )


def memory():
    def after(calls):
        for step in np.linspace(0.01, 1, calls).tolist():
            cc.score(hill_climb, params={"step": step}, trials=1, max_evaluations=20)
        gc.collect()
        return psutil.Process().memory_info().rss

    before = after(20)
    print(f"memory after 1,000 more calls / before them: {after(1000) / before:.3f} (aim: 1)")


if __name__ == "__main__":
    with scratch():
        speed(500, "aim: at most 1.3")
        speed(100, "no aim")
        memory()
        assert not list(Path().iterdir()), "score wrote a file"
