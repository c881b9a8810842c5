"""What the first lines of a text table say: its size, its header, and where its points start."""

import re
from dataclasses import dataclass
from itertools import islice

from coco_clustering.authoring import cells
from coco_clustering.authoring.cells import COMMENT, Row, is_missing, is_number
from coco_clustering.authoring.columns import LABEL_NAME
from coco_clustering.problems.definition import Floats

_ASK_HEADER = "may be a header or a point. Say which, with --header or --no-header"
_ONE_OR_TWO = re.compile(r"-?\d+,\d*\n?|\s*")  # 1,5 is one number or two
_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt)|mean|average")


@dataclass(frozen=True)
class Layout:
    names: list[str]  # one for each column; empty where there is none
    data: list[Row]  # the first points
    sizes: list[int]  # the whole numbers in short rows above them
    has_header: bool


def find_layout(
    lines: list[str], delimiter: str, decimal: str | None, header: bool | None, notes: list[str]
) -> Layout:
    rows = list(islice(cells.rows(lines, delimiter), 1000))
    if not (width := cells.usual_width(rows)):
        raise ValueError("it holds no numbers that commas, semicolons, tabs or spaces divide")
    full = [row for _, row in rows if len(row) == width and any(map(is_number, row))]
    numeric = [c for c in range(width) if 2 * sum(is_number(row[c]) for row in full) >= len(full)]

    def is_point(row: list[str]) -> bool:
        return len(row) >= width and all(is_number(row[c]) for c in numeric)

    def is_heading(row: list[str]) -> bool:
        if header is False or (len(row) >= width and all(is_missing(row[c]) for c in numeric)):
            return False
        named = sum(not is_missing(cell) for cell in row) >= min(2, width - (not row[0]))
        return named and len(row) >= width - 1 and not any([*row[width:], *map(is_number, row)])

    first = next((i for i, (_, row) in enumerate(rows) if is_point(row)), len(rows) - 1)
    headings = [i for i in range(first) if is_heading(rows[i][1])]
    start = next((i for i in range(first) if _has_values(rows[i][1])), first)  # a faulty point
    above = [word for _, row in rows[start:first] for word in " ".join(row).split()]
    is_size = not headings and all(len(row) < width for _, row in rows[start:first])
    sizes = list(map(int, above)) if is_size and all(map(str.isdecimal, above)) else []
    start = first if sizes else start
    line, top = rows[start]
    doubtful = _may_be_header(rows[start:], numeric)
    # NumPy's savetxt writes the header as a comment, and pandas numbers unnamed columns.
    comments = [COMMENT.sub("", text, 1) for text in lines[:line] if COMMENT.match(text)]
    remarks = [row for _, row in cells.rows(comments[-1:], delimiter) if len(row) == width]
    names = remarks[0] if remarks and is_heading(remarks[0]) else [""] * width
    given = [cell for cell in top if cell]
    by_pandas = header is None and not top[0] and given == [*map(str, range(len(given)))]
    by_request = header and not sizes and (doubtful or not any(names))
    if has_header := bool(headings or by_pandas or by_request):
        start = headings[-1] if headings else start
        notes += [f"row {line} is taken as the header."] if not headings else []
        names = rows.pop(start)[1][:width]
        # R names no column for its row names; a delimiter at the end of each row needs no name.
        blanks = [""] * (width - len(names))
        names = blanks + names if any(row[-1] for row in full) else names + blanks
    elif header is None and doubtful:
        raise ValueError(f"row {line} ({', '.join(top[:4])}) {_ASK_HEADER}")
    if start == len(rows):
        raise ValueError("it has no points below its header")
    body = lines[line - 1 :]
    if delimiter == "," and not (any(names) or decimal) and all(map(_ONE_OR_TWO.fullmatch, body)):
        doubt = "it may hold one column with decimal commas, or two"
        if (start and len(rows[start - 1][1]) == 1) or re.search(r",0\d", "".join(body)):
            raise ValueError(f"{doubt}. {cells.ASK_DECIMAL}")
        notes.append(f"{doubt}, and is read as two. For one, give --decimal ,")
    notes += [f"row {n} is taken as a title: {' '.join(row)[:60]}" for n, row in rows[:start]]
    return Layout(names, rows[start:], sizes, has_header)


def starts_with_size(points: Floats, layout: Layout, header: bool | None, notes: list[str]) -> bool:
    """Whether the first point is really the table's size, which is known only at its end."""
    (line, top), count = layout.data[0], len(points)
    if layout.sizes and count not in layout.sizes and not header:
        raise ValueError(f"its {count:,} points do not fit the size above row {line}. Remove that")
    given, rest = [cell for cell in top if is_number(cell)], str(count - 1)
    if header is False or layout.sizes or count < 3 or not all(map(str.isdecimal, given)):
        return False
    stands_out = (points[1:1000] % 1 != 0).mean() > 0.5
    fits = sorted(top) == sorted([rest, str(len(top))][: len(top)])
    if fits and layout.has_header:
        notes.append(f"row {line} is used as a point. If it gives the table's size, remove it.")
    elif (fits or (stands_out and rest in given[:2])) and not layout.has_header:
        if not (header or (fits and stands_out)):
            raise ValueError(f"row {line} fits the table's size, so it {_ASK_HEADER}")
        notes.append(f"row {line} gives the table's size and is left out.")
        return True
    elif not any(layout.names) and (stands_out or top == ["0"] or top[:3] == ["1", "2", "3"]):
        notes.append(f"row {line} is used as a point. If it is a header or a size, give --header.")
    return False


def check_last_row(last: Row, layout: Layout, notes: list[str]) -> None:
    line, row = last
    above = {cell for n, other in layout.data if n < line for cell in other}
    for c, cell in enumerate(row):
        if (word := _TOTAL.fullmatch(cell.rstrip(":"))) and cell not in above:
            if c == 0 or word[1]:
                raise ValueError(f"row {line} looks like a total. Remove it, or rename {cell!r}")
            notes.append(f"row {line} is used as a point, though it is marked {cell!r}.")


def _has_values(row: list[str]) -> bool:
    if row[0].startswith(("#", "%", "//")) and not is_missing(row[0]):
        return False
    return any(is_missing(cell) or all(map(is_number, cell.split())) for cell in row if cell)


def _may_be_header(rows: list[Row], numeric: list[int]) -> bool:
    """Whether the first row counts up, lists years, or starts as a header over labels does."""
    top, below = rows[0][1], [cell for _, row in rows[1:50] for cell in row]
    if (not top[0] and 0 in numeric) or (LABEL_NAME(top[0]) and top[0] not in below):
        return True
    given = [cell for c, cell in enumerate(top) if c in numeric and is_number(cell)]
    if len(given) < 2 or not all(re.fullmatch("[0-9]{1,9}", cell) for cell in given):
        return False
    values, fractions = list(map(int, given)), [not n.isdecimal() for n in below if is_number(n)]
    counts_up = values == list(range(values[0], values[0] + len(values)))
    if counts_up and values[0] in ((0, 1) if sum(fractions) > 0.9 * len(fractions) else (0,)):
        return True
    return values == sorted(set(values)) and 1900 <= values[0] <= values[-1] <= 2100
