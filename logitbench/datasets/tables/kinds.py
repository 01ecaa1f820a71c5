"""What a column holds: numbers, categories, or something that a model should not be given."""

import re
from collections import Counter

import numpy as np

from logitbench.datasets.tables.numbers import numbers_of
from logitbench.datasets.tables.table import Column, Table
from logitbench.datasets.text import Spelling, any_number, is_date, name_key

_SAMPLE = 2000  # distinct values; of more, the commonest are looked at, and as many spread over the rest
_INDEX_NAME = re.compile(r"unnamed:\d+|indexlevel\d+|index|idx|level0|#|row(id|no|num|number|names?)?")
_ID_NAME = re.compile(r"(?:^|[\W_])(?:id|uuid|guid|key)$|^id[\W_]", re.IGNORECASE)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# With no break between its words, a name may end in "id" by chance.
_LIKELY_ID_NAME = re.compile(r"(?<!pa|.b|ac|al|lu|ip|qu|ol|gr|br|.o)id$|(?:^|[\W_])(?:no|nr|number)\.?$")
_DATE_NAME = re.compile(
    r"(?:^|[\W_])(?:date|dob|birthday|birthdate|created|updated|joined|signup)(?:$|[\W_])", re.IGNORECASE
)
_BOOLEANS = {"true", "false"}


def kind_of(table: Table, j: int, spelling: Spelling) -> str:
    """`number`, `category`, or what makes the column one to leave out."""
    column = table.columns[j]
    if column.declared not in (None, "number"):
        return column.declared
    kind = column.declared or content_of(column, spelling)
    if kind == "number":
        return _kind_of_numbers(numbers_of(table, j, spelling), column.name, j == 0 and table.has_header)
    return kind


def content_of(column: Column, spelling: Spelling) -> str:
    """A column that is mostly numbers counts as numbers, so that its stray words are reported."""
    if column.words is None:
        return "number"
    cells, distinct = _census(column, spelling)
    gaps = spelling.markers(among_numbers=True)
    numbers = {key: number for key in cells if (number := any_number(key)) is not None}
    words = [key for key in cells if key not in numbers and key.lower() not in gaps]
    is_near_unique = _is_near_unique(distinct.total(), cells.total())
    if not words:
        if is_near_unique and any(len(key) > 15 and key.isdecimal() for key in numbers):
            return "ID"  # no measurement has that many digits
        return "number" if numbers else "category" if cells else "empty"
    if is_near_unique and _is_id_name(column.name):
        return "ID"
    if sum(cells[key] for key in words if is_date(key)) > 0.6 * cells.total():
        return "date"
    numbers = {key: number for key, number in numbers.items() if key.lower() not in _BOOLEANS}
    in_numbers = sum(cells[key] for key in numbers)
    share = in_numbers / (in_numbers + sum(cells[key] for key in words))
    has_fractions = not all(number.is_integer() for number in numbers.values())
    if (
        share >= 0.9
        or (share >= 0.5 and has_fractions)
        or (len(words) <= 3 and (share >= 0.5 or len(numbers) > 10))
    ):
        return "number"
    return "near-unique text" if is_near_unique else "category"


def _census(column: Column, spelling: Spelling) -> tuple[Counter[str], Counter[str]]:
    """For each value looked at, the cells and the distinct values that it stands for. Gaps are left out."""
    assert column.words is not None
    counts = np.bincount(column.values, minlength=len(column.words))
    order, stride = np.argsort(-counts, kind="stable"), max(1, len(counts) // _SAMPLE)
    cells, distinct = Counter[str](), Counter[str]()
    for chosen, weight in ((order[:_SAMPLE], 1), (order[_SAMPLE::stride], stride)):
        keys = spelling.keys(column.words.take(chosen).to_pylist())
        for key, count in zip(keys, counts[chosen].tolist(), strict=True):
            if key:
                cells[key] += weight * count
                distinct.setdefault(key, weight)
    return cells, distinct


def _kind_of_numbers(values: np.ndarray, name: str, is_first: bool) -> str:
    if (gaps := np.isnan(values)).any():
        values = values[~gaps]
    if not (n := len(values)):
        return "empty"
    if (values[:100] % 1).any():
        return "number"
    low, high = values.min(), values.max()
    if (is_first and not name) or name_key(name).startswith(("unnamed:0", "indexlevel")):
        return "row number"
    # A short run may be a real quantity, such as years or doses, unless it is first and counts the rows.
    is_run = high - low + 1 == n and (n >= 50 or (is_first and low in (0, 1) and n >= 5))
    is_index, is_id = bool(_INDEX_NAME.fullmatch(name_key(name))), _is_id_name(name)
    if is_run or is_index or is_id or _LIKELY_ID_NAME.search(name.lower()):
        distinct = len(np.unique(values))
        if (values % 1).any():
            return "number"
        if is_id and (distinct > 100 or _is_near_unique(distinct, n)):
            return "ID"
        if distinct == n >= 5:
            return "row number" if is_run or is_index else "ID"
    is_day_count = 20_000 < low <= high < 60_000 or 1900_01_01 <= low <= high < 2100_00_00
    return "date" if is_day_count and _DATE_NAME.search(_CAMEL_HUMP.sub(" ", name)) else "number"


def _is_near_unique(distinct: int, cells: int) -> bool:
    return distinct > max(20, cells / 2) or (cells >= 8 and distinct > 0.9 * cells)


def _is_id_name(name: str) -> bool:
    return _ID_NAME.search(_CAMEL_HUMP.sub(" ", name)) is not None
