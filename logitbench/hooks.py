"""The hooks through which plugins, built-in or not, add solvers, data sets and metrics."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pluggy

from logitbench.errors import InputError
from logitbench.options import checked_name

if TYPE_CHECKING:
    from logitbench.contract import Solver

hookspec = pluggy.HookspecMarker("logitbench")
hookimpl = pluggy.HookimplMarker("logitbench")

_OWN_SCORES = ("accuracy", "log_loss")


@dataclass(frozen=True)
class Data:
    """Rows and their labels. `X` is an array, a sparse matrix or a DataFrame."""

    X: Any
    y: Any
    sample_weight: Any = None
    feature_names: Sequence[str] | None = None


@dataclass(frozen=True)
class DatasetSource:
    name: str
    function: Callable[..., Data | Mapping[str, Any]]


@dataclass(frozen=True)
class Metric:
    name: str
    function: Callable[..., float]


def dataset(name: str) -> Callable[[Callable[..., Data | Mapping[str, Any]]], DatasetSource]:
    """Make a data set of `function(**options) -> Data`. An option called `seed` defaults to the suite's.

    In place of `Data` it may return the keys of a data file, as in a suite: {"path": ..., "target": ...}.
    """
    checked_name(name, "dataset")
    return lambda function: DatasetSource(name, function)


def metric(name: str) -> Callable[[Callable[..., float]], Metric]:
    """Make the result column test_<name> of `function(y, probabilities, sample_weight) -> float`.

    `y` holds 0..K-1 and `probabilities` has a column for each class.
    """
    checked_name(name, "metric")
    if name in _OWN_SCORES:
        raise InputError(
            f"metric {name!r}: every run has the column test_{name} already; choose another name"
        )
    return lambda function: Metric(name, function)


class HookSpec:
    @hookspec
    def logitbench_solvers(self) -> Iterable[Solver]:  # type: ignore[empty-body]
        """Solvers made by `solver`, `refit_solver` and the other decorators, or by `command_solver`."""

    @hookspec
    def logitbench_datasets(self) -> Iterable[DatasetSource]:  # type: ignore[empty-body]
        """Data sets made by `dataset`."""

    @hookspec
    def logitbench_metrics(self) -> Iterable[Metric]:  # type: ignore[empty-body]
        """Metrics made by `metric`."""
