"""Options that several commands share."""

import click

from coco_clustering import defaults

suite = click.option(
    "--suite",
    default=defaults.SUITE,
    show_default=True,
    metavar="NAME|FILE",
    help="A suite that `list` shows, or a file made by new-suite.",
)
datasets = click.option("--datasets", metavar="A,B", help="Only these datasets.")
k = click.option("--k", metavar="2-5,8", help="Only these numbers of centres.")
jobs = click.option("--jobs", type=int, help="Worker processes.  [default: all cores]")
baselines = click.option("--baselines", metavar="A,B", help="Shipped results to add, or all.")
suite_of_baselines = click.option(
    "--suite", metavar="NAME|FILE", help="Whose baselines.  [default: the results' suite]"
)
pdf = click.option("--pdf", is_flag=True, help="Also write each figure as PDF, and an article.")
