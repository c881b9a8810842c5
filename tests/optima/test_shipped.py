import json

import numpy as np
import pytest
from click.testing import CliRunner
from helpers import ROOT, read_csv

from coco_clustering.cli.suites import verify
from coco_clustering.files import shipped_suites
from coco_clustering.optima.verification import check
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.problems.suite_files import read_entries

VERIFIED = {"clustering": 27, "clustering-ioh": 40, "clustering-large": 12}


def stored(stem):
    """The points, optima and certificates, which all refer to the sum of squares."""
    optima, certificates = (
        json.loads((ROOT / f"data/{stem}.{kind}.json").read_text())
        for kind in ("optima", "certificates")
    )
    return np.loadtxt(ROOT / f"data/{stem}.csv", delimiter=",", skiprows=1), optima, certificates


@pytest.mark.parametrize(("folder", "count"), [("ioh", 40), ("large", 12)])
def test_every_optimum_is_reached_and_claimed_as_proven(folder, count):
    tables = [stored(f"{folder}/{file.stem}") for file in (ROOT / "data" / folder).glob("*.csv")]
    assert sum(len(optima) for _, optima, _ in tables) == count
    for points, optima, certificates in tables:
        assert optima.keys() == certificates.keys()
        for entry in optima.values():
            f = ((points[:, None] - entry["centres"]) ** 2).sum(axis=2).min(axis=1).sum()
            assert f == pytest.approx(entry["value"], rel=1e-13)
            assert f * (1 - 1e-9) < entry["lower_bound"] < f


@pytest.mark.parametrize(("suite", "count"), VERIFIED.items())
def test_every_optimum_of_a_suite_is_proven(suite, count):
    result = CliRunner().invoke(verify, ["--suite", suite], catch_exceptions=False)
    assert f"{count} of {count} optima are proven." in result.output


def weber_problems():
    """One test for each, because three of their proofs take long to check."""
    for spec in load_suite("clustering-weber").problems:
        marks = [pytest.mark.slow] if spec.dataset.name in ("glass", "cmc", "cancer") else []
        yield pytest.param(spec, marks=marks, id=spec.title)


@pytest.mark.parametrize("spec", list(weber_problems()))
def test_every_sum_of_distances_is_proven(spec):
    certificates = json.loads(proof_files("clustering-weber")[spec.dataset.name].read_text())
    verdict = check(spec, certificates[str(spec.k)])
    assert verdict.fault is None and verdict.gap < 1e-9


def test_no_shipped_proof_goes_unchecked():
    """clustering-rotated has the points, the optima and the proofs of clustering."""
    assert set(shipped_suites()) == {*VERIFIED, "clustering-weber", "clustering-rotated"}
    assert claims("clustering-rotated") == claims("clustering")


def proof_files(suite):
    entries = read_entries(load_suite(suite).path)[1]
    return {entry.dataset.name: entry.certificates for entry in entries}


def claims(suite):
    entries = read_entries(load_suite(suite).path)[1]
    return [
        (e.dataset.sha256, e.dataset.criterion, e.ks, e.optima, e.certificates) for e in entries
    ]


def test_the_stored_points_give_the_values_of_iohclustering():
    rows = read_csv(ROOT / "tests/reference/iohclustering.csv")
    assert len(rows) == 80
    for row in rows:
        points = stored(f"ioh/{row['dataset']}")[0]
        centres = np.array(row["x"].split(), float).reshape(int(row["k"]), 2)
        mean = ((points[:, None] - centres) ** 2).sum(axis=2).min(axis=1).mean()
        assert mean == pytest.approx(float(row["f"]), rel=1e-13)


def test_the_published_values_agree_but_for_one_below_its_proven_bound():
    agreeing, below = [], []
    for row in read_csv(ROOT / "tests/reference/published-optima.csv"):
        entry = stored(f"large/{row['dataset']}")[1].get(row["k"])
        if entry:
            published, digit = float(row["f_star"]), 10 ** -len(row["f_star"].partition(".")[2])
            if abs(entry["value"] - published) < digit:  # some are cut off, not rounded
                agreeing.append((row["dataset"], row["k"]))
            elif published < entry["lower_bound"]:
                below.append((row["dataset"], row["k"]))
    assert agreeing == [("gr202", "20"), ("gr666", "10"), ("gr666", "20")]
    assert below == [("gr202", "10")]
