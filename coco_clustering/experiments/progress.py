"""The progress bar of a run, and the trials that it is waiting for."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec

from rich.console import Console, Group
from rich.live import Live
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.text import Text

from coco_clustering.experiments.settings import Task

_MOST_NAMED = 4


class Count:
    """How many trials have ended, and which are handed out and have not."""

    def __init__(self, total: int, done: int = 0) -> None:
        self.total, self.done = total, done
        self._unfinished: list[Task] = []

    def handing_out(self, tasks: Iterator[Task]) -> Iterator[Task]:
        for task in tasks:
            self._unfinished.append(task)
            yield task

    def end(self, task: Task) -> None:
        self._unfinished.remove(task)
        self.done += 1

    def waiting_for(self) -> list[str]:
        """Those that were handed out first. A trial that hangs soon heads this list."""
        return list(map(str, self._unfinished[:_MOST_NAMED]))


@contextmanager
def watching(title: str, count: Count, has_bar: bool) -> Iterator[None]:
    """Show the progress in a terminal or a notebook, and let Ctrl-C name the unfinished trials."""
    console = Console(stderr=True)
    is_drawable = find_spec("ipywidgets") if console.is_jupyter else console.is_terminal
    bar = Progress(title, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    row = bar.add_task("", total=count.total)

    def drawn() -> Group:
        bar.update(row, completed=count.done)
        return Group(bar, *(Text(f"  {line}", "dim") for line in count.waiting_for()))

    live = Live(get_renderable=drawn, console=console, refresh_per_second=2, redirect_stdout=False)
    try:
        with live if has_bar and is_drawable else nullcontext():
            yield
    except KeyboardInterrupt as interrupt:
        if lines := count.waiting_for():
            interrupt.add_note(f"It was waiting for {'; '.join(lines)}.")
        raise
