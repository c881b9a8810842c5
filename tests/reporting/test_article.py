"""The article of a clustering study: its length, and that it shows what suits the data."""

import re
import tomllib
from itertools import product
from pathlib import Path

import pytest
from helpers import ROOT, TINY, cli, compiled, contents, pages_of, read_csv

import coco_clustering as cc
from coco_clustering.reporting.output_folder import free_place, publish
from coco_clustering.solvers.built_in import BUILT_IN, scipy_methods
from coco_clustering.solvers.descriptions import description

pytestmark = pytest.mark.filterwarnings("ignore::coco_clustering.ClusteringWarning")


def article(folders, **keywords):
    """Its text after two runs of pdfLaTeX, and the source of its generated parts."""
    tex = cc.report(folders, pdf=True, **keywords).with_name("article.tex")
    compiled(tex)
    text, smallest = compiled(tex)
    assert smallest >= 7 and "??" not in text and "[?]" not in text
    parts = ("experiment", "solvers", "results", "details")
    source = "".join((tex.parent / f"article/{part}.tex").read_text("utf-8") for part in parts)
    shown = re.findall(r"(?m)^\\show\w+\{(.*?)\}\{(.*?)\}", source)
    assert {label for label, _ in shown} == set(re.findall(r"\\ref\{(.*?)\}", source))
    used = {*parts, "preamble", "references", *(file for _, file in shown)}
    assert {path.stem for path in (tex.parent / "article").iterdir()} == used
    return text, source


def figures(source):
    return re.findall(r"(?m)^\\showfigure\{(.*?)\}", source)


@pytest.mark.slow
def test_three_solvers_on_the_27():
    text, source = article([], baselines="cma,nelder-mead,random-search")
    assert pages_of("ppdata/article.tex") <= 6
    assert figures(source) == ["ecdf", "ranks", "final-values", "convergence", "ecdfs", "scaling"]
    assert "f* = 78.8514" in text and "(baseline)" not in text
    assert "The results of cma, nelder-mead and random-search are baselines" in source
    assert re.search(r"References.*Gallagher.*Fisher.*Nelder and R.*Research 7, 1.30, 2006\.", text)


@pytest.mark.slow
def test_the_ert_table_is_mostly_finite_and_a_clash_keeps_its_mark():
    folder = cc.run("random-search", **TINY)
    text, source = article(folder, baselines="random-search", max_evaluations=40)
    reached = [float(r["target"]) for r in read_csv("ppdata/ert.csv") if r["successes"] != "0"]
    hardest = min(target for target in (10, 1, 0.1, 0.01) if target >= min(reached))
    assert f"ERT to a gap of {hardest:g};" in text and "random-search (baseline)" in source
    assert figures(source) == ["ecdf", "final-values", "convergence"]
    assert "ERT to a gap" not in article(folder, targets=1e-8)[1]


def test_each_solvers_row_says_what_it_is():
    settings = {"suite": "clustering-weber", "datasets": "iris", "baselines": "cma,swap,kmeans"}
    text, source = article([], **settings)
    assert "Not k-means here: Weiszfeld" in text and "E. Weiszfeld. Sur le point" in text
    assert "is restarted" in text and "restarts=0" not in text
    members = source.partition("own results of ")[2].partition("own budget")[0]
    assert "cma" in members and "pso" in members and "swap" not in members
    assert "Box plots" in source and "error rate" in source and "ran so long" not in source


def test_every_source_of_a_built_in_solver_is_among_the_references():
    known = tomllib.loads((ROOT / "postprocessing/references.toml").read_text("utf-8"))["solvers"]
    solvers = [*BUILT_IN, *(f"scipy:{method}" for method in scipy_methods())]
    for solver, is_squared in product(solvers, (True, False)):
        cited = re.findall(r"\(([^()]*, \d{4})\)", description(solver, is_squared))
        assert cited and set(cited) <= set(known)


def near(problem, budget, rng, spread):
    problem(cc.optimum("ruspini", problem.k).centres.ravel() + spread * rng.uniform(1, 2, 4))


@pytest.mark.slow
def test_an_edited_article_has_the_new_verdict_and_no_old_number():
    def results(output, evaluations, **spreads):
        for name, spread in spreads.items():
            settings = TINY | {"trials": 6, "max_evaluations": evaluations, "output": output}
            cc.run(near, name=name, params={"spread": spread}, **settings)
        return cc.load_results(output)

    def own_numbers(results):
        return [f"{area:.3f}" for area in results.ranking()["area"]]

    first = results("first", 41, mine=0.01, rival=1)
    text, source = article(first)
    assert "significantly ahead of rival" in source and all(n in text for n in own_numbers(first))
    tex = Path("ppdata/article.tex")
    edited = tex.read_text().replace("Your name", r"A. Student, after Table~\ref{ranking}")
    tex.write_text(edited)

    more = results("more", 53, mine=3, rival=0.1, third=20, fourth=50)
    text, source = article(more, reference="mine")
    assert "A. Student" in text and "Within 53 evaluations, mine solves" in text
    assert "significantly behind rival" in source and "ahead of rival" not in source
    assert not any(old in text for old in ["41 evaluations", *own_numbers(first)])

    text, _ = article(results("one", 67, alone=0.5))
    assert "A. Student" in text and "Within 67 evaluations, alone solves" in text
    assert not any(old in text for old in ["53 evaluations", "rival", *own_numbers(more)])
    assert tex.read_text() == edited


@pytest.mark.slow
def test_a_plain_run_leaves_an_edited_article_and_its_tables_alone(results):
    cc.report(results["kmeans"], k=2, pdf=True)
    with open("ppdata/article.tex", "a") as tex:
        tex.write("% edited")
    paper = contents("ppdata")
    command = ["run", "swap", "--datasets", "ruspini", "--k", 2, "--trials", 1, "--jobs", 1]
    assert "clustering" in cli(*command).stdout.splitlines()[-1]
    assert paper.items() <= contents("ppdata").items()
    cli(*command, "--pdf")
    assert "swap solves" in Path("ppdata/article/results.tex").read_text("utf-8")


def test_an_article_that_was_renamed_is_the_users_too():
    article = (ROOT / "postprocessing/article.tex").read_bytes()
    publish(Path("ppdata"), {"article.tex": article, "article/results.tex": b""})
    assert free_place(Path("ppdata")) == Path("ppdata")
    Path("ppdata/article.tex").rename("ppdata/paper.tex")
    assert free_place(Path("ppdata")) == Path("ppdata/clustering")
    assert free_place(Path("ppdata"), may_renew_an_article=True) == Path("ppdata")


@pytest.mark.parametrize("output", ["ppdata", "paper"])
def test_an_edited_article_that_holds_its_own_sentences_is_left_alone(results, output):
    """As version 0.4 wrote it."""
    publish(Path(output), {"index.html": b"old", "article/ranking.tex": b"0.234"})
    Path(output, "article.tex").write_text(r"It is ahead (0.234). \showtable{ranking}{ranking}")
    paper = contents(output)
    if output == "ppdata":
        with pytest.warns(cc.ClusteringWarning, match="holds its own sentences.*goes to"):
            assert cc.report(results["kmeans"], k=2).parent == Path("ppdata/clustering")
    else:
        with pytest.raises(cc.ClusteringError, match="holds its own sentences"):
            cc.report(results["kmeans"], k=2, output=output)
    assert paper.items() <= contents(output).items()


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
