"""Our whole fit against the other libraries on each problem, at the same gap or at their defaults."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from logitbench.report.statistics.bootstrap import cluster_means


class Duel(NamedTuple):
    """Our run and one peer's on one problem."""

    problem: str
    task: str
    cluster: str
    estimator: str
    estimator_status: str
    estimator_time: float  # a failure is charged the time limit
    estimator_gap: float
    peer: str
    peer_timing: str
    peer_setup: str
    peer_status: str
    peer_time: float  # NaN unless it finished
    peer_gap: float
    ratio: float  # the peer's time over ours
    outcome: str  # win, tie, loss, unmeasured (the peer did not finish) or unopposed (it skipped)
    estimator_ending: str  # the status, or "stopped" for a run that was stopped early
    peer_ending: str
    least_ratio: float  # where the peer ran out of time: the time that it was given, over ours


def duels(runs: pd.DataFrame) -> pd.DataFrame:
    """Our run against each peer on each problem, the fastest peer first. Empty unless both sides ran.

    Every doubt goes to the peer. Of our entries the untuned one with the fewest threads stands. A problem
    that we did not finish, even by skipping it, is a loss. A peer that did not finish gives us no ratio.
    """
    peers = runs[runs["role"] == "peer"]
    ours = runs[(runs["role"] == "ours") & runs["timing"].isin(["fit", "default"])]
    if peers.empty or ours.empty:
        return pd.DataFrame(columns=Duel._fields)
    ours = ours.sort_values(["tuned", "threads", "name"]).drop_duplicates("problem").sort_index()
    rivals: dict[str, list[Any]] = {}
    for rival in peers[peers["status"] != "skipped"].itertuples():
        rivals.setdefault(rival.problem, []).append(rival)
    rows = []
    for own in ours.itertuples():
        field = sorted(rivals.get(own.problem, []), key=lambda run: run.time if has_finished(run) else np.inf)
        rows += [_duel(own, rival) for rival in field or [None]]
    return pd.DataFrame(rows, columns=Duel._fields)


def has_finished(run: Any) -> bool:
    """Whether its time was measured. At its defaults a library has finished wherever it chose to stop."""
    return run.status == "converged" or (run.timing == "default" and run.status == "stalled")


def _duel(own: Any, rival: Any) -> Duel:
    peer_time = rival.time if rival and has_finished(rival) else np.nan
    time = own.time if has_finished(own) else np.fmax(own.timeout, peer_time)
    ratio = peer_time / time if time else np.nan
    if rival and not has_finished(rival) and not has_finished(own):
        ratio = 1.0  # leaving it out would raise our mean
    ran_out = rival is not None and rival.status == "timeout"
    return Duel(
        problem=own.problem,
        task=own.task,
        cluster=own.cluster,
        estimator=own.name,
        estimator_status=own.status,
        estimator_time=time,
        estimator_gap=own.gap,
        peer=rival.name if rival else "",
        peer_timing=rival.timing if rival else "",
        peer_setup=rival.setup if rival else "",
        peer_status=rival.status if rival else "skipped",
        peer_time=peer_time,
        peer_gap=rival.gap if rival else np.nan,
        ratio=ratio,
        outcome=_outcome(own, rival),
        estimator_ending=own.ending,
        peer_ending=rival.ending if rival else "skipped",
        least_ratio=rival.timeout / time if ran_out and has_finished(own) and time else np.nan,
    )


def _outcome(own: Any, rival: Any) -> str:
    if not has_finished(own):
        return "loss"
    if rival is None:
        return "unopposed"
    if not has_finished(rival):
        return "unmeasured"
    if np.fmax(own.time_high, own.time) < np.fmin(rival.time_low, rival.time):
        return "win"
    return "loss" if np.fmax(rival.time_high, rival.time) < np.fmin(own.time_low, own.time) else "tie"


def against_fastest(all_duels: pd.DataFrame) -> pd.DataFrame:
    return all_duels.drop_duplicates("problem").reset_index(drop=True)


def mean_ratio(races: pd.DataFrame) -> float:
    """The geometric mean of the ratios that were measured; above 1, we are the faster."""
    measured = races[races["ratio"] > 0]
    if measured.empty:
        return np.nan
    clusters, _ = measured["cluster"].factorize()
    return float(np.exp(cluster_means(np.log(measured[["ratio"]].to_numpy(float).T), clusters).mean()))
