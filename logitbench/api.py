"""`lb.run` and `lb.load`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from logitbench.contract import Solver
from logitbench.errors import InputError
from logitbench.registry import Registry
from logitbench.results import load_results, read_run

if TYPE_CHECKING:
    from logitbench.report import Report

PathLike = str | os.PathLike[str]
SuiteSource = PathLike | Mapping[str, Any]


def run(
    suite: SuiteSource | None = None,
    *,
    out: PathLike | None = None,
    solvers: Iterable[str | Solver] | str | Solver = (),
    plugins: Iterable[PathLike | Solver] | PathLike | Solver = (),
    resume: PathLike | None = None,
    env: Mapping[str, PathLike] | None = None,
    jobs: int = 1,
    scheduler: Any = None,
    client: Any = None,
    quiet: bool = False,
) -> Report:
    """Run a suite (a path, a bundled name or a dict), write its results folder and return the results.

    `solvers` take the place of the suite's own. `plugins` are files. A solver made by `lb.solver` may stand
    in either, or in a dict's `solvers`. `resume` adds to an earlier folder, by default with its own suite.
    `env` gives the Python interpreter of each environment that the suite names.
    `scheduler` is a Dask scheduler's address, and `client` a Dask client.
    """
    from logitbench.report.text import plain
    from logitbench.runner.coordinator.display import Display
    from logitbench.runner.coordinator.session import Session
    from logitbench.runner.plugins import add_solvers
    from logitbench.suite import load_suite

    def say(line: str) -> None:
        if not quiet:
            print(plain(line), file=sys.stderr)

    if scheduler is not None and client is not None:
        raise InputError("give scheduler or client, not both")
    resumed = None if resume is None else Path(resume)
    plugins = _listed(plugins)
    objects = [plugin for plugin in plugins if isinstance(plugin, Solver)]
    registry = Registry(plugin for plugin in plugins if not isinstance(plugin, Solver))
    for fault in registry.faults:
        say(f"Warning: {fault}")
    chosen = _named(_listed(solvers), objects)
    if isinstance(suite, Mapping) and "solvers" in suite:
        suite = {**suite, "solvers": _named(suite["solvers"], objects)}
    add_solvers(registry, objects)
    source = suite_or_saved(suite, resumed, registry, chosen)
    display = Display(say, shows_progress=not quiet and sys.stderr.isatty())
    environments = {name: os.fspath(python) for name, python in (env or {}).items()}
    session = Session(
        registry,
        display,
        None if out is None else Path(out),
        resumed,
        jobs,
        client or scheduler,
        environments,
    )
    return reported(session.run(load_suite(source, registry, only_solvers=chosen)))


def load(folder: PathLike) -> Report:
    """Read a results folder, even one whose run was killed or is still going."""
    from logitbench.report import Report

    return Report(**vars(load_results(Path(folder))))


def reported(folder: Path) -> Report:
    """Load a folder, and draw its plots and its page."""
    from logitbench.report import write_report

    results = load(folder)
    try:
        write_report(results)
    except OSError as error:
        raise InputError(f"the results are saved in {folder}, but their report is not: {error}") from error
    return results


def suite_or_saved(
    suite: SuiteSource | None, resume: Path | None, registry: Registry, chosen: Sequence[str]
) -> SuiteSource:
    if suite is not None:
        return suite
    if resume is None:
        raise InputError("give a suite to run, or a results folder to resume")
    saved = read_run(resume)
    for name, solver in saved["solvers"].items():
        if name not in registry.solvers and not chosen:  # a results folder never says what code to run
            raise InputError(
                f"{resume} has the solver {name!r} from the plugin {solver['plugin']}, which is not loaded; "
                "give it with --plugin, or choose solvers with --solver"
            )
    return saved["suite"]


def _listed(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | os.PathLike | Solver) else list(value or ())


def _named(value: Any, found: list[Solver]) -> Any:
    """`value` with each solver object in it replaced by its name, and added to `found`."""
    if isinstance(value, Solver):
        found.append(value)
        return value.name
    if isinstance(value, list | tuple):
        return [_named(item, found) for item in value]
    if isinstance(value, Mapping) and "name" in value:
        return {**value, "name": _named(value["name"], found)}
    return value
