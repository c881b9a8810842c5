"""Stopping at the rows of a table that sum up its points, and would pass for points themselves."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from coco_clustering.authoring import summary_words as words
from coco_clustering.authoring.readings import Reading
from coco_clustering.problems.definition import Floats
from coco_clustering.wording import joined

FEW = 10  # rows at the end of a table
_ROWS_AT_ONCE = 1024
_Mask = NDArray[np.bool_]


def check(reading: Reading, kept: _Mask) -> None:
    """Only the `kept` rows matter, because the others are left out as incomplete."""
    last_rows = np.flatnonzero(kept)[-FEW:].tolist()
    set_off = _set_off(reading.after_empty_row, kept)
    labelled = _labelled(reading, kept, last_rows)
    computed = _computed(reading.points, last_rows)

    signs, remedies = [], []  # each remedy takes one sign away, and changes no point
    if set_off:
        signs.append(f"an empty row sets {_named(reading, set_off)} off from the points")
        remedies.append("remove the empty row")
    if labelled:
        labels = joined([repr(label[:40]) for label in labelled])
        signs.append(f"it has {labels} in {_named(reading, chain(*labelled.values()))}")
        remedies.append(f"rename {labels}")
    if computed:
        row = _named(reading, computed)
        signs.append(f"the values in {row} are the sum, the mean or the spread of the rows above")
        remedies.append(f"move {row} above the other points")
    if signs:
        is_only_the_last = {*computed, *chain(*labelled.values())} == {len(kept) - 1}
        example = ", as .iloc[:-1] does" if is_only_the_last and not reading.is_text else ""
        raise ValueError(
            f"{'; '.join(signs)}. Remove each row that is a total or a statistic{example}. "
            f"To keep such a row as a point, {joined(remedies)}"
        )


def _named(reading: Reading, indices: Iterable[int]) -> str:
    numbers = [str(reading.row_numbers[index]) for index in sorted(set(indices))]
    return f"row {numbers[0]}" if len(numbers) == 1 else f"rows {joined(numbers, most=FEW)}"


def _is_a_short_end(above: int, below: int) -> bool:
    """Whether so many last rows may be a summary of so many rows above them."""
    return below > 0 and above >= max(3, 2 * below)


def _set_off(after_empty_row: Sequence[int], kept: _Mask) -> list[int]:
    """The last few rows, if an empty row parts them from a longer run of points."""
    first, below = len(kept), 0
    for end, start in pairwise([len(kept), *reversed(after_empty_row), 0]):
        run = int(np.count_nonzero(kept[start:end]))
        if _is_a_short_end(run, below):
            first = end
        below += run
        if below > FEW:
            break
    return [first + int(offset) for offset in np.flatnonzero(kept[first:])]


def _labelled(reading: Reading, kept: _Mask, last_rows: list[int]) -> dict[str, list[int]]:
    """The rows whose label makes them a summary, by that label.

    Many such labels also name points: "average" is a grade, SD a state, Total Recall a film.
    """
    points, marks = reading.points, defaultdict(list)  # rows, by their label and its column
    for column, labels in reading.labels.items():
        for index, label in words.without_seasons(labels).items():
            marks[column, label].append(index)
    marked = np.unique([index for found in marks.values() for index in found])
    rows_of = {key: [index for index in found if kept[index]] for key, found in marks.items()}
    single = {key: found[0] for key, found in rows_of.items() if len(found) == 1}
    closing = [k for k in single if single[k] in last_rows and words.STATISTIC.fullmatch(k[1])]
    ends = (int(kept.argmax()), last_rows[-1])

    labelled = {}
    for key, found in rows_of.items():
        column, label = key
        is_mean = bool(words.MEAN.fullmatch(label))
        is_phrase = not words.STATISTIC.fullmatch(label)
        if found and (
            words.SUM.fullmatch(label)
            or (key in single and is_mean and column <= 0)
            or (key in single and is_phrase and single[key] in ends)
            or (key in closing and (len(closing) > 1 or single[key] == last_rows[-1]))
            or ((is_mean or is_phrase) and all(_close_their_groups(points, marked, found)))
        ):
            labelled[label] = found
    return labelled


def _close_their_groups(
    points: Floats, marked: NDArray[np.intp], indices: list[int]
) -> Iterator[bool]:
    """For each of these rows: does it sum up the unmarked rows directly above it?"""
    for index in indices:
        position = int(np.searchsorted(marked, index))
        group = points[marked[position - 1] + 1 if position else 0 : index]
        yield len(group) > 1 and _sums_up(points[index], group, *_sums_and_counts(group))


def _computed(points: Floats, last_rows: list[int]) -> list[int]:
    """The first of the last rows that sums up all rows above it, if there is one."""
    start = last_rows[0]
    sums, counts = _sums_and_counts(points[:start])
    origin = np.nan_to_num(points[0])
    squares = _squares(points[:start], origin)
    for position, index in enumerate(last_rows):
        more_sums, more_counts = _sums_and_counts(points[start:index])
        row, above = points[index], points[:index]
        # A few short numbers add up by chance, as the corners of the unit square do.
        is_telling = index >= 5 or any(len(_decimal(x).as_tuple().digits) >= 3 for x in row)
        if not is_telling or not _is_a_short_end(index, len(last_rows) - position):
            continue
        total, count = sums + more_sums, counts + more_counts
        about_the_origin = squares + _squares(points[start:index], origin)
        about_the_mean = about_the_origin - (total - count * origin) ** 2 / np.maximum(count, 1)
        if _sums_up(row, above, total, count) or _is_the_spread(row, above, about_the_mean, count):
            return [index]
    return []


def _sums_and_counts(rows: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """Of each column's values. A spreadsheet too passes over those that are missing."""
    sums, counts = np.einsum("ij->j", rows), np.full(rows.shape[1], len(rows))
    for c in np.flatnonzero(np.isnan(sums)):
        values = rows[~np.isnan(rows[:, c]), c]
        sums[c], counts[c] = values.sum(), len(values)
    return sums, counts


def _squares(rows: Floats, origin: Floats) -> Floats:
    """Each column's sum of squared distances from a point among the rows, where little cancels."""
    total = np.zeros(rows.shape[1])
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        distances = rows[first : first + _ROWS_AT_ONCE] - origin
        distances[np.isnan(distances)] = 0
        total += np.einsum("ij,ij->j", distances, distances)
    return total


def _is_the_spread(row: Floats, above: Floats, squares: Floats, counts: NDArray[np.intp]) -> bool:
    """Whether the row has each column's standard deviation, or its variance, as a mean would agree.

    Spreadsheets offer both with the divisors N − 1 and N.
    """
    variances = [np.maximum(squares, 0) / np.maximum(n, 1) for n in (counts - 1, counts)]
    last_digit = np.array([_last_digit(value) for value in row])
    for spread in (*variances, *map(np.sqrt, variances)):
        if (np.abs(row - spread) <= last_digit / 2 + 1e-6 * spread).all():
            return not _is_repeated(row, above)
    return False


def _is_repeated(row: Floats, above: Floats) -> bool:
    """A row that another row repeats is an ordinary point."""
    return bool((above == row).all(axis=1).any())


def _sums_up(row: Floats, above: Floats, sums: Floats, counts: NDArray[np.intp]) -> bool:
    """Whether each value of the row is the sum or the mean of its column `above`.

    A sum must agree to three digits. A mean must agree in all digits that are written, and in at
    least three: all places in a town agree with their mean in the first three digits.
    """
    means = sums / np.maximum(counts, 1)
    last_digit = np.array([_last_digit(value) for value in row])
    recent = np.abs(above[-100:] - means)
    noise = 1e-6 * np.max(recent, axis=0, initial=0, where=~np.isnan(recent))  # of the adding
    is_sum = np.abs(row - sums) <= 5e-3 * np.abs(sums) + noise
    is_mean = np.abs(row - means) <= last_digit / 2 + noise
    return bool((is_sum | is_mean).all()) and not _is_repeated(row, above)


def _decimal(value: float) -> Decimal:
    """With the digits that were written, but for zeros at the end."""
    return Decimal(repr(float(value))).normalize()


def _last_digit(value: float) -> float:
    """The unit of the third digit, or of a later one that is not 0. So 0.5 is read as 0.500."""
    if value == 0:
        return 0.0
    number = _decimal(value)
    return 10.0 ** (number.adjusted() + 1 - max(3, len(number.as_tuple().digits)))
