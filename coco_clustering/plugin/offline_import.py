"""Importing cocopp without its visit to the web, in a process that is ours alone."""

import gc
import os
import warnings
from collections.abc import Callable
from importlib import import_module
from tempfile import TemporaryDirectory
from typing import Any
from unittest import mock

from coco_clustering.experiments.executors import worker_pool


def import_cocopp() -> None:
    """cocopp fetches lists of archives on import and caches them. We need none of them, and
    the empty lists that it leaves offline must not end up in the user's cache."""
    with (
        TemporaryDirectory() as cache,
        mock.patch("platformdirs.user_cache_dir", return_value=cache),
        mock.patch("urllib.request.urlretrieve", side_effect=OSError("no archive is needed")),
        warnings.catch_warnings(action="ignore"),
    ):
        import_module("cocopp")


def call_with_cocopp(function: str, *arguments: object) -> Any:
    """Call `module.function` of this package in a fresh process that has imported cocopp.

    cocopp and pyplot keep their settings in globals. This way the caller's are never touched,
    and never change a report.
    """
    pool = worker_pool()
    try:
        return pool.submit(_call, function, arguments).result()
    finally:
        pool.shutdown(kill_workers=True)


def _call(name: str, arguments: tuple[object, ...]) -> object:
    os.environ["MPLBACKEND"] = "agg"
    warnings.simplefilter("ignore")
    import_cocopp()
    gc.freeze()  # figures make much garbage; looking through the imports for it is wasted
    gc.set_threshold(50_000)
    module, function = name.split(".")
    loaded: Callable[..., object] = getattr(import_module(f"{__package__}.{module}"), function)
    return loaded(*arguments)
