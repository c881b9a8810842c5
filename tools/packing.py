"""Packing finished experiments into the files that ship in `data/`."""

import io
import json
import lzma
import math
import tarfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from coco_clustering.analysis.runtimes import RuntimeTable
from coco_clustering.analysis.trials import trials_frame
from coco_clustering.files import replace_file
from coco_clustering.loading.baselines import VIRTUAL_BEST_FILE, Level
from coco_clustering.loading.load import load
from coco_clustering.logs import layout
from coco_clustering.logs.reading import ResultFolder
from coco_clustering.problems.specs import SuiteSpec
from coco_clustering.reporting.tables import as_csv

# k-means restarts thousands of times in a trial, and no report reads those rows. CPU times would
# be those of another machine.
_LEFT_OUT = (".rdat", ".mdat", layout.TIMING)
# Digits have no alignment, and the ones before them say little.
_FOR_DIGITS = [{"id": lzma.FILTER_LZMA2, "preset": 6 | lzma.PRESET_EXTREME, "pb": 0, "lc": 4}]


def pack_baselines(suite: SuiteSpec, folders: Mapping[str, Path]) -> None:
    """These solvers' folders, and then the virtual best of all that take part in it."""
    shipping = suite.baselines
    assert shipping is not None and suite.path is not None
    for name, folder in folders.items():
        replace_file(shipping.archive(name), _archive(folder, suite))
    if names := shipping.virtual_best:
        best = load([], names, suite.path).relabel({name: name for name in names})
        packed = lzma.compress(json.dumps(_virtual_best(RuntimeTable(best))).encode())
        replace_file(shipping.folder / VIRTUAL_BEST_FILE, packed)


def _virtual_best(table: RuntimeTable) -> dict[str, dict[int, list[Level]]]:
    """For each problem and target, the solver of least ERT. `baselines.virtual_best` reads it."""
    built: dict[str, dict[int, list[Level]]] = {}
    for spec in table.comparison.problems:
        levels = built.setdefault(spec.dataset.name, {}).setdefault(spec.k, [])
        rivals = {name: runtimes[spec] for name, runtimes in table.by_solver.items()}
        for row in range(len(table.comparison.targets)):
            ert, name = min((float(found.ert[row]), name) for name, found in rivals.items())
            if math.isfinite(ert):
                runtimes = rivals[name].signed[row].astype(int).tolist()
                levels.append({"solver": name, "ert": ert, "runtimes": runtimes})
    return built


def pack_paper_trials(folders: Sequence[Path], data: Path) -> None:
    trials = trials_frame(RuntimeTable(load(folders))).drop(columns=["seed", "area", "best_x"])
    replace_file(data / "paper-trials.csv", as_csv(trials))


def _archive(folder: Path, suite: SuiteSpec) -> bytes:
    """The same bytes for the same results: no dates, owners or order of the file system."""
    results = ResultFolder(folder)
    assert not results.suite.difference(suite)
    with TemporaryDirectory() as fresh:  # the suite may have gained a proof since
        layout.describe(Path(fresh), results.manifest, suite)
        files = {
            path.relative_to(root).as_posix(): path.read_bytes()
            for root in (folder, Path(fresh))
            for path in root.rglob("[!.]*.*")
            if not path.name.endswith(_LEFT_OUT)
        }
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name in sorted(files):
            member = tarfile.TarInfo(f"{folder.name}/{name}")
            member.size = len(files[name])
            tar.addfile(member, io.BytesIO(files[name]))
    return lzma.compress(buffer.getvalue(), filters=_FOR_DIGITS)
