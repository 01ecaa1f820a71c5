"""What every reader of tables gives: columns of numbers or of text, and a way back to each row's line."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logitbench.datasets.labels import Where
from logitbench.datasets.text import tidy, written
from logitbench.wording import quoted

_CELLS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class Column:
    """Numbers, with NaN for a gap; or, if there are `words`, each row's position among them."""

    name: str
    values: np.ndarray
    words: pa.Array | None = None
    declared: str | None = None  # the kind, where the format records one

    @classmethod
    def of_arrow(cls, name: str, cells: pa.ChunkedArray, declared: str | None = None) -> "Column":
        name, kind, types = tidy(name), cells.type, pa.types
        if types.is_dictionary(kind):
            is_coded = types.is_integer(kind.value_type)  # of text, a dictionary may be mere compression
            return cls.of_arrow(name, cells.cast(kind.value_type), "category" if is_coded else declared)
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

    @property
    def is_blank(self) -> bool:
        if self.words is None:
            return bool(np.isnan(self.values).all())
        return not pc.any(pc.not_equal(pc.utf8_trim_whitespace(self.words), "")).as_py()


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

    def __post_init__(self) -> None:
        # A separator at the end of each line is not a column.
        while len(self.columns) > 1 and not self.columns[-1].name and self.columns[-1].is_blank:
            self.columns.pop()

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].values)

    @property
    def names(self) -> list[str]:
        return [column.name or f"column {j + 1}" for j, column in enumerate(self.columns)]

    def where(self, j: int) -> Where:
        name = self.columns[j].name
        column = f"column {j + 1} ({quoted(name)})" if name else f"column {j + 1}"
        return lambda row: ", ".join([self.origin, *([] if row is None else [self.place(row)]), column])


def columns_of(
    names: Sequence[str], arrays: list[pa.ChunkedArray], declared: Sequence[str | None] = ()
) -> list[Column]:
    """Empties `arrays` on the way, so that their memory is free before the matrix is made."""

    def convert(j: int) -> Column:
        cells, arrays[j] = arrays[j], None
        return Column.of_arrow(names[j], cells, declared[j] if declared else None)

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        columns = list(pool.map(convert, range(len(names))))
    pa.default_memory_pool().release_unused()
    return columns


def text_arrays(rows: Iterable[Sequence[str]], width: int) -> list[pa.ChunkedArray]:
    """The columns of `rows`, with only a block of them held as Python strings at a time."""
    rows, chunks = iter(rows), [list[pa.Array]() for _ in range(width)]
    while block := list(islice(rows, max(100, _CELLS_AT_ONCE // width))):
        for column, cells in zip(chunks, zip(*block, strict=True), strict=True):
            column.append(pa.array(cells, pa.large_string()))
    return [pa.chunked_array(column, pa.large_string()) for column in chunks]
