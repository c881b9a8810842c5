"""The labels that people give to a row that sums up other rows."""

import re
from functools import lru_cache

_SUM = "(sub|grand)?[- ]?totals?|sum|(zwischen|gesamt)?summe|(ins)?gesamt|gesamtergebnis"
_MEAN = "mean|average|avg|mittelwert"
_OTHER = (
    r"median|min(imum)?|max(imum)?|count|variance|s\.?d|std?\.? ?dev|std|standard deviation"
    "|standardabweichung"
)


def _alone(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)({words})[.: ]*")


SUM = _alone(_SUM)
MEAN = _alone(f"{_MEAN}|all")  # pandas calls the margin of a pivot table "All"
STATISTIC = _alone(f"{_SUM}|{_MEAN}|all|{_OTHER}")
IN_A_PHRASE = re.compile(rf"(?i)\b({_SUM}|{_MEAN})\b")  # such as "North Total"


@lru_cache(maxsize=1000)
def is_summary_label(cell: str) -> bool:
    return bool(STATISTIC.fullmatch(cell) or IN_A_PHRASE.search(cell))
