"""The C kernel on both its paths. `make sanitize` runs this file under ASan and UBSan."""

import math
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import exact_f
from hypothesis import given
from hypothesis import strategies as st

from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.definition import NumpyKernel
from coco_clustering.problems.objective import KERNEL_NAME, as_floats

if not os.getenv("CI") and KERNEL_NAME == "NumPy":
    pytest.skip("the kernel was not compiled", allow_module_level=True)

from coco_clustering.problems import _kernel

EXPONENTS = st.sampled_from([1, 2])


def kernels(points, exponent=2):
    return (
        _kernel.Kernel(points, exponent=exponent),
        _kernel.Kernel(points, exponent=exponent, portable=True),
        NumpyKernel(points, exponent=exponent),
    )


def many(kernel, rows):
    out = np.empty(len(rows))
    kernel.many(rows, out)
    return out


@st.composite
def cases(draw):
    n, d, k, m = (draw(st.integers(*limits)) for limits in [(1, 70), (1, 9), (1, 12), (0, 4)])
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    scale = draw(st.sampled_from([1e-170, 1e-3, 1, 1e6, 1e153]))
    points, rows = rng.normal(size=(n, d)) * scale, rng.normal(size=(m, k * d)) * scale
    for odd in draw(st.lists(st.sampled_from([math.nan, math.inf, -math.inf, 1e300]), max_size=2)):
        if m:
            rows[rng.integers(m), rng.integers(k * d)] = odd
    return points, rows


def test_the_kernel_under_test_is_the_one_meant():
    assert KERNEL_NAME.startswith("compiled")
    assert os.getenv("EXPECTED_KERNEL", "_kernel") in _kernel.__file__


@given(cases(), EXPONENTS)
def test_every_way_gives_the_same_bits(case, exponent):
    points, rows = case
    expected = many(NumpyKernel(points, exponent=exponent), rows)
    for kernel in kernels(points, exponent):
        np.testing.assert_array_equal(many(kernel, rows), expected)
        np.testing.assert_array_equal([kernel.one(x, len(x)) for x in rows], expected)


@given(cases(), EXPONENTS)
def test_assignments_agree(case, exponent):
    points, rows = case
    d = points.shape[1]
    for x in rows:
        centres, outcomes = x.reshape(-1, d), []
        for kernel in kernels(points, exponent):
            labels, totals = np.empty(len(points), np.int64), np.empty((len(centres), d + 1))
            outcomes.append(
                (kernel.assign(centres, labels, totals), labels.tolist(), totals.tolist())
            )
            assert 0 <= labels.min() <= labels.max() < len(centres)
        if np.isfinite(x).all():
            assert outcomes[0] == outcomes[1] == outcomes[2]


@pytest.mark.parametrize("spec", load_suite().problems, ids=lambda spec: spec.title)
def test_agrees_with_exact_arithmetic(spec):
    rng, points = np.random.default_rng(spec.dimension), spec.dataset.points
    optimal = spec.least_sum.centres.ravel()
    for x in (rng.uniform(spec.lower_bounds, spec.upper_bounds), optimal * (1 + 1e-7)):
        (f,) = {kernel.one(x, len(x)) for kernel in kernels(points)}
        assert f == pytest.approx(float(exact_f(points, x.reshape(spec.k, -1))), rel=1e-14)


@given(st.integers(1, 40), st.integers(1, 13), st.integers(1, 6), st.integers(0, 2**32))
def test_the_sum_of_distances_agrees_with_the_standard_library(n, d, k, seed):
    rng = np.random.default_rng(seed)
    points, centres = rng.normal(size=(n, d)), rng.normal(size=(k, d))
    expected = math.fsum(min(math.dist(x, c) for c in centres) for x in points)
    for kernel in kernels(points, exponent=1):
        assert kernel.one(centres.ravel(), k * d) == pytest.approx(expected, rel=1e-14)


@given(cases(), st.integers(0, 7), st.sampled_from([-2, -1, 1, 3]), st.sampled_from("<>"))
def test_strides_alignment_and_byte_order(case, offset, stride, order):
    points, rows = case
    for x in rows:
        memory = bytearray(offset + 8 * len(x) * abs(stride))
        view = np.frombuffer(memory, f"{order}f8", offset=offset)[::stride]
        view[:] = x
        for kernel in kernels(points):
            direct, expected = kernel.one(view, len(x)), kernel.one(x, len(x))
            np.testing.assert_equal(kernel.one(as_floats(view, "x"), len(x)), expected)
            np.testing.assert_equal(expected if direct is None else direct, expected)


def test_misfits_are_refused():
    kernel, z = _kernel.Kernel(np.ones((5, 2))), np.zeros
    for x in ([1.0, 2.0], z(3), z((1, 2)), z(2, np.float32), z(2, np.int64), b"x" * 16, None):
        assert kernel.one(x, 2) is None
    frozen = z(1)
    frozen.flags.writeable = False
    for misuse in [
        lambda: kernel.one(z(3), 3),
        lambda: kernel.one(z(0), 0),
        lambda: _kernel.Tally(kernel, 3),
        lambda: _kernel.Tally(z(2), 2),
        lambda: kernel.many(z((2, 2)), z(1)),
        lambda: kernel.many(z((1, 3)), z(1)),
        lambda: kernel.many(z((1, 0)), z(1)),
        lambda: kernel.many(z((1, 2)), frozen),
        lambda: kernel.assign(z((2, 2)), z(4, np.int64), z((2, 3))),
        lambda: kernel.assign(z((2, 2)), z(5, np.int32), z((2, 3))),
        lambda: kernel.assign(z((2, 2)), z(5, np.int64), z((2, 2))),
        lambda: kernel.assign(z((0, 2)), z(5, np.int64), z((0, 3))),
        lambda: _kernel.Kernel(z((0, 2))),
        lambda: _kernel.Kernel(z(4)),
    ]:
        with pytest.raises(ValueError, match="shapes"):
            misuse()


@pytest.mark.parametrize("exponent", [0, 3])
def test_no_other_exponent_is_taken(exponent):
    for kernel in (_kernel.Kernel, NumpyKernel):
        with pytest.raises(ValueError, match="1 or 2"):
            kernel(np.ones((5, 2)), exponent=exponent)


def test_large_batches_in_threads():
    rng = np.random.default_rng(0)
    points, rows = rng.normal(size=(40_001, 3)), rng.normal(size=(4, 30))
    vector, portable, definition = kernels(points)
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(many, [vector, portable] * 4, [rows] * 8):
            np.testing.assert_array_equal(found, many(definition, rows))
