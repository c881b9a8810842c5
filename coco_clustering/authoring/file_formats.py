"""A file as text or as an array, through the library that knows its format."""

import io
import math
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import chardet
import numpy as np
import scipy.io
from pandas.io.common import get_handle  # type: ignore[import-not-found]

from coco_clustering.authoring.columns import AS_CLASSES
from coco_clustering.authoring.limits import check_size

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_NO_TABLE = re.compile(r"/$|(^|/)(__MACOSX/|\._|\.DS_Store$|Thumbs\.db$|desktop\.ini$)")


def binary_kind(file: Path) -> str:
    """The suffix of a binary file. Programs also write plain text as `.xls` and `.mat`."""
    if file.is_fifo():
        raise ValueError("it is a pipe. Save it as a file")
    check_size(size=file.stat().st_size)
    with file.open("rb") as stream:
        start = stream.read(128)
    if start.startswith(b"MATLAB 7.3"):
        raise ValueError("it has MATLAB's format 7.3. Save it with the option -v7")
    if start.startswith(b"PK\3\4"):
        with zipfile.ZipFile(file) as archive:
            check_size(size=sum(member.file_size for member in archive.infolist()))
    is_binary = b"\0" in start and not start.startswith(b"\xff\xfe")  # which marks UTF-16
    return file.suffix.lower() if is_binary else ""


def count_rows(file: Path) -> int:
    """About how many points a text holds. Counting is far quicker than parsing."""
    size, rows = 0, -1000  # leaves room for titles and comments
    with _unpacked(file) as stream:
        while chunk := stream.read(2**20):
            line_ends = chunk.count(b"\n") or chunk.count(b"\r")
            size, rows = size + len(chunk), rows + line_ends
            check_size(rows, size=size)
            if not line_ends and len(chunk) == 2**20:
                raise ValueError("a row is longer than 1 MB, the limit. Give each point a row")
    return rows


@contextmanager
def _unpacked(file: Path) -> Iterator[Any]:
    """The file's bytes, decompressed if its suffix says so."""
    if file.suffix.lower() == ".zip":
        with zipfile.ZipFile(file) as archive, archive.open(_only_table(archive)) as stream:
            yield stream
    else:
        # An absolute path is never a URL to pandas.
        with get_handle(file.absolute(), "rb", compression="infer", is_text=False) as opened:
            yield opened.handle


def _only_table(archive: zipfile.ZipFile) -> str:
    """Folders do not count, and neither do the files that macOS and Windows add by themselves."""
    names = [name for name in archive.namelist() if not _NO_TABLE.search(name)]
    if len(names) != 1:
        raise ValueError(f"it holds the files {names}, and not one table. Unpack the one you want")
    return names[0]


@contextmanager
def open_text(file: Path) -> Iterator[TextIO]:
    with _unpacked(file) as stream:
        encoding = _encoding(stream.read())
        stream.seek(0)
        yield io.TextIOWrapper(stream, encoding)


def _encoding(content: bytes) -> str:
    found = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise ValueError(
            "it has control characters, so it is neither text nor a known format. Save it as CSV"
        )
    return found["encoding"]


def stored_arrays(file: Path, kind: str, classes: object, notes: list[str]) -> tuple[Any, Any]:
    """The only array of a NumPy or MATLAB file, or its only matrix among vectors.

    Also the user's `classes`, or the vector that has that name.
    """
    if kind == ".npy":
        return np.load(file, mmap_mode="r"), classes
    with file.open("rb") as stream:
        if kind == ".mat":
            check_size(size=8 * sum(math.prod(shape) for _, shape, _ in scipy.io.whosmat(stream)))
        stored = scipy.io.loadmat(stream) if kind == ".mat" else np.load(stream)
        arrays = {name: stored[name] for name in stored if not name.startswith("__")}
    if isinstance(classes, str) and classes in arrays and len(arrays) > 1:
        classes = np.squeeze(arrays.pop(classes))
        if isinstance(classes, np.ndarray) and classes.dtype == object:  # MATLAB's cell array
            classes = [cell.item() if cell.size == 1 else None for cell in classes.flat]
    matrices = [name for name in arrays if sum(n > 1 for n in arrays[name].shape) > 1]
    names = matrices or list(arrays)
    if len(names) != 1:
        raise ValueError(f"it holds the arrays {names}. Save the points in a file of their own")
    advice = f" {AS_CLASSES}" if classes is None else ""
    notes += [f"the array {name!r} is left out.{advice}" for name in arrays if name not in names]
    points = arrays[names[0]]
    return points.toarray() if hasattr(points, "toarray") else points, classes
