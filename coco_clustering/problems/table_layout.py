"""Which rows of a text table are its title, its header and its data."""

import re
from dataclasses import dataclass

from coco_clustering.errors import InputError
from coco_clustering.problems.cells import SAMPLE, Row, is_missing, is_number, usual_width

_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|mean|average):?")


@dataclass(frozen=True)
class Layout:
    titles: list[Row]
    names: list[str]  # one for each column; empty where there is none
    data: list[Row]


def find_layout(rows: list[Row], header: bool | None, file: object) -> Layout:
    sample = rows[:SAMPLE]
    width = usual_width(sample)
    if not width:
        raise InputError(
            f"{file} holds no numbers in columns that commas, semicolons, tabs or spaces divide."
        )
    full = [cells for _, cells in sample if len(cells) == width and any(map(is_number, cells))]
    numeric = [c for c in range(width) if 2 * sum(is_number(row[c]) for row in full) >= len(full)]

    def is_point(cells: list[str]) -> bool:
        return len(cells) >= width and all(is_number(cells[c]) for c in numeric)

    def is_heading(cells: list[str]) -> bool:
        named = sum(not is_missing(cell) for cell in cells)
        fits = len(cells) >= width - 1 and not any(cells[width:])
        all_gaps = all(map(is_missing, (cells[c] for c in numeric if c < len(cells))))
        if all_gaps and len(cells) >= width:  # a point whose every number is missing
            return False
        return fits and named >= min(2, width) and not any(map(is_number, cells))

    first = next((i for i, (_, cells) in enumerate(sample) if is_point(cells)), len(sample))
    headings = [i for i in range(first) if is_heading(rows[i][1])] if header is not False else []
    # A row above the first whole point that has a number or a gap in it is a faulty point.
    start = next((i for i in range(first) if any(map(_is_value, rows[i][1]))), first)
    at = headings[-1] if headings else start if header else None
    if at is None:
        if header is None:
            _refuse_doubtful_start(rows, start, numeric, file)
        titles, names, data = rows[:start], [""] * width, rows[start:]
    else:
        titles, names, data = rows[:at], rows[at][1][:width], rows[at + 1 :]
        names = _completed(names, width, data)
    for line, cells in data:
        if len(cells) != width and any(cells[width:]):
            raise InputError(f"{file}: row {line} has {len(cells)} cells, and the others {width}.")
        cells += [""] * (width - len(cells))
    if data and any(map(_TOTAL.fullmatch, data[-1][1])):
        raise InputError(f"{file}: row {data[-1][0]} looks like a total, not a point. Remove it.")
    return Layout(titles, names, data)


def _is_value(cell: str) -> bool:
    return bool(cell) and (is_number(cell) or is_missing(cell))


def _completed(names: list[str], width: int, data: list[Row]) -> list[str]:
    """R names no column for its row names; a delimiter at the end of each row needs no name."""
    blanks = [""] * (width - len(names))
    trailing = not any(any(cells[width - 1 :]) for _, cells in data[:SAMPLE])
    return names + blanks if trailing else blanks + names


def _refuse_doubtful_start(rows: list[Row], start: int, numeric: list[int], file: object) -> None:
    line, cells = rows[min(start, len(rows) - 1)]
    top = [cells[c] for c in numeric if c < len(cells)]
    below = [cell for _, row in rows[start + 1 : SAMPLE] for cell in row if is_number(cell)]
    if len(top) < 2 or not all(re.fullmatch("[0-9]{1,9}", cell) for cell in top):
        return
    fractional = sum(not cell.lstrip("-").isdecimal() for cell in below) > 0.9 * len(below)
    values = [int(cell) for cell in top]
    from_zero, from_one = (values == list(range(n, n + len(top))) for n in (0, 1))
    counts_up = (from_zero and len(top) > 2) or ((from_zero or from_one) and fractional)
    are_years = values == sorted(set(values)) and 1900 <= values[0] <= values[-1] <= 2100
    if counts_up or are_years:
        raise InputError(
            f"{file}: row {line} ({', '.join(top[:4])}) may be a header or a point. "
            "Say which, with --header or --no-header."
        )
