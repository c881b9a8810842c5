"""Choosing problems of a suite: lists of names, and ranges such as `2-5,8`."""

import operator
import re
from collections.abc import Iterable

from coco_clustering.errors import InputError, unknown
from coco_clustering.problems.specs import ProblemSpec, SuiteSpec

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
        ranges = parse_ranges(given, what, last)
        if sum(map(len, ranges)) > MOST_NUMBERS:
            raise InputError(f"{what} lists more than {MOST_NUMBERS:,} numbers, the limit.")
        return [number for part in ranges for number in part]
    return [whole(n, what) for n in (given if isinstance(given, Iterable) else [given])]


def whole(value: object, what: str, least: int = 1) -> int:
    """`value` as an int; 1e5 counts as whole."""
    try:
        is_whole_float = isinstance(value, float) and value.is_integer()
        number = int(value) if is_whole_float else operator.index(value)  # type: ignore[call-overload,arg-type]
    except TypeError:
        number = least - 1
    if number < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {value!r}.")
    return int(number)


def names(given: Names) -> list[str]:
    """Distinct names from a comma-separated string or a collection."""
    items = given.split(",") if isinstance(given, str) else given
    return list(dict.fromkeys(str(item).strip() for item in items))


def select(suite: SuiteSpec, datasets: Names | None, k: Numbers | None) -> list[ProblemSpec]:
    """The problems with these datasets and values of k; None means all."""
    problems = list(suite.problems)
    if datasets is not None:
        known, wanted = [dataset.name for dataset in suite.datasets], names(datasets)
        for name in wanted:
            if name not in known:
                raise unknown("dataset", name, known)
        problems = [problem for problem in problems if problem.dataset.name in wanted]
    if k is not None and problems:
        offered = sorted({problem.k for problem in problems})
        chosen = numbers(k, "k", offered[-1])
        for number in chosen:
            if number not in offered:
                raise unknown("k", number, map(str, offered), guess=False)
        problems = [problem for problem in problems if problem.k in chosen]
    if not problems:
        raise InputError("No problem is selected. Name at least one dataset and one k.")
    return problems
