"""Learning a table's features from its training rows. The readers and `TableEncoder` share this."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from logitbench.datasets.features import Feature
from logitbench.datasets.labels import Labels
from logitbench.datasets.matrix import fill_for
from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.tables import encoding
from logitbench.datasets.tables.account import Account
from logitbench.datasets.tables.roles import Roles
from logitbench.datasets.tables.table import Column, Table
from logitbench.datasets.text import Spelling, any_number
from logitbench.errors import InputError

_FILL_SAMPLE = 100_000


@dataclass
class Part:
    """The training rows or the test rows."""

    table: Table
    rows: np.ndarray
    position: dict[int, int] | None = None  # in a test file, of each column of the training table
    cells: list[np.ndarray] = field(default_factory=list)

    def at(self, j: int) -> int:
        return j if self.position is None else self.position[j]


@dataclass(frozen=True)
class Learnt:
    features: list[Feature]
    sparse: bool
    account: Account

    @property
    def names(self) -> list[str]:
        return [name for feature in self.features for name in feature.names]

    def matrix(self, part: Part) -> Any:
        return encoding.matrix_of(part.cells, part.rows, self.features, sparse=self.sparse)


def learn_features(roles: Roles, parts: list[Part], spec: DatasetSpec) -> Learnt:
    """Only the first part teaches anything. Every part is given its cells."""
    train, spelling = parts[0], roles.spelling
    account, features, names = Account(roles, spec), [], train.table.names
    for j, kind in roles.feature_kinds().items():
        column = train.table.columns[j]
        feature = Feature(names[j], kind, is_single=column.values.dtype == np.float32)
        if kind == "category":
            codes, words = column.as_words()
            levels = Labels.of_words(
                codes[train.rows], words, column.spelling(spelling), train.table.where(j)
            )
            feature = _with_levels(feature, levels, column, spelling, spec.drop_first)
            account.add_levels(feature, levels)
        cells = encoding.cells_of(train.table, j, feature, spelling)
        for part in parts:
            is_own = part.table is train.table
            part.cells.append(
                cells if is_own else encoding.cells_of(part.table, part.at(j), feature, spelling)
            )
        gaps = sum(encoding.count_gaps(feature, part.cells[-1], part.rows) for part in parts)
        if kind != "category":
            # With no gap the fill serves only rows that are encoded later, and a sample will do.
            rows = train.rows if gaps else train.rows[:: len(train.rows) // _FILL_SAMPLE + 1]
            feature = replace(feature, fill=fill_for(cells[rows], spec.impute))
        for part in parts:
            encoding.require_no_gap(part.table, part.at(j), feature, part.cells[-1], part.rows)
        account.add_feature(j, feature, gaps)
        features.append(feature)
    if not any(feature.width for feature in features):
        raise InputError(f"{train.table.origin}: each column has a single level, so `drop_first` leaves none")
    return Learnt(features, spec.is_stored_sparse(by_default=encoding.is_smaller_sparse(features)), account)


def _with_levels(
    feature: Feature, seen: Labels, column: Column, spelling: Spelling, drop_first: bool
) -> Feature:
    levels = dict(zip(seen.keys, seen.classes, strict=True))
    reference = _first_level(list(levels), column) if drop_first else None
    if (seen.codes < 0).any():
        levels[""] = encoding.MISSING_LEVEL
    return replace(feature, levels=levels, reference=reference, is_exact=column.spelling(spelling).is_exact)


def _first_level(keys: list[str], column: Column) -> str:
    """The first in the declared order, or else the smallest number, or else the first in the alphabet."""
    if column.declared == "category":
        keys = [word for word in column.as_words()[1] if word in seen] if (seen := set(keys)) else []
    elif None not in (numbers := [any_number(key) for key in keys]):
        keys = [key for _, key in sorted(zip(numbers, keys, strict=True))]
    return keys[0] if keys else ""
