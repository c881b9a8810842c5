"""The progress bar of a run."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from weakref import WeakSet

from rich.console import Console, Group
from rich.live import Live
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.text import Text

from coco_clustering.experiments.settings import Task

_MOST_NAMED = 4


class Count:
    """How many trials have ended, and which are in flight."""

    def __init__(self, total: int, done: int = 0) -> None:
        self.total, self.done = total, done
        self._started: dict[Task, float] = {}
        self._ended: WeakSet[Task] = WeakSet()

    def start(self, task: Task) -> None:
        """A worker has begun it. On a cluster, that news may come after the trial's end."""
        if task not in self._ended:
            self._started.setdefault(task, time.monotonic())

    def end(self, task: Task) -> None:
        self._ended.add(task)
        self._started.pop(task, None)
        self.done += 1

    def in_flight(self) -> list[str]:
        """The trials that were begun first and have not ended."""
        now = time.monotonic()
        started = [(t, since) for t, since in list(self._started.items()) if t not in self._ended]
        lines = [f"{task} ({now - since:.0f} s)" for task, since in started[:_MOST_NAMED]]
        if len(started) > len(lines):
            lines.append(f"and {len(started) - len(lines)} more")
        return lines


@contextmanager
def watching(title: str, count: Count, has_bar: bool) -> Iterator[None]:
    """Show the progress, and let Ctrl-C name the trials in flight."""
    try:
        with _progress_bar(title, count, has_bar):
            yield
    except KeyboardInterrupt as interrupt:
        if lines := count.in_flight():
            interrupt.add_note(f"In flight: {'; '.join(lines)}.")
        raise


@contextmanager
def _progress_bar(title: str, count: Count, shown: bool) -> Iterator[None]:
    """The count of trials, and those that have run longest. For a terminal or a notebook."""
    console = Console(stderr=True)
    drawable = find_spec("ipywidgets") if console.is_jupyter else console.is_terminal
    if not (shown and drawable):
        yield
        return
    bar = Progress(title, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    task = bar.add_task("", total=count.total)

    def drawn() -> Group:
        bar.update(task, completed=count.done)
        return Group(bar, *(Text(f"  {line}", "dim") for line in count.in_flight()))

    with Live(get_renderable=drawn, console=console, refresh_per_second=2, redirect_stdout=False):
        yield
