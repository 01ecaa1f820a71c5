"""Reads a results folder, whether its run finished, is still going or was killed."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from logitbench.results.curves import current_curves, schema
from logitbench.results.format import COLUMNS, CURVES_FILE, GRIDS_FOLDER, KEY, TABLE_FILE, read_run
from logitbench.results.table import read_columns, read_rows

if TYPE_CHECKING:
    import pandas as pd

    from logitbench.problem import Array


class CostGrid(NamedTuple):
    """The cost of a two-parameter problem: `cost[i, j]` is its value at `(x[j], y[i])`."""

    x: Array
    y: Array
    cost: Array
    optimum_w: Array


@dataclass(eq=False, repr=False)
class Results:
    folder: Path
    table: pd.DataFrame
    curves: pd.DataFrame
    run: dict[str, Any]
    cost_grids: dict[str, CostGrid] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self.table)} rows in {self.folder}>"


def load_results(folder: str | Path) -> Results:
    import pyarrow as pa

    folder = Path(folder)
    run = read_run(folder)
    table = _read_table(folder / TABLE_FILE)
    keys = set(zip(*(table[name] for name in KEY), strict=True))
    curves = pa.Table.from_batches(current_curves(folder, keys), schema()).to_pandas()
    return Results(folder, table, curves, run, _read_grids(folder / GRIDS_FOLDER, set(table["problem"])))


def _read_table(file: Path) -> pd.DataFrame:
    import pandas as pd

    has_begun = file.exists() or file.with_name(CURVES_FILE).exists()
    saved, rows = (read_columns(file), read_rows(file)) if has_begun else ([], iter(()))
    columns = list(dict.fromkeys([*COLUMNS, *saved]))
    table = pd.DataFrame([[row.get(name) for name in columns] for row in rows], columns=columns)
    return table.astype({name: kind for name in columns if (kind := COLUMNS.get(name, float)) is not int})


def _read_grids(folder: Path, problems: set[str]) -> dict[str, CostGrid]:
    import numpy as np

    grids = {}
    for file in sorted(folder.glob("*.npz")):
        with np.load(file) as saved:
            if (problem := str(saved["problem"])) in problems:
                grids[problem] = CostGrid(*(saved[name] for name in CostGrid._fields))
    return grids
