"""Where the points of a text table stand, and what else their rows hold."""

from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from collections.abc import Sequence

from coco_clustering.authoring.cells import Row
from coco_clustering.authoring.summary_words import is_summary_label


class TextRows:
    """Filled block by block. An index counts the points from 0, and a number the lines from 1."""

    def __init__(self, delimiter: str, other_columns: list[int]) -> None:
        self._delimiter, self._other_columns = delimiter, other_columns
        self.count = 0
        self.after_empty_row: array[int] = array("i")  # indices
        # The indices of the rows with a label such as "Total", by its column and that label.
        self.marked: dict[tuple[int, str], array[int]] = defaultdict(lambda: array("i"))
        self._starts: list[int] = []  # each block's first index
        self._numbers: list[Sequence[int]] = []  # of each block's points
        self.last_rows: deque[Row] = deque(maxlen=100)  # of those that were read cell by cell

    def add(self, lines: list[str], before: int, data: list[Row]) -> None:
        """The next block, with the rows of its points."""
        numbers: Sequence[int] = range(before + 1, before + len(lines) + 1)
        if len(data) < len(lines):
            numbers = array("i", (number for number, _ in data))
            self._note_empty_rows(lines, before, data, numbers)
        for index, (_, row) in enumerate(data, self.count):
            for column in self._other_columns:
                if is_summary_label(row[column]):
                    self.marked[column, row[column]].append(index)
        self.last_rows.extend(data)
        self.add_numbers(numbers)

    def add_numbers(self, numbers: Sequence[int]) -> None:
        """The next block, of which only the lines of its points are known."""
        if numbers:
            self._starts.append(self.count)
            self._numbers.append(numbers)
            self.count += len(numbers)

    def _note_empty_rows(
        self, lines: list[str], before: int, data: list[Row], numbers: Sequence[int]
    ) -> None:
        for number, line in enumerate(lines, before + 1):
            if line.strip(f'{self._delimiter} \t\u00a0"\n'):
                continue
            following = bisect_left(numbers, number)
            if following < len(data):
                last_line, row = data[following]
                if number >= last_line - "".join(row).count("\n"):
                    continue  # the line is part of a cell
            self.after_empty_row.append(self.count + following)

    def drop_first(self) -> None:
        """The first row has turned out to be no point, so every index falls by one."""

        def shifted(indices: Sequence[int]) -> "array[int]":
            return array("i", (index - 1 for index in indices if index))

        self.count -= 1
        self._starts = [start - 1 for start in self._starts]
        self.after_empty_row = shifted(self.after_empty_row)
        self.marked = {key: shifted(found) for key, found in self.marked.items() if found[-1]}

    def number(self, index: int) -> int:
        block = bisect_right(self._starts, index) - 1
        return self._numbers[block][index - self._starts[block]]
