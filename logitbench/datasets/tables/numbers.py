"""A column as numbers, or the place of the first cell that is not one."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logitbench.datasets.tables.table import Table
from logitbench.datasets.text import (
    Spelling,
    any_number,
    decimal_mark,
    is_ambiguous,
    may_be_list,
    parse_number,
    tidy,
)
from logitbench.errors import InputError
from logitbench.wording import quoted

_REMEDY = (
    "correct it, or list the word under `missing` if it means that there is no value, or list the column "
    "under `categorical` or `drop`"
)
_LIST_OR_FRACTION = (
    "may be a list of options or a number with a decimal comma; list the column under `categorical` for the "
    "first, or set `decimal` to ',' for the second"
)


def numbers_of(table: Table, j: int, spelling: Spelling) -> np.ndarray:
    """Finite numbers, with NaN for a missing one."""
    column = table.columns[j]
    values = column.values if column.words is None else _parsed(table, j, spelling)[column.values]
    if codes := [number for word in spelling.missing or () if (number := any_number(word)) is not None]:
        values = np.where(np.isin(values, codes), np.nan, values)
    if (infinite := np.isinf(values)).any():
        raise InputError(f"{table.where(j)(int(infinite.argmax()))}: the value is infinite")
    return values


def days_of(table: Table, j: int, spelling: Spelling) -> np.ndarray:
    """Dates as days since 1970. Only the ISO order is taken, since 01/02/2024 is two different days."""
    column = table.columns[j]
    if column.words is None:
        return column.values
    days = np.full(len(column.words), np.nan)
    for i, key in enumerate(spelling.keys(column.words.to_pylist())):
        try:
            days[i] = (np.datetime64(key.upper() or "NaT", "s") - np.datetime64(0, "s")) / np.timedelta64(
                1, "D"
            )
        except ValueError:
            raise _fault(table, j, i, "is not a date of the form 2024-01-31") from None
    return days[column.values]


def _parsed(table: Table, j: int, spelling: Spelling) -> np.ndarray:
    """The number that each distinct word stands for. Arrow takes the plain ones, and Python the rest."""
    words = pc.utf8_trim_whitespace(table.columns[j].words)
    mark = spelling.decimal or table.decimal
    if mark is None:
        marked = words.filter(pc.match_substring_regex(words, r"\d[.,]\d"))[:1000].to_pylist()
        mark = decimal_mark(marked)
        if mark is None and (unclear := [word for word in marked if is_ambiguous(word)]):
            raise _fault(
                table,
                j,
                words.index(unclear[0]).as_py(),
                "may have a decimal mark or a thousands separator; set `decimal` to '.' or ','",
            )
    mark = mark or "."
    if spelling.decimal is None and (options := _list_of_options(words, mark)):
        raise _fault(table, j, words.index(options).as_py(), _LIST_OR_FRACTION)
    is_plain = pc.match_substring_regex(words, rf"^-?\d+([{mark}]\d*)?([eE][-+]?\d+)?$")
    plain = pc.replace_substring(pc.if_else(is_plain, words, None), ",", ".")
    numbers = plain.cast(pa.float64()).to_numpy(zero_copy_only=False, writable=True)
    others, markers = np.isnan(numbers).nonzero()[0], spelling.markers(among_numbers=True)
    for i, word in zip(others, words.take(others).to_pylist(), strict=True):
        if tidy(word).lower() in markers:
            continue
        if (number := parse_number(word, mark)) is None:
            fault = (
                f"is not a number, in a column of numbers; {_REMEDY}"
                if any_number(word) is None
                else f"is not a number if the decimal mark is {mark!r}; set `decimal`, or {_REMEDY}"
            )
            raise _fault(table, j, i, fault)
        numbers[i] = number
    return numbers


def _list_of_options(words: pa.Array, mark: str) -> str | None:
    """A word such as `1,3`, if all the column's commas may be those of a survey's multiple choices."""
    with_commas = words.filter(pc.match_substring(words, ","))[:1000].to_pylist()
    if not with_commas or not all(map(may_be_list, with_commas)):
        return None
    if pc.any(pc.match_substring(words, ".")).as_py():
        return None
    # Where commas are decimal marks, it takes more: options are also chosen alone, and not all are halves.
    options = {option for word in with_commas for option in word.split(",")}
    alone = options.intersection(words[:1000].to_pylist())
    endings = {word.rpartition(",")[2] for word in with_commas}
    return with_commas[0] if mark == "." or (len(alone) > len(options) / 2 and len(endings) > 1) else None


def _fault(table: Table, j: int, word: int, fault: str) -> InputError:
    row = int((table.columns[j].values == word).argmax())
    return InputError(f"{table.where(j)(row)}: {quoted(table.columns[j].cell(row))} {fault}")
