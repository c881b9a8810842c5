"""What each coordinate holds, so that a user sees an identifier or a class among them."""

import numpy as np

from coco_clustering.problems.box import Box, varying_columns
from coco_clustering.problems.definition import Floats

NEARLY_ALL = 0.95  # of the variance
_FAR_WIDER = 100  # times a column's own range


def variance_shares(points: Floats) -> Floats:
    variances = np.array([column.var() for column in points.T])
    return np.asarray(variances / variances.sum())


def facts(names: tuple[str, ...], as_read: Floats, scaled: Floats) -> list[str]:
    """The lines of a table, with a row for each column. Only the shares are of `scaled`."""
    rows = [["Column", "Least", "Greatest", "Distinct values", "Share of the variance"]]
    for name, values, share in zip(names, as_read.T, variance_shares(scaled), strict=True):
        least, greatest = f"{values.min():.10g}", f"{values.max():.10g}"
        rows.append([name, least, greatest, f"{len(np.unique(values)):,}", f"{share:.1%}"])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for name, *figures in rows:
        cells = [name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]
        lines.append("  " + "  ".join(cells))
    return lines


def variance_warning(names: tuple[str, ...], points: Floats) -> str | None:
    shares = variance_shares(points)
    if np.count_nonzero(varying_columns(points)) < 2 or shares.max() < NEARLY_ALL:
        return None
    return (
        f"{names[shares.argmax()]} holds {shares.max():.1%} of the variance, so the other columns "
        "hardly affect the clusters. --scale would give the columns a like weight."
    )


def box_warning(names: tuple[str, ...], points: Floats, box: Box) -> str | None:
    """Whether the box sends a solver far from the data in some column."""
    ranges = np.where(varying_columns(points), np.ptp(points, axis=0), np.inf)
    excess = (np.array(box.high) - box.low) / ranges
    if excess.max() < _FAR_WIDER:
        return None
    return (
        f"the box, {box.words}, is {excess.max():,.0f} times as wide as the range of "
        f"{names[excess.argmax()]}, so solvers will start far from the data. "
        "--box columns gives each column an interval of its own."
    )
