"""From what the user names to a solver."""

from pathlib import Path

from coco_clustering import defaults
from coco_clustering.errors import unknown
from coco_clustering.solvers.built_in import BUILT_IN, scipy_solver
from coco_clustering.solvers.external import ExternalSolver
from coco_clustering.solvers.protocol import Function, Solver
from coco_clustering.solvers.users import CallableSolver, FileSolver, ModuleSolver

_OTHER_FORMS = ", scipy:METHOD, module:function, file.py:function or exec:COMMAND"


def load_solver(given: str | Function, exec_timeout: float = defaults.EXEC_TIMEOUT) -> Solver:
    if not isinstance(given, str):
        return CallableSolver(given)
    if given in BUILT_IN:
        return BUILT_IN[given]
    kind, _, rest = given.partition(":")
    if kind == "scipy":
        return scipy_solver(rest)
    if kind == "exec":
        return ExternalSolver(rest, exec_timeout)
    place, _, function = given.rpartition(":")
    if place.endswith(".py"):
        return FileSolver(Path(place), function)
    if place:
        return ModuleSolver(place, function)
    raise unknown("solver", given, BUILT_IN, _OTHER_FORMS)
