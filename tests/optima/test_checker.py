import copy
import itertools
import json
import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from helpers import ROOT, exact_f
from hypothesis import given
from hypothesis import strategies as st

from coco_clustering.optima import checker, square_floor
from coco_clustering.optima.allowance import Allowance
from coco_clustering.optima.descent import descend
from coco_clustering.optima.verification import check
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.specs import Optimum


def shipped(dataset, k):
    (spec,) = (spec for spec in load_suite().problems if spec.key == (dataset, k))
    return spec, json.loads((ROOT / f"data/{dataset}.certificates.json").read_text())[str(k)]


def claiming(spec, centres):
    value = float(exact_f(spec.dataset.points, centres))
    return replace(spec, least_sum=Optimum(value, centres, value * (1 - 1e-9)))


def test_a_changed_point_fails_even_with_a_matching_value():
    spec, certificate = shipped("iris", 3)
    points = spec.dataset.points.copy()
    points[0, 0] -= 0.05
    moved = replace(spec, dataset=replace(spec.dataset, points=points))
    assert "its centres give" in check(moved, certificate).fault
    assert (
        "below its stated floor"
        in check(claiming(moved, spec.least_sum.centres), certificate).fault
    )


@pytest.mark.parametrize(
    ("key", "change", "fault"),
    [
        ("multipliers", 1e-6, "below its stated floor"),
        ("multipliers", -1e-6, "proves only"),
        ("multipliers", math.nan, "finite"),
        ("floors", 1e-6, "below its stated floor"),
        ("floors", math.nan, "malformed"),
    ],
)
def test_a_changed_certificate_fails(key, change, fault):
    spec, certificate = shipped("iris", 3)
    certificate[key][0] += change
    assert fault in check(spec, certificate).fault


def test_every_case_of_a_branching_proof_is_needed():
    spec, certificate = shipped("ruspini", 8)
    assert check(spec, certificate).gap < 1e-9
    short, swapped = copy.deepcopy(certificate), copy.deepcopy(certificate)
    short["cases"].pop()
    swapped["cases"].reverse()
    for wrong in (short, swapped, {**certificate, "at": 1e9}, {**certificate, "region": -1}, None):
        assert check(spec, wrong).fault


def test_the_second_best_iris_partition_has_no_proof():
    spec, certificate = shipped("iris", 3)
    points, rng = spec.dataset.points, np.random.default_rng(0)
    local = (
        descend(spec.dataset.objective, rng.choice(points, 3), Allowance()) for _ in range(100)
    )
    centres = next(c for value, c in local if f"{value:.6f}" == "78.855666")
    assert "proves only 78.8514" in check(claiming(spec, centres), certificate).fault


@given(st.integers(0, 10**6), st.sampled_from([1e-30, 1, 1e40]))
def test_exact_cost(seed, scale):
    rng = np.random.default_rng(seed)
    points, centres = (
        rng.integers(-3, 4, (9, 2)) * scale / 3,
        rng.integers(-3, 4, (3, 2)) * scale / 7,
    )
    assert checker.exact_cost(points, centres) == exact_f(points, centres)


@given(st.integers(0, 10**6))
def test_no_box_bound_exceeds_phi(seed):
    rng = np.random.default_rng(seed)
    points, multipliers = rng.normal(size=(12, 2)), rng.normal(1, 1, 12)
    low = rng.normal(size=2)
    high = low + 10 ** rng.uniform(-3, 0.5, 2)
    inside = np.clip(rng.uniform(2 * low - high, 2 * high - low, (500, 2)), low, high)
    phi = np.minimum(((inside[:, None] - points) ** 2).sum(axis=2) - multipliers, 0).sum(axis=1)
    one_box = low[:, None], high[:, None], np.zeros(12, int)
    assert square_floor.bound_boxes(points.T, multipliers, *one_box)[0][0] <= phi.min()


@pytest.mark.parametrize("seed", range(20))
def test_a_floor_is_accepted_just_below_the_least_phi_and_not_above(seed, monkeypatch):
    monkeypatch.setattr(square_floor, "_BATCH", [16, 20_000][seed % 2])
    rng = np.random.default_rng(seed)
    points, multipliers = rng.normal(size=(8, 1 + seed % 3)), rng.normal(1, 1, 8)
    subsets = map(np.array, itertools.product([False, True], repeat=8))
    least = min(
        points[s].var(axis=0).sum() * s.sum() - multipliers[s].sum() for s in subsets if s.any()
    )
    leaf = {"multipliers": multipliers.tolist(), "floors": [least - 1e-9]}
    assert checker.lower_bound(points, 2, leaf) == pytest.approx(multipliers.sum() + 2 * least)
    with pytest.raises(checker.Rejected):
        checker.lower_bound(points, 2, {**leaf, "floors": [least + 1e-9]})


@given(st.integers(0, 10**6))
def test_every_place_lies_in_a_cell_with_its_own_signs(seed):
    rng = np.random.default_rng(seed)
    corners = np.sort(rng.integers(-1, 6, (3, 2, 2)), axis=1).astype(float)  # faces often coincide
    limits = [(low, high, 0, int(rng.choice([-1, 1]))) for low, high in corners]
    cells = checker.cells(np.zeros(2), np.full(2, 4.0), limits)
    for place in itertools.product(np.arange(9) / 2, repeat=2):
        signs = [s * all((low <= place) & (place <= high)) for low, high, _, s in limits]
        assert signs in [s for low, high, s in cells if all((low <= place) & (place <= high))]


# One centre for the points 0 and 4 costs 8, at 2. In [3, 4] it would cost 10, at 3.
PAIR = np.array([[0.0], [4.0]])


def pair_proof(outside=-32.001, inside=-32.001, prices=(0, 2)):
    """With λ = 20, φ(c) is 2·(c − 2)² − 32 between the points."""
    leaves = [
        {"multipliers": [20, 20], "floors": [floor], "prices": [price]}
        for floor, price in zip((outside, inside), prices, strict=True)
    ]
    return {"box": [[3], [4]], "count": 0, "cases": leaves}


def test_a_price_raises_the_bound_of_its_own_case_only():
    assert checker.lower_bound(PAIR, 1, pair_proof()) == 40 + Fraction(-32.001)
    at_least_one = checker.alternatives(np.array([3.0]), np.array([4.0]), 0)[1:]
    bound = checker.leaf_bound(
        checker.bounding_region(PAIR, 1), at_least_one, pair_proof()["cases"][1]
    )
    assert bound == pytest.approx(9.999)


@pytest.mark.parametrize(
    ("proof", "reason"),
    [
        (pair_proof(prices=(0, 2.01)), "below its stated floor"),
        (pair_proof(outside=-31.99, prices=(5, 2)), "below its stated floor"),
        (pair_proof(prices=(-1, 2)), "negative"),
        ({**pair_proof(), "box": [[4], [3]]}, "out of order"),
        ({**pair_proof(), "box": [[math.nan], [4]]}, "out of order"),
        ({"rows": 3, "columns": 1, "blocks": [None] * 3}, "empty"),
    ],
)
def test_a_wrong_split_is_rejected(proof, reason):
    with pytest.raises(checker.Rejected, match=reason):
        checker.lower_bound(PAIR, 1, proof)


def test_a_split_needs_both_cases_and_their_prices():
    for cases in (pair_proof()["cases"][1:], [{"multipliers": [20, 20], "floors": [-33]}] * 2):
        with pytest.raises(ValueError, match="zip"):
            checker.lower_bound(PAIR, 1, {**pair_proof(), "cases": cases})


def test_blocks_hold_each_number_once_and_their_bounds_add_up():
    table = np.arange(35.0).reshape(7, 5)
    assert sorted(x for block in checker.blocks(table, 3, 2) for x in block.flat) == [*range(35)]
    leaf = {"multipliers": [20, 20], "floors": [-33]}
    proof = {"rows": 2, "columns": 2, "blocks": [leaf, None, leaf, leaf]}
    assert checker.lower_bound(np.repeat([[0.0, 0], [4, 4]], 2, axis=0), 1, proof) == 3 * 7


def test_no_other_exponent_is_taken():
    points = np.array([[0.0], [2.0]])
    with pytest.raises(ValueError, match="1 or 2"):
        checker.exact_cost(points, points[:1], exponent=3)
    with pytest.raises(ValueError, match="1 or 2"):
        checker.lower_bound(points, 1, {"rows": 1, "columns": 1, "blocks": [None]}, exponent=3)
