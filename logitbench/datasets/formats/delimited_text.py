"""How a CSV file parts its fields, and its rows as Python's csv module reads them."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from io import StringIO
from itertools import islice

from logitbench.datasets.formats.file import DataFile
from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.tables.head import HEAD_ROWS, Record, usual_width
from logitbench.errors import InputError

# Commas come last among equals, since they may be decimal marks.
_DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
DELIMITER_NAMES = {**_DELIMITERS, " ": "spaces"}
MAX_COLUMNS = 1_000_000
_HEAD_SIZE = 1 << 19  # characters, unless that is under _FEWEST_LINES
_FEWEST_LINES = 12
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Text:
    file: DataFile
    delimiter: str
    escape: str | None = None

    def records(self, first_line: int, *, strict: bool = False, shown: bool = False) -> Iterator[Record]:
        """The rows from `first_line` on, but for empty lines."""
        with self.file.text() as stream, self.file.progress("Reading", self.file.utf8, shown) as reached:
            for i, record in enumerate(self._parse(islice(stream, first_line - 1, None), first_line, strict)):
                yield record
                if not i % 1024:
                    reached(stream.buffer.tell())

    def head(self, sample: str, first_line: int) -> list[Record]:
        return [record for record in self._parse(StringIO(sample), first_line) if not is_blank(record)]

    def is_well_quoted(self, sample: str) -> bool:
        try:
            list(self._parse(StringIO(sample), 1, strict=True))
        except InputError:
            return False
        return True

    def _parse(self, lines: Iterable[str], first_line: int, strict: bool = False) -> Iterator[Record]:
        is_spaced, line = self.delimiter == " ", first_line
        if self.escape:  # a backslash before a letter, as in the \N of a missing value, protects nothing
            lines = (re.sub(r"(\\\\)|\\(?=\w)", r"\\\\", text) for text in lines)
        reader = csv.reader(
            (text.strip() + "\n" for text in lines) if is_spaced else lines,
            delimiter=self.delimiter,
            escapechar=self.escape,
            skipinitialspace=True,
            strict=strict,
        )
        try:
            for cells in reader:
                if is_spaced and cells[:1] == ["#"]:  # the mark of a comment is not a field
                    cells = [" ".join(cells[:2]), *cells[2:]]
                if cells:
                    yield Record(line, cells)
                line = first_line + reader.line_num
        except csv.Error:
            raise InputError(f"{self.file}, line {line}: a quotation mark is opened and not closed") from None


def is_blank(record: Record) -> bool:
    return not any(cell.strip(" \t\xa0\x1a") for cell in record.cells)


def first_lines(file: DataFile, first_line: int) -> str:
    """Enough of the file to judge its form by, ending outside quotes if that can be had."""
    lines, size, quotes = list[str](), 0, 0
    with file.text() as stream:
        for line in islice(stream, first_line - 1, None):
            if len(line) > MAX_COLUMNS and max(map(line.count, DELIMITER_NAMES)) > MAX_COLUMNS:
                raise InputError(
                    f"{file}, line {first_line + len(lines)}: the limit is {MAX_COLUMNS:,} columns; "
                    "save wider data as npz or LIBSVM"
                )
            lines.append(line)
            size, quotes = size + len(line), quotes + line.count('"')
            is_enough = len(lines) >= (_FEWEST_LINES if size > _HEAD_SIZE else HEAD_ROWS)
            if (is_enough and (size > 8 * _HEAD_SIZE or quotes % 2 == 0)) or len(lines) > 5 * HEAD_ROWS:
                break
    return "".join(lines)


def find_dialect(file: DataFile, sample: str, spec: DatasetSpec) -> Text:
    """The delimiter gives most rows the same width. csv.Sniffer is misled by titles and decimal commas."""

    def with_delimiter(delimiter: str) -> Text:
        standard = Text(file, delimiter)
        escaped = replace(standard, escape="\\")
        if spec.backslash_escapes is not None:
            return escaped if spec.backslash_escapes else standard
        # R and MySQL write \" for a quotation mark inside a value, but "C:\" is a whole value.
        if '\\"' in sample and not standard.is_well_quoted(sample) and escaped.is_well_quoted(sample):
            return escaped
        return standard

    def agreement(text: Text) -> int:
        width, rows = usual_width(text.head(sample, 1))
        return rows if width > 1 else 0

    if spec.delimiter:
        return with_delimiter(spec.delimiter)
    scores = {text: agreement(text) for text in (with_delimiter(d) for d in _DELIMITERS if d in sample)}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else with_delimiter(" ")
