"""The runtime profile over all problems, drawn by cocopp.

cocopp pools only the problems of one dimension. So it is given each problem as a function of its
own in 1-D, with runtimes that are already divided by the true dimension.
"""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from cocopp import bestalg, pproc, testbedsettings
from cocopp.compall import pprldmany

Problem = tuple[int, int]  # a function and a dimension


def draw(data_sets: Mapping[str, Any], folder: Path) -> None:
    """`data_sets` has each solver's, by the path that cocopp got. One problem needs no pooling."""
    problems = sorted({(data.funcId, data.dim) for each in data_sets.values() for data in each})
    if len(problems) < 2:
        return
    pooled = {}
    for path, each in data_sets.items():
        pooled[path] = pproc.DataSetList()
        for data in each:
            pooled[path].append(_in_one_dimension(data, problems.index((data.funcId, data.dim))))
    testbed = testbedsettings.current_testbed
    best = bestalg.load_reference_algorithm(testbed.reference_algorithm_filename)
    if best:
        best = {(1, i): _best_in_one_dimension(best[n, f]) for i, (f, n) in enumerate(problems)}
    targets = _Targets(testbed.pprldmany_target_values, problems)
    with (
        mock.patch.object(testbed, "pprldmany_target_values", targets),
        mock.patch.object(bestalg, "load_reference_algorithm", lambda name: best),
    ):
        pprldmany.main(pooled, order=list(pooled), outputdir=str(folder), info="all")


class _Targets:
    """Those of the true problems, for the functions that stand for them."""

    def __init__(self, targets: Any, problems: list[Problem]) -> None:
        self._targets = targets
        self._by_function = [targets(problem) for problem in problems]

    def __call__(self, problem: Problem) -> Any:
        return self._by_function[problem[0]]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._targets, name)


def _in_one_dimension(data: Any, function: int) -> Any:
    scaled = copy.copy(data)
    scaled.funcId, scaled.dim = function, 1
    scaled._evals = np.column_stack([data.evals[:, 0], data.evals[:, 1:] / data.dim])
    scaled._maxevals = data.maxevals / data.dim
    return scaled


def _best_in_one_dimension(best: Any) -> Any:
    scaled = copy.copy(best)
    scaled.dim = 1
    scaled._evals = [np.append(row[0], np.divide(row[1:], best.dim)) for row in best.evals]
    scaled._maxevals = {name: lengths / best.dim for name, lengths in best.maxevals.items()}
    return scaled
