"""What several commands share."""

import io
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from logitbench.errors import InputError, unknown_name


def printable(text: str) -> str:
    """`text` with its control characters spelt out, so that none of them drives the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def escape_what_cannot_be_encoded() -> None:
    """A pipe on Windows is in a code page that lacks most of Unicode."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def warn(message: str) -> None:
    click.echo(printable(message), err=True)


def plugin_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Add --plugin and --disable to a command, which gets the `registry` that they describe."""

    @click.option(
        "--plugin",
        "plugin_files",
        multiple=True,
        metavar="FILE",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="Also load the plugin in this Python file. Repeatable.",
    )
    @click.option("--disable", multiple=True, metavar="NAME", help="Leave out this plugin. Repeatable.")
    @wraps(function)
    def with_registry(plugin_files: tuple[Path, ...], disable: tuple[str, ...], **arguments: Any) -> Any:
        from logitbench.registry import Registry

        registry = Registry(plugin_files, disable)
        names = [plugin.name for plugin in registry.plugins]
        for name in disable:
            if name not in names:
                raise InputError(unknown_name("plugin", name, names))
        for fault in registry.faults:
            warn(f"Warning: {fault}")
        return function(registry=registry, **arguments)

    return with_registry
