"""The progress bar of a run."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from rich.console import Console, Group
from rich.live import Live
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.text import Text

from coco_clustering.experiments.schedule import Schedule


@contextmanager
def progress_bar(schedule: Schedule, shown: bool) -> Iterator[None]:
    """The count of trials, and those that have run longest. For a terminal or a notebook."""
    console = Console(stderr=True)
    drawable = find_spec("ipywidgets") if console.is_jupyter else console.is_terminal
    if not (shown and drawable):
        yield
        return
    bar = Progress("Trials", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    task = bar.add_task("", total=schedule.total)

    def drawn() -> Group:
        bar.update(task, completed=schedule.total - schedule.remaining)
        return Group(bar, *(Text(f"  {line}", "dim") for line in schedule.in_flight()))

    with Live(get_renderable=drawn, console=console, refresh_per_second=2, redirect_stdout=False):
        yield
