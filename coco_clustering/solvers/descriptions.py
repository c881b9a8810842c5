"""What each built-in solver is, and its source, for the reader of a report."""

_DESCRIPTIONS = {
    "cma": "CMA-ES (Hansen and Ostermeier, 2001) from pycma.",
    "cma-50-100": "CMA-ES (Hansen and Ostermeier, 2001) from pycma, with 50 parents and 100 "
    "offspring.",
    "ipop-cma": "CMA-ES from pycma, which doubles its population at each restart (Auger and "
    "Hansen, 2005).",
    "bipop-cma": "CMA-ES from pycma, which restarts with large and small populations in turn "
    "(Hansen, 2009).",
    "nelder-mead": "The simplex method (Nelder and Mead, 1965) from SciPy.",
    "pso": "A particle swarm with constriction (Clerc and Kennedy, 2002) from NiaPy.",
    "random-search": "Uniform random points of the box (Brooks, 1958).",
    "scipy:Nelder-Mead": "The simplex method (Nelder and Mead, 1965) from SciPy.",
    "scipy:Powell": "Line searches in conjugate directions (Powell, 1964) from SciPy.",
    "scipy:CG": "Conjugate gradients (Nocedal and Wright, 2006) from SciPy, on finite differences.",
    "scipy:BFGS": "A quasi-Newton method (Nocedal and Wright, 2006) from SciPy, on finite "
    "differences.",
    "scipy:L-BFGS-B": "A quasi-Newton method with limited memory (Byrd, Lu, Nocedal and Zhu, "
    "1995) from SciPy, on finite differences.",
    "scipy:TNC": "A truncated Newton method (Nash, 1984) from SciPy, on finite differences.",
    "scipy:SLSQP": "Sequential least squares programming (Kraft, 1988) from SciPy, on finite "
    "differences.",
    "scipy:COBYLA": "A trust-region method with linear models (Powell, 1994) from SciPy.",
    "scipy:COBYQA": "A trust-region method with quadratic models (Ragonneau, 2022) from SciPy.",
    "scipy:trust-constr": "A trust-region method (Conn, Gould and Toint, 2000) from SciPy, on "
    "finite differences.",
    "scipy:differential_evolution": "Differential evolution (Storn and Price, 1997) from SciPy.",
    "scipy:dual_annealing": "Generalised simulated annealing with a local search (Xiang, Sun, Fan "
    "and Gong, 1997) from SciPy.",
    "scipy:direct": "DIRECT, which divides the box into rectangles (Gablonsky and Kelley, 2001), "
    "from SciPy.",
}

_SEEDS = "seeds that are spread as in k-means++ (Arthur and Vassilvitskii, 2007)"
_SWAP = "Made for this problem by this package: it knows that x is k centres, takes"
_MOVES = "by finite differences, and moves centres beside other centres."
_ON_SQUARES = {
    "kmeans": "k-means: Lloyd's steps (Lloyd, 1982) from random data points.",
    "kmeans++": f"k-means: Lloyd's steps (Lloyd, 1982) from {_SEEDS}.",
    "swap": f"{_SWAP} Lloyd's steps (Lloyd, 1982) {_MOVES}",
}
_TO_MEDIANS = "Not k-means here: Weiszfeld's steps (Weiszfeld, 1937) towards the clusters' medians"
_ON_DISTANCES = {
    "kmeans": f"{_TO_MEDIANS}, from random data points.",
    "kmeans++": f"{_TO_MEDIANS}, from {_SEEDS}.",
    "swap": f"{_SWAP} Weiszfeld's steps (Weiszfeld, 1937) {_MOVES}",
}


def description(solver_text: str, squared: bool) -> str:
    """One sentence on a built-in solver, or "" for any other. `squared`: f is a sum of squares."""
    by_objective = _ON_SQUARES if squared else _ON_DISTANCES
    return (_DESCRIPTIONS | by_objective).get(solver_text, "")
