"""The tables that `new_suite` is given, each with its name and its settings."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from coco_clustering import defaults
from coco_clustering.authoring.choices import Choices, split_settings
from coco_clustering.authoring.point_tables import PointTable, from_array, read_table
from coco_clustering.authoring.questions import Question
from coco_clustering.errors import InputError, unknown


@dataclass(frozen=True)
class Source:
    """A table that is to become a dataset."""

    name: str
    data: Any  # a file's path, or an array
    settings: dict[str, Any]  # k, and the fields of `Choices`
    typed: str | None = None  # a file as it was given, with its brackets


def named_sources(data: Any, suite_name: str) -> list[Source]:
    """Each table, with its name and the settings in its brackets."""
    if _is_file(data):
        sources = [_source(None, data)]
    elif isinstance(data, Mapping):
        sources = [_source(str(name), table) for name, table in data.items()]
    elif isinstance(data, Sequence) and all(map(_is_file, data)):
        sources = [_source(None, file) for file in data]
    elif isinstance(data, Sequence) and all(getattr(item, "ndim", 0) == 2 for item in data):
        sources = [_source(f"{suite_name}-{i}", item) for i, item in enumerate(data, start=1)]
    else:
        sources = [_source(suite_name, data)]
    if not sources:
        raise InputError("Give at least one table of points.")
    if len({source.name for source in sources}) < len(sources):
        raise InputError(
            "Two files have the same name, which names a dataset. Rename one, or give it a name "
            "in brackets, as in data.csv[name=other]."
        )
    return sources


def _is_file(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def _source(name: str | None, data: Any) -> Source:
    if not _is_file(data):
        return Source(str(name), data, {})
    file, settings = split_settings(data)
    usual_name = _stem(file) if name is None else name
    return Source(settings.pop("name", usual_name), file, settings, os.fspath(data))


def with_settings(
    sources: list[Source], shared: dict[str, Any], by_dataset: dict[str, Any]
) -> list[Source]:
    """A file's own settings come first, then those for its dataset, then those for all.

    Each value of `by_dataset` is a dict by dataset, or else holds for all datasets.
    """
    names = [source.name for source in sources]
    settings = {name: {**shared, "k": defaults.K} for name in names}
    classes = by_dataset["classes"]
    is_array = classes is not None and Choices(classes=classes).class_column is None
    if is_array and not isinstance(classes, Mapping) and len(sources) > 1:
        raise InputError(f"Give several tables' classes by name, as in {{{names[0]!r}: labels}}.")
    for key, given in by_dataset.items():
        values = given if isinstance(given, Mapping) else dict.fromkeys(names, given)
        for name, value in values.items():
            if str(name) not in settings:
                raise unknown(f"dataset in {key},", name, names)
            settings[str(name)][key] = value
    return [replace(each, settings=settings[each.name] | each.settings) for each in sources]


def _stem(file: Path) -> str:
    is_compressed = file.suffix.lower() in (".gz", ".bz2", ".xz", ".zip")
    return Path(file.stem).stem if is_compressed else file.stem


def read_source(source: Source, is_alone: bool) -> PointTable:
    settings = {key: value for key, value in source.settings.items() if key != "k"}
    try:
        if isinstance(source.data, Path):
            return read_table(source.data, **settings)
        return from_array(source.data, source.name, **settings)
    except Question as question:
        if not is_alone:
            question.file, question.dataset = source.typed, source.name
        raise
