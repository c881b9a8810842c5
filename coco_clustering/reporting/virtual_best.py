"""Building COCO's virtual best solver: for each problem and target, the solver of least ERT."""

import numpy as np
from cocopp.bestalg import BestAlgSet

from coco_clustering.reporting import cocopp_data
from coco_clustering.reporting.comparison import Comparison
from coco_clustering.reporting.runtimes import for_cocopp


def build(comparison: Comparison) -> dict[str, dict[int, list[dict[str, object]]]]:
    """What `baselines.virtual_best` reads. Only black-box solvers take part."""
    cocopp_data.use_testbed(comparison.problems)
    loaded = {e.name: dict(cocopp_data.data_sets(e)) for e in comparison.entrants if e.black_box}
    targets = for_cocopp(comparison.targets)
    table: dict[str, dict[int, list[dict[str, object]]]] = {}
    for spec in comparison.problems:
        best = BestAlgSet({name: [data_sets[spec.key]] for name, data_sets in loaded.items()})
        runtimes, solvers, _ = best.detEvals(targets)
        table.setdefault(spec.dataset.name, {})[spec.k] = [
            {
                "solver": solver,
                "ert": float(ert),
                "runtimes": np.where(np.isnan(row), -best.maxevals[solver], row)
                .astype(int)
                .tolist(),
            }
            for row, solver, ert in zip(runtimes, solvers, best.detERT(targets), strict=True)
            if solver is not None
        ]
    return table
