"""Names the fastest whole fit on a user's file, and writes the Python that makes it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from logitbench.datasets import python_lines
from logitbench.report.text import seconds
from logitbench.results import ranked

if TYPE_CHECKING:
    import pandas as pd

    from logitbench.suite import Suite

_SKLEARN_METHODS = ("lbfgs", "newton-cg", "newton-cholesky", "sag", "saga", "liblinear")
_HOW_TO_USE = """\
Each `tol` below is the loosest that reached the target on these rows; use a
tighter one on other data. To fit on every row, read with test_size=0. For new
rows, model.predict(data.encode(rows)) gives positions in data.classes."""


def fastest_fit(table: pd.DataFrame, suite: Suite) -> str:
    """A paragraph for each of the suite's problems."""
    fits = ranked(table[(table["timing"] == "fit") & (table["status"] == "converged")])
    paragraphs = []
    for problem in suite.problems():
        rows = fits[fits["problem"] == problem.label]
        if rows.empty:
            paragraphs.append(f"No whole fit reached the target on {problem.label}.")
            continue
        best = rows.iloc[0]
        lines = ["import logitbench as lb", *python_lines(problem.dataset, problem.seed), *_model_lines(best)]
        lines.append("model.fit(data.X, data.y, sample_weight=data.sample_weight)")
        heading = f"The fastest whole fit on {problem.label} is {best['solver']}, in {seconds(best['time'])}:"
        paragraphs.append("\n".join([heading, "", *(f"    {line}" for line in lines)]))
    return "\n\n".join(paragraphs if fits.empty else [_HOW_TO_USE, *paragraphs])


def _model_lines(row: Any) -> list[str]:
    alpha, tolerance = float(row["alpha"]), float(row["level"])
    method = row["solver"].removeprefix("sklearn-")
    if row["solver"] != method and method in _SKLEARN_METHODS:
        # A data file's suite has no weights, so they sum to the number of rows.
        strength = f"C={1 / (alpha * int(row['n_samples'])):.12g}, l1_ratio={row['l1_ratio']:g}"
        stopping = f"tol={tolerance:g}, max_iter=10**9, random_state={row['seed']}"
        return [
            "from sklearn.linear_model import LogisticRegression",
            f"model = LogisticRegression({strength}, solver={method!r}, {stopping})",
        ]
    how = (
        f"tol={tolerance:g}"
        if row["solver"] == "estimator"
        else f"solver={row['solver']!r}, tol={row['target_gap']:g}"
    )
    return [f"model = lb.LogitClassifier(penalty={row['penalty']!r}, alpha={alpha!r}, {how})"]
