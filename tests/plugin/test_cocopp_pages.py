"""cocopp's own reports, on a ragged grid and with awkward names."""

import html
import json
import math
import re
import shutil
from pathlib import Path

import pytest
from helpers import TINY, browser, cli, compiled, contents, crawl, python, read_csv

import coco_clustering as cc

UNTRUE = r"(?i)sphere|(bbob|best).2009|separable|absolute|f_?\{?opt|(Solver|Dataset)\d+Q|Caption#"
UNTRUE += r"|\bf\d\b|all datasets|uparrow|A star marks"


def assert_true_and_whole(output):
    with browser() as chromium:
        texts, broken = crawl(chromium, Path(output, "index.html"))
    assert broken == [] and set(texts) == {path.resolve() for path in Path(output).rglob("*.html")}
    # An SVG of cocopp's has its words as comments beside their outlines.
    files = contents(output, "*.tex", "*.svg").values()
    words = [*texts.values(), *(re.sub(r"<[^!][^>]*>", "", text.decode()) for text in files)]
    assert re.findall(UNTRUE, " ".join(words)) == []
    return " ".join(words)


def test_two_solvers_without_the_plugin_or_the_network():
    for solver, name in [("nelder-mead", "metadata_<b>"), ("swap", "$a_1$ & μ")]:
        settings = {"datasets": "iris,ruspini", "k": "2,4", "trials": 4, "budget_multiplier": 100}
        cc.run(solver, name=name, jobs=1, **settings)
    cli("report", "exdata", "--cocopp", env={"XDG_CACHE_HOME": str(Path("cache").resolve())})
    words = assert_true_and_whole("ppdata")
    assert "metadata_<b>" in words and "$a_1$ & μ" in words
    assert "Iris, k=4 (16-D)" in words and "Iris k=2; Ruspini k=4 (8-D)" in words
    (theirs,) = Path("ppdata").glob("clustering_*")
    assert {"ppfigs", "ppscatter", "pprldistr", "pprldmany"} <= {
        p.stem.split("_")[0] for p in theirs.glob("*.pdf")
    }
    assert not Path("cache/cocopp").exists()
    erts = {
        (r["solver"], r["dataset"], int(r["k"]), float(r["target"])): r
        for r in read_csv("ppdata/ert.csv")
    }
    tables, finite = tables_on(theirs / "pptables.html"), 0
    for title, (header, *rows) in tables.items():
        dataset, k = re.match(r"(\w+), k=(\d+)", title).groups()
        assert [row[0] for row in rows] == ["$a_1$ & μ", "metadata_<b>"]
        for name, *cells in rows:
            for heading, cell in zip(header[1:], cells, strict=True):
                ours = erts[name, dataset.lower(), int(k), float(heading.removeprefix("gap "))]
                ert, successes = cell.replace(" ★", "").split("\n")
                assert as_number(ert) == pytest.approx(float(ours["ert"]), rel=0.005)
                assert successes == f"{ours['successes']}/{ours['trials']}"
                finite += ert != "∞"
    assert len(tables) == 4 and finite > 30
    text, smallest = compiled(theirs / "article.tex")
    assert smallest >= 7 and "Ruspini, k=2 (4-D)" in text


def tables_on(page):
    """By title: the rows, as lists of texts."""
    found = {}
    for title, table in re.findall(
        r"(?s)<p><b>([^<]*)</b></p>\s*<style>(.*?)</table>", page.read_text()
    ):
        rows = (
            re.findall(r"(?s)<t[dh](?: [^>]*)?>(.*?)</t[dh]>", row)
            for row in table.split("<tr")[1:]
        )
        found[title] = [[html.unescape(re.sub("</?b>", "", c)) for c in row] for row in rows]
    return found


def as_number(text):
    return math.inf if text == "∞" else float(text)


def test_every_cell_under_run_length_targets_is_what_cocopps_own_functions_give(archive_cache):
    cc.run("scipy:L-BFGS-B", name="mine", datasets="iris,ruspini", k="2,4", trials=4, jobs=1)
    printed = python(
        """
        import json, cocopp, coco_clustering as cc
        from cocopp import bestalg, pplogloss, ppfigdim, testbedsettings
        cc.register()
        found = {"erts": {}, "losses": {}}

        def spy(data_sets, *others):
            reference = bestalg.load_reference_algorithm("")
            for data in data_sets:
                problem = data.funcId, data.dim
                targets = testbedsettings.current_testbed.pptable_targetsOfInterest(problem)
                columns = targets, reference[problem[::-1]].detERT(targets), data.detERT(targets)
                found["erts"][str(problem)] = [*map(list, columns), data.detSuccesses(targets)]
                budgets = [data.dim * multiple for multiple in (2, 10, 100, 1000, 10_000)]
                losses = pplogloss.generateData(type(data_sets)([data]), budgets, 0)
                found["losses"][str(problem)] = list(losses[data.funcId])

        ppfigdim.main = lambda *given, draw=ppfigdim.main: (spy(*given), draw(*given))
        cocopp.genericsettings.isRLDistr = False
        cocopp.main("--no-interactive --no-svg --expensive --no-rld-single-fcts exdata/mine")
        print(json.dumps(found, default=int))
        """,
        env=archive_cache,
    ).stdout
    theirs, (folder,) = json.loads(printed.splitlines()[-1]), Path("ppdata").glob("mine_*")

    def problem(title):
        dataset, k = re.match(r"(\w+), k=(\d+)", title).groups()
        return str((1, 4 * int(k)) if dataset == "Iris" else (2, 2 * int(k)))

    tables = tables_on(folder / "pptable.html")
    assert len(tables) == 4
    for title, (header, reference, row) in tables.items():
        targets, best, erts, successes = theirs["erts"][problem(title)]
        budgets, gaps = zip(*(heading.split("\ngap ") for heading in header[1:]), strict=True)
        assert budgets == ("0.5·n", "1.2·n", "3·n", "10·n", "50·n")
        assert list(map(float, gaps)) == pytest.approx(targets, rel=0.005)
        assert list(map(as_number, reference[1:])) == pytest.approx(best, rel=0.005)
        for cell, ert, least, count in zip(row[1:], erts, best, successes, strict=True):
            shown, ratio, share = cell.split()
            assert as_number(shown) == pytest.approx(ert, rel=0.005) and share == f"{count}/4"
            assert as_number(ratio.rstrip("×")) == pytest.approx(ert / least, rel=0.05)
    rows = [row for _, *body in tables_on(folder / "pplogloss.html").values() for row in body]
    assert len(rows) == 3
    for title, *cells in rows:
        expected = theirs["losses"][problem(title)][: len(cells)]
        assert list(map(as_number, cells)) == pytest.approx(expected, rel=0.005)
    assert compiled(folder / "article.tex")[1] >= 7


@pytest.mark.parametrize(
    ("suite", "problems", "solvers"),
    [
        ("clustering", ["--datasets", "german_towns", "--k", 10], "cma"),
        ("clustering-rotated", ["--datasets", "iris", "--k", 3], "cma"),
        ("clustering-ioh", ["--datasets", "breast_pca,wine_pca", "--k", 2], "all"),
        ("clustering-large", ["--datasets", "gr202", "--k", 10], "cma,swap"),
        ("clustering-weber", ["--datasets", "glass"], "cma,pso"),
    ],
)
def test_both_articles_compile_on_each_suite(suite, problems, solvers):
    cli("report", "--suite", suite, "--baselines", solvers, *problems, "--cocopp", "--pdf")
    for article in Path("ppdata").rglob("article.tex"):
        text, smallest = compiled(article)
        assert smallest >= 7 and suite in text and "cma (baseline)" in text
    assert len(list(Path("ppdata").rglob("article.pdf"))) == 2


def test_a_sweep_beside_a_bbob_report_leaves_the_users_figure_alone(archive_cache):
    for position, noise in enumerate([0.5, 0]):
        said = f"{{p: {noise}, q: 1}}"
        options = {"result_folder": f"00{position}", "algorithm_name": "fmin"}
        observer = cc.Observer("clustering", options | {"algorithm_info": said, "settings": said})
        for problem in cc.Suite("clustering", "instances: 1-2", "dimensions: 4"):
            problem.observe_with(observer)(problem.initial_solution + noise)
    Path("ppdata").mkdir()
    Path("ppdata/index.html").write_text("Of bbob")
    python(
        """
        import cocopp, pytest, numpy as np, matplotlib.pyplot as plt, coco_clustering as cc
        cc.register()
        plt.switch_backend("svg")
        figure, state = plt.figure(), np.random.get_state()[1].copy()
        options = "--no-interactive --parameter-sweep --rld-only --no-rld-single-fcts"
        returned = cocopp.main(f"{options} exdata/000 exdata/001")
        assert sorted(name for name, _ in returned) == ["fmin (p=0)", "fmin (p=0.5)"]
        assert plt.gcf() is figure and plt.get_fignums() == [1] and not figure.axes
        assert plt.get_backend() == "svg" and (np.random.get_state()[1] == state).all()

        cocopp.__version__ = "2.10.0"
        with pytest.raises(cc.ClusteringError, match="pip install cocopp==2.9.1"):
            cocopp.main(f"{options} exdata/000")
        """,
        env=archive_cache,
    )
    (theirs,) = Path("ppdata").glob("clustering_*")
    assert f'"../{theirs.name}/index.html"' in Path("ppdata/clustering/index.html").read_text(
        "utf-8"
    )
    assert '"../clustering/index.html"' in (theirs / "index.html").read_text()
    # The ends of cocopp's colour map for a sweep, plasma from 0 to 1.
    assert "#0d0887" in (theirs / "pprldmany_04D_noiselessall.svg").read_text()


def test_options_and_settings_count_and_each_call_adds_a_folder(results, archive_cache):
    mine = cc.new_suite({"line": [0, 1, 10, 11, 30]}, "mine", k=2)
    cc.run("kmeans", suite=mine, trials=2, jobs=1, output="own")
    python(
        f"""
        import cocopp, pytest, coco_clustering as cc
        cc.register()
        settings = cocopp.genericsettings
        settings.interactive_mode = False
        cocopp.main("--no-svg --fig-only -o of-mine own")
        settings.figure_file_formats = ["svg"]
        with pytest.warns(cc.ClusteringWarning, match="--expensive has no effect"):
            cocopp.main("--expensive --fig-only -o of-mine own")
        cocopp.main(["--expensive", {str(results["nelder-mead"])!r}])
        assert not settings.isExpensive and not settings.runlength_based_targets
        settings.background = {{("#abcdef", "-"): ["cma"]}}
        settings.line_styles[0]["color"] = "#123456"
        folders = {list(map(str, results.values()))}
        with pytest.warns(cc.ClusteringWarning, match="--noisy has no effect"):
            cocopp.main(["--noisy", "--rld-only", "--no-rld-single-fcts", *folders])
        """,
        env=archive_cache,
    )
    words = assert_true_and_whole("ppdata")
    assert "virtual best v2" in words and list(Path("ppdata").glob("nelder-mead_*/pplogloss_*.svg"))
    (many,) = Path("ppdata").glob("clustering_nelde_rando_kmean_*")
    ecdf = (many / "pprldmany_04D_noiselessall.svg").read_text()
    assert "#123456" in ecdf and "#abcdef" in ecdf and not list(many.glob("ppfigs_*"))
    assert sorted(path.suffix for path in Path("of-mine").glob("*/ppfigdim_*")) == [".pdf", ".svg"]
    assert "on the mine Benchmark Suite" in assert_true_and_whole("of-mine")


def test_each_argument_is_one_algorithm_and_an_archives_names_work(archive_cache, tmp_path):
    for seed in (1, 2):
        folder = cc.run("random-search", seed=seed, output=f"out{seed}", **TINY)
        shutil.make_archive(f"lab/2026/sampler-{seed}", "zip", folder.parent)
    cache = shutil.copytree(archive_cache["XDG_CACHE_HOME"], tmp_path / "cache")
    python(
        """
        import cocopp, pytest, coco_clustering as cc
        cc.register()
        archive = cocopp.archiving.create("lab")
        assert len(cocopp.main("--no-interactive --tab-only lab/sampler*")) == 2
        assert [cocopp.load(n)[0].nbRuns() for n in ("sampler!", archive.get("r-2"))] == [3, 3]
        with pytest.raises(cc.ClusteringError, match="End it in !"):
            cocopp.load("sampler")
        """,
        env=archive_cache
        | dict.fromkeys(("XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(cache)),
    )
