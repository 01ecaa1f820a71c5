"""A data set from a table, with a note for each decision."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from logitbench.datasets.dataset import ColumnReport, Dataset, NoTargetError
from logitbench.datasets.features import Feature
from logitbench.datasets.finishing import finished
from logitbench.datasets.labels import Labels, checked_weights
from logitbench.datasets.matrix import fill_for
from logitbench.datasets.recipe import Recipe
from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.split import choose_rows
from logitbench.datasets.tables import encoding
from logitbench.datasets.tables.numbers import numbers_of
from logitbench.datasets.tables.roles import Roles
from logitbench.datasets.tables.table import Table
from logitbench.datasets.text import Spelling, name_key
from logitbench.errors import InputError
from logitbench.wording import counted, listed, quoted

_FILL_SAMPLE = 100_000
_TREATMENTS = {"target": "", "weight": "sample weights"}


@dataclass
class _Part:
    """The training rows or the test rows."""

    table: Table
    rows: np.ndarray
    position: dict[int, int]  # in this table, of each column of the training table that is used
    cells: list[np.ndarray]


def from_table(table: Table, test: Table | None, spec: DatasetSpec, seed: int) -> Dataset:
    spelling, names = Spelling(spec.missing, spec.fold_case, spec.decimal), table.names
    roles = Roles(table, spec, spelling)
    if (target := roles.target) is None:
        raise _no_target(table, roles)
    labels = roles.labels(table, target)
    labels.require_classes(
        trusted=roles.is_trusted, remedy=". If these are classes, list the target under `categorical`"
    )
    kinds = [roles.of(j) for j in range(len(names))]
    used = {j: use for j, (_, use) in enumerate(kinds) if use}
    reports = [
        ColumnReport(name, kind, 0, _TREATMENTS.get(kind, "left out"))
        for name, (kind, _) in zip(names, kinds, strict=True)
    ]
    if not used:
        found = listed([f"{quoted(report.name)} ({report.kind})" for report in reports])
        raise InputError(f"{table.origin}: no column is left to learn from: {found}; `keep` overrides this")

    own = {j: j for j in (*used, target, roles.weight) if j is not None}
    theirs = _matched(table, test, list(own)) if test else own
    test_labels = roles.labels(test, theirs[target]) if test else None
    rows = choose_rows(labels, test_labels, spec, seed)
    parts = [_Part(table, rows.train, own, [])]
    if len(rows.test):
        parts.append(_Part(test or table, rows.test, theirs, []))

    recipe, unseen = Recipe(spelling=spelling), []
    for j, use in used.items():
        feature, gaps = _add_feature(parts, j, Feature(names[j], use), spelling, spec)
        recipe.features.append(feature)
        reports[j] = ColumnReport(names[j], kinds[j][0], gaps, _treatment(feature, gaps))
        if use == "category" and (
            count := int((parts[-1].cells[-1][parts[-1].rows] == encoding.UNSEEN).sum())
        ):
            unseen.append(f"{quoted(feature.name)} ({counted(count, 'row')})")
    recipe.sparse = spec.is_stored_sparse(by_default=encoding.is_smaller_sparse(recipe.features))

    notes = list(dict.fromkeys([*table.notes, *(test.notes if test else [])]))
    if spec.target is None and spec.path:
        notes.append(f"Took the column {quoted(names[target])} as the target.")
    unlabelled = _unlabelled(table, labels) + (_unlabelled(test, test_labels) if test and test_labels else 0)
    if unlabelled:
        notes.append(f"Left out {counted(unlabelled, 'row')} with no label.")
    reports[target] = ColumnReport(names[target], "target", unlabelled, f"{len(labels.classes):,} classes")
    notes += [rows.note, *_column_notes(reports, recipe, spec)]
    if unseen:
        notes.append(f"Coded as all zeros the test values that training never saw, in {listed(unseen)}.")

    matrices = [
        encoding.matrix_of(part.cells, part.rows, recipe.features, sparse=recipe.sparse) for part in parts
    ]
    weights = [_weights(part, roles.weight, spelling) for part in parts]
    features = [name for feature in recipe.features for name in feature.names]
    dataset = Dataset(spec.title, matrices[0], rows.y, labels.classes, features, weights[0])
    dataset.notes, dataset.columns, dataset.recipe = notes, reports, recipe
    if len(rows.test):
        dataset.X_test, dataset.y_test, dataset.test_weight = matrices[1], rows.y_test, weights[1]
    return finished(dataset, spec, owns_arrays=True)


def _no_target(table: Table, roles: Roles) -> NoTargetError:
    choice = (
        f"one of {listed([quoted(name) for name in table.names], 20)}"
        if table.has_header
        else (f"a column number from 1 to {len(table.columns)}, since there is no header")
    )
    error = NoTargetError(f"{table.origin}: which column holds the labels? Give the target: {choice}")
    error.notes, error.n_rows = table.notes, table.n_rows
    error.columns = [_untrained_report(name, *roles.of(j)) for j, name in enumerate(table.names)]
    return error


def _untrained_report(name: str, kind: str, use: str | None) -> ColumnReport:
    return ColumnReport(name, kind, None, "" if use else _TREATMENTS.get(kind, "left out"))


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


def _unlabelled(table: Table, labels: Labels) -> int:
    """Rows of bare separators are not rows."""
    return sum(
        any(column.cell(row) for column in table.columns) for row in (labels.codes < 0).nonzero()[0].tolist()
    )


def _weights(part: _Part, weight: int | None, spelling: Spelling) -> np.ndarray | None:
    if weight is None:
        return None
    at = part.position[weight]
    return checked_weights(numbers_of(part.table, at, spelling), part.rows, part.table.where(at))


def _add_feature(
    parts: list[_Part], j: int, feature: Feature, spelling: Spelling, spec: DatasetSpec
) -> tuple[Feature, int]:
    """Give each part the cells of column `j`. Returns the feature as training makes it, and its gaps."""
    train, gaps = parts[0], 0
    if feature.kind == "category":
        feature = replace(feature, levels=encoding.levels_of(train.table, j, train.rows, spelling))
        if spec.drop_first:
            feature = replace(feature, reference=next(iter(feature.levels)))
    for part in parts:
        is_read = part is not train and part.table is train.table
        cells = (
            train.cells[-1] if is_read else encoding.cells_of(part.table, part.position[j], feature, spelling)
        )
        part.cells.append(cells)
        is_gap = cells == feature.width - 1 if "" in feature.levels else np.isnan(cells)
        gaps += int(is_gap[part.rows].sum()) if is_gap.any() else 0
    if feature.kind != "category":
        # With no gap the fill serves only rows that are encoded later, and a sample of the column will do.
        rows = train.rows if gaps else train.rows[:: len(train.rows) // _FILL_SAMPLE + 1]
        feature = replace(feature, fill=fill_for(train.cells[-1][rows], spec.impute))
        for part in parts:
            encoding.require_no_gap(part.table, part.position[j], feature, part.cells[-1], part.rows)
    return feature, gaps


def _treatment(feature: Feature, gaps: int) -> str:
    if feature.kind == "category":
        return f"one-hot, {counted(feature.width, 'level')}"
    steps = ["days since 1970"] if feature.kind == "date" else []
    return ", ".join([*steps, f"filled with {feature.fill:g}"] if gaps else steps)


def _column_notes(reports: list[ColumnReport], recipe: Recipe, spec: DatasetSpec) -> list[str]:
    groups = defaultdict(list)
    fill = "0" if spec.impute == "zero" else f"the training {spec.impute}"
    for report in reports:
        name = quoted(report.name)
        if report.kind == "weight":
            groups["Took sample weights from"].append(name)
        elif report.kind == "dropped":
            groups["Left out, as asked,"].append(name)
        elif report.treatment == "left out":
            groups["Left out"].append(f"{name} ({report.kind})")
        elif report.treatment.startswith("one-hot"):
            groups["One-hot coded"].append(f"{name} ({report.treatment.removeprefix('one-hot, ')})")
            if report.missing:
                groups["Made a level of the missing values in"].append(f"{name} ({report.missing:,})")
        elif report.kind != "target":
            if report.kind == "date":
                groups["Took days since 1970 from"].append(name)
            if report.missing:
                groups[f"Put {fill} in place of the missing values in"].append(f"{name} ({report.missing:,})")
    notes = [f"{action} {listed(names, 20)}." for action, names in groups.items()]
    return (
        [*notes, "Stored the matrix sparse, which is smaller."]
        if recipe.sparse and not spec.storage
        else notes
    )
