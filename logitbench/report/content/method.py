"""How the results were measured, as tables for the page."""

from typing import Any

import pandas as pd

from logitbench.report import text
from logitbench.report.content.blocks import Column, Table, filled, numbers, words
from logitbench.report.statistics.analysis import Analysis
from logitbench.report.statistics.entrants import spread
from logitbench.wording import counted


def _facts(title: str, facts: dict[str, Any], headings: tuple[str, str] = ("", "")) -> Table:
    return Table(title, [words(headings[0], facts), words(headings[1], facts.values())])


def _written(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(_written(each) for each in value.values())
    if isinstance(value, list):
        return "; ".join(map(_written, value))
    return "" if value is None else str(value)


def _noise(analysis: Analysis) -> str:
    halves = spread(analysis.runs[analysis.runs["status"] == "converged"]).dropna()
    if halves.empty:
        return "Not measured: no converged run was repeated."
    return (
        f"Half the range of the repeats is {halves.median():.1%} of the time in the median run and "
        f"{halves.max():.1%} in the noisiest, over {counted(len(halves), 'converged run')}."
    )


def _solvers(runs: pd.DataFrame) -> Table:
    solvers = runs[runs["status"] != "skipped"].drop_duplicates(["name", "version"]).sort_values("name")
    used = runs.groupby("name")["threads_used"].max()
    columns = [
        words("solver", solvers["name"]),
        words("version", solvers["version"]),
        numbers("thread limit", solvers["threads"], text.count),
        numbers("threads used", solvers["name"].map(used), text.general),
    ]
    return Table("Solvers", filled(columns), "", list(solvers["name"]))


def method_tables(analysis: Analysis) -> list[Table]:
    run, runs = analysis.run, analysis.rows

    def values(column: str) -> str:
        return ", ".join(f"{value:g}" for value in sorted(runs[column].dropna().unique()))

    timing = {
        "Started": run["started"],
        "Target": f"A gap of {values('target_gap')}: the cost above a proven lower bound, as a share of "
        "the cost of the best model with no coefficients. The harness checks it, never the solver.",
        "Time limit": f"{values('timeout')} s for one run",
        "Repeats": f"Up to {runs['repeats'].max():g}, interleaved across solvers. Times are their median.",
        "Threads": f"{values('threads')} for each solver, with {values('jobs')} running at a time",
        "Warm-up": "Each solver first takes a few untimed steps, to import and compile, within "
        f"{run['suite']['warmup_timeout']:g} s. Whatever it derives from the data is timed "
        "in every repeat.",
        "Observed noise": _noise(analysis),
    }
    hosts = run["hosts"]
    hardware = [
        words("host", hosts),
        *(words(key, [_written(host[key]) for host in hosts.values()]) for key in ("cpu", "cores")),
        numbers(
            "memory", [host["memory"] for host in hosts.values()], lambda size: f"{size / 2**30:.1f} GiB"
        ),
        *(words(key, [_written(host[key]) for host in hosts.values()]) for key in ("platform", "blas")),
    ]
    problems = runs[runs["task"] == "fit"].drop_duplicates("problem")
    optima: list[Column] = [
        words("problem", problems["problem"]),
        numbers("optimum", problems["optimum"], lambda value: "" if value != value else f"{value:.12f}"),
        numbers("certified error", problems["optimum_error"], text.power),
        words("certified", ["yes" if certified else "no" for certified in problems["certified"]]),
        words("separation", problems["separation"]),
    ]
    datasets = run["datasets"]
    data = [
        words("data set", datasets),
        words("fingerprint", [about["fingerprint"][:16] for about in datasets.values()]),
        words("how it was read", [" ".join(about["notes"]) for about in datasets.values()]),
    ]
    return [
        _facts("Timing", timing),
        Table("Hardware", hardware),
        Table(
            "Optima",
            optima,
            "The true optimum lies at most the certified error below the one given, up to rounding.",
        ),
        Table("Data", data),
        _solvers(runs),
        _facts("Versions", run["packages"], ("package", "version")),
        *(
            _facts(f"Versions in the environment {name}", packages, ("package", "version"))
            for name, packages in run.get("environments", {}).items()
        ),
    ]
