"""Weka's ARFF, dense or sparse. SciPy's reader takes neither sparse rows nor strings, and names no line."""

import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
from scipy.sparse import csr_array, hstack

from logitbench.datasets.arrays import Arrays
from logitbench.datasets.columns import find_column
from logitbench.datasets.formats.file import DataFile
from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.tables.table import Table, columns_of, text_arrays
from logitbench.datasets.text import fold
from logitbench.errors import InputError
from logitbench.wording import counted, listed, quoted

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(?:\{{(.*)\}}|(\w+))", re.IGNORECASE)
_FIELD = re.compile(rf"(?:^|,)\s*((?:\d+\s+)?(?:{_QUOTED})(?=\s*(?:,|$))|[^,]*)")
_COMMENT = re.compile(rf"({_QUOTED})|(?:^|\s)%.*")
_KINDS = {"numeric": "number", "real": "number", "integer": "number", "string": None, "date": "date"}


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: str | None
    levels: list[str]


def read(file: DataFile, spec: DatasetSpec) -> Table | Arrays:
    attributes, start = _header(file)
    first = next(_lines(file, start), None)
    if first is None:
        raise InputError(f"{file}: there are no rows after @data")
    names = [attribute.name for attribute in attributes]
    # Weka's class is the last attribute, though some collections put one called class first.
    target = next((j for j, name in enumerate(names) if name.lower() == "class"), len(names) - 1)
    place = partial(_place, file, start)
    if first[1].startswith("{"):
        return _sparse(file, start, attributes, target, spec)
    arrays = text_arrays(
        (_dense_row(file, *line, len(names)) for line in _lines(file, start, True)), len(names)
    )
    columns = columns_of(names, arrays, [attribute.kind for attribute in attributes])
    table = Table(str(file), columns, place, [*file.notes, "Read as ARFF."], decimal=".", target=target)
    for j, (attribute, column) in enumerate(zip(attributes, columns, strict=True)):
        if attribute.levels:
            codes, words = column.as_words()
            known = {"", "?", *map(fold, attribute.levels)}
            if (
                stray := next((i for i, word in enumerate(words) if fold(word) not in known), None)
            ) is not None:
                raise InputError(
                    f"{table.where(j)(int((codes == stray).argmax()))}: {quoted(words[stray])} is not one of "
                    f"the declared values, {listed(list(map(quoted, attribute.levels)))}"
                )
    return table


def _lines(file: DataFile, after: int, shown: bool = False) -> Iterator[tuple[int, str]]:
    with file.text() as stream, file.progress("Reading", file.utf8, shown) as reached:
        for number, line in enumerate(islice(stream, after, None), after + 1):
            if line := (_COMMENT.sub(lambda match: match[1] or "", line) if "%" in line else line).strip():
                yield number, line
            if not number % 1024:
                reached(stream.buffer.tell())


def _place(file: DataFile, start: int, row: int) -> str:
    return f"line {next(islice(_lines(file, start), row, None))[0]}"


def _header(file: DataFile) -> tuple[list[_Attribute], int]:
    """The attributes, and the line of @data."""
    attributes: list[_Attribute] = []
    for number, line in _lines(file, 0):
        match = _ATTRIBUTE.match(line)
        if match and match[2] is not None:
            attributes.append(
                _Attribute(_unquoted(match[1]), "category", list(map(_unquoted, _fields(match[2]))))
            )
        elif match and match[3].lower() in _KINDS:
            attributes.append(_Attribute(_unquoted(match[1]), _KINDS[match[3].lower()], []))
        elif line.lower() == "@data" and attributes:
            return attributes, number
        elif not line.lower().startswith("@relation"):
            raise InputError(
                f"{file}, line {number}: expected @data, or an @attribute of a usual type, not {quoted(line)}"
            )
    raise InputError(f"{file}: there is no @data line")


def _fields(text: str) -> list[str]:
    if "'" in text or '"' in text:
        return _FIELD.findall(text)
    return text.split("," if "," in text or "\t" not in text else "\t")


def _unquoted(field: str) -> str:
    field = field.strip()
    return (
        re.sub(r"\\([\\'\"%])", r"\1", field[1:-1])
        if field[:1] in "'\"" and field[-1:] == field[:1]
        else field
    )


def _dense_row(file: DataFile, number: int, line: str, width: int) -> list[str]:
    fields = _fields(line)
    if len(fields) != width:
        raise InputError(
            f"{file}, line {number}, column {min(len(fields), width) + 1}: the row has "
            f"{counted(len(fields), 'field')}, but there are {width:,} attributes"
        )
    return list(map(_unquoted, fields)) if "'" in line or '"' in line else fields


def _sparse(
    file: DataFile, start: int, attributes: list[_Attribute], target: int, spec: DatasetSpec
) -> Arrays:
    """An absent value is 0, which for a nominal attribute is its first level."""
    stored, names = _stored_values(file, start, attributes), [attribute.name for attribute in attributes]
    target = target if spec.target is None else find_column(spec.target, names, str(file))
    weight = None if spec.weight is None else find_column(spec.weight, names, str(file))
    columns, features, notes = stored.tocsc(), list[str](), [*file.notes, "Read as sparse ARFF."]

    def values_of(j: int) -> np.ndarray:
        return columns[:, [j]].toarray().ravel()

    y = values_of(target)
    if levels := attributes[target].levels:
        y = np.array([*levels, ""])[np.nan_to_num(y, nan=len(levels)).astype(int)]
    others = {j: attribute for j, attribute in enumerate(attributes) if j not in (target, weight)}
    # A column for the first of two levels would make nearly every row's zero a stored one.
    direct = [
        j for j, attribute in others.items() if attribute.kind == "number" or 0 < len(attribute.levels) <= 2
    ]
    blocks, features = [stored[:, direct]], [names[j] for j in direct]
    coded = [j for j, attribute in others.items() if len(attribute.levels) > 2]
    for j in coded:
        codes, n = np.nan_to_num(values_of(j), nan=len(others[j].levels)).astype(int), stored.shape[0]
        blocks.append(
            csr_array(
                (np.ones(n), codes, np.arange(n + 1)), shape=(n, max(codes.max() + 1, len(others[j].levels)))
            )
        )
        features += [
            f"{names[j]}={level}" for level in [*others[j].levels, "(missing)"][: blocks[-1].shape[1]]
        ]
    for action, chosen in (
        ("Took the target from the column", [target] if spec.target is None else []),
        ("One-hot coded", coded),
        ("Left out the text and dates in", sorted(others.keys() - {*direct, *coded})),
    ):
        notes += [f"{action} {listed([quoted(names[j]) for j in chosen])}."] if chosen else []
    weights = None if weight is None else values_of(weight)
    X, place = hstack(blocks, format="csr"), partial(_place, file, start)
    return Arrays(str(file), X, y, weights, features, place, notes, has_chosen_columns=True)


def _stored_values(file: DataFile, start: int, attributes: list[_Attribute]) -> csr_array:
    positions = [{fold(level): i for i, level in enumerate(attribute.levels)} for attribute in attributes]
    values, indices, starts = array("d"), array("i"), array("q", [0])
    for number, line in _lines(file, start, True):
        if not (line.startswith("{") and line.endswith("}")):
            raise InputError(f"{file}, line {number}: a sparse row is written {{index value, ...}}")
        for field in _fields(line[1:-1]) if line[1:-1].strip() else []:
            try:
                index, text = field.split(None, 1)
                if (j := int(index)) < 0:
                    raise IndexError
                value = _value(text, attributes[j], positions[j])
            except (ValueError, LookupError):
                raise InputError(
                    f"{file}, line {number}, {quoted(field.strip())}: expected an index from 0 to "
                    f"{len(attributes) - 1}, and then a finite number or a declared value"
                ) from None
            indices.append(j)
            values.append(value)
        if len(set(indices[starts[-1] :])) < len(indices) - starts[-1]:
            raise InputError(f"{file}, line {number}: an index is given twice")
        starts.append(len(indices))
    parts = tuple(np.asarray(part) for part in (values, indices, starts))
    return csr_array(parts, shape=(len(starts) - 1, len(attributes)))


def _value(text: str, attribute: _Attribute, positions: dict[str, int]) -> float:
    if text.strip() == "?":
        return np.nan
    if attribute.kind != "number":
        return positions[fold(_unquoted(text))] if positions else 0.0
    if abs(number := float(text)) == np.inf:
        raise ValueError
    return number
