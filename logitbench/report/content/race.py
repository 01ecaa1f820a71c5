"""Our whole fit against the fastest peer, in words and as a table, for each task."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from logitbench.report import text
from logitbench.report.content.blocks import (
    Block,
    Choice,
    Column,
    Option,
    Table,
    Text,
    about,
    filled,
    marked,
    numbers,
    words,
)
from logitbench.report.statistics.analysis import Analysis
from logitbench.report.statistics.names import AT_DEFAULTS
from logitbench.report.statistics.race import against_fastest, mean_ratio
from logitbench.wording import counted

TASKS = {"fit": "Single fits", "path": "Paths", "cv": "Cross-validation"}
RACE_NOTE = (
    "A peer is another library. The ratio is its time over ours, and overlapping ranges are a tie. Our own "
    "failure counts as the time limit; a peer that ran out of time gives only a lower bound (≥), which is "
    "left out of the mean."
)
_MOST_PEERS_NAMED = 40


@dataclass(frozen=True)
class Race:
    task: str
    at_defaults: bool
    duels: pd.DataFrame
    not_installed: list[str]

    @property
    def title(self) -> str:
        return f"{TASKS[self.task]}, {'each at its defaults' if self.at_defaults else 'to the same gap'}"

    @property
    def slug(self) -> str:
        task = [] if self.task == "fit" else [self.task]
        return "-".join(["race", *task, *(["defaults"] if self.at_defaults else [])])

    @property
    def ours(self) -> str:
        return str(self.duels["estimator"].iloc[0])

    @property
    def field(self) -> list[str]:
        return sorted(set(self.duels["peer"]) - {""})

    def blocks(self) -> Block:
        """With a peer hidden, the fastest may be another, so the ratio to each peer stands in."""
        each_peer = [
            Option([peer], [Text(self._ratio(_short(peer), duels), "note")])
            for peer, duels in self.duels[self.duels["peer"] != ""].groupby("peer")
        ]
        outcome = Choice(
            [Option(self.field, [Text(self.outcome())])], otherwise=[Choice(each_peer, most=len(each_peer))]
        )
        return about([self.ours], Text(self.title, "subheading"), outcome, self.table())

    def outcome(self) -> str:
        fastest = against_fastest(self.duels)
        parts = [self._ratio("The fastest peer", fastest), *self._losses(fastest)]
        if self.field:
            names = [_short(name) for name in self.field]
            parts.append(f"The peers in the field: {text.in_prose(names, _MOST_PEERS_NAMED)}.")
        if self.not_installed:
            parts.append(f"Not installed: {text.in_prose(self.not_installed, _MOST_PEERS_NAMED)}.")
        return " ".join(parts)

    def _ratio(self, peer: str, duels: pd.DataFrame) -> str:
        ours = _short(self.ours)
        outcomes = Counter(duels["outcome"])
        record = f"won {outcomes['win']}, tied {outcomes['tie']}, lost {outcomes['loss']}"
        ratios = duels["ratio"].dropna()
        if ratios.empty:
            sentence = f"{peer} was not timed to the end of any problem, so there is no ratio ({record})."
            if duels["least_ratio"].notna().all():
                sentence += f" It takes at least {text.times(duels['least_ratio'].min())} as long."
        else:
            least = f", and {text.times(ratios.min())} at the least" if len(ratios) > 1 else ""
            sentence = (
                f"{peer} takes {text.times(mean_ratio(duels))} as long as {ours}: the geometric mean "
                f"over {counted(len(ratios), 'problem')}{least} ({ours} {record})."
            )
        if uncounted := outcomes["unmeasured"] + outcomes["unopposed"]:
            sentence += f" Not counted, since only {ours} finished: {counted(uncounted, 'problem')}."
        return sentence

    def _losses(self, fastest: pd.DataFrame) -> Iterator[str]:
        lost = fastest[fastest["outcome"] == "loss"].sort_values("ratio")
        if len(lost):
            yield f"It lost on {text.in_prose(map(text.problem_name, lost['problem']))}."

    def table(self) -> Table:
        duels = self.duels
        finished = ["converged", "stalled"] if self.at_defaults else ["converged"]

        def timed(title: str, side: str) -> Column:
            column = numbers(title, duels[f"{side}_time"], text.seconds)
            pairs = zip(column.cells, duels[f"{side}_ending"], strict=True)
            return Column(
                title, [cell if status in finished else status for cell, status in pairs], column.values
            )

        ratios = numbers("ratio", duels["ratio"].fillna(duels["least_ratio"]), text.times)
        is_bound = ~duels["estimator_status"].isin(finished) & duels["peer_status"].isin(finished)
        gaps = [
            numbers("our gap", duels["estimator_gap"], text.power),
            numbers("its gap", duels["peer_gap"], text.power),
        ]
        columns = [
            words("problem", duels["problem"]),
            timed("our time", "estimator"),
            words("fastest peer", [_short(name) for name in duels["peer"]]),
            timed("its time", "peer"),
            marked(marked(ratios, "≤", is_bound), "≥", duels["least_ratio"].notna()),
            words("result", duels["outcome"]),
            *(gaps if self.at_defaults else filled([words("its set-up", duels["peer_setup"])])),
        ]
        groups, _ = duels["problem"].factorize()
        return Table("", columns, "", list(duels["peer"]), groups.tolist())


def _short(name: str) -> str:
    """The title of a race at the defaults has said so already."""
    return name.removesuffix(AT_DEFAULTS)


def races(analysis: Analysis) -> Iterator[Race]:
    """For each task in the results, the race to the same gap and then the race at the defaults."""
    rows = analysis.rows
    is_missing = (rows["role"] == "peer") & rows["reason"].str.lower().str.startswith("not installed")
    has_run = set(rows.loc[rows["status"] != "skipped", "solver"])
    missing = sorted({*analysis.run.get("not_installed", ()), *rows.loc[is_missing, "solver"]} - has_run)
    for task in TASKS:
        for at_defaults, duels in ((False, analysis.duels), (True, analysis.duels_at_defaults)):
            if len(own := duels[duels["task"] == task]):
                yield Race(task, at_defaults, own, missing)
