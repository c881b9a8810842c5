"""Packing finished experiments into the files that ship in `data/`."""

import io
import json
import lzma
import tarfile
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from coco_clustering.coco import layout
from coco_clustering.files import replace_file
from coco_clustering.problems.suite_files import load_suite
from coco_clustering.reporting import baselines
from coco_clustering.reporting.final_tables import trial_rows
from coco_clustering.reporting.offline import call_with_cocopp
from coco_clustering.reporting.report import prepare
from coco_clustering.reporting.tables import as_csv

# k-means restarts thousands of times in a trial; no report reads those rows.
_LEFT_OUT = (".rdat", ".mdat")


def pack_baselines(folders: Sequence[Path], data: Path) -> None:
    for folder in folders:
        replace_file(data / "baselines" / f"{folder.name}.tar.xz", _archive(folder))
    best = call_with_cocopp("virtual_best.build", prepare(folders))
    packed = lzma.compress(json.dumps(best).encode())
    replace_file(data / "baselines" / baselines.VIRTUAL_BEST_FILE, packed)


def pack_paper_trials(folders: Sequence[Path], data: Path) -> None:
    replace_file(data / "paper-trials.csv", as_csv(trial_rows(prepare(folders))))


def _archive(folder: Path) -> bytes:
    """The same bytes for the same results: no dates, owners or order of the file system."""
    with TemporaryDirectory() as fresh:
        layout.describe(Path(fresh), layout.Manifest.read(folder), load_suite())
        files = {
            path.relative_to(root).as_posix(): path.read_bytes()
            for root in (folder, Path(fresh))
            for path in root.rglob("[!.]*.*")
            if path.suffix not in _LEFT_OUT
        }
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name in sorted(files):
            member = tarfile.TarInfo(f"{folder.name}/{name}")
            member.size = len(files[name])
            tar.addfile(member, io.BytesIO(files[name]))
    return lzma.compress(buffer.getvalue(), preset=6 | lzma.PRESET_EXTREME)
