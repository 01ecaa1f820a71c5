"""Solves a batch of a path's strengths: some of them, the knots, by steps, and the others by interpolation.

How far a knot turns out to be from its prediction says how smooth the path is there. That sets the stride to
the next knot, and a large surprise has further knots put in between.
"""

from collections.abc import Generator, Iterator
from math import ceil, inf, log

from logitbench.auto.candidates import Candidates, Solution, find_costs
from logitbench.auto.method import Aim, Step
from logitbench.auto.solver import FIRST_AIM, Solver
from logitbench.auto.trail import Mark, Trail
from logitbench.problem import Array, Objective

ASTRAY = 1.02  # times the cost at the strength before
BATCH_FALL = 0.55  # of alpha over a batch: the working set cannot be foreseen much further
MOST_KNOTS = 16  # in a batch
BATCH_VALUES = 2_000_000  # in an array of a batch's residuals or correlations
# Predictions magnify the errors of the knots, so these are solved to a share of a loose tolerance, or to a
# share of the null cost that takes no further step. Only Newton's method goes by about the true gap.
KNOT_SHARE, ELASTIC_SHARE, EASY_GAP = 6e-4, 6e-3, 1e-7
KNOT_WIDTH = 100.0  # in aims: a wider proof shows that a column is missing
PREDICTED, BETWEEN = 1.0, 0.1  # in aims: the gain that a prediction and an interpolation may miss
SURPRISE = 0.025  # of the width: the gap of a prediction at the best stride
ORDER = 5  # that gap grows about as this power of the stride
TOLERATED, HALVED = 6.0, 0.5  # the surprises that ask for a further knot: of one ahead, and of one in between
FRESH = 4.0  # a method that has no Hessian yet predicts about so much worse
LONGEST_STRIDE, STRIDE_GROWTH = 1.5, 2.1  # in log alpha; and from one knot to the next
STRETCHED = 0.25  # of a stride, that the last few may share out

Pauses = Generator[list[Solution], None, list[Solution]]


def knot_aim(solver: Solver, width: float) -> Aim:
    """The other methods judge by a gap that is far above the true one, and pay for each further digit.

    Under an elastic net it is near the true one, and must match that of the knots that Newton has solved.
    """
    if not (solver.is_newton or solver.whole.penalty == "elasticnet"):
        return Aim(FIRST_AIM * width, FIRST_AIM * width)
    share = KNOT_SHARE if solver.is_newton else ELASTIC_SHARE
    gap = max(share * width, min(FIRST_AIM * width, EASY_GAP * solver.whole.null_cost))
    return Aim(gap, FIRST_AIM * min(width, KNOT_WIDTH * gap))


class Walk:
    """Its generators pause after each step, with an empty list."""

    def __init__(self, solver: Solver, width: float) -> None:
        self._solver, self._trail, self._stride, self.width = solver, Trail(solver), 0.0, width
        whole = solver.whole
        self._most = min(
            max(1, BATCH_VALUES // (whole.n_outputs * max(whole.n_samples, whole.n_features))), MOST_KNOTS
        )

    def batch(self, proven: list[Solution], alphas: list[float], widths: list[float]) -> Pauses:
        """Solutions at the first few of `alphas`, which follow `proven`. Its knots have a proof."""
        solver, trail, self.width = self._solver, self._trail, widths[0]
        part = solver.part
        if solver.working_set:
            alphas = self._foreseeable(alphas, proven[-1].alpha)
            solver.foresee(proven[0], proven[-1], alphas[-1])
        trail.rest_on(proven)
        allowance = 1.0 if part is solver.part else FRESH
        self._candidates, self._room = Candidates(solver.part, min(self._most, len(alphas))), self._most
        batch: list[Solution] = []
        while self._room and len(batch) < len(alphas):
            self.width, waiting = widths[len(batch)], alphas[len(batch) :]
            last = (batch or proven)[-1].alpha
            strides = max(ceil(len(waiting) / self._reach(waiting, last) - STRETCHED), 1)
            *skipped, alpha = waiting[: ceil(len(waiting) / strides)]
            knot, surprise = yield from self._solve(alpha)
            surprise, allowance = max(surprise / allowance, 1e-30), 1.0
            self._stride = log(last / alpha) * min(surprise ** (-1 / ORDER), STRIDE_GROWTH)
            batch += yield from self._fill(skipped, surprise / TOLERATED)
            batch.append(knot)
            trail.forget()
        self._candidates.prove(self.width)
        if between := [solution for solution in batch if not solution.steps]:
            find_costs(solver.part, between)
        return batch

    def interpolate_again(self, knots: list[Solution], intervals: list[list[Solution]]) -> None:
        """For solutions whose knots have moved. Each interval lies between two of `knots`."""
        self._trail.rest_on(knots)
        for solutions in intervals:
            for solution, new in zip(solutions, self._between([one.alpha for one in solutions]), strict=True):
                solution.part, solution.w = new.part, new.w
        find_costs(self._solver.part, [solution for solutions in intervals for solution in solutions])

    def _foreseeable(self, alphas: list[float], last: float) -> list[float]:
        """The first few, for which one working set can be chosen. They make whole strides."""
        count, stride = sum(1 for alpha in alphas if alpha >= BATCH_FALL * last), self._reach(alphas, last)
        return alphas[: max(round(count / stride), 1) * stride]

    def _solve(self, alpha: float) -> Generator[list[Solution], None, tuple[Solution, float]]:
        """A knot, and the gap of its prediction as a multiple of the one that was meant."""
        solver, trail, part = self._solver, self._trail, self._solver.part
        objective, aim = (
            part.objective.with_penalty(alpha, solver.whole.l1_ratio),
            knot_aim(solver, self.width),
        )
        knot = Solution(alpha, part, trail.start(objective, PREDICTED * aim.gap))
        for step in _steps(solver, objective, knot.w, trail.before(alpha), aim):
            knot.take(part, step)
            if not step.is_final:
                yield []
        self._candidates.add(knot, step)
        self._room -= 1
        trail.add(objective, step.w, step.loss_gradient, step.cost)
        return knot, step.gained / (SURPRISE * self.width)

    def _fill(self, alphas: list[float], doubt: float) -> Pauses:
        """Solutions between two knots. While `doubt` is above 1, a further knot halves the interval."""
        if not (alphas and doubt > 1 and self._room):
            return self._between(alphas) if alphas else []
        middle = len(alphas) // 2
        knot, surprise = yield from self._solve(alphas[middle])
        later = yield from self._fill(alphas[middle + 1 :], surprise / HALVED)
        earlier = yield from self._fill(alphas[:middle], surprise / HALVED)
        return [*earlier, knot, *later]

    def _between(self, alphas: list[float]) -> list[Solution]:
        ws = self._trail.between(alphas, BETWEEN * knot_aim(self._solver, self.width).gap)
        return [Solution(alpha, self._solver.part, w) for alpha, w in zip(alphas, ws, strict=True)]

    def _reach(self, alphas: list[float], last: float) -> int:
        """How many of `alphas` the next knot covers, itself included."""
        furthest = -log(last) + min(self._stride, LONGEST_STRIDE)
        count = 1
        while count < len(alphas) and -log(alphas[count]) <= furthest:
            count += 1
        return count


def _steps(solver: Solver, objective: Objective, start: Array, before: Mark, aim: Aim) -> Iterator[Step]:
    """The cost falls with alpha. If a step is above that of the solution before, this is the better start."""
    for step in solver.steps(objective, start, aim):
        if not step.cost <= ASTRAY * before.cost < inf:
            yield from (step._replace(gained=inf) for step in solver.steps(objective, before.w, aim))
            return
        yield step
