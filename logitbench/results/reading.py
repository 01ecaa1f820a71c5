"""Reads a results folder, whether its run finished, is still going or was killed."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from logitbench.results.curves import current_curves, schema
from logitbench.results.format import (
    COLUMNS,
    CURVES_FILE,
    GRIDS_FOLDER,
    KEY,
    PATHS_FOLDER,
    PLANES_FOLDER,
    read_run,
    table_file,
)
from logitbench.results.paths import ReferencePath, no_points, read_points
from logitbench.results.planes import Plane
from logitbench.results.stored import read_arrays, read_by_problem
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
    start: Array | tuple[float, float] = (0.0, 0.0)


@dataclass(eq=False, repr=False)
class Results:
    folder: Path
    table: pd.DataFrame
    curves: pd.DataFrame
    run: dict[str, Any]
    cost_grids: dict[str, CostGrid] = field(default_factory=dict)
    paths: dict[str, ReferencePath] = field(default_factory=dict)
    path_points: pd.DataFrame = field(default_factory=no_points)
    planes: dict[str, Plane] = field(default_factory=dict)

    def model(self, row: Any) -> tuple[Array, Array] | None:
        """The coefficients, a row for each output, and the intercepts of a row of the table, if saved."""
        arrays = read_arrays(self.folder, row["coefficients"], ["coef", "intercept"])
        return (arrays["coef"], arrays["intercept"]) if arrays else None

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self.table)} rows in {self.folder}>"


def load_results(folder: str | Path) -> Results:
    import pyarrow as pa

    folder = Path(folder)
    run = read_run(folder)
    table = _read_table(table_file(folder))
    keys = set(zip(*(table[name] for name in KEY), strict=True))
    curves = pa.Table.from_batches(current_curves(folder, keys), schema()).to_pandas()
    problems = set(table["problem"])
    grids = read_by_problem(folder / GRIDS_FOLDER, problems, CostGrid._fields)
    paths = read_by_problem(folder / PATHS_FOLDER, problems, ReferencePath._fields)
    planes = read_by_problem(folder / PLANES_FOLDER, problems, Plane._fields)
    return Results(
        folder,
        table,
        curves,
        run,
        cost_grids={problem: CostGrid(**arrays) for problem, arrays in grids.items()},
        paths={problem: ReferencePath(**arrays) for problem, arrays in paths.items()},
        path_points=read_points(folder, table),
        planes={problem: Plane(**arrays) for problem, arrays in planes.items()},
    )


def _read_table(file: Path) -> pd.DataFrame:
    import pandas as pd

    has_begun = file.exists() or file.with_name(CURVES_FILE).exists()
    saved, rows = (read_columns(file), read_rows(file)) if has_begun else ([], iter(()))
    columns = list(dict.fromkeys([*COLUMNS, *saved]))
    table = pd.DataFrame([[row.get(name) for name in columns] for row in rows], columns=columns)
    return table.astype({name: kind for name in columns if (kind := COLUMNS.get(name, float)) is not int})
