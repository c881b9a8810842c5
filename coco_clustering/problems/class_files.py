"""The file of a dataset's known classes: UTF-8 text, with one line for each point."""

import hashlib
import sys
from pathlib import Path

from coco_clustering.problems.specs import Classes


def classes_text(classes: Classes) -> str:
    return "\n".join(classes) + "\n"


def classes_hash(classes: Classes) -> str:
    """SHA-256 of the file as we write it, so a change of its line endings does no harm."""
    return hashlib.sha256(classes_text(classes).encode()).hexdigest()


def read_classes(path: Path, points: int, sha256: str | None) -> Classes:
    """Equal labels are one object, so millions of them need little memory."""
    try:
        with path.open(encoding="utf-8-sig") as lines:
            labels = list(map(sys.intern, map(str.strip, lines)))
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text") from None
    while labels and not labels[-1]:
        labels.pop()
    if "" in labels:
        raise ValueError(f"line {labels.index('') + 1} is empty, but every point needs a class")
    if len(labels) != points:
        raise ValueError(
            f"it has {len(labels):,} classes for {points:,} points. "
            "It needs one line for each point, and no header"
        )
    classes = tuple(labels)
    if sha256 is not None and classes_hash(classes) != sha256:
        raise ValueError("the classes have changed: they do not match the suite's classes_sha256")
    return classes
