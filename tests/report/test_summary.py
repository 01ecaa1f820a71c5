"""The statistics across problems, against values worked out by hand."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fabricated_results import made_up, row
from logitbench.report.content.race import races
from logitbench.report.statistics.analysis import Analysis


def summary(rows, **about):
    return made_up(rows, **about).summary().set_index("solver")


def test_the_ratio_is_a_geometric_mean():
    rows = [row("p", "a", 1), row("p", "b", 2), row("q", "a", 0.1), row("q", "b", 0.8)]
    b = summary(rows).loc["b"]
    assert (b["against"], b["ratio"], b["shared"], b["tied"]) == ("a", pytest.approx(4), 2, False)
    assert (b["ratio_low"], b["ratio_high"]) == pytest.approx((2, 8), rel=0.05)
    assert "use a" in made_up(rows).answer()
    assert "b, which takes 4.00\N{MULTIPLICATION SIGN} as long" in made_up(rows).answer()


@pytest.mark.parametrize("status", ["stalled", "max_iter", "timeout", "diverged", "error", "crashed"])
def test_a_quick_failure_is_charged_the_time_limit(status):
    table = summary([row("p", "quitter", 1e-6, status), row("p", "b", 2)])
    assert list(table.index) == ["b", "quitter"]
    assert table.loc["quitter", ["ratio", "share_solved", "at_least"]].tolist() == [pytest.approx(5), 0, True]


def test_a_failure_costs_no_less_than_a_success_that_took_longer_than_the_limit():
    table = summary([row("p", "summed", 30), row("p", "failed", 10, "timeout")])
    assert table.at["failed", "ratio"] == pytest.approx(1)
    assert not table.at["failed", "tied"]
    assert list(table.index) == ["summed", "failed"]


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.lists(st.none() | st.floats(1e-3, 9) | st.sampled_from(["timeout"]), min_size=8, max_size=8))
def test_a_failure_never_helps_a_solver(outcomes):
    def run(position, outcome):
        problem, solver = "pqr"[position // 3], "abc"[position % 3]
        if isinstance(outcome, float):
            return row(problem, solver, outcome)
        return row(problem, solver, 1e-5, outcome or "skipped")

    others = [run(position, outcome) for position, outcome in enumerate(outcomes, start=1)]
    before, after = (made_up([run(0, own), *others]) for own in (1.0, "stalled"))
    ratios = before.head_to_head().loc["a"].dropna()
    assert (after.head_to_head().loc["a", ratios.index] >= ratios * (1 - 1e-12)).all()
    assert list(after.summary()["solver"]).index("a") >= list(before.summary()["solver"]).index("a")


def test_solvers_are_compared_only_on_problems_that_both_accept():
    rows = [row("easy", "all", 0.002), row("easy", "picky", 0.004), row("hard", "all", 5)]
    table = summary([*rows, row("hard", "picky", status="skipped")])
    assert list(table.index) == ["all", "picky"]
    assert table.loc["picky", ["ratio", "shared", "share_solved"]].tolist() == pytest.approx([2, 1, 1])


def test_the_runner_up_is_named_even_if_its_interval_is_wide():
    rows = [row("p", "a", 1), row("p", "erratic", 0.1), row("p", "slow", 9)]
    rows += [row("q", "a", 0.1), row("q", "erratic", 1, "stalled"), row("q", "slow", 1, "stalled")]
    answer = made_up(rows).answer()
    assert "Next comes erratic, which takes at least 3.16" in answer  # the root of 0.1 * 100
    assert "and failed 1." in answer


def specialists(cg_time):
    """cg accepts one problem of two, and beats newton there. newton's ratio over both is 2."""
    rows = [row("l2", "auto", 1), row("l2", "newton", 3.2), row("l2", "cg", cg_time)]
    return [*rows, row("l1", "auto", 1), row("l1", "newton", 1.25), row("l1", "cg", status="skipped")]


def test_the_table_and_the_answer_follow_the_ratio():
    report = made_up(specialists(3))
    assert list(report.summary()["solver"]) == ["auto", "newton", "cg"]
    assert "Next comes newton, which takes 2.00" in report.answer()
    assert "cg" not in report.answer()


def test_a_runner_up_on_few_problems_is_followed_by_the_best_on_all():
    rows = [*specialists(1.5), row("l2", "gd", 9), row("l1", "gd", 9)]
    rows += [row("en", "auto", 1), row("en", "newton", 2), row("en", "gd", 9)]
    answer = made_up(rows).answer()
    assert "Next comes cg, which takes 1.50" in answer
    assert "Of the slower solvers compared on 3 problems, the best is newton, which takes 2.00" in answer


def test_a_solver_that_failed_comes_after_a_slower_one_that_did_not():
    rows = [row("p", "a", 1), row("p", "steady", 9), row("p", "erratic", 0.01)]
    rows += [row("q", "a", 1), row("q", "steady", 9), row("q", "erratic", 1, "stalled")]
    assert list(summary(rows).index) == ["a", "steady", "erratic"]


def test_a_faster_specialist_is_named_but_not_recommended():
    rows = [row("l2", "all", 3), row("l2", "smooth", 1), row("l1", "all", 1)]
    answer = made_up([*rows, row("l1", "smooth", status="skipped")]).answer()
    assert "use all" in answer
    assert "On the 1 problem that both accept, smooth is 3.00" in answer
    assert "all loses to smooth on 'l2'" in answer


@pytest.mark.parametrize("doubt", [{"certified": False}, {"separation": "complete"}])
def test_doubtful_problems_stay_out(doubt):
    doubtful = [row("bad", "a", 9, **doubt), row("bad", "b", 0.001, **doubt)]
    rows = [row("good", "a", 1), row("good", "b", 2), *doubtful]
    assert summary(rows).loc["b", ["ratio", "accepted"]].tolist() == pytest.approx([2, 1])
    assert made_up(rows).profile().loc[1].to_dict() == {"a": 1, "b": 0}
    assert made_up(doubtful).answer().startswith("No solver can be recommended")


def test_a_quasi_separable_problem_counts():
    assert summary([row("p", "a", 1, separation="quasi")]).at["a", "solved"] == 1


@pytest.mark.parametrize(("time", "tied"), [(1.22, True), (1.23, False)])
def test_overlapping_ranges_are_a_tie(time, tied):
    report = made_up([row("p", "a", 1, spread=0.1), row("p", "b", time, spread=0.1)])  # 1.1 / 0.9 = 1.222
    assert report.summary()["tied"].tolist() == [False, tied]
    assert report.ranking()["place"].tolist() == [1, 1 if tied else 2]
    assert ("tied with b" in report.answer()) == tied


def test_a_whole_fit_is_never_measured_against_iterates():
    rows = [row("p", "lbfgs", 0.001), row("p", "estimator", 0.004), row("p", "glum", 0.002)]
    table = summary(rows)
    assert table["against"].to_dict() == {"lbfgs": "lbfgs", "glum": "glum", "estimator": "glum"}
    advice, methods = made_up(rows).answer().split("\n\n")
    assert advice.startswith(
        "For this problem, use glum.\nIt comes within 0.0001% of the best possible fit in 2.00 ms."
    )
    assert "lbfgs leads" in methods and "use " not in methods


def test_a_grid_enters_at_its_default_and_at_its_best():
    times = {("p", 8): 1, ("p", 32): 8, ("q", 8): 9, ("q", 32): 4}
    rows = [row(problem, "mb", time, params=f"size={size}") for (problem, size), time in times.items()]
    rows += [row("p", "other", 4), row("q", "other", 4)]
    table = summary(rows, defaults={"size": 32})
    assert table["ratio"].to_dict() == pytest.approx({"mb (tuned)": 0.5, "other": 1, "mb": 2**0.5})
    assert set(table["against"]) == {"other"}
    assert list(summary(rows, defaults={"size": 64}).index) == ["other", "mb (tuned)"]


def test_performance_profiles():
    rows = [row("p", "a", 1, passes=30), row("p", "b", 2, passes=10), row("p", "glum", 4, passes=np.nan)]
    rows += [row("q", "a", 0.1, "stalled", passes=1), row("q", "b", 3), row("q", "glum", status="skipped")]
    by_time, by_passes = made_up(rows).profile(), made_up(rows).profile("passes")
    assert list(by_time.index) == [1, 2, 4]
    assert by_time.to_dict("list") == {"b": [0.5, 1, 1], "a": [0.5, 0.5, 0.5], "glum": [0, 0, 1]}
    assert list(by_passes.index) == [1, 3]
    assert by_passes.to_dict("list") == {"b": [1, 1], "a": [0, 0.5]}


def test_the_race_takes_the_fastest_peer_that_converged():
    rows = [row("p", "estimator", 1), row("p", "glum", 8), row("p", "sklearn-lbfgs", 0.1, "stalled")]
    rows += [row("q", "estimator", 2), row("q", "glum", 5), row("q", "sklearn-lbfgs", 1)]
    rows += [row("r", "estimator", 1), row("r", "glum", 1), row("r", "lbfgs", 0.01)]
    rows += [row("s", "estimator", 1, certified=False), row("s", "glum", 9, certified=False)]
    race = made_up(rows).race()
    assert race[["problem", "peer", "ratio", "outcome"]].to_numpy().tolist() == [
        ["p", "glum", 8, "win"],
        ["q", "sklearn-lbfgs", 0.5, "loss"],
        ["r", "glum", 1, "tie"],
    ]
    assert made_up(rows).race_ratio() == pytest.approx(4 ** (1 / 3))


@pytest.mark.parametrize("status", ["stalled", "error", "skipped"])
def test_the_race_counts_our_failure_as_a_loss(status):
    rows = [row("p", "estimator", 0.001, status), row("p", "glum", 2)]
    rows += [row("q", "estimator", 0.001, status), row("q", "glum", 0.5, "stalled")]
    race = made_up(rows).race()
    assert race[["ratio", "outcome"]].to_numpy().tolist() == [[0.2, "loss"], [1, "loss"]]


def test_there_is_no_race_without_both_sides():
    assert made_up([row("p", "estimator", 1), row("p", "lbfgs", 1)]).race().empty
    assert made_up([row("p", "glum", 1), row("p", "lbfgs", 1)]).race().empty
    race = made_up([row("p", "estimator", 1), row("p", "glum", status="skipped")]).race()
    assert race["outcome"].tolist() == ["unopposed"]
    assert race["ratio"].isna().all()


@pytest.mark.parametrize(("spread", "is_noisy"), [(0.1, False), (0.4, True)])
def test_noisy_times_are_called_noisy(spread, is_noisy):
    notes = made_up([row("p", "a", 1, spread=spread)]).to_markdown()
    assert ("Noisy: the median run's repeats vary by ±40%" in notes) == is_noisy


def test_a_peer_that_was_stopped_early_is_never_said_to_have_failed():
    stopped = row("p", "glum", 3, "timeout", timeout=3, stopped_early=True)
    results = made_up([row("p", "estimator", 1), stopped, row("q", "estimator", 1), row("q", "glum", 12)])
    (race,) = races(Analysis(results))
    assert race.table().rows()[0][3:6] == ("stopped", "≥3.00\N{MULTIPLICATION SIGN}", "unmeasured")
    assert results.race_ratio() == pytest.approx(12)
    assert "at least 6.00" in results.answer() and "was stopped early on 1" in results.answer()
    for shown in (results.to_markdown(), results.to_markdown("p"), results.to_latex()):
        assert "stopped" in shown and "failed" not in shown and "timeout" not in shown


def test_a_peers_time_out_is_no_win_and_our_own_is_a_bound():
    rows = [row("p", "estimator", 1), row("p", "glum", 10, "timeout")]
    rows += [row("q", "estimator", 10, "timeout"), row("q", "glum", 1)]
    rows += [row("r", "estimator", 1), row("r", "glum", 2)]
    rows += [row("s", "estimator", 1), row("s", "glum", status="skipped")]
    (race,) = races(Analysis(made_up(rows)))
    assert [(cells[4][:1], cells[5]) for cells in race.table().rows()] == [
        ("≥", "unmeasured"),
        ("≤", "loss"),
        ("2", "win"),
        ("", "unopposed"),
    ]
    assert made_up(rows).race_ratio() == pytest.approx((0.1 * 2) ** 0.5)
    assert "won 1, tied 0, lost 1). Not counted, since only estimator finished: 2 problems." in race.outcome()
