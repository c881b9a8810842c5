"""The notebook's route, the verdict, figures for a paper, and the export."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from helpers import TINY, cli, contents, execute, program, python, read_csv
from matplotlib.lines import Line2D

import coco_clustering as cc
from coco_clustering.reporting.labels import unicode_math

NAMES = ["nelder-mead", "random-search", "kmeans"]


@pytest.fixture
def loaded(results):
    yield cc.load_results(list(results.values()))
    plt.close("all")


def test_selecting_keeps_the_order_and_changes_nothing(loaded):
    part = loaded.select(solvers=NAMES[::-1], k=3, budget_multiplier=5, targets=[0.01, 0.1])
    assert part.solvers == NAMES[::-1] and loaded.solvers == NAMES
    assert part.ert()[["k", "target"]].values.tolist() == [[3, 0.1], [3, 0.01]] * 3
    assert part.trials()["evaluations"].max() == 30 and loaded.trials()["evaluations"].max() == 600
    assert set(part.ranking()["budget"]) == {"cut at 5·n"}
    changed = part.ert()
    changed.loc[0, "k"] = 99
    assert set(part.ert()["k"]) == {3}
    with pytest.raises(ValueError, match="Did you mean 'kmeans'"):
        loaded.select("kmean")


def test_a_notebook_shows_a_table(loaded):
    shown = loaded.relabel({"kmeans": "<b>"})._repr_html_()
    assert (
        "<table" in shown
        and "&lt;b&gt; [not black-box]" in shown
        and "random-search" in repr(loaded)
    )


@pytest.mark.parametrize(
    "kind",
    ["ecdf", "convergence", "scaling", "scatter", "centres", "critical_difference", "final_values"],
)
def test_a_plot_goes_on_the_given_axes(loaded, kind):
    part = loaded.select(NAMES[:2], k=2).relabel({"nelder-mead": r"$(\mu,\lambda)$-ES"})
    figure, (left, right) = plt.subplots(1, 2)
    assert getattr(part, f"plot_{kind}")(right) is right and right.lines and not left.lines
    own = getattr(part, f"plot_{kind}")()
    assert own.figure is not figure and len(own.lines) == len(right.lines)
    figure.savefig("a.png")


def test_a_box_has_the_quartiles_of_the_trials_gaps(loaded):
    part = loaded.select("random-search", k=3)
    outline, marker = part.plot_final_values().lines
    quartiles = np.log10(part.trials()["gap"].quantile([0, 0.25, 0.5, 0.75, 1]))
    heights = np.unique(outline.get_ydata())
    assert heights[np.isfinite(heights)] == pytest.approx(quartiles.tolist())
    assert marker.get_ydata() == pytest.approx([quartiles[0.5]])


def test_a_plot_says_what_to_select(loaded):
    with pytest.raises(ValueError, match=r"select\(datasets='ruspini', k=2\)"):
        loaded.plot_centres()
    with pytest.raises(ValueError, match="math in the label"):
        loaded.relabel({"kmeans": r"$\nope$"}).plot_ecdf()


def test_failures_and_far_centres_are_not_drawn_as_successes(loaded):
    axes = loaded.select("random-search").plot_scaling(virtual_best=False)
    heights = {y for line in axes.lines for y in line.get_ydata() if np.isfinite(y)}
    assert heights == {axes.get_yticks()[-1]} and axes.get_yticklabels()[-1].get_text() == "∞"
    far = cc.run(lambda p, budget, rng: p([50, 50, 900, 900]), name="far", **TINY | {"trials": 1})
    axes = cc.load_results(far).plot_centres()
    assert axes.lines[-1].get_xydata().tolist() == [[50, 50]]
    assert "1 idle, 1 off scale" in axes.get_legend().get_texts()[-1].get_text()


def test_questions_need_neither_cocopp_nor_matplotlib(results):
    python(
        f"""
        import sys, coco_clustering as cc
        results = cc.load_results({str(results["kmeans"].parent)!r})
        results.ert(), results.ecdf(), results.ranking(), results.pairwise(), results.convergence()
        assert not {{"cocopp", "matplotlib"}} & set(sys.modules)
        """
    )


def test_a_reference_divides_the_erts():
    folders = [
        cc.run("random-search", name=name, seed=seed, **TINY) for seed, name in enumerate("ab")
    ]
    cc.report(folders, reference="b")
    a, b = (row for row in read_csv("ppdata/tables/ert-ruspini-k2.csv") if row["target"] == "10.0")
    assert (float(a["ratio"]), float(b["ratio"])) == (float(a["ert"]) / float(b["ert"]), 1)


def test_the_virtual_best_can_be_left_out(results):
    cli("report", results["nelder-mead"], "--k", 2, "--no-virtual-best")
    texts = contents("ppdata", "*.html", "*.svg", "*.tex").values()
    assert not any(b"virtual best" in text for text in texts)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda results: results.relabel(["A"]), "as a dict from old names"),
        (lambda results: results.plot_ecdf(colors="red"), "as a dict from solvers"),
        (lambda results: cc.report(results, colors="red"), "as a dict from solvers"),
        (lambda results: results.select(budget_multiplier=5, max_evaluations=9), "not both"),
        (lambda results: results.select("kmeans").plot_critical_difference(), "two or more"),
    ],
)
def test_a_mistake_gets_a_message(loaded, mistake, message):
    with pytest.raises(cc.ClusteringError, match=message):
        mistake(loaded)


@pytest.mark.slow
def test_figures_for_a_column(results):
    folders = [results["nelder-mead"], results["kmeans"]]
    flags = ["--k", 2, "--width", 3.3, "--color", "nelder-mead=teal", "--baselines", "cma"]
    cli("report", *folders, *flags, "--label", r"nelder-mead=$(\mu,\lambda)$-ES", "--pdf")
    assert "(μ,λ)-ES" in Path("ppdata/index.html").read_text("utf-8")
    assert r"{$(\mu,\lambda)$-ES}" in Path("ppdata/tables/ranking.tex").read_text("utf-8")
    for figure in Path("ppdata/figures").glob("*.svg"):
        svg = figure.read_text("utf-8")
        assert (
            'width="237.6pt"' in svg
            and "#008080" in svg
            and "#332288" in svg
            and "Ruspini" not in svg
        )
        assert min(map(float, re.findall(r"font(?:-size)?: [^\"]*?([\d.]+)px", svg))) >= 7
    assert "/MediaBox [ 0 0 237.6 " in Path("ppdata/figures/ecdf-all.pdf").read_text("latin-1")
    before = contents("ppdata", "ecdf-all.pdf")
    cli("run", "kmeans", "--datasets", "ruspini", "--k", 2, "--trials", 1, "--jobs", 1)
    assert {} != contents("ppdata", "ecdf-all.pdf") != before
    execute([program("pdflatex"), "-halt-on-error", "article.tex"], cwd="ppdata")


@pytest.mark.parametrize(
    ("label", "shown"),
    [
        (r"$\frac{a+b}{c}$", r"$\frac{a+b}{c}$"),
        ("$10^{1.5}$", "$10^{1.5}$"),
        (r"$\sqrt{a+b}$ and $\bar{x}$", r"$\sqrt{a+b}$ and $\bar{x}$"),
        (r"$\lg n$", "lg n"),
        (r"$10^{15}$, $x^12$, $\sigma_0 \leq \mathrm{max}$", "10¹⁵, x¹2, σ₀≤max"),
    ],
)
def test_a_page_shows_math_exactly_or_as_typed(label, shown):
    assert unicode_math(label) == shown


def test_a_missing_glyph_is_a_warning(loaded):
    """Here a warning is an error, which spares the drawing. test_site.py draws such a name."""
    with pytest.raises(cc.ClusteringWarning, match="font lacks 化 进"):
        cc.report(loaded.select("kmeans", k=2), labels={"kmeans": "进化"}, pdf=True)


def test_thirty_solvers_differ_without_their_colours_and_keep_their_legend():
    folders = [cc.run("random-search", name=f"solver {i}", seed=i, **TINY) for i in range(30)]
    axes = cc.load_results(folders).plot_ecdf(virtual_best=False)
    curves = [line for line in axes.lines if len(line.get_xdata()) > 2]
    for look in (Line2D.get_marker, Line2D.get_color):
        assert len({(look(line), str(line._unscaled_dash_pattern)) for line in curves}) == 30
    assert len({(line.get_color(), line.get_marker()) for line in curves}) == 30  # without dashes
    assert len({line.get_color() for line in curves[:10]}) == 10
    axes.figure.canvas.draw()
    legend, label = axes.get_legend().get_window_extent(), axes.xaxis.label.get_window_extent()
    assert (
        0 <= legend.x0 < legend.x1 <= axes.figure.bbox.x1 and 0 <= legend.y0 < legend.y1 < label.y0
    )
    plt.close("all")


def test_iohinspector_gets_our_runtimes(results, loaded):
    iohinspector = pytest.importorskip("iohinspector")
    cli("export", results["nelder-mead"], "--to", "ioh")
    manager = iohinspector.DataManager()
    manager.add_folder("ioh_data")
    theirs = manager.load(monotonic=False, include_meta_data=True)
    theirs = [dict(zip(theirs.columns, row, strict=True)) for row in theirs.rows()]
    ours = loaded.select("nelder-mead").ert()
    assert 0 < ours["successes"].sum() < ours["trials"].sum()
    for row in ours.itertuples():
        spent, reached = {}, {}
        for point in (point for point in theirs if point["dimension"] == row.dimension):
            spent[point["instance"]] = point["evals"]
            if point["raw_y"] <= row.target:
                reached.setdefault(point["instance"], point["evaluations"])
        assert len(reached) == row.successes and len(spent) == row.trials
        assert not reached or sum((spent | reached).values()) / len(reached) == row.ert
    assert "exists already" in cli("export", results["kmeans"], "--to", "ioh", status=2).stderr


def test_iohinspector_aggregates_trials_that_reached_f_star():
    iohinspector = pytest.importorskip("iohinspector")
    folder = cc.run("kmeans", **TINY)
    cli("export", folder, "--to", "ioh")
    manager = iohinspector.DataManager()
    manager.add_folder("ioh_data")
    theirs = iohinspector.metrics.aggregate_convergence(manager.load(include_meta_data=True))
    assert cc.load_results(folder).trials()["gap"].min() == 0
    assert np.isfinite(theirs["geometric_mean"]).all() and theirs["geometric_mean"].min() > 0
