"""A table's target as classes, and the rows that would make a false class."""

import re
from dataclasses import replace

import numpy as np

from logitbench.datasets.labels import Labels
from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.tables.kinds import content_of
from logitbench.datasets.tables.numbers import numbers_of
from logitbench.datasets.tables.roles import Roles
from logitbench.datasets.tables.table import Table
from logitbench.datasets.text import Spelling
from logitbench.errors import InputError
from logitbench.wording import quoted

_TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt|average|mean):?", re.IGNORECASE)
_FEWEST_ROWS = 10  # in a shorter table, a class of one row is no surprise


def training_labels(roles: Roles, spec: DatasetSpec) -> Labels:
    assert roles.target is not None
    labels = labels_of(roles.table, roles.target, roles)
    if spec.path and spec.header is None and not roles.table.has_header:
        _refuse_header_as_class(labels)
    remedy = ". If these are classes, list the target under `categorical`"
    labels.require_classes(spec.max_classes, trusted=roles.target_is_categorical, remedy=remedy)
    return labels


def labels_of(table: Table, j: int, roles: Roles) -> Labels:
    """The target, from column `j` of the training table or of the test table."""
    assert roles.target is not None
    column, spelling = table.columns[j], roles.table.columns[roles.target].spelling(roles.spelling)
    if roles.target_is_categorical or spelling.is_exact or _holds_words(table, j, spelling):
        codes, words = column.as_words()
        labels = Labels.of_words(codes, words, spelling, table.where(j))
    else:
        labels = Labels.of_numbers(numbers_of(table, j, spelling), table.where(j))
        if column.words is not None:
            codes, words = column.as_words()
            labels = replace(labels, spellings=labels.spellings_among(codes, words))
    _refuse_totals(table, labels)
    return labels


def _holds_words(table: Table, j: int, spelling: Spelling) -> bool:
    column = table.columns[j]
    if column.words is None:
        return False
    if len(column.words) < 20 and set(Spelling().keys(column.words.to_pylist())) <= {"true", "false", ""}:
        return True
    return content_of(column, spelling) != "number"


def _refuse_header_as_class(labels: Labels) -> None:
    """A header that passes for a row of data would be a class of its own."""
    rare = np.flatnonzero(labels.counts == 1)
    if len(labels.codes) >= _FEWEST_ROWS and len(labels.keys) > 2 and rare.tolist() == [labels.codes[0]]:
        raise InputError(
            f"{labels.where(0)}: no other row has the label {quoted(labels.classes[rare[0]])}, so this row "
            "may be a header; set `header` to true if it is, or to false if it is data"
        )


def _refuse_totals(table: Table, labels: Labels) -> None:
    """A last row that sums the others would be a class of its own."""
    labelled, counts = np.flatnonzero(labels.codes >= 0), labels.counts
    if len(labelled) < _FEWEST_ROWS or len(counts) < 3:
        return
    last = int(labelled[-1])
    if counts[own := labels.codes[last]] > 1:
        return
    is_sum = not isinstance(labels.keys[0], str) and np.dot(labels.keys, counts) == 2 * labels.keys[own]
    if is_sum or any(_TOTAL.fullmatch(column.cell(last)) for column in table.columns):
        raise InputError(f"{labels.where(last)}: this row looks like a row of totals; remove it")
