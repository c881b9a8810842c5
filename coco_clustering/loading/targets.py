"""Targets: values of the relative gap."""

from collections.abc import Iterable
from itertools import islice

from coco_clustering.arguments import MOST_NUMBERS
from coco_clustering.errors import InputError
from coco_clustering.problems.specs import FINAL_TARGET

Targets = tuple[float, ...]  # from the easiest to the hardest
GivenTargets = str | float | Iterable[float]

STANDARD = tuple(float(f"{10 ** (j / 5):.15g}") for j in range(10, -41, -1))
MOST_TARGETS = 200


def checked(given: GivenTargets) -> Targets:
    items: Iterable[str | float] = given.split(",") if isinstance(given, str) else []
    if not isinstance(given, str):
        items = given if isinstance(given, Iterable) else [given]
    try:
        targets = {float(item) for item in islice(items, MOST_NUMBERS)}
    except (TypeError, ValueError):
        raise InputError(f"Cannot read the targets {given!r}. Write them like 0.1,0.01.") from None
    # The logs of a trial end at the final target, so they say nothing about a harder one.
    if not 0 < len(targets) <= MOST_TARGETS or not all(FINAL_TARGET <= t <= 1e15 for t in targets):
        raise InputError(
            f"Give 1 to {MOST_TARGETS} targets, each a relative gap from 1e-8 to 1e15, "
            f"not {given!r}."
        )
    return tuple(sorted(targets, reverse=True))


def for_tables(targets: Targets) -> Targets:
    return (10.0, 1.0, 0.1, 0.01, 1e-3, 1e-5, 1e-8) if targets == STANDARD else _spread(targets, 7)


def for_scaling(targets: Targets) -> Targets:
    return (1.0, 0.01, 1e-8) if targets == STANDARD else _spread(targets, 3)


def _spread(targets: Targets, most: int) -> Targets:
    positions = {round(i * (len(targets) - 1) / (most - 1)) for i in range(most)}
    return tuple(targets[i] for i in sorted(positions))
