"""Our whole fit, `estimator`, against the fastest other library on each problem."""

from typing import Any

import numpy as np
import pandas as pd

from logitbench.report.statistics.contest import Contest

_COLUMNS = "problem estimator_status estimator_time peer peer_timing peer_status peer_time ratio outcome"


def race(entries: pd.DataFrame, contest: Contest, run: dict[str, Any]) -> pd.DataFrame:
    """A row for each problem; empty unless the suite has `estimator` and a peer.

    `ratio` is the peer's time over ours, a failure on either side costing the time limit. A problem that we
    did not solve, even by skipping it, is a loss. One that we solved and every peer skipped has no ratio.
    """
    peers = [name for name, about in run["solvers"].items() if about.get("plugin") == "peers"]
    ours = entries[entries["solver"] == "estimator"].sort_values("tuned", kind="stable")
    ours = ours.drop_duplicates("problem").sort_index() if entries["solver"].isin(peers).any() else ours[:0]
    fastest = contest.entries[contest.entries["solver"].isin(peers)].drop_duplicates("problem")
    rivals = {rival.problem: rival for rival in fastest.itertuples()}
    rows = []
    for own in ours.itertuples():
        charged = contest.time.loc[own.problem]
        time = charged[own.name] if own.status == "converged" else np.fmax(charged.max(), own.timeout)
        if rival := rivals.get(own.problem):
            peer, ratio = (
                (rival.name, rival.timing, rival.status, charged[rival.name]),
                charged[rival.name] / time,
            )
        else:
            peer, ratio = ("", "", "skipped", np.nan), np.nan
        rows.append((own.problem, own.status, time, *peer, ratio, _outcome(own, rival)))
    return pd.DataFrame(rows, columns=_COLUMNS.split())


def _outcome(own: Any, rival: Any) -> str:
    if own.status != "converged":
        return "loss"
    if rival is None:
        return "unopposed"
    if rival.status != "converged" or np.fmax(own.time_high, own.time) < np.fmin(rival.time_low, rival.time):
        return "win"
    return "loss" if np.fmax(rival.time_high, rival.time) < np.fmin(own.time_low, own.time) else "tie"


def mean_ratio(races: pd.DataFrame) -> float:
    """The geometric mean of the ratios; above 1, `estimator` is the faster."""
    return float(np.exp(np.log(races["ratio"].astype(float)).mean()))
