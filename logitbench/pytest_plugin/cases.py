"""The cases of a suite. Collecting them loads no data and solves nothing."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from logitbench.errors import InputError
from logitbench.registry import Registry
from logitbench.suite import ProblemSpec, SolverSpec, Suite, bundled_suites, load_suite


@dataclass(frozen=True, eq=False)
class Setting:
    """What the cases of one problem share."""

    registry: Registry
    suite: Suite
    problem: ProblemSpec


@dataclass(frozen=True)
class Case:
    setting: Setting
    solver: SolverSpec


def cases_of(
    folder: Path,
    suite: str | Path | Mapping[str, Any],
    *,
    solvers: Iterable[str] = (),
    plugins: Iterable[str | Path] = (),
) -> dict[str, Case]:
    """Paths are relative to `folder`, which holds the test."""
    if not isinstance(suite, Mapping) and suite not in bundled_suites():
        suite = folder / suite
    try:
        registry = Registry(folder / file for file in _listed(plugins))
        loaded = load_suite(suite, registry, only_solvers=_listed(solvers))
    except InputError as error:
        raise pytest.Collector.CollectError(str(error)) from None
    settings = [Setting(registry, loaded, problem) for problem in loaded.problems()]
    return {
        f"{setting.problem.label}: {solver.label}": Case(setting, solver)
        for setting in settings
        for solver in loaded.solvers
    }


def _listed(names: Iterable[Any]) -> list[Any]:
    return [names] if isinstance(names, str | Path) else list(names)
