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
from coco_clustering.reporting.results import Results, summary_of


def add_pages(comparison: Comparison, output: Path, reference: str | None = None) -> Path:
    """Returns their first page. `reference` is the rival that the user named for the verdict."""
    with without_archives(), redirect_stdout(io.StringIO()):
        from coco_clustering.plugin.for_cocopp import require_version

        require_version(import_module("cocopp"))
        from coco_clustering.plugin.cocopp_pipeline import run

        summary = summary_of(Results(comparison), reference)
        return run(comparison, summary, output, output, {}, {})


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
