"""The statistics across problems: standings, ratios and performance profiles."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from logitbench.report.statistics.bootstrap import cluster_means, interval_of_difference
from logitbench.report.statistics.entrants import was_repeated

# The measures, each with its least value: that keeps a logarithm finite on a coarse clock.
LEAST = {"time": 1e-9, "passes": 1.0}
_ROUNDING = 1e-9


class Standing(NamedTuple):
    """One entrant, compared with a leader."""

    solver: str
    timing: str
    tuned: bool
    accepted: int
    solved: int
    share_solved: float
    against: str  # the leader
    shared: int  # the problems that both accept
    clusters: int  # the same, with those that differ only in their seed counted once
    ratio: float
    ratio_low: float  # NaN where one measurement gives no interval
    ratio_high: float
    at_least: bool  # failures were charged their limit, so the true ratio is higher
    tied: bool
    fails_more: bool  # than the leader, on the shared problems
    setting: str  # the options that tuning chose
    tuning_time: float  # the seconds that trying the whole grid took
    stopped: int  # the accepted problems on which it was stopped early, for being far behind

    @property
    def failed(self) -> int:
        return self.accepted - self.solved - self.stopped


class Contest:
    """Entrants (columns) on problems (rows), by `time` or `passes`.

    A problem that an entrant skipped, or was never given, is NaN in every figure. An entrant that does not
    report its passes is left out of a contest by passes.
    """

    def __init__(self, entries: pd.DataFrame, by: str = "time") -> None:
        self.by = by
        self.problems: list[str] = list(entries["problem"].unique())
        tried = entries[entries["status"] != "skipped"]
        if by != "time":
            silent = tried.loc[(tried["status"] == "converged") & tried[by].isna(), "name"]
            tried = tried[
                tried["name"].isin(tried.loc[tried[by].notna(), "name"]) & ~tried["name"].isin(silent)
            ]
        self.entries = tried.assign(repeated=was_repeated(tried))
        self.about = tried.drop_duplicates("name").set_index("name")[["solver", "family", "timing", "tuned"]]
        self.names: list[str] = list(self.about.index)
        self.status = self._pivoted(entries, "ending").fillna("not run")
        self.accepted = ~self.status.isin(["skipped", "not run"])
        self.solved = self.status == "converged"
        self._clusters, _ = entries.drop_duplicates("problem")["cluster"].factorize()
        self._standings: dict[tuple[str, str], Standing] = {}

    def _pivoted(self, entries: pd.DataFrame, column: str) -> pd.DataFrame:
        values = entries.pivot(index="problem", columns="name", values=column)
        return values.reindex(index=self.problems, columns=self.names)

    def matrix(self, column: str) -> pd.DataFrame:
        return self._pivoted(self.entries, column).astype(float)

    @cached_property
    def measured(self) -> pd.DataFrame:
        """The time or passes to the target, where it was reached."""
        return self.matrix(self.by).where(self.solved).clip(lower=LEAST[self.by])

    @cached_property
    def charged(self) -> pd.DataFrame:
        """The same, with a failure charged its limit, or the slowest success if that is more.

        In passes the limit is the most that any run spent. A run that was stopped for being far behind is
        charged only the time that it was given, since no more is known.
        """
        limits = self.matrix("timeout" if self.by == "time" else self.by)
        limit = np.fmax(limits.max(axis=1), self.measured.max(axis=1)).clip(lower=LEAST[self.by])
        charged = self.measured.where(self.solved, limit, axis=0)
        if self.by == "time":
            charged = charged.mask(self.status == "stopped", limits)
        return charged.where(self.accepted)

    @cached_property
    def _logs(self) -> dict[str, NDArray]:
        """Each entrant's fastest, median and slowest repeat, as logarithms of shape (3, problems)."""
        low = high = self.charged
        if self.by == "time":
            low, high = (
                self.matrix(end).where(self.solved).fillna(self.charged) for end in ("time_low", "time_high")
            )
        logs = np.log(np.array([low, self.charged, high], dtype=float).clip(LEAST[self.by]))
        return {name: logs[:, :, column] for column, name in enumerate(self.names)}

    @cached_property
    def _accepts(self) -> dict[str, NDArray]:
        return _columns(self.accepted)

    @cached_property
    def _solves(self) -> dict[str, NDArray]:
        return _columns(self.solved)

    @cached_property
    def _repeats(self) -> dict[str, NDArray]:
        return _columns(self.matrix("repeated") == 1)

    @cached_property
    def _tuning(self) -> dict[str, tuple[str, float]]:
        """Each tuned entrant's chosen options, the most often chosen first, and the cost of the search."""
        return {
            name: (
                "; ".join(options or "the defaults" for options in runs["options"].value_counts().index),
                float(runs["tuning_time"].sum()),
            )
            for name, runs in self.entries[self.entries["tuned"]].groupby("name")
        }

    def standing(self, name: str, leader: str) -> Standing:
        if (name, leader) not in self._standings:
            self._standings[name, leader] = self._compared(name, leader)
        return self._standings[name, leader]

    def _compared(self, name: str, leader: str) -> Standing:
        shared = self._accepts[name] & self._accepts[leader]
        accepted, solved = int(self._accepts[name].sum()), int(self._solves[name].sum())
        failed, leader_failed = (int((shared & ~self._solves[each]).sum()) for each in (name, leader))
        ratio, low, high = self._ratio(name, leader, shared)
        fails_alike = failed == leader_failed and failed < shared.sum()
        setting, tuning_time = self._tuning.get(name, ("", np.nan))
        return Standing(
            solver=name,
            timing=self.about.at[name, "timing"],
            tuned=name in self._tuning,
            accepted=accepted,
            solved=solved,
            share_solved=solved / accepted,
            against=leader,
            shared=int(shared.sum()),
            clusters=len(set(self._clusters[shared])),
            ratio=ratio,
            ratio_low=low,
            ratio_high=high,
            at_least=failed > 0 and leader_failed == 0,
            tied=bool(not self.are_kin(name, leader) and fails_alike and low <= 1 <= high),
            fails_more=failed > leader_failed,
            setting=setting,
            tuning_time=tuning_time,
            stopped=int((self.status[name] == "stopped").sum()),
        )

    def _ratio(self, name: str, other: str, shared: NDArray) -> tuple[float, float, float]:
        """The geometric mean of name's measure over other's on the shared problems, and its interval."""
        if not shared.any():
            return np.nan, np.nan, np.nan
        if name == other:
            return 1.0, 1.0, 1.0
        ours, theirs = (
            cluster_means(self._logs[each][:, shared], self._clusters[shared]) for each in (name, other)
        )
        ratio = float(np.exp((ours[1] - theirs[1]).mean()))
        knows_noise = self.by == "time" and (self._repeats[name] & self._repeats[other])[shared].all()
        if ours.shape[1] == 1 and not knows_noise:
            return ratio, np.nan, np.nan
        low, high = np.exp(interval_of_difference(ours, theirs))
        return ratio, float(low), float(high)

    def are_kin(self, name: str, other: str) -> bool:
        """Whether the two are one solver, tuned or not."""
        return bool(self.about.at[name, "family"] == self.about.at[other, "family"])

    def defeats(self, leader: str, rival: str) -> list[tuple[str, float]]:
        """The problems on which `rival` beat `leader` beyond the noise, with the factor, worst first.

        The factor is infinite where the leader failed or skipped. A problem that it was not given is none.
        """
        ours, theirs = self._logs[leader], self._logs[rival]
        given = self.status[leader].to_numpy() != "not run"
        lost = self._solves[rival] & given & (~self._solves[leader] | (theirs[2] < ours[0]))
        factors = np.where(self._solves[leader], np.exp(ours[1] - theirs[1]), np.inf)
        found = [(self.problems[row], float(factors[row])) for row in np.flatnonzero(lost)]
        return sorted(found, key=lambda defeat: -defeat[1])

    @cached_property
    def successions(self) -> dict[str, list[str]]:
        """For each way of timing, the larger field first: its leader, the leader of the rest, and so on.

        The leader is the best head to head of the untuned entrants that solved the most problems. Head to
        head, on the problems that both accept, solving more wins, and then the lower mean.
        """
        # [i, j] sums i's figure over the problems that j accepts too.
        solved, total = (
            np.nan_to_num(figure.to_numpy(float)).T @ self.accepted.to_numpy(float)
            for figure in (self.solved, np.log(self.charged))
        )
        beats = (solved > solved.T) | ((solved == solved.T) & (total < total.T - _ROUNDING))
        successions = {}
        for timing in self.about["timing"].value_counts().index:
            field, order = (self.about["timing"] == timing).to_numpy().copy(), []
            while field.any():
                column = self._leader_among(field, defeats=beats[field].sum(axis=0))
                order.append(self.names[column])
                field[column] = False
            successions[timing] = order
        return successions

    def _leader_among(self, field: NDArray, defeats: NDArray) -> int:
        def rank(column: int) -> tuple[bool, bool, int, int, str]:
            name = self.names[column]
            solved = int(self._solves[name].sum())
            return solved == 0, name in self._tuning, -solved, defeats[column], name

        return min(map(int, np.flatnonzero(field)), key=rank)

    def behind(self, leader: str) -> list[Standing]:
        """The leader and those after it in its succession, by their ratio. Those that fail more come last."""
        succession = self.successions[self.about.at[leader, "timing"]]
        rows = [self.standing(name, leader) for name in succession[succession.index(leader) :]]

        def place(row: Standing) -> tuple[bool, bool, bool, float]:
            return row.solver != leader, not row.solved, row.fails_more, row.ratio if row.shared else np.inf

        return sorted(rows, key=place)

    @cached_property
    def standings(self) -> pd.DataFrame:
        """A row for each entrant, compared with the leader among those that were timed in the same way."""
        rows = [row for leader, *_ in self.successions.values() for row in self.behind(leader)]
        return pd.DataFrame(rows, columns=Standing._fields)

    def head_to_head(self) -> pd.DataFrame:
        """Each row's measure over each column's: the geometric mean on the problems that both accept."""
        order = list(self.standings["solver"])
        ratios = [[self.standing(name, other).ratio for other in order] for name in order]
        return pd.DataFrame(ratios, index=order, columns=order)

    def ratios(self) -> pd.DataFrame:
        """The measure over the least on that problem: infinite for a failure, NaN if not tried."""
        order = list(self.standings["solver"])
        ratios = self.measured[order].div(self.measured.min(axis=1), axis=0)
        return ratios.fillna(np.inf).where(self.accepted[order])

    def profile(self) -> pd.DataFrame:
        """Dolan and Moré's profile: the share of its problems each solves within a factor of the best."""
        ratios = self.ratios()
        values = ratios.to_numpy(float)
        factors = np.unique(np.append(values[np.isfinite(values)], 1.0))
        shares = {
            name: np.searchsorted(np.sort(column.dropna()), factors, side="right") / column.count()
            for name, column in ratios.items()
        }
        return pd.DataFrame(shares, index=pd.Index(factors, name="factor"))


def _columns(frame: pd.DataFrame) -> dict[str, NDArray]:
    return {name: column.to_numpy(bool) for name, column in frame.items()}
