"""The commands about suites: `list`, `verify` and `new-suite`."""

from typing import Any

import click

from coco_clustering.cli import console, options


@click.command("list")
@options.suite
@click.option("--centres", is_flag=True, help="Also print the optimal centres.")
def list_(suite: str, centres: bool) -> None:
    """Show the problems with their f*, the solvers and the baselines."""
    from coco_clustering.experiments.published import BASELINE_MULTIPLIERS, BASELINE_TRIALS
    from coco_clustering.problems.suite_files import load_suite
    from coco_clustering.reporting import baselines
    from coco_clustering.reporting.entrants import marked
    from coco_clustering.solvers.built_in import BUILT_IN, SCIPY_METHODS

    problems = load_suite(suite).problems
    rows = [["Dataset", "Function", "Points", "k", "Dimension", "f*", "Status"]]
    for spec in problems:
        dataset, found = spec.dataset, spec.optimum
        counts = map(str, (dataset.function, len(dataset.points), spec.k, spec.dimension))
        rows.append([dataset.name, *counts, repr(found.value), found.status])
    console.table(rows)
    for spec in problems if centres else ():
        click.echo(f"\n{spec.title}")
        click.echo("\n".join(" ".join(map(repr, row)) for row in spec.optimum.centres.tolist()))
    click.echo()
    solvers = [[marked(s.name, s.black_box), s.summary] for s in BUILT_IN.values()]
    console.table([["Solver", ""], *solvers], text_columns=2)
    click.echo(f"scipy:METHOD takes {', '.join(SCIPY_METHODS)}.\n")
    shipped = [
        [marked(baselines.label(name), BUILT_IN[name].black_box), f"{multiplier} n"]
        for name, multiplier in BASELINE_MULTIPLIERS.items()
    ]
    heading = f"Baselines, version {baselines.VERSION}, {BASELINE_TRIALS} trials"
    console.table([[heading, "Budget"], *shipped])


@click.command()
@options.suite
def verify(suite: str) -> int:
    """Check the data's hashes, recompute each f* exactly, and check its proof."""
    from coco_clustering.optima import verification
    from coco_clustering.problems.suite_files import load_suite

    verdicts = list(verification.verify(load_suite(suite)))
    rows = [["Problem", "Status", "f*", "Proven gap"]]
    for v in verdicts:
        status = f"FAILED: {v.fault}" if v.fault else v.spec.optimum.status
        gap = "-" if v.gap is None else f"{v.gap:.1e}"
        rows.append([v.spec.title, status, repr(v.spec.optimum.value), gap])
    console.table(rows, text_columns=2)
    failed = sum(v.fault is not None for v in verdicts)
    proven = sum(v.fault is None and v.spec.optimum.proven for v in verdicts)
    click.echo(
        f"The data match their hashes. {proven} of {len(verdicts)} optima are proven"
        + f"; {failed} FAILED" * bool(failed)
        + "."
    )
    return 1 if failed else 0


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--name", required=True, help="Writes OUTPUT/NAME.toml, with its data beside it.")
@click.option("--k", default="2-10", show_default=True, help="Numbers of centres.")
@click.option("--columns", metavar="A,B", help="Names, or numbers from 1.  [default: the numeric]")
@click.option("--decimal", type=click.Choice([".", ","]), help="For a file that leaves it open.")
@click.option("--header/--no-header", default=None, help="For a file that leaves it open.")
@click.option("--time-limit", default=10.0, show_default=True, help="Seconds for each proof.")
@click.option("--adopt", multiple=True, metavar="FOLDER", help="Take better solutions from it.")
@click.option("--output", default=".", show_default=True, metavar="DIR")
def new_suite(files: tuple[str, ...], **keywords: Any) -> None:
    """Make a suite from tables of points: text files or .npy."""
    from coco_clustering.optima.new_suite import new_suite

    click.echo(f"Suite: {new_suite(files, log=click.echo, **keywords)}")
