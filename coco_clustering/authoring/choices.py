"""What a user may say about one table, and how to read it from `glass.data[k=6,columns=2-10]`."""

import os
import re
from dataclasses import dataclass, fields
from numbers import Integral
from pathlib import Path
from typing import Any

from coco_clustering.arguments import Names, Numbers
from coco_clustering.errors import InputError, unknown

Columns = Names | Numbers | None
Settings = dict[str, str | bool]  # such as {"columns": "2-5"}

_BRACKETS = re.compile(r"(.+?)\[(\s*[\w-]+\s*=.*)\]\s*", re.DOTALL)
_BEFORE_A_KEY = re.compile(r",(?=\s*[\w-]+\s*=)")  # other commas belong to a value, as in k=2,4
_YES_OR_NO = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class Choices:
    """How to read a table. None leaves the matter to the file."""

    columns: Columns = None
    decimal: str | None = None
    header: bool | None = None
    sheet: str | None = None
    drop_incomplete: bool = False
    classes: Any = None  # a column's name or number from 1; or a file or an array of labels

    @property
    def class_column(self) -> str | int | None:
        if isinstance(self.classes, str):
            return self.classes
        is_number = isinstance(self.classes, Integral) and not isinstance(self.classes, bool)
        return int(self.classes) if is_number else None


_KEYS = ("k", "name", *(field.name for field in fields(Choices)))


def split_settings(given: str | os.PathLike[str]) -> tuple[Path, dict[str, Any]]:
    """A file without its brackets, and the settings that they hold.

    A file that exists under the whole name keeps its brackets.
    """
    text = os.fspath(given)
    match = _BRACKETS.fullmatch(text)
    if match is None or os.path.exists(text):
        return Path(text), {}
    settings: dict[str, Any] = {}
    for setting in _BEFORE_A_KEY.split(match[2]):
        key, _, value = setting.partition("=")
        key = key.strip().replace("-", "_")
        if key not in _KEYS:
            raise unknown(f"setting of {match[1]},", key, _KEYS)
        if key in settings:
            raise InputError(f"{key} is given twice in {text!r}.")
        settings[key] = _value(key, value.strip(), text)
    return Path(match[1]), settings


def with_brackets(given: str, settings: Settings) -> str:
    """A file as it was typed, with these settings added in its brackets."""
    texts = []
    for key, value in settings.items():
        texts.append(f"{key}={value if isinstance(value, str) else str(value).lower()}")
    has_brackets = bool(split_settings(given)[1])
    start = given.rstrip().removesuffix("]") + "," if has_brackets else given + "["
    return f"{start}{','.join(texts)}]"


def _value(key: str, value: str, text: str) -> str | bool:
    if value[:1] + value[-1:] in ("[]", "''", '""'):  # a list, or text in quotation marks
        value = value[1:-1]
    if not value:
        raise InputError(f"{key} has no value in {text!r}. Write it like data.csv[k=2-5,8].")
    if key not in ("header", "drop_incomplete"):
        return value
    if value.lower() not in _YES_OR_NO:
        raise InputError(f"{key} must be true or false in {text!r}.")
    return _YES_OR_NO[value.lower()]
