"""Tables for use away from the report, each with a caption that has all that its reader needs."""

from dataclasses import replace

from logitbench.report import text
from logitbench.report.content import notes, race, tables
from logitbench.report.content.blocks import Table, sentences
from logitbench.report.statistics.analysis import Analysis


def problem(analysis: Analysis, label: str) -> Table:
    rows = analysis.problems[label]
    table = tables.ranking_table(analysis.ranked(label))
    caption = [notes.about_problem(rows), *notes.cautions(rows), table.caption, *notes.upper_bounds(rows)]
    return replace(table, title=label, caption=" ".join(caption))


def summary(analysis: Analysis) -> Table:
    contest = analysis.contest
    rows = [row for leader, *_ in contest.successions.values() for row in contest.behind(leader)]
    caption = " ".join([tables.STANDINGS_NOTE, *sentences(notes.small_print(analysis))])
    return replace(tables.standings_table(rows, with_timing=True), title=analysis.title, caption=caption)


def all_tables(analysis: Analysis, most_problems: int | None = None) -> dict[str, Table]:
    """Every table by its file name."""
    found = {"summary": summary(analysis)} if analysis.contest.names else {}
    for each in race.races(analysis):
        table = each.table()
        found[each.slug] = replace(table, title=each.title, caption=f"{each.outcome()} {race.RACE_NOTE}")
    for number, label in enumerate(list(analysis.problems)[:most_problems], start=1):
        slug, rows = text.numbered_slug(number, label), analysis.problems[label]
        found[slug] = problem(analysis, label)
        defaults = tables.defaults_table(rows[rows["timing"] == "default"])
        if defaults.solvers:
            found[f"{slug}-defaults"] = replace(defaults, title=f"{label}, at default settings")
    if len(tables.failures(analysis.rows)):
        found["failures"] = tables.failures_table(analysis.rows)
    return found
