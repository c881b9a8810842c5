"""Text as rows of cells, and cells as numbers, in the ways that people save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from coco_clustering.errors import InputError

Row = tuple[int, list[str]]  # its line in the file, and its cells

SAMPLE = 200  # rows that decide the layout
_COMMENT = re.compile(r"^# +(?![-+.0-9])")
_MISSING = re.compile(r"(?i)[-+]?(nan|inf(inity)?|∞)|na|n/a|null|none|#[a-z/0]+[!?]?|[-–?.]|")


def _number_pattern(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}'’ \u00a0\u202f][0-9]{{3}})+)"
    fraction = r"\.[0-9]*" if decimal == "." else ",[0-9]+"
    digits = rf"(?:{whole}(?:{fraction})?|[{decimal}][0-9]+)"
    return re.compile(rf"[-+−]?{digits}(?:[eE][-+]?[0-9]+)?")


NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}  # by decimal sign
_TO_PLAIN = {
    sign: str.maketrans({"−": "-", sign: ".", **dict.fromkeys(f"{group}'’ \u00a0\u202f")})
    for sign, group in (".,", ",.")
}


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in NUMBER.values())


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell))


def to_float(cell: str, decimal: str) -> float:
    """NaN for anything but a number."""
    return float(cell.translate(_TO_PLAIN[decimal]) if NUMBER[decimal].fullmatch(cell) else "nan")


def rows(text: str, delimiter: str) -> Iterator[Row]:
    """The rows that are not empty. A space as the delimiter stands for any run of blanks."""
    lines: Iterable[str] = io.StringIO(text, newline="")
    if delimiter == " ":
        # NumPy's savetxt writes its header as "# x y".
        lines = (_COMMENT.sub("", line.replace("\t", " ").strip()) + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        if any(cells := [cell.strip(" \t\u00a0") for cell in cells]):
            yield reader.line_num, cells


def refuse_swallowed_rows(table: list[Row], delimiter: str, file: object) -> None:
    """A stray quotation mark, or a ditto mark, makes the rows after it part of one cell."""
    for last_line, row in table:
        if "\n" in (text := delimiter.join(row)):
            lines = (line for cell in row if "\n" in cell for line in cell.split("\n"))
            if any(line.count(delimiter) >= max(1, len(row) - 1) for line in lines):
                first_line = last_line - text.rstrip("\n").count("\n")
                raise InputError(
                    f"{file}: a quotation mark in row {first_line} takes in the rows after it. "
                    "Remove or close it."
                )


def usual_width(sample: Iterable[Row]) -> int:
    widths = Counter(len(cells) for _, cells in sample if any(map(is_number, cells)))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def find_delimiter(text: str, decimal: str | None, file: object) -> str:
    """Tabs and semicolons are never part of a number, so they win. Else the more numeric split."""
    shares = {}
    for delimiter in "\t;|, ":
        sample = list(islice(rows(text, delimiter), SAMPLE))
        if (width := usual_width(sample)) > 1:
            cells = [cell for _, row in sample for cell in row]
            usual = [cell for _, row in sample if len(row) == width for cell in row]
            if delimiter not in ", " and 2 * len(usual) >= len(cells):
                return delimiter
            shares[delimiter] = sum(map(is_number, usual)) / len(cells)
    if decimal == "," and '"' not in text:
        shares.pop(",", None)
    if decimal is None and shares.get(",", -1) == shares.get(" ") == max(
        shares.values(), default=0
    ):
        raise InputError(
            f"{file}: its commas may divide columns or be decimal signs. "
            "Say which sign is the decimal one, with --decimal . or --decimal ,"
        )
    return max(shares, key=lambda delimiter: shares[delimiter], default="\t")


def find_decimal(cells: Iterable[str], delimiter: str, file: object) -> str:
    """The decimal sign under which more of the cells are numbers."""
    votes, doubtful = 0, ""
    for cell in cells:
        if "," in cell or "." in cell:
            point, comma = (bool(NUMBER[sign].fullmatch(cell)) for sign in ".,")
            votes += point - comma
            doubtful = doubtful or cell * (point and comma)
            if abs(votes) > SAMPLE:
                break
    if votes or not doubtful:
        return "," if votes < 0 else "."
    customary = "," if delimiter == ";" else "."
    if customary not in doubtful:
        raise InputError(
            f"{file}: {doubtful} may have a decimal sign or a thousands separator. "
            "Say which sign is the decimal one, with --decimal . or --decimal ,"
        )
    return customary
