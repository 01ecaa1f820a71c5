"""What every reader of tables gives: columns of numbers or of text, and a way back to each row's line."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logitbench.datasets.labels import Where
from logitbench.datasets.text import Spelling, any_number, tidy, written
from logitbench.errors import InputError
from logitbench.wording import counted, listed, quoted

_CELLS_AT_ONCE = 1 << 20
ROWS_WORTH_THREADS = 20_000
EMPTY_LEVEL = "(empty)"  # the name of a declared level that is the empty string


@dataclass(frozen=True)
class Column:
    """Numbers, with NaN for a gap; or, if there are `words`, each row's position among them."""

    name: str
    values: np.ndarray
    words: pa.Array | None = None
    declared: str | None = None  # the kind, or "text", where the format records one

    @classmethod
    def of_arrow(cls, name: str, cells: pa.ChunkedArray, declared: str | None = None) -> "Column":
        name, kind, types = tidy(name), cells.type, pa.types
        if types.is_dictionary(kind):
            coded = cells.combine_chunks()
            codes = coded.indices.cast(pa.int32()).fill_null(-1).to_numpy()
            column = cls.of_levels(name, codes, coded.dictionary.to_pylist())
            if not (kind.ordered or declared):  # the levels are merely in the order in which they came
                column = column.with_sorted_words()
            return replace(column, declared=declared or column.declared)
        if types.is_float32(kind):
            return cls(name, cells.to_numpy(), declared=declared)
        if types.is_timestamp(kind) or types.is_date(kind):
            seconds = cells.cast(pa.timestamp("s"), safe=False).cast(pa.int64())
            return cls(name, seconds.to_numpy() / 86_400, declared="date")
        if types.is_duration(kind):
            cells = cells.cast(pa.duration("us"), safe=False).cast(pa.int64())
            return cls(name, cells.to_numpy() / 1e6, declared="number")
        if types.is_decimal(kind) and kind.scale > 0:  # with no fraction it may be a long ID
            cells, kind = cells.cast(pa.string()), pa.float64()  # the direct cast can be off by a bit
        is_exact = types.is_integer(kind) and all(
            abs(v.as_py() or 0) <= 2**53 for v in pc.min_max(cells).values()
        )
        if is_exact or types.is_floating(kind) or types.is_null(kind):
            return cls(name, cells.cast(pa.float64()).to_numpy(), declared=declared)
        try:
            text = cells.cast(pa.large_string()).fill_null("").combine_chunks().dictionary_encode()
        except pa.ArrowException:
            return cls(name, np.full(len(cells), np.nan), declared="unreadable")
        return cls(name, text.indices.to_numpy(), text.dictionary, declared)

    @classmethod
    def of_floats(cls, name: str, values: np.ndarray) -> "Column":
        return cls(tidy(name), values)

    @classmethod
    def of_levels(cls, name: str, codes: np.ndarray, levels: Sequence[object]) -> "Column":
        """A declared category. `codes` are positions in `levels`, or -1 for a gap."""
        words = pa.array([*map(_level_name, levels), ""], pa.large_string())
        return cls(tidy(name), np.where(codes < 0, np.int32(len(levels)), codes), words, "category")

    def with_sorted_words(self) -> "Column":
        assert self.words is not None
        order = pc.sort_indices(self.words).to_numpy()
        return replace(self, values=np.argsort(order)[self.values], words=self.words.take(order))

    def spelling(self, usual: Spelling) -> Spelling:
        return usual.exact() if self.declared in ("category", "text") else usual

    def as_words(self) -> tuple[np.ndarray, list[str]]:
        """Each row's position in a list of the distinct values, as text."""
        if self.words is not None:
            return self.values, self.words.to_pylist()
        distinct, codes = np.unique(self.values, return_inverse=True)
        return codes, ["" if value != value else written(value) for value in distinct.tolist()]

    def cell(self, row: int) -> str:
        value = self.values[row]
        if self.words is not None:
            return tidy(self.words[value].as_py())
        return "" if np.isnan(value) else written(float(value))

    def is_blank_at(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        if self.words is None:
            return np.isnan(self.values[rows])
        is_blank = pc.equal(pc.utf8_trim_whitespace(self.words), "")
        return is_blank.to_numpy(zero_copy_only=False)[self.values[rows]]

    def repeats_name(self) -> np.ndarray:
        """For each row, whether its cell is the column's name."""
        if self.words is None:
            return self.values == any_number(self.name) if self.name else self.is_blank_at()
        words = pc.utf8_lower(pc.utf8_trim(self.words, ' "\ufeff'))
        return pc.equal(words, self.name.lower()).to_numpy(zero_copy_only=False)[self.values]

    def taken(self, rows: np.ndarray) -> "Column":
        if self.words is None:
            return replace(self, values=self.values[rows])
        used, codes = np.unique(self.values[rows], return_inverse=True)
        return replace(self, values=codes, words=self.words.take(used))


def _level_name(level: object) -> str:
    """As the same value is written when it comes in a column that is not declared a category."""
    if isinstance(level, bool):
        return str(level).lower()
    if isinstance(level, float):
        return written(level)
    return "" if level is None else str(level) or EMPTY_LEVEL


@dataclass
class Table:
    origin: str
    columns: list[Column]
    place: Callable[[int], str] = lambda row: f"row {row + 1}"
    notes: list[str] = field(default_factory=list)
    has_header: bool = True
    decimal: str | None = None  # the decimal mark, if the file shows which it uses
    target: int | None = None  # positions that the source gives, for a spec that names none
    weight: int | None = None
    row_weights: np.ndarray | None = None  # that the source gives apart from the columns

    def __post_init__(self) -> None:
        # A separator at the end of each line is not a column.
        while len(self.columns) > 1 and not self.columns[-1].name and self.columns[-1].is_blank_at().all():
            self.columns.pop()

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].values)

    @property
    def names(self) -> list[str]:
        return [column.name or f"column {j + 1}" for j, column in enumerate(self.columns)]

    def without_repeated_headers(self) -> "Table":
        """Files that were joined end to end have the header again where each of them began."""
        if not self.has_header:
            return self
        repeats = np.ones(self.n_rows, dtype=bool)
        # Text goes first, since it rules out nearly every row at once.
        for column in sorted(self.columns, key=lambda column: column.words is None):
            repeats &= column.repeats_name()
            if not repeats.any():
                return self
        if repeats.all():
            raise InputError(f"{self.origin}: every row repeats the header")
        kept, names = np.flatnonzero(~repeats), listed(map(quoted, self.names), 4)
        return replace(
            self,
            columns=[column.taken(kept) for column in self.columns],
            place=lambda row: self.place(int(kept[row])),
            notes=[
                *self.notes,
                f"Left out {counted(self.n_rows - len(kept), 'repeat')} of the header ({names}).",
            ],
        )

    def where(self, j: int) -> Where:
        name = self.columns[j].name
        column = f"column {j + 1} ({quoted(name)})" if name else f"column {j + 1}"
        return lambda row: ", ".join([self.origin, *([] if row is None else [self.place(row)]), column])


def mapped(function: Callable[[Any], Any], items: Iterable[Any], *, is_worth_threads: bool) -> list[Any]:
    if not is_worth_threads:
        return list(map(function, items))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(function, items))


def columns_of(
    names: Sequence[str], arrays: list[pa.ChunkedArray], declared: Sequence[str | None] = ()
) -> list[Column]:
    """Empties `arrays` on the way, so that their memory is free before the matrix is made."""

    def convert(j: int) -> Column:
        cells, arrays[j] = arrays[j], None
        return Column.of_arrow(names[j], cells, declared[j] if declared else None)

    columns = (
        mapped(convert, range(len(names)), is_worth_threads=len(arrays[0]) >= ROWS_WORTH_THREADS)
        if arrays
        else []
    )
    pa.default_memory_pool().release_unused()
    return columns


def text_arrays(rows: Iterable[Sequence[str]], width: int) -> list[pa.ChunkedArray]:
    """The columns of `rows`, with only a block of them held as Python strings at a time."""
    rows, chunks = iter(rows), [list[pa.Array]() for _ in range(width)]
    while block := list(islice(rows, max(100, _CELLS_AT_ONCE // width))):
        for column, cells in zip(chunks, zip(*block, strict=True), strict=True):
            column.append(pa.array(cells, pa.large_string()))
    return [pa.chunked_array(column, pa.large_string()) for column in chunks]
