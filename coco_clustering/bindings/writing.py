"""Writing coco.c and coco.h, without overwriting anything of the user's."""

import os
from pathlib import Path

from coco_clustering.bindings import sources
from coco_clustering.errors import InputError
from coco_clustering.files import digest, replace_file


def write_bindings(folder: Path) -> None:
    texts = {folder / "coco.c": sources.source(), folder / "coco.h": sources.header()}
    for path in texts:
        if os.path.lexists(path) and not _is_as_we_wrote_it(path):
            raise InputError(
                f"{path} was not written by this command, or was edited since, so nothing was "
                "written. Move it away first, or choose another folder."
            )
    for path, text in texts.items():
        replace_file(path, f"{_first_line(text)}\n{text}")


def _first_line(rest: str) -> str:
    return f"/* Written by `coco-clustering bindings`. Checksum of the rest: {digest(rest)} */"


def _is_as_we_wrote_it(path: Path) -> bool:
    if not path.is_file():
        return False
    first, _, rest = path.read_text("utf-8", errors="replace").partition("\n")
    return first == _first_line(rest)
