"""The search for the least work that reaches the target."""

import dataclasses
import itertools
import math
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression

import logitbench as lb
from logitbench.optimum import certify_optimum
from logitbench.registry import Registry
from logitbench.trial import Checkpoint, Limits, replay, search
from logitbench.trial.iterates import Stall
from logitbench.trial.ladder import LadderSearch
from problems import small_problem, standardised

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=200)


@pytest.fixture(scope="module")
def problem():
    objective = small_problem()
    return objective, certify_optimum(objective.fresh())


def searched(function, problem, decorator=lb.solver, **limits):
    return search(decorator("test")(function), {}, *problem, Limits(**limits))


@pytest.mark.parametrize("first", [1, 2, 49, 101, 333, 480])
def test_the_first_iterate_at_the_target_is_found_within_two_percent(problem, first):
    def jumps(objective):
        yield from itertools.repeat(objective.zeros(), first - 1)
        yield from itertools.repeat(problem[1].w)

    assert first <= searched(jumps, problem).final.iteration <= 1.02 * first


def test_a_last_iterate_between_checkpoints_is_scored(problem):
    def ends(objective):
        yield from itertools.repeat(objective.zeros(), 402)
        yield problem[1].w

    found = searched(ends, problem)
    assert (found.status, found.final.iteration) == ("converged", 403)


def test_a_solver_that_ends_early_has_stalled(problem):
    assert searched(lambda objective: iter([objective.zeros()]), problem).status == "stalled"
    assert "without giving an iterate" in searched(lambda objective: iter([]), problem).reason


def test_a_callback_solver_is_stopped_and_replayed(problem):
    def endless(objective, callback):
        w = objective.zeros()
        while True:
            w -= objective.rng.random() * objective.gradient(w)
            callback(w)

    found = searched(endless, problem, lb.callback_solver)
    assert found.converged
    np.testing.assert_array_equal(
        replay(lb.callback_solver("test")(endless), {}, problem[0], found)(), found.w
    )


def test_a_solver_that_remembers_its_answer_does_not_win(problem):
    w = problem[0].zeros()

    def remembers(objective):
        while True:
            w[:] -= objective.gradient(w)
            yield w

    found = searched(remembers, problem)
    assert found.status == "error" and "keeps state" in found.reason


@pytest.mark.parametrize(
    ("cost", "stalls"),
    [
        (lambda step: 1.0, True),
        (lambda step: 1.0 + step % 2, True),
        (lambda step: 1.0 + 1e-6 / step, False),
        (lambda step: 1.0 if step == 1 else 2 + 1 / step, False),
    ],
    ids=["flat", "cycling", "slow", "recovering"],
)
def test_only_a_run_that_gains_nothing_has_stalled(cost, stalls):
    stall = Stall()
    assert any(stall.since(step, cost(step)) for step in range(1, 3000, 7)) == stalls


def climbed(ladder, fit_at, twin=None, **limits):
    climb = LadderSearch(ladder, Limits(**limits), twin=twin)
    while (level := climb.next_level()) is not None:
        iterations, gap = fit_at(level)
        climb.fits.append(Checkpoint(iterations * 1e-6, iterations, None, 1 + gap, gap, None, level))
        assert len(climb.fits) < 40
    return climb.outcome()


@SEEDED
@given(needed=st.integers(1, 100_000))
def test_a_ladder_of_counts_finds_the_least_within_two_percent(needed):
    found = climbed(lb.Ladder("iterations", 1, 2**20), lambda steps: (steps, 1e-6 * needed / steps))
    assert needed <= found.final.iteration <= 1.02 * needed


@SEEDED
@given(rate=st.floats(0.01, 3), power=st.floats(0.7, 2), scale=st.floats(-2, 2))
def test_a_ladder_of_tolerances_finds_the_loosest(rate, power, scale):
    def fit_at(tolerance):
        """The gap falls by a factor each step, and the stopping test sees some power of it."""
        steps = max(1, math.ceil(power * math.log(10**scale / tolerance) / rate))
        return steps, math.exp(-rate * steps)

    needed = math.ceil(math.log(1e6) / rate)
    found = climbed(lb.Ladder("tolerance", 1.0, 1e-14), fit_at)
    assert found.converged and found.final.iteration <= 1.03 * needed


@pytest.mark.parametrize(
    ("fit_at", "limits", "status"),
    [
        (lambda level: (5, 0.1), {}, "stalled"),
        (lambda level: (5, math.inf), {}, "diverged"),
        (lambda level: (int(1 / level), level), {"timeout": 0.001}, "timeout"),
        (lambda level: (int(1 / level), level), {"max_iter": 500}, "max_iter"),
        (lambda level: (int(1 / level), level), {"give_up": 0.0005}, "timeout"),
        (lambda level: (int(1 / level), level), {"give_up": 0.05}, "converged"),
    ],
)
def test_a_black_box_that_falls_short_says_how(fit_at, limits, status):
    assert climbed(lb.Ladder(), fit_at, **limits).status == status


@pytest.mark.parametrize(
    ("ladder", "fit_at", "needed"),
    [
        (lb.Ladder("tolerance", 1.0, 1e-9), lambda level: (int(1000 / level), 1e-6 * level / 50), 20),
        (lb.Ladder("iterations", 100, 1000), lambda steps: (steps, 1e-6 * 7 / steps), 7),
    ],
)
def test_a_ladder_looks_looser_than_its_first_rung(ladder, fit_at, needed):
    assert needed <= climbed(ladder, fit_at).final.iteration <= 1.3 * needed


@pytest.mark.parametrize("needed", [3, 30, 100, 101, 3000])
def test_a_twin_saves_fits_and_costs_no_work(needed):
    twin = Checkpoint(1.0, 100, gap=1e-6, level=100)
    found = climbed(lb.Ladder("iterations", 1, 2**20), lambda steps: (steps, 1e-6 * needed / steps), twin)
    assert needed <= found.final.iteration <= 1.02 * needed
    assert (len(found.curve) == 1) == (needed == 100)


def test_a_library_may_refuse_a_level_before_its_first(problem):
    def strict(objective):
        def fit(tolerance):
            if tolerance > 0.1:
                raise ValueError("tol is at most 0.1")
            return lb.Fit(problem[1].w)

        return fit

    found = searched(strict, problem, lb.refit_solver)
    assert (found.status, found.final.level, len(found.curve)) == ("converged", 0.1, 1)


def test_the_figures_of_a_black_box_that_times_out_are_of_one_fit():
    climb = LadderSearch(lb.Ladder(), Limits(timeout=1))
    climb.fits += [Checkpoint(0.5, 7, None, 1.1, 0.1, level=0.1), Checkpoint(1.9, level=0.01)]
    found = climb.outcome()
    assert (found.status, found.time, found.final.iteration, found.final.gap) == ("timeout", 0.5, 7, 0.1)


def test_a_cost_below_the_lower_bound_disproves_it(problem):
    objective, optimum = problem
    solver = lb.solver("test")(lambda objective: iter([optimum.w]))
    false = dataclasses.replace(optimum, cost=optimum.cost + 1e-9, lower_bound=optimum.cost + 1e-9)
    assert search(solver, {}, objective, false, Limits()).disproves
    assert not search(solver, {}, objective, optimum, Limits()).disproves


@pytest.mark.parametrize("method", ["lbfgs", "newton-cg", "newton-cholesky"])
def test_scikit_learn_is_charged_what_a_fine_sweep_finds(method):
    X, y = standardised(load_breast_cancer)
    objective = lb.Objective(X, y, alpha=1 / len(y))
    optimum = certify_optimum(objective.fresh())
    for tolerance in np.logspace(-2, -7, 61):
        with warnings.catch_warnings(action="ignore"):
            model = LogisticRegression(solver=method, tol=tolerance).fit(X, y)
        if optimum.gap(objective.value(objective.pack(model.coef_, model.intercept_))) <= 1e-6:
            break
    found = search(Registry().solver(f"sklearn-{method}"), {}, objective, optimum, Limits())
    assert found.converged and found.final.iteration <= model.n_iter_[0]
