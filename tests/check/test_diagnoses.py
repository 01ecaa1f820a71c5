"""Each diagnosis, shown by a solver that has that fault and no other."""

import itertools
import re

import numpy as np
import pytest

import logitbench as lb
from logitbench.check import check, observation

PLAIN = {"penalties": ("l2",), "sparse": False, "multinomial": False, "weights": False}


def descend(objective, w=None, extra_gradient=lambda w: 0.0, step=1.0):
    w = objective.zeros() if w is None else w
    while True:
        w = objective.prox(w - step * (objective.gradient(w) + extra_gradient(w)), step)
        yield w


def rebuilt(o, **changes):
    same = {"X": o.X, "y": o.y, "alpha": o.alpha, "l1_ratio": o.l1_ratio, "fit_intercept": o.fit_intercept}
    return lb.Objective(**same | changes)


def sgd(o, rng, rate=lambda epoch: 1 / (1 + epoch / 4)):
    X, w = np.column_stack([o.X, np.ones((o.n_samples, int(o.fit_intercept)))]), o.zeros()
    l2 = o.l2 * (np.arange(o.size) < o.n_features)
    for epoch in itertools.count():
        for rows in rng.permutation(o.n_samples).reshape(5, -1):
            residuals = 1 / (1 + np.exp(-X[rows] @ w)) - o.y[rows]
            w = w - rate(epoch) * (residuals @ X[rows] / len(rows) + l2 * w)
        yield w


def faults_of(function, make=lb.solver, **abilities):
    return list(check(make("suspect", **PLAIN | abilities)(function), {}).faults)


def on_intercept(o, w):
    return w * (np.arange(o.size) >= o.n_features * o.n_outputs)


def one_vs_rest(o):
    parts = o.one_vs_rest()
    for ws in zip(*map(descend, parts), strict=True):
        coef, intercept = zip(*map(parts[0].unpack, ws), strict=True)
        yield o.pack(np.array(coef), np.array(intercept))


def without_intercept(o):
    for w in descend(o.fresh(fit_intercept=False)):
        yield o.pack(w, 0.0)


EVERY_STRENGTH = {"penalties": ("l2", "l1", "elasticnet"), "multinomial": True}
WRONG_PROBLEMS = {
    "solves alpha/2": (lambda o: descend(o.fresh(alpha=o.alpha / 2)), EVERY_STRENGTH),
    "solves 2*alpha": (lambda o: descend(o.fresh(alpha=o.alpha * 2)), EVERY_STRENGTH),
    "solves 1.1*alpha": (lambda o: descend(o.fresh(alpha=o.alpha * 1.1)), EVERY_STRENGTH),
    "ignores the penalty": (lambda o: descend(o.fresh(alpha=0.0)), EVERY_STRENGTH),
    "sums the loss instead of averaging": (
        lambda o: descend(o.fresh(alpha=o.alpha / o.n_samples)),
        EVERY_STRENGTH,
    ),
    "penalises the intercept": (
        lambda o: descend(o, extra_gradient=lambda w: o.alpha * on_intercept(o, w)),
        EVERY_STRENGTH,
    ),
    "leaves the intercept at zero": (without_intercept, EVERY_STRENGTH),
    "ignores the weights": (lambda o: descend(rebuilt(o)), {**EVERY_STRENGTH, "weights": True}),
    "divides the loss by the number of rows instead of the sum of the weights": (
        lambda o: descend(o.fresh(alpha=o.alpha * o.n_samples / o.total_weight)),
        {"weights": True},
    ),
    "swaps the two classes": (lambda o: descend(rebuilt(o, y=1 - o.y)), {}),
    "fits one-vs-rest instead of the multinomial model": (
        lambda o: one_vs_rest(o) if o.n_classes > 2 else descend(o),
        {"multinomial": True},
    ),
    "ignores the l1 term": (
        lambda o: descend(o.fresh(alpha=o.l2, l1_ratio=0)),
        {"penalties": ("elasticnet",)},
    ),
    "swaps l1_ratio and 1 - l1_ratio": (
        lambda o: descend(o.fresh(l1_ratio=1 - o.l1_ratio)),
        {"penalties": ("elasticnet",)},
    ),
    "solves alpha=0.03, l1_ratio=0 when given alpha=0.03, l1_ratio=1": (
        lambda o: descend(o.fresh(l1_ratio=0.0)),
        {"penalties": ("l1",)},
    ),
    "never leaves w = 0": (lambda o: itertools.repeat(o.zeros()), {}),
}


@pytest.mark.parametrize("diagnosis", WRONG_PROBLEMS)
def test_it_names_the_problem_that_was_solved(diagnosis):
    function, abilities = WRONG_PROBLEMS[diagnosis]
    assert faults_of(function, **abilities) == [diagnosis]


def test_it_names_two_faults_at_once():
    def doubly_wrong(o):
        return descend(o.fresh(alpha=o.alpha / 2), extra_gradient=lambda w: o.alpha * on_intercept(o, w))

    assert faults_of(doubly_wrong) == ["solves alpha/2", "penalises the intercept"]


def test_it_sees_through_the_noise_of_sgd():
    assert faults_of(lambda o: sgd(o.fresh(alpha=o.alpha / 2), o.rng)) == ["solves alpha/2"]


def test_it_waits_for_a_slow_solver_of_the_wrong_problem():
    assert faults_of(lambda o: descend(o.fresh(alpha=o.alpha / 2), step=0.02)) == ["solves alpha/2"]


def test_it_diagnoses_black_boxes_and_callbacks():
    def black_box(o):
        iterates = descend(o.fresh(alpha=o.alpha / 2))
        return lambda steps: lb.Fit(next(itertools.islice(iterates, int(steps), None)))

    def calling_back(o, callback):
        for w in descend(o.fresh(alpha=o.alpha / 2)):
            callback(w)

    ladder = lb.Ladder("iterations", 1, 10**9)
    assert faults_of(black_box, lb.refit_solver, ladder=ladder) == ["solves alpha/2"]
    assert faults_of(calling_back, lb.callback_solver) == ["solves alpha/2"]


def doubles_x(o):
    X = o.X
    X *= 2
    yield from descend(o)


def centres_x_by_force(o):
    X = o.X.base if o.X.base is not None else o.X
    X.flags.writeable = True
    X -= X.mean(axis=0)
    yield from descend(o)


def dense_only(o):
    np.linalg.norm(o.X, axis=0)
    yield from descend(o)


def numpy_global(o):
    return sgd(o, np.random)


def talks(o):
    print("starting")
    yield from descend(o)


BROKEN_CONTRACTS = [
    (doubles_x, "changes X", {"sparse": True}),
    (centres_x_by_force, "changes X", {}),
    (dense_only, r"fails on sparse data: \w+Error.*test_diagnoses.py:\d+", {"sparse": True}),
    (lambda o: sgd(o, np.random.default_rng()), "ignores the seed: two runs", {}),
    (numpy_global, "ignores the seed: two runs", {}),
    (lambda o: sgd(o, np.random.default_rng(7)), "ignores the seed: it samples the same rows", {}),
    (talks, "prints.*starting", {}),
    (lambda o: iter(()), "gives no iterate", {}),
    (lambda o: iter(o.zeros()), "does not yield w as one flat vector", {}),
    (lambda o: o.zeros(), "fails: TypeError: a solver must yield each iterate", {}),
    (lambda o: iter([o.zeros() + np.nan]), "diverges", {}),
    (lambda o: descend(o, step=1e3), "diverges", {}),
    (lambda o: itertools.islice(descend(o), 2), "stops short of the optimum", {}),
    (lambda o: 1 / 0, "fails: ZeroDivisionError", {}),
]


@pytest.mark.parametrize(("function", "pattern", "abilities"), BROKEN_CONTRACTS)
def test_it_names_the_broken_promise(function, pattern, abilities):
    faults = faults_of(function, **abilities)
    assert faults and all(re.match(pattern, fault) for fault in faults), faults


def test_it_finds_a_warm_start():
    last = {}

    def remembering(o):
        for w in descend(o, last.get(o.size)):
            last[o.size] = w
            yield w

    assert faults_of(remembering) == ["keeps state between runs: a second run has a head start"]


def test_it_finds_a_counter_that_is_never_reset():
    runs = itertools.count(1)
    faults = faults_of(lambda o: descend(o, step=1 / next(runs)))
    assert faults == ["keeps state between runs: two runs of one problem differ"]


def test_it_finds_work_cached_off_the_clock():
    steps = {}

    def caching(o):
        if not steps:
            steps[0] = 1 / o.lipschitz
        return descend(o, step=steps[0])

    assert faults_of(caching) == ["keeps state between runs: a second run counts different work"]


def in_place(o):
    w = o.zeros()
    for w[:] in descend(o):
        yield w


def creeping_intercept(o):
    w = o.zeros()
    for step in itertools.count(1):
        w = w - np.where(on_intercept(o, 1), 0.5 / step, 1.0) * o.gradient(w)
        yield w


def seeded_start(o):
    return descend(o, np.random.default_rng(0).normal(size=o.size))


RIGHT = {
    "sgd": lambda o: sgd(o, o.rng),
    "sgd with a constant step": lambda o: sgd(o, o.rng, lambda epoch: 0.5),
    "sgd with a generator made from the seed": lambda o: sgd(o, np.random.default_rng(o.seed)),
    "short steps": lambda o: descend(o, step=1e-2),
    "tiny steps": lambda o: descend(o, step=1e-5),
    "an intercept that creeps": creeping_intercept,
    "flat at first": lambda o: itertools.chain([o.zeros()] * 50, descend(o)),
    "one array changed in place": in_place,
    "a fixed start": seeded_start,
}


@pytest.mark.parametrize("name", RIGHT)
def test_slow_or_odd_but_right_passes(name):
    assert faults_of(RIGHT[name]) == []


def test_a_solver_that_runs_out_of_time_on_its_way_passes(monkeypatch):
    steps = []

    def laborious(o):
        for w in descend(o, step=0.1):
            steps.append(w)
            yield w

    monkeypatch.setattr(observation, "thread_time", lambda: 0.005 * len(steps))
    assert faults_of(laborious) == []


def test_the_pytest_form_raises_with_the_fault_and_where_it_shows():
    @lb.solver("scaled", **PLAIN)
    def scaled(objective, *, solver: float = 1.0):
        return descend(objective.fresh(alpha=objective.alpha * solver))

    lb.check_solver(scaled)
    with pytest.raises(AssertionError, match=r"^scaled solves alpha/2 \[penalty l2; and 1 more\]$"):
        lb.check_solver(scaled, solver=0.5)


def test_a_solver_that_runs_on_nothing_does_not_pass():
    with pytest.raises(lb.InputError, match="pip install absent-lib"):
        lb.check_solver(lb.solver("needy", requires={"absent": "absent-lib"})(descend))
