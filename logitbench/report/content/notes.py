"""What a reader must know to believe a problem's ranking, or the summary."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from logitbench.report import text
from logitbench.report.content.blocks import Block, Text, about, texts
from logitbench.report.statistics.analysis import Analysis
from logitbench.report.statistics.entrants import default_options, places, spread, was_repeated
from logitbench.wording import counted

_NOISY = 0.15
GAP_NOTE = (
    "The gap is how far a model's cost is above the least possible, as a share of the cost of a model with "
    "no coefficients. A solver has converged when its gap is at most the target."
)
TIMING_NOTE = (
    "The timing 'fit' is a whole fit, with its input checks and stopping test, and 'iterates' is a solver's "
    "steps alone. Compare libraries by their 'fit' rows."
)


def about_problem(runs: pd.DataFrame) -> str:
    first = runs.iloc[0]
    if pd.isna(first["n_samples"]):
        return "The data were not loaded."
    classes = f", {first['n_classes']:.0f} classes" if first["n_classes"] > 2 else ""
    size = f"{first['n_samples']:,.0f} rows, {first['n_features']:,.0f} features{classes}"
    target = f"target gap {first['target_gap']:g}"
    if first["task"] != "fit":
        folds = f" in each of {first['folds']:.0f} folds" if first["task"] == "cv" else ""
        return f"{size}; {first['n_alphas']:.0f} strengths{folds}; {target} at every one."
    has_optimum = pd.notna(first["optimum"]) and first["separation"] != "complete"
    optimum = f"; optimum {first['optimum']:.9g}" if has_optimum else ""
    return f"{size}{optimum}; {target}."


def cautions(runs: pd.DataFrame) -> Iterator[str]:
    """What a reader must know about a problem before believing its ranking."""
    separation = set(runs["separation"])
    if "complete" in separation:
        yield (
            "The data are separable: there is no minimiser, and the cost only tends to 0 as the coefficients "
            "grow. The problem is left out of the summary."
        )
    if "quasi" in separation:
        yield (
            "The data are quasi-separable: there is no minimiser, as some coefficients grow without bound. "
            "Gaps are measured from the infimum."
        )
    if not runs["certified"].all():
        error = runs["optimum_error"].max()
        known = f"is known only to within {error:.1e}" if pd.notna(error) else "is not known"
        yield (
            f"Uncertified: the optimum {known}, so the gaps may be too large. "
            "The problem is left out of the summary."
        )
    if runs.loc[runs["status"] == "converged", "hardware"].nunique() > 1:
        yield "These runs were timed on different hardware, so their times do not compare."


def ties(runs: pd.DataFrame) -> Iterator[str]:
    first = [name for name, place in zip(runs["name"], places(runs), strict=True) if place == 1]
    if len(first) > 1:
        yield f"Tied for fastest, as their ranges overlap: {text.in_prose(first, 8)}."


def upper_bounds(runs: pd.DataFrame) -> Iterator[str]:
    if runs["upper_bound"].any():
        yield "At this looser target a whole fit's time is an upper bound (≤): a quicker fit may exist."


def reasons(runs: pd.DataFrame) -> Iterator[str]:
    """Why runs failed or were skipped; those with one reason are named together."""
    grouped = defaultdict(list)
    for name, status, reason in zip(runs["name"], runs["ending"], runs["reason"], strict=True):
        if status != "converged":
            grouped[status, reason].append(name)
    for (status, reason), names in grouped.items():
        yield f"{', '.join(names)} ({status}): {reason}"


def setups(runs: pd.DataFrame) -> Iterator[str]:
    """The set-up that the harness chose for each solver; those with the same one are named together."""
    for setup, names in runs[runs["setup"] != ""].groupby("setup", sort=False)["name"]:
        yield f"Set-up of {', '.join(names)}: {setup}."


def versions(runs: pd.DataFrame) -> Iterator[str]:
    """Which is which, where one solver ran in several versions."""
    known = runs[runs["version"] != ""]
    compared = known[known.groupby("solver")["version"].transform("nunique") > 1]
    for version, names in compared.groupby("version", sort=False)["name"]:
        yield f"Version of {', '.join(names)}: {version}."


def small_print(analysis: Analysis) -> Iterator[Block]:
    """What the summary leaves out, and how to read it."""
    yield from texts(_about_problems(analysis), "note")
    yield from _about_tuning(analysis)
    yield from texts(_about_runs(analysis), "note")
    yield from texts(analysis.run.get("merge_notes", ()), "note")
    if left_out := analysis.run.get("left_out"):
        names = text.in_prose(left_out, len(left_out))
        yield Text(f"Run, but left out of this report on request: {names}.", "caution")


def _about_problems(analysis: Analysis) -> Iterator[str]:
    runs, entries = analysis.runs, analysis.entries
    left_out = runs[~runs["problem"].isin(entries["problem"])].drop_duplicates("problem")
    is_separable = left_out["separation"] == "complete"
    for why, problems in (("separable", left_out[is_separable]), ("uncertified", left_out[~is_separable])):
        if len(problems):
            yield f"Left out as {why}: {text.in_prose(map(text.problem_name, problems['problem']))}."
    if len(quasi := entries.loc[entries["separation"] == "quasi", "problem"].unique()):
        yield f"Quasi-separable, and counted: {text.in_prose(map(text.problem_name, quasi))}."
    problems, clusters = entries["problem"].nunique(), entries["cluster"].nunique()
    if clusters < problems:
        yield (
            f"Problems that differ only in their seed count once in ratios and intervals, so these "
            f"{problems} count as {clusters}."
        )


def _about_tuning(analysis: Analysis) -> Iterator[Block]:
    contest = analysis.contest
    with_defaults = default_options(analysis.runs, analysis.run)
    for name, family in contest.about.loc[contest.about["tuned"], "family"].items():
        tuned = contest.standing(name, name)
        tried = analysis.runs.loc[analysis.runs["family"] == family, "options"].nunique()
        sentence = (
            f"{name} is the best of {counted(tried, 'setting')}, chosen for each problem once across its "
            f"seeds: {tuned.setting}. Trying them all took {text.seconds(tuned.tuning_time)}, which is not "
            "charged."
        )
        if family not in with_defaults:
            sentence += " The solver's default setting is not among them."
        yield about([name], Text(sentence, "note"))


def _about_runs(analysis: Analysis) -> Iterator[str]:
    runs = analysis.runs
    if absent := [name for name in analysis.entries["name"].unique() if name not in analysis.contest.names]:
        yield f"Skipped on every problem that they were given: {text.in_prose(absent, 12)}."
    yield from upper_bounds(runs)
    if len(runs) and not was_repeated(runs).any():
        yield "Each run was timed once, so noise was not measured and close times may be ties."
    repeats = runs[(runs["status"] == "converged") & (runs["solver_seeds"] <= 1)]
    if (noise := spread(repeats).median()) > _NOISY:
        yield (
            f"Noisy: the median run's repeats vary by ±{noise:.0%}, which widens the ties. "
            "If the machine was busy, run again when it is idle."
        )
    if missing := runs["problem"].nunique() * runs["name"].nunique() - len(runs):
        yield (
            f"Not every solver was run on every problem: {counted(missing, 'run')} did not take place. "
            "Two solvers are compared only where both ran."
        )
