"""What is charged to a solver. Time here is made up: it passes only when a test says so."""

import itertools
import sys

import numba
import pytest
from numba.core import event

import logitbench as lb
from logitbench.optimum import certify_optimum
from logitbench.trial import Contestant, Limits, Monitor, clock, iterates
from logitbench.trial.fit import FitTrial
from logitbench.trial.imports import watching_imports
from logitbench.trial.judge import Judge
from problems import small_problem


class Time:
    now = 0.0

    def spend(self, seconds):
        self.now += seconds


class SlowJudge(Judge):
    def cost(self, w):
        self.time.spend(1000)
        return super().cost(w)


class Allowances(Monitor):
    def __init__(self):
        self.heard = []

    def allow(self, seconds, activity):
        self.heard.append((seconds, activity))


@pytest.fixture
def time(monkeypatch):
    time = Time()
    for module in (clock, iterates):
        monkeypatch.setattr(module, "perf_counter", lambda: time.now)
    return time


@pytest.fixture
def trial_of(time):
    def make(solver, timeout=500):
        objective = small_problem()
        judge = SlowJudge(objective.fresh(), certify_optimum(objective.fresh()))
        judge.time = time
        return FitTrial(
            Contestant(solver, {}, objective),
            judge,
            Limits(timeout=timeout, warmup_timeout=1e6),
            Allowances(),
        )

    return make


def stepper(time, at_step_ten=lambda: None, set_up=0):
    """Gradient descent at a second a step."""

    @lb.solver("stepper")
    def solver(objective):
        time.spend(set_up)
        w = objective.zeros()
        for step in itertools.count(1):
            time.spend(1)
            if step == 10:
                at_step_ten()
            w -= 2 * objective.gradient(w)
            yield w

    return solver


def assert_charged_its_steps(measured, extra=0):
    found = measured.search()
    assert found.converged and found.final.iteration > 10
    assert found.time == found.final.iteration + extra
    assert measured.repeat(found.work).times[-1] == found.time


def test_scoring_is_off_the_clock_and_a_solvers_own_set_up_is_on_it(time, trial_of):
    assert_charged_its_steps(trial_of(stepper(time, set_up=7)), extra=7)


def test_a_kernel_that_the_warm_up_missed_is_neither_charged_nor_timed_out(time, trial_of):
    class SlowCompiler(event.Listener):
        def on_start(self, _):
            time.spend(10_000)

        def on_end(self, _):
            pass

    # A new kernel in every run, so that the repeat compiles too.
    measured = trial_of(stepper(time, lambda: numba.njit(lambda x: x + 1)(1)))
    with event.install_listener("numba:compile", SlowCompiler()):
        assert_charged_its_steps(measured)
    assert (1e6, clock.COMPILING) in measured.monitor.heard


def test_a_late_import_is_free_but_one_that_fails_every_time_is_not(time, trial_of, tmp_path, monkeypatch):
    (tmp_path / "slow_library.py").write_text("import made_up; made_up.spend(10_000)", encoding="utf-8")
    (tmp_path / "broken_library.py").write_text(
        "import made_up; made_up.spend(3); import _nothing_", encoding="utf-8"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "made_up", time)

    def imports():
        import slow_library  # noqa: F401

        del sys.modules["slow_library"]
        with pytest.raises(ImportError):
            import broken_library  # noqa: F401

    with watching_imports():
        assert_charged_its_steps(trial_of(stepper(time, imports)), extra=3)


def test_a_run_ends_at_the_first_step_past_its_limit(time, trial_of):
    found = trial_of(stepper(time), timeout=12.5).search()
    assert (found.status, found.final.iteration, found.time) == ("timeout", 13, 13)


def test_a_black_box_is_charged_one_fit_without_its_preparation(time, trial_of):
    @lb.refit_solver("box", lb.Ladder("iterations", 1, 1024))
    def box(objective):
        time.spend(10_000)
        return lambda steps: lb.Fit(next(itertools.islice(stepper(time)(objective), steps - 1, None)), steps)

    steps = trial_of(stepper(time)).search().final.iteration
    measured = trial_of(box, timeout=steps + 1)  # too short for the rung above
    found = measured.search()
    assert (found.status, found.time) == ("converged", steps)
    assert measured.repeat(found.work).times == [steps]
