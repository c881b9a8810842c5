"""Building COCO's virtual best solver: for each problem and target, the solver of least ERT."""

import math

from coco_clustering.analysis.runtimes import RuntimeTable
from coco_clustering.loading.baselines import Level


def build(table: RuntimeTable) -> dict[str, dict[int, list[Level]]]:
    """What `baselines.virtual_best` reads."""
    built: dict[str, dict[int, list[Level]]] = {}
    for spec in table.comparison.problems:
        levels = built.setdefault(spec.dataset.name, {}).setdefault(spec.k, [])
        rivals = {name: runtimes[spec] for name, runtimes in table.by_solver.items()}
        for row in range(len(table.comparison.targets)):
            ert, name = min((float(found.ert[row]), name) for name, found in rivals.items())
            if math.isfinite(ert):
                runtimes = rivals[name].signed[row].astype(int).tolist()
                levels.append({"solver": name, "ert": ert, "runtimes": runtimes})
    return built
