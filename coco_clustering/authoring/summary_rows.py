"""Refusing the rows of a table that sum up its points, and would pass for points themselves."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from coco_clustering.authoring import summary_words as words
from coco_clustering.authoring.text_rows import TextRows
from coco_clustering.problems.definition import Floats
from coco_clustering.wording import joined

FEW = 10  # rows at the end of a table
_Mask = NDArray[np.bool_]
_Indices = NDArray[np.intp]
_Marks = dict[tuple[int, str], _Indices]  # the rows with a label, by its column and that label


def check(rows: TextRows, points: Floats, kept: _Mask, notes: list[str]) -> None:
    """Only the `kept` rows matter, because the others are left out as incomplete."""
    if summing := [index for index in rows.summing if kept[index]]:
        raise ValueError(
            f"the formulas in {_named(rows, summing)} sum up other rows. Remove such rows. "
            "If they are points, replace their formulas by values"
        )
    if set_off := _set_off(rows, kept):
        raise ValueError(
            f"an empty row sets {_named(rows, set_off)} off from the points, as it would a "
            "summary. Remove such rows. If they are points, remove the empty row"
        )
    marks = {key: np.array(found)[kept[found]] for key, found in rows.marked.items()}
    marks = {key: found for key, found in marks.items() if len(found)}
    if marks:
        _check_labels(rows, points, kept, marks, notes)


def _named(rows: TextRows, indices: Iterable[int]) -> str:
    numbers = [str(rows.number(index)) for index in sorted(set(indices))]
    return f"row {numbers[0]}" if len(numbers) == 1 else f"rows {joined(numbers, most=FEW)}"


def _set_off(rows: TextRows, kept: _Mask) -> list[int]:
    """The last few rows, if an empty row parts them from a run of at least twice as many."""
    first, below = len(kept), 0
    for end, start in pairwise([len(kept), *reversed(rows.after_empty_row), 0]):
        run = int(np.count_nonzero(kept[start:end]))
        if below and run >= max(3, 2 * below):
            first = end
        below += run
        if below > FEW:
            break
    return [first + int(offset) for offset in np.flatnonzero(kept[first:])]


def _check_labels(
    rows: TextRows, points: Floats, kept: _Mask, marks: _Marks, notes: list[str]
) -> None:
    marked = np.unique(np.concatenate(list(rows.marked.values())))
    last_rows = np.flatnonzero(kept)[-FEW:]
    # A word that labels several rows may be a kind of point, as the grade "average" is.
    closing = [key for key, found in marks.items() if len(found) == 1 and found[0] in last_rows]
    statistics = [key for key in closing if words.STATISTIC.fullmatch(key[1])]

    refused, doubted = {}, {}
    for key, found in marks.items():
        column, label = key
        is_mean_in_front = column == 0 and bool(words.MEAN.fullmatch(label))
        if (
            words.NEVER_A_POINT.fullmatch(label)
            or (words.SUM.fullmatch(label) and len(found) == 1)
            or (key in statistics and (is_mean_in_front or len(statistics) > 1))
            or (words.IN_A_PHRASE.search(label) and all(_sum_up(points, marked, found)))
        ):
            refused[label] = found
        elif key in closing or is_mean_in_front or words.SUM_IN_A_PHRASE.search(label):
            doubted[label] = found
    if refused:
        which, labels = _named_with_labels(rows, refused)
        looks = "look like totals or statistics"
        if which.startswith("row "):
            looks = "looks like a total or a statistic"
        raise ValueError(f"{which} {looks}. Remove such rows. If they are points, rename {labels}")
    if doubted:
        which, labels = _named_with_labels(rows, doubted)
        used = "is used as a point" if which.startswith("row ") else "are used as points"
        notes.append(f"{which} {used}, though marked {labels}.")


def _named_with_labels(rows: TextRows, found: dict[str, _Indices]) -> tuple[str, str]:
    indices = np.concatenate(list(found.values())).tolist()
    return _named(rows, indices), joined([repr(label[:40]) for label in found])


def _sum_up(points: Floats, marked: _Indices, indices: _Indices) -> Iterator[bool]:
    """For each of these rows: is it the sum or the mean of the unmarked rows directly above it?"""
    for index in indices:
        position = int(np.searchsorted(marked, index))
        group = points[marked[position - 1] + 1 if position else 0 : index]
        if len(group) < 2 or np.isnan(group).all(axis=0).any():
            yield False
        else:
            results = np.nansum(group, axis=0), np.nanmean(group, axis=0)
            is_equal = np.isclose(points[index], results, rtol=1e-3, atol=0)
            yield bool(is_equal.any(axis=0).all()) and not (group == points[index]).all()
