"""The known classes of a table's rows: which cells mean one class, and which mean none."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from coco_clustering.authoring.cells import is_gap, is_number, plain_number
from coco_clustering.problems.specs import Classes
from coco_clustering.wording import joined

# Marks for a missing number that are also usual names of a class, as in "hard, soft, none".
_CLASS_OR_GAP = re.compile(r"(?i)none|[-–]").fullmatch


@dataclass(frozen=True)
class ClassCells:
    """A cell for each row, as it was given. Equal cells are stored once."""

    distinct: list[str]
    codes: NDArray[np.integer[Any]]  # for each row, its cell's position in `distinct`
    origin: str  # such as "column 5 (species)"
    decimal: str | None = None

    @classmethod
    def of(cls, values: Any, origin: str, decimal: str | None = None) -> "ClassCells":
        """From an array, a list or a series. None, NaN and a masked value are empty cells."""
        given = values if isinstance(values, np.ndarray) else np.asarray(values, dtype=object)
        if given.ndim not in (1, 2) or given.shape[1:] not in ((), (1,)):
            raise ValueError(
                "classes must be one column's name or number, or an array with one label for "
                f"each row, not {type(values).__name__} of the shape {given.shape}"
            )
        try:
            codes, distinct = pd.factorize(np.asarray(given).ravel())
        except TypeError:
            raise ValueError(f"{origin} must hold one text or number for each row") from None
        codes[(codes < 0) | np.ma.getmaskarray(given).ravel()] = len(distinct)
        return cls([*map(_as_text, distinct), ""], codes, origin, decimal)

    def labels(self, notes: list[str]) -> NDArray[np.object_]:
        """Each row's class, or "" where it is missing."""
        texts = [_tidy(cell) for cell in self.distinct]
        has_words = any(not (is_number(text) or is_gap(text)) for text in texts)
        labels = []
        for text in texts:
            if has_words and _CLASS_OR_GAP(text):
                labels.append(text)
            else:
                labels.append("" if is_gap(text) else plain_number(text, self.decimal))
        notes += _doubtful_spellings(texts, labels)
        return np.array(labels, dtype=object).take(self.codes)


def _as_text(value: object) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)


def _tidy(cell: str) -> str:
    """On one line, and without differences that nobody can see."""
    visible = re.sub("[\ufeff\u200b]", "", cell)
    return unicodedata.normalize("NFC", " ".join(visible.split()))


def _doubtful_spellings(texts: list[str], labels: list[str]) -> Iterator[str]:
    spellings: dict[str, set[str]] = defaultdict(set)
    for text, label in zip(texts, labels, strict=True):
        if label:
            spellings[label].add(text)
    alike: dict[str, list[str]] = defaultdict(list)
    for label, written in spellings.items():
        roughly = unicodedata.normalize("NFKC", label).casefold().lstrip("0").rstrip(".,;")
        alike[roughly].append(label)
        if _CLASS_OR_GAP(label):
            yield f"{label!r} is taken as a class. If it marks a missing one, empty those cells."
        elif len(written) > 1 and "." in label:  # 1.1 and 1.10 may be codes
            yield f"{joined([*map(repr, sorted(written))])} are taken as one class."
    several = next((each for each in alike.values() if len(each) > 1), None)
    if several:
        yield f"{joined([*map(repr, several)])} are taken as different classes."


def sizes_line(classes: Classes, origin: str) -> str:
    sizes = Counter(classes)
    listed = joined([f"{label[:40]} ({size:,})" for label, size in sizes.most_common()], most=12)
    return f"Classes, from {origin}: {listed}."


def doubtful_sizes(classes: Classes, origin: str) -> Iterator[str]:
    sizes = Counter(classes)
    if len(sizes) == 1:
        yield f"{origin} puts all points in one class. Check --classes."
    elif 2 * list(sizes.values()).count(1) > len(classes):
        yield f"{origin} gives most points a class of their own. Check --classes."


def first_is_alone(classes: Classes) -> bool:
    """Whether only the first row has its class, where most rows share theirs."""
    sizes = Counter(classes)
    return sizes[classes[0]] == 1 and 2 * list(sizes.values()).count(1) <= len(classes)
