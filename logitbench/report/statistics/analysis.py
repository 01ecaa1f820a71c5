"""One set of results at one target, with everything that is derived from it computed once."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from logitbench.errors import InputError, unknown_name
from logitbench.report.statistics.contest import LEAST, Contest
from logitbench.report.statistics.entrants import entrants, summarised
from logitbench.report.statistics.names import named_runs
from logitbench.report.statistics.race import duels, has_finished
from logitbench.report.statistics.retarget import retargeted
from logitbench.results import KEY
from logitbench.wording import counted

if TYPE_CHECKING:
    from logitbench.results import Results

_SEPARATIONS = {"complete": "separable", "quasi": "quasi-separable"}
# Whole numbers, which are read as objects where one is unknown.
_MAY_BE_UNKNOWN = ["n_samples", "n_features", "n_classes", "repeats", "solver_seeds"]


class Analysis:
    """`runs` are the rows that are ranked, and `at_defaults` those that are only shown beside them."""

    def __init__(self, results: Results, target: float | None = None) -> None:
        self.results = results
        self.run: dict[str, Any] = results.run
        table = results.table.assign(upper_bound=False)
        if target is not None:
            table = retargeted(table, results.curves, target)
        table = table.astype(dict.fromkeys(_MAY_BE_UNKNOWN, float)).fillna({"reason": ""})
        self.rows = named_runs(table.assign(role=_roles(table, self.run), ending=_endings(table)))
        is_default = self.rows["timing"] == "default"
        self.runs, self.at_defaults = self.rows[~is_default], self.rows[is_default]

    @property
    def targets(self) -> str:
        """Merged folders may have several."""
        return ", ".join(f"{target:g}" for target in sorted(self.rows["target_gap"].unique()))

    @property
    def title(self) -> str:
        """For a figure across problems."""
        problems = counted(len(self.contest.problems), "problem")
        return f"{self.run['suite']['name']}: {problems}, to a gap of {self.targets}"

    @cached_property
    def problems(self) -> dict[str, pd.DataFrame]:
        """Each problem's rows, fastest first, with those at their defaults."""
        return dict(iter(self.rows.groupby("problem", sort=False)))

    def ranked(self, problem: str) -> pd.DataFrame:
        rows = self.problems[problem]
        return rows[rows["timing"] != "default"]

    def problem(self, label: str | int) -> str:
        """The label of a problem that is given by its label or by its position."""
        labels = list(self.problems)
        if isinstance(label, int) and -len(labels) <= label < len(labels):
            return labels[label]
        if label not in labels:
            raise InputError(unknown_name("problem", label, labels))
        return str(label)

    def flagged(self, problem: str) -> str:
        """The label with any reason to doubt the problem, for a figure that travels without its text."""
        runs = self.problems[problem]
        flags = [_SEPARATIONS[kind] for kind in runs["separation"].unique() if kind in _SEPARATIONS]
        flags += [] if runs["certified"].all() else ["uncertified"]
        return f"{problem} ({', '.join(flags)})" if flags else problem

    @cached_property
    def entries(self) -> pd.DataFrame:
        return entrants(self.runs, self.run)

    @cached_property
    def contest(self) -> Contest:
        return Contest(self.entries)

    def contest_by(self, measure: str) -> Contest:
        """By `time` or by `passes`. Tuning follows the measure."""
        if measure not in LEAST:
            raise InputError(unknown_name("measure", measure, LEAST))
        return self.contest if measure == "time" else Contest(entrants(self.runs, self.run, measure), measure)

    @cached_property
    def duels(self) -> pd.DataFrame:
        return duels(self.entries)

    @cached_property
    def duels_at_defaults(self) -> pd.DataFrame:
        return duels(summarised(self.at_defaults).assign(tuned=False))

    @cached_property
    def finished_at_defaults(self) -> dict[str, list[Any]]:
        """Each problem's rows of libraries that ran to their own end."""
        found: dict[str, list[Any]] = {}
        for row in filter(has_finished, self.at_defaults.itertuples()):
            found.setdefault(row.problem, []).append(row)
        return found

    @cached_property
    def curve_rows(self) -> dict[tuple[str, str], Any]:
        """The positions in `results.curves` of the checkpoints of each problem and run name."""
        return self.positions_in(self.results.curves)

    def positions_in(self, points: pd.DataFrame) -> dict[tuple[str, str], Any]:
        """The positions of each problem and run name in a table that has the columns of KEY."""
        groups = points.groupby(list(KEY), sort=False, observed=True).indices
        names = self.rows.set_index(list(KEY))["name"].to_dict()
        return {(key[0], names[key]): rows for key, rows in groups.items() if key in names}


def _endings(table: pd.DataFrame) -> pd.Series:
    """Each status as a reader is shown it: a run that was stopped for being far behind has not failed."""
    return table["status"].mask((table["status"] == "timeout") & table["stopped_early"].eq(True), "stopped")


def _roles(table: pd.DataFrame, run: dict[str, Any]) -> pd.Series:
    """Format 1 recorded no roles. Its peers were one plugin's solvers, and our whole fit was `estimator`."""

    def role(name: str) -> str:
        about = run["solvers"].get(name, {})
        if "role" in about:
            return str(about["role"])
        if about.get("plugin") == "peers":
            return "peer"
        return "ours" if name == "estimator" else "other"

    return table["role"].mask(table["role"] == "", table["solver"].map(role))
