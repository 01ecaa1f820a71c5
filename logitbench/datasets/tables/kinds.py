"""What a column holds: numbers, categories, or something that a model should not be given."""

import re
from collections import Counter

import numpy as np
import pyarrow.compute as pc

from logitbench.datasets.tables.numbers import numbers_of
from logitbench.datasets.tables.table import Column, Table
from logitbench.datasets.text import Spelling, any_number, is_date, name_key
from logitbench.errors import InputError

_SAMPLE = 2000  # distinct values; of more, the commonest are looked at, and as many spread over the rest
_FEW = 20  # distinct values, which may well be the levels of a scale
_MOST_MARKS = 3  # distinct words among numbers, which may well be marks for a missing value
_LONGEST_MEASUREMENT = 15  # digits
_MANY_IDS = 100  # distinct values, which under a name such as `user_id` are no quantity even if they repeat
_LONG_RUN, _SHORT_RUN = 50, 5  # rows
_DELETED_SHARE = 0.2  # the most of a counter's steps that may skip numbers

_INDEX_NAME = re.compile(r"unnamed:\d+|index|idx|level0|#|\.\.\.1|row\.?(id|no|num|number|names?)?")
_ID_NAME = re.compile(r"(?:^|[\W_])(?:id|uuid|guid|key)$|^id[\W_]", re.IGNORECASE)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# With no break between its words, a name may end in "id" by chance.
_LIKELY_ID_NAME = re.compile(r"(?<!pa|.b|ac|al|lu|ip|qu|ol|gr|br|.o)id$|(?:^|[\W_])(?:no|nr|number)\.?$")
_DATE_NAME = re.compile(
    r"(?:^|[\W_])(?:date|dob|birthday|birthdate|created|updated|joined|signup)(?:$|[\W_])", re.IGNORECASE
)
# The open end of a scale, such as 3+, <5 or "4 or more", or a band such as 5-9.
_BAND = re.compile(
    r"\d\s*\+$|^[<>≤≥]=?\s*\d|^\d+\s*(-|to)\s*\d+$|(?<![a-z])(more|less|fewer|over|under|plus)\b"
)
_BOOLEANS = {"true", "false"}


def kind_of(table: Table, j: int, spelling: Spelling) -> str:
    """`number`, `category`, or what makes the column one to leave out."""
    column = table.columns[j]
    if column.declared == "text":
        return _kind_of_stored_text(table, j, spelling)
    if column.declared not in (None, "number"):
        return column.declared
    kind = column.declared or content_of(column, spelling)
    if kind == "number":
        return _kind_of_numbers(numbers_of(table, j, spelling), column, is_first=j == 0 and table.has_header)
    return kind


def content_of(column: Column, spelling: Spelling) -> str:
    """A column that is mostly numbers counts as numbers, so that its stray words are reported."""
    if column.words is None:
        return "number"
    census = _Census(column, spelling)
    if not census.cells:
        return "empty"
    if census.are_dates:
        return "date"
    if _holds_codes(column, census):
        return "ID" if census.is_near_unique else "category"
    return "number" if _holds_numbers(census) else census.kind_as_text


class _Census:
    """A column's distinct values, sorted into numbers and words. Missing values are left out."""

    def __init__(self, column: Column, spelling: Spelling) -> None:
        assert column.words is not None
        counts = np.bincount(column.values, minlength=len(column.words))
        order, stride = np.argsort(-counts, kind="stable"), max(1, len(counts) // _SAMPLE)
        self.cells = Counter[str]()  # that each value looked at stands for
        distinct: dict[str, int] = {}
        for chosen, weight in ((order[:_SAMPLE], 1), (order[_SAMPLE::stride], stride)):
            keys = spelling.keys(column.words.take(chosen).to_pylist())
            for key, count in zip(keys, counts[chosen].tolist(), strict=True):
                if key:
                    self.cells[key] += weight * count
                    distinct.setdefault(key, weight)
        gaps = spelling.markers(among_numbers=True)
        self.numbers = {key: number for key in self.cells if (number := any_number(key)) is not None}
        self.words = [key for key in self.cells if key not in self.numbers and key.lower() not in gaps]
        self.has_fractions = not all(number.is_integer() for number in self.numbers.values())
        self.is_near_unique = _is_near_unique(sum(distinct.values()), self.cells.total())

    @property
    def are_dates(self) -> bool:
        return sum(self.cells[key] for key in self.words if is_date(key)) > 0.6 * self.cells.total()

    @property
    def kind_as_text(self) -> str:
        return "near-unique text" if self.is_near_unique else "category"


def _holds_codes(column: Column, census: _Census) -> bool:
    """Whether the digits name things and do not measure them."""
    if census.words and _is_id_name(column.name):
        return True
    if any(len(key) > _LONGEST_MEASUREMENT and key.isdecimal() for key in census.numbers):
        return not census.has_fractions
    is_zero_padded = pc.any(pc.match_substring_regex(column.words, r"^\s*0\d+\s*$")).as_py()
    return is_zero_padded and not census.has_fractions


def _holds_numbers(census: _Census) -> bool:
    """Whether any words are strays among numbers, and not levels beside levels that are numbers."""
    words = census.words
    if not words:
        return bool(census.numbers)
    numbers = [key for key in census.numbers if key not in _BOOLEANS]
    if len(numbers) <= _FEW and not census.has_fractions and all(map(_BAND.search, words)):
        return False
    in_numbers = sum(census.cells[key] for key in numbers)
    share = in_numbers / (in_numbers + sum(census.cells[key] for key in words))
    if len(words) > _MOST_MARKS:
        return share >= 0.9 or (share >= 0.5 and census.has_fractions)
    seldom_repeat = len(numbers) > max(2, in_numbers / 2)
    return share >= 0.5 or census.has_fractions or seldom_repeat or len(numbers) > _FEW / 2


def _kind_of_stored_text(table: Table, j: int, spelling: Spelling) -> str:
    """What a file stores as text is not turned into numbers unasked."""
    census = _Census(table.columns[j], spelling.exact())
    if not census.cells:
        return "empty"
    if census.has_fractions and len(census.numbers) > _FEW and _holds_numbers(census):
        raise InputError(
            f"{table.where(j)(None)}: the file stores this column as text, but it holds many different "
            "numbers; list it under `numeric` to read them as numbers, or under `categorical` or `drop`"
        )
    return "date" if census.are_dates else census.kind_as_text


def _kind_of_numbers(values: np.ndarray, column: Column, *, is_first: bool) -> str:
    if (gaps := np.isnan(values)).any():
        values = values[~gaps]
    if not (n := len(values)):
        return "empty"
    if (values[:100] % 1).any() or (values != np.floor(values)).any():
        return "number"
    name, key = column.name, name_key(column.name)
    if (
        (is_first and not name)
        or key.startswith(("unnamed:0", "indexlevel"))
        or _counts_rows(values, is_first)
    ):
        return "row number"
    is_index, is_id = bool(_INDEX_NAME.fullmatch(key)), _is_id_name(name)
    if is_index or is_id or _LIKELY_ID_NAME.search(name.lower()):
        distinct = len(np.unique(values))
        if is_id and (distinct > _MANY_IDS or _is_near_unique(distinct, n)):
            return "ID"
        if distinct == n >= _SHORT_RUN:
            return "row number" if is_index else "ID"
    if column.declared is None and _DATE_NAME.search(_CAMEL_HUMP.sub(" ", name)):
        low, high = values.min(), values.max()
        if 20_000 < low <= high < 60_000 or 1900_01_01 <= low <= high < 2100_00_00:  # Excel's days, or digits
            return "date"
    return "number"


def _counts_rows(values: np.ndarray, is_first: bool) -> bool:
    """Whether whole numbers go up by one from row to row, but for the few rows that were deleted.

    A run may also be a real quantity, such as years or doses, so it must come first or start at 0 or 1, and
    a short run must do both.
    """
    starts_at_one = values[0] in (0, 1)
    shortest = _SHORT_RUN if is_first and starts_at_one else _LONG_RUN
    if not (is_first or starts_at_one) or len(values) < shortest or values[1] <= values[0]:
        return False
    steps = np.diff(values)
    return bool(steps.min() > 0 and np.count_nonzero(steps > 1) <= _DELETED_SHARE * len(values))


def _is_near_unique(distinct: int, cells: int) -> bool:
    return distinct > max(_FEW, cells / 2) or (cells >= 8 and distinct > 0.9 * cells)


def _is_id_name(name: str) -> bool:
    return _ID_NAME.search(_CAMEL_HUMP.sub(" ", name)) is not None
