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
    "scipy:differential_evolution": "Differential evolution (Storn and Price, 1997) from SciPy, "
    "within the box. One member begins at the starting point.",
    "scipy:dual_annealing": "Generalised simulated annealing with a local search (Xiang, Sun, Fan "
    "and Gong, 1997) from SciPy, within the box.",
    "scipy:direct": "DIRECT, which divides the box into rectangles (Gablonsky and Kelley, 2001), "
    "from SciPy.",
}

_SEEDS = "centres that are spread as in k-means++ (Arthur and Vassilvitskii, 2007)"
_PASS = "It ends when no centre moves. Each pass over the data counts as one evaluation"
_PASS_AND_SEEDS = f"{_PASS}, and so does that spreading"
_SWAP = "Made for this problem by this package: it knows that x is k centres, takes"
_MOVES = "by finite differences, and moves centres beside other centres."
_ON_SQUARES = {
    "kmeans": f"k-means: Lloyd's steps (Lloyd, 1982) from random data points. {_PASS}.",
    "kmeans++": f"k-means: Lloyd's steps (Lloyd, 1982) from {_SEEDS}. {_PASS_AND_SEEDS}.",
    "swap": f"{_SWAP} Lloyd's steps (Lloyd, 1982) {_MOVES}",
}
_TO_MEDIANS = "Not k-means here: Weiszfeld's steps (Weiszfeld, 1937) towards the clusters' medians"
_ON_DISTANCES = {
    "kmeans": f"{_TO_MEDIANS}, from random data points. {_PASS}.",
    "kmeans++": f"{_TO_MEDIANS}, from {_SEEDS}. {_PASS_AND_SEEDS}.",
    "swap": f"{_SWAP} Weiszfeld's steps (Weiszfeld, 1937) {_MOVES}",
}


_OF_THE_WIDTH = "of the box's width in each coordinate"
# What a parameter's name and number do not tell. A key is a name, or a name with its value.
_OF_CMA = {
    "sigma": f"the first step size, as a share {_OF_THE_WIDTH}",
    "start=uniform": "at the instance's starting point",
    "start=middle": "at the middle of the box",
    "popsize": "offspring in a generation",
    "CMA_mu": "parents",
    "restarts": "pycma's own",
}
_MEANINGS = {
    **dict.fromkeys(("cma", "cma-50-100", "ipop-cma", "bipop-cma"), _OF_CMA),
    "pso": {
        "w": "the inertia",
        "c1": "the pull of a particle's best",
        "c2": "that of the swarm's best",
        "max_velocity": f"as a share {_OF_THE_WIDTH}",
    },
    "scipy:differential_evolution": {
        "popsize": "members for each dimension",
        "maxiter=the budget": "so that this limit never ends a trial",
    },
}
_OF_SCIPY = {
    "maxiter=the budget": "so that this limit never ends a trial",
    "xatol": "in the units of the coordinates",
    "fatol": "in the units of f",
    "jac='2-point'": "forward differences, with relative steps",
    "jac='3-point'": "central differences, with relative steps",
}
_LIBRARIES = {"cma's own": "pycma", "niapy's own": "NiaPy", "scipy's own": "SciPy"}


def in_words(solver_text: str, key: str, value: str) -> str:
    """A parameter with its unit or meaning, if it is a built-in solver's and needs one."""
    is_scipys = solver_text == "nelder-mead" or solver_text.startswith("scipy:")
    meanings = _MEANINGS.get(solver_text, _OF_SCIPY if is_scipys else {})
    if solver_text and key == "other options":
        return f"otherwise the defaults of {_LIBRARIES.get(value, value)}"
    if solver_text and value == repr(1 / 3):
        value = "1/3"
    meaning = meanings.get(f"{key}={value}") or meanings.get(key)
    return f"{key}={value} ({meaning})" if meaning else f"{key}={value}"


def description(solver_text: str, squared: bool) -> str:
    """On a built-in solver, or "" for any other. `squared`: f is a sum of squares."""
    by_objective = _ON_SQUARES if squared else _ON_DISTANCES
    return (_DESCRIPTIONS | by_objective).get(solver_text, "")
