import re

import pytest

from coco_clustering.solvers.built_in import BUILT_IN, scipy_methods
from coco_clustering.solvers.descriptions import description


@pytest.mark.parametrize("squared", [True, False])
def test_each_built_in_solver_cites_a_source_and_no_other_solver_is_described(squared):
    for name in [*BUILT_IN, *(f"scipy:{method}" for method in scipy_methods())]:
        assert re.search(r"\([A-Z][\w ,]+, \d{4}\)", description(name, squared)), name
    assert description("mine.py:cma", squared) == ""


@pytest.mark.parametrize("name", ["kmeans", "kmeans++", "swap"])
def test_the_steps_depend_on_the_objective(name):
    on_squares, on_distances = description(name, True), description(name, False)
    assert "Lloyd's" in on_squares and "Weiszfeld" not in on_squares
    assert "Weiszfeld's" in on_distances and "Lloyd" not in on_distances
