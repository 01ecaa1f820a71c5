"""One set of results at one target, with everything that is derived from it computed once."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from logitbench.errors import InputError, unknown_name
from logitbench.report.statistics.contest import Contest
from logitbench.report.statistics.entrants import entrants, named_runs, run_name
from logitbench.report.statistics.race import race
from logitbench.report.statistics.retarget import retargeted
from logitbench.wording import counted

if TYPE_CHECKING:
    from logitbench.results import Results

_SEPARATIONS = {"complete": "separable", "quasi": "quasi-separable"}
_MAY_BE_UNKNOWN = ["n_samples", "n_features", "n_classes", "repeats"]  # whole numbers, read as objects if so


class Analysis:
    def __init__(self, results: Results, target: float | None = None) -> None:
        self.results = results
        self.run: dict[str, Any] = results.run
        table = results.table.assign(upper_bound=False)
        if target is not None:
            table = retargeted(table, results.curves, target)
        self.runs = named_runs(table.astype(dict.fromkeys(_MAY_BE_UNKNOWN, float)).fillna({"reason": ""}))

    @property
    def targets(self) -> str:
        """Merged folders may have several."""
        return ", ".join(f"{target:g}" for target in sorted(self.runs["target_gap"].unique()))

    @property
    def title(self) -> str:
        """For a figure across problems."""
        problems = counted(len(self.contest.problems), "problem")
        return f"{self.run['suite']['name']}: {problems}, to a gap of {self.targets}"

    @cached_property
    def problems(self) -> dict[str, pd.DataFrame]:
        """Each problem's runs, fastest first."""
        return dict(iter(self.runs.groupby("problem", sort=False)))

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

    @cached_property
    def race(self) -> pd.DataFrame:
        return race(self.entries, self.contest, self.run)

    @cached_property
    def curve_rows(self) -> dict[tuple[str, str], Any]:
        """The positions in `results.curves` of the checkpoints of each problem and run name."""
        groups = self.results.curves.groupby(
            ["problem", "solver", "params"], sort=False, observed=True
        ).indices
        return {
            (problem, run_name(solver, params)): rows for (problem, solver, params), rows in groups.items()
        }
