"""The commands that read results: `report` and `export`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from coco_clustering import defaults
from coco_clustering.cli import console, options
from coco_clustering.errors import InputError, unknown, warn


@click.command()
@click.argument("folders", metavar="FOLDER...", nargs=-1)
@click.option("--output", default=defaults.REPORT, show_default=True, metavar="DIR")
@options.baselines
@options.suite_of_baselines
@click.option("--solvers", metavar="A,B", help="Only these solvers, in this order.")
@options.datasets
@options.k
@click.option("--targets", metavar="0.1,0.01", help="Relative gaps.  [default: BBOB's 51]")
@click.option(
    "-b", "--budget-multiplier", type=float, help="Cut trials at this many evaluations a dimension."
)
@click.option(
    "--max-evaluations", type=float, metavar="N", help="Cut trials at this many, on every problem."
)
@click.option("--across-suites", is_flag=True, help="Compare over the problems of several suites.")
@click.option(
    "--label",
    multiple=True,
    metavar="OLD=NEW",
    help="Rename a solver; $...$ is math. One name for two merges them.",
)
@click.option("--color", multiple=True, metavar="NAME=COLOUR", help="Such as cma=teal.")
@click.option(
    "--reference", metavar="SOLVER", help="Test the others against it, and divide ERTs by its."
)
@click.option(
    "--virtual-best/--no-virtual-best", default=True, help="Show the best of the baselines."
)
@click.option(
    "--width", type=float, metavar="INCHES", help="Of each figure and table; 3.3 fits a column."
)
@click.option(
    "--digits", default=defaults.DIGITS, show_default=True, help="Significant digits of f."
)
@options.pdf
@click.option("--cocopp", is_flag=True, help="Also make cocopp's own pages, which takes minutes.")
@console.rarely_collecting_garbage()
def report(
    folders: tuple[str, ...],
    baselines: str | None,
    suite: str | None,
    solvers: str | None,
    datasets: str | None,
    k: str | None,
    targets: str | None,
    budget_multiplier: float | None,
    max_evaluations: int | None,
    across_suites: bool,
    label: tuple[str, ...],
    color: tuple[str, ...],
    reference: str | None,
    cocopp: bool,
    **keywords: Any,
) -> None:
    """Compare the solvers in result folders, or in zip or tar archives of them."""
    from coco_clustering.arguments import names
    from coco_clustering.loading.load import load
    from coco_clustering.reporting.report import report
    from coco_clustering.reporting.results import Results, verdict_of

    if cocopp and across_suites:
        raise InputError("cocopp's pages are about one suite. Drop --cocopp or --across-suites.")
    loaded = load(folders, baselines, suite, across_suites=across_suites)
    labels = _pairs(label, loaded.known_names, "--label OLD=NEW")
    labelled = loaded.relabel(labels)
    known = loaded.known_names | labelled.known_names
    renamed = {loaded.solver(old).name: new.strip() for old, new in labels.items()}

    def current(name: str) -> str:
        """The other options may name a solver by its old name or by its new one."""
        if name in renamed.values():
            return name
        old = loaded.solver(name).name
        return renamed.get(old, old)

    chosen = None if solvers is None else [current(name) for name in names(solvers, known)]
    part = labelled.select(chosen, datasets, k, budget_multiplier, targets, max_evaluations)
    colors = {current(name): c for name, c in _pairs(color, known, "--color NAME=COLOUR").items()}
    keywords |= {"colors": colors, "reference": reference and current(reference)}
    if cocopp:
        from coco_clustering.plugin.cocopp_report import add_pages
        from coco_clustering.reporting.output_folder import place_for_report

        output = keywords["output"] = place_for_report(Path(keywords["output"]))
        if targets is not None:
            warn("--targets has no effect on cocopp's pages, which have its own targets.")
        first_page = add_pages(part, output, keywords["reference"])
        click.echo(f"cocopp's pages: {first_page}")
    results = Results(part)
    page = report(results, **keywords)
    console.paragraphs(verdict_of(results, keywords["reference"]))
    click.echo(f"Report: {page}")


def _pairs(given: Iterable[str], known: set[str], form: str) -> dict[str, str]:
    """A solver's name may itself hold an equals sign, as cma[popsize=8] does."""
    pairs = {}
    for text in given:
        fitting = (name for name in known if text.startswith(f"{name}="))
        name = max(fitting, key=len, default=text.partition("=")[0])
        if name == text:
            raise InputError(f"Cannot read {text!r}. Write it as {form}.")
        if "[" in name and name not in known:
            raise unknown("solver in", text, sorted(known))
        pairs[name] = text.removeprefix(f"{name}=")
    return pairs


@click.command()
@click.argument("folders", metavar="FOLDER...", nargs=-1)
@click.option("--to", type=click.Choice(["ioh"]), required=True, help="IOHprofiler's format.")
@click.option("--output", default="ioh_data", show_default=True, metavar="DIR")
@options.baselines
@options.suite_of_baselines
def export(
    folders: tuple[str, ...], to: str, output: str, baselines: str | None, suite: str | None
) -> None:
    """Write results in the format that IOHanalyzer and IOHinspector read."""
    from coco_clustering.loading.load import load
    from coco_clustering.reporting.ioh_export import export

    export(load(folders, baselines, suite), Path(output))
    click.echo(f"Exported: {output}")
