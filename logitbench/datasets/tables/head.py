"""The first rows of a CSV file or a sheet, and whether one of them is like the others."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from logitbench.datasets.text import Spelling, any_number, fold, is_date

HEAD_ROWS = 200
_JUDGES = 30  # the columns, from each end, that are looked at
_NUMBER = "0"  # stands for every number and date
_ROWS_PER_HEADER = 4  # at the least, in files that were joined
_SHORTEST_AXIS = 3  # numbers


class Record(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(1 for cell in self.cells if cell.strip())


def usual_width(records: list[Record]) -> tuple[int, int]:
    """The commonest number of cells in a row, and how many rows have it."""
    widths = Counter(len(record.cells) for record in records)
    return max(widths.items(), key=lambda item: item[::-1], default=(0, 0))


class Head:
    def __init__(self, records: list[Record], missing: tuple[str, ...] | None) -> None:
        self.width, _ = usual_width(records)
        self._rows = [record for record in records if len(record.cells) == self.width]
        self._gaps = Spelling(missing).markers(among_numbers=True)
        self._seen: dict[int, Counter[str]] = {}
        for j in range(self.width):
            if j < _JUDGES or j >= self.width - _JUDGES:
                self._seen[j] = Counter(self._sort(row.cells[j]) for row in self._rows)
                del self._seen[j][""]
        self._count_repeated_headers_once()

    def _count_repeated_headers_once(self) -> None:
        """A header comes again where files were joined, and its copies must not vouch for each other."""
        rows = Counter(tuple(fold(row.cells[j]) for j in self._seen) for row in self._rows)
        for cells, copies in rows.items():
            if 1 < copies <= len(self._rows) / _ROWS_PER_HEADER:
                sorts = zip(self._seen, map(self._sort, cells), strict=True)
                words = {j: sort for j, sort in sorts if sort not in ("", _NUMBER)}
                if all(self._seen[j][word] == copies for j, word in words.items()):
                    for j, word in words.items():
                        self._seen[j][word] = 1

    def is_unlike_data(self, record: Record) -> bool:
        return len(self.odd_columns(record)) >= len(self._usual_columns(record)) or self._names_an_axis(
            record
        )

    def describes_columns(self, record: Record, header: Record) -> bool:
        """Some cell is unlike its column, and none is like it, unless by repeating the column's name."""
        if len(record.cells) != self.width or not self.odd_columns(record):
            return False
        return all(record.cells[j : j + 1] == header.cells[j : j + 1] for j in self._usual_columns(record))

    def odd_columns(self, record: Record) -> list[int]:
        """Where `record` has a value that occurs nowhere else, in a column whose other values repeat."""
        return [
            j
            for j, count in self._counts(record).items()
            if count <= 1 and len(self._seen[j]) <= self._seen[j].total() / 2 + 1
        ]

    def _usual_columns(self, record: Record) -> list[int]:
        return [j for j, count in self._counts(record).items() if count > 1]

    def _counts(self, record: Record) -> dict[int, int]:
        """How often each filled cell's like occurs in its column."""
        sorts = {j: self._sort(record.cells[j]) for j in self._seen if j < len(record.cells)}
        return {j: self._seen[j][sort] for j, sort in sorts.items() if sort}

    def _sort(self, cell: str) -> str:
        """A word stands for itself, and all numbers and dates are alike."""
        if cell.strip().lower() in self._gaps:
            return ""
        return _NUMBER if any_number(cell) is not None or is_date(cell) else fold(cell)

    def _names_an_axis(self, record: Record) -> bool:
        """Whether the columns are named by numbers: pandas' 0, 1, 2, or a word and wavelengths or years."""
        filled = [cell.strip() for cell in record.cells if cell.strip()]
        if len(filled) >= _SHORTEST_AXIS and filled == [str(j) for j in range(len(filled))]:
            return True
        numbers = self._numbers(record)
        steps = [round(after - before, 6) for before, after in pairwise(numbers.values())]
        if len(numbers) < _SHORTEST_AXIS or not self.odd_columns(record) or min(steps) <= 0 <= max(steps):
            return False
        below = [self._numbers(row) for row in self._rows if row.line > record.line]

        def is_apart(j: int) -> bool:
            column = [row[j] for row in below if j in row]
            return bool(column) and not min(column) <= numbers[j] <= max(column)

        return len(set(steps)) == 1 or all(map(is_apart, numbers))

    def _numbers(self, record: Record) -> dict[int, float]:
        read = {j: any_number(record.cells[j]) for j in self._seen if j < len(record.cells)}
        return {j: number for j, number in read.items() if number is not None}
