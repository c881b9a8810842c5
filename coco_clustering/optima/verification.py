"""Checking every claim that a suite file makes."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from coco_clustering.optima import checker
from coco_clustering.problems.specs import ProblemSpec, SuiteSpec
from coco_clustering.problems.suite_files import read_entries, reading


@dataclass(frozen=True)
class Verdict:
    spec: ProblemSpec
    gap: float | None = None  # between f* and the proven bound, relatively
    fault: str | None = None


def verify(suite: SuiteSpec) -> Iterator[Verdict]:
    """The hashes of the data were checked when the suite was loaded."""
    assert suite.path is not None
    for dataset, entry in zip(suite.datasets, read_entries(suite.path)[1], strict=True):
        certificates = {}
        if entry.certificates is not None:
            with reading(entry.certificates):
                certificates = dict(json.loads(entry.certificates.read_bytes()))
        for spec in suite.problems_of(dataset):
            yield check(spec, certificates.get(str(spec.k)))


def check(spec: ProblemSpec, certificate: object) -> Verdict:
    points, claim = spec.dataset.points, spec.least_sum
    exponent = spec.dataset.criterion.exponent
    exact = checker.exact_cost(points, claim.centres, exponent)
    if float(exact) != claim.value:
        return Verdict(spec, fault=f"its centres give {float(exact)!r}, not f*")
    if certificate is None:
        fault = "a lower bound is claimed without a certificate" if claim.lower_bound else None
        return Verdict(spec, fault=fault)
    try:
        bound = checker.lower_bound(points, spec.k, certificate, exponent)
    except checker.Rejected as rejection:
        return Verdict(spec, fault=f"the certificate is rejected: {rejection}")
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        return Verdict(spec, fault=f"the certificate is malformed: {error!r}")
    if bound < Fraction(claim.lower_bound):
        return Verdict(spec, fault=f"the certificate proves only {float(bound)!r}")
    return Verdict(spec, gap=float(1 - bound / exact))
