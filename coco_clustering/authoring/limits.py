"""How large a table may be."""

LARGEST_VALUE = 1e100  # so that no sum of squares overflows
_MOST = {"bytes": 10**9, "points": 5_000_000, "columns": 1000, "values": 50_000_000}


def check_size(rows: int = 0, columns: int = 1, size: int = 0) -> None:
    if not columns:
        raise ValueError("it has no column of coordinates. Choose them with --columns")
    for what, count in zip(_MOST, (size, rows, columns, rows * columns), strict=True):
        if count > _MOST[what]:
            raise ValueError(f"it has more than {_MOST[what]:,} {what}, the limit. Use a part")
