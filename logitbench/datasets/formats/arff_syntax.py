"""The header and the rows of an ARFF file, split into values as Weka splits them.

SciPy's reader and liac-arff take neither row weights nor values parted by tabs or spaces.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import isfinite
from typing import NamedTuple

from logitbench.datasets.formats.file import DataFile
from logitbench.errors import InputError
from logitbench.wording import counted, listed, quoted

# Commas and white space part the tokens: a quoted value, a brace, a comment, or a bare word.
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[{}]|%.*|[^\x00- ,{}%]+""")
_NOT_BARE = re.compile(r"""['"{}%]|[^\x00-\x7f]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS = {"numeric": "number", "real": "number", "integer": "number", "string": "text", "date": "date"}
MISSING = "?"  # only when it is bare


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: str
    levels: list[str]

    @cached_property
    def positions(self) -> dict[str, int]:
        return {level: i for i, level in enumerate(self.levels)}

    def number(self, token: str) -> float:
        """A numeric value itself, or a nominal value's position. Raises a ValueError that says why not."""
        if token == MISSING:
            return float("nan")
        value = unquoted(token)
        if self.kind == "category":
            if value not in self.positions:
                known = listed(map(quoted, self.levels))
                raise ValueError(f"{quoted(value)} is not one of the declared values, {known}")
            return self.positions[value]
        try:
            number = float(value)
        except ValueError:
            raise ValueError(f"{quoted(value)} is not a number") from None
        if abs(number) == float("inf"):
            raise ValueError("the value is infinite")
        return number


class Row(NamedTuple):
    line: int
    indices: list[int] | None  # of the attributes that a sparse row has tokens for
    tokens: list[str]
    weight: float


class Arff:
    def __init__(self, file: DataFile) -> None:
        self.file = file
        self.attributes: list[Attribute] = []
        self._data_line = self._read_header()

    def rows(self, *, shown: bool = False) -> Iterator[Row]:
        for line, tokens in self._lines(self._data_line, shown):
            try:
                yield self._row(line, tokens)
            except ValueError as error:
                raise InputError(f"{self.file}, line {line}: {error}") from None

    def place(self, row: int) -> str:
        return f"line {next(islice(self._lines(self._data_line), row, None))[0]}"

    def fault(self, place: str, j: int, error: ValueError) -> InputError:
        return InputError(
            f"{self.file}, {place}, column {j + 1} ({quoted(self.attributes[j].name)}): {error}"
        )

    def _lines(self, after: int, shown: bool = False) -> Iterator[tuple[int, list[str]]]:
        with self.file.text() as stream, self.file.progress("Reading", self.file.utf8, shown) as reached:
            for number, line in enumerate(islice(stream, after, None), after + 1):
                if tokens := _tokens(line):
                    yield number, tokens
                if not number % 1024:
                    reached(stream.buffer.tell())

    def _read_header(self) -> int:
        for line, tokens in self._lines(0):
            keyword = tokens[0].lower()
            if keyword == "@data" and self.attributes:
                return line
            if keyword == "@attribute" and (attribute := _attribute(tokens[1:])):
                self.attributes.append(attribute)
            elif keyword != "@relation":
                raise InputError(
                    f"{self.file}, line {line}: expected @data, or an @attribute that is numeric, nominal, "
                    f"string or date, but found {quoted(' '.join(tokens))}. A name with a space needs quotes"
                )
        raise InputError(f"{self.file}: there is no @data line")

    def _row(self, line: int, tokens: list[str]) -> Row:
        weight, width = 1.0, len(self.attributes)
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            weight, tokens = _weight(tokens[-2]), tokens[:-3]
        if tokens[0] != "{":
            if len(tokens) != width:
                raise ValueError(
                    f"the row has {counted(len(tokens), 'value')}, but there are {width:,} attributes. In "
                    "ARFF, a missing value is written ?, and a value with a space, a comma or % needs quotes"
                )
            return Row(line, None, tokens, weight)
        numbers = tokens[1:-1:2]
        if tokens[-1] != "}" or len(tokens) % 2 or not all(map(str.isdecimal, numbers)):
            raise ValueError("a sparse row is written {index value, index value, ...}")
        indices = list(map(int, numbers))
        if max(indices, default=0) >= width:
            raise ValueError(f"an index must be from 0 to {width - 1}, not {max(indices)}")
        if len(set(indices)) < len(indices):
            raise ValueError("an index is given twice")
        return Row(line, indices, tokens[2:-1:2], weight)


def unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


def _tokens(line: str) -> list[str]:
    if not _NOT_BARE.search(line):  # the same result, several times faster
        return line.replace(",", " ").split()
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _attribute(tokens: list[str]) -> Attribute | None:
    if len(tokens) > 2 and tokens[1] == "{" and "}" in tokens:
        return Attribute(unquoted(tokens[0]), "category", list(map(unquoted, tokens[2 : tokens.index("}")])))
    if len(tokens) > 1 and tokens[1].lower() in _KINDS:
        return Attribute(unquoted(tokens[0]), _KINDS[tokens[1].lower()], [])
    return None


def _weight(token: str) -> float:
    try:
        if isfinite(weight := float(token)) and weight >= 0:
            return weight
    except ValueError:
        pass
    raise ValueError(f"the weight is {quoted(token)}; it must be a finite number, 0 or more")
