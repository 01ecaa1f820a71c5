"""Whether the solvers of a path or a cross-validation chose the same strength and the same features."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from logitbench.report import text
from logitbench.report.content.blocks import Block, Choice, Option, Table, Text, filled, numbers, words
from logitbench.report.statistics.analysis import Analysis
from logitbench.wording import counted

_MOST_NAMED = 3


def agreement(analysis: Analysis, problem: str) -> Iterator[Block]:
    path, rows = analysis.results.paths.get(problem), analysis.problems[problem]
    runs = rows[
        (rows["status"] == "converged") | ((rows["timing"] == "default") & (rows["status"] == "stalled"))
    ]
    if path is None or runs.empty:
        return
    caption = "Non-zeros are those of the chosen model, or of the last one on a path."
    if runs["changed_features"].notna().any():
        caption += (
            " Differ counts the coefficients that are zero in only one of that model and the certified one."
        )
    yield Table(
        "What each solver chose",
        filled(
            [
                words("solver", runs["name"]),
                words("how", runs["path_method"]),
                numbers("best alpha", runs["chosen_alpha"], text.general),
                numbers("1 SE alpha", runs["chosen_alpha_1se"], text.general),
                numbers("non-zeros", runs["nonzeros"], text.count),
                numbers("differ", runs["changed_features"], text.count),
            ]
        ),
        caption,
        list(runs["name"]),
    )
    if len(path.validation_loss):
        yield _strengths(runs[runs["chosen_alpha"].notna()], float(path.alphas[path.best]))
    yield _features(runs[runs["changed_features"].notna()])


def _strengths(runs: pd.DataFrame, best: float) -> Choice:
    dissent = {
        name: f"{name} chose alpha = {alpha:.3g}, where the certified path chooses {best:.3g}."
        for name, alpha in zip(runs["name"], runs["chosen_alpha"], strict=True)
        if not np.isclose(alpha, best, rtol=1e-6, atol=0)
    }
    return _unless(dissent, runs, f"Each of these solvers chose the same strength, alpha = {best:.3g}.")


def _features(runs: pd.DataFrame) -> Choice:
    dissent = {
        name: f"{name} differs from the certified model in {counted(int(changed), 'feature')}."
        for name, changed in zip(runs["name"], runs["changed_features"], strict=True)
        if changed
    }
    return _unless(dissent, runs, "Each of these solvers chose the same features as the certified model.")


def _unless(dissent: dict[str, str], runs: pd.DataFrame, agreed: str) -> Choice:
    return Choice(
        [Option([name], [Text(sentence)]) for name, sentence in dissent.items()],
        most=_MOST_NAMED,
        more=[Text("So do others.")],
        otherwise=[Choice([Option([name], [Text(agreed)]) for name in runs["name"]])],
    )
