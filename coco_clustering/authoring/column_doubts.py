"""Asking about the columns that may name or class the points, and would pass for coordinates."""

import math

import numpy as np

from coco_clustering.authoring.column_facts import NEARLY_ALL, facts, variance_shares
from coco_clustering.authoring.columns import (
    described,
    names_an_identifier,
    names_classes,
    titles,
    written,
)
from coco_clustering.authoring.questions import Answer, Question
from coco_clustering.authoring.readings import Reading
from coco_clustering.problems.definition import Floats
from coco_clustering.wording import joined

_MOST_CLASSES = 50
_MOST_OFFERED = 10  # columns of classes in one question
_SAMPLE = 3000  # rows


def check(reading: Reading, points: Floats, has_classes: bool) -> None:
    """`points` are the complete rows of the `reading`."""
    if len(reading.used) < 2:
        return
    sample = points[np.random.default_rng(0).choice(len(points), min(len(points), _SAMPLE), False)]
    is_whole = (sample % 1 == 0).all(axis=0)
    names = [reading.names[c].strip() for c in reading.used]
    is_axis = [name.lower() in ("x", "y", "z") for name in names]
    # Such points may well lie on a grid, or spread along one axis.
    are_places = is_whole.all() and (len(names) == 2 or all(is_axis))

    identifiers, classes = {}, {}  # the reason for each doubt, by column
    for i in np.flatnonzero(is_whole):
        column, counts = reading.used[i], _value_counts(points[:, i], sample[:, i])
        are_distinct = len(counts) == len(sample)
        if len(counts) == 1:
            continue  # it adds nothing to f*
        if names_classes(names[i]):
            classes[column] = "is named like classes"
        elif names_an_identifier(names[i]):
            identifiers[column] = "is named like an identifier"
        elif not is_axis[i] and are_distinct and _numbers_the_rows(reading.points[:, i]):
            identifiers[column] = "numbers the rows"
        elif are_places:
            continue
        elif _are_few_and_frequent(counts):
            classes[column] = "has few values, as classes do"
        elif i == 0 and not is_axis[i] and variance_shares(sample)[0] >= NEARLY_ALL:
            identifiers[column] = "is first and has nearly all of the variance, as identifiers do"
    if has_classes:
        classes = {}
    if identifiers or classes:
        raise _question(reading, points, identifiers, classes)


def _value_counts(column: Floats, sample: Floats) -> list[int]:
    """How often each value occurs: in the whole column if they are few, as one may be rare."""
    are_few = len(np.unique(sample)) <= _MOST_CLASSES
    return list(np.unique(column if are_few else sample, return_counts=True)[1])


def _numbers_the_rows(column: Floats) -> bool:
    """Whether distinct whole numbers leave no gap, in whatever order they stand."""
    return len(column) > 3 and np.nanmax(column) - np.nanmin(column) == len(column) - 1


def _are_few_and_frequent(counts: list[int]) -> bool:
    """One of a handful of classes may be rare. Many values with rare ones are ages or counts."""
    values, rows = len(counts), sum(counts)
    are_few = values <= min(_MOST_CLASSES, math.ceil(math.sqrt(rows)), rows / 2)
    return are_few and (values <= 10 or min(counts) >= 5)


def _question(
    reading: Reading, points: Floats, identifiers: dict[int, str], classes: dict[int, str]
) -> Question:
    names, used = reading.names, reading.used

    def named(columns: list[int]) -> str:
        return joined([described(c, names) for c in columns])

    def without(columns: list[int]) -> str:
        return written([c for c in used if c not in columns], names)

    reasons = dict(sorted((identifiers | classes).items()))
    doubts = []
    for reason in dict.fromkeys(reasons.values()):
        first, *rest = (c for c in reasons if reasons[c] == reason)
        likewise = f", and the same goes for {named(rest)}" if rest else ""
        doubts.append(f"{described(first, names)} {reason}{likewise}")

    answers = []
    # Classes are likeliest in a column that is named so, and then in the last one.
    likeliest_first = sorted(classes, key=lambda c: (not names_classes(names[c]), -c))
    for c in likeliest_first[:_MOST_OFFERED]:
        meaning = f"To take {described(c, names)} as the known classes"
        if not identifiers:
            answers.append(Answer(meaning, {"classes": written([c], names)}))
        elif others := without([*identifiers, c]):
            meaning += f", and leave out {named([*identifiers])}"
            answers.append(Answer(meaning, {"columns": others, "classes": written([c], names)}))
    choices = [[*reasons], [*identifiers]] if identifiers and classes else [[*reasons]]
    for left_out in choices:
        if others := without(left_out):
            answers.append(Answer(f"To leave out {named(left_out)}", {"columns": others}))
    answers.append(Answer("To use all these columns as coordinates", {"columns": without([])}))
    return Question("; ".join(doubts), answers, facts(titles(used, names), points, points))
