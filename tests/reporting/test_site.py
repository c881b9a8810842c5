"""Reports on awkward solvers: what they say, and whether a browser and LaTeX take them."""

import html
import json
import math
import os
import re
import shutil
import warnings
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import browser, compiled, contents, crawl, python, read_csv

import coco_clustering as cc
from coco_clustering.figures.drawing import Drawn
from coco_clustering.reporting.output_folder import LEDGER, free_place, publish
from coco_clustering.reporting.pictures import easel
from coco_clustering.reporting.plots import Plot, Plots
from coco_clustering.reporting.results import study_of

NAMES = ["metadata_ES", "CMA (μ=50) & co", "<b>x</b>", "$a_1$", "=1+1", "_hidden \\ {100%} [é~^#]"]
NAMES += ["[进化] " + "a long name " * 8]


def sampler(problem, budget, rng):
    problem(rng.uniform(problem.lower_bounds, problem.upper_bounds))


ODD = {
    "only NaN": lambda problem, budget, rng: problem([math.nan] * problem.dimension),
    "far": lambda p, budget, rng: (
        sampler(p, budget, rng) if p.evaluations else p([1e150] * p.dimension)
    ),
    "fixed": lambda problem, budget, rng: problem(problem.lower_bounds),
    "fragile": lambda p, budget, rng: sampler(p, budget, rng) if p.k == 3 else 1 / 0,
    "kmeans": "kmeans",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Twelve solvers, in 9-D and 27-D only."""
    root = tmp_path_factory.mktemp("site")
    settings = {
        "datasets": "german_towns",
        "k": "3,9",
        "trials": 3,
        "budget_multiplier": 5,
        "jobs": 1,
    }
    solvers = {name.strip(): sampler for name in NAMES} | ODD
    with warnings.catch_warnings(action="ignore"):
        folders = [
            cc.run(solver, name=name, seed=seed, output=root / "exdata", **settings)
            for seed, (name, solver) in enumerate(solvers.items())
        ]
        return cc.report(folders, output=root / "report", pdf=True).parent


def svg_text(path):
    return " ".join(" ".join(ElementTree.parse(path).getroot().itertext()).split())


def test_names_stay_those_names(site):
    names = [name.strip() for name in NAMES]
    for page in ("index.html", "problems.html"):
        cells = re.findall(r'<td class="text">([^<]*)</td>', (site / page).read_text("utf-8"))
        assert set(names) <= set(map(html.unescape, cells))
    for figure in site.glob("figures/*.svg"):
        text = svg_text(figure)
        assert all(name in text for name in names), figure
        if figure.stem != "critical-difference":  # where these two are not ranked
            assert "kmeans [not black-box]" in text
            assert "fragile [incomplete]" in text or figure.stem.endswith("k9")
    in_csv = {row["solver"] for row in read_csv(site / "trials.csv")}
    assert in_csv == {*names, *ODD} - {"=1+1"} | {"'=1+1"}
    assert r"{CMA (\ensuremath{\mu}=50) \& co}" in (site / "tables/ranking.tex").read_text("utf-8")


def test_odd_solvers_are_marked(site):
    ranking = {row["solver"]: row for row in read_csv(site / "tables/ranking.csv")}
    assert (ranking["fragile"]["rank"], ranking["fragile"]["failed_trials"]) == ("", "3")
    assert (ranking["kmeans"]["rank"], ranking["kmeans"]["black_box"]) == ("1", "false")
    assert float(ranking["only NaN"]["area"]) == 0 < float(ranking["far"]["area"])
    assert {ranking[name.strip()]["tied"] for name in NAMES[:4]} == {"true"}  # they are one solver
    assert "The trials of fixed are all identical" in (site / "index.html").read_text("utf-8")
    centres = read_csv(site / "figures/centres-german_towns-k9.csv")
    idle = [row for row in centres if (row["solver"], row["idle"]) == ("fixed", "true")]
    assert len(idle) == 8  # nine centres in one place


def test_nothing_speaks_of_bbobs_functions(site):
    texts = contents(site, "*.html", "*.tex")
    texts = [text.decode() for text in texts.values()] + list(
        map(svg_text, site.glob("figures/*.svg"))
    )
    assert not re.search(r"(?i)(best|bbob).2009|sphere|separable|absolute|fopt", " ".join(texts))


def test_every_figure_and_table_has_its_twin(site):
    def stems(pattern):
        return {path.stem for path in site.glob(pattern)}

    assert stems("figures/*.svg") == stems("figures/*.pdf") == stems("figures/*.csv")
    assert stems("tables/*.tex") == stems("tables/*.csv") | {"all"}
    kinds = {stem.split("-")[0] for stem in stems("figures/*.svg")}
    assert kinds == {"ecdf", "ert", "convergence", "centres", "critical", "final"}


def test_the_latex_of_twelve_solvers_compiles_and_can_be_read(site):
    report = shutil.copytree(site, Path("report"))
    for tex in ("article.tex", "tables/all.tex"):
        text, smallest = compiled(report / tex)
        assert smallest >= 7 and "CMA (µ=50) & co" in text
        assert ("ZeroDivisionError" in text) == (tex == "article.tex")  # among its caveats


def test_a_browser_finds_nothing_broken(site):
    with browser() as chromium:
        texts, broken = crawl(chromium, site / "index.html")
    assert {path.name for path in texts} == {"index.html", "problems.html"} and broken == []


def test_a_failure_says_where_and_why(site):
    text = html.unescape((site / "index.html").read_text("utf-8"))
    assert "ZeroDivisionError: division by zero: on German towns k=9 (instances 1-3)" in text
    assert text.index("fragile is incomplete") < text.index("The trials of fixed")
    assert text.count("fragile is incomplete") == 1 and "0/3!" in text
    assert "0/3\n(3 failed)" in (site / "problems.html").read_text("utf-8")


@pytest.mark.slow
def test_the_callers_state_and_cache_are_untouched(results, tmp_path, archive_cache):
    python(
        f"""
        import sys, matplotlib.pyplot as plt, coco_clustering as cc
        plt.switch_backend("pdf")
        plt.rc("font", size=33)
        before, figure = dict(plt.rcParams), plt.figure()
        cc.report({[str(results[name]) for name in ("kmeans", "nelder-mead")]})
        assert dict(plt.rcParams) == before and plt.get_fignums() == [figure.number]
        assert "cocopp" not in sys.modules
        """,
        env={**archive_cache, "XDG_CACHE_HOME": str(tmp_path / "cache"), "PYTHONWARNINGS": "error"},
    )
    assert not (tmp_path / "cache/cocopp").exists()
    assert "kmeans [not black-box]" in svg_text("ppdata/figures/scatter-ruspini.svg")


def test_every_figure_starts_clean(results):
    study = study_of(cc.load_results(results["kmeans"]))
    plots = Plots(study)
    plot = plots.ecdf(study.comparison.problems)

    def untidy(axes):
        drawn = plot.draw(axes)
        axes.scatter([1], [0.5])
        axes.text(1, 0.5, "left over")
        axes.figure.text(0.5, 0.5, "left over")
        axes.fill_between([1, 2], [0, 1])
        axes.legend(axes.lines[:1], ["left over"])
        axes.set(title="left over", yscale="symlog", aspect="equal")
        return drawn

    with easel(plots.styles) as fresh, easel(plots.styles) as used:
        assert b"left over" in used.picture(Plot(plot.data, untidy), "a", 4, False).files["svg"]
        assert used.picture(plot, "a", 4, False) == fresh.picture(plot, "a", 4, False)


def test_a_figure_that_sets_no_limits_gets_none_from_the_last(results):
    study = study_of(cc.load_results(results["kmeans"]))
    plots = Plots(study)
    before = plots.convergence(study.comparison.problems[0])

    def plain(axes):
        axes.plot([500, 900], [-70, -20])
        return Drawn([])

    with easel(plots.styles) as fresh, easel(plots.styles) as used:
        used.picture(before, "a", 4, False)
        one, other = (e.picture(Plot(before.data, plain), "a", 4, False) for e in (used, fresh))
        assert one == other


def test_the_overview_is_in_the_readers_order_and_shows_nothing_empty():
    settings = {"suite": "clustering-weber", "datasets": "iris,wine", "max_evaluations": 20}
    for solver in ("random-search", "nelder-mead"):
        cc.run(solver, trials=2, jobs=1, **settings)
    page = cc.report("exdata").read_text("utf-8")
    sections = dict(re.findall(r'(?s)<section id="(\w+)">(.*?)</section>', page))
    assert list(sections)[:4] == ["ranking", "ecdf", "datasets", "boxes"]
    assert "scaling" not in sections and "k" not in sections
    assert "<table" not in sections["ert"] and sections["ert"].count("<p>") == 1
    # Only what a page shows is written, and what the manual names.
    pages = page + Path("ppdata/problems.html").read_text("utf-8")
    files = [*contents("ppdata", "figures/*", "tables/*")]
    unshown = {Path(file).stem for file in files if f'href="{file}"' not in pages}
    assert unshown == {"ert-all"}


def test_one_dataset_has_no_runtimes_by_k_which_would_repeat_those_of_its_problems(site):
    assert len(list(site.glob("figures/ecdf-german_towns-k*.svg"))) == 2
    assert not list(site.glob("figures/ecdf-k*"))


def test_across_suites_each_problem_names_its_objective():
    page = cc.report(
        [],
        baselines="cma",
        suite="clustering,clustering-weber",
        across_suites=True,
        datasets="iris",
        k=3,
    )
    headings = re.findall(r"<h2>(Iris.*)</h2>", page.with_name("problems.html").read_text("utf-8"))
    assert ["sum of squared distances" in each for each in headings] == [True, False]
    assert "(12-D, sum of distances)" in headings[1]
    # The baselines of clustering are from before defaults were recorded.
    assert "defaults not recorded" not in page.read_text("utf-8")


def test_a_report_replaces_only_its_own_files():
    output = Path("out")
    publish(output, {"index.html": b"1", "figures/a.svg": b"a", "figures/b.svg": b"b"})
    (output / "figures/b.svg").write_bytes(b"edited")
    (output / "figures/mine.svg").write_bytes(b"mine")
    publish(output, {"index.html": b"2"})
    kept = {"index.html": b"2", "figures/b.svg": b"edited", "figures/mine.svg": b"mine"}
    assert contents(output, "[!.]*") == kept
    with pytest.raises(ValueError, match=r"mine\.svg is in the way"):
        publish(output, {"index.html": b"3", "figures/mine.svg": b"ours"})
    assert contents(output, "[!.]*") == kept and free_place(output) == output
    article = {"index.html": b"2", "article.tex": b"the template", "article/results.tex": b""}
    publish(output, article)
    (output / "article.tex").write_bytes(b"my words")
    publish(output, article)
    assert (output / "article.tex").read_bytes() == b"my words"
    (output / "index.html").write_bytes(b"cocopp's")
    assert free_place(output, may_renew_an_article=True) == output / "clustering"


def test_a_report_steps_aside_only_from_the_default_folder(results):
    for folder in map(Path, ("ppdata", "chosen")):
        folder.mkdir()
        (folder / "index.html").write_text("cocopp's")
    with pytest.warns(cc.ClusteringWarning, match="index.html is in the way.*goes to"):
        assert cc.report(results["kmeans"], k=2) == Path("ppdata/clustering/index.html")
    with pytest.raises(cc.ClusteringError, match="is in the way"):
        cc.report(results["kmeans"], k=2, output="chosen")


@pytest.mark.skipif(
    not hasattr(os, "sched_getaffinity") or len(os.sched_getaffinity(0)) < 2,
    reason="figures are drawn side by side only on Linux, with two cores or more",
)
def test_figures_drawn_side_by_side_are_those_drawn_in_turn(results):
    python(
        f"""
        import coco_clustering as cc
        from coco_clustering.reporting import side_by_side
        loaded = cc.load_results({[str(results[name]) for name in ("kmeans", "nelder-mead")]})
        cores = side_by_side._usable_cores()
        side_by_side._usable_cores = lambda: cores
        cc.report(loaded, output="both")
        cores = 1
        cc.report(loaded, output="one")
        """
    )
    assert len(contents("one", "*.svg")) >= 12 and contents("both") == contents("one")


def test_a_ledger_cannot_make_a_report_delete_files_outside_its_folder(tmp_path):
    output, outside = tmp_path / "report", tmp_path / "notes.txt"
    publish(output, {"figures/old.svg": b"same"})
    outside.write_bytes(b"same")
    ledger = json.loads((output / LEDGER).read_text())
    names = ["figures/old.svg", "../notes.txt", "figures/../../notes.txt", str(outside)]
    forged = dict.fromkeys(names, ledger["figures/old.svg"])
    (output / LEDGER).write_text(json.dumps(forged))
    publish(output, {"index.html": b""})
    assert outside.exists()
    assert not (output / "figures/old.svg").exists()
