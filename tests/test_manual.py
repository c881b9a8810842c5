"""The examples of each page run in order, in one folder, as a reader would paste them."""

import doctest
import inspect
import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from helpers import COMMAND, ROOT, compiled, execute, pages_of, posix_only, program, python

import coco_clustering as cc

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    found = re.findall(r"(?ms)^```(python|sh|latex|csv)\n(.*?)^```", page.read_text("utf-8"))
    return [(language, code) for language, code in found if not code.startswith("make ")]


def start_of(command):
    if command.startswith("./"):  # a program that the page has built
        return [Path(command).absolute()]
    if command in ("gcc", "pdflatex"):
        return [program(command)]
    return {"coco-clustering": COMMAND, "python": [sys.executable]}[command]


def with_marks(page):
    """The README's examples are the main job. Each of the other pages starts many processes."""
    return pytest.param(page, id=page.name, marks=() if page == PAGES[0] else pytest.mark.slow)


@pytest.mark.parametrize("page", list(map(with_marks, filter(examples, PAGES))))
def test_examples(page, archive_cache, tmp_path):
    shutil.copytree(ROOT / "examples", "examples")
    for language, code in examples(page):
        if language == "sh":
            for line in code.replace("\\\n", "").splitlines():  # without a shell, for Windows
                command, *arguments = shlex.split(line, comments=True)
                if command == "cd":
                    os.chdir(*arguments)
                else:
                    execute([*start_of(command), *arguments], env=archive_cache)
        elif language == "csv":
            Path("points.csv").write_text(code)
        elif language == "latex":
            Path("paper.tex").write_text(code)
            assert compiled("paper.tex")[1] >= 7
        else:
            named = re.match(r"# (\w+\.py)", code)
            (script := Path(named[1] if named else "example.py")).write_text(code, "utf-8")
            execute([sys.executable, script], env=archive_cache)
    assert not list(tmp_path.rglob("failed/*"))
    if page.name == "study.md":
        check_the_study()


def check_the_study():
    """Six solvers on clustering-weber. The page's last commands have gone into the report."""
    text, smallest = compiled("article.tex")
    assert pages_of("article.tex") <= 6 and smallest >= 7 and "??" not in text
    assert "seven problems" in text and "f* = 16292.18" in text and "F-measure" in text
    source = Path("article/details.tex").read_text("utf-8")
    assert "final-values-1" in source and "convergence-1" in source and "scaling" not in source


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_tutorials_solver_is_the_example():
    solver = (ROOT / "examples/my_solver.py").read_text("utf-8")
    assert ("python", solver) in examples(ROOT / "docs/tutorial.md")


def test_the_example_of_a_cocoex_script():
    execute([sys.executable, ROOT / "examples/cocoex_script.py"])
    assert cc.load_results("exdata/nelder-mead").ranking()["problems"].tolist() == [27]


@pytest.mark.slow
def test_the_example_of_a_notebook():
    cells = json.loads((ROOT / "examples/notebook.ipynb").read_text("utf-8"))["cells"]
    python("\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"))
    assert Path("iris.pdf").exists()


@pytest.mark.slow
@posix_only
def test_the_example_of_a_job_array():
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    slurm = {"SLURM_ARRAY_TASK_ID": "7", "SLURM_CPUS_PER_TASK": "1", "PATH": path}
    execute(["bash", ROOT / "examples/job_array.sh"], env=slurm)
    assert "are missing or have not ended: 1-6,8-20" in cc.load_results("exdata").notes[0]


def test_the_citation_file_has_this_version():
    assert f"version: {cc.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")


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
