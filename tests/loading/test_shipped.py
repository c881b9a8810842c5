"""The shipped baselines, and the comparison with the paper."""

import math
import re
import shutil
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from helpers import COMMAND, ROOT, TINY, cli, execute, python, read_csv
from regenerate import baseline_experiments

import coco_clustering as cc
from coco_clustering.experiments.runner import Scope, carry_out
from coco_clustering.files import shipped_suites
from coco_clustering.loading import baselines
from coco_clustering.loading.load import load
from coco_clustering.problems.catalogue import load_suite

SUITE = load_suite()
SPECS = {spec.key: spec for spec in SUITE.problems}


@cache
def shipped_with(suite):
    return {solver.baseline: solver for solver in load([], "all", suite).loaded}


@cache
def objective_of(dataset, instance):
    return dataset.instance(instance).objective


@pytest.fixture
def shipped():
    return shipped_with("clustering")


def ert(runs, target):
    runtimes = []
    for run in runs:
        rows = (row.split() for row in run.trial.rows["dat"].splitlines()[1:])
        runtimes.append(next((int(row[0]) for row in rows if float(row[2]) <= target), None))
    spent = sum(t or run.evaluations for run, t in zip(runs, runtimes, strict=True))
    return spent / sum(map(bool, runtimes)) if any(runtimes) else math.inf


@pytest.mark.parametrize("name", shipped_suites())
def test_what_ships(name):
    suite, solvers = load_suite(name), shipped_with(name)
    wanted = {"cma", "random-search", "kmeans++", "swap", "scipy:L-BFGS-B"}
    assert wanted | {"scipy:differential_evolution"} <= set(solvers)
    for solver in solvers.values():
        assert [len(runs) for runs in solver.runs.values()] == [15] * len(suite.problems)
        for run in solver.all_runs:
            budget, record = suite.baselines.budgets[solver.baseline], run.trial.record
            assert run.evaluations == budget * run.spec.dimension or run.gap <= 1e-8
            assert not run.spec.beaten_by(run.best_f)
            objective = objective_of(run.spec.dataset, record.instance)
            assert objective.many(np.array([record.best_x]))[0] == run.best_f


@pytest.mark.parametrize("name", shipped_suites())
def test_the_virtual_best_is_the_least_ert_of_the_general_black_box_solvers(name):
    suite = load_suite(name)
    rivals = [s for s in shipped_with(name).values() if s.black_box and s.baseline != "swap"]
    for spec in suite.problems[::2]:
        best = baselines.virtual_best(suite, spec)
        for position, target in [(5, 10), (10, 1), (20, 0.01), (35, 1e-5), (50, 1e-8)]:
            least = min(ert(solver.runs_on(spec), target) for solver in rivals)
            assert (best[position]["ert"] if position < len(best) else math.inf) == least


def evaluations_that_repeat(solver):
    """For how many evaluations a new trial on Ruspini, k=2, must follow the shipped one."""
    made_with = solver.sources[0].manifest.libraries
    # With another version of the solver's library, only the first generation is the same.
    if "cma" in solver.baseline and made_with["cma"] != version("cma"):
        return 8  # pycma's default population in 4 dimensions
    if solver.baseline == "scipy:differential_evolution" and made_with["scipy"] != version("scipy"):
        return 60  # SciPy's default population: 15 points for each of the 4 dimensions
    # SciPy sorts the simplex with np.argsort. Its order of ties varies by version and processor.
    sorts_as_then = np.argsort([3.0, 3.0, 1.0, 1.0, 3.0]).tolist() == [3, 2, 1, 0, 4]
    if solver.baseline == "nelder-mead" and not sorts_as_then:
        return 6  # the first simplex in 4 dimensions has 5 points
    # BLAS varies by processor, so paths part once rounding matters. Until then, which for CMA-ES
    # is a dozen generations, step sizes and updates must be the same.
    return {"cma-50-100": 300, "scipy:L-BFGS-B": 10, "swap": 7}.get(solver.baseline, 100)


def test_a_part_regenerates(shipped):
    experiments = baseline_experiments(Scope("clustering", "ruspini", 2, 3, "again"))
    assert carry_out(experiments, jobs=1) == []
    for fresh in load("again").loaded:
        pairs = zip(fresh.runs["ruspini", 2], shipped[fresh.name].runs["ruspini", 2], strict=False)
        for new, old in pairs:
            if fresh.name in ("random-search", "kmeans", "kmeans++"):
                assert new.trial == old.trial
            else:
                repeatable = evaluations_that_repeat(shipped[fresh.name])
                early = np.arange(1.0, min(repeatable, old.evaluations))
                assert new.gap_after(early) == pytest.approx(
                    old.gap_after(early), rel=1e-3, abs=1e-7
                )
                assert max(new.gap, old.gap) <= 1e-8


def test_the_swarms_baseline_regenerates():
    pytest.importorskip("niapy")
    settings = {"suite": "clustering-weber", "datasets": "iris", "trials": 1, "jobs": 1}
    (fresh,) = load(cc.run("pso", max_evaluations=400, **settings)).loaded
    new, old = fresh.runs["iris", 3][0], shipped_with("clustering-weber")["pso"].runs["iris", 3][0]
    early = np.arange(1.0, 400)
    assert new.gap_after(early) == pytest.approx(old.gap_after(early), rel=1e-6)


def test_the_manuals_table_of_best_ert(shipped):
    manual = (ROOT / "docs/paper.md").read_text("utf-8")
    table = re.findall(r"(?m)^\| (\d+) \| (.*) \| (.*) \| (.*) \|$", manual)
    assert len(table) == 9
    for k, *cells in table:
        for dataset, cell in zip(("iris", "ruspini", "german_towns"), cells, strict=True):
            rivals = {
                n: e.runs[dataset, int(k)]
                for n, e in shipped.items()
                if n in SUITE.baselines.virtual_best
            }
            name = min(rivals, key=lambda name: ert(rivals[name], 1e-8))
            solved = sum(run.gap <= 1e-8 for run in rivals[name])
            expected = f"{ert(rivals[name], 1e-8):,.0f} (`{name}`, {solved}/15)"
            swap = shipped["swap"].runs[dataset, int(k)]
            assert cell == f"{expected if solved else 'unsolved'}; {ert(swap, 1e-8):,.0f}"


def test_baselines_never_merge_with_a_users_results():
    # A note on the baseline's other problems would be a warning, and fail the test.
    cc.report(cc.run("kmeans", **TINY), baselines="kmeans", max_evaluations=40)
    rows = [row for row in read_csv("ppdata/tables/ert-ruspini-k2.csv") if row["target"] == "10.0"]
    assert [(r["solver"], r["trials"]) for r in rows] == [
        ("kmeans", "3"),
        ("kmeans (baseline)", "15"),
    ]
    best = baselines.virtual_best(SUITE, SPECS["ruspini", 2])[5]["ert"]
    assert float(rows[0]["ratio_to_virtual_best"]) == pytest.approx(float(rows[0]["ert"]) / best)
    assert "virtual best, version 2" in Path("ppdata/index.html").read_text("utf-8")


def test_a_baseline_unpacks_to_an_ordinary_result_folder():
    shutil.unpack_archive(SUITE.baselines.archive("cma"), ".")
    assert cc.load_results("cma").solvers == ["cma"]


@pytest.mark.slow
def test_a_suite_ships_as_files_alone():
    """With baselines of its own, in a copy of the package whose Python is untouched."""
    for folder in ("coco_clustering", "postprocessing", "suites"):
        shutil.copytree(ROOT / folder, folder, ignore=shutil.ignore_patterns("*.pyc"))
    shutil.copytree(ROOT / "data", "data", ignore=shutil.ignore_patterns("*.xz"))
    suite = cc.new_suite({"pairs": [0, 1, 10, 11, 30]}, "tiny", k="2-3", output="suites")
    shipping = (
        'version = 7\nfolder = "tiny"\ntrials = 3\nvirtual_best = ["swap"]\nbudgets.swap = 50'
    )
    suite.write_text(f"{suite.read_text()}\n[baselines]\n{shipping}\n")
    tool = [COMMAND[0], ROOT / "tools/regenerate.py", "baselines", "work", "tiny", "--jobs", 1]
    execute(tool, env={"PYTHONPATH": "."})
    cli("run", "kmeans", "--suite", "tiny", "--trials", 2, "--baselines", "all", "--jobs", 1)
    assert {row["solver"] for row in read_csv("ppdata/ert.csv")} == {"kmeans", "swap (baseline)"}
    assert "virtual best, version 7" in Path("ppdata/index.html").read_text("utf-8")
    ids = "import cocoex, coco_clustering as c; c.register(); print(cocoex.Suite('tiny','','')[0])"
    assert "tiny_f001_i01_d02" in python(ids).stdout
    assert "suite = 'tiny'" in Path("exdata/kmeans/bbobexp_f1.info").read_text()
