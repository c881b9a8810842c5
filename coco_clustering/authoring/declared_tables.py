"""Text formats that declare what they hold: TSPLIB, ARFF and Octave's."""

import math
import re
from itertools import takewhile
from typing import TextIO

import numpy as np
import pandas as pd

Declared = tuple[
    pd.DataFrame, list[str]
]  # a table, and the names of columns that are no coordinates

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"(?i)\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)")
_IS_NUMERIC = re.compile(r"(?i)numeric|real|integer").match
_VALUE = re.compile(rf"(?:^|,|\t) *({_QUOTED}|[^,\t]*)")


def read_declared(stream: TextIO, notes: list[str]) -> Declared | None:
    """None for text of another kind, with the stream back at its start."""
    head = stream.read(2**16)
    stream.seek(0)
    if re.search(r"(?im)^[ \t]*@relation\b", head):
        return _read_arff(stream)
    if re.search(r"(?m)^ *(NODE_COORD|EDGE_WEIGHT)_SECTION", head):
        return _read_tsplib(stream, notes)
    if re.search(r"(?m)^# name: .*\n# type: ", head):  # one of Octave's matrices is a plain table
        names = [line.split(":")[1].strip() for line in stream if line.startswith("# name: ")]
        if len(names) > 1:
            raise ValueError(f"it holds the arrays {names}. Save the points in a file of their own")
        stream.seek(0)
    return None


def _read_tsplib(stream: TextIO, notes: list[str]) -> Declared:
    head = "".join(takewhile(lambda line: "NODE_COORD_SECTION" not in line, stream))
    section = takewhile(lambda line: not re.match(r"\s*(EOF|\w+_SECTION)", line), stream)
    lines = [line for line in section if line.strip()]
    if not lines:
        raise ValueError("it has no NODE_COORD_SECTION with points")
    if any(int(n) != len(lines) for n in re.findall(r"(?m)^ *DIMENSION\W+(\d+)", head)):
        raise ValueError(f"it lists {len(lines):,} nodes, which is not its DIMENSION")
    if re.search(r"EDGE_WEIGHT_TYPE\W+GEO", head):
        notes.append("its latitudes and longitudes are used as they stand, as planar coordinates.")
    nodes = np.loadtxt(lines, ndmin=2)
    return pd.DataFrame(nodes, columns=["node", "x", "y", "z"][: nodes.shape[1]]), ["node"]


def _read_arff(stream: TextIO) -> Declared:
    """SciPy's reader takes the way of quoting from the first row, and so refuses Weka's files."""
    head = takewhile(lambda line: not line.strip().lower().startswith("@data"), stream)
    attributes = [match for match in map(_ATTRIBUTE.match, head) if match]
    names = [_unquoted(match[1]) for match in attributes]
    is_numeric = [bool(_IS_NUMERIC(match[2])) for match in attributes]
    rows: list[list[float | str]] = []
    for line in map(str.strip, stream):
        if not line or line.startswith("%"):
            continue
        where = f"row {len(rows) + 1} of its data"
        if line.startswith("{"):
            raise ValueError(f"{where} is sparse. Save it with every value written out")
        values = _VALUE.findall(line)[: len(names)]  # a weight may follow
        if len(values) < len(names):
            raise ValueError(f"{where} has {len(values)} values, for {len(names)} attributes")
        try:
            rows.append(list(map(_arff_value, values, is_numeric)))
        except ValueError:
            raise ValueError(f"{where} has text in a numeric attribute: {line[:60]!r}") from None
    labels = [name for name, numeric in zip(names, is_numeric, strict=True) if not numeric]
    return pd.DataFrame(rows, columns=names), labels


def _arff_value(value: str, is_numeric: bool) -> float | str:
    text = _unquoted(value.strip())
    if text in ("?", "<null>"):  # the second is KEEL's word for a missing value
        return math.nan
    return float(text) if is_numeric else text


def _unquoted(text: str) -> str:
    return text[1:-1] if text.startswith(("'", '"')) else text
