"""The rotated suite against its definition, and IOHClustering's against that package's values."""

import hashlib

import numpy as np
import pytest
from helpers import F_STAR, ROOT, cli, read_csv
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

import coco_clustering as cc
from coco_clustering.problems.catalogue import load_suite

ROTATED, WEBER = "clustering-rotated", "clustering-weber"
DATA = {dataset.name: dataset.points for dataset in load_suite().datasets}


def shrinkage(points):
    return (
        3.5 / np.linalg.norm(points - (points.min(axis=0) + points.max(axis=0)) / 2, axis=1).max()
    )


@given(st.integers(0, 26), st.integers(1, 10**12))
def test_every_rotated_instance_is_the_papers_problem_in_bbobs_box(position, instance):
    problem = cc.Suite(ROTATED, {"instances": instance})[position]
    original, scale = DATA[problem.dataset], shrinkage(DATA[problem.dataset])
    assert problem.id.startswith(f"{ROTATED}_f") and set(problem.upper_bounds) == {5}
    assert np.allclose(pdist(problem.points), pdist(original) * scale, rtol=0, atol=1e-13)
    found = cc.optimum(problem.dataset, problem.k, ROTATED, instance)
    assert found.value == pytest.approx(F_STAR[problem.dataset, problem.k] * scale**2, rel=1e-13)
    assert np.abs(problem.points).max() <= 4 and np.abs(found.centres).max() <= 4
    assert problem(found.centres.ravel()) == pytest.approx(found.value, rel=1e-12)
    assert problem.final_target_hit


def test_rotations_are_uniform_and_keep_their_bits():
    dataset = load_suite(ROTATED).datasets[0]
    rotations = [dataset.instance(i).rotation for i in range(1, 401)]
    matrices = np.array([rotation.matrix for rotation in rotations])
    # An entry of a uniform orthogonal 4×4 matrix has mean 0 and variance 1/4.
    assert (
        np.abs(matrices.mean(axis=0)).max() < 0.1
        and np.abs(matrices.var(axis=0) - 0.25).max() < 0.05
    )
    assert 0.49 < np.abs([rotation.shift for rotation in rotations]).max() <= 0.5
    # Results rest on these bits, so no platform and no release may change them.
    points = b"".join(p.points.tobytes() for p in cc.Suite(ROTATED, "", "dimensions: 12"))
    assert hashlib.sha256(points).hexdigest()[:16] == "8b098dd073310546"


def test_centres_are_drawn_in_the_datas_own_frame():
    folder = cc.run("swap", suite=ROTATED, datasets="ruspini", k=3, trials=2, jobs=1)
    drawn = read_csv(cc.report(folder).with_name("figures") / "centres-ruspini-k3.csv")
    centres = [[float(row["x1"]), float(row["x2"])] for row in drawn]
    assert cdist(centres, cc.optimum("ruspini", 3).centres).min(axis=0).max() < 0.01


def test_values_equal_iohclusterings_own():
    suite, rows = (
        cc.Suite("clustering-ioh", "instances: 1"),
        read_csv(ROOT / "tests/reference/iohclustering.csv"),
    )
    assert len(suite) == 40 and len(rows) == 80
    for row in rows:
        problem = suite.get_problem_by_function_dimension_instance(
            int(row["function"]), 2 * int(row["k"]), 1
        )
        x = np.array(row["x"].split(), float)
        assert (
            problem(x) == problem.evaluate_many([x])[0] == pytest.approx(float(row["f"]), rel=1e-12)
        )
        problem(cc.optimum(problem.dataset, problem.k, "clustering-ioh").centres.ravel())
        assert problem.final_target_hit


@pytest.mark.parametrize(
    ("name", "shape", "k", "total", "f_star"),
    [
        ("iris", (150, 4), 3, 2078.7, 96.540269364),
        ("iris_uci", (150, 4), 3, 2078.2, 96.655482118),
        ("wine", (178, 13), 3, 159975.296, 16292.184645),
        ("glass", (214, 9), 6, 21698.0302, 210.00104234),
        ("cmc", (1473, 9), 3, 72374, 5532.1847207),
        ("cancer", (683, 9), 2, 19353, 2964.3869700),
        ("thyroid", (215, 5), 3, 27633.8, 1866.4661685),
    ],
)
def test_the_problems_of_the_sum_of_distances(name, shape, k, total, f_star):
    """The totals and optima come from a separate program."""
    (problem,) = (p.id for p in cc.Suite(WEBER, "instances: 1") if p.dataset == name)
    problem = cc.Suite(WEBER).get_problem(problem)
    points, found = problem.points, cc.optimum(name, k, WEBER)
    assert (points.shape, problem.k) == (shape, k) and points.sum() == pytest.approx(total, 1e-10)
    assert problem.lower_bounds.tolist() == points.min(axis=0).tolist() * k
    assert problem.upper_bounds.tolist() == points.max(axis=0).tolist() * k
    start = problem.initial_solution
    assert (problem.lower_bounds <= start).all() and (start <= problem.upper_bounds).all()
    assert found.value == pytest.approx(f_star, rel=5e-11)
    assert cdist(points, found.centres).min(axis=1).sum() == pytest.approx(found.value, rel=1e-14)
    assert problem(found.centres.ravel()) == pytest.approx(found.value, rel=1e-14)
    assert problem.final_target_hit


def test_list():
    printed = cli("list", "--suite", "clustering-large").stdout
    assert all(name in printed for name in (ROTATED, "clustering-ioh", "u1060", "swap (baseline)"))
    assert cc.Suite("clustering-large").dimensions == [20, 40, 80, 160]


def test_format_2_opens():
    sample = ROOT / "tests/formats/2"
    trials = cc.load_results(sample / "run").trials()
    assert trials["evaluations"].tolist() == [3]
    # The points 0, 1, 10 and 11 lie 5.5 from their middle, and f is a mean over the four.
    f_star = cc.optimum("line", 2, sample / "suite/line.toml").value
    assert f_star == pytest.approx((3.5 / 5.5) ** 2 / 4)
    assert trials["gap"][0] == pytest.approx(trials["best_f"][0] / f_star - 1)
