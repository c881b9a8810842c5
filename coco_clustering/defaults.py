"""The defaults that the functions and the command line share."""

SUITE = "clustering"
TRIALS = 15
BUDGET_MULTIPLIER = 1000
SEED = 1
RESULTS = "exdata"
REPORT = "ppdata"
DIGITS = 6  # significant ones, of f in a report's tables
EXEC_TIMEOUT = 60.0  # seconds that an exec: solver may take to reach its next evaluation
PAPER_TRIALS = 50
# The paper limits Nelder-Mead and random search. The others stop by themselves, long before 1e6.
PAPER_BUDGETS = {
    "cma-50-100": 10**6,
    "cma": 10**6,
    "nelder-mead": 300_000,
    "random-search": 100_000,
    "kmeans": 10**6,
}
K = "2-10"  # of a new suite
TIME_LIMIT = 10.0  # seconds for each of its optima
