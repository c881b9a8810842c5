"""Writing a report into a folder without losing anything that a report did not write."""

import json
import re
from collections.abc import Iterable
from itertools import chain, count
from pathlib import Path

from coco_clustering.errors import InputError
from coco_clustering.files import digest, replace_file

LEDGER = ".report-files.json"  # the checksums that each file of the last report may have
_ARTICLE = "article.tex"
_ALWAYS = ("index.html", "problems.html", "style.css", "ert.csv", "trials.csv")


def require_free(output: Path, names: Iterable[str] = _ALWAYS) -> None:
    if obstacle := _obstacle(output, names):
        raise InputError(
            f"{obstacle} is in the way: no report wrote it, or it was changed since. "
            "Move it, or choose another --output."
        )


def free_place(output: Path) -> Path:
    """`output`, or a folder in it if something else, such as a BBOB report, is in the way."""
    if output.is_file():
        return output  # for the error that names it

    def is_free(place: Path) -> bool:
        return not _obstacle(place, [*_ALWAYS, *_ledger(place).keys() - {_ARTICLE}])

    numbered = (output / f"clustering-{n}" for n in count(2))
    return next(filter(is_free, chain([output, output / "clustering"], numbered)))


def has_pdfs(output: Path) -> bool:
    return any(name.endswith(".pdf") for name in _ledger(output))


def links(output: Path) -> list[str]:
    """The first pages of cocopp's own reports on clustering results, the newest first.

    They are in sub-folders of `output`; or beside it, if it is a place that `free_place` chose.
    """
    starts = ["", "../"] if re.fullmatch(r"clustering(-\d+)?", output.name) else [""]
    found = {}
    for start in starts:
        parent = output.parent if start else output
        for page in parent.glob("*/index*.html"):
            if all(page.with_name(name).exists() for name in ("cocopp_commands.tex", _ARTICLE)):
                found[start + page.relative_to(parent).as_posix()] = page.stat().st_mtime
    return sorted(found, key=lambda link: -found[link])


def publish(output: Path, files: dict[str, bytes]) -> None:
    if _obstacle(output, [_ARTICLE]):  # someone has begun to write in it
        files = {name: content for name, content in files.items() if name != _ARTICLE}
    require_free(output, files)
    old, new = _ledger(output), {name: [digest(content)] for name, content in files.items()}
    # Until the end, either version of a file is ours; a kill in between blocks no later report.
    both = {name: old.get(name, []) + new.get(name, []) for name in old | new}
    replace_file(output / LEDGER, json.dumps(both))
    for name in sorted(files, key=lambda name: name.endswith(".html")):
        replace_file(output / name, files[name])
    for name in old.keys() - new.keys():
        if _is_ours(output / name, old[name]):
            (output / name).unlink()
    replace_file(output / LEDGER, json.dumps(new, indent=0))


def _obstacle(output: Path, names: Iterable[str]) -> Path | None:
    for folder in (output, output / "figures", output / "tables", output / "article"):
        if folder.exists() and not folder.is_dir():
            return folder
    ledger = _ledger(output)
    for name in names:
        if (output / name).exists() and not _is_ours(output / name, ledger.get(name, [])):
            return output / name
    return None


def _is_ours(path: Path, checksums: list[str]) -> bool:
    return path.is_file() and digest(path.read_bytes()) in checksums


def _ledger(output: Path) -> dict[str, list[str]]:
    try:
        entries = dict(json.loads((output / LEDGER).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
    inside = output.resolve()
    return {n: sums for n, sums in entries.items() if (output / n).resolve().is_relative_to(inside)}
