"""The labels that people give to a row that sums up other rows."""

import re
from functools import lru_cache

_SUM = "totals?|sum|summe|gesamt|insgesamt"
_MEAN = "mean|average|avg|mittelwert"
_OTHER = (
    r"median|min(imum)?|max(imum)?|count|variance|s\.?d|std?\.? ?dev|std|standard deviation"
    "|standardabweichung"
)
_PARTS = ("total", "sum", "gesamt", "mean", "average", "avg", "mittelwert")


def _alone(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)({words})[.: ]*")


NEVER_A_POINT = _alone("(sub|grand)[- ]?totals?|zwischensumme|gesamtsumme|gesamtergebnis")
SUM = _alone(_SUM)
MEAN = _alone(_MEAN)
STATISTIC = _alone(f"{_SUM}|{_MEAN}|{_OTHER}")
# Such as "North Total", which may as well be the name of a point.
SUM_IN_A_PHRASE = re.compile(rf"(?i)\b(sub-?)?({_SUM})\b")
IN_A_PHRASE = re.compile(rf"(?i)\b((sub-?)?({_SUM})|{_MEAN})\b")


@lru_cache(maxsize=1000)
def is_summary_label(cell: str) -> bool:
    return bool(
        STATISTIC.fullmatch(cell) or NEVER_A_POINT.fullmatch(cell) or IN_A_PHRASE.search(cell)
    )


def may_name_a_sum_or_mean(text: str) -> bool:
    """A quick look at many lines. The other statistics matter only in the last rows."""
    lowered = text.lower()
    return any(part in lowered for part in _PARTS)
