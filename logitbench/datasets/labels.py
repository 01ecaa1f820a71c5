"""From raw labels to classes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from logitbench.datasets.text import Spelling, tidy
from logitbench.errors import InputError
from logitbench.wording import counted, listed, quoted

Where = Callable[[int | None], str]  # names the place of one row's value, or of the whole column


@dataclass(frozen=True)
class Labels:
    """Each row's position in `classes`, or -1 if it has no label. The sorted `keys` tell classes apart."""

    codes: np.ndarray
    keys: list[Any]
    classes: list[Any]
    where: Where

    @classmethod
    def of_numbers(cls, values: np.ndarray, where: Where) -> "Labels":
        if np.isinf(values).any():
            raise InputError(f"{where(int(np.isinf(values).argmax()))}: the label is infinite")
        distinct = np.unique(values[~np.isnan(values)])
        codes = np.where(np.isnan(values), -1, np.searchsorted(distinct, values))
        classes = [int(value) if value.is_integer() else value for value in distinct.tolist()]
        return cls(codes, classes, classes, where)

    @classmethod
    def of_words(cls, codes: np.ndarray, words: list[str], spelling: Spelling, where: Where) -> "Labels":
        """`codes` are positions in `words`. A class is called by its commonest spelling."""
        keys = spelling.keys(words)
        counts = np.bincount(codes, minlength=len(words))
        by_count = np.argsort(counts, kind="stable")[np.count_nonzero(counts == 0) :].tolist()
        names = {keys[i]: tidy(words[i]) for i in by_count if keys[i]}
        position = {key: i for i, key in enumerate(sorted(names))}
        merged = np.array([position.get(key, -1) for key in keys], dtype=np.int64)[codes]
        return cls(merged, list(position), [names[key] for key in position], where)

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.keys))

    def first_row(self, position: int) -> int:
        return int((self.codes == position).argmax())

    def require_classes(self, *, trusted: bool = False, remedy: str = "") -> None:
        """Refuse what cannot be a classification target; if `trusted`, only for having too few classes.

        A doubtful target is refused only where there is a `remedy` to offer.
        """
        counts, k = self.counts, len(self.keys)
        if k < 2:
            found = f"has only one class, {quoted(self.classes[0])}" if k else "has no labels"
            raise InputError(f"{self.where(None)}: the target {found}; at least two classes are needed")
        if trusted:
            return
        fractional = [i for i, key in enumerate(self.keys) if isinstance(key, float)]
        is_text = isinstance(self.keys[0], str)
        if (
            (k > 2 and fractional)
            or (k > 5 and k > counts.sum() / 2)
            or (remedy and k > 20 and not is_text and counts.min() == 1)
        ):
            row = min(map(self.first_row, fractional[:20] or [int(counts.argmin())]))
            raise InputError(
                f"{self.where(row)}: the target looks {'like an ID' if is_text else 'continuous'}, with "
                f"{k:,} different values in {counted(counts.sum(), 'row')}, such as "
                f"{quoted(self.classes[self.codes[row]])}; logistic regression needs classes{remedy}"
            )
        for i, key in enumerate(self.keys):
            if is_text and key.endswith(".") and key[:-1] in self.keys:
                raise InputError(
                    f"{self.where(self.first_row(i))}: the label {quoted(self.classes[i])} differs from "
                    f"another only by its full stop{remedy}"
                )

    def recoded(self, training: "Labels") -> np.ndarray:
        """These rows' positions among the classes of `training`."""
        known = {str(key): i for i, key in enumerate(training.keys)}
        if unknown := [i for i, key in enumerate(self.keys) if str(key) not in known]:
            raise InputError(
                f"{self.where(min(map(self.first_row, unknown[:20])))}: test labels never seen in training: "
                f"{listed([quoted(self.classes[i]) for i in unknown])}; the training labels are "
                f"{listed([quoted(name) for name in training.classes])}"
            )
        if not self.keys:
            raise InputError(f"{self.where(None)}: no test row has a label")
        return np.array([*(known[str(key)] for key in self.keys), -1])[self.codes]


def checked_weights(weights: np.ndarray, rows: np.ndarray, where: Where) -> np.ndarray:
    """The weights of `rows`."""
    weights = weights[rows]
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        value = weights[bad.argmax()]
        raise InputError(
            f"{where(int(rows[bad.argmax()]))}: the weight is {'missing' if np.isnan(value) else value}; "
            "it must be a finite number, 0 or more"
        )
    if not weights.any():
        raise InputError(f"{where(None)}: every weight of the training rows, or of the test rows, is 0")
    return weights
