"""Where the package's own files are, and how files are named and written."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

StrPath = str | os.PathLike[str]

_LONGEST_NAME = 48
_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def shipped(folder: str) -> Path:
    """`data`, `suites` or `postprocessing`: inside an installed package, beside a checkout's."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def shipped_suites() -> list[str]:
    return sorted(path.stem for path in shipped("suites").glob("*.toml"))


def names_a_suite(name: object) -> bool:
    """Whether `name` is meant for this package rather than for cocoex."""
    if not isinstance(name, str | bytes | os.PathLike):
        return False
    return os.fsdecode(name).lower().endswith(".toml") or os.fsdecode(name) in shipped_suites()


def digest(content: str | bytes) -> str:
    """A short checksum."""
    data = content.encode() if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:16]


def file_name(label: str) -> str:
    """A short name that every file system takes; a label that had to change gets a checksum."""
    wanted = label.replace(":", "-")
    safe = re.sub(r'[<>"/\\|?*\x00-\x1f]', "_", wanted).strip(". ")
    if safe == wanted and len(safe) <= _LONGEST_NAME and not _RESERVED_ON_WINDOWS.fullmatch(safe):
        return safe
    return f"{safe[: _LONGEST_NAME - 9].replace('.', '_')}-{digest(label)[:8]}"


def replace_file(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write `path` so that a reader, or a kill, finds the old content or the new and no mix."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.tmp")
    try:
        with naming_in_errors(path), draft.open("wb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def naming_in_errors(path: Path) -> Iterator[None]:
    """Python names the file in an error from opening it, but not in one from a full disk."""
    try:
        yield
    except OSError as error:
        if error.errno and not error.filename:
            error.filename = str(path)
        raise
