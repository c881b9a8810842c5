"""What a new suite says about its own making, so that the reader of a report can make it again."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from coco_clustering import defaults
from coco_clustering.authoring.choices import Settings, with_brackets
from coco_clustering.authoring.point_tables import PointTable
from coco_clustering.authoring.questions import as_options
from coco_clustering.authoring.sources import Source
from coco_clustering.wording import joined, ranges

_MOST_COLUMNS, _MOST_ROWS = 20, 12  # that are named
_USUAL = {"objective": "squares", "box": "overall", "scale": "none", "rotated": False}
_USUAL["time_limit"] = f"{defaults.TIME_LIMIT:g}"
_SCALES = {
    "none": "The columns are not scaled.",
    "minmax": "Each column is scaled to [0, 1].",
    "standard": "Each column is standardised to mean 0 and standard deviation 1, where the "
    "variance is divided by the number of points.",
}


def source_text(source: Source, table: PointTable, scale: str) -> str:
    """`table` is as it was read, before any scaling."""
    origin = "an array"
    if isinstance(source.data, Path):
        origin = f"the file {source.data.name}"
        if sheet := source.settings["sheet"]:
            origin = f"the sheet {sheet} of {origin}"
    sentences = [
        f"The coordinates are taken from {origin}: {joined(table.columns, _MOST_COLUMNS)}."
    ]
    if dropped := table.dropped_rows:
        which = joined([str(row) for row in dropped], _MOST_ROWS)
        rows = "row" if len(dropped) == 1 else "rows"
        sentences.append(
            f"Of its {len(dropped) + len(table.points):,} rows of data, those with a missing value "
            f"are left out: {rows} {which}, counted from 1 and with any header."
        )
    sentences.append(_SCALES[scale])
    if table.classes is not None:
        origin = f" in {table.class_origin}" if table.class_origin else ""
        count = len(set(table.classes))
        sentences.append(f"The points have {count} known classes{origin}, which no solver sees.")
    return " ".join(sentences)


def command(name: str, sources: Sequence[Source], columns: Sequence[str], options: Settings) -> str:
    """The `new-suite` that makes it again, beside its files. Empty if it was made from an array.

    `columns` has the --columns of each source.
    """
    files = []
    for source, chosen in zip(sources, columns, strict=True):
        classes = source.settings.get("classes")
        if not isinstance(source.data, Path) or not isinstance(classes, str | int | Path | None):
            return ""
        files.append(with_brackets(source.data.name, _settings(source, chosen)))
    options = {key: value for key, value in options.items() if value != _USUAL[key]}
    return shlex.join(
        ["coco-clustering", "new-suite", *files, "--name", name, *as_options(options)]
    )


def _settings(source: Source, columns: str) -> Settings:
    settings: Settings = {"k": ranges(source.settings["k"]), "columns": columns}
    if source.name != source.data.stem:
        settings["name"] = source.name
    for key in ("classes", "sheet", "decimal", "header", "drop_incomplete"):
        value = source.settings.get(key)
        if key == "classes" and isinstance(value, str | Path) and os.path.isfile(value):
            value = Path(value).name
        if value is not None and (key, value) != ("drop_incomplete", False):
            settings[key] = value if isinstance(value, bool) else str(value)
    return settings
