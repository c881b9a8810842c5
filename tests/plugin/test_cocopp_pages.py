"""cocopp's own reports, on a ragged grid and with awkward names."""

import math
import re
import shutil
from pathlib import Path

import pytest
from helpers import TINY, browser, cli, contents, crawl, execute, program, python, read_csv

import coco_clustering as cc

UNTRUE = r"(?i)sphere|(bbob|best).2009|separable|absolute|f_?\{?opt|(Solver|Dataset)\d+Q|Caption#"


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
    assert "metadata_<b>" in words and "$a_1$ & μ" in words and "f1 is Iris, f2 is Ruspini" in words
    (theirs,) = Path("ppdata").glob("clustering_*")
    assert {"ppfigs", "ppscatter", "pprldistr", "pprldmany"} <= {
        p.stem.split("_")[0] for p in theirs.glob("*.pdf")
    }
    assert not Path("cache/cocopp").exists()
    erts = {
        (r["solver"], r["dataset"], r["dimension"], float(r["target"])): r["ert"]
        for r in read_csv("ppdata/ert.csv")
    }
    tables, finite = (
        re.findall(
            r"(?s)<b>f(\d), (\d+)-D</b>(.*?)</table>", (theirs / "pptables.html").read_text()
        ),
        0,
    )
    for function, dimension, table in tables:
        for name, row in zip(["$a_1$ & μ", "metadata_<b>"], table.split("<th ")[1:], strict=True):
            shown = re.findall(r'customkey="([^"]*)">(.*?)</td>', row)[:7]
            for target, (value, text) in zip(
                [10, 1, 0.1, 0.01, 1e-3, 1e-5, 1e-8], shown, strict=True
            ):
                ours = float(erts[name, ["iris", "ruspini"][int(function) - 1], dimension, target])
                assert (
                    "&infin;" in text if math.isinf(ours) else float(value) == pytest.approx(ours)
                )
                finite += math.isfinite(ours)
    assert len(tables) == 4 and finite > 30
    execute([program("pdflatex"), "-halt-on-error", "article.tex"], cwd=theirs)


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
