"""Newton's method with a sampled Hessian, which is corrected by BFGS and built anew when that pays."""

from collections.abc import Iterator
from math import inf, isfinite

import numpy as np

from logitbench.auto import costs
from logitbench.auto.drift import column_reach, drift, hidden_drift
from logitbench.auto.method import Aim, Method, Step
from logitbench.auto.sampling import ALIKE, leverages, rows_are_alike, sample_hessian
from logitbench.kernels import Array, inlined
from logitbench.methods.cholesky import LEAST_DAMPING
from logitbench.methods.line_search import line_search, scaled_step
from logitbench.methods.minimising import Guesses
from logitbench.methods.quadratic import Minimum, QuadraticModel, WithL1
from logitbench.methods.quasi_newton import Corrections
from logitbench.methods.softening import Softening
from logitbench.methods.working_set import promising_entries
from logitbench.problem import Objective, Point
from logitbench.problem.hessian import hessian_from

SINGLE_DAMPING = 1e-6  # just above the rounding error of a Hessian in single precision
SINGLE_WORK = 30_000  # nanoseconds: a cheaper Hessian gains nothing from single precision
FIT_SAMPLE, PATH_SAMPLE = 0.5, 1.5  # in gradients: a sample that costs no more than this is not made smaller
REGRET = 5.0  # iterations lost for each one taken with a curvature that is wholly out of date
SLOW_REGRET = 1.0  # the same for a slow step, whatever the drift
RENEWAL = 4  # Hessians, after which the rows' leverages and the columns' reach are out of date
SETTLED = 0.2  # with less drift than this, a slow step is the sample's fault
SLOW = 0.3  # a gain above this share of the last is not Newton's convergence
SHORT_STEP, NO_STEP = 0.2, 1e-3
ESCALATIONS = 5  # each triples the sample
FAR = 0.02  # of the cost: a step that gains more than this will need a line search
MEMORY, MAX_STEPS = 8, 50
ROUNDING = 1e-13  # of the cost: no step can make the gap smaller
NEW_ENTRIES = 60  # at least so many zeros may get a row in the Hessian
FIT_NEARLY, PATH_NEARLY = 0.75, 0.5  # of l1: the slope that a zero needs to get one
MOST_ENTRIES = 0.6  # with a larger share of the entries in the Hessian, all get a row
PATH_MARGIN = 0.03  # of l1: on a path, a slope this near to it is likely to pass it in the step
ROUGH = 1e-3  # the share of the gain that an l1 step may miss, unless it can be the last
LAST_STEP = 1e4  # in aims: after a gain below this, the next step can be the last
# What a step's gain leaves of the gap, beyond the sample's noise: from drift, curving, and all else.
OF_DRIFT, OF_CURVING, OF_ANYTHING = 4.0, 10.0, 0.01
TRUE_NOISE = 5.0  # times the entries of w for each row: the share of the sample's noise that the cost feels


@inlined
def gap_after(
    gain: float, cost: float, l1_term: float, l1: float, left: float, moved: float, noise: float
) -> float:
    """About the gap that a step's own probabilities would prove. `left` is the largest slope that it
    leaves."""
    gain = abs(gain)
    gap = gain * (noise + OF_DRIFT * moved * moved + OF_CURVING * gain / (cost + 1e-300) + OF_ANYTHING)
    of_slope = left / l1 * (l1_term + gain) if l1 > 0.0 else 0.0  # it costs its share of the l1 term
    return gap + of_slope if of_slope > ROUNDING * cost else gap


class SampledNewton(Method):
    def __init__(self, objective: Objective, strengths: int) -> None:
        self._iteration = costs.gradient(objective)
        self._sample_price = self._iteration * (PATH_SAMPLE if strengths > 1 else FIT_SAMPLE)
        self._model: QuadraticModel | None = None
        self._nearly, self._margin = (PATH_NEARLY, PATH_MARGIN) if strengths > 1 else (FIT_NEARLY, 0.0)
        self._softening = Softening()
        self._builds, self._watches_columns = 0, False
        self._reach: Array | None = None
        self._leverage: Array | None = None
        self._corrections: Corrections | None = None
        self._escalations, self._regret, self._price, self._must_search = 0, 0.0, 0.0, False

    def predict(
        self, objective: Objective, w: Array, loss_gradient: Array, last: Array, enough: float
    ) -> Array:
        if self._model is None:
            return super().predict(objective, w, loss_gradient, last, enough)
        return self._model.minimum(objective, w, loss_gradient, last, enough=enough).w

    def interpolate(self, objective: Objective, guesses: Guesses, enough: float) -> None:
        if isinstance(self._model, WithL1):
            self._model.minima(objective, guesses, enough)

    def distrust(self) -> None:
        self._escalations += 1
        self._leverage, self._regret, self._must_search = None, inf, True

    def steps(self, objective: Objective, start: Array, aim: Aim) -> Iterator[Step]:
        point, limit = objective.evaluate(start), self._escalations + ESCALATIONS
        self._watches_columns = aim.is_beyond_proof
        first_cost, last_gain, slow_steps = point.cost, inf, 0
        accuracy = 0.0 if self._model else ROUGH
        for _ in range(MAX_STEPS):
            if self._escalations > limit or not isfinite(point.cost):
                return
            found = self._minimum(objective, point, accuracy)
            if found is None or not isfinite(found[0].gain):
                return
            minimum, moved = found
            is_safe = minimum.gain < FAR * point.cost and not (self._must_search or self._softening.share)
            self._must_search = False
            if is_safe and self._is_enough(objective, point, minimum, moved, aim):
                cost, newton = point.cost - minimum.gain, (point, self._sample)
                yield Step(minimum.w, cost, True, minimum.loss_gradient, newton, gained=first_cost - cost)
                return
            old, direction = point, self._direction(objective, point, minimum)
            search = line_search if minimum.gain > FAR * point.cost else scaled_step
            point, length = search(objective, old, direction)
            yield Step(point.w, point.cost)
            accuracy = 0.0 if minimum.gain < LAST_STEP * aim.gap else ROUGH
            is_slow = not (minimum.gain < SLOW * last_gain and length > SHORT_STEP)
            last_gain = minimum.gain
            if (
                not length
                and not moved
                and self._is_exact
                and (self._softening.share or minimum.gain < ROUNDING * point.cost)
            ):
                return  # only rounding is left
            self._learn(objective, old, point, length, is_slow)
            if is_slow and moved < SETTLED and not self._is_exact:
                slow_steps += 1
                if length < NO_STEP or slow_steps > 2 + self._price:  # the sample has missed something
                    self.distrust()
                    slow_steps, self._must_search = 0, False

    def _minimum(self, objective: Objective, point: Point, accuracy: float) -> tuple[Minimum, float] | None:
        """That of the model, and the drift since it was built. None if it would be too large."""
        w, gradient = point.w, objective.loss_gradient(point)
        if self._model is not None:
            moved = drift(objective, self._built_at.residuals, point.residuals)
            moved = max(moved, self._hidden_drift(objective, self._built_at.w, w))
            self._regret += REGRET * moved
            if self._regret < self._price:
                minimum = self._model.minimum(objective, w, gradient, w, accuracy)
                if minimum.outside < -self._margin * objective.l1:
                    return minimum, moved
        model = self._build(objective, point)
        return (model.minimum(objective, w, gradient, w, accuracy), 0.0) if model else None

    def _build(self, objective: Objective, point: Point) -> QuadraticModel | None:
        entries = promising_entries(
            objective, point.w, objective.loss_gradient(point), self._nearly, NEW_ENTRIES
        )
        if MOST_ENTRIES * objective.size < len(entries) and objective.size <= costs.LARGEST_MATRIX:
            entries = np.arange(objective.size)
        size = len(entries)
        if not 0 < size <= costs.LARGEST_MATRIX:
            return None
        term = costs.term(objective, size)
        budget = max(costs.OVERSAMPLING * size, self._sample_price / term) * 3**self._escalations
        self._draw(objective, point, budget)
        terms = len(self._sample.rows)
        single = not (self._escalations or objective.is_sparse) and terms * term > SINGLE_WORK
        self._is_exact = not (single or self._sample.noise)
        self._damping = SINGLE_DAMPING if single else LEAST_DAMPING
        hessian = hessian_from(objective, [self._sample.terms], entries, self._damping, single)
        self._model, self._built_at = QuadraticModel.of(objective, hessian, entries), point
        self._price, self._regret = costs.hessian(objective, size, terms) / self._iteration, 0.0
        self._corrections = None
        return self._model

    def _draw(self, objective: Objective, point: Point, budget: float) -> None:
        """A new sample of about `budget` terms."""
        is_due, self._builds = self._builds % RENEWAL == 0, self._builds + 1
        if budget < objective.n_samples * objective.n_outputs:
            if self._leverage is None and not self._escalations and rows_are_alike(objective):
                self._leverage = ALIKE
            elif self._leverage is None or (is_due and self._leverage is not ALIKE):
                self._leverage = leverages(objective, objective.loss.curvatures(point.residuals).mean(axis=0))
        residuals = self._softening.residuals(objective, point.residuals)
        leverage = ALIKE if self._leverage is None else self._leverage
        self._sample = sample_hessian(objective, residuals, leverage, budget)
        if self._watches_columns and (is_due or self._reach is None):
            self._reach = column_reach(objective, self._sample.terms)

    def _hidden_drift(self, objective: Objective, old: Array, new: Array) -> float:
        return 0.0 if self._reach is None else hidden_drift(old, new, self._reach, objective.n_coefficients)

    def _is_enough(
        self, objective: Objective, point: Point, minimum: Minimum, moved: float, aim: Aim
    ) -> bool:
        """Whether the step to the model's minimum should meet the aim."""
        # Damping leaves a slope in proportion to the step.
        left = max(minimum.violation, minimum.outside) + self._damping * abs(minimum.gain * point.loss) ** 0.5
        gain, cost, noise, l1_term = minimum.gain, point.cost, self._sample.noise, point.cost - point.smooth
        moved += self._hidden_drift(objective, point.w, minimum.w)
        if not gap_after(gain, cost, l1_term, objective.l1, left, moved, noise) <= aim.proven:
            return False
        # A proof puts the whole step on the sampled rows, so it feels their noise more than the cost does.
        noise *= min(TRUE_NOISE * len(minimum.w) / objective.n_samples, 1.0)
        return gap_after(gain, cost, l1_term, objective.l1, 0.0, moved, noise) <= aim.gap

    def _direction(self, objective: Objective, point: Point, minimum: Minimum) -> Array:
        """To the model's minimum, with the BFGS corrections if they keep the signs."""
        assert self._model
        plain = minimum.w - point.w
        if self._corrections is None or not minimum.keeps_signs or minimum.violation > 1e-6 * objective.l1:
            return plain
        if not objective.l1:
            return self._corrections.solve(-objective.gradient(point), self._model.solve)
        free = point.w != 0
        free[objective.n_coefficients :] = True
        downhill = -objective.regulariser.steepest(point.w, objective.gradient(point)) * free
        corrected = self._corrections.solve(downhill, self._model.solve, free)
        crosses = (point.w + corrected) * point.w < 0
        return plain if np.count_nonzero(crosses[: objective.n_coefficients]) else corrected

    def _learn(self, objective: Objective, old: Point, new: Point, length: float, is_slow: bool) -> None:
        """Count what the step says against the Hessian, and correct it if it is to serve again."""
        self._regret += (REGRET * (1 - new.cost / old.cost) if length else inf) + (
            SLOW_REGRET if is_slow else 0.0
        )
        if not self._sample.noise and self._softening.learn(length, new.loss):
            self._regret = inf
        if self._regret < self._price:
            self._corrections = self._corrections or Corrections(objective.size, MEMORY)
            self._corrections.add(new.w - old.w, objective.gradient(new) - objective.gradient(old))
