"""The one recommendation: which solver to use, its time and margin, what the defaults cost, and code."""

import heapq
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from logitbench.report import text
from logitbench.report.content import margins
from logitbench.report.content.blocks import Bar, Block, Choice, Option, Text
from logitbench.report.content.peer_code import USUAL_SOLVERS
from logitbench.report.content.recipes import Recipe, recipe
from logitbench.report.statistics.analysis import Analysis
from logitbench.report.statistics.contest import Contest, Standing

_MOST_BARS = 5
_COMPILATION_SECONDS = 30
_OWN_METHODS = {"fit": [""], "path": ["own path"], "cv": ["own cross-validation"]}
_JOBS = {"fit": "fit", "path": "path", "cv": "cross-validation"}


def candidates(contest: Contest) -> list[str]:
    """Who is recommended, and who would be without it, and so on. A whole fit goes before steps alone."""
    solved = contest.solved.sum()
    successions = [contest.successions.get(timing, []) for timing in ("fit", "iterates")]
    return [name for name in heapq.merge(*successions, key=lambda name: -solved[name]) if solved[name]]


def recommendation(analysis: Analysis) -> Choice:
    contest = analysis.contest
    if not contest.problems:
        why = "there is no ranked run on a certified problem that is not separable"
    elif not contest.names:
        why = "every run was skipped"
    else:
        why = "none reached the target"
    options = [Option([name], list(_advice(analysis, name))) for name in candidates(contest)]
    return Choice(options, otherwise=[Text(f"No solver can be recommended: {why}.", "headline")])


def _advice(analysis: Analysis, leader: str) -> Iterator[Block]:
    contest = analysis.contest
    runs = contest.entries[(contest.entries["name"] == leader) & (contest.entries["status"] == "converged")]
    subject = "this problem" if len(contest.problems) == 1 else "these problems"
    whose = ", logitbench's own" if runs["role"].iloc[0] == "ours" else ""
    yield Text(f"For {subject}, use {margins.chosen_setting(contest, leader)}{whose}.", "headline")
    typical = float(np.exp(np.log(contest.measured[leader]).mean()))
    yield Text(_time_taken(contest, leader, runs, typical))
    yield from margins.margins(contest, leader)
    rows = [row for row in contest.behind(leader) if row.shared and not row.fails_more]
    if len(rows) > 1:
        yield Choice([Option([row.solver], [_bar(row, rows[0], typical)]) for row in rows], most=_MOST_BARS)
    yield from _how_to_use(analysis, SimpleNamespace(**runs.iloc[0]))


def _time_taken(contest: Contest, leader: str, runs: Any, typical: float) -> str:
    bound = "at most " if runs["upper_bound"].any() else ""
    sentence = (
        f"It comes within {text.percent(runs['target_gap'].max())} of the best possible fit in "
        f"{bound}{text.seconds(typical)}"
    )
    if len(runs) > 1:
        fastest, slowest = (text.seconds(time) for time in (runs["time"].min(), runs["time"].max()))
        sentence += f" on a typical problem ({fastest} to {slowest})"
    if contest.about.at[leader, "timing"] == "iterates":
        sentence += ", counting its steps alone"
    return (
        f"{sentence}. It {margins.record(contest, leader)}." if len(contest.problems) > 1 else f"{sentence}."
    )


def _bar(row: Standing, leader: Standing, typical: float) -> Bar:
    """A time is given only where it is a mean over the same problems as the leader's."""
    is_alike = row.shared == row.solved == leader.solved == leader.accepted
    if row is leader:
        note = text.seconds(typical)
    elif is_alike:
        note = f"{text.seconds(typical * row.ratio)}, {text.times(row.ratio)}"
    else:
        note = f"{text.times(row.ratio)} on {row.shared} of {leader.accepted}"
    return Bar(row.solver, row.ratio, note)


def _how_to_use(analysis: Analysis, run: Any) -> Iterator[Block]:
    """Code for one of its problems, with the time of exactly that code and of other libraries' defaults."""
    shipped = analysis.finished_at_defaults.get(run.problem, [])
    own = next((row for row in shipped if (row.family, row.options) == (run.family, run.options)), None)
    found = recipe(analysis.results, run, defaults_suffice=own is not None and own.gap <= own.target_gap)
    timed = own if found.is_at_defaults and _is_one_call(own) else None
    where = f"On {text.problem_name(run.problem)}, the" if len(analysis.problems) > 1 else "The"
    job = _JOBS[run.task]
    if not found.code:
        yield Text(
            f"There is no ready-made code for this {job} with {run.solver}; see its own manual.", "note"
        )
    elif timed:
        yield Text(f"{where} {job} in the code below takes {text.seconds(timed.time)}. {found.safety}")
    else:
        yield Text(f"{where} code below was not timed, and may take longer. {found.safety}")

    others = [row for row in shipped if row.role == "peer" and row is not timed]
    usual = sorted(others, key=lambda row: (row is not own, _usualness(row.solver), row.time))
    yield Choice([_at_defaults(row, timed, others) for row in usual])
    yield from _compilation(found, run, timed, usual)
    if found.code:
        yield Text(found.code, "code")


def _is_one_call(row: Any) -> bool:
    """A path that the harness refitted at each strength is not the library's own, which the code calls."""
    return row is not None and row.path_method in _OWN_METHODS[row.task]


def _usualness(solver: str) -> int:
    return USUAL_SOLVERS.index(solver) if solver in USUAL_SOLVERS else len(USUAL_SOLVERS)


def _at_defaults(row: Any, timed: Any, others: list[Any]) -> Option:
    """What the library that the reader most likely uses costs them. A quicker one is named too."""
    quicker = sorted((other for other in others if other.time < row.time), key=lambda other: other.time)
    options = [Option([other.name], [Text(_cost_of_defaults(other, timed))]) for other in quicker]
    return Option([row.name], [Text(_cost_of_defaults(row, timed)), Choice(options)])


def _cost_of_defaults(row: Any, timed: Any) -> str:
    sentence = f"At its default settings {row.family} takes {text.seconds(row.time)}"
    if timed and timed.time:
        sentence += f" ({text.times(row.time / timed.time)} as long)"
    if row.gap <= row.target_gap:
        return f"{sentence}, and also comes within {text.percent(row.target_gap)}."
    sentence += f", and stops {text.percent(row.gap)} short of the best possible fit"
    if row.changed_predictions > 0:
        return f"{sentence}, which changes {text.percent(row.changed_predictions)} of the predictions."
    return f"{sentence}, which changes no prediction." if row.changed_predictions == 0 else f"{sentence}."


def _compilation(found: Recipe, run: Any, timed: Any, others: list[Any]) -> Iterator[Block]:
    gain = others[0].time - (timed or run).time if others else 0.0
    if found.compiles and gain < _COMPILATION_SECONDS:
        yield Text(
            "The first fit after installing also compiles code, which can take half a minute. "
            "The command 'logitbench compile' does that ahead of time.",
            "note",
        )
