"""`logitbench list`."""

from __future__ import annotations

import re
import shutil
import textwrap
from collections.abc import Callable, Iterator
from inspect import Parameter, getdoc
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from logitbench.cli.common import plugin_options, printable
from logitbench.options import declared_options

if TYPE_CHECKING:
    from logitbench.contract import Solver
    from logitbench.registry import Plugin, Registry

Entries = Iterator[tuple[str, list[str]]]  # a name, and the paragraphs beside it
_NAME_WIDTH = 18


@click.command("list", short_help="List solvers, data sets, metrics, suites and plugins.")
@plugin_options
def command(registry: Registry) -> None:
    """List solvers with their abilities and options, data sets, metrics, suites and plugins."""
    sections: dict[str, Entries] = {
        "Solvers": ((name, _solver(solver)) for name, solver in registry.solvers.items()),
        "Data sets": ((name, _source(source.function)) for name, source in registry.datasets.items()),
        "Metrics": ((name, [_summary(metric.function)]) for name, metric in registry.metrics.items()),
        "Suites": _suites(),
        "Plugins": ((plugin.name, _plugin(plugin)) for plugin in registry.plugins),
    }
    for title, entries in sections.items():
        click.secho(title, bold=True)
        for name, paragraphs in entries:
            click.echo(_laid_out(name, paragraphs))
        click.echo()


def _laid_out(name: str, paragraphs: list[str]) -> str:
    width = max(shutil.get_terminal_size().columns, 50) - _NAME_WIDTH - 1
    lines = [
        line
        for paragraph in paragraphs
        for line in textwrap.wrap(printable(paragraph), width, break_on_hyphens=False)
    ]
    head = f"  {printable(name)} ".ljust(_NAME_WIDTH)
    if len(head) > _NAME_WIDTH:
        lines.insert(0, "")
    return (head + ("\n" + " " * _NAME_WIDTH).join(lines)).rstrip().replace(" \n", "\n")


def _solver(solver: Solver) -> list[str]:
    able = {
        "sparse": solver.sparse,
        "multinomial": solver.multinomial,
        "weights": solver.weights,
        "intercept": solver.intercept,
    }
    abilities = [", ".join(solver.penalties), ", ".join(word for word in able if able[word])]
    offers = {
        "whole fit": solver.timing == "fit",
        "float32": solver.float32,
        "defaults": solver.has_defaults,
        f"paths ({solver.path_kind})": solver.path_function,
        "cross-validation": solver.cv_function,
    }
    return [
        solver.summary,
        "; ".join(filter(None, [*abilities, ", ".join(words for words in offers if offers[words])])),
        _options(solver.defaults),
        solver.not_installed() or "",
    ]


def _source(function: Callable[..., Any]) -> list[str]:
    defaults = {name: parameter.default for name, parameter in declared_options(function).items()}
    return [_summary(function), _options(defaults)]


def _summary(function: Callable[..., Any]) -> str:
    return (getdoc(function) or "").partition("\n")[0]


def _options(defaults: dict[str, Any]) -> str:
    shown = [
        name if value is Parameter.empty else f"{name}={_as_yaml(value)}" for name, value in defaults.items()
    ]
    return f"options: {', '.join(shown)}" if shown else ""


def _as_yaml(value: Any) -> str:
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _suites() -> Entries:
    from logitbench.suite import bundled_suites

    return ((name, [_opening_comment(path)]) for name, path in bundled_suites().items())


def _opening_comment(path: Path) -> str:
    lines = path.read_text(encoding="utf-8").splitlines()
    comment = " ".join(line.lstrip("# ") for line in takewhile(lambda line: line.startswith("#"), lines))
    return re.split(r"(?<=\.) ", comment)[0]


def _plugin(plugin: Plugin) -> list[str]:
    offers = [
        f"{len(names)} {(kind if len(names) > 1 else kind[:-1]).replace('dataset', 'data set')}"
        for kind, names in plugin.offers.items()
        if names
    ]
    state = "disabled" if plugin.disabled else ", ".join(offers) or "nothing"
    return [f"{plugin.origin}: {state}", *(f"FAULT: {fault}" for fault in plugin.faults)]
