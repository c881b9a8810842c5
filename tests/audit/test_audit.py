"""The audit, on small reports that between them have every pair of features."""

import os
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
    "source": ["run", "batches", "observer", "repeater"],
    "solvers": ["one", "two", "nine", "failed", "reader"],
    "targets": ["fixed", "expensive"],
}
# A column for each feature. Two suites at once get no pages of cocopp's.
CASES = """
    clustering  total       observer    one         fixed
    clustering  multiple    repeater    two         fixed
    clustering  unequal     run         nine        expensive
    clustering  multiple    run         failed      fixed
    clustering  multiple    batches     reader      expensive
    weber       multiple    run         one         expensive
    weber       total       observer    two         expensive
    weber       total       batches     nine        fixed
    weber       unequal     repeater    failed      expensive
    weber       unequal     repeater    reader      expensive
    own         total       repeater    one         fixed
    own         multiple    batches     two         fixed
    own         unequal     observer    nine        fixed
    own         total       observer    failed      fixed
    own         total       run         reader      fixed
    two         total       batches     one         -
    two         unequal     run         two         -
    two         multiple    repeater    nine        -
    two         unequal     batches     failed      -
    two         multiple    observer    reader      -
"""
CASES = [tuple(line.split()) for line in CASES.strip().splitlines()]
# The forgeries start from this one.
TO_FORGE = ("clustering", "multiple", "run", "failed", "fixed")
IN_THE_ENVIRONMENT, IN_THE_SOURCE = "a-private-key", "a-private-line"


def test_the_cases_have_every_pair_of_features():
    def pairs(case):
        return set(combinations(zip(FEATURES, case, strict=True), 2))

    wanted = set().union(*map(pairs, product(*FEATURES.values())))
    assert wanted - set().union(*map(pairs, CASES)) == {
        (("suite", "two"), ("targets", "fixed")),  # the product refuses these three
        (("suite", "own"), ("targets", "expensive")),
        (("suite", "two"), ("targets", "expensive")),
        (("budget", "unequal"), ("solvers", "one")),
    }


def faults_in(folder):
    """Pytest's folder for this user stands for a private path: every test's folder lies in it."""
    path = next(part for part in Path.cwd().parts if part.startswith("pytest-"))
    markers = os.pathsep.join([path, IN_THE_ENVIRONMENT, IN_THE_SOURCE])
    env = {"PYTHONUTF8": "1", "PRIVATE": markers}
    done = execute([sys.executable, HERE / "audit.py", folder], status=None, env=env)
    assert done.stderr == ""
    return done.stdout if done.returncode else ""


@pytest.fixture(scope="module")
def report_of(tmp_path_factory, archive_cache):
    made = {}

    def make(case):
        if case not in made:
            made[case] = tmp_path_factory.mktemp("audit")
            command = [sys.executable, HERE / "make_report.py", *case]
            execute(command, env=archive_cache | {"KEY": IN_THE_ENVIRONMENT}, cwd=made[case])
        return made[case] / "ppdata"

    return make


@pytest.mark.parametrize("case", CASES, ids=" ".join)
@pytest.mark.slow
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
    ("index.html", "significantly ahead of", "significantly behind", "says of slow"),
    (
        "tables/head-to-head.csv",
        r"(?m)^(quick,slow,.*),[\d.e-]+(,\d,\d,\d)$",
        r"\1,0.5\2",
        "says of",
    ),
    ("tables/fixed-budget.csv", ",worse,", ",same,", "marks of slow"),
    (
        "tables/final-f.csv",
        r"(?m)^(fragile,iris,3,\d+,\d+,[\d.]+),,",
        r"\1,80,",
        "surviving trials",
    ),
    ("tables/provenance.csv", "fragile", IN_THE_SOURCE, "holds a-private-line"),
]


@pytest.mark.parametrize(
    ("file", "pattern", "forged", "fault"), FORGERIES, ids=[f[3] for f in FORGERIES]
)
@pytest.mark.slow
def test_the_audit_finds_a_forgery(report_of, file, pattern, forged, fault):
    original = report_of(TO_FORGE)
    (path,) = shutil.copytree(original, Path("copy")).glob(file)
    text, count = re.subn(pattern, forged, path.read_text("utf-8"))
    path.write_text(text, "utf-8")
    assert count and fault in faults_in("copy")
