"""A checked suite, with its grids expanded."""

import json
from copy import deepcopy
from dataclasses import dataclass, field
from io import StringIO
from itertools import product
from typing import Any

from ruamel.yaml import YAML

from logitbench.datasets import DatasetSpec
from logitbench.tasks.spec import PenaltySpec, TaskSpec


@dataclass(frozen=True)
class SolverSpec:
    name: str
    options: dict[str, Any] = field(default_factory=dict)
    defaults: bool = False
    dtype: str | None = None
    threads: int | None = None
    env: str = ""
    shown_as: str = ""  # the suite's `label`
    storage: str | None = None

    @property
    def option_words(self) -> str:
        return _words(self.options)

    @property
    def params(self) -> str:
        """All that tells it from another entry of the same solver."""
        own = {
            "defaults": self.defaults,
            "dtype": self.dtype,
            "storage": self.storage,
            "threads": self.threads,
            "env": self.env,
        }
        return _words(self.options | {key: value for key, value in own.items() if value})

    @property
    def label(self) -> str:
        return f"{self.name}({self.params})" if self.params else self.name


@dataclass(frozen=True)
class ProblemSpec:
    dataset: DatasetSpec
    penalty: PenaltySpec
    fit_intercept: bool
    multiclass: str
    seed: int
    start: tuple[float, ...] | None
    label: str

    def task(self, n_classes: int) -> TaskSpec:
        """With two classes, multinomial and one-vs-rest are one task."""
        multiclass = "binary" if n_classes == 2 else self.multiclass
        return TaskSpec(self.penalty, n_classes, self.fit_intercept, multiclass, self.seed, self.start)


@dataclass(frozen=True)
class Suite:
    name: str
    datasets: list[DatasetSpec]
    penalties: list[PenaltySpec]
    own_penalties: dict[str, list[PenaltySpec]]  # by the label of a data set that does not take the suite's
    solvers: list[SolverSpec]
    fit_intercept: list[bool]
    multiclass: list[str]
    seed: list[int]
    target_gap: float
    timeout: float
    warmup_timeout: float
    optimum_timeout: float
    max_iter: int | None
    repeats: int
    threads: int
    memory_limit: int | None
    solver_seeds: int
    stop_behind: float | None
    start: tuple[float, ...] | None
    written: dict[str, Any] = field(compare=False, repr=False)

    def problems(self) -> list[ProblemSpec]:
        """Every problem, with those that share their rows (a data set and a seed) next to each other."""
        problems = []
        for dataset in self.datasets:
            title = dataset.label
            axes = product(
                self.seed, self.own_penalties.get(title, self.penalties), self.fit_intercept, self.multiclass
            )
            for seed, penalty, fit_intercept, multiclass in axes:
                parts = [title, penalty.label]
                parts += [] if fit_intercept else ["no intercept"]
                parts += ["ovr"] if multiclass == "ovr" else []
                parts += [f"seed={seed}"] if seed else []  # a label stays the same when seeds are added
                problems.append(
                    ProblemSpec(
                        dataset, penalty, fit_intercept, multiclass, seed, self.start, ", ".join(parts)
                    )
                )
        return problems

    def resolved(self) -> dict[str, Any]:
        """The suite as JSON types, with its defaults and whole paths, and its grids still folded."""
        return deepcopy(self.written)

    def to_yaml(self) -> str:
        yaml = YAML(typ="safe", pure=True)
        yaml.default_flow_style = None
        yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
        yaml.indent(mapping=2, sequence=4, offset=2)
        yaml.width = 110
        text = StringIO()
        yaml.dump(self.written, text)
        return text.getvalue()


def _words(options: dict[str, Any]) -> str:
    """The same whatever their order in the suite."""
    return ", ".join(f"{key}={_written(options[key])}" for key in sorted(options))


def _written(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True, default=str)
