"""Options that several commands share."""

import click

suite = click.option(
    "--suite", default="clustering", metavar="FILE", help="A suite file, made by new-suite."
)
datasets = click.option("--datasets", metavar="A,B", help="Only these datasets.")
k = click.option("--k", metavar="2-5,8", help="Only these numbers of centres.")
jobs = click.option("--jobs", type=int, help="Worker processes.  [default: all cores]")
baselines = click.option(
    "--baselines", metavar="A,B", help="Shipped results to add to the report, or all."
)
