"""Printing. Users' text is never read as markup."""

import gc
import shutil
import sys
import textwrap
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import click

T = TypeVar("T")


@contextmanager
def rarely_collecting_garbage() -> Iterator[None]:
    """For the report at a command's end. It makes many objects, and little garbage."""
    usual = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.freeze()  # else the exit searches them all once more
        gc.set_threshold(*usual)


def note(message: str) -> None:
    click.echo(message, err=True)


def fail(message: str) -> int:
    note(f"Error: {' '.join(line.strip() for line in message.splitlines())}")
    return 2


def show_warning(message: Warning | str, *where: object, **more: object) -> None:
    note(f"Note: {message}")


def paragraphs(texts: Iterable[str]) -> None:
    """With an empty line around each. They are wrapped for a terminal, and not for a pipe."""
    for text in texts:
        if sys.stdout.isatty():
            text = textwrap.fill(text, min(shutil.get_terminal_size().columns, 100))
        click.echo(f"\n{text}")
    click.echo()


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


def counting(items: Iterable[T], total: int, verb: str) -> Iterator[T]:
    """Passes the items on, and says how far it is whenever some seconds have gone by."""
    said = time.monotonic()
    for done, item in enumerate(items, start=1):
        if time.monotonic() > said + 5 and done < total:
            note(f"{verb} {done} of {total}…")
            said = time.monotonic()
        yield item
