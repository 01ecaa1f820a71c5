"""Ranking again at a looser target."""

import numpy as np
import pytest

from fabricated_results import made_up, row
from logitbench import InputError

EARLY = {
    "time": [0.1, 0.2, 10],
    "gap": [0.1, 9e-4, 5e-4],
    "iteration": [1, 2, 99],
    "accuracy": [0.5, 0.8, 0.9],
}
LATE = {"time": [0.5, 0.9, 1], "gap": [0.1, 1e-4, 1e-7]}


def test_a_looser_target_can_have_another_winner():
    report = made_up([row("p", "newton", 1, curve=LATE), row("p", "sgd", 10, "timeout", curve=EARLY)])
    assert "use newton" in report.answer()
    assert "use sgd" in report.answer(target=1e-3)
    sgd, newton = report.ranking(target=1e-3).itertuples()
    assert (sgd.status, sgd.time, sgd.iterations, sgd.gap, sgd.test_accuracy) == (
        "converged",
        0.2,
        2,
        9e-4,
        0.8,
    )
    assert np.isnan(sgd.nonzeros)  # it was that of the last iterate
    assert (newton.time, newton.upper_bound) == (0.9, False)


def test_a_black_box_is_charged_its_cheapest_fit_as_an_upper_bound():
    fits = {"time": [0.1, 0.7, 2, 0.4], "gap": [0.1, 1e-4, 1e-8, 5e-4]}
    report = made_up([row("p", "glum", 2, curve=fits)])
    assert report.ranking(target=1e-3).loc[0, ["time", "upper_bound"]].tolist() == [0.4, True]
    assert "≤400 ms" in report.to_markdown(0, target=1e-3)
    assert "≤" not in report.to_markdown(0)


def test_loose_fits_that_were_timed_once_give_no_interval():
    rows = [
        row("p", name, 2, curve={"time": [time, 2], "gap": [1e-4, 1e-8]})
        for name, time in (("glum", 0.1), ("estimator", 0.3))
    ]
    assert made_up(rows).summary(target=1e-3).loc[1, ["ratio", "ratio_low"]].tolist() == pytest.approx(
        [3, np.nan], nan_ok=True
    )


def test_a_looser_target_never_takes_longer():
    assert made_up([row("p", "a", 0.6, curve=LATE)]).ranking(target=1e-3).at[0, "time"] == 0.6


@pytest.mark.parametrize("changes", [{"status": "error"}, {"status": "timeout", "timeout": 0.15}])
def test_a_fault_or_a_late_checkpoint_stays_a_failure(changes):
    report = made_up([row("p", "a", 10, curve=EARLY, **changes)])
    assert report.ranking(target=1e-3).at[0, "status"] == changes["status"]


def test_the_suites_own_target_changes_nothing():
    report = made_up([row("p", "glum", 2, curve={"time": [1], "gap": [1e-7]})])
    assert report.ranking(target=1e-6).loc[0, ["time", "upper_bound"]].tolist() == [2, False]


@pytest.mark.parametrize("target", [1e-9, -1, float("nan")])
def test_a_tighter_target_is_refused(target):
    with pytest.raises(InputError, match="at least the suite's, 1e-06"):
        made_up([row("p", "a", 1)]).summary(target=target)
