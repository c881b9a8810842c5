"""How well variants of CMA-ES agree with the paper's means, on other seeds than `paper` uses.

python benchmarks/paper_variants.py WORK    (about 40 minutes on two cores; it resumes)
"""

import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from coco_clustering.experiments.published import paper_settings
from coco_clustering.reporting.entrants import collect
from coco_clustering.reporting.paper import difference

from coco_clustering.experiments.runner import carry_out, plan
from coco_clustering.solvers.built_in import BUILT_IN
from coco_clustering.solvers.users import PythonSolver

TRIALS, SEED, SOME_K = 20, 2, (4, 7, 10)


def variant(problem, budget, rng, name, from_middle=False, **options):
    if from_middle:
        lower, upper = problem.lower_bounds, problem.upper_bounds
        problem = SimpleNamespace(
            lower_bounds=lower,
            upper_bounds=upper,
            initial_solution=(lower + upper) / 2,
            evaluate_many=problem.evaluate_many,
        )
    BUILT_IN[name].load()(problem, budget, rng, **options)


VARIANTS = [  # label, options, values of k
    ("as shipped", {}, None),
    ("no active update", {"CMA_active": False}, SOME_K),
    ("from the middle", {"from_middle": True}, None),
]


def agreement(name, entrant, ks):
    found = [
        difference(name, runs[0].spec, "f", [run.best_f for run in runs])
        for (_, k), runs in entrant.runs.items()
        if ks is None or k in ks
    ]
    z = np.array([d.z for d in found])
    return (
        f"{sum(d.agrees for d in found):2} of {len(found):2} agree, "
        f"mean z {np.nanmean(z):+.1f}, rms z {np.sqrt(np.nanmean(z**2)):.1f}"
    )


def main(work):
    for label, options, ks in VARIANTS:
        for name in ("cma", "cma-50-100"):
            for thirds in (1, 2):
                solver = partial(variant, name=name, sigma=thirds / 3, **options)
                title = f"{name}, {thirds} thirds, {label}"
                settings = paper_settings(name, SEED)
                experiment = plan(
                    PythonSolver(solver, title), settings, "clustering", None, ks, TRIALS, work
                )
                carry_out([experiment])
                (entrant,), _ = collect([experiment.folder])
                print(f"{title:42} k=4,7,10: {agreement(name, entrant, SOME_K)}", end="")
                print(f"   all: {agreement(name, entrant, None)}" * (ks is None), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
