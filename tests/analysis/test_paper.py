"""The comparison with the paper's tables."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT, cli, read_csv
from scipy.stats import ttest_ind_from_stats

import coco_clustering as cc
from coco_clustering.analysis.paper import difference
from coco_clustering.problems.catalogue import load_suite

SPECS = {spec.key: spec for spec in load_suite().problems}


def test_differences_from_the_paper():
    # Table 2, k-means on Iris: 87.9682 (23) for k=3, and 152.348 (0) for k=2.
    found = difference("kmeans", SPECS["iris", 3], "f", [100, 110])
    assert found.z == pytest.approx(
        ttest_ind_from_stats(105, 50**0.5, 2, 87.9682, 23, 50).statistic
    )
    assert found.agrees and not difference("kmeans", SPECS["iris", 3], "f", [150, 150]).agrees
    assert difference("kmeans", SPECS["iris", 3], "f", [142.75]).agrees is None
    assert difference("kmeans", SPECS["iris", 2], "f", [152.34795] * 2).agrees
    assert not difference("kmeans", SPECS["iris", 2], "f", [152.3474] * 2).agrees


def test_one_wild_trial_is_no_miss():
    found = difference("kmeans", SPECS["iris", 3], "f", [87.9682] * 4 + [18_000])
    assert found.std > 300 * 23 and found.z == pytest.approx(1, abs=1e-3) and found.agrees


def test_the_manual_states_the_share_that_agrees():
    trials = pd.read_csv(ROOT / "data/paper-trials.csv")
    agreeing = sum(
        difference(solver.removesuffix("[start=middle]"), SPECS[dataset, k], "f", list(f)).agrees
        for (solver, dataset, k), f in trials.groupby(["solver", "dataset", "k"])["best_f"]
    )
    manual = " ".join((ROOT / "docs/paper.md").read_text("utf-8").split())
    assert re.search(r"(\d+) of the 135", manual)[1] == str(agreeing)


@pytest.mark.slow
def test_the_paper_command():
    cli("paper", "--datasets", "ruspini", "--k", "2", "--trials", "2", "--jobs", "1")
    page = Path("paper/paper.html").read_text("utf-8")
    assert " of 5 mean values" in page and "We ran 2 trial(s)" in page
    assert Path("paper/figures/paper-figure-2.svg").exists()
    rows = {row["solver"]: row for row in read_csv("paper/tables/paper-table-2.csv")}
    assert rows["random-search"]["f_paper_mean"] == "90137.6"
    assert rows["random-search"]["evaluations_mean"] == "100000.0"
    recorded = read_csv(ROOT / "data/paper-trials.csv")
    assert len(recorded) == 5 * 27 * 50
    assert "start=middle" in Path("paper/tables/provenance.csv").read_text("utf-8")
    for row in read_csv("paper/trials.csv"):
        if row["solver"] in ("random-search", "kmeans"):
            assert {column: row[column] for column in recorded[0]} in recorded


def test_a_released_folder_of_the_paper_reports_and_keeps_its_page():
    shutil.unpack_archive(ROOT / "tests/formats/1/paper.tar.xz", "paper")
    page = cc.report("paper/exdata", output="paper").with_name("paper.html")
    assert " of 5 mean values" in page.read_text("utf-8")
