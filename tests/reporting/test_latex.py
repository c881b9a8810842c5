"""What is written for a paper compiles, fits its width, and can be read."""

import random
import re
from pathlib import Path

import pandas as pd
import pytest
from helpers import TINY, compiled
from matplotlib._mathtext_data import tex2uni
from matplotlib.mathtext import MathTextParser

import coco_clustering as cc
from coco_clustering.figures.layout import WIDTH
from coco_clustering.reporting.labels import latex_label
from coco_clustering.reporting.latex_tables import as_latex
from coco_clustering.reporting.tables import Table

pytestmark = pytest.mark.filterwarnings("ignore::coco_clustering.ClusteringWarning")


def document(body, inches=WIDTH, packages=""):
    """With no package but those given. A line that is too wide is an overfull box."""
    preamble = rf"\documentclass{{article}}{packages}\setlength{{\textwidth}}{{{inches}in}}"
    Path("paper.tex").write_text(
        f"{preamble}\\begin{{document}}\n{body}\n\\end{{document}}", "utf-8"
    )
    return compiled("paper.tex")


@pytest.fixture(scope="module")
def twelve(tmp_path_factory):
    """A sweep of two and the ten baselines, on problems whose f* has twelve digits."""
    root = tmp_path_factory.mktemp("twelve")
    settings = TINY | {"datasets": "german_towns", "k": "2,10", "trials": 15, "output": root}
    cc.run("cma", params={"popsize": [8, 16]}, **settings | {"max_evaluations": 130})
    results = cc.load_results(root, baselines="all").select(datasets="german_towns", k="2,10")
    return cc.report(results, output=root / "report", width=3.3, pdf=True, reference="swap").parent


@pytest.mark.slow
def test_every_table_of_twelve_solvers_fits_a_column(twelve):
    tables = sorted(set(twelve.glob("tables/*.tex")) - {twelve / "tables/all.tex"})
    codes = [table.read_text("utf-8") for table in tables]
    widest = {"ert-all", "final-f", "fixed-budget", "head-to-head", "ranking"}
    assert widest <= {table.stem for table in tables}
    assert not any("resizebox" in code for code in codes)
    assert (twelve / "tables/friedman.tex").read_text("utf-8").count(r"\noindent") == 1
    assert document("\n\n".join(codes), inches=3.3)[1] >= 7


@pytest.mark.slow
def test_the_article_says_what_was_run_and_gives_each_tables_budget(twelve):
    text, smallest = compiled(twelve / "article.tex")
    assert smallest >= 7
    for fact in ["Experimental set-up", "[24.49, 1306024]", "1-15", "popsize=16", "restarts"]:
        assert fact in text
    assert "coco-clustering 0." in text and text.count("numpy") == 1
    parts = ("experiment", "solvers", "results", "details")
    source = "".join((twelve / f"article/{part}.tex").read_text("utf-8") for part in parts)
    assert "critical-difference" in source
    captions = dict(re.findall(r"(?m)^\\show(?:long)?table\{(.*?)\}(.*)", source))
    with_a_budget = ["ranking", "head-to-head", "all-pairs", "fixed-budget", "ert"]
    assert list(captions) == ["problems", "set-up", *with_a_budget]
    for name in with_a_budget:
        assert re.search(r"(\d|\}n) evaluations|budget", captions[name])
    # The sweep is called cma[…], so the baseline can be called cma.
    assert "(baseline)" not in text and "sigma=1/3 (the" in text.replace("= ", "=")


@pytest.mark.slow
def test_the_legend_leaves_most_of_a_figure_to_the_axes(twelve):
    svg = (twelve / "figures/ecdf-all.svg").read_text("utf-8")
    height = float(re.search(r'height="([\d.]+)pt"', svg)[1])
    label = float(re.search(r'y="([\d.]+)"[^>]*>log10\(evaluations', svg)[1])
    assert 1 - label / height < 1 / 3


def test_a_split_table_loses_no_cell():
    rng = random.Random(0)
    for columns, rows, inches in [(2, 1, 2.5), (13, 3, 3.3), (9, 200, 4.8), (30, 70, 6.85)]:
        cells = [
            [f"c{r}x{c}y" + "0" * rng.randrange(6) for c in range(columns)] for r in range(rows + 1)
        ]
        code = as_latex(Table("t", "", cells, pd.DataFrame()), inches)
        text, _ = document(code, inches)
        assert all(cell in text for row in cells for cell in row)
        assert all(text.count(cell) == 1 for row in cells[1:] for cell in row[1:])


def test_a_label_looks_the_same_in_the_text(results):
    shown = {"$(μ,λ)$-ES": "(µ, λ)-ES", r"$\text{a b}$ 5%": "a b 5%", r"$α≤β$ \$1": "α ≤ β $1"}
    folders = [results["nelder-mead"], results["random-search"]]
    labels = dict(zip(["nelder-mead", "random-search", "cma"], shown, strict=True))
    cc.report(folders, baselines="cma", k=2, labels=labels, pdf=True)
    text, _ = compiled("ppdata/article.tex")
    verdict = text.partition("Results")[2]
    assert all(label in verdict.partition("has the ranking")[0] for label in shown.values())


COMMANDS = r"""
    \mu \hat \bar{x} \frac{1}{2} \dfrac{a}{b} \sqrt{2} \sqrt[3]{x} \mathbb{R} \mathcal{N}
    \mathrm{ES} \text{a_b} \boldsymbol{\sigma} \operatorname{rank} \log \rm \left( \right)
    \left\langle \right. \binom{n}{k} \overset{a}{b} \underset{a}{b} \hspace{1} \dddot{x} \'e
    \mathscr{L} \mathdefault{10} \widebar{xy} \degree \leqslant \substack{a\\b} \sum \_
"""


@pytest.mark.slow
def test_whatever_label_a_figure_accepts_compiles_without_a_package():
    parts = [*"ab1+-=()[]|<>,.;'^_{}&#~ μλσ²→∞é进", r"\%", r"\,", r"\ ", r"\$", r"\{", r"\}"]
    parts += COMMANDS.split()
    rng, parser = random.Random(0), MathTextParser("path")
    formulas = [f"\\{name}" for name in tex2uni]
    formulas += [" ".join(rng.choices(parts, k=rng.randint(1, 4))) for _ in range(700)]
    accepted = []
    for label in (f"a ${formula}$ b" for formula in formulas):
        try:
            parser.parse(label)
        except ValueError:
            continue
        accepted.append(latex_label(label))
    assert len(accepted) > 900
    for packages in ("", r"\usepackage{amsmath,amssymb}"):
        document("\n\n".join(accepted), inches=20, packages=packages)


def test_math_that_latex_lacks_gives_a_warning(results):
    with pytest.warns(cc.ClusteringWarning, match="only the figures can set"):
        cc.report(results["kmeans"], k=2, labels={"kmeans": r"$\underset{a}{b}$"})
