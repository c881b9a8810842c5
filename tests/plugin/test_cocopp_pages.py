"""cocopp's own reports, on a ragged grid and with awkward names."""

import html
import json
import math
import re
import shutil
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import TINY, browser, cli, compiled, contents, crawl, execute, python, read_csv

import coco_clustering as cc

UNTRUE = r"(?i)sphere|(bbob|best).2009|separable|absolute|f_?\{?opt|Solver\d+Q|##"
UNTRUE += r"|\bf\d\b|all datasets|uparrow|A star marks|Solver\d\d\d|Argument1"


PER_DATASET = "pprldmany-single-functions/pprldmany.html"


def assert_true_and_whole(output):
    with browser() as chromium:
        texts, broken = crawl(chromium, Path(output, "index.html"))
    assert broken == [] and set(texts) == {path.resolve() for path in Path(output).rglob("*.html")}
    for page in Path(output).glob("*/**/*.html"):
        text = page.read_text("utf-8")
        assert re.search("<title>.*Results of .*</title>", text) and re.search(r"<h1>\w", text)
        assert "<img" in text or "<table" in text or ".pdf" in text or page.name.startswith("index")
        assert len(captions_on(page)) == text.count("<h2>") and all(captions_on(page))
        assert not re.search(r"[a-z]\.[A-Z]\w* ", " ".join(captions_on(page)))  # a lost space
    # An SVG of cocopp's has its words as comments beside their outlines.
    files = contents(output, "*.tex", "*.svg").values()
    words = [*texts.values(), *(re.sub(r"<[^!][^>]*>", "", text.decode()) for text in files)]
    assert re.findall(UNTRUE, " ".join(words)) == []
    return " ".join(words)


@pytest.mark.slow
def test_two_solvers_without_the_plugin_or_the_network():
    for solver, name in [("nelder-mead", "metadata_<b>"), ("swap", "$a_1$ & μ")]:
        settings = {"datasets": "iris,ruspini", "k": "2,4", "trials": 4, "budget_multiplier": 100}
        cc.run(solver, name=name, jobs=1, **settings)
    cache = {"XDG_CACHE_HOME": str(Path("cache").resolve())}
    printed = cli("report", Path("exdata").resolve(), "--cocopp", env=cache).stdout
    words = assert_true_and_whole("ppdata")
    assert "metadata_<b>" in words and "$a_1$ & μ" in words
    assert "Iris, k=4 (16-D)" in words and "Iris k=2; Ruspini k=4 (8-D)" in words
    (theirs,) = Path("ppdata").glob("clustering_*")
    assert {"ppfigs", "ppscatter", "pprldistr", "pprldmany"} <= {
        p.stem.split("_")[0] for p in theirs.glob("*.pdf")
    }
    assert not Path("cache/cocopp").exists()
    verdict = verdict_on(theirs / "index.html")
    assert "metadata_<b>" in verdict and verdict in " ".join(printed.split())
    assert_holds_only_what_it_shows(theirs)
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
    assert smallest >= 7 and "Ruspini, k=2 (4-D)" in text and "4 problems in 3 dimensions" in text
    assert "Bold and" in text and "fail" not in text
    assert images_on(theirs / PER_DATASET) == [
        f"pprldmany_{problem}D" for problem in ("f001_08", "f001_16", "f002_04", "f002_08")
    ]
    assert figures_in_each_line(theirs / "article.pdf") == [1, 2, 1, 2, 2, 2, 2]


def assert_holds_only_what_it_shows(folder):
    """And no absolute path: neither the working folder nor cocopp's temporary one."""
    files = contents(folder)
    naming = b"".join(contents(folder, "*.html", "article.tex").values()).decode()
    for name, content in files.items():
        assert name == "article.tex" or Path(name).name.replace(".pdf", ".svg") in naming, name
        for place in (Path.cwd(), Path(tempfile.gettempdir())):
            assert f"{place.as_posix()}/".encode() not in content, name


def verdict_on(page):
    (verdict,) = re.findall(r'(?s)<div class="verdict">(.*?)</div>', page.read_text("utf-8"))
    return " ".join(html.unescape(re.sub("</?p>", "", verdict)).split())


def images_on(page):
    return re.findall(r'<img src="(?:[^"]*/)?(\w+)\.svg"', page.read_text("utf-8"))


def captions_on(page):
    found = re.findall(r'<p class="caption">(.*?)</p>', page.read_text("utf-8"))
    return list(map(html.unescape, found))


def figures_in_each_line(pdf):
    from pdfminer.high_level import extract_pages
    from pdfminer.layout import LTFigure

    pages = extract_pages(pdf)
    tops = [(p.pageid, -round(item.y1)) for p in pages for item in p if isinstance(item, LTFigure)]
    return [tops.count(top) for top in sorted(set(tops))]


def tables_on(page):
    """By title: the rows, as lists of texts."""
    found = {}
    for title, table in re.findall(
        r"(?s)<p><b>([^<]*)</b></p>\s*<table(.*?)</table>", page.read_text("utf-8")
    ):
        rows = (
            re.findall(r"(?s)<t[dh](?: [^>]*)?>(.*?)</t[dh]>", row)
            for row in table.split("<tr")[1:]
        )
        found[title] = [[html.unescape(re.sub("</?b>", "", c)) for c in row] for row in rows]
    return found


def as_number(text):
    return math.inf if text == "∞" else float(text)


@pytest.mark.slow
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
@pytest.mark.slow
def test_both_articles_compile_on_each_suite(suite, problems, solvers):
    cli("report", "--suite", suite, "--baselines", solvers, *problems, "--cocopp", "--pdf")
    for article in Path("ppdata").rglob("article.tex"):
        text, smallest = compiled(article)
        assert smallest >= 7
        if article.parent.name == "ppdata":  # ours names the baselines once, in a sentence
            source = Path("ppdata/article/experiment.tex").read_text("utf-8")
            assert suite in source and re.search(r"The results of cma\b.* are baselines", source)
        else:
            assert suite in text and "cma (baseline)" in text
    assert len(list(Path("ppdata").rglob("article.pdf"))) == 2


@pytest.mark.slow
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
        import cocopp, numpy as np, matplotlib.pyplot as plt, coco_clustering as cc
        cc.register()
        plt.switch_backend("svg")
        figure, state = plt.figure(), np.random.get_state()[1].copy()
        options = "--no-interactive --parameter-sweep --rld-only --no-rld-single-fcts"
        returned = cocopp.main(f"{options} exdata/000 exdata/001")
        assert sorted(name for name, _ in returned) == ["fmin (p=0)", "fmin (p=0.5)"]
        assert plt.gcf() is figure and plt.get_fignums() == [1] and not figure.axes
        assert plt.get_backend() == "svg" and (np.random.get_state()[1] == state).all()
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


@pytest.mark.slow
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
        cocopp.main("--fig-only -o of-mine own")
        with pytest.raises(cc.ClusteringError, match="--expensive needs a virtual best"):
            cocopp.main("--expensive own")
        cocopp.main(["--runlength-based", {str(results["nelder-mead"])!r}])
        assert not settings.maxevals_fix_display and not settings.runlength_based_targets
        settings.background = {{("#abcdef", "-"): ["cma"]}}
        settings.line_styles[0]["color"] = "#123456"
        folders = {list(map(str, results.values()))}
        cocopp.main(["--noise-free", "--rld-only", "--no-rld-single-fcts", *folders])
        cocopp.main(["--tab-only", "-o", "tables", *folders])
        """,
        env=archive_cache,
    )
    words = assert_true_and_whole("ppdata")
    assert "virtual best v2" in words and list(Path("ppdata").glob("nelder-mead_*/pplogloss_*.svg"))
    (many,) = Path("ppdata").glob("clustering_nelde_rando_kmean_*")
    ecdf = (many / "pprldmany_04D_noiselessall.svg").read_text()
    assert "#123456" in ecdf and "#abcdef" in ecdf and not list(many.glob("ppfigs_*"))
    (tables,) = map(tables_on, Path("tables").glob("*/pptables.html"))
    assert [len(rows) for rows in tables.values()] == [4, 4]  # none for the background
    assert sorted(path.suffix for path in Path("of-mine").glob("*/ppfigdim_*")) == [".pdf", ".svg"]
    assert "on the mine Benchmark Suite" in assert_true_and_whole("of-mine")


@pytest.mark.slow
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


# Runs cocopp.main, and records what each figure has in it as it is saved.
SPY = """
import json, pathlib, sys
import cocopp, matplotlib.figure, coco_clustering as cc
cc.register()
seen, save = {}, matplotlib.figure.Figure.savefig

def spy(figure, file, **keywords):
    axes, path = figure.axes[0], pathlib.Path(file)
    legend = axes.get_legend()
    texts = [*figure.texts, *axes.texts, axes.xaxis.label, axes.yaxis.label]
    renderer = figure.canvas.get_renderer()
    boxes = {text.get_text(): text.get_window_extent(renderer) for text in texts}
    for text in legend.get_texts() if legend else []:
        boxes[text.get_text()] = legend.get_window_extent(renderer)
    page = figure.bbox.padded(1)
    seen[path.stem] = {
        "inches": figure.get_size_inches().tolist(),
        "texts": [" ".join(text.split()) for text in boxes],
        "over the axes": [text for text, box in boxes.items() if box.overlaps(axes.bbox)],
        "cut off": [text for text, box in boxes.items() if page.count_contains(box.corners()) < 4],
        "xlim": axes.get_xlim(),
        "ylim": axes.get_ylim(),
        "lines": [
            {"width": line.get_linewidth(), "colour": str(line.get_color()),
             "marker": line.get_marker(), "points": line.get_xydata().tolist()}
            for line in axes.lines if line.get_transform() is axes.transData
        ],
        "upright": [
            float(line.get_xdata()[0]) for line in axes.lines
            if line.get_transform() is not axes.transData and list(line.get_ydata()) == [0, 1]
        ],
    }
    save(figure, file, **keywords)

matplotlib.figure.Figure.savefig = spy
calls = []
for arguments in sys.argv[1:]:
    has_pdfs = "--include-fonts" in arguments  # they take as long again
    cocopp.genericsettings.figure_file_formats = ["svg", "pdf"] if has_pdfs else ["svg"]
    cocopp.main(f"--no-interactive {arguments}")
    calls.append(dict(seen))
    seen.clear()
print(json.dumps(calls))
"""


def figures_of(*calls, **keywords):
    """For each call of cocopp.main, what its figures have in them, by their names."""
    printed = execute([sys.executable, "-c", SPY, *calls], **keywords).stdout
    return json.loads(printed.splitlines()[-1])


def curves(figure):
    """A runtime profile's, by colour, as functions of the evaluations per dimension."""
    found = {}
    for line in figure["lines"]:
        if line["marker"] == "" and len(line["points"]) > 2:
            x, y = np.transpose(line["points"])
            found[line["colour"]] = lambda at, x=x, y=y: y[x <= at].max(initial=0)
    return found


@pytest.fixture(scope="module")
def weber(tmp_path_factory, archive_cache):
    """Three calls into one folder. Two datasets share 12-D, and kmeans++ needs less than n."""
    root = tmp_path_factory.mktemp("weber")
    fast, cma, pso = (f"clustering-weber/{name}" for name in ("kmeans++", "cma", "pso"))
    calls = (
        f"--expensive --conv {fast}",
        f"--expensive {fast} {cma} {pso}",
        f"--los-only --include-fonts {cma}",
    )
    one, three, losses = figures_of(*calls, env=archive_cache, cwd=root)
    output = root / "ppdata"
    patterns = "kmeans*", "clustering-weber*", "cma*"
    of_one, of_three, of_losses = (next(output.glob(pattern)) for pattern in patterns)
    return SimpleNamespace(
        output=output,
        figures={"one": one, "three": three, "losses": losses},
        folders={"one": of_one, "three": of_three, "losses": of_losses},
    )


@pytest.mark.slow
def test_every_problem_is_on_the_pages_that_promise_each(weber):
    assert_true_and_whole(weber.output)
    problems = [(1, 12), (2, 12), (3, 39), (4, 54), (5, 27), (6, 18), (7, 15)]
    one, three = weber.folders["one"], weber.folders["three"]
    assert images_on(three / PER_DATASET) == [f"pprldmany_f{f:03d}_{n}D" for f, n in problems]
    for page in (one / PER_DATASET, one / "ppfigdim.html", three / "ppfigs.html"):
        assert images_on(page) == [f"{page.stem}_f{f:03d}" for f, _ in problems]
    assert len(tables_on(one / "pptable.html")) == len(tables_on(three / "pptables.html")) == 7


@pytest.mark.slow
def test_every_runtime_is_in_view(weber):
    figures = weber.figures["one"] | weber.figures["three"]
    least = {}
    for name, figure in figures.items():
        kind = name.partition("_")[0]
        if kind in ("ppfigdim", "ppfigs", "pplogloss"):
            lines = [line for line in figure["lines"] if line["marker"] != "None"]
            values = [y for line in lines for _, y in line["points"] if y < math.inf]
            assert figure["ylim"][0] < min(values) and max(values) < figure["ylim"][1], name
        elif kind in ("pprldmany", "pprldistr"):
            values = [x for line in figure["lines"] for x, _ in line["points"] if x > 0]
            assert figure["xlim"][0] < min(values), name
        else:
            continue
        least[kind] = min(*values, least.get(kind, 1))
    assert len(least) == 5 and max(least.values()) < 0.1


@pytest.mark.slow
def test_figures_are_of_one_size_and_no_text_is_cut_off_or_over_a_result(weber):
    for figures in weber.figures.values():
        for name, figure in figures.items():
            assert figure["cut off"] == [], name
            assert [text for text in figure["over the axes"] if not text.isdigit()] == [], name
            if name != "pprldmany":
                assert figure["inches"] == pytest.approx([6.4, 4.8]), name
    assert "pprldistr_12D_noiselessall" in images_on(weber.folders["one"] / "pprldistr.html")
    labels = {"Wine, k=3 (39-D)", "Iris k=3; Iris (UCI) k=3 (12-D)"}
    assert labels <= set(weber.figures["one"]["pprldmany"]["texts"])


@pytest.mark.slow
def test_the_virtual_best_is_labelled_and_its_targets_are_explained(weber):
    for call, kind in (("one", "ppfigdim"), ("three", "ppfigs")):
        for function in range(1, 8):
            assert "virtual best v1" in weber.figures[call][f"{kind}_f{function:03d}"]["texts"]
        (caption,) = captions_on(weber.folders[call] / f"{kind}.html")
        assert "diamond is the virtual best v1" in caption and "thick" not in caption
        assert "no target is below 1e-8" in caption


@pytest.mark.slow
def test_under_run_length_targets_the_profile_of_all_problems_lies_among_their_own(weber):
    figures = weber.figures["three"]
    each = [curves(figures[name]) for name in figures if name.startswith("pprldmany_f")]
    pooled = curves(figures["pprldmany_all"])
    assert len(pooled) == 4 and len(each) == 7
    for colour, curve in pooled.items():
        for budget in (0.1, 1, 10, 100):
            shares = [problem[colour](budget) for problem in each]
            assert min(shares) - 0.01 <= curve(budget) <= max(shares) + 0.01


@pytest.mark.slow
def test_los_only_shows_the_losses(weber):
    folder = weber.folders["losses"]
    assert images_on(folder / "pplogloss.html") == [
        f"pplogloss_{n}D_noiselessall" for n in (12, 18)
    ]
    assert len(tables_on(folder / "pplogloss.html")) == 2
    text, smallest = compiled(folder / "article.tex")
    assert smallest >= 7 and "ERT loss at each budget, on Cancer k=2" in text
    assert figures_in_each_line(folder / "article.pdf") == [2]


@pytest.mark.slow
def test_captions_name_the_marks_that_are_drawn_and_no_others(weber):
    def figures(call, kind):
        return [figure for name, figure in weber.figures[call].items() if name.startswith(kind)]

    def has_plus(figure):
        return any(line["marker"] == "+" and len(line["points"]) == 1 for line in figure["lines"])

    def has_upright(figure):
        return any(x < figure["xlim"][1] for x in figure["upright"])

    outcomes = set()
    for call, page, kind, is_drawn, words in [
        ("one", "ppfigdim.html", "ppfigdim", has_plus, "+ is"),
        ("one", "pprldistr.html", "pprldistr", has_upright, "vertical line"),
        ("one", PER_DATASET, "pprldmany", has_plus, "+ marks"),
        ("three", PER_DATASET, "pprldmany", has_plus, "+ marks"),
    ]:
        (caption,) = captions_on(weber.folders[call] / page)
        assert (words in caption) == any(map(is_drawn, figures(call, kind))), (call, page)
        outcomes.add(words in caption)
    assert outcomes == {True, False}


@pytest.mark.slow
def test_each_call_keeps_its_own_verdict(weber):
    one = verdict_on(weber.folders["one"] / "index1.html")
    assert "kmeans++" in one and "cma" not in one
    assert "pso" in verdict_on(weber.folders["three"] / "index.html")
    assert {row["solver"] for row in read_csv(weber.output / "ert.csv")} == {"cma (baseline)"}


@pytest.mark.slow
def test_on_a_users_suite_the_profile_of_all_problems_is_that_of_our_report(archive_cache):
    mine = cc.new_suite({"line": [0, 1, 10, 11, 30, 33, 70]}, "mine", k="2-4")
    for solver in ("nelder-mead", "random-search"):
        cc.run(solver, suite=mine, trials=5, budget_multiplier=50, jobs=1)
    calls = "exdata/nelder-mead exdata/random-search", "--rld-only -o alone exdata/nelder-mead"
    two, one = figures_of(*calls, env=archive_cache)
    (folder,), (alone,) = Path("ppdata").glob("clustering_*"), Path("alone").glob("nelder*")
    assert images_on(folder / PER_DATASET) == [f"pprldmany_f001_0{k}D" for k in (2, 3, 4)]
    assert two["ppscatter_f001"]["over the axes"] == []
    assert "nelder-mead" in one["pprldmany_all"]["texts"]
    assert len(images_on(alone / "pprldistr.html")) == 4
    ours = cc.load_results("exdata").ecdf()
    drawn = curves(two["pprldmany_all"]).values()
    for solver, curve in zip(("nelder-mead", "random-search"), drawn, strict=True):
        rows = ours[(ours["solver"] == solver) & (ours["evaluations_per_dimension"] <= 100)]
        theirs = [curve(budget * (1 + 1e-9)) for budget in rows["evaluations_per_dimension"]]
        assert len(rows) > 10 and theirs == pytest.approx(list(rows["fraction"]), abs=0.01)


def failing_on(ks, instances):
    def solver(problem, budget, rng):
        for _ in range(budget // 2):
            problem(rng.uniform(problem.lower_bounds, problem.upper_bounds))
        if problem.dimension // 2 in ks or problem.id_instance in instances:
            raise RuntimeError("It fails.")

    return solver


@pytest.mark.slow
def test_in_every_figure_a_failed_trial_is_a_miss(archive_cache):
    settings = TINY | {"k": "2-3"}
    for name, ks, instances in [("a", [3], [1]), ("b", [2], []), ("dead", [2, 3], [])]:
        with pytest.warns(cc.ClusteringWarning, match="failed"):
            cc.run(failing_on(ks, instances), name=name, **settings)
    calls = (
        "--input-path=exdata a b dead",
        "--conv --include-fonts exdata/a",
        "-o losses --los-only exdata/a exdata/dead",
    )
    three, one, _ = figures_of(*calls, env=archive_cache)
    assert_true_and_whole("ppdata")
    (both,), (alone,) = Path("ppdata").glob("*_a-inc_b-inc_*"), Path("ppdata").glob("a-inc*")
    said = "A failed trial counts as one that spent its whole budget and reached no target."
    for folder in (both, alone):
        pages = [page for page in folder.rglob("*.html") if images_on(page)]
        assert len(pages) >= 4 and all(said in each for page in pages for each in captions_on(page))
    text = compiled(alone / "article.tex")[0]
    assert "A number counts" in text and "+ is" not in text
    assert said in text and "A solver gets no ERT on a problem where a trial failed." in text
    assert "takes part in no test, and gets no star." in captions_on(both / "pptables.html")[0]
    assert any(text.endswith("; 3 trials") for text in three["pprldmany_f002_04D"]["texts"])
    # On k=2, one of a's three trials failed, and the others reach the easiest target at once.
    lines = one["pprldistr_04D_noiselessall"]["lines"]
    assert max(y for line in lines for _, y in line["points"]) == pytest.approx(2 / 3)
    assert [line for line in one["ppfigdim_f002"]["lines"] if line["marker"] == "+"] == []
    assert one["ppfvdistr_04D_noiselessall"]["xlim"][1] < 1e3 > one["ppconv_f002"]["ylim"][1]
    for _, *rows in tables_on(both / "pptables.html").values():
        assert [row[0] for row in rows] == [f"{name} [incomplete]" for name in ("a", "b", "dead")]
    assert r"{\clusteringalgname}{a " in (alone / "cocopp_commands.tex").read_text("utf-8")
    (printed,) = Path("losses").glob("*/index.html")
    links = re.findall(r'href="(\.\./[^/"]+)/index1.html"', printed.read_text("utf-8"))
    assert [(printed.parent / link / "pplogloss.html").exists() for link in links] == [True, True]


@pytest.mark.slow
def test_its_pages_and_article_say_what_the_problems_and_the_solvers_are(weber):
    folder = weber.folders["three"]
    for file in (folder / "index.html", folder / "article.tex"):
        text = file.read_text("utf-8")
        assert "sum of unsquared distances" in text and "Wine in the UCI repository" in text
        assert "The virtual best, version 1, takes" in text


@pytest.mark.slow
def test_every_dimension_has_a_symbol_and_colour_of_its_own(archive_cache):
    python(
        """
        from coco_clustering.loading.load import load
        from coco_clustering.plugin.cocopp_wording import Wording
        from coco_clustering.plugin.cocopp_writer import Writer
        looks = Writer(Wording(load([], "random-search"), [], "", False), []).looks
        assert len(set(looks.values())) == len(looks) > 10
        """,
        env=archive_cache,
    )


@pytest.mark.slow
def test_the_virtual_best_needs_more_than_a_targets_budget_as_the_caption_says(weber):
    tables = re.findall(
        r"(?s)<table.*?</table>", (weber.folders["three"] / "pptables.html").read_text("utf-8")
    )
    for table, dimension in zip(tables, [12, 12, 39, 54, 27, 18, 15], strict=True):
        targets = re.findall(r"([\d.]+)·n\sgap ([\d.e-]+)", table)
        erts = re.findall(
            r">([\d.e]+)</td>", table.partition("virtual best")[2].partition("</tr>")[0]
        )
        assert len(targets) == 5
        for (budget, gap), ert in zip(targets, erts, strict=True):
            assert float(ert) > float(budget) * dimension or gap == "1e-8"
