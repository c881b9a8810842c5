"""The `bindings` command."""

from pathlib import Path

import click


@click.command()
@click.option(
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder for the two files.",
)
def bindings(output: Path) -> None:
    """Write a coco.c and a coco.h for COCO experiments in C, C++, Java, MATLAB or Octave."""
    from coco_clustering.bindings.writing import write_bindings

    write_bindings(output)
    click.echo(
        f"Wrote {click.format_filename(output / 'coco.c')} and coco.h. Put them in the place of "
        "COCO's, change the suite's name to \"clustering\", and build as before."
    )
