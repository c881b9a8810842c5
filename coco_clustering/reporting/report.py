"""The one way from result folders to a report."""

import os
from collections.abc import Iterable
from pathlib import Path

from coco_clustering.errors import InputError, warn
from coco_clustering.files import StrPath
from coco_clustering.problems.selection import Names
from coco_clustering.reporting.baselines import chosen
from coco_clustering.reporting.comparison import (
    Comparison,
    checked_cut,
    checked_targets,
    compare,
)
from coco_clustering.reporting.entrants import collect
from coco_clustering.reporting.offline import call_with_cocopp
from coco_clustering.reporting.publish import publish, require_free


def report(
    folders: StrPath | Iterable[StrPath],
    *,
    output: StrPath = "ppdata",
    baselines: Names | None = None,
    targets: str | Iterable[float] | None = None,
    budget_multiplier: float | None = None,
    pdf: bool = False,
) -> Path:
    """Compare the solvers in result folders or archives. Returns the path of `index.html`.

    `targets` are relative gaps, and `budget_multiplier` cuts every trial at that many
    evaluations per dimension. What the page notes about its input is also given as warnings.
    """
    return write_report(prepare(folders, baselines, targets, budget_multiplier), Path(output), pdf)


def prepare(
    folders: StrPath | Iterable[StrPath],
    baselines: Names | None = None,
    targets: str | Iterable[float] | None = None,
    budget_multiplier: float | None = None,
) -> Comparison:
    given = [folders] if isinstance(folders, str | os.PathLike) else folders
    paths, shipped = [Path(path) for path in given], chosen(baselines)
    if not paths and not shipped:
        raise InputError("Name at least one result folder or baseline.")
    wanted, cut = checked_targets(targets), checked_cut(budget_multiplier)
    return compare(*collect(paths, shipped), wanted, cut)


def write_report(
    comparison: Comparison, output: Path, pdf: bool = False, with_paper: bool = False
) -> Path:
    require_free(output)
    for note in comparison.notes:
        warn(note if len(note) < 400 else f"{note[:350]}… (the page has the rest)")
    publish(output, call_with_cocopp("site.build", comparison, pdf, with_paper))
    return output / "index.html"
