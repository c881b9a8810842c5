"""Text formats that declare which of their columns are coordinates: TSPLIB and ARFF."""

import re
from itertools import takewhile
from typing import TextIO

import numpy as np
import pandas as pd
from scipy.io.arff import loadarff


def read_declared(stream: TextIO, notes: list[str]) -> tuple[pd.DataFrame, list[str]] | None:
    """The table and the names of its other columns; None for text of another kind."""
    head = stream.read(2**16)
    stream.seek(0)
    if re.search(r"(?im)^[ \t]*@relation\b", head):
        records, meta = loadarff(stream)
        return pd.DataFrame(records), [name for name in meta if meta[name][0] != "numeric"]
    if not re.search(r"(?m)^ *(NODE_COORD|EDGE_WEIGHT)_SECTION", head):
        return None
    head = "".join(takewhile(lambda line: "NODE_COORD_SECTION" not in line, stream))
    section = takewhile(lambda line: not re.match(r"\s*(EOF|\w+_SECTION)", line), stream)
    if not (lines := [line for line in section if line.strip()]):
        raise ValueError("it has no NODE_COORD_SECTION with points")
    if any(int(n) != len(lines) for n in re.findall(r"(?m)^ *DIMENSION\W+(\d+)", head)):
        raise ValueError(f"it lists {len(lines):,} nodes, which is not its DIMENSION")
    if re.search(r"EDGE_WEIGHT_TYPE\W+GEO", head):
        notes.append("its latitudes and longitudes are used as they stand, as planar coordinates.")
    nodes = np.loadtxt(lines, ndmin=2)
    return pd.DataFrame(nodes, columns=["node", "x", "y", "z"][: nodes.shape[1]]), ["node"]
