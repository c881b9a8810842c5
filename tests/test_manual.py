"""The examples of each page run in order, in one folder, as a reader would paste them."""

import inspect
import os
import re
import sys
from pathlib import Path

import pytest
from helpers import ROOT, execute, posix_only, program

import coco_clustering as cc

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    found = re.findall(r"(?ms)^```(python|sh|latex)\n(.*?)^```", page.read_text("utf-8"))
    return [(language, code) for language, code in found if not code.startswith("make ")]


@posix_only
@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples(page, archive_cache):
    env = {**archive_cache, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for language, code in examples(page):
        if language == "sh":
            execute(["sh", "-ec", code], env=env)
        elif language == "latex":
            Path("paper.tex").write_text(code)
            execute([program("pdflatex"), "-interaction=nonstopmode", "paper.tex"])
        else:
            named = re.match(r"# (\w+\.py)", code)
            (script := Path(named[1] if named else "example.py")).write_text(code, "utf-8")
            execute([sys.executable, script], env=env)
    assert not list(Path().rglob("failed/*"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists()


def test_the_reference_has_every_name_and_keyword():
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    assert all(re.search(rf"(?m)^## .*\b{name}\b", reference) for name in cc.__all__)
    for function in (cc.run, cc.report, cc.new_suite, cc.optimum):
        section = reference.partition(f"## {function.__name__}\n")[2].partition("\n## ")[0]
        assert all(keyword in section for keyword in inspect.signature(function).parameters)
