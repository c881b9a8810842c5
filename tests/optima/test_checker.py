import copy
import itertools
import json
import math
from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT, cli, exact_f
from hypothesis import given, settings
from hypothesis import strategies as st

from coco_clustering.optima import checker
from coco_clustering.optima.proof import solve
from coco_clustering.optima.relaxation import Relaxation
from coco_clustering.optima.search import descend
from coco_clustering.optima.verification import check
from coco_clustering.problems.specs import Optimum
from coco_clustering.problems.catalogue import load_suite


def shipped(dataset, k):
    (spec,) = (spec for spec in load_suite().problems if spec.key == (dataset, k))
    return spec, json.loads((ROOT / f"data/{dataset}.certificates.json").read_text())[str(k)]


def claiming(spec, centres):
    value = float(exact_f(spec.dataset.points, centres))
    return replace(spec, optimum=Optimum(value, centres, value * (1 - 1e-9)))


def test_all_27_are_proven():
    assert "27 of 27 optima are proven." in cli("verify").stdout


def test_a_changed_point_fails_even_with_a_matching_value():
    spec, certificate = shipped("iris", 3)
    assert check(spec, certificate).gap < 1e-9
    points = spec.dataset.points.copy()
    points[0, 0] -= 0.05
    moved = replace(spec, dataset=replace(spec.dataset, points=points))
    assert "its centres give" in check(moved, certificate).fault
    assert (
        "below its stated floor" in check(claiming(moved, spec.optimum.centres), certificate).fault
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
    local = (descend(spec.dataset.objective, rng.choice(points, 3)) for _ in range(100))
    centres = next(c for value, c in local if f"{value:.6f}" == "78.855666")
    assert "proves only 78.8514" in check(claiming(spec, centres), certificate).fault
    whole = [(points.min(axis=0), points.max(axis=0), 3)]
    assert not isinstance(Relaxation(points, centres, whole).solve(math.inf), dict)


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
    assert checker._bound_boxes(points, multipliers, low[None], high[None])[0][0] <= phi.min()


@settings(max_examples=6)
@given(st.integers(0, 10**6))
def test_search_and_proof_agree_with_enumeration(seed):
    points = np.random.default_rng(seed).normal(size=(7, 2))
    least = min(
        sum(points[labels == j].var(axis=0).sum() * (labels == j).sum() for j in set(labels))
        for labels in map(np.array, itertools.product(range(3), repeat=7))
    )
    found, _ = solve(points, 3, seconds=60)
    assert found.value == pytest.approx(least, rel=1e-13)
    assert least * (1 - 1e-9) <= found.lower_bound <= least
