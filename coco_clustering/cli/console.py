"""Printing. Users' text is never read as markup."""

from collections.abc import Sequence

import click


def note(message: str) -> None:
    click.echo(message, err=True)


def fail(message: str) -> int:
    note(f"Error: {' '.join(line.strip() for line in message.splitlines())}")
    return 2


def show_warning(message: Warning | str, *where: object, **more: object) -> None:
    note(f"Note: {message}")


def table(rows: Sequence[Sequence[str]], text_columns: int = 1) -> None:
    """The first row is the header. No cell is ever cut to fit the terminal."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for i, heading in enumerate(rows[0]):
        grid.add_column(heading, justify="left" if i < text_columns else "right")
    for row in rows[1:]:
        grid.add_row(*row)
    Console(markup=False, emoji=False, highlight=False, width=10_000).print(grid)
