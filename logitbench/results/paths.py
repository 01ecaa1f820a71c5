"""What a results folder holds of paths: each problem's certified path, and each run's figures along it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from logitbench.results.format import KEY, POINT_VALUES
from logitbench.results.stored import read_arrays

if TYPE_CHECKING:
    import pandas as pd

    from logitbench.problem import Array


class ReferencePath(NamedTuple):
    """The optimum at each strength, strongest first."""

    alphas: Array
    coefs: Array  # (strengths, drawn): only the coefficients that grow largest
    names: Any  # of those coefficients
    nonzeros: Array  # of all coefficients
    validation_loss: Array  # (folds, strengths); without cross-validation it has no rows
    best: int  # the strength with the lowest mean validation loss, or -1
    one_se: int  # the strongest within one standard error of that, or -1


def no_points() -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(columns=[*KEY, *POINT_VALUES]).astype(dict.fromkeys(POINT_VALUES, float))


def read_points(folder: Path, table: pd.DataFrame) -> pd.DataFrame:
    """A row for each strength of each run on a path."""
    import pandas as pd

    frames = []
    for row in table[table["task"] != "fit"].to_dict("records"):
        if arrays := read_arrays(folder, row["coefficients"], POINT_VALUES):
            frames.append(pd.DataFrame({name: row[name] for name in KEY} | arrays))
    return pd.concat(frames, ignore_index=True) if frames else no_points()
