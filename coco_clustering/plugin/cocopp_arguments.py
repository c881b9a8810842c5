"""What the arguments of cocopp's functions name: paths, baselines, or archived results."""

import os
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cocopp

from coco_clustering.errors import InputError, warn
from coco_clustering.files import shipped_suites
from coco_clustering.loading import baselines
from coco_clustering.loading.comparison import Comparison
from coco_clustering.loading.finding import holds_results
from coco_clustering.loading.load import load
from coco_clustering.logs import open_trials
from coco_clustering.logs.layout import MANIFEST
from coco_clustering.problems.catalogue import load_suite


def words(given: Any) -> list[str]:
    """cocopp splits a string at spaces; a path that exists is kept whole."""
    if isinstance(given, str | os.PathLike):
        return [os.fspath(given)] if os.path.exists(given) else os.fspath(given).split()
    return [os.fspath(word) for word in given or () if isinstance(word, str | os.PathLike)]


def placed(given: Iterable[str], input_path: str) -> list[str]:
    """With --input-path, a word means what lies in that folder, if anything does."""
    paths = {word: os.path.join(input_path, word) for word in given}
    return [path if os.path.exists(path) else word for word, path in paths.items()]


@dataclass
class Arguments:
    paths: list[Path] = field(default_factory=list)
    baselines: list[str] = field(default_factory=list)
    suite: str | None = None  # if a baseline was named with it
    foreign: list[str] = field(default_factory=list)  # names that are none of ours

    def load(self, each_apart: bool = False) -> Comparison:
        found = (
            load(self.paths, self.baselines, self.suite, each_apart=each_apart)
            if self.paths or self.baselines
            else None
        )
        known = ", ".join(baselines.known(found.suite) if found else []) or "none"
        for word in self.foreign:
            if found is None or not (word.endswith(("!", "*")) or _in_cocos_archive(word)):
                raise InputError(f"{word} is neither a path nor a clustering baseline ({known}).")
            warn(
                f"{word} is left out: COCO's archived bbob results cannot be mixed with clustering "
                f"results. The baselines that can stand in its place are {known}."
            )
        assert found is not None
        return found


def ours(given: Iterable[str], is_sure: bool = False) -> Arguments | None:
    """None if they are about COCO's own suites."""
    given, found = list(given), Arguments()
    for word in given:
        if os.path.exists(word):
            open_trials.require_none_in(Path(word))
            _require_whole_folder(Path(word))
            found.paths.append(Path(word))
            is_sure = is_sure or holds_results(Path(word))
            continue
        suite, _, name = word.removesuffix("!").rpartition("/")
        if suite in shipped_suites():
            found.baselines.append(name)
            found.suite, is_sure = suite, True
        elif not suite and name in _every_baseline():
            found.baselines.append(name)
        elif archived := _in_local_archives(word):
            found.paths += archived
        else:
            found.foreign.append(word)
    # A name that COCO's archive can answer too is COCO's, unless something else is surely ours.
    is_theirs = found.foreign or any(os.path.exists(w) or _in_cocos_archive(w) for w in given)
    return found if is_sure or (given and not is_theirs) else None


def _require_whole_folder(path: Path) -> None:
    """COCO's own files lack the failed trials, and the checksums."""
    if path.suffix == ".info" and (path.parent / MANIFEST).is_file():
        raise InputError(
            f"{path} is only a part of clustering results. Give its folder, {path.parent}. For "
            "one dataset, take dictByFunc() of what cocopp.load returns, or use `coco-clustering "
            "report --cocopp --datasets NAME`."
        )


def _every_baseline() -> set[str]:
    shipped = (load_suite(name).baselines for name in shipped_suites())
    return {name for each in shipped if each for name in each.budgets}


def _in_cocos_archive(word: str) -> bool:
    matches = len(cocopp.archiving.official_archives.all.find(word.rstrip("!*")))
    return matches == 1 or (matches > 1 and word.endswith(("!", "*")))


def _in_local_archives(word: str) -> list[Path]:
    """Among those that `cocopp.archiving.create` has made. The word may start with one's name."""
    found: list[tuple[Any, str]] = []
    for folder in cocopp.archiving.ArchivesLocal():
        with suppress(OSError), warnings.catch_warnings(action="ignore"):
            archive = cocopp.archiving.COCODataArchive(folder) if os.path.isdir(folder) else None
            name = word.removeprefix(f"{Path(folder).name}/")
            for entry in list(archive.find(name.rstrip("!*"))) if archive else ():
                if holds_results(Path(folder, entry)):
                    found.append((archive, entry))
    if len(found) > 1 and not word.endswith("!") and "*" not in word:
        names = ", ".join(entry for _, entry in found)
        raise InputError(f"{word} matches {names}. End it in ! for the first, or in * for all.")
    return [
        Path(archive.get(entry, remote=False))
        for archive, entry in found[: 1 if word.endswith("!") else None]
    ]
