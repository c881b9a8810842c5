"""The solvers that have a name."""

from dataclasses import dataclass, field
from functools import partial
from importlib import import_module, metadata
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from coco_clustering.errors import InputError, unknown
from coco_clustering.logs.parameter_text import shown
from coco_clustering.solvers.parameters import Parameters
from coco_clustering.solvers.protocol import Function, Solver

# SciPy's own differences take an absolute step of 1e-8, which rounding swamps on German towns.
GRADIENT_METHODS, RELATIVE_STEP = ("CG", "BFGS", "L-BFGS-B", "TNC", "SLSQP"), "2-point"
SWARM: dict[str, Any] = {
    "population_size": 40,
    # The inertia and the two attractions that equal Clerc and Kennedy's constriction (2002).
    "w": 0.7298,
    "c1": 1.49618,
    "c2": 1.49618,
    "max_velocity": 0.2,  # as a share of each coordinate's width in the box
}
_SCIPY_REVISIONS = {
    **dict.fromkeys(("Nelder-Mead", "Powell", "COBYLA", "COBYQA", "trust-constr"), 1),
    **dict.fromkeys(GRADIENT_METHODS, 2),
    **dict.fromkeys(("differential_evolution", "dual_annealing", "direct"), 2),
}

# Where scipy_methods.py departs from SciPy's defaults, in words for the record of an experiment.
_BUDGET, _TENTH, _TINY = "the budget", "a tenth of the box's width", "1e-8 of the box's width"
_DEPARTURES = {
    "L-BFGS-B": {"maxiter": _BUDGET, "maxfun": _BUDGET},
    "TNC": {"maxfun": _BUDGET},
    "COBYLA": {"maxiter": _BUDGET, "rhobeg": _TENTH, "tol": _TINY},
    "COBYQA": {
        "maxiter": _BUDGET,
        "maxfev": _BUDGET,
        "initial_tr_radius": _TENTH,
        "final_tr_radius": _TINY,
    },
    "differential_evolution": {"maxiter": _BUDGET, "polish": "L-BFGS-B with relative steps"},
    "dual_annealing": {
        "maxiter": _BUDGET,
        "maxfun": _BUDGET,
        "minimizer_kwargs": "L-BFGS-B with relative steps",
    },
    "direct": {"maxiter": _BUDGET, "maxfun": _BUDGET, "vol_tol": "0", "len_tol": "0"},
}


@dataclass
class BuiltIn(Solver):
    name: str
    module: str  # in this package, imported only where it is needed
    function: str
    options: dict[str, object] = field(default_factory=dict)
    black_box: bool = True
    revision: int = 1  # raised when the solver's behaviour changes, so that results never mix
    library: str | None = None  # that does its work, apart from NumPy and SciPy

    # What its function takes where `options` say nothing. It is repeated here for the record of an
    # experiment, because to import the library only for that would slow down the start.
    usual: dict[str, object] = field(default_factory=dict)
    described: dict[str, str] = field(default_factory=dict)  # those that depend on the problem
    can_restart: bool = True

    def __post_init__(self) -> None:
        self.text = self.name

    def _module(self) -> ModuleType:
        return import_module(f"{__package__}.{self.module}")

    def load(self) -> Function:
        return partial(getattr(self._module(), self.function), **self.options)

    def check(self, parameters: Parameters) -> None:
        if self.library and find_spec(self.library) is None:
            raise InputError(f"{self.name} needs {self.library}. Run `pip install {self.library}`.")
        if parameters and hasattr(self._module(), "check"):
            self._module().check(self.name, parameters, **self.options)
        else:
            super().check(parameters)

    def defaults(self) -> dict[str, str]:
        found = shown(self.usual | self.options) | self.described
        found.pop("method", None)  # which is part of the name
        library = self.library or ("scipy" if self.module == "scipy_methods" else None)
        return found | {"other options": f"{library}'s own"} if library else found

    def built_in(self) -> str:
        return f"{self.name}, revision {self.revision}"

    def libraries(self) -> set[str]:
        return {self.library} if self.library else set()


def _cma(name: str, **options: object) -> BuiltIn:
    usual = {"sigma": 1 / 3, "start": "uniform", "restarts": 0, "bipop": False}
    return BuiltIn(name, "cma_es", "cma_es", options, library="cma", usual=usual)


_SIMPLEX = {"xatol": "1e-10", "fatol": "1e-10", "maxfev": _BUDGET}
BUILT_IN = {
    solver.name: solver
    for solver in (
        _cma("cma"),
        _cma("cma-50-100", popsize=100, CMA_mu=50),
        _cma("ipop-cma", restarts=9),
        _cma("bipop-cma", restarts=9, bipop=True),
        BuiltIn("nelder-mead", "scipy_methods", "nelder_mead", described=_SIMPLEX),
        BuiltIn("pso", "particle_swarm", "particle_swarm", library="niapy", usual=SWARM),
        BuiltIn("random-search", "random_search", "random_search"),
        BuiltIn("swap", "swap", "swap"),
        BuiltIn("kmeans", "kmeans", "kmeans", black_box=False),
        BuiltIn("kmeans++", "kmeans", "kmeans_plus_plus", black_box=False),
    )
}


def scipy_methods() -> list[str]:
    """Those that the installed SciPy has."""
    release = tuple(map(int, metadata.version("scipy").split(".")[:2]))
    return [method for method in _SCIPY_REVISIONS if method != "COBYQA" or release >= (1, 14)]


def scipy_solver(given: str) -> BuiltIn:
    method = {known.lower(): known for known in _SCIPY_REVISIONS}.get(given.lower())
    if method is None:
        raise unknown("SciPy method", given, scipy_methods())
    if method not in scipy_methods():
        raise InputError(f"{method} needs SciPy 1.14 or later. Upgrade it.")
    return BuiltIn(
        f"scipy:{method}",
        "scipy_methods",
        "scipy_method",
        options={"method": method},
        revision=_SCIPY_REVISIONS[method],
        usual={"jac": RELATIVE_STEP} if method in GRADIENT_METHODS else {},
        described=_DEPARTURES.get(method, {"maxiter": _BUDGET}),
        can_restart=method != "direct",
    )
