"""A data set from a table, with a note for each decision."""

from dataclasses import replace
from typing import Any

import numpy as np

from logitbench.datasets.dataset import Dataset, NoTargetError
from logitbench.datasets.features import ColumnReport
from logitbench.datasets.finishing import finished
from logitbench.datasets.labels import Labels, checked_weights, unlabelled_notes
from logitbench.datasets.recipe import Recipe
from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.split import choose_rows
from logitbench.datasets.tables import encoding
from logitbench.datasets.tables.account import Account
from logitbench.datasets.tables.learning import Part, learn_features
from logitbench.datasets.tables.numbers import numbers_of
from logitbench.datasets.tables.roles import Roles
from logitbench.datasets.tables.table import Table
from logitbench.datasets.tables.targets import labels_of, training_labels
from logitbench.datasets.text import name_key
from logitbench.errors import InputError
from logitbench.wording import listed, quoted


def from_table(table: Table, test: Table | None, spec: DatasetSpec, seed: int) -> Dataset:
    roles = Roles(table, spec)
    target = _required_target(roles, spec)
    labels, used = training_labels(roles, spec), list(roles.feature_kinds())
    labelled, position = [(table, labels)], None
    if test:
        position = _matched(table, test, [j for j in (*used, target, roles.weight) if j is not None])
        labelled.append((test, labels_of(test, position[target], roles)))
    rows = choose_rows(labels, labelled[1][1] if test else None, spec, seed)
    parts = [Part(table, rows.train)]
    if len(rows.test):
        parts.append(Part(test or table, rows.test, position))
    learnt = learn_features(roles, parts, spec)

    notes = list(dict.fromkeys([*table.notes, *(test.notes if test else [])]))
    if spec.target is None and spec.path:
        notes.append(f"Took the column {quoted(table.names[target])} as the target.")
    unlabelled = sum(_count_unlabelled(source, found) for source, found in labelled)
    notes += unlabelled_notes(unlabelled, [found for _, found in labelled])
    notes += dict.fromkeys(note for _, found in labelled for note in found.spelling_notes("the target"))
    notes += [rows.note, *learnt.account.notes]
    if learnt.sparse and not spec.storage:
        notes.append("Stored the matrix sparse, which is smaller.")
    last = parts[-1]
    unseen = [
        encoding.unseen_levels(last.table, last.at(j), feature, cells, last.rows)
        for j, feature, cells in zip(used, learnt.features, last.cells, strict=True)
    ]
    if any(unseen):
        notes.append(encoding.unseen_note("test values", unseen))

    dataset = Dataset(spec.title, learnt.matrix(parts[0]), rows.y, labels.classes, learnt.names, notes=notes)
    dataset.sample_weight = _weights(parts[0], roles)
    dataset.recipe = Recipe(learnt.sparse, learnt.features, roles.spelling)
    dataset.columns = learnt.account.reports
    dataset.columns[target] = ColumnReport(
        table.names[target], "target", unlabelled, f"{len(labels.classes):,} classes"
    )
    if len(rows.test):
        dataset.X_test, dataset.y_test = learnt.matrix(last), rows.y_test
        dataset.test_weight = _weights(last, roles)
    return finished(dataset, spec, owns_arrays=True)


def frame_and_labels(table: Table, spec: DatasetSpec) -> tuple[Any, Any]:
    """The labelled rows as pandas holds them: the columns that are used, not yet encoded, and the labels."""
    import pandas as pd

    from logitbench.datasets.tables.frames import series_of

    roles = Roles(table, spec)
    target, labels = _required_target(roles, spec), training_labels(roles, spec)
    rows, names = np.flatnonzero(labels.codes >= 0), table.names
    columns = [
        series_of(table, j, kind, roles.spelling, is_forced=roles.is_named(j)).rename(names[j])
        for j, kind in roles.feature_kinds().items()
    ]
    X = pd.concat(columns, axis=1).take(rows).reset_index(drop=True)
    return X, pd.Series(labels.classes, name=names[target]).take(labels.codes[rows]).reset_index(drop=True)


def _required_target(roles: Roles, spec: DatasetSpec) -> int:
    if roles.target is not None:
        return roles.target
    table = roles.table
    if table.has_header:
        choice = f"one of {listed(map(quoted, table.names), 20)}"
    else:
        choice = f"a column number from 1 to {len(table.columns)}, since there is no header"
    error = NoTargetError(f"{table.origin}: which column holds the labels? Give the target: {choice}")
    error.notes, error.n_rows = table.notes, table.n_rows
    error.columns = [replace(report, missing=None) for report in Account(roles, spec).reports]
    raise error


def _matched(table: Table, test: Table, needed: list[int]) -> dict[int, int]:
    """Columns are matched by name where both files have a header, and otherwise by position."""
    names = table.names
    if table.has_header and test.has_header and list(map(name_key, names)) != list(map(name_key, test.names)):
        return dict(zip(needed, encoding.positions_in(test, [names[j] for j in needed]), strict=True))
    if len(test.columns) != len(names):
        raise InputError(
            f"{test.origin} has {len(test.columns):,} columns, but {table.origin} has {len(names):,}"
        )
    return {j: j for j in needed}


def _count_unlabelled(table: Table, labels: Labels) -> int:
    """Rows of bare separators are not rows."""
    unlabelled = blank = np.flatnonzero(labels.codes < 0)
    for column in table.columns:
        if len(blank):
            blank = blank[column.is_blank_at(blank)]
    return len(unlabelled) - len(blank)


def _weights(part: Part, roles: Roles) -> np.ndarray | None:
    table = part.table
    if roles.weight is None:
        if table.row_weights is None:
            return None
        return checked_weights(table.row_weights, part.rows, lambda row: table.origin)
    at = part.at(roles.weight)
    weights = checked_weights(numbers_of(table, at, roles.spelling), part.rows, table.where(at))
    return weights if table.row_weights is None else weights * table.row_weights[part.rows]
