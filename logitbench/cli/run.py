"""`logitbench run`."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from logitbench.cli.common import plugin_options, printable, warn
from logitbench.cli.data import set_option

if TYPE_CHECKING:
    from logitbench.datasets import Dataset
    from logitbench.registry import Registry
    from logitbench.suite import Suite

_FOLDER = click.Path(path_type=Path)
_SUITE_SUFFIXES = (".yaml", ".yml", ".json")
_LISTED = 40


@click.command("run")
@click.argument("source", metavar="SUITE|DATAFILE", required=False)
@click.option("--target", metavar="COLUMN", help="A data file's label column, by name or number.")
@click.option(
    "--task",
    type=click.Choice(["fit", "path", "cv"]),
    help="For a data file: race one fit, a path of strengths, or a cross-validation. [default: fit]",
)
@click.option(
    "--class-weight",
    type=click.Choice(["balanced"]),
    help="For a data file: give each class the same weight.",
)
@set_option
@click.option("--out", type=_FOLDER, metavar="DIR", help="Where results go. [default: results/SUITE/TIME]")
@click.option("--solver", "solvers", multiple=True, metavar="NAME", help="Run only this solver. Repeatable.")
@click.option("--resume", type=_FOLDER, metavar="DIR", help="Add to these results what is missing or stale.")
@click.option(
    "--jobs", type=click.IntRange(min=1), default=1, metavar="N", help="Problems to run side by side."
)
@click.option(
    "--env",
    "environments",
    multiple=True,
    metavar="NAME=PYTHON",
    help="The interpreter for the solvers that have `env: NAME`. Repeatable.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
@click.option("--dry-run", is_flag=True, help="Show what would run, and stop.")
@plugin_options
def command(
    source: str | None,
    target: str | None,
    task: str | None,
    class_weight: str | None,
    settings: dict[str, Any],
    out: Path | None,
    solvers: tuple[str, ...],
    resume: Path | None,
    jobs: int,
    environments: tuple[str, ...],
    scheduler: str | None,
    dry_run: bool,
    registry: Registry,
) -> None:
    """Race solvers on a suite or on a data file.

    SUITE is a YAML file or the name of a bundled suite. For a DATAFILE, a suite is made and saved with the
    results. With --resume alone, the folder's own suite is used.
    """
    from logitbench import api
    from logitbench.runner.coordinator.display import Display
    from logitbench.runner.coordinator.session import Session
    from logitbench.runner.coordinator.settings import environment_variables
    from logitbench.suite import load_suite, missing_peers

    interpreters = dict(map(_name_and_python, environments))
    os.environ.update(environment_variables(interpreters))  # a peer that runs in one now counts as installed
    display = Display(_say, shows_progress=sys.stderr.isatty())
    session = Session(registry, display, out, resume, jobs, scheduler, interpreters)
    written, dataset, missing = api.suite_or_saved(source, resume, registry, solvers), None, {}
    if source and _is_data_file(Path(source), target):
        reading = {"target": target, "class_weight": class_weight, "standardize": True, **settings}
        written, dataset = _suite_for(Path(source), reading, task or "fit", registry, display.shows_progress)
        missing = {} if solvers else missing_peers(registry)
    else:
        _refuse_options_for_a_file(
            {"target": target, "task": task, "class-weight": class_weight, "set": settings or None}
        )
    for name, advice in missing.items():
        _say(f"{name} is left out. {advice}")
    suite = load_suite(written, registry, only_solvers=solvers)
    if dry_run:
        _describe(suite, registry)
        return
    loaded = {suite.datasets[0].label: dataset} if dataset else {}
    folder = session.run(suite, loaded, missing)
    _present(folder, is_data_file=dataset is not None)


def _say(line: str) -> None:
    click.echo(printable(line))


def _name_and_python(given: str) -> tuple[str, str]:
    name, _, python = given.partition("=")
    if not (name and python):
        raise click.BadParameter(
            f"{given!r} is not NAME=PYTHON, as in old=.venv-old/bin/python", param_hint="--env"
        )
    return name, python


def _refuse_options_for_a_file(options: dict[str, Any]) -> None:
    keys = {"target": "`target`", "task": "`path` and `cv`", "class-weight": "`class_weight`", "set": "keys"}
    for option, value in options.items():
        if value is not None:
            raise click.UsageError(f"--{option} goes with a data file; a suite gives its own {keys[option]}")


def _is_data_file(path: Path, target: str | None) -> bool:
    return path.suffix.lower() not in _SUITE_SUFFIXES and (target is not None or path.is_file())


def _suite_for(
    path: Path, reading: dict[str, Any], task: str, registry: Registry, progress: bool
) -> tuple[dict, Dataset]:
    from logitbench.datasets import load_dataset
    from logitbench.datasets.load import spec_for_file
    from logitbench.suite import suite_for_file

    spec = spec_for_file(path.absolute(), **reading)
    dataset = load_dataset(spec, registry.datasets, 0, progress)
    return suite_for_file(spec, dataset, registry, task), dataset


def _describe(suite: Suite, registry: Registry) -> None:
    problems = [problem.label for problem in suite.problems()]
    notes = {name: registry.solvers[name].not_installed() for name in {spec.name for spec in suite.solvers}}
    solvers = [f"{spec.label}  {notes[spec.name] or ''}".rstrip() for spec in suite.solvers]
    for heading, labels in (("Problems", problems), ("Solvers", solvers)):
        _say(f"{heading} ({len(labels):,})")
        for label in labels[:_LISTED]:
            _say(f"  {label}")
        if len(labels) > _LISTED:
            _say(f"  and {len(labels) - _LISTED:,} more")
    _say(
        f"{len(problems) * len(solvers):,} runs to a gap of {suite.target_gap:g}, with a limit of "
        f"{suite.timeout:g} s and {suite.repeats} repeats. Nothing was run."
    )


def _present(folder: Path, is_data_file: bool) -> None:
    from rich.console import Console

    from logitbench import api
    from logitbench.report import print_results
    from logitbench.results.format import FAULTS, LOGS_FOLDER, SUITE_FILE

    results = api.reported(folder)
    whereabouts = [f"Results are in {folder}; open {folder / 'report.html'}"]
    if is_data_file:
        whereabouts.append(f"To change the suite, edit and run {folder / SUITE_FILE}")
    print_results(results, Console(), whereabouts=whereabouts)
    if broken := int(results.table["status"].isin(FAULTS).sum()):
        warn(
            f"{broken} of {len(results.table)} runs ended in an error or a crash; see {folder / LOGS_FOLDER}"
        )
        sys.exit(1)
