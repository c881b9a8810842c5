"""The `report` command."""

import click

from coco_clustering.cli import options


@click.command()
@click.argument("folders", metavar="FOLDER...", nargs=-1)
@click.option("--output", default="ppdata", show_default=True, metavar="DIR")
@options.baselines
@click.option("--targets", metavar="0.1,0.01", help="Relative gaps.  [default: BBOB's 51]")
@click.option(
    "-b", "--budget-multiplier", type=float, help="Cut trials at this many evaluations a dimension."
)
@click.option("--pdf", is_flag=True, help="Also write each figure as PDF.")
def report(
    folders: tuple[str, ...],
    output: str,
    baselines: str | None,
    targets: str | None,
    budget_multiplier: float | None,
    pdf: bool,
) -> None:
    """Compare the solvers in result folders, or in zip or tar archives of them."""
    from coco_clustering.reporting.report import report

    page = report(
        folders,
        output=output,
        baselines=baselines,
        targets=targets,
        budget_multiplier=budget_multiplier,
        pdf=pdf,
    )
    click.echo(f"Report: {page}")
