"""`logitbench new-plugin`."""

import shlex
from pathlib import Path

import click

from logitbench.cli.common import printable


@click.command("new-plugin", short_help="Write an installable, tested plugin package.")
@click.argument("name", type=click.Path(path_type=Path))
def command(name: Path) -> None:
    """Write a plugin package into the new folder NAME, with a solver called NAME, a suite and tests."""
    from logitbench.registry import Registry
    from logitbench.scaffold import write_plugin

    solver_file = write_plugin(name, Registry())
    steps = [
        f"cd {shlex.quote(str(name))}",
        'pip install -e ".[test]"',
        f"logitbench check {name.name}",
        "logitbench run suite.yaml",
        "pytest",
    ]
    click.echo(printable("\n  ".join([f"Your solver is in {solver_file}. Next:", *steps])))
