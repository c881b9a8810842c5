"""Our trials as cocopp's data sets. Every private name of cocopp that we use is in this file."""

import tomllib
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from cocopp import pproc, testbedsettings

from coco_clustering.logs import layout
from coco_clustering.errors import ClusteringError
from coco_clustering.files import shipped
from coco_clustering.problems.specs import SUITE_NAME, ProblemSpec
from coco_clustering.reporting.entrants import Entrant, Key
from coco_clustering.reporting.runs import Run


class DataSet(pproc.DataSet):  # type: ignore[misc]
    # All instances are the same function, so a repeated one is just another trial.
    _need_balancing = False


class ClusteringTestbed(testbedsettings.GECCOBBOBTestbed):  # type: ignore[misc]
    """Sum-of-squares clustering problems, with targets relative to f*."""

    def __init__(self, target_values: Any) -> None:
        super().__init__(target_values)
        text = (shipped("postprocessing") / "testbed.toml").read_text(encoding="utf-8")
        for setting, value in tomllib.loads(text).items():
            setattr(self, setting, value)
        self.short_names: dict[int, str] = {}

    def info(self, fun_number: int | None = None) -> str | None:
        if fun_number is None:
            return self.__doc__
        return f"F{fun_number} {self.short_names.get(fun_number, 'clustering')}"

    def filter(self, dsl: Any) -> Any:
        # Only cocopp's own report gets here, and that would label these problems as BBOB's.
        raise ClusteringError(
            "cocopp's own report mislabels clustering results. Call cocopp.main (not a `main` "
            "imported before register()) or coco_clustering.report."
        )


def register_testbed() -> None:
    vars(testbedsettings)[ClusteringTestbed.__name__] = ClusteringTestbed
    testbedsettings.suite_to_testbed[SUITE_NAME] = ClusteringTestbed.__name__


def use_testbed(specs: Sequence[ProblemSpec]) -> None:
    register_testbed()
    testbed = testbedsettings.load_current_testbed(SUITE_NAME, pproc.TargetValues)
    testbed.short_names = {spec.dataset.function: spec.dataset.title for spec in specs}


def data_sets(entrant: Entrant) -> Iterator[tuple[Key, DataSet]]:
    """cocopp loads each problem's trials from clean files: checked, merged and cut."""
    with TemporaryDirectory() as folder:
        for key, runs in entrant.runs.items():
            spec = runs[0].spec
            for kind in ("dat", "tdat"):
                rows = "".join(run.trial.rows[kind] for run in runs)
                Path(folder, f"trials.{kind}").write_text(rows, encoding="utf-8")
            entries = "".join(layout.info_entry(spec, run.trial) for run in runs)
            block = (layout.info_block(spec, "trials", "solver") + entries).split("\n")
            with warnings.catch_warnings(action="ignore"):  # about BBOB's sets of instances
                loaded = DataSet(*block, str(Path(folder, "trials.info")))
            loaded.algId = loaded._data_folder = entrant.label
            yield key, loaded


def add_targets(data_set: DataSet, runs: Sequence[Run], targets: Sequence[float]) -> None:
    """cocopp keeps five targets a decade, and would read any other as the next harder one."""
    rows = [[target, *(run.runtime(target) for run in runs)] for target in targets]
    reached = [row for row in rows if np.isfinite(row[1:]).any()]
    if reached:
        table = np.vstack([data_set._evals, reached])
        data_set._evals = table[np.argsort(-table[:, 0], kind="stable")]
        data_set.computeERTfromEvals()
