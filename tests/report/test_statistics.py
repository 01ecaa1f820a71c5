"""Seeds, tuning, entrants and rows at their defaults: what a reviewer would check."""

import numpy as np
import pytest

from fabricated_results import at_defaults, made_up, row
from logitbench.report.content.race import races
from logitbench.report.statistics.analysis import Analysis

INTERVAL = ["ratio", "ratio_low", "ratio_high"]


def summary(rows, by="time"):
    return made_up(rows).summary(by=by).set_index("solver")


def seeded(problem, seed):
    return f"{problem}, seed={seed}" if seed else problem


def test_more_seeds_of_the_same_problems_do_not_narrow_the_interval():
    def rows(seeds):
        pairs = [
            (seeded(f"p{n}", seed), ratio)
            for n, ratio in enumerate((0.8, 1.2, 2, 3))
            for seed in range(seeds)
        ]
        return [run for problem, ratio in pairs for run in (row(problem, "a", 1), row(problem, "b", ratio))]

    once, thrice = summary(rows(1)).loc["b"], summary(rows(3)).loc["b"]
    assert thrice[INTERVAL].tolist() == pytest.approx(once[INTERVAL].tolist())
    assert (thrice["shared"], thrice["clusters"]) == (12, 4)
    assert "these 12 count as 4" in made_up(rows(3)).to_markdown()


def test_one_repeat_on_one_problem_gives_no_interval():
    rows = [row("p", name, time, spread=0, repeats=1) for name, time in (("a", 1), ("b", 1.15))]
    assert summary(rows).loc["b", INTERVAL].tolist() == pytest.approx([1.15, np.nan, np.nan], nan_ok=True)
    assert "interval" not in made_up(rows).answer()


def grid_over_seeds():
    """Rate 1 is the quickest on one seed, rate 2 over both, and rate 3 makes the fewest passes."""
    runs = {1: [(1, 50), (9, 50)], 2: [(2, 40), (2, 40)], 3: [(5, 10), (5, 10)]}
    return [
        row(seeded("p", seed), "gd", time, params=f"rate={rate}", passes=passes)
        for rate, seeds in runs.items()
        for seed, (time, passes) in enumerate(seeds)
    ]


@pytest.mark.parametrize(("by", "setting", "ratio"), [("time", "rate=2", 2), ("passes", "rate=3", 0.25)])
def test_a_setting_is_tuned_once_across_seeds_by_the_measure_shown(by, setting, ratio):
    rows = [*grid_over_seeds(), *(row(seeded("p", seed), "other", 1) for seed in range(2))]
    tuned = summary(rows, by).loc["gd (tuned)"]
    assert (tuned["setting"], tuned["ratio"], tuned["tuning_time"]) == (setting, pytest.approx(ratio), 24)


def test_a_grid_alone_names_its_best_setting_and_the_cost_of_the_search():
    report = made_up(grid_over_seeds())
    assert "use gd with rate=2." in report.answer()
    assert "solver_options={'rate': 2}" in report.code()
    assert "Trying them all took 24.0 s" in report.to_markdown()


def test_a_solver_neither_ties_with_nor_loses_to_its_tuned_self():
    times = {("p", 1): 1, ("p", 2): 2, ("q", 1): 2, ("q", 2): 1}
    rows = [row(problem, "gd", time, params=f"rate={rate}") for (problem, rate), time in times.items()]
    answer = made_up(rows, defaults={"rate": 1}).answer()
    assert "tied" not in answer and "loses" not in answer
    assert "With rate=1; rate=2 it takes 0.707" in answer


def test_a_loss_to_any_rival_is_counted_even_if_a_noisier_one_has_the_best_median():
    rows = [row("p", "a", 1), row("p", "noisy", 0.7, spread=0.6), row("p", "steady", 0.8)]
    rows += [row("q", "a", 1), row("q", "noisy", 9), row("q", "steady", 9)]
    answer = made_up(rows).answer()
    assert "a loses to steady on 'p' (by 1.25" in answer
    assert "loses to noisy" not in answer and "None of the others" not in answer


def test_a_solver_that_solved_nothing_is_never_the_next_best():
    rows = [row("p", "a", 1), row("p", "b", 2), row("q", "a", 1), row("q", "b", status="skipped")]
    assert "saga" not in made_up([*rows, *(row(p, "saga", 10, "timeout") for p in "pq")]).answer()


def test_a_run_that_was_stopped_early_is_charged_only_what_is_known():
    stopped = row("p", "b", 0.5, "timeout", timeout=0.5, stopped_early=True)
    assert summary([row("p", "a", 0.01), stopped]).loc["b", ["ratio", "at_least"]].tolist() == [
        pytest.approx(50),
        True,
    ]


def test_thread_counts_environments_and_labels_are_entrants_and_not_a_grid():
    rows = [
        row("p", "glum", n, params=params, options="")
        for n, params in enumerate(["threads=2", "", "env=old"], 1)
    ]
    rows += [row("p", "gd", n, params=f"rate={n}", label=label) for n, label in ((4, "Fast"), (5, "Slow"))]
    assert list(summary(rows).index) == ["glum(threads=2)", "glum", "glum(env=old)", "Fast", "Slow"]


DEFAULTS = [
    *(row("p", "estimator", 1), row("p", "sklearn-lbfgs", 4, setup="float32, dense"), row("p", "glum", 3)),
    at_defaults("p", "estimator", 2),
    at_defaults("p", "sklearn-lbfgs", 0.5, gap=0.03, changed_predictions=0.021),
]


def test_a_library_at_its_defaults_is_beside_the_ranking_and_never_in_it():
    report = made_up(DEFAULTS)
    for target in (None, 0.1):
        assert list(report.ranking(target=target)["name"]) == ["estimator", "glum", "sklearn-lbfgs"]
        assert len(report.summary(target)) == 3
    assert list(report.defaults()["name"]) == ["estimator (defaults)", "sklearn-lbfgs (defaults)"]
    assert report.failures().empty
    assert (report.race_ratio(), report.race_ratio(defaults=True)) == pytest.approx((3, 0.25))
    assert "float32, dense" in report.to_markdown(0)


def test_the_answer_times_its_own_code_and_says_what_the_defaults_cost():
    answer = made_up(DEFAULTS).answer()
    assert "The fit in the code below takes 2.00 s." in answer
    assert (
        "sklearn-lbfgs takes 500 ms (0.250\N{MULTIPLICATION SIGN} as long), and stops 3% short of the best "
        "possible fit, which changes 2.1% of the predictions."
    ) in answer
    assert "compiles" in answer
    assert "compiles" not in made_up([*DEFAULTS[:-1], at_defaults("p", "glum", 100)]).answer()


def test_the_race_goes_by_declared_roles_and_names_its_field():
    rows = [row("p", "mine", 1, role="ours", timing="fit"), row("p", "theirs", 2, role="peer")]
    rows += [
        row("p", "glum", 0.1, role="other"),
        row("p", "celer", status="skipped", role="peer", reason="Not installed: x"),
    ]
    (race,) = races(Analysis(made_up(rows, not_installed={"skglm": "pip install skglm"})))
    assert "takes 2.00\N{MULTIPLICATION SIGN} as long as mine" in race.outcome()
    assert race.outcome().endswith("The peers in the field: theirs. Not installed: celer and skglm.")


def test_a_folder_of_format_1_has_the_same_race():
    rows = [row("p", "estimator", 1, role=""), row("p", "glum", 2, role=""), row("p", "lbfgs", 0.1, role="")]
    assert made_up(rows).race_ratio() == pytest.approx(2)


def test_each_task_has_its_own_race():
    rows = [row("p", "estimator", 1), row("p", "glum", 2)]
    report = made_up([*rows, row("q", "estimator", 1, task="cv"), row("q", "glum", 0.5, task="cv")])
    assert [report.race_ratio(task=task) for task in ("fit", "cv")] == pytest.approx([2, 0.5])
    fits, cv = races(Analysis(report))
    assert "It lost on 'q'." in cv.outcome() and "It lost" not in fits.outcome()
