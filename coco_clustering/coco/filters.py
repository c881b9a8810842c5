"""Which instances and problems a suite's two option strings select."""

from collections.abc import Sequence

from cocoex.exceptions import NoSuchSuiteException

from coco_clustering.arguments import numbers, parse_ranges
from coco_clustering.coco.options import Options, parse
from coco_clustering.errors import InputError, warn
from coco_clustering.problems.selection import listed, select
from coco_clustering.problems.specs import ProblemSpec

DEFAULT_INSTANCES = "1-15"
_BBOB_DIMENSIONS = {2, 3, 5, 10, 20, 40}
_COCOS = ("function_indices", "dimensions", "dimension_indices", "instance_indices")
_FILTERS = (*_COCOS, "datasets", "k")


class NoSuchSuite(InputError, NoSuchSuiteException):  # type: ignore[misc]
    """cocoex's exception for an unknown or empty suite, with a message of ours."""

    def __init__(self, message: str, suite: str = "") -> None:
        self.args, self.suite = (message,), suite

    __str__ = Exception.__str__
    __repr__ = Exception.__repr__


def instances(suite_instance: Options) -> list[int]:
    """The instance numbers, in order and with repeats. Every `year` means 1…15."""
    given = parse(suite_instance, ("instances", "year"))
    _keep_first(given, "instances", "year")
    if not given.get("year", "0").isdecimal():
        raise InputError(f"year must be a number, not {given['year']!r}.")
    return numbers(_readable(given.get("instances", DEFAULT_INSTANCES), "instances"), "instances")


def filtered(
    problems: Sequence[ProblemSpec], instance_count: int, suite_options: Options
) -> tuple[list[int], list[int]]:
    """The positions of the selected problems and of the selected instances, from 0."""
    given = parse(suite_options, _FILTERS)
    _keep_first(given, "dimensions", "dimension_indices")
    functions = sorted({problem.dataset.function for problem in problems})
    offered = sorted({problem.dimension for problem in problems})
    oddities: list[str] = []  # signs of a filter that was written for another suite
    positions = _positions(given, "function_indices", len(functions), oddities)
    candidates = [
        i for i, p in enumerate(problems) if functions.index(p.dataset.function) in positions
    ]
    if "dimensions" in given:
        if "-" in given["dimensions"]:
            raise NoSuchSuite("dimensions takes a list such as 8,12; ranges are for the indices.")
        wanted = set(numbers(_readable(given["dimensions"], "dimensions"), "dimensions"))
    else:
        positions = _positions(given, "dimension_indices", len(offered), oddities)
        wanted = {offered[i] for i in positions}
    chosen = [i for i in candidates if problems[i].dimension in wanted]
    if not chosen:
        available = sorted({problems[i].dimension for i in candidates})
        raise NoSuchSuite(f"No problem has dimensions {sorted(wanted)}. Choose from {available}.")
    has_gaps = len(chosen) < len(wanted) * len({problems[i].dataset.function for i in candidates})
    chosen = _by_name(problems, chosen, given)
    if absent := sorted(wanted - set(offered)):
        oddities.append(f"This suite has no dimensions {absent}")
    elif has_gaps and len(wanted) < len(offered) and _looks_like_bbobs(given, wanted, offered):
        oddities.append("The filter of dimensions looks like one for bbob")
    if oddities:
        share, selected = "all", ""
        if len(chosen) < len(problems):
            share = f"only {len(chosen)} of the"
            selected = f": {listed(problems[i] for i in chosen)}"
        warn(
            f"{'. '.join(oddities)}, and {share} {len(problems)} problems are selected{selected}. "
            "Without the filters of functions and dimensions, all are."
        )
    cuts: list[str] = []
    instances = _positions(given, "instance_indices", instance_count, cuts)
    for cut in cuts:
        warn(f"{cut}.")
    return chosen, instances


def _by_name(
    problems: Sequence[ProblemSpec], chosen: list[int], given: dict[str, str]
) -> list[int]:
    """Those of the positions that COCO's filters have chosen, and `datasets` and `k` select too."""
    named = select(problems, given.get("datasets"), given.get("k"))
    both = [position for position in chosen if problems[position] in named]
    if not both:
        raise NoSuchSuite(
            f"No problem passes all the options. datasets and k select {listed(named)}; the "
            f"other options select {listed(problems[position] for position in chosen)}."
        )
    return both


def _looks_like_bbobs(given: dict[str, str], wanted: set[int], offered: list[int]) -> bool:
    """bbob's dimensions and no other, or the positions of its first five or all six."""
    if "datasets" in given or "k" in given:  # which bbob does not have
        return False
    if "dimensions" in given:
        return wanted <= _BBOB_DIMENSIONS
    return sorted(wanted) in (offered[:5], offered[:6])


def _keep_first(given: dict[str, str], *rivals: str) -> None:
    present = [key for key in given if key in rivals]
    if len(present) > 1:
        warn(f"The options {present[0]} and {present[1]} exclude each other; the first counts.")
        del given[present[1]]


def _positions(given: dict[str, str], key: str, count: int, cuts: list[str]) -> list[int]:
    """From 0. What lies out of range is left out, and a line on it is added to `cuts`."""
    positions: set[int] = set()
    for part in parse_ranges(_readable(given.get(key, "-"), key, count), key, count):
        written = f"{part.start}-{part.stop - 1}" if len(part) > 1 else str(part.start)
        if part.start > count:
            cuts.append(f"{key}: {written} is left out, as there are only {count}")
        elif part.stop > count + 1:
            cuts.append(f"{key}: {written} is cut to {part.start}-{count}")
        positions.update(range(part.start - 1, min(part.stop - 1, count)))
    if not positions:  # where cocoex would select everything
        raise InputError(f"{key}: {given[key]} is out of range. Choose from 1-{count}.")
    return sorted(positions)


def _readable(text: str, key: str, last: int | None = None) -> str:
    """As in cocoex, a list ends with a warning at an item that cannot be read.

    If that is its first item, the error is raised: cocoex would go on without the filter.
    """
    items = text.strip().removesuffix(",").split(",")
    for position, item in enumerate(items):
        try:
            parse_ranges(item, key, last)
        except InputError as error:
            if position == 0:
                raise
            warn(f"{error} It is left out, with all that follows it.")
            return ",".join(items[:position])
    return text
