"""`logitbench compare`."""

from pathlib import Path

import click

from logitbench.cli.common import printable
from logitbench.errors import InputError


@click.command("compare", short_help="Say what got faster, slower or broke.")
@click.argument("old", type=click.Path(path_type=Path))
@click.argument("new", type=click.Path(path_type=Path))
@click.option("--markdown", is_flag=True, help="Print Markdown, for a pull request.")
@click.option(
    "--renew", is_flag=True, help="Do not compare: write the work counts of NEW to the baseline OLD."
)
def command(old: Path, new: Path, markdown: bool, renew: bool) -> None:
    """Say what got faster, slower or broke from OLD to NEW.

    Each is a results folder, pytest-benchmark's JSON or a baseline. The exit status is 1 on a lost
    convergence, a vanished case, over 10% more work, or a clear slowdown of over 1.5x on the same hardware.
    """
    from logitbench.compare import (
        about_versions,
        as_markdown,
        as_text,
        compare_cases,
        read_cases,
        read_versions,
        write_baseline,
    )

    if renew:
        click.echo(printable(f"Wrote {write_baseline(old, read_cases(new))} cases to {old}"))
        return
    before = read_cases(old)
    if all(case.status == "skipped" for case in before.values()):
        raise InputError(f"{old} holds no case that ran, so nothing could fail against it")
    changes = compare_cases(before, read_cases(new))
    versions = list(about_versions(read_versions(old), read_versions(new)))
    click.echo(printable(as_markdown(changes, versions) if markdown else as_text(changes, versions)))
    if any(change.fails for change in changes):
        raise SystemExit(1)
