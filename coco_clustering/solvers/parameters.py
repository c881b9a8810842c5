"""A solver's parameters: reading `name[key=value]`, sweeping lists, and checking them."""

import math
import re
from collections.abc import Collection, Mapping
from itertools import product

import numpy as np

from coco_clustering.errors import InputError, unknown
from coco_clustering.logs import parameter_text

Parameters = dict[str, object]

MOST_COMBINATIONS = 1000
_EXAMPLE = "Write them like cma[popsize=8,sigma=[0.1,0.3],start=middle]."


def split(text: str) -> tuple[str, Parameters]:
    """A solver without its brackets, and what they hold. A command keeps its brackets."""
    match = re.fullmatch(r"((?:.*?\.py:(?=[\w.]+\s*\[))?[^[]*)\[(.*)\]\s*", text, re.DOTALL)
    if match is None or text.startswith("exec:"):
        return text, {}
    try:
        pairs = parameter_text.read(match[2])
    except ValueError:
        raise InputError(f"Cannot read the parameters in {text!r}. {_EXAMPLE}") from None
    if len(dict(pairs)) < len(pairs):
        raise InputError(f"A parameter is given twice in {text!r}. A list makes a sweep.")
    return match[1].strip(), dict(pairs)


def combinations(given: Mapping[str, object]) -> list[Parameters]:
    """One for each way to take a value from each list, with the keys in alphabetical order."""
    choices = {}
    for key in sorted(given, key=str):
        value = _plain(given[key], key)
        choices[key] = value if isinstance(value, list) else [value]
        if len({repr(each) for each in choices[key]}) != len(choices[key]) or not choices[key]:
            raise InputError(f"The sweep of {key} needs at least one value, and none twice.")
    if math.prod(map(len, choices.values())) > MOST_COMBINATIONS:
        raise InputError(f"The sweep has more than {MOST_COMBINATIONS:,} combinations, the limit.")
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def swept(given: Mapping[str, object]) -> list[str]:
    return [key for key, value in given.items() if isinstance(_plain(value, key), list)]


def _plain(value: object, key: str) -> object:
    """A value whose `repr` says all about it, so that it can be recorded and compared."""
    if isinstance(value, np.generic | np.ndarray):
        return _plain(value.tolist(), key)
    if isinstance(value, range) and value[MOST_COMBINATIONS:]:
        raise InputError(f"The sweep has more than {MOST_COMBINATIONS:,} combinations, the limit.")
    if isinstance(value, list | tuple | range):
        items = [_plain(item, key) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
    if isinstance(value, dict):
        return {_plain(name, key): _plain(item, key) for name, item in value.items()}
    if value is None or isinstance(value, int | float | str):
        return value
    raise InputError(
        f"The parameter {key} is {value!r}. Give numbers, text, True, False, None, or tuples and "
        "dicts of them; bind anything else with functools.partial."
    )


def require_known(solver: str, given: Parameters, known: Collection[str]) -> None:
    for key in given:
        if not known:
            raise InputError(f"{solver} takes no parameters, and was given {key}.")
        if key not in known:
            raise unknown(f"parameter of {solver},", key, known)


def require_kinds(solver: str, given: Parameters, defaults: Mapping[str, object]) -> None:
    """Refuse text for a switch or a number. As a switch, any text would count as True."""
    for key, value in given.items():
        default = defaults.get(key)
        if isinstance(default, bool) and isinstance(value, str):
            raise InputError(f"{key} of {solver} takes True or False, not the text {value!r}.")
        if isinstance(default, int | float) and isinstance(value, str):
            raise InputError(f"{key} of {solver} takes a number, not the text {value!r}.")
