"""How the methods compare: the standings for each way of timing, and the races against other libraries."""

from collections.abc import Iterator

from logitbench.report.content import margins, notes, race, tables
from logitbench.report.content.advice import candidates
from logitbench.report.content.blocks import Block, Choice, Option, Text
from logitbench.report.statistics.analysis import Analysis
from logitbench.report.statistics.contest import Contest

_GROUPS = {"fit": "Whole fits", "iterates": "Solvers timed by their steps alone"}


def standings(analysis: Analysis) -> Iterator[Block]:
    contest = analysis.contest
    if contest.names:
        yield Text("How the methods compare", "heading")
    for timing in _GROUPS:
        options = []
        for leader in contest.successions.get(timing, []):
            said = verdict(contest, leader) if timing in unadvised_timings(contest) else []
            table = tables.standings_table(contest.behind(leader))
            options.append(Option([leader], [Text(_GROUPS[timing], "subheading"), *said, table]))
        yield Choice(options)
    if contest.names:
        yield Text(f"{tables.STANDINGS_NOTE} {notes.TIMING_NOTE}", "note")
    yield from notes.small_print(analysis)


def unadvised_timings(contest: Contest) -> list[str]:
    """The ways of timing that the recommendation does not speak of."""
    advised = [contest.about.at[name, "timing"] for name in candidates(contest)[:1]]
    return [timing for timing in contest.successions if timing not in advised]


def verdict(contest: Contest, leader: str) -> list[Block]:
    group = _GROUPS[contest.about.at[leader, "timing"]].lower()
    if not contest.solved[leader].any():
        return [Text(f"None of the {group} reached the target.")]
    name = margins.chosen_setting(contest, leader)
    lead = Text(f"Of the {group}, {name} leads. It {margins.record(contest, leader)}.")
    return [lead, *margins.margins(contest, leader)]


def races(analysis: Analysis) -> Iterator[Block]:
    found = list(race.races(analysis))
    heading = Text("logitbench against other libraries", "heading")
    yield Choice([Option([each.ours], [heading]) for each in found])
    yield from (each.blocks() for each in found)
    yield Choice([Option([each.ours], [Text(race.RACE_NOTE, "note")]) for each in found])
