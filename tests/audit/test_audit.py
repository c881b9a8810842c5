"""The audit, on small reports that between them have every pair of features."""

import re
import shutil
import sys
from itertools import combinations, product
from pathlib import Path

import pytest
from helpers import compiled, execute

HERE = Path(__file__).parent
FEATURES = {
    "suite": ["clustering", "weber", "own", "two"],
    "budget": ["multiple", "total", "unequal"],
    "source": ["run", "batches", "observer"],
    "solvers": ["one", "two", "nine", "failed", "reader"],
    "targets": ["fixed", "expensive"],
}
# A column for each feature. Two suites at once get no pages of cocopp's.
CASES = """
    clustering  total       run         one         expensive
    clustering  unequal     run         two         fixed
    clustering  multiple    batches     nine        expensive
    clustering  multiple    run         failed      fixed
    clustering  multiple    observer    reader      expensive
    weber       total       batches     one         expensive
    weber       multiple    observer    two         expensive
    weber       total       run         nine        fixed
    weber       unequal     observer    failed      expensive
    weber       multiple    run         reader      fixed
    own         total       observer    one         fixed
    own         total       batches     two         fixed
    own         multiple    run         nine        expensive
    own         unequal     run         failed      fixed
    own         total       batches     reader      expensive
    two         multiple    run         one         -
    two         total       observer    two         -
    two         unequal     observer    nine        -
    two         total       batches     failed      -
    two         unequal     batches     reader      -
"""
CASES = [tuple(line.split()) for line in CASES.strip().splitlines()]
# `make test` audits one report of each kind of suite, and `make audit` audits them all.
ALWAYS = [("clustering", "failed"), ("weber", "one"), ("own", "two"), ("two", "reader")]


def test_the_cases_have_every_pair_of_features():
    def pairs(case):
        return set(combinations(zip(FEATURES, case, strict=True), 2))

    wanted = set().union(*map(pairs, product(*FEATURES.values())))
    assert wanted - set().union(*map(pairs, CASES)) == {
        (("suite", "two"), ("targets", "fixed")),  # the product refuses these two
        (("suite", "two"), ("targets", "expensive")),
        (("budget", "unequal"), ("solvers", "one")),
    }


def faults_in(folder):
    done = execute(
        [sys.executable, HERE / "audit.py", folder], status=None, env={"PYTHONUTF8": "1"}
    )
    assert done.stderr == ""
    return done.stdout if done.returncode else ""


@pytest.fixture(scope="module")
def report_of(tmp_path_factory, archive_cache):
    made = {}

    def make(case):
        if case not in made:
            made[case] = tmp_path_factory.mktemp("audit")
            command = [sys.executable, HERE / "make_report.py", *case]
            execute(command, env=archive_cache, cwd=made[case])
        return made[case] / "ppdata"

    return make


def with_marks(case):
    is_always = (case[0], case[3]) in ALWAYS
    return pytest.param(case, id=" ".join(case), marks=() if is_always else pytest.mark.full_audit)


@pytest.mark.parametrize("case", list(map(with_marks, CASES)))
def test_a_report_agrees_with_itself(report_of, case):
    assert faults_in(report_of(case)) == ""
    for article in report_of(case).rglob("article.tex"):
        assert compiled(article)[1] >= 7


FORGERIES = [
    ("index.html", r">Ruspini, k=4</td>", "></td>", "fixed-budget lacks Ruspini, k=4"),
    ("*/*single*/pprldmany.html", r'<img src="[^"]*f001_08D.svg"', "<br", "3 of 4 problems"),
    ("index.html", "figures/ecdf-all.csv", "figures/gone.csv", "does not exist"),
    ("figures/ecdf-all.csv", r"(?m),[\d.e-]+$", ",", "ecdf-all is empty"),
    ("*/ppfigs_f001.svg", r"#\w{6}", "#000000", "ppfigs_f001.svg is empty"),
    ("index.html", r"(?<=>)0\.\d{3}(?=</td>)", "0.999", "ranking shows"),
    ("*/pptables.html", "6/6", "5/6", "for 6 successes"),
    ("tables/friedman.tex", r"1\.00", "1.10", "tables/friedman.tex lacks"),
    ("trials.csv", r"(?m),0\.\d+$", ",0.5", "other areas"),
    ("problems.html", r">∞(\s+)0/6<", r"><b>∞ ★\g<1>0/6</b><", "is not on the least ERT"),
    ("index.html", r"<b>(89337\.8)</b>", r"\1", "is wrongly set"),
    ("index.html", "f after 30·n", "f after 20·n", "fixed-budget states"),
    ("index.html", "evaluations, quick", "evaluations, nobody", "as its subject"),
]


@pytest.mark.parametrize(
    ("file", "pattern", "forged", "fault"), FORGERIES, ids=[f[3] for f in FORGERIES]
)
def test_the_audit_finds_a_forgery(report_of, file, pattern, forged, fault):
    original = report_of(("clustering", "multiple", "run", "failed", "fixed"))
    (path,) = shutil.copytree(original, Path("copy")).glob(file)
    text, count = re.subn(pattern, forged, path.read_text("utf-8"))
    path.write_text(text, "utf-8")
    assert count and fault in faults_in("copy")
