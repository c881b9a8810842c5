"""The examples of each page run in order, in one folder, as a reader would paste them."""

import doctest
import inspect
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from helpers import COMMAND, ROOT, execute, program

import coco_clustering as cc

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    found = re.findall(r"(?ms)^```(python|sh|latex|csv)\n(.*?)^```", page.read_text("utf-8"))
    return [(language, code) for language, code in found if not code.startswith("make ")]


def start_of(command):
    if command.startswith("./"):  # a program that the page has built
        return [Path(command).absolute()]
    if command == "gcc":
        return [program("gcc")]
    return {"coco-clustering": COMMAND, "python": [sys.executable]}[command]


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples(page, archive_cache):
    shutil.copytree(ROOT / "examples", "examples")
    for language, code in examples(page):
        if language == "sh":
            for line in code.replace("\\\n", "").splitlines():  # without a shell, for Windows
                command, *arguments = shlex.split(line, comments=True)
                execute([*start_of(command), *arguments], env=archive_cache)
        elif language == "csv":
            Path("points.csv").write_text(code)
        elif language == "latex":
            Path("paper.tex").write_text(code)
            execute([program("pdflatex"), "-interaction=nonstopmode", "paper.tex"])
        else:
            named = re.match(r"# (\w+\.py)", code)
            (script := Path(named[1] if named else "example.py")).write_text(code, "utf-8")
            execute([sys.executable, script], env=archive_cache)
    assert not list(Path().rglob("failed/*"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists()


FUNCTIONS = [getattr(cc, name) for name in cc.__all__ if name.islower() and name != "register"]


def test_the_reference_has_every_name_and_true_signatures():
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    assert all(re.search(rf"(?m)^## .*\b{name}\b", reference) for name in cc.__all__)
    for function in FUNCTIONS:
        (written,) = re.findall(rf"(?ms)^    ({function.__name__}\(.*?\))$", reference)
        namespace = {}
        exec(f"def {written}: pass", namespace)
        stated, real = (
            inspect.signature(f).parameters for f in (namespace[function.__name__], function)
        )
        assert [(p.name, p.kind, p.default) for p in stated.values()] == [
            (p.name, p.kind, p.default) for p in real.values()
        ]


@pytest.mark.parametrize("public", [*FUNCTIONS, cc.Suite, cc.Observer, cc.Problem, cc.Results])
@pytest.mark.filterwarnings("ignore::coco_clustering.ClusteringWarning")
def test_a_docstring_gives_each_parameter_and_an_example_that_runs(public):
    text = inspect.getdoc(public)
    if public not in (cc.Problem, cc.Results):  # which users do not construct
        assert re.findall(r"(?m)^    (\w+): ", text) == list(inspect.signature(public).parameters)
    names = {name: getattr(cc, name) for name in cc.__all__}
    example = doctest.DocTestParser().get_doctest(text, names, public.__name__, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed
