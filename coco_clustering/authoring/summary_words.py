"""The labels that people give to a row that sums up other rows."""

import re
from collections.abc import Iterable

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
_SEASON = _alone("spr|aut")  # beside these, Sum is the summer

# `may_hold_a_label` sees single words, without their dots and hyphens. Each label above has a word
# that this matches. "dev" and "deviation" are here for "St Dev" and "standard deviation".
_TELLING_WORD = re.compile(rf"(?i){_SUM}|{_MEAN}|\b(all|{_OTHER}|dev|deviation|spr|aut)\b")
# Turns the delimiters into spaces, and deletes digits, dots and signs.
_WITHOUT_NUMBERS = str.maketrans(",;|", "   ", "0123456789.+-")


def may_hold_a_label(text: str) -> bool:
    """False only if no cell of these rows has a label such as Total.

    It is quick because it searches each distinct word once, and most tables have few of them.
    """
    words = set(text.translate(_WITHOUT_NUMBERS).split())
    return bool(_TELLING_WORD.search(" ".join(words)))


def labels_among(cells: Iterable[object], first: int = 0) -> dict[int, str]:
    """The cells that have such a label, by their positions, which count from `first`."""
    texts = [cell.strip() if isinstance(cell, str) else "" for cell in cells]
    labels = {
        text
        for text in set(texts)
        if STATISTIC.fullmatch(text) or IN_A_PHRASE.search(text) or _SEASON.fullmatch(text)
    }
    return {first + i: text for i, text in enumerate(texts) if text in labels} if labels else {}


def without_seasons(labels: dict[int, str]) -> dict[int, str]:
    """Of what `labels_among` has found in one column."""
    seasons = {label for label in set(labels.values()) if _SEASON.fullmatch(label)}
    if not seasons:
        return labels
    return {i: text for i, text in labels.items() if text not in seasons and text.lower() != "sum"}
