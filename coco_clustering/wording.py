"""Numbers and lists as readers see them."""

import math
import re
from collections.abc import Iterable, Sequence

_COUNTS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_POSITIONS = (
    "",
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "sixth",
    "seventh",
    "eighth",
    "ninth",
    "tenth",
)


def number(value: float, digits: int = 3) -> str:
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "∞"
    if 10**digits <= float(f"{abs(value):.{digits}g}") < 1e5:
        return f"{value:.0f}"
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{value:.{digits}g}")


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {number(p, 2)}"


def per_dimension(multiplier: float) -> str:
    return f"{multiplier:,.{max(6, len(f'{multiplier:.0f}'))}g}·n"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def ranges(numbers: Iterable[int]) -> str:
    """Such as "1-5,9", as the command line takes it."""
    spans: list[list[int]] = []
    for each in sorted(set(numbers)):
        if spans and spans[-1][1] == each - 1:
            spans[-1][1] = each
        else:
            spans.append([each, each])
    return ",".join(str(low) if low == high else f"{low}-{high}" for low, high in spans)


def joined(items: Sequence[str], most: int = 5) -> str:
    """Such as "a, b and c", or "a, b and 7 others"."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def in_words(count: int) -> str:
    """Such as "nine", or "12"."""
    return _COUNTS[count] if count < len(_COUNTS) else f"{count:,}"


def ordinal(position: int) -> str:
    """Such as "third", or "22nd"."""
    if position < len(_POSITIONS):
        return _POSITIONS[position]
    is_teen = position % 100 in (11, 12, 13)
    ending = "th" if is_teen else {1: "st", 2: "nd", 3: "rd"}.get(position % 10, "th")
    return f"{position}{ending}"
