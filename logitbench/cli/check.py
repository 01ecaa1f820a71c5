"""`logitbench check`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from logitbench.cli.common import plugin_options, printable
from logitbench.errors import InputError

if TYPE_CHECKING:
    from logitbench.registry import Registry


@click.command("check", short_help="Check that a solver solves the right problem.")
@click.argument("solver")
@click.option(
    "--option", "settings", multiple=True, metavar="NAME=VALUE", help="An option of the solver. Repeatable."
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 86400, min_open=True),
    default=60,
    show_default=True,
    metavar="SECONDS",
    help="The longest that one small problem may take, compilation included.",
)
@plugin_options
def command(solver: str, settings: tuple[str, ...], timeout: float, registry: Registry) -> None:
    """Check that SOLVER keeps the contract and solves the right problem.

    Exits with status 1 if it has a fault.
    """
    options = registry.solver(solver).checked_options(dict(map(_parsed, settings)))

    from logitbench.check.isolated import check_isolated

    findings = check_isolated(registry, solver, options, timeout)
    click.echo(printable(str(findings)))
    if findings.faults:
        raise SystemExit(1)


def _parsed(setting: str) -> tuple[str, Any]:
    from ruamel.yaml import YAML, YAMLError

    name, equals, text = setting.partition("=")
    if not equals:
        raise InputError(f"--option takes NAME=VALUE, not {setting!r}")
    try:
        return name, YAML(typ="safe", pure=True).load(text)
    except YAMLError:
        raise InputError(f"option {name!r} is {text!r}, which a suite could not hold") from None
