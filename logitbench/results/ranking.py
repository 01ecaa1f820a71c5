"""The order of the solvers on a problem."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_TIERS = {"converged": 0, "diverged": 2, "error": 2, "crashed": 2, "skipped": 3}
_ENDED_SHORT = 1


def ranked(table: pd.DataFrame) -> pd.DataFrame:
    """`table` with each problem's rows together and best first; problems keep their order.

    Converged runs come first, by time; then those that ended short, by final gap; then those that broke,
    likewise; then the skipped.
    """
    import numpy as np

    tier = np.array([_TIERS.get(status, _ENDED_SHORT) for status in table["status"]])
    merit = np.where(tier == 0, table["time"].to_numpy(float), table["gap"].to_numpy(float))
    problem, _ = table["problem"].factorize()
    return table.iloc[np.lexsort((merit, tier, problem))]
