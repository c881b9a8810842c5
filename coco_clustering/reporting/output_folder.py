"""Writing a report into a folder without losing anything that a report did not write."""

import json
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
    inner = (output / f"clustering{f'-{n}' * (n > 1)}" for n in count(1))
    places = chain([output], inner)
    free = (
        place
        for place in places
        if not _obstacle(place, [*_ALWAYS, *_ledger(place).keys() - {_ARTICLE}])
    )
    return output if output.is_file() else next(free)


def has_pdfs(output: Path) -> bool:
    return any(name.endswith(".pdf") for name in _ledger(output))


def links(output: Path) -> list[str]:
    """The folders of cocopp's own pages, the newest first."""
    pages = [page for name in ("index1.html", "index.html") for page in output.glob(f"*/{name}")]
    theirs = [page for page in pages if page.with_name("cocopp_commands.tex").exists()]
    theirs.sort(key=lambda page: -page.stat().st_mtime)
    return [page.relative_to(output).as_posix() for page in theirs]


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
