"""How well variants of CMA-ES agree with the paper's means, on other seeds than `paper` uses.

python benchmarks/paper_variants.py WORK    (about 40 minutes on two cores; it resumes)
"""

import sys
from dataclasses import asdict
from itertools import product

import numpy as np

import coco_clustering as cc
from coco_clustering.analysis.paper import difference
from coco_clustering.experiments.paper import paper_settings
from coco_clustering.loading.load import load

TRIALS, SEED = 20, 2

if __name__ == "__main__":
    for start, thirds, name in product(("uniform", "middle"), (1, 2), ("cma", "cma-50-100")):
        params, settings = {"start": start, "sigma": thirds / 3}, asdict(paper_settings(name, SEED))
        folder = cc.run(name, params=params, trials=TRIALS, output=sys.argv[1], **settings)
        found = [
            difference(name, runs[0].spec, "f", [run.best_f for run in runs])
            for runs in load(folder).loaded[0].runs.values()
        ]
        agreeing, z = sum(d.agrees for d in found), np.array([d.z for d in found])
        print(f"{name}, {start}, {thirds}/3: {agreeing} agree, rms z {np.nanmean(z**2) ** 0.5:.1f}")
