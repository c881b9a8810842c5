"""Lines as rows of cells, and cells as numbers."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import islice

from coco_clustering.authoring.questions import about_decimal_sign

Row = tuple[int, list[str]]  # its line in the file, and its cells

COMMENT = re.compile(r" *(#+|%+|//)( |$)")  # "#1" may be a label, and "#N/A" is a missing value
_GAP = re.compile(r"(?i)[-+]?nan|n/?a|null|none|#[a-z/0]+[!?]?|[-–?.]|")
_INFINITE = re.compile(r"(?i)[-+]?(inf(inity)?|∞)")
_UNIT = re.compile(r"[$€£¥₹]|(%|‰|°[CF]?|(?<=\d) [^\W\d]{1,4})$")
_GROUPS = "'’ \u00a0\u202f"


def _number_pattern(fraction: str, bare_fraction: str, separator: str) -> re.Pattern[str]:
    """A number with an exponent has no thousands separators, so 1.234e5 leaves no doubt."""
    plain = rf"([0-9]+({fraction})?|{bare_fraction})([eE][-+]?[0-9]+)?"
    grouped = rf"[1-9][0-9]{{0,2}}([{separator}{_GROUPS}][0-9]{{3}})+({fraction})?"
    return re.compile(rf"[-+−]?({plain}|{grouped})")


_NUMBER = {  # by decimal sign
    ".": _number_pattern(r"\.[0-9]*", r"\.[0-9]+", ",").fullmatch,
    ",": _number_pattern(",[0-9]+", ",[0-9]+", ".").fullmatch,
}
_PLAIN = {sign: str.maketrans(f"−{sign}", "-.", other + _GROUPS) for sign, other in (".,", ",.")}


def is_gap(cell: str) -> bool:
    """Whether the cell is empty, or holds a usual mark for a missing value."""
    return bool(_GAP.fullmatch(cell))


def is_missing(cell: str) -> bool:
    """Whether the cell stands where a finite number should, and so is no label."""
    return is_gap(cell) or bool(_INFINITE.fullmatch(cell))


def is_number(cell: str) -> bool:
    return bool(_NUMBER["."](cell) or _NUMBER[","](cell))


def unit_of(column: Iterable[str]) -> str | None:
    """The sign or unit with which most of its cells are numbers, as in 2.5%, $1,234 or 12 kg."""
    given = [cell for cell in column if not is_missing(cell)]
    units: Counter[str] = Counter()
    for cell in given:
        if (found := _UNIT.search(cell)) and is_number(without_unit(cell, found[0].strip())):
            units[found[0].strip()] += 1
    return next((unit for unit, count in units.items() if 2 * count > len(given)), None)


def without_unit(cell: str, unit: str) -> str:
    return cell if is_missing(cell) else cell.replace(unit, "", 1).strip()


def to_float(cell: str, decimal: str) -> float:
    return float(cell.translate(_PLAIN[decimal]) if _NUMBER[decimal](cell) else "nan")


def plain_number(cell: str, decimal: str | None) -> str:
    """One spelling for each number, such as 1 for 1.0. Text stays, and so does a code like 007."""
    signs = [sign for sign in (decimal or ".", ".", ",") if _NUMBER[sign](cell)]
    if not signs or re.fullmatch("0[0-9]+|.*[eE][-+]?[0-9]{3,}", cell):
        return cell
    number = Decimal(cell.translate(_PLAIN[signs[0]]))
    whole, _, fraction = f"{number:f}".partition(".")
    return f"{whole}.{fraction}".rstrip("0").rstrip(".") if number else "0"


def lines_of(text: str) -> list[str]:
    """With their line feeds. `splitlines` would also cut at characters that a cell may hold."""
    return [f"{line}\n" for line in text.removesuffix("\n").split("\n")]


def rows(
    lines: Iterable[str], delimiter: str, before: int = 0, with_empty: bool = False
) -> Iterator[Row]:
    """A comment counts as an empty row. A space as the delimiter stands for any run of blanks."""
    lines = ("\n" if COMMENT.match(line) else line for line in lines)
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for padded in reader:
        cells = [cell.strip(" \t\u00a0") for cell in padded]
        if with_empty or any(cells):
            yield before + reader.line_num, cells


def rows_of_width(table: Iterable[Row], delimiter: str, width: int, start: int) -> Iterator[Row]:
    """The rows from line `start` on, with at least `width` cells each."""
    for line, row in table:
        # A stray quotation mark, or a ditto mark, makes the rows after it part of one cell.
        inner = [part for cell in row if "\n" in cell for part in cell.split("\n")]
        if any(part.count(delimiter) >= max(1, len(row) - 1) for part in inner):
            line -= "".join(row).rstrip("\n").count("\n")
            raise ValueError(f"a quotation mark in row {line} takes in the rows below. Remove it")
        if line >= start:
            if any(row[width:]):
                raise ValueError(
                    f"row {line} has {len(row)} cells, and the others {width}. Look there for a "
                    "separator that is doubled, or that stands inside a cell"
                )
            yield line, row + [""] * (width - len(row))


def usual_width(sample: list[Row]) -> int:
    widths = Counter(len(cells) for _, cells in sample if any(map(is_number, cells)))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def find_delimiter(lines: list[str], decimal: str | None) -> str:
    """Tabs, semicolons and bars are never part of a number, so they win.

    Between commas and spaces, the one that gives more numbers wins.
    """
    commas_are_decimal = decimal == "," and '"' not in "".join(lines)
    shares = {}  # by delimiter: the share of all cells that it makes numbers in rows of one width
    for delimiter in "\t;| " if commas_are_decimal else "\t;|, ":
        sample = list(islice(rows(lines, delimiter), 200))
        width = usual_width(sample)
        if width <= 1:
            continue
        cells = sum(len(row) for _, row in sample)
        usual = [cell for _, row in sample if len(row) == width for cell in row]
        if delimiter == "\t" and _only_blanks_divide_evenly(lines):
            return " "
        if delimiter not in ", " and 2 * len(usual) > cells:
            return delimiter
        shares[delimiter] = sum(map(is_number, usual)) / cells
    best = max(shares.values(), default=None)
    if shares and not decimal and shares.get(",") == best and shares.get(" ") == best:
        raise about_decimal_sign("its commas may divide columns or be decimal signs")
    return max(shares, key=lambda delimiter: shares[delimiter], default="\t")


def _only_blanks_divide_evenly(lines: list[str]) -> bool:
    """Whether a tab is doubled here and there, or has spaces in its place, as in UCI's Seeds.

    Then tabs give most rows one count, and any white space gives all rows that very count.
    """
    by_tabs: Counter[int] = Counter()
    by_blanks = set()
    for line in lines:
        words = line.split()
        is_title = not by_tabs and "\t" not in line and not all(map(is_number, words))
        if words and not is_title and not COMMENT.match(line):
            by_tabs[line.count("\t") + 1] += 1
            by_blanks.add(len(words))
    return len(by_tabs) > 1 and by_blanks == {by_tabs.most_common(1)[0][0]}


def find_decimal(cells: Iterable[str], delimiter: str) -> str | None:
    """The sign under which more of the cells are numbers; None if they have neither."""
    signed = [cell for cell in cells if "," in cell or "." in cell]
    by_point, by_comma = (list(filter(_NUMBER[sign], signed)) for sign in ".,")
    if len(by_point) != len(by_comma):
        return "." if len(by_point) > len(by_comma) else ","
    # Between commas, a decimal comma would need quotation marks, so there a point is no doubt.
    doubtful = [cell for cell in by_point + by_comma if delimiter != "," or "," in cell]
    if doubtful:
        raise about_decimal_sign(f"{doubtful[0]} may have a decimal or a thousands sign")
    return "." if by_point else None
