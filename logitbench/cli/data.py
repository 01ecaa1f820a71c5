"""`logitbench data`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from logitbench.cli.common import printable

if TYPE_CHECKING:
    from logitbench.datasets.dataset import Dataset
    from logitbench.datasets.features import ColumnReport

_LISTED = 60  # columns
_FILE = click.Path(dir_okay=False, path_type=Path)


def _setting(text: str) -> tuple[str, Any]:
    from logitbench.datasets.text import any_number

    key, is_pair, value = (part.strip(" ") for part in text.partition("="))
    if not is_pair or key == "path":
        raise click.BadParameter(f"{text!r} is not KEY=VALUE, with a key other than path", param_hint="--set")
    if value.startswith("[") and value.endswith("]"):
        return key, [item.strip() for item in value[1:-1].split(",") if item.strip()]
    if value.startswith("{") and value.endswith("}"):
        pairs = (item.rpartition(":") for item in value[1:-1].split(","))
        return key, {name.strip(): any_number(number) for name, _, number in pairs}
    return key, value


set_option = click.option(
    "--set",
    "settings",
    multiple=True,
    callback=lambda context, option, texts: dict(map(_setting, texts)),
    metavar="KEY=VALUE",
    help="A key of a suite's data set, such as drop=[id,email] or test_path=test.csv. Repeatable.",
)


@click.command("data")
@click.argument("file", type=_FILE)
@click.option("--target", metavar="COLUMN", help="The label column, by name or number.")
@set_option
def command(file: Path, target: str | None, settings: dict[str, Any]) -> None:
    """Show how a data file is read.

    Every row counts as a training row, unless you set test_size or test_path.
    """
    from logitbench.datasets import load_dataset
    from logitbench.datasets.dataset import NoTargetError
    from logitbench.datasets.load import spec_for_file

    keys = {"target": target, **settings}
    spec = spec_for_file(file, **(keys if "test_path" in keys else {"test_size": 0, **keys}))
    try:
        dataset = load_dataset(spec, {}, seed=0, progress=sys.stderr.isatty())
    except NoTargetError as error:
        columns = error.columns
        _say(f"{file.name}: {error.n_rows:,} rows, {len(columns):,} columns")
        _show(columns, [*error.notes, "Give --target to see the classes and the design matrix."])
    else:
        _summarise(file, dataset)
        _show(dataset.columns, dataset.notes)


def _say(line: str = "") -> None:
    click.echo(printable(line))


def _summarise(file: Path, dataset: Dataset) -> None:
    import numpy as np

    from logitbench.wording import counted, listed

    (n, p), size = dataset.X.shape, dataset.X.size
    storage = "dense" if isinstance(dataset.X, np.ndarray) else f"sparse, {size:,} non-zeros"
    test = "" if dataset.y_test is None else f", and {counted(len(dataset.y_test), 'test row')}"
    _say(f"{file.name}: {counted(n, 'row')} x {counted(p, 'feature')} ({storage}){test}")
    counts = [
        f"{name} ({count:,})" for name, count in zip(dataset.classes, np.bincount(dataset.y), strict=True)
    ]
    _say(f"{len(counts):,} classes: {listed(counts, 30)}")


def _show(columns: Sequence[ColumnReport], notes: Sequence[str]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    # In a wide table, the columns that something was done to come before the plain numbers.
    numbered = sorted(
        enumerate(columns, 1), key=lambda item: item[1].kind == "number" and not item[1].treatment
    )
    table = Table(box=None, pad_edge=False)
    for heading in ("#", "column", "kind", "missing", "treatment"):
        table.add_column(heading, justify="right" if heading in ("#", "missing") else "left", overflow="fold")
    for number, column in sorted(numbered[: _LISTED if len(columns) <= _LISTED else _LISTED // 3]):
        cells = (
            str(number),
            column.name,
            column.kind,
            f"{column.missing:,}" if column.missing else "",
            column.treatment,
        )
        table.add_row(*(Text(printable(cell)) for cell in cells))
    if columns:
        _say()
        Console().print(table)
    if len(columns) > table.row_count:
        _say(f"and {len(columns) - table.row_count:,} more columns")
    _say()
    for note in notes:
        _say(note)
