"""Every trial as a row."""

import math

import numpy as np
import pandas as pd

from coco_clustering.analysis.areas import trial_areas
from coco_clustering.analysis.runtimes import RuntimeTable

_COLUMNS = [
    *("solver", "dataset", "k", "dimension", "instance", "evaluations", "best_f", "gap"),
    *("black_box", "status", "seed", "area", "best_x"),
]


def trials_frame(table: RuntimeTable) -> pd.DataFrame:
    """Only a complete trial has an area. `best_x` is None where a cut has made it unknown."""
    comparison, rows = table.comparison, []
    for solver in comparison.solvers:
        for spec, runtimes in table.by_solver[solver.name].items():
            areas = trial_areas(runtimes, comparison.budget).tolist()
            found = [(r, math.nan, r.best_x) for r in solver.unfinished if r.key == spec.key]
            for run, area in zip(solver.runs_on(spec), areas, strict=True):
                found.append((run.trial.record, area, run.best_x))
            for record, area, x in sorted(found, key=lambda trial: trial[0].instance):
                best_f = math.nan if record.best_f is None else record.best_f
                which = solver.name, *spec.key, spec.dimension, record.instance
                outcome = record.evaluations, best_f, spec.gap(best_f)
                how = record.black_box, record.status, record.seed
                rows.append((*which, *outcome, *how, area, None if x is None else np.array(x)))
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"seed": "Int64"})
