"""The copies of a solver's files that `--keep-source` puts into a result folder."""

from pathlib import Path

from coco_clustering.files import replace_file
from coco_clustering.logs.experiment import SOURCE
from coco_clustering.solvers.protocol import KeptSource
from coco_clustering.solvers.user_modules import Files


def keep(folder: Path, source: KeptSource, spares_copies: bool) -> None:
    """With `spares_copies`, a file that is there already stays as it is."""
    for name, content in source.files.items():
        if not (spares_copies and (folder / name).exists()):
            replace_file(folder / name, content)
            if name == source.program:
                (folder / name).chmod(0o755)


def of_loaded(files: Files) -> KeptSource:
    """Of files that trials have loaded. A cluster's worker may have one that this machine lacks."""
    here = {name: file.path for name, file in files.items() if file.path.is_file()}
    return KeptSource({f"{SOURCE}/{name}": path.read_bytes() for name, path in here.items()}, None)
