"""What passes between the coordinator and a host. All of it is plain data, light to import."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from logitbench.contract import Ladder, Setup
from logitbench.results.curves import Curve
from logitbench.results.paths import ReferencePath
from logitbench.results.reading import CostGrid
from logitbench.runner.plugins import PluginBundle
from logitbench.tasks.spec import TaskSpec
from logitbench.trial.outcome import Limits

Name = tuple[str, str]  # a solver and its parameters


class Place(NamedTuple):
    """What a worker process is started with."""

    threads: int
    python: str | None = None  # by default, the host's own interpreter
    reserved_for: str = ""  # a solver that shares its worker with no other


class Entry(NamedTuple):
    """A solver with one set of options: what a row measures."""

    solver: str
    params: str
    option_words: str  # `params`, less the keys that the harness reads
    options: bytes  # pickled, as they may be of types that only a worker has imported
    timing: str
    role: str
    label: str
    dtype: str | None
    storage: str | None
    env: str
    place: Place
    is_program: bool
    long_warm_up: bool

    @property
    def name(self) -> Name:
        return self.solver, self.params

    @property
    def uses_defaults(self) -> bool:
        return self.timing == "default"


class Attempt(NamedTuple):
    entry: Entry
    setup: Setup
    draw: int = 0  # added to the problem's seed


class Problem(NamedTuple):
    label: str
    dataset: str
    fingerprint: str
    n_samples: int
    n_features: int
    spec: TaskSpec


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
    solver_seeds: int
    stop_behind: float | None
    variables: dict[str, str]  # for the environment of every worker


class SolverFacts(NamedTuple):
    digest: str
    version: str
    ladder: Ladder


class Inventory(NamedTuple):
    """What a worker has to measure with."""

    host: str
    machine: dict[str, Any]
    packages: dict[str, str]
    core_digest: str
    solvers: dict[tuple[str, str], SolverFacts]  # of those that it has, by name and environment
    faults: list[str]


class Certificate(NamedTuple):
    columns: dict[str, Any]
    references: bytes  # pickled, so that only workers import the code that finds them


class Scored(NamedTuple):
    """A run's final model, and the columns that describe it."""

    columns: dict[str, float | None]
    coef: Any
    intercept: Any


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
    environments: dict[str, dict[str, str]]  # the packages of each other interpreter
    jobs: int


class Measuring(NamedTuple):
    activity: str


class Finished(NamedTuple):
    row: dict[str, Any]
    curve: Curve
    output: str
    arrays: dict[str, Any] | None = None


class Disproved(NamedTuple):
    """This solver reached a cost below the problem's lower bound, so none of its rows is certified."""

    solver: str


Event = Began | Measuring | Finished | Disproved | CostGrid | ReferencePath
Emit = Callable[[Event], None]
