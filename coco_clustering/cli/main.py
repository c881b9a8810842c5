"""The `coco-clustering` command: its list of commands, and how it ends."""

import os
import sys
import warnings
from typing import NoReturn

import click

from coco_clustering.cli import console
from coco_clustering.cli.bindings import bindings
from coco_clustering.cli.experiments import paper, run
from coco_clustering.cli.plugin import plugin
from coco_clustering.cli.report import export, report
from coco_clustering.cli.suites import list_, new_suite, verify
from coco_clustering.errors import ClusteringError, ClusteringWarning
from coco_clustering.processes import end_in_spite_of_threads
from coco_clustering.version import VERSION


def _version(context: click.Context, _: click.Parameter, asked: bool) -> None:
    if asked:
        from coco_clustering.problems.objective import KERNEL_NAME

        click.echo(f"coco-clustering {VERSION}, kernel: {KERNEL_NAME}")
        context.exit()


@click.group(
    commands=[list_, run, report, export, plugin, bindings, paper, verify, new_suite],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_version,
    help="Show the version, and which kernel is in use.",
)
def command() -> None:
    """Benchmark solvers on clustering problems, as COCO does."""


def main(group: click.Group = command) -> NoReturn:
    """Exit with 0; 1 if trials or proofs failed; 2 after a user's mistake; 130 on Ctrl-C."""
    for stream in (sys.stdout, sys.stderr):
        # On Windows, a file or a pipe would get the old code page, which lacks μ and λ.
        encoding = "utf-8" if os.name == "nt" and not os.getenv("PYTHONIOENCODING") else None
        stream.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]
    warnings.simplefilter("always", ClusteringWarning)
    warnings.showwarning = console.show_warning
    try:
        status = group.main(prog_name="coco-clustering", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        status = 2
    except click.ClickException as error:
        status = console.fail(error.format_message())
    except ClusteringError as error:
        status = console.fail(str(error))
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        status = console.fail(f"{place}{error.strerror or error}.")
    except MemoryError:
        status = console.fail("The memory ran out. Use fewer points, centres or results at once.")
    except click.Abort:
        status = 130
    end_in_spite_of_threads(status or 0)
    sys.exit(status or 0)
