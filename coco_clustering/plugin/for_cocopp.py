"""Patching cocopp, if it is the version that we know. bbob's results work with any version."""

import os
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from coco_clustering.errors import ClusteringError
from coco_clustering.files import shipped_suites
from coco_clustering.loading.finding import holds_results
from coco_clustering.plugin.cocopp_arguments import words

# The patches and the captions rest on details that any release of cocopp may change.
VERSION = "2.9.1"


def patch(cocopp: Any) -> None:
    if cocopp.__version__ == VERSION:
        from coco_clustering.plugin import cocopp_functions

        cocopp_functions.patch(cocopp)
        return
    for owner in (cocopp, getattr(cocopp, "rungeneric", None)):  # `python -m cocopp` uses that
        for name in ("main", "load", "load2"):
            if hasattr(owner, name):
                setattr(owner, name, _refusing_ours(getattr(owner, name), cocopp))


def require_version(cocopp: Any) -> None:
    if cocopp.__version__ != VERSION:
        raise ClusteringError(
            f"cocopp {cocopp.__version__} is installed, and clustering results need {VERSION}. Run "
            f"`pip install cocopp=={VERSION}`, or use `coco-clustering report` without --cocopp."
        )


def _refusing_ours(genuine: Callable[..., Any], cocopp: Any) -> Callable[..., Any]:
    @wraps(genuine)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        values = [*arguments, *keywords.values()]
        given = words(values[0] if values else sys.argv[1:])
        for before, word in zip(["", *given], given, strict=False):
            if before not in ("-o", "--output-dir") and _is_ours(word):
                require_version(cocopp)
        return genuine(*arguments, **keywords)

    return checked


def _is_ours(word: str) -> bool:
    if os.path.exists(word):
        return holds_results(Path(word))
    return word.rpartition("/")[0] in shipped_suites()
