from pathlib import Path

import pytest
from helpers import cli, contents, python, records

from coco_clustering.solvers import lean_pycma
from coco_clustering.solvers.loading import load_solver

SMALL = ["--datasets", "ruspini", "--k", "2", "--trials", "2", "--no-report"]


@pytest.mark.parametrize(
    ("solvers", "expected"),
    [
        (["ipop-cma"], True),
        (["kmeans", "cma"], True),
        (["kmeans"], False),
        (["cma", lambda problem, budget, rng: None], False),
    ],
)
def test_it_is_for_built_in_solvers_that_need_pycma(solvers, expected):
    assert lean_pycma.suits([load_solver(solver) for solver in solvers]) is expected


def test_the_optional_libraries_are_left_out_and_can_still_be_imported():
    source = """
import sys
from coco_clustering.solvers import lean_pycma
lean_pycma.load()
print([name for name in ("cma", "matplotlib", "scipy.stats") if name in sys.modules])
import matplotlib, scipy.stats
"""
    done = python(source)
    assert (done.stdout, done.stderr) == ("['cma']\n", "")


@pytest.mark.slow
def test_workers_give_the_same_bytes_as_the_whole_of_pycma():
    solvers = ["cma", "cma-50-100", "ipop-cma", "bipop-cma", "scipy:differential_evolution"]
    flags = [*SMALL, "--no-stop-at-target", "-b", "400"]
    for jobs in ("1", "2"):
        cli("run", *solvers, *flags, "--jobs", jobs, "--output", jobs)
    assert contents("1") == contents("2")


@pytest.mark.slow
def test_a_users_solver_beside_ours_finds_the_whole_of_pycma():
    Path("mine.py").write_text("""
def solve(problem, budget, rng):
    import cma, scipy.stats
    assert cma.s.figsave and cma.fitness_models._kendalltau is scipy.stats.kendalltau
    problem(problem.initial_solution)
""")
    cli("run", "cma", "mine.py:solve", *SMALL, "--no-restarts", "--jobs", "2")
    assert [record.status for record in records("exdata/solve")] == ["complete"] * 2
