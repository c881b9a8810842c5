"""The observed trials of this process that have not ended, and so are in no result folder yet."""

import weakref
from pathlib import Path
from typing import Any

from coco_clustering.errors import InputError

# Each is an `OpenTrial`. The dictionary serves as a set that keeps their order.
observed: weakref.WeakKeyDictionary[Any, None] = weakref.WeakKeyDictionary()


class StillOpen(InputError):
    """Results were asked for while one of their trials was open."""


def require_none_in(path: Path) -> None:
    """Refuse to read a result folder, or a folder of them, that still waits for a trial."""
    for trial in list(observed):
        for folder in trial.waiting_folders:
            if folder.resolve().is_relative_to(path.resolve()):
                raise StillOpen(
                    f"The trial on {trial.spec.title}, instance {trial.instance}, is still open, "
                    f"so {path} lacks it. Call free() on its problem before you read the results."
                )
