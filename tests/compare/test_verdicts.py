import numpy as np
import pytest

from logitbench.compare import Case, Times, compare_cases


def timed(*seconds, machine=("one",), yardstick=None, **fields):
    times = Times(
        fastest=min(seconds),
        median=np.median(seconds),
        slow=max(seconds),
        repeats=len(seconds),
        machine=machine,
        yardstick=yardstick,
    )
    return Case(**{"passes": 100} | fields, times=times)


def judged(old, new):
    (change,) = compare_cases({"case": old} if old else {}, {"case": new} if new else {})
    return change.verdict, change.fails


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (Case(passes=100), Case(passes=110), ("same", False)),
        (Case(passes=0.7), Case(passes=0.77), ("same", False)),
        (Case(passes=100), Case(passes=110.1), ("more work", True)),
        (Case(passes=100), Case(passes=80), ("less work", False)),
        (Case(passes=100, iterations=5), Case(passes=100, iterations=50), ("same", False)),
        (Case(passes=100, iterations=20), Case(iterations=25), ("more work", True)),
        (Case(passes=0, iterations=20), Case(passes=0, iterations=25), ("more work", True)),
        (Case(iterations=0), Case(iterations=1), ("more work", True)),
        (Case(), Case(), ("same", False)),
        (Case(), None, ("vanished", True)),
        (Case(status="timeout"), None, ("vanished", True)),
        (Case(status="skipped"), None, ("same", False)),
        (None, Case(), ("new", False)),
        (Case(), Case(status="stalled"), ("lost convergence", True)),
        (Case(), Case(status="skipped"), ("lost convergence", True)),
        (Case(status="timeout"), Case(status="crashed"), ("broke", True)),
        (Case(status="timeout", passes=100), Case(status="timeout", passes=900), ("same", False)),
        (Case(status="timeout"), Case(), ("now converges", False)),
        (Case(optimum=0.5), Case(optimum=0.6), ("another task", False)),
        (Case(target_gap=1e-6), Case(target_gap=1e-3), ("another task", False)),
    ],
)
def test_work_and_status(old, new, expected):
    assert judged(old, new) == expected


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        (timed(1, 1.1, 1.2), timed(2, 2.2, 2.4), "slower"),
        (timed(2, 2.2, 2.4), timed(1, 1.1, 1.2), "faster"),
        (timed(1, 1.1, 9), timed(2, 2.2, 2.4), "slower"),  # one interrupted repeat hides nothing
        (timed(1, 1.01, 1.02), timed(1.3, 1.31, 1.32), "same"),  # clear, but small
        (timed(1, 1.1, 1.2), timed(1.1, 3, 4), "same"),  # large, but not clear
        (timed(1, 2, 3), timed(2, 4, 6), "same"),
        (timed(1, 1.1), timed(5, 5.5), "same"),
        (timed(1, 1.1, 1.2), timed(5, 5.5, 6, machine=("another",)), "same"),
        (timed(1, 1.1, 1.2, machine=None), timed(5, 5.5, 6, machine=None), "same"),
        (timed(1, 1.1, 1.2, yardstick=1), timed(2, 2.2, 2.4, yardstick=2), "same"),
        (timed(1, 1.1, 1.2, yardstick=1), timed(4, 4.4, 4.8, yardstick=2), "slower"),
        (timed(1, 1.1, 1.2, yardstick=2), timed(1, 1.1, 1.2, yardstick=1), "same"),
    ],
)
def test_times(old, new, verdict):
    assert judged(old, new) == (verdict, verdict == "slower")


def test_a_timeout_is_forgiven_only_where_noise_explains_it():
    cut = Case(status="timeout", passes=90, timeout=1)
    assert judged(timed(0.9, timeout=1), cut) == ("at the limit", False)
    assert judged(timed(0.3, timeout=1), cut) == ("lost convergence", True)
    assert judged(timed(0.9, timeout=1, passes=50), cut) == ("lost convergence", True)
    assert judged(timed(0.9, timeout=1, passes=500), cut) == ("lost convergence", True)


def test_noise_alone_raises_no_alarm_and_hardly_hides_a_doubling():
    rng = np.random.default_rng(0)

    def runs(factor):
        """Five repeats, each some 10% late, and one in ten interrupted for up to five times its length."""
        delays = rng.exponential(0.1, (500, 5)) + (rng.random((500, 5)) < 0.1) * rng.uniform(0, 5, (500, 5))
        return {str(n): timed(*factor * (1 + row)) for n, row in enumerate(delays)}

    assert not any(change.fails for change in compare_cases(runs(1), runs(1)))
    assert sum(change.fails for change in compare_cases(runs(1), runs(2))) > 0.95 * 500
