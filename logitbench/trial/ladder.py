"""Which fit of a black box to try next, and which one to charge it.

The choice rests on gaps and iteration counts, not on times, so every machine makes the same one
unless a fit runs out of time.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf, log
from typing import TYPE_CHECKING

from logitbench.trial.outcome import Checkpoint, Limits, Outcome

if TYPE_CHECKING:
    from logitbench.contract import Ladder

MAX_REFINEMENTS = 6
LOOSER_RUNGS = 3  # that may be tried before a ladder's first, if that one already reaches the target
MAX_KILLS = 2  # each costs a whole time limit and a new process
NEAR_TARGET = 0.7  # a fit with a gap above this share of the target has wasted next to nothing
WITHIN_REACH = 1e3  # in targets; from further off, no level short of an overrun is worth trying
ALIKE = 0.5  # a fit with this share of its twin's gap, or more, has done no more work than the twin
FAR = 1e2  # in targets
SAME_WORK = 1.02
STUCK_FITS = 3  # with one result, from a level at which its twin reached the target
SAME_TOLERANCE = 1.1


@dataclass
class LadderSearch:
    ladder: Ladder
    limits: Limits
    fits: list[Checkpoint] = field(default_factory=list)  # in the order that they were tried
    after: float | None = None  # a level that has proved unreliable: try only tighter rungs
    twin: Checkpoint | None = None  # the best fit of a set-up that does the same arithmetic: start there

    def next_level(self) -> float | None:
        """The next rung until one reaches the target or overruns; then levels short of that one."""
        fits = self._cheapest_first()
        if not fits:
            return self.twin.level if self.twin else self._rungs()[0]
        stop = next((i for i, fit in enumerate(fits) if self._reaches(fit) or self._overran(fit)), None)
        if stop is None:
            if any(fit.cost == inf for fit in fits) or self._is_hopeless(fits[-1]) or self._is_stuck(fits):
                return None
            tightest = self._effort(fits[-1].level)
            return next((rung for rung in self._rungs() if self._effort(rung) > tightest), None)
        if self.after is not None or self._refinements() >= MAX_REFINEMENTS:
            return None
        if stop == 0:
            return self._looser_than(fits[0])
        short, enough = fits[stop - 1], fits[stop]
        return self._between(short, enough) if self._worth_refining(short, enough) else None

    def outcome(self) -> Outcome:
        fits = self._cheapest_first()
        curve = [fit for fit in fits if fit.cost is not None and not self._was_refused(fit)]
        if reaching := [fit for fit in fits if self._reaches(fit)]:
            return Outcome("converged", "", reaching[0], None, curve, reaching[0].time)
        in_time = [fit for fit in curve if not self._overran(fit)]
        best = min(in_time or curve, key=lambda fit: fit.cost or 0.0, default=None)
        last = next((fit for fit in fits if self._overran(fit)), fits[-1])
        setting = f"{'tolerance' if self.ladder.kind == 'tolerance' else 'iteration count'} {last.level:.3g}"
        if last.cost == inf:
            status, reason, best = "diverged", f"Its fit at {setting} is not finite.", last
        elif last.cost is None or last.time > self.limits.timeout:
            status, reason = "timeout", f"Its fit at {setting} took over {self.limits.timeout:.3g} s."
        elif self._is_hopeless(last):
            status, reason = (
                "timeout",
                f"Its fit at {setting} took {last.time:.3g} s and was far from the target.",
            )
        elif self._overran(last) or (self.ladder.kind == "iterations" and last.level == self.limits.max_iter):
            status, reason = (
                "max_iter",
                f"No fit of up to {self.limits.max_iter:,} iterations reached the target.",
            )
        else:
            status, reason = "stalled", f"No fit reached the target, even at {setting}."
        return Outcome(status, reason, best, None, curve, (best or last).time)

    def is_before_first(self, level: float | None) -> bool:
        """Whether the level is looser than any that the solver's author has vouched for."""
        return self._effort(level) < self._effort(self._rungs()[0])

    def _looser_than(self, fit: Checkpoint) -> float | None:
        if not fit.reaches(self.limits.target_gap):
            return None
        twin = self._successful_twin()
        if twin and fit.level == twin.level and (fit.gap or 0) >= ALIKE * (twin.gap or 0):
            return None  # the twin's search has shown that no looser level will do
        rungs = (*self._rungs(), *self._looser_rungs())
        looser = [rung for rung in rungs if self._effort(rung) < self._effort(fit.level)]
        return max(looser, key=self._effort, default=None)

    def _is_hopeless(self, fit: Checkpoint) -> bool:
        """A tighter fit would take longer still, and might have to be killed."""
        return fit.time > self.limits.give_up and not fit.reaches(FAR * self.limits.target_gap)

    def _is_stuck(self, fits: Sequence[Checkpoint]) -> bool:
        """Whether rounding, as in float32, holds it short of a target that its twin has reached."""
        costs = [fit.cost for fit in fits[-STUCK_FITS:]]
        return self._successful_twin() is not None and len(costs) == STUCK_FITS and len(set(costs)) == 1

    def _successful_twin(self) -> Checkpoint | None:
        return self.twin if self.twin and self.twin.reaches(self.limits.target_gap) else None

    def _was_refused(self, fit: Checkpoint) -> bool:
        return fit.cost == inf and self.is_before_first(fit.level)

    def _looser_rungs(self) -> list[float]:
        first, powers = self._rungs()[0], range(1, LOOSER_RUNGS + 1)
        if self.ladder.kind == "tolerance":
            return [float(f"{first * 10**power:.6g}") for power in powers]
        return [*(max(first // 2**power, 1) for power in powers), 1]

    def _refinements(self) -> int:
        rungs = {*self._rungs(), *self._looser_rungs()}
        return sum(fit.level not in rungs for fit in self.fits)

    def _rungs(self) -> Sequence[float]:
        rungs = list(self.ladder.rungs())
        if self.ladder.kind == "iterations" and self.limits.max_iter:
            rungs = sorted({min(rung, self.limits.max_iter) for rung in rungs})
        if self.after is None:
            return rungs
        return [rung for rung in rungs if self._effort(rung) > self._effort(self.after)] or rungs[-1:]

    def _effort(self, level: float | None) -> float:
        assert level is not None
        return level if self.ladder.kind == "iterations" else -level

    def _cheapest_first(self) -> list[Checkpoint]:
        return sorted(self.fits, key=lambda fit: self._effort(fit.level))

    def _overran(self, fit: Checkpoint) -> bool:
        too_many = (fit.iteration or 0) > (self.limits.max_iter or inf)
        return fit.cost is None or fit.time > self.limits.timeout or too_many

    def _reaches(self, fit: Checkpoint) -> bool:
        return fit.reaches(self.limits.target_gap) and not self._overran(fit)

    def _worth_refining(self, short: Checkpoint, enough: Checkpoint) -> bool:
        assert short.level is not None and enough.level is not None and short.gap is not None
        target = self.limits.target_gap
        if self._overran(enough):
            hopeful = enough.reaches(target) or (enough.gap is None and short.gap < WITHIN_REACH * target)
            if not hopeful or sum(fit.cost is None for fit in self.fits) >= MAX_KILLS:
                return False
        if self.ladder.kind == "iterations":
            return enough.level > max(short.level + 1, short.level * SAME_WORK)
        if short.level < enough.level * SAME_TOLERANCE:
            return False
        if short.iteration is not None and enough.iteration is not None:
            # Two levels with one result show that the tolerance only picks the iteration to stop at. If it
            # also steers an inner solver, then equal counts of iterations need not be equal work.
            only_stops = sum(fit.cost in (short.cost, enough.cost) for fit in self.fits) > 2
            if only_stops and enough.iteration <= max(short.iteration + 1, short.iteration * SAME_WORK):
                return False
        # On a flat stretch of the curve, a gap close to the target says nothing about the work wasted.
        is_steep = enough.gap is not None and short.gap > 2 * target
        is_close = self._reaches(enough) and (enough.gap or 0.0) > NEAR_TARGET * target
        return not (is_close and (is_steep or self._close_in_work(short, enough)))

    @staticmethod
    def _close_in_work(short: Checkpoint, enough: Checkpoint) -> bool:
        return (enough.iteration or inf) <= (short.iteration or 0) * SAME_WORK**3

    def _between(self, short: Checkpoint, enough: Checkpoint) -> float:
        assert short.level is not None and enough.level is not None
        if self.ladder.kind == "iterations":
            return int(short.level + enough.level) // 2
        # The gap tends to be a power of the tolerance. Where it is not, every other probe halves the bracket.
        share = 0.5
        is_odd_probe = self._refinements() % 2 == 0
        if is_odd_probe and short.gap and enough.gap and inf > short.gap > enough.gap > 0:
            aim = (1 + NEAR_TARGET) / 2 * self.limits.target_gap
            share = min(max(log(short.gap / aim) / log(short.gap / enough.gap), 0.1), 0.9)
        return float(f"{short.level * (enough.level / short.level) ** share:.3g}")
