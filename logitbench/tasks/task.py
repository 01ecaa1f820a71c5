"""What every task has: its parts, their certified references, and the scores of a model."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from time import perf_counter
from typing import Any, Generic, TypeVar

import numpy as np

from logitbench.hooks import Metric
from logitbench.problem import Array, Objective
from logitbench.tasks.scores import Model, differences, final_scores
from logitbench.tasks.spec import Arrays, Rows, TaskSpec

Reference = TypeVar("Reference")
LEAST_SHARE = 0.1  # of the budget, that is left for the last parts however slow the first were


class Task(ABC, Generic[Reference]):
    """One-vs-rest has a part for each class; any other task has one. A solver is given a part at a time."""

    def __init__(self, spec: TaskSpec, arrays: Arrays) -> None:
        self.spec, self._arrays = spec, arrays
        self.alpha, self.l1_ratio = self._strength(self._whole(arrays.train))
        self.parts = self._split(self._whole(arrays.train, alpha=self.alpha, l1_ratio=self.l1_ratio))
        self.test_parts = self._split(self._whole(arrays.test)) if arrays.test else []
        self.references: list[Reference] = []

    @abstractmethod
    def _strength(self, whole: Objective) -> tuple[float, float]:
        """The alpha and l1_ratio of the parts."""

    @abstractmethod
    def _certify(self, part: Objective, target_gap: float, seconds: float) -> Reference: ...

    @abstractmethod
    def _is_certified(self, reference: Reference, target_gap: float) -> bool: ...

    @abstractmethod
    def _columns(self) -> dict[str, Any]: ...

    @abstractmethod
    def optimal_w(self, part: int, point: int | None) -> Array:
        """The optimum on all training rows; on a path, at the strength with the index `point`."""

    def part_on(self, X: Any, part: int, seed: int) -> Objective:
        """A new objective for one part, on the training rows in any storage."""
        like, weights = self.parts[part], self._arrays.train.sample_weight
        return Objective(
            X,
            like.y.copy(),
            alpha=self.alpha,
            l1_ratio=self.l1_ratio,
            fit_intercept=like.fit_intercept,
            sample_weight=weights,
            n_classes=like.n_classes,
            seed=seed,
            start=self.start,
        )

    @property
    def start(self) -> Array | None:
        """The starting point that the suite sets, if it sets one."""
        given = self.spec.start
        return None if given is None else np.resize(np.array(given, float), self.parts[0].size)

    def certify(self, target_gap: float, budget: float, compilations: Callable[[], int] = int) -> None:
        """Find the references within `budget` seconds.

        `compilations` counts those so far. A part whose time may have gone on them gets a second try.
        """
        self.references, spent = [], 0.0
        for index, part in enumerate(self.parts):
            seconds = max(budget - spent, LEAST_SHARE * budget) / (len(self.parts) - index)
            before, began = compilations(), perf_counter()
            reference = self._certify(part.fresh(), target_gap, seconds)
            if compilations() > before and not self._is_certified(reference, target_gap):
                began = perf_counter()
                reference = self._certify(part.fresh(), target_gap, seconds)
            spent += perf_counter() - began
            self.references.append(reference)

    def is_certified(self, target_gap: float) -> bool:
        return all(self._is_certified(reference, target_gap) for reference in self.references)

    def columns(self, target_gap: float) -> dict[str, Any]:
        """What every row of this problem says about it."""
        return {"l1_ratio": self.l1_ratio, "certified": self.is_certified(target_gap), **self._columns()}

    def scores(
        self, iterates: Sequence[Array], points: Sequence[int | None], metrics: Mapping[str, Metric]
    ) -> dict[str, float | None]:
        """The columns that describe a model, which has an iterate and a point of the path for each part."""
        optimal = [self.optimal_w(part, point) for part, point in enumerate(points)]
        train = Model(self.parts, self._arrays.train.y, iterates)
        test = Model(self.test_parts, self._arrays.test.y, iterates) if self._arrays.test else None
        return final_scores(train, test, metrics) | differences(test or train, optimal, bool(self.l1_ratio))

    def _whole(self, rows: Rows, **changes: Any) -> Objective:
        spec = self.spec
        settings: dict[str, Any] = {
            "fit_intercept": spec.fit_intercept,
            "n_classes": spec.n_classes,
            "seed": spec.seed,
        }
        return Objective(rows.X, rows.y, sample_weight=rows.sample_weight, **settings | changes)

    def _split(self, whole: Objective) -> list[Objective]:
        return whole.one_vs_rest() if self.spec.multiclass == "ovr" else [whole]
