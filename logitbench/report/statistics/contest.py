"""The statistics across problems: standings, time ratios and performance profiles."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from logitbench.errors import InputError, unknown_name

PROFILE_MEASURES = ("time", "passes")
BOOTSTRAP_DRAWS = 2000
_SHORTEST_TIME = 1e-9  # keeps a logarithm finite on a coarse clock


class Standing(NamedTuple):
    solver: str
    timing: str
    tuned: bool
    accepted: int
    solved: int
    share_solved: float
    against: str  # the leader
    shared: int  # the problems that both accept
    ratio: float
    ratio_low: float
    ratio_high: float
    at_least: bool  # failures were charged the time limit, so the true ratio is higher
    tied: bool


class Contest:
    """Entrants (columns) on problems (rows). A problem that an entrant skipped is NaN in every figure."""

    def __init__(self, entries: pd.DataFrame) -> None:
        self.entries = entries[entries["status"] != "skipped"]
        self.problems: list[str] = list(entries["problem"].unique())
        self.about = self.entries.drop_duplicates("name").set_index("name")[["solver", "timing", "tuned"]]
        self.names: list[str] = list(self.about.index)
        self.status = self.matrix("status")
        self.accepted = self.status.notna()
        self.solved = self.status == "converged"

    def matrix(self, column: str) -> pd.DataFrame:
        values = self.entries.pivot(index="problem", columns="name", values=column)
        return values.reindex(index=self.problems, columns=self.names)

    @cached_property
    def time(self) -> pd.DataFrame:
        """Seconds to the target. A failure costs the time limit, or the slowest success if that is more."""
        reached = self.matrix("time").where(self.solved).clip(lower=_SHORTEST_TIME)
        limit = np.fmax(self.matrix("timeout").max(axis=1), reached.max(axis=1))
        return reached.where(self.solved, limit, axis=0).where(self.accepted).astype(float)

    @cached_property
    def _log_times(self) -> np.ndarray:
        """The fastest, median and slowest repeat: shape (3, problems, entrants)."""
        low, high = (
            self.matrix(end).where(self.solved).fillna(self.time) for end in ("time_low", "time_high")
        )
        return np.log(np.array([low, self.time, high], dtype=float).clip(_SHORTEST_TIME))

    def versus(self, name: str, other: str) -> tuple[float, float, float]:
        """The geometric mean of name's time over other's, on the problems both accept, and its 95% interval.

        Each draw resamples the problems and takes each time from its fastest, median and slowest repeat. So
        on a single problem the interval holds 1 just when the two ranges overlap.
        """
        shared = np.flatnonzero(self.accepted[name] & self.accepted[other])
        if len(shared) == 0:
            return np.nan, np.nan, np.nan
        if name == other:
            return 1.0, 1.0, 1.0
        ours, theirs = (self._log_times[:, :, self.names.index(each)] for each in (name, other))
        differences = (ours[:, None, shared] - theirs[None, :, shared]).ravel()
        draws = np.random.default_rng(0).choice(differences, size=(BOOTSTRAP_DRAWS, len(shared)))
        low, high = np.exp(np.quantile(draws.mean(axis=1), [0.025, 0.975]))
        return float(np.exp((ours[1, shared] - theirs[1, shared]).mean())), float(low), float(high)

    def _order(self, names: list[str]) -> list[str]:
        """By defeats head to head: on shared problems, solving more wins, and then the lower mean time."""
        # [i, j] sums i's figure over the problems that j accepts too.
        solved, total = (
            np.nan_to_num(figure).T @ self.accepted.to_numpy(float)
            for figure in (self.solved.to_numpy(float), self._log_times[1])
        )
        beats = (solved > solved.T) | ((solved == solved.T) & (total < total.T - 1e-9))
        rivals = [self.names.index(name) for name in names]
        defeats = dict(zip(self.names, beats[rivals].sum(axis=0), strict=True))
        return sorted(names, key=lambda name: (not self.solved[name].any(), defeats[name], name))

    @cached_property
    def standings(self) -> pd.DataFrame:
        """A row for each entrant, compared with the leader among those that were timed in the same way.

        The leader is the best head to head of the untuned entrants that solved the most problems. The rest
        follow by their ratio, so that the order can be read from the table, and those that failed more often
        than the leader come last.
        """
        rows = []
        solved = self.solved.sum()
        for timing in self.about["timing"].value_counts().index:  # the larger field first
            order = self._order([name for name in self.names if self.about.at[name, "timing"] == timing])
            untuned = [name for name in order if solved[name] and not self.about.at[name, "tuned"]]
            leader = max(untuned or order, key=solved.__getitem__, default="")
            rows += sorted((self._standing(name, leader) for name in order), key=self._place)
        return pd.DataFrame(rows, columns=Standing._fields)

    def _failures(self, name: str, other: str) -> tuple[int, int]:
        """How often each of the two failed, on the problems that both accept."""
        shared = self.accepted[name] & self.accepted[other]
        return int((shared & ~self.solved[name]).sum()), int((shared & ~self.solved[other]).sum())

    def _place(self, row: Standing) -> tuple[bool, bool, bool, float]:
        failed, leader_failed = self._failures(row.solver, row.against)
        ratio = row.ratio if row.shared else np.inf
        return row.solver != row.against, not row.solved, failed > leader_failed, ratio

    def _standing(self, name: str, leader: str) -> Standing:
        accepted, solved = int(self.accepted[name].sum()), int(self.solved[name].sum())
        shared = self.accepted[name] & self.accepted[leader]
        failed, leader_failed = self._failures(name, leader)
        ratio, low, high = self.versus(name, leader)
        return Standing(
            solver=name,
            timing=self.about.at[name, "timing"],
            tuned=self.about.at[name, "tuned"],
            accepted=accepted,
            solved=solved,
            share_solved=solved / accepted,
            against=leader,
            shared=int(shared.sum()),
            ratio=ratio,
            ratio_low=low,
            ratio_high=high,
            at_least=failed > 0 and leader_failed == 0,
            tied=name != leader and failed == leader_failed < shared.sum() and low <= 1 <= high,
        )

    def head_to_head(self) -> pd.DataFrame:
        """Each row's time over each column's: the geometric mean on the problems that both accept."""
        order = list(self.standings["solver"])
        return pd.DataFrame(
            [[self.versus(a, b)[0] for b in order] for a in order], index=order, columns=order
        )

    def ratios(self, by: str = "time") -> pd.DataFrame:
        """`time` or `passes` over the least on that problem: infinite for a failure, NaN if skipped.

        An entrant that does not report its passes is left out of the comparison by passes.
        """
        if by not in PROFILE_MEASURES:
            raise InputError(unknown_name("measure", by, PROFILE_MEASURES))
        spent = (
            self.matrix(by).astype(float).where(self.solved).clip(lower=_SHORTEST_TIME if by == "time" else 1)
        )
        unreported = (self.solved & spent.isna()).any() | self.matrix(by).isna().all()
        order = [name for name in self.standings["solver"] if by == "time" or not unreported[name]]
        ratios = spent[order].div(spent[order].min(axis=1), axis=0)
        return ratios.fillna(np.inf).where(self.accepted[order])

    def profile(self, by: str = "time") -> pd.DataFrame:
        """Dolan and Moré's profile: the share of its problems each solves within a factor of the best."""
        ratios = self.ratios(by)
        values = ratios.to_numpy(float)
        factors = np.unique(np.append(values[np.isfinite(values)], 1.0))
        shares = {
            name: np.searchsorted(np.sort(column.dropna()), factors, side="right") / column.count()
            for name, column in ratios.items()
        }
        return pd.DataFrame(shares, index=pd.Index(factors, name="factor"))
