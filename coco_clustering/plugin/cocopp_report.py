"""cocopp's own pages beside a report of ours, without the plugin and without the network."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from coco_clustering.loading.comparison import Comparison


def add_pages(comparison: Comparison, output: Path) -> Path:
    """Returns their first page."""
    with without_archives(), redirect_stdout(io.StringIO()):
        from coco_clustering.plugin.cocopp_pipeline import run

        return run(comparison, output, output, [])


@contextmanager
def without_archives() -> Iterator[None]:
    """cocopp fetches lists of archives on import. Empty ones stand in, in a cache of ours."""

    def fetch_nothing(url: str, filename: str) -> None:
        Path(filename).write_text("[]")

    with TemporaryDirectory() as cache:
        with (
            mock.patch("platformdirs.user_cache_dir", return_value=cache),
            mock.patch("urllib.request.urlretrieve", fetch_nothing),
            warnings.catch_warnings(action="ignore"),
        ):
            import_module("cocopp")
        yield
