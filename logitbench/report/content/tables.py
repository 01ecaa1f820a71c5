"""Each table as text, written once for the terminal, the page, a notebook, Markdown and LaTeX."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from logitbench.report import text
from logitbench.report.content.sentences import (
    about_problem,
    about_race,
    cautions,
    interval,
    small_print,
    upper_bounds,
)
from logitbench.report.statistics.analysis import Analysis
from logitbench.report.statistics.entrants import places, spread

TIME_NOTE = "Time is the median of the repeats, to the target or to the stop, and ± is half their range."


@dataclass(frozen=True)
class Column:
    title: str
    cells: list[str]
    values: list[float] | None = None  # a column of numbers sorts by these, and is aligned to the right

    @property
    def is_prose(self) -> bool:
        """Whether its cells are long enough to be wrapped."""
        return any(len(cell) > 44 for cell in self.cells)


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[Column]
    caption: str = ""
    solvers: list[str] = field(default_factory=list)  # whose each row is, if rows belong to solvers

    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))


def words(title: str, cells: Iterable[object]) -> Column:
    return Column(title, [text.plain(cell) for cell in cells])


def numbers(title: str, values: Iterable[float], write: Callable[[float], str]) -> Column:
    floats = [float(value) for value in values]
    return Column(title, [write(value) for value in floats], floats)


def _marked(column: Column, marks: Iterable[str]) -> Column:
    cells = [mark + cell if cell else "" for mark, cell in zip(marks, column.cells, strict=True)]
    return Column(column.title, cells, column.values)


def problem_table(runs: pd.DataFrame) -> Table:
    has_test = runs["test_accuracy"].notna().any()
    time = numbers("time", runs["time"], text.seconds)
    # A quick failure must not sort above a success.
    order = [t if s == "converged" else math.nan for t, s in zip(runs["time"], runs["status"], strict=True)]
    columns = [
        words("solver", runs["name"]),
        words("status", runs["status"]),
        _marked(Column("time", time.cells, order), ["≤" * bound for bound in runs["upper_bound"]]),
        numbers("±", spread(runs), lambda half: f"{half:.0%}" if math.isfinite(half) else ""),
        words("timing", runs["timing"]),
        numbers("iters", runs["iterations"], text.count),
        numbers("passes", runs["passes"], text.count),
        numbers("cost", runs["final_cost"], text.cost),
        numbers("gap", runs["gap"], text.power),
        numbers("acc", runs["test_accuracy" if has_test else "train_accuracy"], text.share),
    ]
    caption = f"{TIME_NOTE} Accuracy is on the {'test' if has_test else 'training'} rows."
    return Table(runs["problem"].iloc[0], columns, caption, list(runs["name"]))


def with_places(table: Table, runs: pd.DataFrame) -> Table:
    """A problem's table with each run's place in front; `=` marks a tie."""
    found = places(runs)
    cells = ["" if place is None else f"{'=' * (found.count(place) > 1)}{place}" for place in found]
    column = Column("place", cells, [float(position) for position in range(len(found))])
    return replace(table, columns=[column, *table.columns])


def standalone_table(analysis: Analysis, problem: str) -> Table:
    """A problem's table whose caption has all that a reader needs, for use away from the report."""
    runs = analysis.problems[problem]
    table = with_places(problem_table(runs), runs)
    notes = [about_problem(runs), *cautions(runs), table.caption, *upper_bounds(runs)]
    return replace(table, caption=" ".join(notes))


def standings_table(analysis: Analysis) -> Table:
    standings = analysis.contest.standings
    rows = list(standings.itertuples())
    columns = [
        words("solver", standings["solver"]),
        Column("solved", [f"{row.solved}/{row.accepted}" for row in rows], list(standings["share_solved"])),
        _marked(numbers("time ratio", standings["ratio"], text.times), ["≥" * row.at_least for row in rows]),
        Column("95% interval", [_against(row) for row in rows], list(standings["ratio_low"])),
        numbers("shared", standings["shared"], text.count),
        words("timing", standings["timing"]),
        words("verdict", [_standing(row) for row in rows]),
    ]
    caption = (
        "Solved is out of the problems that a solver accepts. The ratio is its time over that of the "
        "leader with the same timing: a geometric mean over the problems that both accept (shared), "
        "in which a failure counts as the time limit. After the leader, rows are in order of ratio, "
        "and those that failed more often than it come last."
    )
    return Table("Summary", columns, caption, list(standings["solver"]))


def _against(row: Any) -> str:
    return interval(row) if row.shared and row.solver != row.against else ""


def _standing(row: Any) -> str:
    if row.solved and row.solver == row.against:
        return "leader"
    if row.tied:
        return "tied"
    if row.solved < row.accepted:
        return f"failed {row.accepted - row.solved}"
    return "slower" if row.ratio_low > 1 else "faster" if row.ratio_high < 1 else ""


def race_table(races: pd.DataFrame) -> Table:
    def timed(title: str, side: str) -> Column:
        column = numbers(title, races[f"{side}_time"], text.seconds)
        pairs = zip(column.cells, races[f"{side}_status"], strict=True)
        return Column(
            title, [cell if status == "converged" else status for cell, status in pairs], column.values
        )

    bounds = {(True, False): "≥", (False, True): "≤"}  # the side that failed would have taken longer
    solved = zip(races["estimator_status"] == "converged", races["peer_status"] == "converged", strict=True)
    marks = [
        bounds.get(pair, "") * pd.notna(ratio) for pair, ratio in zip(solved, races["ratio"], strict=True)
    ]
    columns = [
        words("problem", races["problem"]),
        timed("estimator", "estimator"),
        words("fastest peer", races["peer"]),
        words("timing", races["peer_timing"]),
        timed("its time", "peer"),
        _marked(numbers("ratio", races["ratio"], text.times), marks),
        words("result", races["outcome"]),
    ]
    caption = (
        "The ratio is the peer's time over that of estimator, which is a whole fit. A failure counts as the "
        "time limit, and overlapping ranges are a tie."
    )
    return Table("estimator against the fastest peer", columns, caption)


def failures(runs: pd.DataFrame) -> pd.DataFrame:
    """Every run that failed or was skipped, with the reason."""
    return runs.loc[runs["status"] != "converged", ["problem", "name", "status", "reason"]]


def failures_table(runs: pd.DataFrame) -> Table:
    """A row for each solver and way of failing, so that it stays short however many problems there are."""
    groups = failures(runs).groupby(["name", "status"])
    counts, first = groups.size().reset_index(name="runs"), groups.first()
    columns = [
        words("solver", counts["name"]),
        words("status", counts["status"]),
        numbers("runs", counts["runs"], text.count),
        words("first on", first["problem"]),
        words("reason there", first["reason"]),
    ]
    return Table(
        "Failures and skips", columns, "Each problem's own table has the rest.", list(counts["name"])
    )


def standalone_summary(analysis: Analysis) -> Table:
    table = standings_table(analysis)
    return replace(table, title=analysis.title, caption=" ".join([table.caption, *small_print(analysis)]))


def standalone_tables(analysis: Analysis, most_problems: int | None = None) -> dict[str, Table]:
    """Every table by its file name, each with a caption that has all that a reader needs."""
    found = {"summary": standalone_summary(analysis)} if analysis.contest.names else {}
    if len(analysis.race):
        race = race_table(analysis.race)
        found["race"] = replace(race, caption=f"{about_race(analysis.race)} {race.caption}")
    for number, problem in enumerate(list(analysis.problems)[:most_problems], start=1):
        found[text.numbered_slug(number, problem)] = standalone_table(analysis, problem)
    return found | ({"failures": failures_table(analysis.runs)} if len(failures(analysis.runs)) else {})
