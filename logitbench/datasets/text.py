"""What one cell says: nothing, a number, a date or a word."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

MISSING = ("?", "NA", "N/A", "NaN", "null", "#N/A", "#NULL!", "<NA>", "NaT", "\\N")
# Among words these may well mean something.
MISSING_AMONG_NUMBERS = ("None", "-", "--", ".", "n.a.")
TARGET_NAMES = ("target", "label", "class", "y")

_TYPOGRAPHY = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2010\u2013\u2014\u2212", "''\"\"----", "\x00\u200b\ufeff"
)
_NUMBER = {
    point: re.compile(
        rf"(?:\d+|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+"
        rf"|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}|(?=[{point}]\d))"
        rf"(?:[{point}]\d*)?(?:e[+-]?\d+)?|inf(?:inity)?",
        re.ASCII,
    )
    for point, group in (".,", ",.")
}
# A single letter; a genotype, such as Aa, AaBb or A/a; or a short code with a capital inside, such as mM.
_CASED_CODE = re.compile(r".|(?i:(?:([a-z])[/|]?\1++ ?)++)|[a-z]{1,2}[A-Z][A-Za-z]?")
_WHOLE = re.compile(r"(-?\d+)[.,]0{1,2}")
_LIST = re.compile(r"[1-9]?\d(?:,[1-9]?\d)+")
_REMEMBERED = 1 << 12  # results, since the first rows and the names are looked at many times
_CURRENCY = re.compile(r" ?[$€£¥₹] ?")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?[a-z]{1,4})?(?: ?[+-]\d\d:?\d*)?"
_DATE = re.compile(
    rf"(?:[a-z]{{3,9}},? )?"
    rf"(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|(?:19|20)\d\d[-/]\d\d|\d\d?[-/.]\d\d?[-/.](?:\d\d){{1,2}}"
    rf"|(?:\d\d?\.?[- /]?)?{_MONTH}[- /]?(?:\d\d){{1,2}}|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}"
    rf"|\d\d?\.? (?:de )?[^\W\d]{{3,10}}\.? (?:de )?(?:19|20)\d\d|\d{{4}}[年년] ?\d\d?[月월] ?\d\d?[日일])"
    rf"(?:,?[ t]{_TIME})?|{_TIME}"
)


def tidy(text: str) -> str:
    """`text` with one form for each character, and single spaces between its words."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    return " ".join(text.split())


def fold(text: str) -> str:
    """`text` without its letter case, unless it is a code in which the case is what matters."""
    text = tidy(text)
    return text if _CASED_CODE.fullmatch(text) else text.casefold()


@lru_cache(_REMEMBERED)
def name_key(name: str) -> str:
    """What two spellings of one column's name have in common. `x` and `X` are different names."""
    name = tidy(name)
    return (name if len(name) == 1 else name.casefold()).replace(" ", "").replace("_", "")


def parse_number(text: str, decimal: str) -> float | None:
    """A number as a spreadsheet may show it, such as `-1,234.5`, `(12)`, `$5` or `7%`; None for a word."""
    text = _CURRENCY.sub("", tidy(text).lower(), count=1)
    if text in ("true", "false"):
        return float(text == "true")
    divisor = 1
    if text.endswith("%"):
        text, divisor = text[:-1].rstrip(), 100
    if text.startswith("(") and text.endswith(")"):
        text, divisor = text[1:-1], -divisor
    elif text.startswith(("-", "+")):
        text, divisor = text[1:], -divisor if text[0] == "-" else divisor
    elif text.endswith("-"):
        text, divisor = text[:-1], -divisor
    if not _NUMBER[decimal].fullmatch(text):
        return None
    digits = re.sub("[, ']" if decimal == "." else "[. ']", "", text)
    return float(digits.replace(",", ".")) / divisor


@lru_cache(_REMEMBERED)
def any_number(text: str) -> float | None:
    """The number that `text` is with either decimal mark."""
    number = parse_number(text, ".")
    return parse_number(text, ",") if number is None else number


def is_ambiguous(text: str) -> bool:
    """Whether `text` is one number with a decimal point and another with a decimal comma, as `1,234` is."""
    readings = {parse_number(text, mark) for mark in ".,"}
    return len(readings) == 2 and None not in readings


def may_be_list(text: str) -> bool:
    """Whether `text` could be the options that were ticked in a survey, as `1,3` could."""
    return _LIST.fullmatch(text) is not None and len(set(text.split(","))) > text.count(",")


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of most of the cells that are numbers with one mark only."""
    readings = ([mark for mark in ".," if parse_number(cell, mark) is not None] for cell in cells)
    votes = Counter(marks[0] for marks in readings if len(marks) == 1)
    return max(".,", key=votes.__getitem__) if votes else None


def is_date(text: str) -> bool:
    return len(text) < 60 and _DATE.fullmatch(tidy(text).lower()) is not None


def written(number: float) -> str:
    return str(int(number)) if number.is_integer() else repr(number)


@dataclass(frozen=True)
class Spelling:
    """How one data set writes its values."""

    missing: tuple[str, ...] | None = None
    fold_case: bool = True
    decimal: str | None = None
    is_exact: bool = False

    def exact(self) -> "Spelling":
        """For values that the source declared: none is merged, and only `missing` makes one missing."""
        return replace(self, is_exact=True)

    def markers(self, *, among_numbers: bool = False) -> set[str]:
        """The words for a missing value, in lower case."""
        usual = MISSING + MISSING_AMONG_NUMBERS if among_numbers else MISSING
        return {"", *(tidy(word).lower() for word in (usual if self.missing is None else self.missing))}

    def keys(self, values: list[str]) -> list[str]:
        """What each value has in common with its other spellings. A missing value's key is empty."""
        if self.is_exact:
            return ["" if value in (self.missing or ()) else value for value in values]
        markers = self.markers()
        keys = map(fold if self.fold_case else tidy, values)
        return ["" if key.lower() in markers else _without_zero_fraction(key) for key in keys]


def _without_zero_fraction(text: str) -> str:
    """`3` for `3.0`, which is how pandas writes whole numbers in a column that has a gap."""
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else text
