"""Weka's ARFF. A dense file gives a table, and a sparse file gives a matrix. The header is taken as true."""

from array import array
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logitbench.datasets.arrays import Arrays
from logitbench.datasets.columns import find_column
from logitbench.datasets.formats.arff_syntax import MISSING, Arff, Row, unquoted
from logitbench.datasets.formats.file import DataFile
from logitbench.datasets.spec import DatasetSpec
from logitbench.datasets.tables.encoding import MISSING_LEVEL
from logitbench.datasets.tables.table import EMPTY_LEVEL, Column, Table, text_arrays
from logitbench.errors import InputError
from logitbench.wording import listed, quoted

_WEIGHTS_NOTE = "Took sample weights from the ends of the rows."


def read(file: DataFile, spec: DatasetSpec) -> Table | Arrays:
    arff = Arff(file)
    first = next(arff.rows(), None)
    if first is None:
        raise InputError(f"{file}: there are no rows after @data")
    # Weka's class is the last attribute, though some collections put one called class first.
    names = [attribute.name.lower() for attribute in arff.attributes]
    target = names.index("class") if "class" in names else len(names) - 1
    return _table(arff, target) if first.indices is None else _matrix(arff, target, spec)


def _table(arff: Arff, target: int) -> Table:
    weights = array("d")

    def rows() -> Iterator[list[str]]:
        for row in arff.rows(shown=True):
            weights.append(row.weight)
            yield _all_tokens(arff, row)

    arrays = text_arrays(rows(), len(arff.attributes))
    columns = [_column(arff, j, tokens) for j, tokens in enumerate(arrays)]
    table = Table(str(arff.file), columns, arff.place, [*arff.file.notes, "Read as ARFF."], target=target)
    table.decimal = "."
    if set(weights) != {1}:
        table.row_weights = np.asarray(weights)
        table.notes.append(_WEIGHTS_NOTE)
    return table


def _all_tokens(arff: Arff, row: Row) -> list[str]:
    """A value that a sparse row leaves out is 0, which for a nominal attribute is its first level."""
    if row.indices is None:
        return row.tokens
    given = dict(zip(row.indices, row.tokens, strict=True))
    absent = (repr(attribute.levels[0]) if attribute.levels else "0" for attribute in arff.attributes)
    return [given.get(j, token) for j, token in enumerate(absent)]


def _column(arff: Arff, j: int, tokens: pa.ChunkedArray) -> Column:
    attribute = arff.attributes[j]
    if attribute.kind == "number":
        with suppress(pa.ArrowInvalid):  # a quoted number or a fault, which the lines below deal with
            numbers = pc.if_else(pc.equal(tokens, MISSING), None, tokens).cast(pa.float64())
            return Column.of_arrow(attribute.name, numbers, "number")
    codes, distinct = Column.of_arrow(attribute.name, tokens).as_words()
    if attribute.kind in ("text", "date"):
        words = ["" if token == MISSING else unquoted(token) for token in distinct]
        return Column(attribute.name, codes, pa.array(words, pa.large_string()), attribute.kind)
    values = np.empty(len(distinct))
    for i, token in enumerate(distinct):
        try:
            values[i] = attribute.number(token)
        except ValueError as error:
            raise arff.fault(arff.place(int((codes == i).argmax())), j, error) from None
    if attribute.kind == "number":
        return Column(attribute.name, values[codes], declared="number")
    return Column.of_levels(
        attribute.name, np.nan_to_num(values, nan=-1).astype(int)[codes], attribute.levels
    )


def _matrix(arff: Arff, target: int, spec: DatasetSpec) -> Arrays:
    attributes, origin = arff.attributes, str(arff.file)
    names = [attribute.name for attribute in attributes]
    stored, weights = _stored_values(arff)
    notes = [*arff.file.notes, "Read as sparse ARFF.", *([] if weights is None else [_WEIGHTS_NOTE])]
    if spec.target is None:
        notes.append(f"Took the column {quoted(names[target])} as the target.")
    else:
        target = find_column(spec.target, names, origin)
    if attributes[target].kind in ("text", "date"):
        raise InputError(f"{origin}: the target of a sparse file must be declared nominal or numeric")
    y = _values_of(stored, target)
    if levels := attributes[target].levels:
        y = np.array([*(level or EMPTY_LEVEL for level in levels), ""])[
            np.nan_to_num(y, nan=len(levels)).astype(int)
        ]
    dropped = [name for name in spec.drop if name in names]
    not_features = {target, *map(names.index, dropped)}
    if spec.weight is not None:
        not_features.add(weight := find_column(spec.weight, names, origin))
        weights = _values_of(stored, weight) * (1 if weights is None else weights)
    if dropped:
        notes.append(f"Left out, as asked, {listed(map(quoted, dropped))}.")
    used = [j for j in range(len(names)) if j not in not_features]
    X, features = _features(arff, stored, used, spec.drop_first, notes)
    return Arrays(
        origin,
        X,
        y,
        weights,
        features,
        arff.place,
        notes,
        has_chosen_columns=True,
        is_exact=True,
        dropped=dropped,
    )


def _features(
    arff: Arff, stored: Any, used: list[int], drop_first: bool, notes: list[str]
) -> tuple[Any, list[str]]:
    """The matrix and the names of its columns. Adds to `notes`."""
    from scipy.sparse import csc_array, hstack

    attributes, n_rows = arff.attributes, stored.shape[0]
    # A column for the first of two levels would make nearly every row's zero a stored one.
    direct = [j for j in used if attributes[j].kind == "number" or len(attributes[j].levels) in (1, 2)]
    coded = [j for j in used if len(attributes[j].levels) > 2]
    blocks, names = [stored[:, direct]], [attributes[j].name for j in direct]
    first = 1 if drop_first else 0
    for j in coded:
        values, levels = _values_of(stored, j), attributes[j].levels
        codes = np.nan_to_num(values, nan=len(levels)).astype(int)
        levels = [*levels, MISSING_LEVEL] if np.isnan(values).any() else levels
        one_hot = csc_array((np.ones(n_rows), (np.arange(n_rows), codes)), shape=(n_rows, len(levels)))
        blocks.append(one_hot[:, first:])
        names += [f"{attributes[j].name}={level}" for level in levels[first:]]
    if coded:
        notes.append(f"One-hot coded {listed(quoted(attributes[j].name) for j in coded)}.")
    if unusable := sorted({*used} - {*direct, *coded}):
        notes.append(
            f"Left out the text and dates in {listed(quoted(attributes[j].name) for j in unusable)}."
        )
    return hstack(blocks, format="csr"), names


def _values_of(stored: Any, j: int) -> np.ndarray:
    return stored[:, [j]].toarray().ravel()


def _stored_values(arff: Arff) -> tuple[Any, np.ndarray | None]:
    """A CSC matrix of numbers and of positions among the levels; and the weights, if any row has one."""
    from scipy.sparse import csr_array

    attributes = arff.attributes
    values, indices, starts, weights = array("d"), array("i"), array("q", [0]), array("d")
    for row in arff.rows(shown=True):
        columns = range(len(attributes)) if row.indices is None else row.indices
        for j, token in zip(columns, row.tokens, strict=True):
            if attributes[j].kind in ("number", "category"):
                try:
                    values.append(attributes[j].number(token))
                except ValueError as error:
                    raise arff.fault(f"line {row.line}", j, error) from None
                indices.append(j)
        starts.append(len(indices))
        weights.append(row.weight)
    parts = np.asarray(values), np.asarray(indices), np.asarray(starts)
    matrix = csr_array(parts, shape=(len(weights), len(attributes))).tocsc()
    return matrix, None if set(weights) == {1} else np.asarray(weights)
