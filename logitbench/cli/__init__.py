"""The `logitbench` command. Each subcommand is `command` in a module of its own, imported when it is used."""

from importlib import import_module
from typing import Any

import click

from logitbench.cli.common import escape_what_cannot_be_encoded, warn
from logitbench.errors import InputError, unknown_name

_MODULES = {
    "run": "run",
    "data": "data",
    "list": "listing",
    "report": "report",
    "compare": "compare",
    "check": "check",
    "new-plugin": "new_plugin",
    "compile": "compile",
}
BAD_INPUT = 2
INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in _MODULES:
            ctx.fail(unknown_name("command", cmd_name, _MODULES))
        return import_module(f"{__name__}.{_MODULES[cmd_name]}").command

    def invoke(self, ctx: click.Context) -> Any:
        escape_what_cannot_be_encoded()
        try:
            return super().invoke(ctx)
        except InputError as error:
            warn(f"Error: {error}")
            ctx.exit(BAD_INPUT)
        except OSError as error:
            if error.filename is None:
                raise
            warn(f"Error: {error.filename}: {error.strerror}")
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            warn("Interrupted.")
            ctx.exit(INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="logitbench")
def main() -> None:
    """Which solver gets my logistic regression to the optimum soonest?

    Try `logitbench run breast_cancer`, or `logitbench run churn.csv --target churned`.
    """
