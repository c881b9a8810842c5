"""Each test is a script in a fresh process, as registering cannot be undone."""

import shutil
import site
import sys
import textwrap
import venv
from pathlib import Path

import pytest
from helpers import TINY, coco_files, compiled, execute, posix_only, python, read_csv, records

import coco_clustering as cc

SCRIPT = """
import cocoex, numpy as np, scipy.optimize
suite = cocoex.Suite(suite_name=NAME, suite_instance="instances: 1-2", suite_options=OPTIONS)
observer = cocoex.Observer(name=cocoex.default_observers()[NAME], options="result_folder: " + OUT)
for problem in suite:
    problem.observe_with(observer)
    problem(problem.dimension * [0])
    for restart in range(2):
        observer.signal_restart(problem)
        scipy.optimize.fmin(problem, problem.initial_solution + restart, maxfun=50, disp=False)
"""


def script(name, folder):
    options = "dimensions: 6" if name == "clustering" else "dimensions: 5 function_indices: 1"
    return f"NAME, OUT, OPTIONS = {name!r}, {folder!r}, {options!r}" + SCRIPT


@pytest.mark.parametrize("first", ["", "from cocoex import Suite, Observer"])
def test_cocoex_knows_the_suite_and_bbob_is_as_it_was(first):
    python(script("bbob", "plain"))
    registering = f"{first}\nimport coco_clustering as cc\ncc.register()\ncc.register()\n"
    checks = """
from cocoex import Suite, Observer
assert cocoex.known_suite_names.count("clustering") == cocoex.known_suites.count("clustering") == 1
assert type(suite) is Suite and type(observer) is Observer
assert len(Suite("clustering", "", "")) == 405
"""
    runs = [script("bbob", "before"), script("clustering", "ours"), script("bbob", "after")]
    python(registering + "".join(runs) + checks)
    assert [record.evaluations for record in records("exdata/ours")] == [101] * 4
    assert coco_files("exdata/before") == coco_files("exdata/after") == coco_files("exdata/plain")


@pytest.mark.slow
def test_cocopp_main_and_load(results, archive_cache):
    python(script("bbob", "sphere"))
    shutil.copytree(results["nelder-mead"], "my results")
    checks = """
        import cocopp, pytest, re, coco_clustering as cc
        from pathlib import Path

        BASELINE = "kmeans (baseline) [not black-box]"

        def bbob_tables(output):
            cocopp.set_seed(1)
            sphere = str(Path("exdata/sphere"))  # cocopp splits it at the platform's separator
            returned = cocopp.main(["--no-interactive", "--tab-only", "-o", output, sphere])
            tables = sorted(Path(output).rglob("pptable_*.tex"))
            assert tables
            return type(returned), [table.read_text() for table in tables]

        before = bbob_tables("before")
        cc.register()
        returned = cocopp.main([*"--tab-only -o before".split(), "my results", "kmeans"])
        assert type(returned) is before[0]
        assert sorted(name for name, _ in returned) == [BASELINE, "nelder-mead"]
        loaded = cocopp.load("my results")
        assert [(d.funcId, d.dim, d.nbRuns()) for d in loaded] == [(2, 4, 6), (2, 6, 6)]
        assert cocopp.testbedsettings.current_testbed.info(2) == "F2 Ruspini"
        assert len(cocopp.load2(["my results"])) == 2 and len(cocopp.load("clustering/cma")) == 27
        observer = cc.Observer("clustering", "result_folder: uneven")
        for problem in cc.Suite("clustering", "instances: 1,1,1,2", "dimensions: 4"):
            problem.observe_with(observer)(problem.initial_solution)
        assert cocopp.load("exdata/uneven")[0].nbRuns() == 4
        print("ERT", loaded[0].detERT([1.0])[0])
        with pytest.raises(cc.ClusteringError, match="cannot be mixed"):
            cocopp.main(["my results", "exdata/sphere"])
        with pytest.warns(cc.ClusteringWarning, match="bfgs! is left out.*ipop-cma"):
            assert len(cocopp.main("--tab-only --expensive exdata/uneven bfgs!")) == 1
        index = Path("before/index.html").read_text("utf-8")
        assert "clustering/index.html" in index and "clustering_nelde_kmean" in index
        cocopp.load("exdata/sphere")
        assert "Sphere" in cocopp.testbedsettings.current_testbed.info(1)
        assert bbob_tables("after") == before
    """
    printed = python(checks, env=archive_cache).stdout
    (row,) = (r for r in read_csv("before/clustering/ert.csv")[:51] if r["target"] == "1.0")
    assert f"ERT {row['ert']}" in printed
    (ours,) = Path("before").glob("clustering_nelde_kmean*")
    Path("paper.tex").write_text(
        rf"""\documentclass{{article}}\usepackage{{amsmath,amssymb,color}}\sloppy
        \input{{after/cocopp_commands.tex}}\input{{{ours.as_posix()}/cocopp_commands.tex}}
        \begin{{document}}\algname: \clusteringalgorithmA.
        \bbobecdfcaptionsinglefunctionssingledim{{5}} AND
        \clusteringecdfcaptionsinglefunctionssingledim{{4}}\end{{document}}"""
    )
    of_bbob, _, of_ours = compiled("paper.tex")[0].partition("AND")
    assert "nelder-mead" in of_bbob and "FEvals" in of_bbob
    assert "on each problem in 4-D" in of_ours and "FEvals" not in of_ours


def test_cocopp_gets_failed_trials_as_misses_and_refuses_what_it_cannot_honour(archive_cache):
    def solver(problem, budget, rng):
        problem(problem.initial_solution)
        problem(cc.optimum("ruspini", 2).centres.ravel())
        if problem.id_instance > 1:
            raise RuntimeError("It fails, although it has reached every target.")

    with pytest.warns(cc.ClusteringWarning, match="failed"):
        cc.run(solver, name="cma", **TINY | {"stop_at_target": False, "restarts": False})
    python(
        """
        import cocopp, pytest, coco_clustering as cc
        from cocopp import load as unpatched_load
        cc.register()
        settings = cocopp.genericsettings
        (data,) = cocopp.load("exdata/cma")
        # One success after 2 evaluations, and two misses that are charged the budget of 40.
        assert (data.nbRuns(), data.detSuccesses([100]), data.detERT([1e-8])) == (3, [1], [82])
        (own,) = cocopp.main("--no-interactive --tab-only --input-path=exdata cma").values()
        assert own[0].detERT([1e-8]) == [82]

        def refuses(message, call, arguments):
            with pytest.raises(cc.ClusteringError, match=message):
                call(arguments)

        for call in (unpatched_load, cocopp.pproc.DataSetList):
            refuses("has failed or interrupted trials", call, "exdata/cma")
        for option in ("--crafting-effort", "--noisy"):
            refuses(f"cannot honour {option}", cocopp.main, [option, "1", "exdata/cma"])
        for name, value in [
            ("filter_data_condition", lambda data: data.dim == 4),
            ("weight_evaluations_constraints", [2, 1]),
            ("use_recommendations", [True]),
            ("simulated_runlength_bootstrap_sample_size", 5000),
            ("inputCrE", 1.0),
        ]:
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(settings, name, value)
                refuses(f"cannot honour genericsettings.{name}", cocopp.main, "exdata/cma")
        observer = cc.Observer()
        problem = cc.Suite().get_problem(0, observer)
        problem(problem.initial_solution)
        for call in (cocopp.main, cocopp.load):
            refuses("Give its folder, exdata.cma", call, "exdata/cma/bbobexp_f2.info")
            refuses("still open", call, observer.result_folder)
        """,
        env=archive_cache,
    )


def test_to_fail_never_lowers_an_ert_of_cocopps(archive_cache):
    python(
        """
        import cocopp, numpy as np, coco_clustering as cc
        cc.register()

        def erts(seed, failing):
            def solver(problem, budget, rng):
                centres = cc.optimum("ruspini", 2).centres.ravel()
                for _ in range(rng.integers(1, budget)):
                    problem(centres + rng.normal(size=4) * 10 ** rng.uniform(-2, 2))
                if problem.id_instance in failing:
                    raise RuntimeError

            settings = dict(datasets="ruspini", k=2, trials=5, max_evaluations=30, restarts=False)
            folder = cc.run(solver, name=f"{seed}-{len(failing)}", seed=seed, jobs=1, **settings)
            return np.array(cocopp.load(str(folder))[0].detERT(10.0 ** np.arange(2, -9, -1)))

        for seed in range(1, 9):
            failing = np.random.default_rng(seed).choice(5, 1 + seed % 4, replace=False) + 1
            sound, crashing = erts(seed, []), erts(seed, failing.tolist())
            assert (crashing >= sound).all() and crashing[0] > sound[0], seed
        """,
        env=archive_cache,
    )


def test_under_another_cocopp_bbob_works_and_our_results_get_the_message(results, archive_cache):
    python(
        script("bbob", "sphere")
        + f"""
import sys, cocopp, pytest, coco_clustering as cc
from coco_clustering.plugin.cocopp_report import add_pages
cocopp.__version__, sys.modules["cocopp.comp2"] = "3.0", None  # as if it had moved that module
cc.register()
assert len(cocopp.load("exdata/sphere")) == 1
for call in (cocopp.main, cocopp.rungeneric.main, cocopp.load, cocopp.load2):
    for ours in ([{str(results["kmeans"])!r}], "clustering/cma"):
        with pytest.raises(cc.ClusteringError, match="3.0 is installed.*cocopp==2.9.1"):
            call(ours)
with pytest.raises(cc.ClusteringError, match="3.0 is installed"):
    add_pages(None, "ppdata")
""",
        env=archive_cache,
    )


@pytest.mark.slow
def test_python_dash_m_cocopp_on_any_platform(results, archive_cache):
    """With the start-up hook on the path, in place of site-packages."""
    Path("hook").mkdir()
    guard = Path(__file__).parent.parent / "guard/sitecustomize.py"
    registering = "import coco_clustering; coco_clustering.register()"
    Path("hook/sitecustomize.py").write_text(f"{guard.read_text()}\n{registering}")
    command = [sys.executable, "-m", "cocopp", "--no-interactive", "--fig-only", results["kmeans"]]
    execute(command, env=archive_cache | {"PYTHONPATH": str(Path("hook").resolve())})
    (theirs,) = Path("ppdata").glob("kmeans*/ppfigdim_f002.pdf")
    assert theirs.parent.name in Path("ppdata/index.html").read_text("utf-8")


@posix_only
@pytest.mark.slow
def test_enable_and_disable(archive_cache):
    venv.create("env", symlinks=True)
    packages = Path(f"env/lib/python3.{sys.version_info.minor}/site-packages")
    borrowed = [f"import site; site.addsitedir({path!r})" for path in site.getsitepackages()]
    (packages / "borrowed.pth").write_text("\n".join(borrowed))
    Path("experiment.py").write_text(script("clustering", "ours"))

    def there(*arguments, **keywords):
        return execute(["env/bin/python", *arguments], env=archive_cache, **keywords)

    def loaded():
        return set(there("-c", "import sys; print(*sys.modules)").stdout.split())

    plain = loaded()
    assert "disabled" in there("-m", "coco_clustering", "plugin", "status").stdout
    assert "enabled" in there("-m", "coco_clustering", "plugin", "enable").stdout
    assert loaded() - plain == {"_coco_clustering_hook"}
    there("experiment.py")
    there("-c", "import coco_clustering as cc; cc.Observer; cc.register(); cc.Suite()")
    there("-m", "cocopp", "--tab-only", "exdata/ours")
    assert len(read_csv("ppdata/trials.csv")) == 4
    removed = f"""
        import sys
        sys.modules["{cc.__name__}"] = None
        import cocoex
        assert "clustering" not in cocoex.known_suite_names
    """
    assert there("-c", textwrap.dedent(removed)).stderr == ""
    there("-m", "coco_clustering", "plugin", "disable")
    assert loaded() == plain and [path.name for path in packages.rglob("*.*")] == ["borrowed.pth"]
    there("experiment.py", status=1)


def test_datasets_and_k_select_in_a_cocoex_script():
    python(
        """
        import cocoex, coco_clustering as cc
        cc.register()
        suite = cocoex.Suite("clustering", "instances: 4", "datasets: iris k: 3")
        assert suite.ids() == ["clustering_f001_i04_d12"]
        """
    )


def test_in_a_shared_file_of_macros_bbob_keeps_cocopps_names(archive_cache):
    Path("shared.tex").write_text(r"\providecommand{\algsfolder}{bbob/}")
    python(
        """
        from pathlib import Path
        from coco_clustering.plugin.cocopp_macros import _under_both_names, add_to
        for folder in ("first/", "second/"):
            add_to(Path("shared.tex"), _under_both_names("algsfolder", "", folder))
        """,
        env=archive_cache,
    )
    first = {}  # of two definitions, LaTeX keeps the first
    for line in Path("shared.tex").read_text().splitlines():
        name, _, body = line.removeprefix("\\providecommand{\\").partition("}{")
        first.setdefault(name, body[:-1])
    assert first == {"algsfolder": "bbob/", "clusteringalgsfolder": "second/"}
