"""Our trials as cocopp's data sets, and our suites as its testbed."""

import math
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

import numpy as np
from cocopp import pproc, testbedsettings

from coco_clustering.errors import ClusteringError
from coco_clustering.files import replace_file, shipped_suites
from coco_clustering.loading.budget import Budget
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.loading.targets import STANDARD, for_tables
from coco_clustering.logs import layout
from coco_clustering.logs.records import Trial, TrialRecord
from coco_clustering.logs.rows import TrialLog
from coco_clustering.logs.triggers import Triggers
from coco_clustering.plugin.cocopp_wording import fullest_dimensions
from coco_clustering.problems.specs import ProblemSpec

# The gap of a failed trial. It misses even the target that cocopp calls infinite, which is 3e21.
_FAILED_GAP = 1e22


class DataSet(pproc.DataSet):  # type: ignore[misc]
    # Every trial counts once, as in our own tables, also where an instance is repeated.
    _need_balancing = False


class ClusteringTestbed(testbedsettings.GECCOBBOBTestbed):  # type: ignore[misc]
    """Sum-of-squares clustering problems, with targets relative to f*."""

    # cocopp makes its testbed afresh again and again, so what it is about is kept on the class.
    particulars: ClassVar[dict[str, Any]] = {}
    is_prepared = False  # whether the pipeline is patched for these problems

    def __init__(self, target_values: Any) -> None:
        super().__init__(target_values)
        self.short_names: dict[int, str] = {}
        self.reference_algorithm_filename = self.reference_algorithm_displayname = ""
        self.flex_navigation_json_file = ""
        for name, value in self.particulars.items():
            setattr(self, name, value)

    def info(self, fun_number: int | None = None) -> str | None:
        if fun_number is None:
            return self.__doc__
        return f"F{fun_number} {self.short_names.get(fun_number, 'clustering')}"

    def filter(self, dsl: Any) -> Any:
        if not self.is_prepared:
            raise ClusteringError(
                "cocopp alone would label clustering results as bbob's. Give it whole result "
                f"folders, each with its {layout.MANIFEST}. And call cocopp.main, not a `main` "
                "that was imported before register()."
            )
        return dsl


def register_testbed() -> None:
    vars(testbedsettings)[ClusteringTestbed.__name__] = ClusteringTestbed
    for name in shipped_suites():
        testbedsettings.suite_to_testbed[name] = ClusteringTestbed.__name__


def use_testbed(specs: Sequence[ProblemSpec], **more: Any) -> None:
    titles = {spec.dataset.function: spec.dataset.title for spec in specs}
    every, fullest = sorted({spec.dimension for spec in specs}), fullest_dimensions(specs)
    table_targets = pproc.TargetValues(for_tables(STANDARD))
    ClusteringTestbed.particulars = {
        "name": specs[0].dataset.coco_name,
        "short_names": titles,
        "first_function_number": min(titles),
        "last_function_number": max(titles),
        "functions_with_legend": [min(titles)],
        "dimensions_to_display": every,
        "rldDimsOfInterest": fullest,
        "tabDimsOfInterest": (fullest * 2)[:2],
        "goto_dimension": fullest[0],
        "plots_on_main_html_page": [f"pprldmany_{n:02d}D_noiselessall.svg" for n in every],
        "pptable_targetsOfInterest": table_targets,
        "pptablemany_targetsOfInterest": table_targets,
        **more,
    }
    register_testbed()
    testbedsettings.load_current_testbed(specs[0].dataset.coco_name, pproc.TargetValues)


def write_clean(solver: SolverTrials, folder: Path, name: str, cut: Budget | None) -> list[Path]:
    """The checked trials, with an `.info` file for each problem. cocopp hangs on damaged ones."""
    infos = []
    for spec in solver.specs.values():
        trials = [run.trial for run in solver.runs_on(spec)]
        for record in solver.failures:
            if record.key == spec.key:
                trials.append(_as_miss(record, solver, spec, cut))
        stem = f"f{spec.dataset.function}_DIM{spec.dimension}"
        for kind in ("dat", "tdat"):
            replace_file(folder / f"{stem}.{kind}", "".join(trial.rows[kind] for trial in trials))
        entries = "".join(layout.info_entry(spec, trial) for trial in trials)
        infos.append(folder / f"{stem}.info")
        replace_file(infos[-1], layout.info_block(spec, stem, name) + entries)
    return infos


def _as_miss(
    failed: TrialRecord, solver: SolverTrials, spec: ProblemSpec, cut: Budget | None
) -> Trial:
    """A trial that spends its whole budget and reaches no target. So to fail never pays."""
    budget = failed.budget or solver.budget.on(spec)
    if math.isinf(budget):  # an observer's, which nothing shows
        budget = max(record.evaluations for record in solver.records)
    length = max(budget, failed.evaluations)
    if cut is not None:
        length = min(length, cut.on(spec))
    log = TrialLog(spec.dimension, spec.f_star, spec.gap, Triggers())
    log.evaluate(1, np.zeros(spec.dimension), spec.f_star * _FAILED_GAP)
    return Trial(replace(failed, evaluations=int(length), best_f=None), log.finish(int(length)))


def data_sets(solvers: Iterable[SolverTrials]) -> Any:
    loaded = pproc.DataSetList()
    with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):  # on instances
        for solver in solvers:
            for info in write_clean(solver, Path(folder), "solver", None):
                data_set = DataSet(*info.read_text().split("\n"), str(info))
                data_set.algId = data_set._data_folder = solver.label
                list.append(loaded, data_set)
    loaded.sort()
    return loaded
