"""The shipped baselines, and the comparison with the paper."""

import math
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, TINY, cli, read_csv

import coco_clustering as cc
from coco_clustering.experiments.published import baseline_experiments
from coco_clustering.experiments.runner import carry_out
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.reporting import baselines
from coco_clustering.reporting.paper import difference
from coco_clustering.reporting.report import prepare

SPECS = {spec.key: spec for spec in load_suite().problems}


@pytest.fixture(scope="module")
def shipped():
    return {entrant.name.split()[0]: entrant for entrant in prepare([], "all").entrants}


def ert(runs, target):
    runtimes = [run.runtime(target) for run in runs]
    spent = sum(run.evaluations if t != t else t for run, t in zip(runs, runtimes, strict=True))
    successes = np.isfinite(runtimes).sum()
    return spent / successes if successes else math.inf


def test_what_ships(shipped):
    assert sum(path.stat().st_size for path in (ROOT / "data").rglob("*")) < 5e6
    assert len(shipped) == 7 and len(read_csv(ROOT / "data/paper-trials.csv")) == 5 * 27 * 50
    for name, entrant in shipped.items():
        assert [len(runs) for runs in entrant.runs.values()] == [15] * 27
        for run in (run for runs in entrant.runs.values() for run in runs):
            budget = (10_000 if name == "ipop-cma" else 2000) * run.spec.dimension
            assert run.evaluations == budget or run.gap <= 1e-8
            best_x = np.array([run.trial.record.best_x])
            assert run.spec.dataset.objective.many(best_x)[0] == run.best_f


def test_a_part_regenerates(shipped):
    experiments = baseline_experiments("again", "ruspini", 2, trials=2)
    assert carry_out(experiments, jobs=1) == []
    for fresh in prepare("again").entrants:
        pairs = zip(fresh.runs["ruspini", 2], shipped[fresh.name].runs["ruspini", 2], strict=False)
        for new, old in pairs:
            if "cma" in fresh.name or fresh.name == "nelder-mead":
                # Their paths rest on BLAS and on sorting, which vary by processor.
                early = np.arange(1.0, 6)
                assert new.gap_after(early) == pytest.approx(old.gap_after(early))
                assert max(new.gap, old.gap) <= 1e-8
            else:
                assert new.trial == old.trial


def test_the_virtual_best_is_the_least_black_box_ert(shipped):
    rivals = [entrant for entrant in shipped.values() if entrant.black_box]
    assert len(rivals) == 5
    for spec in SPECS.values():
        best = baselines.virtual_best(spec)
        for position, target in [(5, 10), (10, 1), (20, 0.01), (35, 1e-5), (50, 1e-8)]:
            least = min(ert(entrant.runs_on(spec), target) for entrant in rivals)
            assert (best[position]["ert"] if position < len(best) else math.inf) == pytest.approx(
                least
            )


def test_the_manuals_table_of_best_ert(shipped):
    manual = (ROOT / "docs/paper.md").read_text("utf-8")
    table = re.findall(r"(?m)^\| (\d+) \| (.*) \| (.*) \| (.*) \|$", manual)
    assert len(table) == 9
    for k, *cells in table:
        for dataset, cell in zip(("iris", "ruspini", "german_towns"), cells, strict=True):
            rivals = {n: e.runs[dataset, int(k)] for n, e in shipped.items() if e.black_box}
            name = min(rivals, key=lambda name: ert(rivals[name], 1e-8))
            solved = sum(run.gap <= 1e-8 for run in rivals[name])
            expected = f"{ert(rivals[name], 1e-8):,.0f} (`{name}`, {solved}/15)"
            assert cell == (expected if solved else "unsolved")


def test_baselines_never_merge_with_a_users_results():
    with pytest.warns(cc.ClusteringWarning, match="Left out"):
        cc.report(cc.run("kmeans", **TINY), baselines="kmeans")
    rows = [row for row in read_csv("ppdata/tables/ert-ruspini-k2.csv") if row["target"] == "10.0"]
    assert [(r["solver"], r["trials"]) for r in rows] == [
        ("kmeans", "3"),
        ("kmeans (baseline)", "15"),
    ]
    best = baselines.virtual_best(SPECS["ruspini", 2])[5]["ert"]
    assert float(rows[0]["ratio_to_virtual_best"]) == pytest.approx(float(rows[0]["ert"]) / best)
    assert "baselines, version 1" in Path("ppdata/index.html").read_text("utf-8")


def test_a_baseline_unpacks_to_an_ordinary_result_folder():
    shutil.unpack_archive(baselines.archive("cma"), ".")
    assert [entrant.name for entrant in prepare("cma").entrants] == ["cma"]


def test_differences_from_the_paper():
    # Table 2, k-means on Iris: 87.9682 (23) for k=3, and 152.348 (0) for k=2.
    found = difference("kmeans", SPECS["iris", 3], "f", [100, 110])
    assert found.z == pytest.approx((105 - 87.9682) / math.sqrt(50 / 2 + 23**2 / 50))
    assert found.agrees and not difference("kmeans", SPECS["iris", 3], "f", [100, 100]).agrees
    assert difference("kmeans", SPECS["iris", 2], "f", [152.34795] * 2).agrees
    assert not difference("kmeans", SPECS["iris", 2], "f", [152.3474] * 2).agrees


def test_the_paper_command():
    cli("paper", "--datasets", "ruspini", "--k", "2", "--trials", "2", "--jobs", "1")
    assert " of 5 mean values" in Path("paper/paper.html").read_text("utf-8")
    assert Path("paper/figures/paper-figure-2.svg").exists()
    rows = {row["solver"]: row for row in read_csv("paper/tables/paper-table-2.csv")}
    assert (rows["random-search"]["f_paper_mean"], rows["random-search"]["evaluations_mean"]) == (
        "90137.6",
        "100000.0",
    )
    recorded = read_csv(ROOT / "data/paper-trials.csv")
    for row in read_csv("paper/trials.csv"):
        assert row in recorded or row["solver"] not in ("random-search", "kmeans")
