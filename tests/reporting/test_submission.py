"""A reader can repeat an article's experiment, and gets a verdict on every pair of solvers."""

import re
import runpy
import shlex
import shutil
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, TINY, cli, compiled, contents, read_csv

import coco_clustering as cc
from coco_clustering.files import shipped_suites
from coco_clustering.loading.load import load
from coco_clustering.problems.catalogue import load_suite
from coco_clustering.reporting import descriptions, set_up
from coco_clustering.reporting.citations import Citations
from coco_clustering.reporting.results import verdict_of

pytestmark = pytest.mark.filterwarnings("ignore::coco_clustering.ClusteringWarning")
report_files = runpy.run_path(str(ROOT / "tests/audit/report_files.py"))


def own_table():
    rows = np.random.default_rng(1).normal(size=(14, 2)).round(2) * [1, 50]
    lines = [f"{i},{x},{'' if i == 3 else y}" for i, (x, y) in enumerate(rows)]
    Path("my table.csv").write_text("\n".join(["ID#,floor_area,visits", *lines]))
    options = {"k": "2-3", "columns": "2-3", "scale": "standard", "drop_incomplete": True}
    return cc.new_suite(Path("my table.csv").resolve(), "shops", **options)


@pytest.mark.slow
def test_the_commands_in_the_pdf_make_the_same_article():
    settings = {"suite": own_table(), "trials": 4, "budget_multiplier": 20, "seed": 3, "jobs": 1}
    folders = [cc.run("random-search", **settings), cc.run("kmeans", **settings)]
    folders += cc.run("cma", params={"sigma": [0.1, 0.5]}, **settings)
    cc.report(folders, pdf=True, reference="random-search", labels={"kmeans": "Lloyd's"})
    compiled("ppdata/article.tex")
    text, _ = compiled("ppdata/article.tex")
    assert "verify checks the proofs of the suite that its option --suite names" in text
    assert "The figure leaves out Lloyd" in text  # in the caption of the mean ranks
    assert "Every pair of solvers" in text and not re.search(r"[a-z], \d{4}\)", text)

    from pdfminer.high_level import extract_text

    printed = re.sub(r"\\\n+", "", extract_text("ppdata/article.pdf"))
    commands = re.findall(r"(?m)^coco-clustering (?:new-suite|run|report) .*", printed)
    Path("reader").mkdir()
    shutil.copy("my table.csv", "reader")
    for command in commands:
        cli(*shlex.split(command)[1:], cwd="reader")
    assert len(commands) == 6
    assert contents("reader/ppdata/article", "*.tex") == contents("ppdata/article", "*.tex")


def test_a_users_table_is_described_with_its_preparation():
    folder = cc.run("random-search", suite=own_table(), trials=1, max_evaluations=2, jobs=1)
    (text,) = descriptions.on_the_data(load(folder))
    for fact in ("the file my table.csv: floor_area and visits", "row 5,", "standardised"):
        assert fact in text
    assert not any(str(Path.cwd()).encode() in content for content in contents(folder).values())


@pytest.mark.parametrize("suite", shipped_suites())
def test_every_shipped_dataset_cites_a_source_that_the_article_has(suite):
    citations = Citations()
    for dataset in load_suite(suite).datasets:
        assert r"\bibitem" in citations.bibliography(
            citations.resolved(citations.marked(dataset.source))
        )


def test_results_from_before_there_were_sources_get_the_shipped_ones():
    comparison = load([], "cma").select(datasets="german_towns")
    assert "(Späth, 1980)" in descriptions.on_the_data(comparison)[0]


def test_a_parameter_has_its_unit_and_an_unlisted_default_is_named():
    def mine(problem, budget, rng, step=0.5, mode="a secret"):
        problem(problem.initial_solution)

    own, cma = map(set_up.parameters_in_words, load(cc.run(mine, **TINY), "cma").solvers)
    assert own.startswith("step=0.5.") and own.endswith("text or an object is not listed: mode.")
    assert cma.startswith("sigma=1/3 (the first step size, as a share of the box's width")
    assert cma.endswith("otherwise the defaults of pycma.")


def at_a_distance(problem, budget, rng, distance):
    best = np.array([41.05, 45.0, 66.98, 132.8])  # near Ruspini's optimum
    problem(best + distance * (1 + rng.random()))


def test_the_matrix_has_every_pair_of_an_ablation():
    distances = [1, 10, 40]
    cc.run(at_a_distance, params={"distance": distances}, **TINY | {"trials": 8})
    page = report_files["read_page"](cc.report("exdata"))
    (table,) = (each for each in report_files["tables_in"](page) if each.name == "all-pairs")
    rows = table.texts
    assert [row[0] for row in rows] == [
        f"{n}. at_a_distance[distance={d}]" for n, d in enumerate(distances, 1)
    ]
    for one, other in permutations(range(3), 2):
        assert re.findall("[▲▼]", rows[one][2 + other]) == ["▲" if one < other else "▼"] * 2
    assert len(read_csv("ppdata/tables/all-pairs.csv")) == 6


def test_an_edit_between_two_variants_is_part_of_their_labels(monkeypatch):
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    Path("mine.py").write_text("import ops\ndef f(p, budget, rng, x): p([x + ops.SHIFT] * 4)")
    for x, shift in [(50, 0), (60, 1)]:
        Path("ops.py").write_text(f"SHIFT = {shift}")
        cc.run("mine.py:f", params={"x": x}, **TINY | {"max_evaluations": 1})
    one, other = cc.load_results("exdata").solvers
    assert re.fullmatch(r"f\[x=50\] \(ops\.py@\w{4}\)", one) and one[-5:] != other[-5:]


def test_the_verdict_names_a_solver_that_it_leaves_out():
    results = cc.load_results(baselines="random-search,kmeans++").select(
        datasets="ruspini", k="4-6"
    )
    assert verdict_of(results)[-1].startswith(
        "Left out. These findings over all problems leave out kmeans++, because it reads the data. "
        "kmeans++ ends significantly better than random-search on 3 of 3 problems"
    )


def test_a_median_gap_below_the_final_target_is_given_without_its_digits():
    results = cc.load_results(baselines="cma").select(datasets="ruspini", k=2)
    assert 0 < results.trials()["gap"].median() <= 1e-8
    assert verdict_of(results)[0].endswith("Its median gap is at most 1e-8.")


def test_the_area_has_students_interval_on_27_problems_and_none_on_fewer():
    from scipy import stats

    results = cc.load_results(baselines="random-search")
    parts = results.trials().groupby(["dataset", "k"])["area"].var() / 15 / 27**2
    margin = stats.t.isf(0.025, parts.sum() ** 2 / (parts**2 / 14).sum()) * parts.sum() ** 0.5
    (row,) = results.ranking().itertuples()
    assert (row.low, row.high) == pytest.approx((row.area - margin, row.area + margin))
    assert results.select(k="2-9").ranking()[["low", "high"]].isna().all(axis=None)


def test_a_users_own_article_is_in_the_way_and_is_not_called_an_old_one_of_ours(results):
    Path("paper").mkdir()
    Path("paper/article.tex").write_text(r"\documentclass{article}")
    with pytest.raises(cc.ClusteringError, match=r"article\.tex is in the way: no report wrote it"):
        cc.report(results["kmeans"], output="paper")
