"""The commands about suites: `list`, `verify` and `new-suite`."""

from typing import Any

import click

from coco_clustering import defaults
from coco_clustering.cli import console, options


@click.command("list")
@options.suite
@click.option("--centres", is_flag=True, help="Also print the optimal centres.")
def list_(suite: str, centres: bool) -> None:
    """Show the suites, one suite's problems with their f*, the solvers and the baselines."""
    from coco_clustering.files import shipped_suites
    from coco_clustering.loading.baselines import label
    from coco_clustering.loading.solver_trials import marked
    from coco_clustering.problems.catalogue import load_suite
    from coco_clustering.solvers.built_in import BUILT_IN, scipy_methods
    from coco_clustering.solvers.descriptions import description
    from coco_clustering.wording import per_dimension

    loaded, every = load_suite(suite), {name: load_suite(name) for name in shipped_suites()}
    suites = [[name, each.summary, str(len(each.problems))] for name, each in every.items()]
    console.table([["Suite", "", "Problems"], *suites], text_columns=2)
    click.echo()
    rows = [[f"Dataset of {loaded.name}", "Function", "Points", "k", "Dimension", "f*", "Status"]]
    for spec in loaded.problems:
        counts = spec.dataset.function, len(spec.dataset.points), spec.k, spec.dimension
        rows.append([spec.dataset.name, *map(str, counts), repr(spec.f_star), spec.status])
    console.table(rows)
    click.echo(f"f is the {loaded.criterion.words}.")
    if not all(dataset.bounds.is_cube for dataset in loaded.datasets):
        click.echo("Each coordinate has its own interval, so lower_bounds[0] does not serve here.")
    for spec in loaded.problems if centres else ():
        click.echo(f"\n{spec.title}, instance 1" if spec.dataset.rotated else f"\n{spec.title}")
        click.echo("\n".join(" ".join(map(repr, row)) for row in spec.optimum(1).centres.tolist()))
    click.echo()
    for name, solver in BUILT_IN.items():
        what = description(name, squared=loaded.criterion.exponent == 2)
        click.echo(f"{marked(name, solver.black_box)}: {what}")
    click.echo(f"scipy:METHOD takes {', '.join(scipy_methods())}.\n")
    shipped = loaded.baselines
    if shipped:
        budgets = [
            [
                marked(label(name), name not in BUILT_IN or BUILT_IN[name].black_box),
                per_dimension(b),
            ]
            for name, b in shipped.budgets.items()
        ]
        heading = f"Baselines, version {shipped.version}, {shipped.trials} trials"
        console.table([[heading, "Budget"], *budgets])


@click.command()
@options.suite
def verify(suite: str) -> int:
    """Check the data's hashes, recompute each f* exactly, and check its proof."""
    from coco_clustering.optima import verification
    from coco_clustering.problems.catalogue import load_suite

    loaded = load_suite(suite)
    verdicts = list(console.counting(verification.verify(loaded), len(loaded.problems), "Checked"))
    rows = [["Problem", "Status", "f*", "Proven gap"]]
    for v in verdicts:
        status = f"FAILED: {v.fault}" if v.fault else v.spec.status
        gap = "-" if v.gap is None else f"{v.gap:.1e}"
        rows.append([v.spec.title, status, repr(v.spec.f_star), gap])
    console.table(rows, text_columns=2)
    failed = sum(v.fault is not None for v in verdicts)
    proven = sum(v.fault is None and v.spec.least_sum.proven for v in verdicts)
    summary = f"The data match their hashes. {proven} of {len(verdicts)} optima are proven"
    click.echo(f"{summary}; {failed} FAILED." if failed else f"{summary}.")
    return 1 if failed else 0


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--name", required=True, help="Writes OUTPUT/NAME.toml, with its data beside it.")
@click.option("--k", default=defaults.K, show_default=True, help="Numbers of centres.")
@click.option("--columns", metavar="A,B", help="Names, or numbers from 1.  [default: the numeric]")
@click.option("--classes", metavar="COLUMN", help="The known classes. Or a file with one a line.")
@click.option(
    "--objective",
    type=click.Choice(["squares", "distances"]),
    default="squares",
    show_default=True,
    help="The sum of squared distances, or of distances.",
)
@click.option(
    "--box",
    type=click.Choice(["overall", "columns"]),
    default="overall",
    show_default=True,
    help="The whole table's range for every coordinate, or each column's own.",
)
@click.option("--drop-incomplete", is_flag=True, help="Leave out the rows with a missing value.")
@click.option("--sheet", metavar="NAME", help="Of a workbook in which several hold a table.")
@click.option("--decimal", type=click.Choice([".", ","]), help="For a file that leaves it open.")
@click.option("--header/--no-header", default=None, help="For a file that leaves it open.")
@click.option(
    "--time-limit", default=defaults.TIME_LIMIT, show_default=True, help="Seconds for each optimum."
)
@click.option(
    "--scale",
    type=click.Choice(["none", "minmax", "standard"]),
    default="none",
    show_default=True,
    help="Of each column: to [0, 1], or to mean 0 and deviation 1.",
)
@click.option("--rotated", is_flag=True, help="Instances as in clustering-rotated, in [-5, 5].")
@click.option("--adopt", multiple=True, metavar="FOLDER", help="Take better solutions from it.")
@click.option("--output", default=".", show_default=True, metavar="DIR")
def new_suite(files: tuple[str, ...], **keywords: Any) -> int:
    """Make a suite from tables of points: text, Excel, ARFF, TSPLIB, .npy, .npz or .mat.

    A file may have settings of its own in brackets, as in "glass.data[k=6,columns=2-10]". They are
    k, columns, classes, name, sheet, decimal, header and drop-incomplete.
    """
    from coco_clustering.authoring.new_suite import new_suite
    from coco_clustering.authoring.questions import Question

    try:
        path = new_suite(files, log=click.echo, **keywords)
    except Question as question:
        console.note(f"Error: {question.for_command_line()}")
        return 2
    click.echo(f"Suite: {path}")
    return 0
