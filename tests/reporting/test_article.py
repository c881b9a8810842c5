"""The article of a clustering study: its length, and that it shows what suits the data."""

import re
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, TINY, compiled, pages_of, read_csv

import coco_clustering as cc

pytestmark = pytest.mark.filterwarnings("ignore::coco_clustering.ClusteringWarning")


def article(folders, **keywords):
    """Its text after two runs of pdfLaTeX, and its source."""
    tex = cc.report(folders, pdf=True, **keywords).with_name("article.tex")
    compiled(tex)
    text, smallest = compiled(tex)
    assert smallest >= 7 and "??" not in text
    return text, tex.read_text("utf-8")


def figures(source):
    return re.findall(r"(?m)^\\showfigure\{(.*?)\}", source)


def test_three_solvers_on_the_27():
    text, source = article([], baselines="cma,nelder-mead,random-search")
    assert pages_of("ppdata/article.tex") <= 8
    assert figures(source) == ["ecdf", "ranks", "final-values", "convergence", "ecdfs", "scaling"]
    assert "f* = 78.8514" in text and "(baseline)" not in text
    assert "The results of cma, nelder-mead and random-search are baselines" in source
    assert re.search(r"References.*Gallagher.*Research 7, 1.30, 2006\. \d+$", text)


def test_the_ert_table_is_for_a_target_that_is_reached_and_a_clash_keeps_its_mark():
    folder = cc.run("random-search", **TINY)
    text, source = article(folder, baselines="random-search", max_evaluations=40)
    reached = [float(r["target"]) for r in read_csv("ppdata/ert.csv") if r["successes"] != "0"]
    hardest = min(target for target in (10, 1, 0.1, 0.01) if target >= min(reached))
    assert f"ERT to a gap of {hardest:g};" in text and "random-search (baseline)" in source
    assert figures(source) == ["ecdf", "final-values", "convergence"]


def test_an_article_that_was_begun_with_version_0_3_still_compiles():
    Path("ppdata").mkdir()
    shutil.copy(ROOT / "tests/release/article-0.3.0.tex", "ppdata/article.tex")
    settings = {"baselines": "cma,pso", "suite": "clustering-weber", "datasets": "iris,wine"}
    cc.report([], pdf=True, **settings)
    assert "f* = 96.5403" in compiled("ppdata/article.tex")[0]


def test_an_edited_article_stays_true_and_compiles_when_the_results_change():
    folder = cc.run("random-search", **TINY)
    article(folder)
    with open("ppdata/article.tex", "a") as tex:
        tex.write("% edited")
    # With so many solvers, a new article would have other tables in its columns.
    text, source = article(folder, baselines="all", max_evaluations=37, reference="cma")
    assert source.endswith("% edited") and "ERT to a gap of 1e-8; budget: cut at 37" in text
    assert "at the last count of evaluations that every log has" in text
    article(folder)
    # An article of version 0.3 says itself that this table is for the hardest target.
    assert r"\infty" in Path("ppdata/article/ert-all.tex").read_text("utf-8")


def test_a_reference_with_failed_trials_gets_no_column_of_tests():
    cc.run(lambda problem, budget, rng: 1 / 0, name="bad", **TINY)
    page = cc.report("exdata", baselines="cma", reference="bad").read_text("utf-8")
    assert "No solver could be tested against bad" in page and "+/=/−" not in page


@pytest.mark.parametrize(("digits", "shown"), [(3, "16292"), (6, "16292.2"), (7, "16292.18")])
def test_digits(digits, shown):
    """The studies of unsquared distances print 16292.18 for Wine."""
    settings = {"baselines": "kmeans", "suite": "clustering-weber", "datasets": "wine"}
    page = cc.report([], digits=digits, **settings).read_text("utf-8")
    assert f">f* = {shown}<" in page and page.count(f">{shown}<") >= 4


@pytest.mark.parametrize("digits", [0, 2.5, 18])
def test_wrong_digits_are_refused(digits):
    with pytest.raises(cc.ClusteringError, match="number of digits"):
        cc.report([], baselines="cma", digits=digits)
