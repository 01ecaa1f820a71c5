"""Makes two versions of a solver, or two thread counts, two entrants of a merged report."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from logitbench.results import KEY, Results


def told_apart(parts: Sequence[Results]) -> list[Results]:
    """The parts, with the version or the thread count added to `params` wherever the parts differ in it."""
    tables = [part.table.assign(version=_versions(part, parts)) for part in parts]
    rows = pd.concat(tables, ignore_index=True)
    timed = rows[rows["status"] != "skipped"]
    versions = timed[timed["version"] != ""].groupby(["solver", "params"])["version"].nunique()
    # An entry that gives its own thread count has it in `params` already.
    threads = timed[~timed["params"].str.contains(r"\bthreads=")].groupby("problem")["threads"].nunique()

    def params(row: Any) -> str:
        added = [row.params] if row.params else []
        if threads.get(row.problem, 1) > 1 and "threads=" not in row.params:
            added.append(f"threads={row.threads}")
        if versions.get((row.solver, row.params), 1) > 1 and row.version:
            added.append(f"version={row.version}")
        return ", ".join(added)

    apart = []
    for part, table in zip(parts, tables, strict=True):
        new = {(row.problem, row.solver, row.params): params(row) for row in table.itertuples()}
        apart.append(
            replace(
                part,
                table=_with_params(part.table, new),
                curves=_with_params(part.curves, new),
                path_points=_with_params(part.path_points, new),
            )
        )
    return apart


def _with_params(frame: pd.DataFrame, new: dict[tuple[str, str, str], str]) -> pd.DataFrame:
    params = [new[key] for key in zip(*(frame[column] for column in KEY), strict=True)]
    return frame.assign(params=pd.Series(params, frame.index, dtype=frame["params"].dtype))


def _versions(part: Results, parts: Sequence[Results]) -> pd.Series:
    """Where a solver's version was not recorded, the packages in which the folders differ stand in."""
    differing = [
        f"{name} {version}"
        for name, version in sorted(part.run["packages"].items())
        if any(other.run["packages"].get(name, version) != version for other in parts)
    ]
    return part.table["version"].mask(part.table["version"] == "", " + ".join(differing))
