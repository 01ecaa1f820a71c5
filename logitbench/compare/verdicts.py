"""The rules of the gate. Work counts are exact, and held tightly; times are noisy, and held loosely."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf, isclose

from logitbench.compare.cases import Case, Times
from logitbench.results.format import FAULTS

MORE_WORK = 1.10
SLOWER = 1.5
FEWEST_REPEATS = 3  # with fewer, all of one side often beats all of the other by chance

SAME = "same"
_FAILURES = ("vanished", "lost convergence", "broke", "more work", "slower")


@dataclass(frozen=True)
class Change:
    name: str
    verdict: str
    detail: str = ""
    untimed: str = ""  # why the times of two converged runs were not judged

    @property
    def fails(self) -> bool:
        return self.verdict in _FAILURES


def compare_cases(old: Mapping[str, Case], new: Mapping[str, Case]) -> list[Change]:
    """A verdict on each case of either side, failures first."""
    changes = [_change(name, old.get(name), new.get(name)) for name in {**old, **new}]
    return sorted(changes, key=lambda change: not change.fails)


def _change(name: str, old: Case | None, new: Case | None) -> Change:
    if old is None or old.status == "skipped":
        return Change(name, "new", new.status) if new and new.status != "skipped" else Change(name, SAME)
    if new is None:
        return Change(name, "vanished", "it was not run, or its test failed")
    if old.status == new.status == "converged":
        return _between_converged(name, old, new)
    statuses = f"{old.status} -> {new.status}"
    if old.status == "converged":
        if _was_cut_short(old, new):
            return Change(name, "at the limit", f"{statuses}, and it was already close to its time limit")
        return Change(name, "lost convergence", statuses)
    if new.status in FAULTS and old.status not in FAULTS:
        return Change(name, "broke", statuses)
    return Change(name, "now converges", statuses) if new.status == "converged" else Change(name, SAME)


def _was_cut_short(old: Case, new: Case) -> bool:
    """Whether noise alone could have turned a run that was close to its time limit into a timeout."""
    if new.status != "timeout" or old.times is None or new.timeout is None:
        return False
    if new.stopped_early:
        return old.times.median * SLOWER > new.timeout
    if new.timeout != old.timeout:
        return False
    work, _ = _work(old, new)
    return old.times.median * SLOWER > new.timeout and work is not None and 1 / SLOWER < work <= MORE_WORK


def _between_converged(name: str, old: Case, new: Case) -> Change:
    work, detail = _work(old, new)
    untimed = _why_untimed(old.times, new.times)
    slower = faster = False
    if old.times and new.times and not untimed:
        slower, faster = _clearly_slower(new.times, old.times), _clearly_slower(old.times, new.times)
        times = f"{_duration(old.times.median)} -> {_duration(new.times.median)}"
        detail += f"{', ' if detail else ''}time {times} ({new.times.median / old.times.median:.2f}x)"
    if difference := _difference_in_task(old, new):
        detail += f"; {difference}"
    if choice := _difference_in_choice(old, new):
        detail += f"; {choice}"
    verdicts = {
        "more work": work is not None and work > MORE_WORK,
        "slower": slower,
        "another task": bool(difference),
        "another choice": bool(choice),
        "faster": faster,
        "less work": work is not None and work < 1 / MORE_WORK,
        SAME: True,
    }
    return Change(name, next(verdict for verdict, holds in verdicts.items() if holds), detail, untimed)


def _work(old: Case, new: Case) -> tuple[float | None, str]:
    """New work over old, in passes or else in iterations, and the same in words."""
    for unit in ("passes", "iterations"):
        before, after = getattr(old, unit), getattr(new, unit)
        if before is not None and after is not None and (before or after):
            ratio = round(after / before, 9) if before else inf
            return ratio, f"{unit} {before:,.7g} -> {after:,.7g} ({ratio - 1:+.0%})"
    return None, ""


def _why_untimed(old: Times | None, new: Times | None) -> str:
    if old is None or new is None:
        return "one side has work counts only"
    if old.machine is None or old.machine != new.machine:
        return "the hardware, threads, jobs or harness differ"
    if min(old.repeats, new.repeats) < FEWEST_REPEATS:
        return f"that takes at least {FEWEST_REPEATS} repeats"
    return ""


def _clearly_slower(these: Times, those: Times) -> bool:
    busier = max(1.0, these.yardstick / those.yardstick) if these.yardstick and those.yardstick else 1.0
    fastest, median = these.fastest / busier, these.median / busier
    is_large = fastest > SLOWER * those.fastest and median > SLOWER * those.median
    # Noise only adds time, so one interrupted repeat on the other side must not hide a slowdown.
    return is_large and fastest > min(those.slow, SLOWER * those.median)


def _difference_in_task(old: Case, new: Case) -> str:
    for key, slack in (("target_gap", 0.0), ("optimum", old.target_gap or 0.0)):
        before, after = getattr(old, key), getattr(new, key)
        if None not in (before, after) and not isclose(before, after, rel_tol=1e-5, abs_tol=slack):
            return f"{key} {before:.7g} -> {after:.7g}"
    return ""


def _difference_in_choice(old: Case, new: Case) -> str:
    if (
        not old.chosen_alpha
        or not new.chosen_alpha
        or isclose(old.chosen_alpha, new.chosen_alpha, rel_tol=1e-5)
    ):
        return ""
    return f"chosen alpha {old.chosen_alpha:.4g} -> {new.chosen_alpha:.4g}"


def _duration(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.4g} s"
