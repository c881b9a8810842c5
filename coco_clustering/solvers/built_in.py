"""The solvers that have a name."""

from dataclasses import dataclass, field
from functools import partial
from importlib import import_module

from coco_clustering.errors import unknown
from coco_clustering.solvers.protocol import Fingerprint, Function, Solver

SCIPY_METHODS = (
    *("Nelder-Mead", "Powell", "COBYLA", "COBYQA"),
    *("CG", "BFGS", "L-BFGS-B", "TNC", "SLSQP", "trust-constr"),
    *("differential_evolution", "dual_annealing", "direct"),
)


@dataclass
class BuiltIn(Solver):
    name: str
    summary: str
    function: str  # `module.function` in this package, imported only where it runs
    cost: float = 30.0
    options: dict[str, object] = field(default_factory=dict)
    black_box: bool = True
    revision: int = 1  # raised when the solver's behaviour changes, so that results never mix

    @property
    def module(self) -> str:
        return self.function.partition(".")[0]

    def load(self) -> Function:
        module = import_module(f"{__package__}.{self.module}")
        return partial(getattr(module, self.function.partition(".")[2]), **self.options)

    def fingerprint(self) -> Fingerprint:
        return {"built-in": f"{self.name}, revision {self.revision}"}


BUILT_IN = {
    solver.name: solver
    for solver in (
        BuiltIn("cma", "CMA-ES with pycma's default population", "cma_es.cma_es", 80),
        BuiltIn(
            "cma-50-100",
            "CMA-ES with μ=50, λ=100",
            "cma_es.cma_es",
            options={"popsize": 100, "CMA_mu": 50},
        ),
        BuiltIn(
            "ipop-cma",
            "CMA-ES that doubles its population at each restart",
            "cma_es.cma_es",
            50,
            {"restarts": 9},
        ),
        BuiltIn(
            "bipop-cma",
            "CMA-ES that restarts with large and small populations in turn",
            "cma_es.cma_es",
            60,
            {"restarts": 9, "bipop": True},
        ),
        BuiltIn("nelder-mead", "Nelder-Mead, to tolerances of 1e-10", "scipy_methods.nelder_mead"),
        BuiltIn("random-search", "Uniform points of the box", "random_search.random_search", 1),
        BuiltIn("kmeans", "k-means from random data points", "kmeans.kmeans", 10, black_box=False),
        BuiltIn(
            "kmeans++",
            "k-means from k-means++ seeds",
            "kmeans.kmeans_plus_plus",
            15,
            black_box=False,
        ),
    )
}


def scipy_solver(method: str) -> BuiltIn:
    for known in SCIPY_METHODS:
        if known.lower() == method.lower():
            return BuiltIn(
                f"scipy:{known}", "", "scipy_methods.scipy_method", 50, {"method": known}
            )
    raise unknown("SciPy method", method, SCIPY_METHODS)
