"""A checked suite, with its grids expanded."""

import json
from copy import deepcopy
from dataclasses import dataclass, field
from io import StringIO
from itertools import product
from typing import Any

from ruamel.yaml import YAML

from logitbench.datasets import DatasetSpec

STRENGTHS = ("alpha", "C", "alpha_ratio")


@dataclass(frozen=True)
class PenaltySpec:
    """A penalty with exactly one of the three strengths, or `none` with none of them."""

    penalty: str
    l1_ratio: float = 0.0
    alpha: float | None = None
    C: float | None = None
    alpha_ratio: float | None = None

    @property
    def label(self) -> str:
        keys = (*STRENGTHS, "l1_ratio") if self.penalty == "elasticnet" else STRENGTHS
        given = [f"{key}={value:.12g}" for key in keys if (value := getattr(self, key)) is not None]
        return " ".join([self.penalty, *given])


@dataclass(frozen=True)
class SolverSpec:
    name: str
    options: dict[str, Any] = field(default_factory=dict)

    @property
    def params(self) -> str:
        """The options as text, the same whatever their order in the suite."""
        return ", ".join(f"{key}={_written(self.options[key])}" for key in sorted(self.options))

    @property
    def label(self) -> str:
        return f"{self.name}({self.params})" if self.options else self.name


@dataclass(frozen=True)
class ProblemSpec:
    dataset: DatasetSpec
    penalty: PenaltySpec
    fit_intercept: bool
    multiclass: str
    seed: int
    label: str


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
                    ProblemSpec(dataset, penalty, fit_intercept, multiclass, seed, ", ".join(parts))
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


def _written(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True, default=str)
