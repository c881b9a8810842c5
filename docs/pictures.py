"""Draws the manual's pictures again, from the tutorial's experiment.

Run it from the checkout, with Chromium, pdfLaTeX and pdftoppm installed: python docs/pictures.py
"""

import shutil
import subprocess
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright

import coco_clustering as cc

DOCS = Path(__file__).resolve().parent


def the_problem():
    problem = cc.get_problem("ruspini", k=4)
    start, optimal = problem.initial_solution.reshape(4, 2), cc.optimum("ruspini", 4).centres
    figure = Figure(figsize=(7, 2.7), layout="constrained")
    panels = zip(figure.subplots(1, 2), ("A start", "The optimum"), (start, optimal), strict=True)
    for axes, name, centres in panels:
        for point in problem.points:
            nearest = centres[((centres - point) ** 2).sum(axis=1).argmin()]
            axes.plot(*zip(point, nearest, strict=True), color="0.8", linewidth=0.7)
        axes.plot(*problem.points.T, ".", color="#0072b2", label="point")
        axes.plot(*centres.T, "X", color="#d55e00", markersize=10, label="centre")
        axes.set(title=f"{name}: f = {problem(centres.ravel()):,.0f}", xticks=[], yticks=[])
        axes.set(xlim=(-5, 160), ylim=(-5, 165))
    axes.legend(loc="lower right")
    figure.savefig(DOCS / "problem.png", dpi=100)


def the_report():
    solver = f"{DOCS.parent / 'examples/my_solver.py'}:hill_climb"
    folder = cc.run(solver, datasets="ruspini", k="2-7", budget_multiplier=200)
    page = cc.report(folder, baselines="cma,nelder-mead", reference="cma", pdf=True).resolve()
    with sync_playwright() as driver:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        tab = browser.new_page(viewport={"width": 1200, "height": 900})
        tab.goto(page.as_uri())
        tab.screenshot(path=DOCS / "report.png")
        tab.locator("#figure-ecdf-all .plot").screenshot(path=DOCS / "ecdf.png")
        tab.goto(f"{page.with_name('problems.html').as_uri()}#ruspini-k6")
        tab.locator("#ruspini-k6 .figures").screenshot(path=DOCS / "one-problem.png")
    for _ in range(2):
        subprocess.run(["pdflatex", "article.tex"], cwd=page.parent, check=True)
    first_page = ["-png", "-r", "70", "-singlefile", page.with_name("article.pdf")]
    subprocess.run(["pdftoppm", *first_page, DOCS / "article"], check=True)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, chdir(scratch):
        the_problem()
        the_report()
