"""One of the sub-folders that a call of cocopp writes: whom it is about, and what it holds."""

from dataclasses import dataclass, field
from pathlib import Path

from coco_clustering.loading.solver_trials import SolverTrials
from coco_clustering.reporting.tables import Table


@dataclass
class Folder:
    """It is filled in while cocopp works."""

    solvers: list[SolverTrials]  # with those in the background
    is_comparison: bool  # cocopp has one set of figures for one solver, and another for several
    path: Path = field(init=False)
    figures: dict[Path, str] = field(default_factory=dict)  # titles, by paths without an ending
    tables: list[Table] = field(default_factory=list)
    # Pairs such as ("ppfigdim", "+"), so that a caption names only the marks that are drawn.
    marks: set[tuple[str, str]] = field(default_factory=set)

    @property
    def first_page(self) -> str:
        return "index.html" if self.is_comparison else "index1.html"
