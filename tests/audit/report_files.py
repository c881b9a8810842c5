"""Reading a finished report from its files alone. Nothing here imports the package."""

import csv
import math
import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from pathlib import Path

_NUMBER = re.compile(r"(?<![\w.])\d[\d,]*(?:\.\d+)?(?:e-?\d+)?|∞")
_WITHOUT_AN_END = {"meta", "link", "img", "br", "input", "hr"}


@dataclass(eq=False)
class Element:
    tag: str
    attributes: dict
    children: list = field(default_factory=list)  # elements and texts

    @property
    def text(self):
        return "".join(each if isinstance(each, str) else each.text for each in self.children)

    def all(self, *tags):
        """The elements inside it that have one of these tags, or any, in the document's order."""
        for child in self.children:
            if isinstance(child, Element):
                if not tags or child.tag in tags:
                    yield child
                yield from child.all(*tags)

    def has_class(self, name):
        return name in (self.attributes.get("class") or "").split()

    @property
    def is_bold(self):
        return any(self.all("b"))


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Element("", {})]

    def handle_starttag(self, tag, attributes):
        element = Element(tag, dict(attributes))
        self.open[-1].children.append(element)
        if tag not in _WITHOUT_AN_END:
            self.open.append(element)

    def handle_endtag(self, tag):
        if tag in [element.tag for element in self.open]:
            while self.open.pop().tag != tag:
                pass

    def handle_data(self, data):
        self.open[-1].children.append(data)


def read_page(path):
    parser = _Parser()
    parser.feed(Path(path).read_text("utf-8", errors="replace"))
    return parser.open[0]


@dataclass
class Table:
    title: str
    name: str  # of its files; empty for a table that has none
    header: list  # of texts
    rows: list  # of lists of cells

    @property
    def texts(self):
        return [[cell.text for cell in row] for row in self.rows]


def tables_in(page):
    """Each under the last title before it."""
    title, tables = "", []
    for element in page.all("p", "table"):
        if element.tag == "table" and not element.has_class("grid"):
            header, *rows = (list(row.all("th", "td")) for row in element.all("tr"))
            name = "".join((element.attributes.get("class") or "").split()[1:2])
            tables.append(Table(title, name, [cell.text for cell in header], rows))
        elif element.tag == "p":
            title = next(element.all("span", "b"), element).text
    return tables


def read_csv(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def numbers_in(text):
    """As they are printed."""
    return [found.rstrip(",") for found in _NUMBER.findall(text)]


def numbers_in_latex(path):
    """Those in the cells of a table's file."""
    code = re.sub(r"(?m)^%.*|\\fontsize.*|\[2pt\]", "", Path(path).read_text("utf-8"))
    return numbers_in(code.replace(r"\infty", "∞").replace("--", " "))


def is_rounded(printed, value):
    """Whether `printed` is `value`, to the digits that it shows."""
    if printed == "∞":
        return value == math.inf
    digits, _, exponent = printed.replace(",", "").partition("e")
    unit = 10.0 ** (int(exponent or 0) - len(digits.partition(".")[2]))
    return abs(float(printed.replace(",", "")) - abs(value)) <= unit / 2 * (1 + 1e-6)


def budget_in(text, dimension):
    """The evaluations that a title states, and by what share that may be off.

    It reads "after 5,000 evaluations", "within about 17·n evaluations" and "min(10·n, 50)".
    """
    stated = re.search(r"(?:after|within) (.*?) evaluations", text, re.IGNORECASE)[1]
    limits = []
    for number, per_dimension in re.findall(r"(\d+(?:,\d{3})*(?:\.\d+)?)(·n)?", stated):
        limits.append(float(number.replace(",", "")) * (dimension if per_dimension else 1))
    return min(limits), 0.005 if "about" in stated else 0


def without_marks(label):
    return re.sub(r" \[(not black-box|incomplete|not black-box, incomplete)\]$", "", label)


def value(text):
    return float(text or "nan")
