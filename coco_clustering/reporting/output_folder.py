"""Writing a report into a folder without losing anything that a report did not write."""

import json
import re
from collections.abc import Iterable
from itertools import chain, count
from os.path import dirname
from pathlib import Path

from coco_clustering import defaults
from coco_clustering.errors import InputError, warn
from coco_clustering.files import digest, replace_file

LEDGER = ".report-files.json"  # the checksums that each file of the last report may have
_ARTICLE = "article.tex"
_RESULTS = "article/results"  # which it includes. Up to version 0.4, it held those sentences.
_SIGN_OF_OURS = re.compile(rb"\{article/|\\show(table|figure)")  # in an article of any release
_ALWAYS = ("index.html", "problems.html", "style.css", "ert.csv", "trials.csv")


def require_free(output: Path, names: Iterable[str] = _ALWAYS) -> None:
    if reason := _objection(output, names):
        raise InputError(f"{reason} Move it, or choose another --output.")


def place_for_report(output: Path) -> Path:
    """`report` steps aside from the default folder only. Any other is the user's choice."""
    if output != Path(defaults.REPORT):
        require_free(output)
        return output
    place = free_place(output, may_renew_an_article=True)
    if place != output:
        warn(f"{_objection(output, _replaced(output))} So this report goes to {place}.")
    return place


def free_place(output: Path, may_renew_an_article: bool = False) -> Path:
    """`output`, or a folder in it if something else, such as a BBOB report, is in the way.

    An edited article is in the way too, unless the user means to give it these results.
    """
    if output.is_file():
        return output  # for the error that names it

    def is_free(place: Path) -> bool:
        if _edited_articles(place) and not may_renew_an_article:
            return False
        return not _objection(place, _replaced(place))

    numbered = (output / f"clustering-{n}" for n in count(2))
    return next(filter(is_free, chain([output, output / "clustering"], numbered)))


def has_pdfs(output: Path) -> bool:
    had_pdfs = any(name.endswith(".pdf") for name in _ledger(output))
    return had_pdfs or bool(_edited_articles(output))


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
    if output / _ARTICLE in _edited_articles(output):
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


def _replaced(output: Path) -> list[str]:
    """The files that a new report would replace."""
    return [*_ALWAYS, *sorted(_ledger(output).keys() - {_ARTICLE})]


def _objection(output: Path, names: Iterable[str]) -> str:
    """Why a report may not write these files there. Empty if it may."""
    in_the_way = "is in the way: no report wrote it, or it was changed since."
    for folder in (output, output / "figures", output / "tables", output / "article"):
        if folder.exists() and not folder.is_dir():
            return f"{folder} {in_the_way}"
    ledger = _ledger(output)
    for name in names:
        if (output / name).exists() and not _is_ours(output / name, ledger.get(name, [])):
            return f"{output / name} {in_the_way}"
    for article in _edited_articles(output):
        if article.name not in ledger and not _SIGN_OF_OURS.search(article.read_bytes()):
            return f"{article} {in_the_way}"
        if f"{_RESULTS}.tex" not in ledger and _RESULTS.encode() not in article.read_bytes():
            return (
                f"{article} was edited, and holds its own sentences about the results, as "
                "articles up to version 0.4 do. New tables could make those sentences false."
            )
    return ""


def _edited_articles(output: Path) -> list[Path]:
    """Also under another name, if it includes files of the folder `article`."""
    ledger, found = _ledger(output), []
    for path in sorted(output.glob("*.tex")):
        if path.is_file() and not _is_ours(path, ledger.get(path.name, [])):
            is_article = path.name == _ARTICLE or b"{article/" in path.read_bytes()
            found += [path] if is_article else []
    return found


def _is_ours(path: Path, checksums: list[str]) -> bool:
    return path.is_file() and digest(path.read_bytes()) in checksums


def _ledger(output: Path) -> dict[str, list[str]]:
    try:
        entries = dict(json.loads((output / LEDGER).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
    # A name that leads out of the report's folder is not ours to replace or delete.
    folders, root = {dirname(name) for name in entries}, output.resolve()
    inside = {folder for folder in folders if (output / folder).resolve().is_relative_to(root)}
    return {name: checksums for name, checksums in entries.items() if dirname(name) in inside}
