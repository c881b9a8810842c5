"""Which files in a result folder are ours. Users keep files there too, which we leave alone."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from coco_clustering.logs import layout

# Each pattern is for a whole path below the folder, written with slashes.
_IDENTITY = r"(f\d+_k\d+_i\d+_seed\d+|[0-9a-f]{24})"  # of a trial of `run`, or of an observed one
_DATA_STEM = rf"data_f\d+/{layout.PREFIX}_f\d+_DIM\d+(-\d{{4,}})?"
INFOS = rf"{layout.PREFIX}_f\d+\.info"
RECORDS = rf"{_DATA_STEM}\.jsonl"
PENDING = rf"{layout.PENDING}/{_IDENTITY}\.json"
FAILED = rf"{layout.FAILED}/{_IDENTITY}\.json"
_COMPLETE_TRIALS = (INFOS, RECORDS, rf"{_DATA_STEM}\.[trm]?dat", PENDING)
# All that `run` writes, but for the manifest, the lock, and source/.
_EXPERIMENT = (
    *_COMPLETE_TRIALS,
    FAILED,
    rf"{layout.FAILED}/{_IDENTITY}\.txt",
    rf"{layout.BETTER}/{_IDENTITY}\.csv",
    re.escape(layout.TIMING),
    re.escape(layout.PLAN),
    re.escape(layout.SUITE_COPY),
    r"suite/\d+\.(npy|optima\.json|[0-9a-f]{8}\.classes\.txt)",
)


def find(folder: Path, *patterns: str) -> list[Path]:
    return [path for name, path in _files(folder) if _matches(name, patterns)]


def has_complete_trials(folder: Path) -> bool:
    return bool(find(folder, *_COMPLETE_TRIALS))


def remove_experiment(folder: Path) -> None:
    """The manifest stays. So does `source/`, which may hold the only copy of a solver."""
    remove_drafts(folder)
    for path in find(folder, *_EXPERIMENT):
        path.unlink()
        if path.parent != folder:
            with suppress(OSError):  # it is not empty
                path.parent.rmdir()


def remove_drafts(folder: Path) -> None:
    """A kill leaves the draft of the file that was being replaced, such as `.planned.json.tmp`."""
    for name, path in _files(folder):
        draft = re.fullmatch(r"(.*/)?\.(.+)\.tmp", name)
        if draft and _matches(draft.expand(r"\1\2"), [*_EXPERIMENT, re.escape(layout.MANIFEST)]):
            path.unlink()


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(re.fullmatch(pattern, name) for pattern in patterns)


def _files(folder: Path) -> list[tuple[str, Path]]:
    """The names and paths in the folder, and in those sub-folders that may be ours."""
    places = [layout.PENDING, layout.FAILED, layout.BETTER, "suite", "data_f[0-9]*"]
    paths = [*folder.glob("*"), *(path for place in places for path in folder.glob(f"{place}/*"))]
    return sorted((path.relative_to(folder).as_posix(), path) for path in paths)
