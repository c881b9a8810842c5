"""Optima and proofs for the sum of distances, against brute force and against false proofs."""

import copy
import itertools
import json
import math
from dataclasses import replace
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from coco_clustering.optima import checker, distance_floor, search
from coco_clustering.optima.proof import solve
from coco_clustering.optima.verification import check
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.criteria import DISTANCES
from coco_clustering.problems.specs import Optimum

SEEDS = st.integers(0, 10**6)


def least_cost(cluster):
    """By SciPy's BFGS, or at one of the points, where the sum has no gradient."""

    def cost(centre):
        offsets = centre - cluster
        lengths = np.linalg.norm(offsets, axis=1)
        return lengths.sum(), (offsets / (lengths[:, None] + 1e-300)).sum(axis=0)

    start = cluster.mean(axis=0) + 1e-3
    smooth = minimize(cost, start, jac=True, options={"gtol": 1e-9}).fun
    return min(smooth, cdist(cluster, cluster).sum(axis=1).min())


def cost_of_every_subset(points):
    subsets = itertools.product([False, True], repeat=len(points))
    return {s: least_cost(points[list(s)]) if any(s) else 0.0 for s in subsets}


def brute_force(points, k):
    costs = cost_of_every_subset(points)
    return min(
        sum(costs[tuple(label == j for label in labels)] for j in range(k))
        for labels in itertools.product(range(k), repeat=len(points))
    )


@pytest.mark.parametrize(
    ("points", "k"),
    [
        *((np.random.default_rng(d).normal(size=(6, d)), 2) for d in (1, 2, 3, 5)),
        (np.random.default_rng(7).normal(size=(7, 2)), 3),
        (np.random.default_rng(0).normal(size=(6, 2)), 1),
        (np.array([[0.0, 1], [0, 1], [1, 1], [2, 1], [2, 1], [5, 1]]), 2),
        (np.array([[0.0, 0], [1, 0], [0.5, 0.8], [9, 9], [10, 9], [9.5, 9.8]]), 3),
    ],
)
def test_tiny_tables_agree_with_brute_force(points, k, monkeypatch):
    monkeypatch.setattr(search, "AGREEMENT", 1)
    monkeypatch.setattr(search, "PATIENCE", 0)
    least = brute_force(points, k)
    found, certificate = solve(points, k, seconds=60, criterion=DISTANCES)
    assert found.value == pytest.approx(least, rel=1e-11)
    assert least * (1 - 1e-9) <= found.lower_bound <= least
    assert checker.lower_bound(points, k, json.loads(json.dumps(certificate)), 1) <= least


@given(SEEDS, st.sampled_from([1e-30, 1, 1e40]))
def test_exact_cost_agrees_with_decimal_arithmetic(seed, scale):
    rng = np.random.default_rng(seed)
    points, centres = rng.integers(-3, 4, (5, 2)) * scale / 3, rng.normal(size=(2, 2)) * scale

    def distance(x, c):
        return sum((Decimal(a) - Decimal(b)) ** 2 for a, b in zip(x, c, strict=True)).sqrt()

    with localcontext(prec=80):
        expected = sum(min(distance(x, c) for c in centres) for x in points)
    assert abs(checker.exact_cost(points, centres, 1) / Fraction(expected) - 1) < 1e-50


@given(SEEDS, st.integers(1, 4))
def test_no_box_bound_exceeds_phi(seed, d):
    rng = np.random.default_rng(seed)
    points, multipliers = rng.normal(size=(12, d)), rng.normal(1, 1, 12)
    low = points[0] if seed % 2 else rng.normal(size=d)  # a corner on a point, where φ has a kink
    high = low + 10 ** rng.uniform(-6, 0.5, d)
    inside = np.clip(rng.uniform(2 * low - high, 2 * high - low, (500, d)), low, high)
    phi = np.minimum(cdist(inside, points) - multipliers, 0).sum(axis=1)
    box = distance_floor.Boxes(low[None], high[None], low[None])
    assert distance_floor.bound_boxes(points, multipliers, box).bounds[0] <= phi.min()


@pytest.mark.parametrize("seed", range(9))
def test_a_floor_is_accepted_just_below_the_least_phi_and_not_above(seed, monkeypatch):
    monkeypatch.setattr(distance_floor, "_BATCH", [60, 30_000][seed % 2])
    rng = np.random.default_rng(seed)
    points, multipliers = rng.normal(size=(5, 1 + seed % 3)), rng.normal(1.5, 0.5, 5)
    costs = cost_of_every_subset(points)
    least = min(cost - multipliers[list(subset)].sum() for subset, cost in costs.items())
    leaf = {"multipliers": multipliers.tolist(), "floors": [least - 1e-9]}
    assert checker.lower_bound(points, 2, leaf, 1) == pytest.approx(multipliers.sum() + 2 * least)
    with pytest.raises(checker.Rejected, match="below its stated floor"):
        checker.lower_bound(points, 2, {**leaf, "floors": [least + 1e-9]}, 1)


@given(SEEDS, st.sampled_from([0, 1e9]))
def test_the_allowance_covers_the_rounding_of_a_turn(seed, offset):
    rng = np.random.default_rng(seed)
    points, axes = rng.normal(size=(4, 3)) + offset, rng.normal(size=(3, 3))
    turned, allowance = checker.on_axes(points, axes)
    exact = np.vectorize(Fraction, otypes=[object])
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    errors = (exact(points) - exact(middle)) @ exact(axes).T - exact(turned)
    assert np.abs(errors).sum() <= allowance < 1e-12


# One centre for (0, 0) and (3, 4) costs 5. With λ = 6, φ is never below 5 − 12.
PAIR = np.array([[0.0, 0], [3, 4]])


def pair_leaf(distance):
    return {"multipliers": [distance + 1] * 2, "floors": [-distance - 2.001]}


def test_axes_that_stretch_the_data_gain_nothing():
    turned = {"axes": [[0.6, 0.8], [-0.8, 0.6]], "proof": pair_leaf(5)}
    assert checker.lower_bound(PAIR, 1, turned, 1) == pytest.approx(4.999)
    for axes, distance in [([[1.2, 1.6]], 10), ([[0.6, 0.8]] * 4, 10)]:
        assert checker.lower_bound(PAIR, 1, {"axes": axes, "proof": pair_leaf(distance)}, 1) < 5


def test_bounds_on_columns_do_not_add_up():
    proof = {"rows": 1, "columns": 2, "blocks": [pair_leaf(3), pair_leaf(4)]}
    assert checker.lower_bound(PAIR, 1, proof, 1) == pytest.approx(math.hypot(2.999, 3.999))


def shipped(name):
    (spec,) = (s for s in load_suite("clustering-weber").problems if s.dataset.name == name)
    certificates = json.loads((ROOT / f"data/weber/{name}.certificates.json").read_text())
    return spec, certificates[str(spec.k)]


@pytest.mark.parametrize(
    ("key", "change", "fault"),
    [
        ("multipliers", 1e-6, "below its stated floor"),
        ("multipliers", -1e-6, "proves only"),
        ("multipliers", math.inf, "finite"),
        ("floors", 1e-6, "below its stated floor"),
    ],
)
def test_a_changed_certificate_fails(key, change, fault):
    spec, certificate = shipped("iris")
    certificate["proof"][key][0] += change
    assert fault in check(spec, certificate).fault


def test_a_proof_of_something_else_fails():
    spec, certificate = shipped("iris")
    of_squares = json.loads((ROOT / "data/iris.certificates.json").read_text())["3"]
    no_number = copy.deepcopy(certificate)
    no_number["axes"][0][0] = math.nan
    for wrong in (
        shipped("iris_uci")[1],
        of_squares,
        certificate["proof"] | {"axes": []},
        no_number,
    ):
        assert check(spec, wrong).fault
    assert "may turn the data" in check(load_suite().problems[1], certificate).fault


def test_worse_centres_have_no_proof():
    spec, certificate = shipped("iris")
    centres = load_suite().problems[1].least_sum.centres  # the best for squares, with k=3
    value = float(checker.exact_cost(spec.dataset.points, centres, 1))
    claim = replace(spec, least_sum=Optimum(value, centres, value * (1 - 1e-9)))
    assert "proves only 96.5402" in check(claim, certificate).fault
