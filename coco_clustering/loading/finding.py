"""Finding the result folders in what the user names: folders, folders of folders, archives."""

import ast
import lzma
import os
import re
import shutil
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import IO

from coco_clustering.errors import InputError
from coco_clustering.logs import open_trials
from coco_clustering.logs.experiment import ExperimentRecord
from coco_clustering.logs.layout import MANIFEST, REPLACEMENT, Manifest, damaged
from coco_clustering.logs.reading import ResultFolder, check_suite
from coco_clustering.logs.records import Trial
from coco_clustering.privacy import public_path
from coco_clustering.problems.specs import Key, SuiteSpec

_BAD_ARCHIVE: tuple[type[Exception], ...] = (
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
)
_BAD_ARCHIVE += (RuntimeError,)  # a zip with a password
_ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")
_LITTER = (".ipynb_checkpoints", "__MACOSX")  # hold stray copies of single files
_DEEPEST_ARCHIVE = 3
BATCH_MARK = re.compile(r"[-_ ]?batch\d+of\d+", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Source:
    """The content of one result folder."""

    place: Path  # as the user would name it
    public_place: Path  # the same for a report, which holds no absolute path
    folder_names: tuple[str, str]  # its parent's name and its own
    is_inside: bool  # whether it was found below the path that was given
    manifest: Manifest
    suite: SuiteSpec
    trials: list[Trial]
    planned: dict[Key, list[int]]  # the instances, by a run that has not ended
    observer_settings: str
    variables: dict[str, object]  # of the script, as cocoex's `write_setting` saves them

    @property
    def record(self) -> ExperimentRecord:
        """Only a folder of `run` has one."""
        assert self.manifest.experiment is not None
        return self.manifest.experiment

    @property
    def has_complete_trials(self) -> bool:
        return any(trial.record.status == "complete" for trial in self.trials)

    @cached_property
    def outcomes(self) -> dict[tuple[str, int, int, int], set[str]]:
        """Of its complete trials and its common trial, by dataset, k, instance and seed.

        A batch that holds the common trial as a result has played it twice.
        """
        found = defaultdict(set)
        for trial in self.trials:
            if trial.record.status == "complete":
                found[*trial.record.key, trial.record.instance, self.record.seed].add(trial.outcome)
        if (common := self.record.common_trial) and common.outcome:
            found[common.dataset, common.k, common.instance, self.record.seed].add(common.outcome)
        return dict(found)

    @property
    def home(self) -> Path:
        """Its place; or for a batch, the folder that holds all the batches."""
        return self.place.parent if self._is_among_batches else self.place

    @property
    def job_array(self) -> Path | None:
        """Equal for the batches of one job array, such as "exdata/mine/of20". None for no batch."""
        if not self._is_among_batches:
            return None
        assert self.record.batch is not None
        size = self.record.plans[-1].batches if self.record.plans else self.record.batch.batches
        return self.home / f"of{size}"

    @property
    def public_home(self) -> Path:
        return self.public_place.parent if self._is_among_batches else self.public_place

    @property
    def name_of_its_batches(self) -> str | None:
        """The folder's name without COCO's mark of a batch; None if it has no such mark."""
        parent, own = self.folder_names
        return (BATCH_MARK.sub("", own) or parent) if BATCH_MARK.search(own) else None

    @property
    def _is_among_batches(self) -> bool:
        record = self.manifest.experiment
        return bool(record and record.batch and self.is_inside)


def read_sources(given: Path) -> tuple[list[Source], list[str]]:
    """The result folders, and a line on each thing that may hold results and is left out."""
    if not given.exists():
        raise InputError(f"There is no folder or archive {given}.")
    open_trials.require_none_in(given)  # also in a folder that has no manifest yet
    left_out: list[str] = []
    sources = list(_sources(given, given, given, left_out, 0))
    if not sources:
        lines = [f"{given} holds no finished trial on a clustering problem.", *left_out]
        raise InputError(" ".join(lines))
    if given.is_absolute():
        left_out = [line.replace(str(given), public_path(given)) for line in left_out]
    return sources, left_out


def holds_results(path: Path) -> bool:
    """Whether there are clustering results in this folder or archive."""
    if path.is_dir():
        files = (file for file in _walk(path) if file.name == MANIFEST or _is_archive(file))
        return any(file.name == MANIFEST or holds_results(file) for file in files)
    with suppress(*_BAD_ARCHIVE):
        return MANIFEST in _member_names(path)
    return False


def _sources(
    path: Path, shown: Path, given: Path, left_out: list[str], depth: int
) -> Iterator[Source]:
    with _opened(path, shown) as root:
        files = list(_walk(root))
        folders = {file.parent for file in files if file.name == MANIFEST}
        for file in files:
            place = shown / file.relative_to(root)
            if not file.exists():
                left_out.append(f"{place} is left out: it is a link that leads nowhere.")
            elif file.name == MANIFEST:
                source = _read(file.parent, place.parent, given)
                if source.trials:
                    yield source
                else:
                    left_out.append(f"{place.parent} is left out: it has no finished trial.")
            elif file.suffix == ".info" and file.parent not in folders:
                text = file.read_text(encoding="utf-8", errors="replace")
                check_suite(file, text)
                if "funcId" in text:
                    raise damaged(file.parent / MANIFEST, "it is missing")
            elif _is_archive(file):
                try:
                    if depth >= _DEEPEST_ARCHIVE:
                        raise InputError("It lies too deep in other archives. Unpack them.")
                    if _may_hold_results(file):
                        yield from list(_sources(file, place, given, left_out, depth + 1))
                except InputError as error:
                    left_out.append(f"{place} is left out. {error}")


def _walk(root: Path) -> Iterator[Path]:
    """Every file that is not hidden, through links to folders too, and each folder once."""
    seen = {root.resolve()}
    for folder, inner, files in os.walk(root, followlinks=True):
        wanted = sorted(set(inner) - {*_LITTER, REPLACEMENT})
        inner.clear()
        for name in wanted:
            real = Path(folder, name).resolve()
            if real not in seen and not root.resolve().is_relative_to(real):
                seen.add(real)
                inner.append(name)
        yield from (Path(folder, name) for name in sorted(files) if not name.startswith("."))


def _read(folder: Path, place: Path, given: Path) -> Source:
    results, variables = ResultFolder(folder), {}
    with suppress(OSError, ValueError, TypeError, SyntaxError):  # the script's file, not ours
        variables = dict(ast.literal_eval((folder / "parameters.pydat").read_text("utf-8")))
    absolute = Path(os.path.abspath(place))
    return Source(
        place,
        public_path(given) / place.relative_to(given),
        (_bare(absolute.parent.name), _bare(absolute.name)),
        place != given,
        results.manifest,
        results.suite,
        list(results.trials()),
        results.planned(),
        results.observer_settings(),
        variables,
    )


def _is_archive(path: Path) -> bool:
    return path.name.lower().endswith(_ARCHIVES)


def _bare(name: str) -> str:
    return Path(name).stem.removesuffix(".tar") if _is_archive(Path(name)) else name


def _files_in(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            names = (name for name in zipped.namelist() if not name.endswith(("/", "\\")))
            yield from ((name, zipped.open(name)) for name in names)
    else:
        with tarfile.open(archive) as tar:
            for member in tar:
                content = tar.extractfile(member) if member.isfile() or member.islnk() else None
                if content is not None:
                    yield member.name, content


def _member_names(archive: Path) -> set[str]:
    return {PureWindowsPath(name).name for name, _ in _files_in(archive)}


def _may_hold_results(archive: Path) -> bool:
    with suppress(*_BAD_ARCHIVE):  # opening it will say what is wrong
        wanted = (MANIFEST, ".info", *_ARCHIVES)
        return any(name.endswith(wanted) for name in _member_names(archive))
    return True


@contextmanager
def _opened(path: Path, shown: Path) -> Iterator[Path]:
    if path.is_dir():
        yield path
        return
    with TemporaryDirectory() as unpacked:
        try:
            for name, content in _files_in(path):
                # As a Windows path, for PowerShell's backslashes. Nothing may lead out.
                member = PureWindowsPath(name)
                parts = [part for part in member.parts if part not in ("..", member.anchor)]
                file = Path(unpacked, *parts)
                file.parent.mkdir(parents=True, exist_ok=True)
                with file.open("wb") as copy:
                    shutil.copyfileobj(content, copy)
        except _BAD_ARCHIVE as error:
            cause = str(error).splitlines()[0].rstrip(":").replace(str(path), "it")
            raise InputError(
                f"{shown} is not a result folder or a whole zip or tar archive ({cause})."
            ) from None
        try:
            yield Path(unpacked)
        except InputError as error:
            raise InputError(str(error).replace(unpacked, str(shown))) from None
