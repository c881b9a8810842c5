"""Finding the result folders in what the user names: folders, folders of folders, archives."""

import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from coco_clustering.coco.layout import MANIFEST, Manifest, damaged
from coco_clustering.coco.reader import ResultFolder, check_suite
from coco_clustering.coco.trials import Trial
from coco_clustering.errors import InputError
from coco_clustering.problems.specs import SuiteSpec

_BAD_ARCHIVE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError)


@dataclass(frozen=True, eq=False)
class Source:
    """The content of one result folder."""

    place: Path  # as the user would name it
    folder_names: tuple[str, str]  # its parent's name and its own
    is_inside: bool  # whether it was found below the path that was given
    manifest: Manifest
    suite: SuiteSpec
    trials: list[Trial]


def holds_results(path: Path) -> bool:
    """Whether there are clustering results in this folder or archive."""
    if path.is_dir():
        return any(path.rglob(MANIFEST))
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as zipped:
                return any(PurePosixPath(name).name == MANIFEST for name in zipped.namelist())
        with tarfile.open(path) as tar:
            return any(PurePosixPath(member.name).name == MANIFEST for member in tar)
    except _BAD_ARCHIVE:
        return False


def require_existing(paths: list[Path]) -> None:
    for path in paths:
        if not path.exists():
            raise InputError(f"There is no folder or archive {path}.")


def read_sources(given: Path) -> list[Source]:
    with _opened(given) as root:
        folders = sorted(path.parent for path in root.rglob(MANIFEST))
        for info in sorted(root.rglob("[!.]*.info")):
            if info.parent not in folders and info.is_file():
                text = info.read_text(encoding="utf-8", errors="replace")
                check_suite(info, text)
                if "funcId" in text:
                    raise damaged(info.parent / MANIFEST, "it is missing")
        sources = []
        for folder in folders:
            results, inner = ResultFolder(folder), folder.relative_to(root)
            whole = given.resolve() / inner
            names = whole.parent.name, whole.name
            if given.is_file():
                names = (_bare(names[0]), names[1]) if inner.parts else ("", _bare(names[1]))
            if trials := list(results.trials()):
                place, inside = given / inner, bool(inner.parts)
                sources.append(
                    Source(place, names, inside, results.manifest, results.suite, trials)
                )
    if not sources:
        raise InputError(f"{given} holds no finished trial on a clustering problem.")
    return sources


def _bare(archive_name: str) -> str:
    return Path(archive_name).stem.removesuffix(".tar")


@contextmanager
def _opened(given: Path) -> Iterator[Path]:
    if given.is_dir():
        yield given
        return
    with TemporaryDirectory() as unpacked:
        try:
            if zipfile.is_zipfile(given):
                shutil.unpack_archive(given, unpacked, "zip")
            else:
                with tarfile.open(given) as tar:
                    tar.extractall(unpacked, filter="data")
        except (*_BAD_ARCHIVE, RuntimeError) as error:  # RuntimeError: a zip with a password
            cause = str(error).splitlines()[0].rstrip(":")
            raise InputError(
                f"{given} is not a result folder or a whole zip or tar archive ({cause})."
            ) from None
        try:
            yield Path(unpacked)
        except InputError as error:
            raise InputError(str(error).replace(unpacked, str(given))) from None
