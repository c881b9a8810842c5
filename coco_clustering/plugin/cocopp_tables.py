"""Our tables in the place of cocopp's, under the same file names.

cocopp's own have wrong cells under run-length targets, name no k, and often do not compile. They
are built as text in one long function, which a patch could not mend safely.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from types import SimpleNamespace

import numpy as np
import pandas as pd
from cocopp import genericsettings, testbedsettings

from coco_clustering.analysis.runtimes import Runtimes
from coco_clustering.analysis.significance import winners
from coco_clustering.analysis.study import Study
from coco_clustering.files import replace_file
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.loading.targets import STANDARD
from coco_clustering.plugin.cocopp_folder import Folder
from coco_clustering.problems.definition import Floats
from coco_clustering.problems.selection import listed
from coco_clustering.problems.specs import ProblemSpec
from coco_clustering.reporting.latex_tables import as_latex
from coco_clustering.reporting.runtime_tables import ert_cell, own_budgets
from coco_clustering.reporting.tables import Name, Table
from coco_clustering.reporting.templates import latex
from coco_clustering.wording import number, per_dimension

WIDTH = 6.6  # inches, as in cocopp-article.tex


class Tables:
    """`rivals` are the baselines that make up the virtual best, which is called `reference`."""

    def __init__(
        self, comparison: Comparison, rivals: Sequence[SolverTrials], reference: str
    ) -> None:
        self._comparison, self._rivals, self._reference = comparison, rivals, reference

    def write(self, folder: Folder) -> None:
        """Those that cocopp's options ask for."""
        testbed = testbedsettings.current_testbed
        solvers = [solver for solver in self._comparison.solvers if solver in folder.solvers]
        if genericsettings.isTab:
            stem, targets = "pptable", testbed.pptable_targetsOfInterest
            if folder.is_comparison:
                stem, targets = "pptables", testbed.pptablemany_targetsOfInterest
            for table in self._erts(
                stem,
                solvers,
                lambda spec: targets((spec.dataset.function, spec.dimension)),
                getattr(targets, "run_lengths", None),
            ):
                replace_file(folder.path / f"{table.name}.tex", _as_row(table))
                folder.tables.append(table)
        if genericsettings.isLogLoss and self._reference and not folder.is_comparison:
            (solver,) = solvers
            for dimension in testbed.rldDimsOfInterest:
                table = self._losses(solver, dimension)
                replace_file(folder.path / f"{table.name}.tex", as_latex(table, WIDTH))
                folder.tables.append(table)

    def _erts(
        self,
        stem: str,
        solvers: Sequence[SolverTrials],
        targets_on: Callable[[ProblemSpec], Sequence[float]],
        budgets: Sequence[float] | None,
    ) -> Iterator[Table]:
        """A table for each problem. `budgets` are those that the targets come from, if any."""
        problems, names = self._comparison.problems, Name.all(solvers)
        targets = {spec: tuple(map(float, targets_on(spec))) for spec in problems}
        stars = [
            winners(solvers, {spec: targets[spec][column] for spec in problems})
            for column in range(len(targets[problems[0]]))
        ]
        about = own_budgets(Study(self._comparison.select([s.name for s in solvers])))
        for spec in problems:
            header = [f"gap {number(target, 3)}" for target in targets[spec]]
            if budgets is not None:
                header = [f"{per_dimension(b)}\n{h}" for b, h in zip(budgets, header, strict=True)]
            shown = [["Solver", *header]]
            best = self._best_erts(spec, targets[spec])
            if self._reference:
                shown.append([self._reference, *map(number, best)])
            for solver in solvers:
                p_best = [column.get((solver.name, spec), math.nan) for column in stars]
                cells = _cells(solver, spec, targets[spec], best, p_best)
                shown.append([names[solver.name], *cells])
            title = f"{spec.title} ({spec.dimension}-D); {about}"
            name = f"{stem}_f{spec.dataset.function:03d}_{spec.dimension:02d}D"
            yield Table(name, title, shown, pd.DataFrame())

    def _losses(self, solver: SolverTrials, dimension: int) -> Table:
        """The ERT loss on each problem of one dimension, at the budgets 2·n, 10·n, 100·n…"""
        specs = [spec for spec in self._comparison.problems if spec.dimension == dimension]
        erts = {spec: Runtimes.of(spec, solver.runs_on(spec), STANDARD).ert for spec in specs}
        longest = max((e for each in erts.values() for e in each if e < math.inf), default=0)
        budgets = [2]
        for power in count(1):
            if 10**power * dimension >= longest:
                break
            budgets.append(10**power)
        shown = [["Problem", *map(per_dimension, budgets)]]
        for spec in specs:
            best = self._best_erts(spec, STANDARD)
            losses = (_loss(erts[spec], best, budget * dimension) for budget in budgets)
            cells = ("–" if solver.failed(spec) else number(loss) for loss in losses)
            shown.append([spec.title, *cells])
        name = f"pploglosstable_{dimension:02d}D_noiselessall"
        title = f"ERT loss at each budget, on {listed(specs)} ({dimension}-D)"
        return Table(name, title, shown, pd.DataFrame())

    def _best_erts(self, spec: ProblemSpec, targets: tuple[float, ...]) -> Floats:
        erts = [Runtimes.of(spec, rival.runs_on(spec), targets).ert for rival in self._rivals]
        return np.asarray(np.min([*erts, np.full(len(targets), math.inf)], axis=0))


def _cells(
    solver: SolverTrials,
    spec: ProblemSpec,
    targets: tuple[float, ...],
    best: Floats,
    p_best: Sequence[float],
) -> list[str]:
    found, cells = Runtimes.of(spec, solver.runs_on(spec), targets), []
    for ert, successes, least, p in zip(found.ert, found.successes, best, p_best, strict=True):
        row = SimpleNamespace(
            ert=ert,
            ratio=ert / least if least < math.inf else math.nan,
            successes=successes,
            trials=found.trials,
            failed_trials=solver.failed(spec),
            p_best=p,
        )
        cells.append(ert_cell(row))
    return cells


def _loss(erts: Floats, best: Floats, budget: float) -> float:
    """As COCO defines it, on the hardest target whose ERT lies within the budget."""
    within = np.flatnonzero(erts <= budget)
    if not len(within):
        return math.nan
    hardest = within[-1]
    # If the reference gets further within the budget, the solver is charged all of the budget.
    is_overtaken = hardest + 1 < len(best) and best[hardest + 1] < budget
    return float((budget if is_overtaken else erts[hardest]) / best[hardest])


def _as_row(table: Table) -> str:
    title = rf"\small\textbf{{{latex(table.title)}}}\par\smallskip"
    return f"{title}\n{as_latex(table, WIDTH)}\\\\\n"
