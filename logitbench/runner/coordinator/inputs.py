"""A suite's problems with their rows. All are read before anything runs, so that a bad file stops it."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict
from itertools import groupby
from typing import Any

from logitbench.datasets import Dataset, DatasetSpec, load_dataset
from logitbench.errors import InputError
from logitbench.registry import Registry
from logitbench.runner.coordinator.display import Display
from logitbench.runner.messages import Arrays, Problem
from logitbench.suite import ProblemSpec, Suite

KEPT_ENTRIES = 100_000_000  # of all matrices together; data sets past this are read again in their turn


class Inputs:
    def __init__(
        self, suite: Suite, registry: Registry, display: Display, loaded: Mapping[str, Dataset] | None = None
    ) -> None:
        """`loaded` has any data sets, by label, that the caller has already read with seed 0."""
        self.problems: list[Problem] = []
        self.records: dict[str, dict[str, Any]] = {}  # for run.json
        self._registry, self._display = registry, display
        self._groups: list[tuple[DatasetSpec, int, list[Problem]]] = []
        self._kept = {(label, 0): dataset for label, dataset in (loaded or {}).items()}
        entries = 0
        for (label, seed), group in groupby(
            suite.problems(), key=lambda spec: (spec.dataset.label, spec.seed)
        ):
            specs = list(group)
            dataset = self._load(specs[0].dataset, seed)
            if not self._groups or entries + dataset.X.size <= KEPT_ENTRIES:
                self._kept[label, seed] = dataset
                entries += dataset.X.size
            problems = _problems(specs, label, dataset)
            self._groups.append((specs[0].dataset, seed, problems))
            self.problems += problems
            self._record(label, seed, dataset)

    def __iter__(self) -> Iterator[tuple[Problem, Arrays]]:
        for spec, seed, problems in self._groups:
            dataset = self._load(spec, seed)
            if dataset.fingerprint != problems[0].fingerprint:
                raise InputError(f"the data set {spec.label} has changed since this run began")
            test = None if dataset.X_test is None else (dataset.X_test, dataset.y_test, dataset.test_weight)
            arrays = Arrays((dataset.X, dataset.y, dataset.sample_weight), test)
            yield from ((problem, arrays) for problem in problems)

    def _load(self, spec: DatasetSpec, seed: int) -> Dataset:
        kept = self._kept.pop((spec.label, seed), None)
        return kept or load_dataset(spec, self._registry.datasets, seed, self._display.shows_progress)

    def _record(self, label: str, seed: int, dataset: Dataset) -> None:
        if label not in self.records:
            self._display.dataset(label, dataset)
            self.records[label] = {
                "fingerprint": dataset.fingerprint,
                "fingerprint_by_seed": {},
                "n_samples": dataset.X.shape[0],
                "n_features": dataset.X.shape[1],
                "classes": [str(name) for name in dataset.classes],
                "notes": list(dataset.notes),
            }
        self.records[label]["fingerprint_by_seed"][str(seed)] = dataset.fingerprint


def _problems(specs: list[ProblemSpec], label: str, dataset: Dataset) -> list[Problem]:
    """With two classes, multinomial and one-vs-rest are one problem."""
    n_classes = len(dataset.classes)
    problems: dict[tuple, Problem] = {}
    for spec in specs:
        multiclass = "binary" if n_classes == 2 else spec.multiclass
        problem = Problem(
            spec.label,
            label,
            dataset.fingerprint,
            dataset.X.shape[0],
            dataset.X.shape[1],
            n_classes,
            asdict(spec.penalty),
            spec.fit_intercept,
            multiclass,
            spec.seed,
        )
        problems.setdefault((spec.penalty, spec.fit_intercept, multiclass), problem)
    return list(problems.values())
