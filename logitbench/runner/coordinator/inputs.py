"""A suite's problems with their rows. Data is read before anything runs, so that a bad file stops the run."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from logitbench.datasets import Dataset, DatasetSpec, load_dataset
from logitbench.errors import InputError
from logitbench.registry import Registry
from logitbench.runner.coordinator.display import Display
from logitbench.runner.coordinator.planes import Mesh, mesh_of
from logitbench.runner.messages import Problem
from logitbench.suite import ProblemSpec, Suite
from logitbench.tasks.checks import refuse_misfit
from logitbench.tasks.spec import Arrays, TaskSpec

KEPT_ENTRIES = 100_000_000  # of all matrices together; data sets past this are read again in their turn
READ_AHEAD = 50  # data sets and seeds. Past these only a new file is, so that a huge grid starts at once


@dataclass
class _Group:
    """The problems that share their rows: one data set, with one seed."""

    specs: list[ProblemSpec]
    problems: list[Problem] | None = None  # known once the data has been read


class Inputs:
    def __init__(
        self, suite: Suite, registry: Registry, display: Display, loaded: Mapping[str, Dataset] | None = None
    ) -> None:
        """`loaded` has any data sets, by label, that the caller has already read with seed 0."""
        self.records: dict[str, dict[str, Any]] = {}  # for run.json
        self.meshes: dict[str, Mesh] = {}  # by problem, for single fits of two features
        self._registry, self._display = registry, display
        self._kept = {(label, 0): dataset for label, dataset in (loaded or {}).items()}
        self._names: dict[str, tuple[Sequence[str], list[Any]]] = {}  # features and classes, by path problem
        grouped = groupby(suite.problems(), key=lambda spec: (spec.dataset.label, spec.seed))
        self._groups = [_Group(list(specs)) for _, specs in grouped]
        entries, files = 0, set()
        for index, group in enumerate(self._groups):
            spec, seed = group.specs[0].dataset, group.specs[0].seed
            if index >= READ_AHEAD and (spec.path is None or (spec.path, spec.test_path) in files):
                continue
            files.add((spec.path, spec.test_path))
            dataset = self._read(group)
            if index == 0 or entries + dataset.X.size <= KEPT_ENTRIES:
                self._kept[spec.label, seed] = dataset
                entries += dataset.X.size

    @property
    def labels(self) -> list[str]:
        """Of the problems, in order. Until its data is read, a two-class problem may count twice."""
        return [problem.label for group in self._groups for problem in group.problems or group.specs]

    def __iter__(self) -> Iterator[tuple[Problem, Arrays]]:
        for group in self._groups:
            arrays = Arrays.of(self._read(group))
            yield from ((problem, arrays) for problem in group.problems or ())

    def coefficient_names(self, problem: str, positions: Iterable[int]) -> list[str]:
        """`positions` count through all coefficients, output by output."""
        features, classes = self._names[problem]
        places = (divmod(int(position), len(features)) for position in positions)
        return [f"{features[j]} ({classes[k]})" if len(classes) > 2 else str(features[j]) for k, j in places]

    def _read(self, group: _Group) -> Dataset:
        spec, seed = group.specs[0].dataset, group.specs[0].seed
        dataset = self._load(spec, seed)
        if group.problems:
            if dataset.fingerprint != group.problems[0].fingerprint:
                raise InputError(f"the data set {spec.label} has changed since this run began")
            return dataset
        group.problems = _problems(group.specs, spec.label, dataset)
        mesh = mesh_of(spec, dataset)
        for problem in group.problems:
            if problem.spec.penalty.path:
                self._names[problem.label] = dataset.feature_names, dataset.classes
            elif mesh:
                self.meshes[problem.label] = mesh
        self._record(spec, seed, dataset)
        return dataset

    def _load(self, spec: DatasetSpec, seed: int) -> Dataset:
        kept = self._kept.pop((spec.label, seed), None)
        return kept or load_dataset(spec, self._registry.datasets, seed, self._display.shows_progress)

    def _record(self, spec: DatasetSpec, seed: int, dataset: Dataset) -> None:
        label = spec.label
        if label not in self.records:
            self._display.dataset(label, dataset)
            self.records[label] = {
                "fingerprint": dataset.fingerprint,
                "fingerprint_by_seed": {},
                "n_samples": dataset.X.shape[0],
                "n_features": dataset.X.shape[1],
                "classes": [str(name) for name in dataset.classes],
                "notes": list(dataset.notes),
                "settings": spec.settings(),
                "is_table": bool(dataset.columns),
            }
        self.records[label]["fingerprint_by_seed"][str(seed)] = dataset.fingerprint


def _problems(specs: list[ProblemSpec], label: str, dataset: Dataset) -> list[Problem]:
    """With two classes, multinomial and one-vs-rest are one problem."""
    problems: dict[TaskSpec, Problem] = {}
    n_samples, n_features = dataset.X.shape
    for spec in specs:
        task = spec.task(len(dataset.classes))
        try:
            refuse_misfit(task, Arrays.of(dataset).train)
        except InputError as error:
            raise InputError(f"{spec.label}: {error}") from None
        problems.setdefault(
            task, Problem(spec.label, label, dataset.fingerprint, n_samples, n_features, task)
        )
    return list(problems.values())
