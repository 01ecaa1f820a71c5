"""The table rules as a scikit-learn transformer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from logitbench.datasets.recipe import Recipe
from logitbench.datasets.spec import Column, checked_spec
from logitbench.datasets.tables.frames import is_frame, table_of_frame
from logitbench.datasets.tables.learning import Part, learn_features
from logitbench.datasets.tables.roles import Roles
from logitbench.datasets.tables.table import Table
from logitbench.errors import InputError

_STORAGE = {None: None, True: "sparse", False: "dense"}


class TableEncoder(TransformerMixin, BaseEstimator):
    """Turns a pandas or polars DataFrame into a design matrix, by the rules that `read_data` follows.

    Numbers are kept and their gaps filled, categories are one-hot coded, and IDs, free text and dates are
    left out. `transform` finds a DataFrame's columns by name, and warns of levels that `fit` did not see.

    Parameters
    ----------
    standardize : bool
        Give each column deviation 1, and also mean 0 if the output is dense.
    drop_first : bool
        Give each category's first level no column, so that it is the reference level.
    drop, keep, categorical, numeric : names of columns, or their numbers from 1
        Override what the rules decide for these columns.
    impute : "median", "mean", "zero" or "error"
        What takes the place of a missing number.
    missing : list of str, optional
        The words that mean a missing value, in place of the usual ones.
    fold_case : bool
        Take `Yes` and `YES` for one level.
    decimal : "." or ",", optional
        The decimal mark of numbers that are held as text.
    sparse_output : bool, optional
        By default the output is sparse if that is smaller.

    Attributes
    ----------
    notes_ : list of str
        A sentence for each decision.
    columns_ : list
        For each input column, its `name`, `kind`, count of `missing` values, and `treatment`.
    """

    def __init__(
        self,
        standardize: bool = False,
        drop_first: bool = False,
        *,
        drop: Sequence[Column] = (),
        keep: Sequence[Column] = (),
        categorical: Sequence[Column] = (),
        numeric: Sequence[Column] = (),
        impute: str = "median",
        missing: Sequence[str] | None = None,
        fold_case: bool = True,
        decimal: str | None = None,
        sparse_output: bool | None = None,
    ) -> None:
        self.standardize = standardize
        self.drop_first = drop_first
        self.drop = drop
        self.keep = keep
        self.categorical = categorical
        self.numeric = numeric
        self.impute = impute
        self.missing = missing
        self.fold_case = fold_case
        self.decimal = decimal
        self.sparse_output = sparse_output

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        keys = self.get_params()
        if (sparse_output := keys.pop("sparse_output")) not in _STORAGE:
            raise InputError(f"sparse_output must be True, False or None, not {sparse_output!r}")
        spec = checked_spec(name="X", storage=_STORAGE[sparse_output], **keys)
        table = self._training_table(X)
        roles, part = Roles(table, spec, has_target=False), Part(table, np.arange(table.n_rows))
        learnt = learn_features(roles, [part], spec)
        matrix, notes = learnt.matrix(part), learnt.account.notes
        self._recipe = Recipe(learnt.sparse, learnt.features, roles.spelling)
        self._positions = list(roles.feature_kinds())
        if spec.standardize:
            notes += self._recipe.learn_to_standardize(matrix)
        self.notes_, self.columns_ = notes, learnt.account.reports
        return self._recipe.finish(matrix, in_place=True)

    def transform(self, X: Any) -> Any:
        check_is_fitted(self, "columns_")
        if is_frame(X) and self._fitted_on_frame:
            return self._recipe.apply(X)
        X = validate_data(self, X, reset=False, dtype=None, ensure_all_finite=False)
        return self._recipe.apply_to_table(table_of_frame(X, "X", [column.name for column in self.columns_]))

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        check_is_fitted(self, "columns_")
        features = self._recipe.features
        if input_features is not None:
            given = list(input_features)
            if len(given) != self.n_features_in_:
                raise InputError(f"input_features should have length equal to {self.n_features_in_}")
            if given != list(getattr(self, "feature_names_in_", given)):
                raise InputError("input_features is not equal to feature_names_in_")
            features = [replace(f, name=given[j]) for j, f in zip(self._positions, features, strict=True)]
        return np.array([name for feature in features for name in feature.names], dtype=object)

    def _training_table(self, X: Any) -> Table:
        self._fitted_on_frame = is_frame(X)
        if self._fitted_on_frame:
            return table_of_frame(validate_data(self, X, skip_check_array=True), "X")
        X = validate_data(self, X, dtype=None, ensure_all_finite=False)
        return table_of_frame(X, "X", [f"x{j}" for j in range(X.shape[1])])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
