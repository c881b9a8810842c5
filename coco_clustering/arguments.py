"""Checks of what users pass in: numbers, lists of names, and ranges such as `2-5,8`."""

import math
import operator
import re
from collections.abc import Iterable
from itertools import chain, islice
from numbers import Real

from coco_clustering.errors import InputError

Names = str | Iterable[str]
Numbers = str | int | Iterable[int]

MOST_NUMBERS = 100_000
_ITEM = re.compile(r"([0-9]{0,18})\s*(-?)\s*([0-9]{0,18})")


def parse_ranges(text: str, what: str, last: int | None = None) -> list[range]:
    """The ranges in `n,a-b,-b,a-`. An open end means 1 or `last`."""
    ranges = []
    for item in text.strip().removesuffix(",").split(","):
        match = _ITEM.fullmatch(item.strip())
        start, dash, end = match.groups() if match else ("", "", "")
        if not (start or dash) or (end and not dash) or (dash and not end and last is None):
            raise InputError(f"Cannot read {item.strip()!r} in {what}. Write it like 2-5,8.")
        low = int(start or 1)
        high = low if not dash else int(end) if end else max(low, last or 0)
        if not 1 <= low <= high:
            raise InputError(f"{item.strip()!r} in {what} must start at 1 or more and ascend.")
        ranges.append(range(low, high + 1))
    return ranges


def numbers(given: Numbers, what: str, last: int | None = None) -> list[int]:
    """Whole numbers from a range string, a number or a collection; order and repeats are kept."""
    if isinstance(given, str):
        given = chain.from_iterable(parse_ranges(given, what, last))
    # Taking only so many keeps range(10**11) from filling the memory.
    listed = list(islice(given, MOST_NUMBERS + 1)) if isinstance(given, Iterable) else [given]
    if len(listed) > MOST_NUMBERS:
        raise InputError(f"There are more than {MOST_NUMBERS:,} numbers in {what}, the limit.")
    return [whole_number(number, what) for number in listed]


def whole_number(value: object, what: str, least: int = 1) -> int:
    """`value` as an int; 1e5 counts as whole."""
    try:
        is_whole_float = isinstance(value, float) and value.is_integer()
        number = int(value) if is_whole_float else operator.index(value)  # type: ignore[call-overload,arg-type]
    except TypeError:
        number = least - 1
    if number < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {value!r}.")
    return int(number)


def positive(value: object, what: str) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{what} must be a positive number, not {value!r}.")
    return float(value)


def evaluations(multiplier: float, dimension: int) -> float:
    """The budget that a multiplier means in this dimension."""
    # Rounded, because 0.29 * 100 is a little under 29.
    return round(multiplier * dimension, 6)


def names(given: Names, known: Iterable[str] = ()) -> list[str]:
    """Distinct names from a collection or a string with commas.

    A name in `known` may itself hold commas, as `cma[popsize=8,sigma=0.1]` does.
    """
    if not isinstance(given, Iterable):
        given = [given]
    if not isinstance(given, str):
        return list(dict.fromkeys(str(item).strip() for item in given))
    # A known name is tried first, so that a comma inside it does not split it.
    longest_first = sorted(known, key=len, reverse=True)
    one_name = "|".join([*map(re.escape, longest_first), "[^,]*"])
    return names(re.findall(rf"\s*({one_name})\s*,", f"{given},"))
