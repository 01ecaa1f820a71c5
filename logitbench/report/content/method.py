"""How the results were measured, as tables for the page."""

from typing import Any

from logitbench.report import text
from logitbench.report.content.tables import Column, Table, numbers, words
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


def method_tables(analysis: Analysis) -> list[Table]:
    run, runs = analysis.run, analysis.runs

    def values(column: str) -> str:
        return ", ".join(f"{value:g}" for value in sorted(runs[column].dropna().unique()))

    timing = {
        "Started": run["started"],
        "Target": f"A gap of {values('target_gap')}: the cost above a proven lower bound, as a share of "
        "the cost of the best model with no coefficients. The harness checks it, never the solver.",
        "Time limit": f"{values('timeout')} s for one run",
        "Repeats": f"Up to {runs['repeats'].max():g}, interleaved across solvers. Times are their median.",
        "Threads": f"{values('threads')} for each solver, with {values('jobs')} running at a time",
        "Warm-up": "Each solver first takes a few steps off the clock, to import and compile, within "
        f"{run['suite']['warmup_timeout']:g} s. Whatever it derives from the data is on the clock "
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
    problems = runs.drop_duplicates("problem")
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
        _facts("Versions", run["packages"], ("package", "version")),
    ]
