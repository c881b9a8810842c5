import inspect
from pathlib import Path

import pytest
from helpers import TINY, cli, read_csv, records, rows
from hypothesis import given
from hypothesis import strategies as st

import coco_clustering as cc
from coco_clustering.logs.layout import Manifest
from coco_clustering.logs.parameter_text import shown, with_parameters
from coco_clustering.solvers import parameters
from coco_clustering.solvers.built_in import BUILT_IN, scipy_methods

SOURCE = "def es(problem, budget, rng, x, *, y=2, loud=False):\n    problem([x, y, 70, 80])\n"
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()


@given(st.dictionaries(st.sampled_from(["a", "b_2"]), scalars | st.tuples(scalars), min_size=1))
def test_a_name_reads_back_as_its_parameters(values):
    name = with_parameters("dir[1]/my.py:f", shown(values))
    assert parameters.split(name) == ("dir[1]/my.py:f", values)


@pytest.mark.slow
def test_a_sweep_on_the_command_line():
    Path("my.py").write_text(f"import pandas\n{SOURCE}")
    flags = ["--datasets", "ruspini", "--k", 2, "--trials", 1, "-b", 1]
    cli("run", "my.py:es[y=7, x=[16, 8]]", *flags)
    assert records("exdata/es[x=16,y=7]")[0].best_x == [16, 7, 70, 80]
    made = [(row["Solver"], row["Parameters"]) for row in read_csv("ppdata/tables/provenance.csv")]
    assert made == [(f"es[x={x}]", f"x={x}, y=7, loud=False (default)") for x in (16, 8)]
    assert "pandas" in read_csv("ppdata/tables/provenance.csv")[0]["Made with"]
    assert cc.load_results("exdata").solvers == ["es[x=8]", "es[x=16]"]
    cli("report", "exdata", "--label", "es[x=8]=small", "--solvers", "es[x=16,y=7],small")
    assert [row["solver"] for row in read_csv("ppdata/trials.csv")] == ["es[x=16]", "small"]


def test_a_name_does_not_hide_other_parameters():
    Path("my.py").write_text(SOURCE)
    folders = cc.run("my.py:es", params={"x": [1, 2], "y": 5}, name="a", **TINY)
    assert [folder.name for folder in folders] == ["a[x=1]", "a[x=2]"]
    cc.run("my.py:es[x=1]", name="b", **TINY)
    with pytest.raises(ValueError, match="parameters"):
        cc.run("my.py:es[x=2]", name="b", **TINY)


def test_parameters_reach_the_libraries():
    def logged(solver):
        folder = cc.run(solver, **TINY | {"trials": 1, "max_evaluations": 400})
        kinds = ("dat", "tdat", "rdat")
        return {kind: rows(folder / f"data_f2/bbobexp_f2_DIM4.{kind}") for kind in kinds}

    assert logged("cma[start=middle,sigma=1e-5]")["dat"][0][5:] == pytest.approx([80] * 4, abs=0.01)
    assert logged("cma[popsize=13,maxiter=2]")["rdat"][0][0] == 2 * 13 + 2  # and its final mean
    assert logged("scipy:Nelder-Mead[maxfev=7]")["rdat"][0][0] == 8
    first, second = logged("scipy:L-BFGS-B[jac=None,eps=10]")["tdat"][:2]
    assert second[5] - first[5] == pytest.approx(10, abs=0.01)
    assert (
        logged("scipy:differential_evolution[popsize=2,maxiter=1,polish=False]")["rdat"][0][0] == 17
    )


@pytest.mark.parametrize(
    ("solver", "message"),
    [
        ("cma[popsise=8]", "Did you mean 'popsize'"),
        ("cma[popsize='__import__(1)']", "takes a number"),
        ("cma[start=midle]", "Did you mean 'middle'"),
        ("cma[popsize=print(1)]", "Cannot read"),
        ("cma[popsize=1)(a=2]", "Cannot read"),
        ("cma[popsize=[]]", "at least one"),
        ("scipy:L-BFGS-B[maxcorr=5]", "Did you mean 'maxcor'"),
        ("scipy:direct[epss=1]", "Did you mean 'eps'"),
        ("nelder-mead[adaptive=no]", "takes True or False"),
        ("nelder-mead[jac=None]", "Unknown parameter"),
        ("scipy:L-BFGS-B[eps=10]", "would have no effect"),
        ("scipy:BFGS[jac=None,finite_diff_rel_step=0.1]", "would have no effect"),
        ("scipy:Powell[xtol=large]", "takes a number"),
        ("scipy:Powell[res=1]", "Unknown parameter"),
        ("scipy:trust-constr[nit=1]", "Unknown parameter"),
        ("scipy:differential_evolution[polish=no]", "takes True or False"),
        ("scipy:differential_evolution[integrality=no]", "does not take text"),
        ("scipy:L-BFGS-B[maxcor=2.5]", "whole number"),
        ("cma[popsize=8.7]", "whole number"),
        ("cma[seed=0]", "at least 1"),
        ("cma[bipop=True]", "without restarts"),
        ("ipop-cma[bipop=no]", "takes True or False"),
        ("my.py:es[x=1,loud=no]", "takes True or False"),
        ("kmeans[k=3]", "takes no parameters"),
        ("my.py:es[x=1,yy=2]", "Did you mean 'y'"),
        ("my.py:es", "missing a required argument: 'x'"),
    ],
)
def test_a_mistake_is_refused_before_any_trial(solver, message):
    Path("my.py").write_text(SOURCE)
    with pytest.raises(ValueError, match=message):
        cc.run(solver)
    assert not Path("exdata").exists()


def test_a_tuned_solver_never_gets_the_bare_name():
    one, two, three = (
        cc.run(f"cma[popsize=8{more}]", **TINY) for more in ("", ",sigma=0.1", ",sigma=0.2")
    )
    assert cc.load_results([one, two]).solvers == [one.name, two.name]
    assert cc.load_results([two, three]).solvers == ["cma[sigma=0.1]", "cma[sigma=0.2]"]
    assert cc.load_results([two, three], "cma").solvers == [two.name, three.name, "cma (baseline)"]


def test_the_recorded_defaults_are_the_functions_own():
    signature = inspect.signature(BUILT_IN["cma"].load()).parameters.values()
    assert BUILT_IN["cma"].usual == {
        p.name: p.default for p in signature if p.default is not p.empty
    }


@pytest.mark.parametrize("solver", ["nelder-mead", "scipy:COBYLA", "scipy:L-BFGS-B", "scipy:TNC"])
def test_the_record_names_each_option_that_scipy_is_given(solver, monkeypatch):
    given = set()

    def minimize(f, start, method, options, **keywords):
        given.update(options, keywords)
        f(start)

    monkeypatch.setattr("scipy.optimize.minimize", minimize)
    folder = cc.run(solver, **TINY | {"trials": 1, "jobs": 1})
    assert given == set(Manifest.read(folder).experiment.defaults) - {"other options"}


@pytest.mark.parametrize("method", scipy_methods())
def test_each_of_scipys_methods_has_its_options(method):
    option = "maxfun" if method == "TNC" else "maxiter"
    assert len(records(cc.run(f"scipy:{method}[{option}=9]", **TINY | {"trials": 1}))) == 1
