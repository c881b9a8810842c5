"""A quick import of pycma, for worker processes in which no user's code will run.

pycma needs only NumPy, but imports Matplotlib and SciPy's statistics where it finds them, for its
plots and surrogate models. They are most of a worker's start-up time and memory.
"""

import sys
from collections.abc import Sequence
from importlib import import_module

from coco_clustering.solvers.built_in import BuiltIn
from coco_clustering.solvers.protocol import Solver

_MODULE = "cma_es"
_OPTIONAL = ("matplotlib", "scipy.stats")


def suits(solvers: Sequence[Solver]) -> bool:
    """Whether some of these solvers use pycma, and none could miss what is left out."""
    modules = [solver.module for solver in solvers if isinstance(solver, BuiltIn)]
    return len(modules) == len(solvers) and _MODULE in modules


def load() -> None:
    hidden = [name for name in _OPTIONAL if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None blocks an import
    try:
        import_module(f"{__package__}.{_MODULE}")
    except Exception:
        pass  # each trial imports it again, and keeps the traceback if that fails too
    finally:
        for name in hidden:
            del sys.modules[name]
