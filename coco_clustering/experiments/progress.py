"""The progress bar of a run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn


@contextmanager
def progress_bar(total: int, done: int, shown: bool) -> Iterator[Callable[[], None]]:
    """Yields what to call after each trial. Only a terminal or a notebook gets the bar."""
    console = Console(stderr=True)
    with Progress(
        "Trials",
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=console,
        refresh_per_second=2,
        redirect_stdout=False,
        disable=not (shown and (console.is_terminal or console.is_jupyter)),
    ) as bar:
        task = bar.add_task("", total=total, completed=done)
        yield lambda: bar.advance(task)
