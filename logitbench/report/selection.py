"""Results with only some of their solvers."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from logitbench.errors import InputError, unknown_name
from logitbench.report.statistics.analysis import Analysis
from logitbench.results import KEY, Results

_GOES_BY = ["solver", "label", "family", "name"]


def selected(results: Results, solvers: Iterable[str] | str, without: Iterable[str] | str) -> Results:
    """Each name is a solver's, a label, or that of one row of the tables, such as `gd(learning_rate=2)`."""
    wanted, unwanted = ([names] if isinstance(names, str) else list(names) for names in (solvers, without))
    if not wanted and not unwanted:
        return results
    rows = Analysis(results).rows
    known = sorted(set(rows[_GOES_BY].to_numpy().ravel()) - {""})
    for name in [*wanted, *unwanted]:
        if name not in known:
            raise InputError(unknown_name("solver", name, known))
    is_kept = ~rows[_GOES_BY].isin(unwanted).any(axis=1)
    if wanted:
        is_kept &= rows[_GOES_BY].isin(wanted).any(axis=1)
    if not is_kept.any():
        raise InputError("that choice leaves no solver to report")
    keys = rows[is_kept].set_index(list(KEY)).index

    def kept(frame: pd.DataFrame) -> pd.DataFrame:
        return frame[frame.set_index(list(KEY)).index.isin(keys)].reset_index(drop=True)

    left_out = sorted({*results.run.get("left_out", ()), *rows.loc[~is_kept, "name"]})
    return replace(
        results,
        table=kept(results.table),
        curves=kept(results.curves),
        path_points=kept(results.path_points),
        run=results.run | {"left_out": left_out},
    )
