"""What passes between the coordinator and a host. All of it is plain data, light to import."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from logitbench.contract import Ladder
from logitbench.results.curves import Curve
from logitbench.results.reading import CostGrid
from logitbench.runner.plugins import PluginBundle
from logitbench.trial.outcome import Limits

Name = tuple[str, str]  # a solver and its parameters


class Entry(NamedTuple):
    """A solver with one set of options."""

    solver: str
    params: str
    options: bytes  # pickled, as they may be of types that only a worker has imported
    timing: str

    @property
    def name(self) -> Name:
        return self.solver, self.params


class Problem(NamedTuple):
    label: str
    dataset: str
    fingerprint: str
    n_samples: int
    n_features: int
    n_classes: int
    strength: dict[str, Any]  # the keywords of `Objective.strength`
    fit_intercept: bool
    multiclass: str  # "binary", "multinomial" or "ovr"
    seed: int

    @property
    def parts(self) -> int:
        """How many objectives a solver is run on."""
        return self.n_classes if self.multiclass == "ovr" else 1


class Arrays(NamedTuple):
    """A data set's rows, as `(X, y, sample_weight)`."""

    train: tuple[Any, Any, Any]
    test: tuple[Any, Any, Any] | None


@dataclass(frozen=True)
class Settings:
    """What all problems of one command share."""

    entries: list[Entry]
    plugins: PluginBundle
    limits: Limits
    optimum_timeout: float
    repeats: int
    threads: int
    memory_limit: float | None


class Inventory(NamedTuple):
    """What a worker has to measure with."""

    host: str
    machine: dict[str, Any]
    packages: dict[str, str]
    core_digest: str
    digests: dict[str, str]  # of each solver that it has
    ladders: dict[str, Ladder]
    faults: list[str]


class Certificate(NamedTuple):
    columns: dict[str, Any]
    optima: list[bytes]  # pickled, so that only workers import the code that finds them


class Saved(NamedTuple):
    """What decides whether a row in the folder still stands."""

    signature: str
    status: str
    hardware: str
    host: str


@dataclass(frozen=True)
class Assignment:
    problem: Problem
    settings: Settings
    saved: dict[Name, Saved] = field(default_factory=dict)
    is_retry: bool = False  # an earlier attempt lost its host


class Began(NamedTuple):
    """A host has taken a problem on. The `stale` rows must go before any new one is saved."""

    stale: list[Name]
    to_do: int
    inventory: Inventory
    jobs: int


class Measuring(NamedTuple):
    activity: str


class Finished(NamedTuple):
    row: dict[str, Any]
    curve: Curve
    output: str


Event = Began | Measuring | Finished | CostGrid
Emit = Callable[[Event], None]
