"""cocoex's option strings and dicts."""

import os
import re
from collections.abc import Collection, Iterable, Mapping

from coco_clustering.errors import InputError, unknown, warn

Options = str | bytes | Mapping[str, object] | None

_QUOTED_OR_KEY = re.compile(r'"[^"]*"|(?:^|(?<=[\s,]))([A-Za-z_]\w*)\s*:')


def as_text(options: Options) -> str:
    """The options as one string, for showing them."""
    if isinstance(options, Mapping):
        return " ".join(f"{key}: {_value_text(value)}" for key, value in options.items())
    if isinstance(options, str | bytes | None):
        return os.fsdecode(options or "")
    raise InputError(f"Options are a string such as 'key: value' or a dict, not {options!r}.")


def parse(options: Options, known: Collection[str]) -> dict[str, str]:
    """The value of each known key. As in cocoex, any other key gets a warning."""
    pairs: Iterable[tuple[str, str]]
    if isinstance(options, Mapping):
        pairs = [(str(key), _value_text(value)) for key, value in options.items()]
    else:
        pairs = _split(as_text(options), known)
    values: dict[str, str] = {}
    for key, value in pairs:
        if key not in known:
            warn(f"{unknown('option', key, known)} It is ignored.")
        elif key in values:
            warn(f"The option {key} is given twice; the first counts.")
        else:
            values[key] = value
    return values


def _split(text: str, known: Collection[str]) -> list[tuple[str, str]]:
    keys: list[re.Match[str]] = []
    for match in _QUOTED_OR_KEY.finditer(text):
        # In "algorithm_name: scipy:Powell", the word straight after a key is its value.
        follows_key = bool(keys) and not text[keys[-1].end() : match.start()].strip()
        # In "algorithm_info: my ES, c: 0.5", a single letter is part of the value.
        looks_like_a_key = len(match[1] or "") > 1 and not follows_key
        if match[1] in known or looks_like_a_key:
            keys.append(match)
    starts = [*(match.start() for match in keys), len(text)]
    if stray := text[: starts[0]].strip():
        raise InputError(f"Cannot read the options at {stray!r}. Write them as 'key: value'.")
    pairs = []
    for match, end in zip(keys, starts[1:], strict=True):
        value = text[match.end() : end].strip().removesuffix(",").rstrip()
        quoted = re.fullmatch(r'"([^"]*)"', value)
        pairs.append((match[1], quoted[1] if quoted else value))
    return pairs


def _value_text(value: object) -> str:
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    return ",".join(map(str, value)) if isinstance(value, Iterable) else str(value)
