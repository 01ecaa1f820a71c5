"""From raw labels to classes."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from logitbench.datasets.text import Spelling, tidy
from logitbench.errors import InputError
from logitbench.wording import counted, listed, quoted

Where = Callable[[int | None], str]  # names the place of one row's value, or of the whole column
_MOST_SHOWN = 30  # groups of spellings


@dataclass(frozen=True)
class Labels:
    """Each row's position in `classes`, or -1 if it has no label. The sorted `keys` tell classes apart."""

    codes: np.ndarray
    keys: list[Any]
    classes: list[Any]
    where: Where
    spellings: dict[int, list[str]] = field(default_factory=dict)  # the words that were found for each code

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
        names = {keys[i]: words[i] if spelling.is_exact else tidy(words[i]) for i in by_count if keys[i]}
        position = {key: i for i, key in enumerate(sorted(names))}
        merged = np.array([position.get(key, -1) for key in keys], dtype=np.int64)
        spellings = _grouped(words, merged, counts > 0)
        return cls(merged[codes], list(position), [names[key] for key in position], where, spellings)

    def spellings_among(self, codes: np.ndarray, words: list[str]) -> dict[int, list[str]]:
        """For labels that were read as numbers from `words`, in which `codes` are the rows' positions."""
        merged = np.full(len(words), -1)
        merged[codes] = self.codes
        return _grouped(words, merged, np.bincount(codes, minlength=len(words)) > 0)

    @property
    def gap_words(self) -> list[str]:
        """How the missing values were written."""
        return self.spellings.get(-1, [])

    def spelling_notes(self, column: str) -> list[str]:
        """Which words were taken for one value, and which were not although they differ only in case."""
        merges = [
            " = ".join(map(quoted, words))
            for code, words in self.spellings.items()
            if code >= 0 and words[1:]
        ]
        alike = defaultdict(list)
        for name in self.classes:
            alike[str(name).casefold()].append(name)
        apart = [" / ".join(map(quoted, names)) for names in alike.values() if names[1:]]
        notes = [f"Merged spellings in {column}: {listed(merges, _MOST_SHOWN)}."] if merges else []
        if apart:
            notes.append(f"Kept apart in {column}, although only the case differs: {listed(apart)}.")
        return notes

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.keys))

    def first_row(self, position: int) -> int:
        return int((self.codes == position).argmax())

    def require_classes(self, most: int, *, trusted: bool = False, remedy: str = "") -> None:
        """Refuse what cannot be a classification target; if `trusted`, only for its number of classes.

        A doubtful target is refused only where there is a `remedy` to offer.
        """
        counts, k = self.counts, len(self.keys)
        if k < 2:
            found = f"has only one class, {quoted(self.classes[0])}" if k else "has no labels"
            raise InputError(f"{self.where(None)}: the target {found}; at least two classes are needed")
        if not trusted:
            self._refuse_doubtful(remedy)
        if k > most:
            raise InputError(
                f"{self.where(None)}: the target has {k:,} classes, and the limit is {most:,}. A fit holds "
                f"several arrays of rows by classes, here of {8 * k * counts.sum() / 1e9:.2g} GB each. Check "
                "that this is the right column; if it is, raise `max_classes`"
            )

    def _refuse_doubtful(self, remedy: str) -> None:
        counts, k = self.counts, len(self.keys)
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
        known = set(self.keys)
        for i, key in enumerate(self.keys):
            if is_text and key.endswith(".") and key[:-1] in known:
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


def _grouped(words: list[str], codes: np.ndarray, occurs: np.ndarray) -> dict[int, list[str]]:
    groups = defaultdict(list)
    for word, code, is_there in zip(words, codes.tolist(), occurs.tolist(), strict=True):
        if is_there:
            groups[code].append(word)
    return dict(groups)


def unlabelled_notes(count: int, labels: list[Labels]) -> list[str]:
    notes = [f"Left out {counted(count, 'row')} with no label."] if count else []
    if words := sorted({word for found in labels for word in found.gap_words if word.strip()}):
        notes.append(f"Took {listed(map(quoted, words))} for a missing label; `missing` overrides this.")
    return notes


def checked_weights(weights: np.ndarray, rows: np.ndarray, where: Where) -> np.ndarray:
    """The weights of `rows`."""
    weights = weights[rows].astype(np.float64)
    if (bad := ~(np.isfinite(weights) & (weights >= 0))).any():
        value = weights[bad.argmax()]
        raise InputError(
            f"{where(int(rows[bad.argmax()]))}: the weight is {'missing' if np.isnan(value) else value}; "
            "it must be a finite number, 0 or more"
        )
    if not weights.any():
        raise InputError(f"{where(None)}: every weight of the training rows, or of the test rows, is 0")
    return weights
