"""The terminal, Markdown, LaTeX and a notebook."""

import io
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from fabricated_results import made_up, row
from logitbench.report import print_results, text

AWKWARD = r"[red]<b>x</b> | $a_b^c$ & 5% #{~} \input *y*"


def printed(rows, **settings):
    console = Console(file=io.StringIO(), width=80, **settings)
    print_results(made_up(rows), console)
    return console.file.getvalue()


def test_a_table_is_fastest_first_with_failures_last_and_every_timing_named():
    rows = [row("p", "zeros", 1e-6, "stalled"), row("p", "glum", 0.25), row("p", "cd", 0.00123)]
    lines = [line.split() for line in printed([row("p", "no", status="skipped"), *rows]).splitlines()]
    assert lines[3:7] == [
        ["solver", "status", "time", "±", "timing", "iters", "passes", "cost", "gap", "acc"],
        ["cd", "converged", "1.23", "ms", "2%", "iterates", "20", "40", "0.100001", "5.0e-7", "0.960"],
        ["glum", "converged", "250", "ms", "2%", "fit", "20", "40", "0.100001", "5.0e-7", "0.960"],
        ["zeros", "stalled", "1.00", "µs", "2%", "iterates", "20", "40", "0.100500", "5.0e-4", "0.960"],
    ]
    assert " ".join(lines[7]) == "zeros (stalled): The reason for stalled."
    assert " ".join(lines[8]) == "no (skipped): The reason for skipped."


def test_long_names_and_large_numbers_fit_80_columns_uncut():
    big = {"iterations": 12_345_678, "passes": 3e9, "spread": 1.5}
    problem = "synthetic(n_samples=100000, n_features=500, correlation=0.9), elasticnet C=1 l1_ratio=0.5"
    rows = [row(problem, "minibatch-sgd", 9.99, params="averaging=true, batch_size=128", **big)]
    rows += [row(problem, name, 0.5) for name in ("estimator", "sklearn-lbfgs", "scipy-bfgs")]
    output = printed(rows)
    assert max(map(len, output.splitlines())) <= 80
    for whole in (
        "minibatch-sgd(averaging=true, batch_size=128)",
        "12.3M",
        "3.00G",
        "The fastest peer takes",
    ):
        assert whole in output


@pytest.mark.parametrize(
    ("doubt", "said"),
    [
        ({"separation": "complete"}, "The data are separable"),
        ({"separation": "quasi"}, "The data are quasi-separable"),
        ({"certified": False}, "Uncertified"),
        ({"hardware": "two"}, "different hardware"),
    ],
)
def test_a_doubt_about_a_problem_is_said_wherever_its_table_goes(doubt, said):
    rows = [row("p", "a", 1, **doubt), row("p", "b", 2)]
    report = made_up(rows)
    assert all(said in output for output in (printed(rows), report.to_latex(0), report._repr_html_()))
    assert said not in printed(rows[1:])


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_any_encoding_can_print_the_results(encoding):
    file = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    rows = [row("данные", "a", 1e-5), row("данные", "b", 10, "timeout"), row("данные", "c", 1)]
    print_results(made_up(rows), Console(file=file, width=80))
    output = file.detach().getvalue().decode(encoding)
    assert all(part in output for part in ("10.0 us", ">=1000000x", r"\u0434", "use a"))


def test_names_stay_text_in_a_terminal():
    output = printed([row("[/bold]\x1b[2J", ":smile:\x9b", 1, "error", reason="[link=x]a\rb\x07")])
    assert all(line.isprintable() for line in output.splitlines())
    assert all(kept in output for kept in (r"[/bold]\x1b[2J", r":smile:\x9b", r"[link=x]a b\x07"))


def test_names_stay_text_in_markdown_latex_and_a_notebook():
    report = made_up([row(AWKWARD, AWKWARD, 1)])
    escaped = r"[red]&lt;b&gt;x&lt;/b&gt; | $a_b^c$ &amp; 5% #{~} \input *y*"
    assert f"<td>{escaped}</td>" in MarkdownIt("js-default", {"html": True}).render(report.to_markdown(0))
    assert f">{escaped}</td>" in report._repr_html_()
    assert "<b>" not in report._repr_html_()
    assert (
        r"{[}red{]}\textless{}b\textgreater{}x\textless{}/b\textgreater{} \textbar{} "
        r"\$a\_b\textasciicircum{}c\$ \& 5\% \#\{\textasciitilde{}\} \textbackslash{}input {*}y{*} & 1/1"
    ) in report.to_latex()
    assert report.to_latex().isascii()


@pytest.mark.parametrize(
    ("seconds", "written"),
    [(0.00099996, "1.00 ms"), (0.09996, "100 ms"), (2.5e-5, "25.0 µs"), (1234, "1230 s")],
)
def test_times_have_three_digits(seconds, written):
    assert text.seconds(seconds) == written


@pytest.mark.parametrize(
    ("imported", "heavy"),
    [
        ("from logitbench.report.text import plain", "pandas"),
        ("from logitbench.report import Report", "matplotlib"),
    ],
)
def test_heavy_libraries_load_only_when_needed(imported, heavy):
    subprocess.run(
        [sys.executable, "-c", f"import sys; {imported}; assert '{heavy}' not in sys.modules"], check=True
    )
