"""Putting a new experiment in the place of an old one, so that a kill never leaves a mixture.

The new experiment begins in a hidden sub-folder, which gets its manifest once a trial is complete.
That one write is the change of experiments: readers go by the sub-folder for as long as it has a
manifest. Only then are the old files removed, and the new ones copied up.
"""

import shutil
from pathlib import Path

from coco_clustering.files import replace_file
from coco_clustering.logs import layout, own_files


def settle(folder: Path) -> None:
    """Finish an overwrite whose sub-folder has its manifest, and give up any other."""
    new = folder / layout.REPLACEMENT
    if (new / layout.MANIFEST).exists():
        own_files.remove_experiment(folder)
        for path in sorted(new.rglob("*")):
            if path.is_file():
                copy = folder / path.relative_to(new)
                replace_file(copy, path.read_bytes())
                shutil.copymode(path, copy)  # a program in source/ stays executable
        (new / layout.MANIFEST).unlink()
    if new.exists():
        shutil.rmtree(new)
