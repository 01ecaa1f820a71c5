"""What the results say, in words. The terminal, the page and a notebook all print these."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from logitbench.report import text
from logitbench.report.statistics.analysis import Analysis
from logitbench.report.statistics.contest import Contest
from logitbench.report.statistics.entrants import default_params, places, spread
from logitbench.report.statistics.race import mean_ratio
from logitbench.wording import counted, listed, quoted

_LOSSES_NAMED = 3
_NOISY = 0.15
TIMINGS = {"iterates": "timed by their iterates", "fit": "timed as whole fits"}
TIMING_NOTE = (
    "Timing: iterates is the solver's own steps; fit is a whole fit, with its input checks and stopping "
    "test. Compare libraries by their fit rows."
)


def about_problem(runs: pd.DataFrame) -> str:
    first = runs.iloc[0]
    if pd.isna(first["n_samples"]):
        return "The data were not loaded."
    classes = f", {first['n_classes']:.0f} classes" if first["n_classes"] > 2 else ""
    size = f"{first['n_samples']:,.0f} rows, {first['n_features']:,.0f} features{classes}"
    has_optimum = pd.notna(first["optimum"]) and first["separation"] != "complete"
    optimum = f"; optimum {first['optimum']:.9g}" if has_optimum else ""
    return f"{size}{optimum}; target gap {first['target_gap']:g}."


def cautions(runs: pd.DataFrame) -> Iterator[str]:
    """What a reader must know about a problem before believing its ranking."""
    separation = set(runs["separation"])
    if "complete" in separation:
        yield (
            "The data are separable: there is no minimiser, and the cost only tends to 0 as the coefficients "
            "grow. Left out of the summary."
        )
    if "quasi" in separation:
        yield (
            "The data are quasi-separable: there is no minimiser, as some coefficients grow without bound. "
            "Gaps are measured from the infimum."
        )
    if not runs["certified"].all():
        error = runs["optimum_error"].max()
        known = f"is known only to within {error:.1e}" if pd.notna(error) else "is not known"
        yield f"Uncertified: the optimum {known}, so the gaps may be too large. Left out of the summary."
    if runs.loc[runs["status"] == "converged", "hardware"].nunique() > 1:
        yield "These runs were timed on different hardware, so their times do not compare."


def ties(runs: pd.DataFrame) -> Iterator[str]:
    first = [name for name, place in zip(runs["name"], places(runs), strict=True) if place == 1]
    if len(first) > 1:
        yield f"Tied for fastest, as their ranges overlap: {listed(first, 8)}."


def upper_bounds(runs: pd.DataFrame) -> Iterator[str]:
    if runs["upper_bound"].any():
        yield "At this looser target a whole fit's time is an upper bound (≤): a cheaper fit may exist."


def reasons(runs: pd.DataFrame) -> Iterator[str]:
    """Why runs failed or were skipped; those with one reason are named together."""
    grouped = defaultdict(list)
    for name, status, reason in zip(runs["name"], runs["status"], runs["reason"], strict=True):
        if status != "converged":
            grouped[status, reason].append(name)
    for (status, reason), names in grouped.items():
        yield f"{', '.join(names)} ({status}): {reason}"


def answer(analysis: Analysis) -> list[list[str]]:
    """Which solver to use, by how much, and where it loses: for each way of timing, a headline and more."""
    contest = analysis.contest
    if not contest.problems:
        return [["No solver can be recommended: there is no certified problem that is not separable."]]
    if not contest.names:
        return [["No solver can be recommended: every run was skipped."]]
    groups = contest.standings.groupby("timing", sort=False)
    return [list(_verdict(contest, standings, TIMINGS[timing])) for timing, standings in groups]


def _verdict(contest: Contest, standings: pd.DataFrame, timed: str) -> Iterator[str]:
    leader = standings["against"].iloc[0]
    solved = int(contest.solved[leader].sum())
    record = f"It solved {solved} of {counted(len(contest.problems), 'problem')}"
    skipped = int((~contest.accepted[leader]).sum())
    record += f", and skipped {skipped}." if skipped else "."
    others = standings[(standings["solver"] != leader) & (standings["shared"] > 0)]
    if not solved:
        yield f"None of the solvers {timed} reached the target."
        return
    if len(standings) == 1:
        yield f"Of the solvers {timed}, {leader} alone was run. {record}"
        return
    tied = others.loc[others["tied"], "solver"]
    proviso = f", which is tied with {listed(tied)}" if len(tied) else ""
    yield f"Of the solvers {timed}, use {leader}{proviso}."
    yield " ".join([record, *_margins(others[~others["tied"]], bool(len(tied)))])
    losses = _losses(contest, leader, list(standings["solver"]))
    yield from losses[:_LOSSES_NAMED]
    if len(losses) > _LOSSES_NAMED:
        yield f"It loses on {counted(len(losses) - _LOSSES_NAMED, 'more problem')}."
    elif len(others) and not losses:
        yield "None of the others is clearly faster on any problem."


def _margins(rivals: pd.DataFrame, after_ties: bool) -> Iterator[str]:
    """The leader against the best placed rival that is slower, and against any that is faster."""
    slower = rivals[rivals["ratio"] >= 1]
    for position, rival in enumerate(slower.itertuples()):
        # The next may accept few problems, so the first that shares the most is named too.
        if position not in (0, slower["shared"].argmax()):
            continue
        lead = "After the tie comes" if after_ties else "Next comes"
        if position:
            lead = f"Of the slower solvers compared on {rival.shared} problems, the best is"
        failures = f", and failed {rival.accepted - rival.solved}" if rival.solved < rival.accepted else ""
        ratio = "at least " * rival.at_least + text.times(rival.ratio)
        yield (
            f"{lead} {rival.solver}, which takes {ratio} as long "
            f"(95% interval {interval(rival)}, on {counted(rival.shared, 'problem')}){failures}."
        )
    for rival in rivals[rivals["ratio"] < 1].head(2).itertuples():
        yield (
            f"On the {counted(rival.shared, 'problem')} that both accept, {rival.solver} is "
            f"{text.times(1 / rival.ratio)} as fast; it solved {rival.solved} in all."
        )


def interval(standing: Any) -> str:
    return f"{text.significant(standing.ratio_low)} to {text.significant(standing.ratio_high)}"


def _losses(contest: Contest, leader: str, rivals: list[str]) -> list[str]:
    """The problems on which a rival did better beyond the noise, worst first."""
    times = contest.time[rivals].where(contest.solved[rivals])
    low, high = (contest.matrix(end)[rivals].fillna(times) for end in ("time_low", "time_high"))
    found = []
    for problem, winner in times.dropna(how="all").idxmin(axis=1).items():
        if not contest.solved.at[problem, leader]:
            status = contest.status.fillna("skipped").at[problem, leader]
            found.append((float("inf"), f"{leader} loses to {winner} on {quoted(problem)} ({status})."))
        elif high.at[problem, winner] < low.at[problem, leader]:
            ratio = times.at[problem, leader] / times.at[problem, winner]
            found.append((ratio, f"{leader} loses to {winner} on {quoted(problem)}, by {text.times(ratio)}."))
    return [phrase for _, phrase in sorted(found, key=lambda loss: -loss[0])]


def about_race(races: pd.DataFrame) -> str:
    """The outcome of a race that has at least one row."""
    outcomes = Counter(races["outcome"])
    record = f"won {outcomes['win']}, tied {outcomes['tie']}, lost {outcomes['loss']}"
    if outcomes["unopposed"]:
        record += f", unopposed on {outcomes['unopposed']}"
    if races["ratio"].isna().all():
        return f"No peer accepted a problem, so estimator has no ratio ({record})."
    sentence = (
        f"The fastest peer takes {text.times(mean_ratio(races))} as long as estimator: the geometric mean "
        f"over {counted(races['ratio'].count(), 'problem')} ({record})."
    )
    measured = races[races["peer_status"] == "converged"]
    if 0 < len(measured) < races["ratio"].count():
        sentence += f" On the {len(measured)} that some peer solved, {text.times(mean_ratio(measured))}."
    elif measured.empty:
        sentence += " No peer reached the target, so each is charged the time limit."
    return sentence


def small_print(analysis: Analysis) -> Iterator[str]:
    """What the summary leaves out, and how to read it."""
    runs, entries = analysis.runs, analysis.entries
    left_out = runs[~runs["problem"].isin(entries["problem"])].drop_duplicates("problem")
    is_separable = left_out["separation"] == "complete"
    for why, problems in (("separable", left_out[is_separable]), ("uncertified", left_out[~is_separable])):
        if len(problems):
            yield f"Left out as {why}: {listed(map(quoted, problems['problem']))}."
    if absent := [name for name in entries["name"].unique() if name not in analysis.contest.names]:
        yield f"Skipped on every problem here: {listed(absent, 12)}."
    if tuned := list(entries.loc[entries["tuned"], "solver"].unique()):
        yield "Tuned means the best of the grid on each problem, with the search not charged."
        if unlisted := sorted(set(tuned) - set(default_params(runs, analysis.run))):
            yield f"The grid leaves out the default parameters of {listed(unlisted)}."
    if len(quasi := entries.loc[entries["separation"] == "quasi", "problem"].unique()):
        yield f"Quasi-separable, and counted: {listed(map(quoted, quasi))}."
    yield from upper_bounds(runs)
    if (runs["repeats"] <= 1).all() and len(runs):
        yield "Each run was timed once, so noise was not measured and close times may be ties."
    if (noise := spread(runs[runs["status"] == "converged"]).median()) > _NOISY:
        yield (
            f"Noisy: the median run's repeats vary by ±{noise:.0%}, which widens the ties. "
            "If the machine was busy, run again when it is idle."
        )
    if missing := len(analysis.problems) * runs["name"].nunique() - len(runs):
        yield f"Incomplete: {counted(missing, 'run')} of a solver on a problem did not take place."
    yield from analysis.run.get("merge_notes", ())
