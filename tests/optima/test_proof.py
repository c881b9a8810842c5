import itertools
import json
import math
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import F_STAR, ROOT, exact_f, read_csv

from coco_clustering.optima import checker, proof
from coco_clustering.optima.allowance import WORK_PER_SECOND, Allowance
from coco_clustering.optima.cases import prove
from coco_clustering.optima.descent import descend
from coco_clustering.optima.proof import solve
from coco_clustering.optima.search import search
from coco_clustering.problems.objective import Objective

HEXAGON = np.array([[math.cos(i * math.pi / 3), math.sin(i * math.pi / 3)] for i in range(6)])
TRIANGLES = np.vstack([HEXAGON[::2], HEXAGON[::2] + 9])


def table(name):
    return np.loadtxt(ROOT / f"data/{name}.csv", delimiter=",", skiprows=1)


def enumerated(points, k):
    labels = np.array(list(itertools.product(range(k), repeat=len(points))))
    members = (labels[:, None] == np.arange(k)[:, None]).astype(float)
    points = points - points.mean(axis=0)
    explained = ((members @ points) ** 2).sum(axis=2) / np.maximum(members.sum(axis=2), 1)
    return (points**2).sum() - explained.sum(axis=1).max()


@pytest.mark.parametrize(
    ("points", "k"),
    [
        *((np.random.default_rng(d).normal(size=(9, d)), 3) for d in (1, 2, 3, 4)),
        (np.random.default_rng(0).normal(size=(9, 2)), 1),
        (np.random.default_rng(0).normal(size=(8, 2)) + 1e8, 2),
        (np.random.default_rng(0).normal(size=(8, 2)) * 1e-80, 2),
        (np.array([[0.0, 1], [0, 1], [1, 1], [2, 1], [2, 1], [3, 1], [5, 1]]), 3),
        (HEXAGON, 4),
        (TRIANGLES, 3),
    ],
)
def test_search_and_proof_agree_with_enumeration(points, k):
    least = enumerated(points, k)
    found, certificate = solve(points, k, seconds=60)
    assert found.value == pytest.approx(least, rel=1e-12, abs=0)
    assert least * (1 - 1e-9) <= found.lower_bound <= least
    assert checker.lower_bound(points, k, json.loads(json.dumps(certificate))) >= found.lower_bound


def test_a_proof_that_needs_cases_has_a_bound_wherever_it_is_cut_short():
    points, f_star = table("ruspini"), F_STAR["ruspini", 8]
    centres, full = search(points, 8), Allowance()
    certificate = prove(Objective(points), centres, full)[1]
    assert "cases" in certificate
    assert f_star * (1 - 1e-9) <= checker.lower_bound(points, 8, certificate) <= f_star
    for share in (0.3, 0.5, 0.7):
        certificate = prove(Objective(points), centres, Allowance(full.done * share))[1]
        assert 0.9 * f_star < checker.lower_bound(points, 8, certificate) <= f_star


def test_the_prover_replaces_the_second_best_iris_partition():
    points, rng = table("iris"), np.random.default_rng(0)
    local = (descend(Objective(points), rng.choice(points, 3), Allowance()) for _ in range(100))
    second = next(c for value, c in local if f"{value:.6f}" == "78.855666")
    centres, certificate = prove(Objective(points), second, Allowance())
    assert float(exact_f(points, centres)) == pytest.approx(F_STAR["iris", 3], rel=1e-13)
    assert checker.lower_bound(points, 3, certificate) == pytest.approx(F_STAR["iris", 3], rel=1e-9)


def test_a_table_that_is_too_long_is_bounded_by_blocks(monkeypatch):
    monkeypatch.setattr(proof, "MOST_POINTS", 40)
    found, certificate = solve(table("ruspini"), 4, seconds=60)
    assert certificate["rows"] == 2 and found.status == "best known"
    assert 0.8 * F_STAR["ruspini", 4] < found.lower_bound < F_STAR["ruspini", 4]


def test_a_table_that_is_too_wide_is_bounded_by_blocks():
    points = np.random.default_rng(0).normal(size=(10, 21))
    allowance = Allowance(0.6 * WORK_PER_SECOND)
    certificate = proof._certify(Objective(points), search(points, 2), allowance, gap=0.0)[1]
    assert certificate["columns"] == 7
    assert 0 < checker.lower_bound(points, 2, certificate) < enumerated(points, 2)


@pytest.mark.slow
def test_no_time_still_gives_a_local_optimum_of_a_large_table():
    points = np.random.default_rng(0).random((100_000, 2))
    found, certificate = solve(points, 50, seconds=0)
    assert certificate is None and found.lower_bound == 0
    # No 50 cells in the unit square do better than regular hexagons (Fejes Tóth).
    hexagons = len(points) * 5 / (18 * math.sqrt(3)) / 50
    assert 0.99 * hexagons < found.value < 1.05 * hexagons


def test_the_clock_ends_a_search_whose_work_is_unlimited(monkeypatch):
    readings = itertools.count()  # a clock that gains a second whenever it is read
    clock = SimpleNamespace(monotonic=lambda: next(readings))
    monkeypatch.setattr("coco_clustering.optima.allowance.time", clock)
    limit = Allowance(deadline=50)
    search(np.random.default_rng(0).random((300, 2)), 20, allowance=limit)
    # Without a deadline, six populations must each have 300 children that gain nothing.
    assert 50 < next(readings) < 6 * 300


def test_a_search_that_is_cut_short_repeats_and_keeps_known_centres():
    points = table("large/gr666")
    first, again, other = (search(points, 80, (), Allowance(1e8), seed) for seed in (0, 0, 1))
    assert first.tolist() == again.tolist() != other.tolist()
    best = json.loads((ROOT / "data/large/gr666.optima.json").read_text())["80"]["centres"]
    assert search(points, 80, [np.array(best)], Allowance(0)).tolist() == best


@pytest.mark.parametrize("key", [("gr202", 5), ("gr202", 15)], ids=str)
def test_published_optima_are_found_and_proven(key):
    rows = read_csv(ROOT / "tests/reference/published-optima.csv")
    (published,) = (row["f_star"] for row in rows if (row["dataset"], int(row["k"])) == key)
    found, _ = solve(table(f"large/{key[0]}"), key[1], seconds=60)
    assert found.proven
    assert abs(found.value - float(published)) < 10 ** -len(published.partition(".")[2])
