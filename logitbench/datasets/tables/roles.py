"""What each column of a table is for: the spec's word where it has one, and otherwise the column's kind."""

import re

import numpy as np

from logitbench.datasets.columns import find_column, find_columns
from logitbench.datasets.labels import Labels
from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.tables.kinds import content_of, kind_of
from logitbench.datasets.tables.numbers import numbers_of
from logitbench.datasets.tables.table import Table
from logitbench.datasets.text import TARGET_NAMES, Spelling, name_key
from logitbench.errors import InputError
from logitbench.wording import quoted

_CLASHES = [("categorical", "numeric"), ("drop", "keep"), ("target", "weight"), ("target", "drop")]
_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|average|mean):?", re.IGNORECASE)


class Roles:
    def __init__(self, table: Table, spec: DatasetSpec, spelling: Spelling) -> None:
        self._table, self._spelling = table, spelling
        names, origin = table.names, table.origin
        if not table.has_header and isinstance(spec.target, str) and not any(map(str.isdecimal, spec.target)):
            raise InputError(
                f"{origin}: there is no column {quoted(spec.target)}, since no header was found; give the "
                f"column's number, from 1 to {len(names)}, or set `header` or `skip_rows`"
            )
        self.target = table.target if spec.target is None else find_column(spec.target, names, origin)
        self.weight = table.weight if spec.weight is None else find_column(spec.weight, names, origin)
        if self.target is None:
            usual = [j for j, name in enumerate(names) if name_key(name).lower() in TARGET_NAMES]
            self.target = usual[0] if len(usual) == 1 else None
        keys = ("columns", "drop", "keep", "categorical", "numeric")
        self._listed = {key: set(find_columns(getattr(spec, key), names, origin)) for key in keys}
        single = {"target": self.target, "weight": self.weight}
        given = self._listed | {key: set() if j is None else {j} for key, j in single.items()}
        for one, other in _CLASHES:
            for j in given[one] & given[other]:
                raise InputError(f"{origin}: the column {quoted(names[j])} is under both {one} and {other}")

    def of(self, j: int) -> tuple[str, str | None]:
        """The column's kind, and the kind of feature that it becomes, if any."""
        listed, column = self._listed, self._table.columns[j]
        if j in (self.target, self.weight):
            return "target" if j == self.target else "weight", None
        if j in listed["drop"] or (listed["columns"] and j not in listed["columns"]):
            return "dropped", None
        if j in listed["categorical"] or j in listed["numeric"]:
            kind = "category" if j in listed["categorical"] else "number"
            return kind, kind
        kind = kind_of(self._table, j, self._spelling)
        if kind in ("number", "category"):
            return kind, kind
        if kind in ("empty", "unreadable") or j not in listed["keep"] | listed["columns"]:
            return kind, None
        if kind == "date":
            return kind, kind
        return kind, "number" if content_of(column, self._spelling) == "number" else "category"

    def labels(self, table: Table, j: int) -> Labels:
        """The target, from column `j` of the training table or of the test table."""
        column, spelling = table.columns[j], self._spelling
        codes, words = column.as_words() if column.words is not None or self.is_trusted else (None, [])
        is_boolean = 0 < len(words) < 20 and set(Spelling().keys(words)) <= {"true", "false", ""}
        if codes is not None and (self.is_trusted or is_boolean or content_of(column, spelling) != "number"):
            labels = Labels.of_words(codes, words, spelling, table.where(j))
        else:
            labels = Labels.of_numbers(numbers_of(table, j, spelling), table.where(j))
        _refuse_totals(table, labels)
        return labels

    @property
    def is_trusted(self) -> bool:
        """The spec or the format says that the target's values are classes."""
        assert self.target is not None
        return (
            self.target in self._listed["categorical"]
            or self._table.columns[self.target].declared == "category"
        )


def _refuse_totals(table: Table, labels: Labels) -> None:
    """A last row that sums the others would be a class of its own."""
    labelled, counts = (labels.codes >= 0).nonzero()[0], labels.counts
    if len(labelled) < 10 or counts[own := labels.codes[last := int(labelled[-1])]] > 1 or len(counts) < 3:
        return
    is_sum = not isinstance(labels.keys[0], str) and np.dot(labels.keys, counts) == 2 * labels.keys[own]
    if is_sum or any(_TOTAL.fullmatch(column.cell(last)) for column in table.columns):
        raise InputError(f"{labels.where(last)}: this row looks like a row of totals; remove it")
