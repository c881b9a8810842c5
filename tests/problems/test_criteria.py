"""The sum of distances and the box for each column, from the arithmetic to the suite file."""

import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st

import coco_clustering as cc
from coco_clustering.problems.box import Box
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.criteria import DISTANCES, MEAN_OF_SQUARES, SQUARES
from coco_clustering.problems.objective import Objective
from coco_clustering.problems.suite_files import write_suite

SAMPLE = ROOT / "tests/formats/3"


def median_from(points, start):
    objective, centre = Objective(np.array(points, float), DISTANCES), np.array([start], float)
    for _ in range(5000):
        assigned = objective.assign(centre)
        moved = objective.step(centre, assigned)
        if (moved == centre).all():
            return centre[0]
        assert objective.assign(moved).value <= assigned.value * (1 + 1e-15)
        centre = moved
    raise AssertionError("the iteration does not end")


@pytest.mark.parametrize("start", [[0, 1], [-1, 0], [-1 + 1e-16, 1e-20], [50, 50]])
def test_the_median_of_a_triangle_is_its_fermat_point(start):
    found = median_from([[-1, 0], [1, 0], [0, 1]], start)
    assert found == pytest.approx([0, math.tan(math.radians(30))], abs=1e-6)


def test_a_median_on_a_point_is_reached_exactly():
    assert median_from([[0.1, 0.7]] * 3 + [[5, 5], [5, 6]], [5, 5]).tolist() == [0.1, 0.7]
    assert median_from([[1], [2], [4], [50], [90]], [90]).tolist() == [4]


@given(st.integers(1, 12), st.integers(1, 4), st.integers(0, 2**32))
def test_the_iteration_ends_where_no_direction_leads_down(n, d, seed):
    points = np.random.default_rng(seed).integers(0, 5, (n, d)).astype(float)
    offsets = points - median_from(points, points[0])
    lengths = np.linalg.norm(offsets, axis=1)
    away = lengths > 1e-6
    pull = (offsets[away] / lengths[away, None]).sum(axis=0)
    assert np.linalg.norm(pull) <= np.count_nonzero(~away) + 1e-4


def test_an_idle_centre_stays():
    objective = Objective(np.array([[0.0], [1], [5]]), DISTANCES)
    centres = np.array([[0.5], [99]])
    assert objective.step(centres, objective.assign(centres))[1] == 99


def test_words():
    assert [criterion.words for criterion in (SQUARES, MEAN_OF_SQUARES, DISTANCES)] == [
        "sum of squared distances",
        "mean of squared distances",
        "sum of distances",
    ]
    points = np.array([[0.0, 10, 7], [2, 50, 7]])
    assert Box.overall(points).words == "[0, 50]"
    assert Box.by_column(points).words == "[0, 2] × [10, 50] × [6, 8]"
    assert Box.by_column(np.hstack([points, points])).words == "[0, 2] × [10, 50] × … × [6, 8]"


def edited(old, new):
    suite = shutil.copytree(SAMPLE / "suite", Path("suite")) / "crosses.toml"
    assert old in suite.read_text()
    suite.write_text(suite.read_text().replace(old, new))
    return load_suite(suite)


BOX = "box = [[-1, 1], [-2, 102]]"


def test_format_3_opens_and_is_written_again():
    suite = load_suite(SAMPLE / "suite/crosses.toml")
    (spec,) = suite.problems
    # Each cross has two arms of length 1 and two of length 2.
    assert spec.f_star == 12 and spec.lower_bounds.tolist() == [-1, -2, -1, -2]
    write_suite(suite, Path("copy.toml"), is_copy=True)
    assert "format = 3" in Path("copy.toml").read_text()
    assert suite.difference(load_suite("copy.toml")) is None


@pytest.mark.parametrize(
    ("box", "upper"), [('"columns"', [1, 102]), ("[[0, 1], [0, 9]]", [1, 9]), ("[0, 5]", [5, 5])]
)
def test_a_box_written_by_hand(box, upper):
    assert edited(BOX, f"box = {box}").problems[0].upper_bounds.tolist() == upper * 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"distances"', '"distance"', "objective must be .*'distances'"),
        ('"distances"', '"squares"', "its centres reach"),
        ("format = 3", 'format = 3\ninstances = "rotated"', "mix the columns"),
        (BOX, "box = [[0, 1], [0, 1], [0, 1]]", "a list of 2 such pairs"),
        (BOX, "box = [[0, 1], [0]]", "a list of 2 such pairs"),
        (BOX, "box = [[0, 1], [3, 3]]", r"low < high, not \[3.0, 3.0\]"),
    ],
)
def test_a_mistake_in_the_new_keys_is_named(old, new, message):
    with pytest.raises(cc.ClusteringError, match=message):
        edited(old, new)
