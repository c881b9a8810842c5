"""What is no longer as a result folder recorded it: the solver's code, and the libraries."""

from contextlib import suppress
from importlib import metadata

from coco_clustering.experiments.settings import Experiment
from coco_clustering.logs.checksums import SOLVER, UNKNOWN, Checksums
from coco_clustering.logs.experiment import ExperimentRecord
from coco_clustering.logs.layout import Manifest
from coco_clustering.solvers.user_modules import Files, look_up


def in_code(
    experiment: Experiment,
    now: ExperimentRecord,
    before: ExperimentRecord,
    loaded: Files | None = None,
) -> list[str]:
    """A clause on each checksum that is not known to be as recorded.

    `loaded` are the files that replays have loaded so far.
    """
    if before.is_built_in:
        return []
    if before.checksums is None:
        return ["the code may have changed (an early release recorded no checksums)"]
    present, clauses = checksums_now(experiment, now, before, loaded or {}), []
    for name, recorded in before.checksums.items():
        called = "the callable or command" if name == SOLVER else name
        if name not in present:
            clauses.append(f"{called} has been moved or removed")
        elif UNKNOWN in (recorded, present[name]):
            clauses.append(f"{called} may have changed")
        elif recorded != present[name]:
            clauses.append(f"{called} has changed")
    return clauses


def checksums_now(
    experiment: Experiment, now: ExperimentRecord, before: ExperimentRecord, loaded: Files
) -> Checksums:
    """A recorded file that only trials load is looked up by its name."""
    checksums = (now.checksums or {}) | {name: file.checksum for name, file in loaded.items()}
    for name in (before.checksums or {}).keys() - checksums.keys():
        if file := look_up(name, experiment.recipe.solver.folder):
            checksums[name] = file.checksum
    return checksums


def in_libraries(manifest: Manifest) -> list[str]:
    """A clause on each library that made a folder's trials, and now has another version."""
    clauses = []
    for name, recorded in manifest.libraries.items():
        with suppress(metadata.PackageNotFoundError):  # as for Python itself
            if metadata.version(name) not in manifest.versions_of(name):
                clauses.append(f"{name} has changed from {recorded} to {metadata.version(name)}")
    return clauses
