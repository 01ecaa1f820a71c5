"""What each run is called, and which runs belong to one solver."""

from collections import defaultdict
from typing import NamedTuple

import pandas as pd

from logitbench.results.ranking import ranked

AT_DEFAULTS = " (defaults)"  # ends the name of such a row
_DEFAULTS_KEY = "defaults=true"


class _Entry(NamedTuple):
    """One entry of a suite's solvers, after its grid is expanded."""

    solver: str
    params: str
    options: str
    label: str

    @property
    def conditions(self) -> str:
        """What makes it an entrant of its own and not a setting to tune, such as `threads=2`."""
        return _without(self.params, [_DEFAULTS_KEY, *self.options.split(", ")])


def run_name(solver: str, params: str) -> str:
    return f"{solver}({params})" if params else solver


def tuned_name(family: str) -> str:
    return f"{family} (tuned)"


def named_runs(table: pd.DataFrame) -> pd.DataFrame:
    """The table, fastest first within each problem, with three more columns.

    `name` tells apart the runs of a problem. `family` is shared by the points of one solver's grid and by
    its run at its defaults. `cluster` is shared by problems that differ only in their seed.
    """
    runs = ranked(table).reset_index(drop=True)
    entries = [_Entry._make(row) for row in runs[list(_Entry._fields)].itertuples(index=False)]
    families = _families(set(entries))
    settings = defaultdict(set)
    for entry, family in families.items():
        settings[family].add(entry.options)

    def name(entry: _Entry) -> str:
        family = families[entry]
        if entry.label:
            own = run_name(family, entry.options) if len(settings[family]) > 1 else family
        else:
            own = run_name(entry.solver, _without(entry.params, [_DEFAULTS_KEY]))
        return own + AT_DEFAULTS if _DEFAULTS_KEY in entry.params.split(", ") else own

    names = {entry: name(entry) for entry in families}
    return runs.assign(
        name=[names[entry] for entry in entries],
        family=[families[entry] for entry in entries],
        cluster=runs["problem"].astype(str).str.replace(r"(, )?\bseed=\d+", "", regex=True),
    )


def _families(entries: set[_Entry]) -> dict[_Entry, str]:
    """An entry goes by its label. Where different solvers would share a name, each adds its own."""
    plain = {entry: run_name(entry.solver, entry.conditions) for entry in entries}
    sharing = defaultdict(set)
    for entry in entries:
        sharing[entry.label or plain[entry]].add(plain[entry])

    def family(entry: _Entry) -> str:
        if not entry.label:
            return plain[entry]
        return entry.label if len(sharing[entry.label]) == 1 else f"{entry.label}: {plain[entry]}"

    return {entry: family(entry) for entry in entries}


def _without(params: str, unwanted: list[str]) -> str:
    return ", ".join(part for part in params.split(", ") if part not in unwanted)
