"""The tables of runs and of standings, written once for the terminal, the page, Markdown and LaTeX."""

import math
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from logitbench.report import text
from logitbench.report.content.blocks import Column, Table, filled, marked, numbers, words
from logitbench.report.statistics.contest import Standing
from logitbench.report.statistics.entrants import places, spread, ties

TIME_NOTE = "Time is the median of the repeats, to the target or to the stop, and ± is half their range."
STANDINGS_NOTE = (
    "Solved is out of the problems that a solver accepts. The ratio is its time over that of the leader with "
    "the same timing: a geometric mean over the problems that both accept (shared), in which a failure "
    "counts as the time limit, and a run that was stopped for being far behind as the time that it was "
    "given. After the leader, rows are in order of ratio, and those that solved fewer come last."
)
_UNSOLVED = "Failures, early stops and skips"


def problem_table(runs: pd.DataFrame) -> Table:
    has_test = runs["test_accuracy"].notna().any()
    time = numbers("time", runs["time"], text.seconds)
    # A quick failure must not sort above a success.
    order = runs["time"].where(runs["status"] == "converged").tolist()
    columns = [
        words("solver", runs["name"]),
        words("status", runs["ending"]),
        marked(Column("time", time.cells, order), "≤", runs["upper_bound"]),
        numbers("±", spread(runs), lambda half: f"{half:.0%}" if math.isfinite(half) else ""),
        words("timing", runs["timing"]),
        numbers("iters", runs["iterations"], text.count),
        numbers("passes", runs["passes"], text.count),
        numbers("cost", runs["final_cost"], text.cost),
        numbers("gap", runs["gap"], text.power),
        numbers("acc", runs["test_accuracy" if has_test else "train_accuracy"], text.share),
    ]
    caption = f"{TIME_NOTE} Accuracy is on the {'test' if has_test else 'training'} rows."
    if (seeds := runs["solver_seeds"].max()) > 1:
        caption += f" A stochastic solver shows the median and range of its {seeds:.0f} seeds."
    return Table("", columns, caption, list(runs["name"]))


def ranking_table(runs: pd.DataFrame) -> Table:
    """A problem's table with each run's place in front, where `=` marks a tie, and its set-up behind."""
    table, found = problem_table(runs), places(runs)
    cells = ["" if place is None else f"{'=' if found.count(place) > 1 else ''}{place}" for place in found]
    place = Column("place", cells, [float(position) for position in range(len(found))])
    return replace(
        table, columns=[place, *table.columns, *filled([words("set-up", runs["setup"])])], ties=ties(runs)
    )


def defaults_table(runs: pd.DataFrame) -> Table:
    """One problem's libraries as they ship."""
    runs = runs[runs["status"] != "skipped"].sort_values("time", kind="stable")

    def outcome(status: str, gap: float, target: float) -> str:
        if status not in ("converged", "stalled"):
            return status
        return "reached" if gap <= target else "missed"

    columns = [
        words("solver", runs["name"]),
        numbers("time", runs["time"], text.seconds),
        numbers("gap", runs["gap"], text.power),
        words("target", map(outcome, runs["status"], runs["gap"], runs["target_gap"])),
        numbers("changed predictions", runs["changed_predictions"], text.percent),
    ]
    caption = (
        "Each library stops at its own default tolerance, so these rows are not ranked. Changed predictions "
        "are the rows that it classes differently from the optimum."
    )
    return Table("At their default settings", columns, caption, list(runs["name"]))


def reasons_table(runs: pd.DataFrame) -> Table:
    """Why one problem's runs failed or were skipped."""
    failed = failures(runs)
    columns = [
        words("solver", failed["name"]),
        words("status", failed["ending"]),
        words("reason", failed["reason"]),
    ]
    return Table(_UNSOLVED, columns, "", list(failed["name"]))


def standings_table(rows: Sequence[Standing], with_timing: bool = False) -> Table:
    ratios = numbers("time ratio", [row.ratio for row in rows], text.times)
    columns = [
        words("solver", [row.solver for row in rows]),
        Column(
            "solved", [f"{row.solved}/{row.accepted}" for row in rows], [row.share_solved for row in rows]
        ),
        marked(ratios, "≥", [row.at_least for row in rows]),
        Column("95% interval", [interval(row) for row in rows], [row.ratio_low for row in rows]),
        numbers("shared", [row.shared for row in rows], text.count),
        *([words("timing", [row.timing for row in rows])] if with_timing else []),
        words("verdict", [_verdict(row) for row in rows]),
    ]
    return Table("", columns, "", [row.solver for row in rows])


def interval(row: Standing) -> str:
    if row.solver == row.against or math.isnan(row.ratio_low):
        return ""
    return f"{text.significant(row.ratio_low)} to {text.significant(row.ratio_high)}"


def _verdict(row: Standing) -> str:
    if row.solved and row.solver == row.against:
        return "leader"
    if row.tied:
        return "tied"
    if row.solved < row.accepted:
        counts = {"failed": row.failed, "stopped": row.stopped}
        return ", ".join(f"{ending} {count}" for ending, count in counts.items() if count)
    if row.ratio_low > 1:
        return "slower"
    return "faster" if row.ratio_high < 1 else ""


def failures(runs: pd.DataFrame) -> pd.DataFrame:
    """Every run that did not converge. A library at its defaults is here only if it broke."""
    is_no_news = (runs["timing"] == "default") & runs["status"].isin(["stalled", "skipped"])
    return runs[(runs["status"] != "converged") & ~is_no_news]


def failures_table(runs: pd.DataFrame) -> Table:
    """A row for each solver and way of failing, so that it stays short however many problems there are."""
    groups = failures(runs).groupby(["name", "ending"])[["problem", "reason"]]
    counts, first = groups.size().reset_index(name="runs"), groups.first()
    columns = [
        words("solver", counts["name"]),
        words("status", counts["ending"]),
        numbers("runs", counts["runs"], text.count),
        words("first on", first["problem"]),
        words("reason there", first["reason"]),
    ]
    return Table(_UNSOLVED, columns, "Each problem's own table has the rest.", list(counts["name"]))
