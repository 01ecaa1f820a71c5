"""Several folders in one report, and the command that makes it."""

import pytest
from click.testing import CliRunner

from fabricated_results import made_up, row, saved
from logitbench.cli import main
from logitbench.report import merge_results


def test_runs_measured_alike_are_ranked_together():
    merged = merge_results([made_up([row("p", "a", 2)]), made_up([row("p", "b", 1), row("q", "b", 1)])])
    assert merged.ranking("p")["solver"].tolist() == ["b", "a"]
    assert set(merged.table["problem"]) == {"p", "q"}


@pytest.mark.parametrize(
    ("changes", "about", "cause"),
    [
        ({"hardware": "two"}, {}, "hardware"),
        ({"target_gap": 1e-3}, {}, "target"),
        ({"timeout": 1.0}, {}, "time limit"),
        ({}, {"fingerprint": "edited"}, "data"),
    ],
)
def test_runs_measured_differently_are_kept_apart_and_it_is_said(changes, about, cause):
    merged = merge_results([made_up([row("p", "a", 2)]), made_up([row("p", "b", 1, **changes)], **about)])
    assert merged.table[["problem", "solver"]].to_numpy().tolist() == [["p", "a"], ["p [2]", "b"]]
    assert set(merged.curves["problem"]) == {"p", "p [2]"}
    assert merged.head_to_head().isna().loc["a", "b"]
    assert f"differ in {cause}: 'p'" in merged.run["merge_notes"][-1]


def test_the_later_of_two_equal_runs_stands_even_if_slower():
    merged = merge_results([made_up([row("p", "a", 1)]), made_up([row("p", "a", 3)], points=2)])
    assert merged.table["time"].tolist() == [3]
    assert merged.curves["time"].tolist() == [1.5, 3]
    assert "a later folder has the same run: 1 run" in merged.run["merge_notes"][-1]


@pytest.mark.parametrize(
    ("old", "new", "names"),
    [
        (
            {"version": "glum 3.1"},
            {"version": "glum 3.4"},
            ["glum(version=glum 3.4)", "glum(version=glum 3.1)"],
        ),
        ({"threads": 1}, {"threads": 4}, ["glum(threads=4)", "glum(threads=1)"]),
    ],
)
def test_two_versions_or_thread_counts_are_two_entrants(old, new, names):
    merged = merge_results([made_up([row("p", "glum", 3, **old)]), made_up([row("p", "glum", 1, **new)])])
    assert merged.summary()[["solver", "ratio"]].to_numpy().tolist() == [
        [names[0], 1],
        [names[1], pytest.approx(3)],
    ]
    assert merged.curves.groupby("params")["time"].max().sort_values().tolist() == [1, 3]


def test_folders_that_recorded_no_solver_versions_are_told_apart_by_their_packages():
    parts = [
        made_up([row("p", "glum", time)], packages={"glum": v, "numpy": "2"})
        for v, time in (("3.1", 3), ("3.4", 1))
    ]
    assert "use glum(version=glum 3.4)" in merge_results(parts).answer()


def test_a_problem_that_a_solver_was_never_given_is_neither_a_skip_nor_a_loss():
    first = made_up([row("p", "a", 1), row("q", "a", 1)])
    merged = merge_results([first, made_up([row("q", "b", 2), row("r", "b", 1)])])
    assert "It solved 2 of 2 problems and was not run on 1 more." in merged.answer()
    assert "skipped" not in merged.answer() and "loses" not in merged.answer()


def report(*arguments):
    return CliRunner().invoke(main, ["report", *map(str, arguments)])


def test_the_command_writes_every_format_and_leaves_the_results_alone(tmp_path):
    folder = saved([row("p", "a", 1), row("p", "b", 2, "error")], tmp_path / "run")
    before = (folder / "results.csv").read_bytes()
    done = report(folder, *(f"--format={ending}" for ending in ("svg", "pdf", "md", "tex")))
    assert done.exit_code == 0, done.output
    for ending, start in (("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")):
        assert (folder / "plots" / f"convergence-01-p.{ending}").read_bytes().startswith(start)
    assert "| 1 | a | converged | 1.00 s |" in (folder / "tables/01-p.md").read_text(encoding="utf-8")
    assert r"1 & a & converged & 1.00 s" in (folder / "tables/01-p.tex").read_text(encoding="utf-8")
    assert (folder / "results.csv").read_bytes() == before


def test_a_looser_target_reaches_the_exports_and_replaces_none_of_the_suites_own(tmp_path):
    early = {"time": [0.1, 10], "gap": [9e-4, 5e-4], "cost": [0.2, 0.1]}
    folder = saved([row("p", "a", 1), row("p", "sgd", 10, "timeout", curve=early)], tmp_path / "run")
    assert "use a" in report(folder, "--format=md").output
    assert "use sgd" in report(folder, "--format=md", "--target-gap=1e-3").output
    own, looser = (
        (folder / to / "tables/summary.md").read_text(encoding="utf-8") for to in ("", "gap-0.001")
    )
    assert "to a gap of 1e-06" in own and "| sgd | 0/1 |" in own
    assert "to a gap of 0.001" in looser and "| sgd | 1/1 |" in looser


def test_a_merged_report_gets_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = saved([row("p", "a", 1)], tmp_path / "1"), saved([row("p", "b", 2)], tmp_path / "2")
    assert "use a" in report(first, second).output
    assert [page.parts[-4:-2] for page in tmp_path.rglob("report.html")] == [("results", "merged")]
    refused = report(first, second, "--out", first)
    assert (refused.exit_code, "already holds results" in refused.output) == (2, True)


def test_solvers_can_be_chosen_or_left_out(tmp_path):
    rows = [row("p", "a", 1), row("p", "b", 2, label="Bee"), row("p", "c", 6)]
    folder = saved(rows, tmp_path / "run")
    for options in (["--without", "a"], ["--solver", "Bee", "--solver", "c"]):
        output = " ".join(report(folder, *options).output.split())
        assert "use Bee" in output and "c, which takes 3.00" in output
        assert "left out of this report on request: a." in output
        assert "use a." not in (folder / "report.html").read_text(encoding="utf-8")
    for options, message in (
        (["--without", "bee"], "did you mean 'Bee'"),
        (["--solver=a", "--without=a"], "no solver"),
    ):
        refused = report(folder, *options)
        assert refused.exit_code == 2 and message in refused.output


def test_a_folder_without_results_is_refused(tmp_path):
    done = report(tmp_path)
    assert (done.exit_code, "not a results folder" in done.output) == (2, True)
    (tmp_path / "suite").mkdir()
    for day in ("2027-01-01", "2027-01-02"):
        saved([], tmp_path / "suite" / day)
    assert report(tmp_path / "suite").output.strip().endswith("2027-01-02?")


@pytest.mark.parametrize(
    "rows",
    [
        [],
        [row("p", "a", status="skipped"), row("q", "a", status="skipped")],
        [row("p", "a", status="error", n_samples=None, n_features=None, n_classes=None, certified=False)],
        [row("p", "a", 0.0, passes=0, iterations=0), row("q", "a", 1, "diverged", gap=float("inf"))],
    ],
    ids=["interrupted at once", "all skipped", "no data", "extremes"],
)
def test_results_with_little_in_them_still_make_a_report(rows, tmp_path):
    done = report(saved(rows, tmp_path / "run"))
    assert done.exit_code == 0, done.exception
    assert (tmp_path / "run" / "report.html").exists()
