"""Newton's method with a sampled Hessian, which is corrected by BFGS and built anew when that pays."""

from collections.abc import Iterator
from math import inf, isfinite

import numpy as np

from logitbench.auto import costs
from logitbench.auto.method import Method, Step
from logitbench.auto.sampling import ALIKE, drift, leverages, rows_are_alike, sample_hessian
from logitbench.kernels import Array, inlined
from logitbench.methods.cholesky import LEAST_DAMPING
from logitbench.methods.line_search import line_search, scaled_step
from logitbench.methods.quadratic import Minimum, QuadraticModel
from logitbench.methods.quasi_newton import Corrections
from logitbench.methods.softening import Softening
from logitbench.methods.working_set import promising_entries
from logitbench.problem import Objective, Point
from logitbench.problem.hessian import hessian_from

SINGLE_DAMPING = 1e-6  # just above the rounding error of a Hessian in single precision
SINGLE_WORK = 30_000  # nanoseconds: a cheaper Hessian gains nothing from single precision
FIT_SAMPLE, PATH_SAMPLE = 0.5, 3.0  # in gradients: a sample that costs no more than this is not made smaller
REGRET = 10.0  # iterations lost for each one taken with a curvature that is wholly out of date
SLOW_REGRET = 1.0  # the same for a slow step, whatever the drift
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
BETWEEN = 3e-3  # the same, for the small correction of an interpolated solution
EXACT_ENTRIES = 130  # with no more, an exact correction costs no more
LAST_STEP = 1e4  # in aims: after a gain below this, the next step can be the last
# What a step's gain leaves of the gap, beyond the sample's noise: from drift, curving, and all else.
OF_DRIFT, OF_CURVING, OF_ANYTHING = 4.0, 10.0, 0.01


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
        self._leverage: Array | None = None
        self._corrections: Corrections | None = None
        self._escalations, self._regret, self._price, self._must_search = 0, 0.0, 0.0, False

    def predict(self, objective: Objective, w: Array, loss_gradient: Array, last: Array) -> Array:
        if self._model is None:
            return super().predict(objective, w, loss_gradient, last)
        return self._model.minimum(objective, w, loss_gradient, last).w

    def interpolate(self, objective: Objective, w: Array, loss_gradient: Array, nearest: Array) -> Array:
        if self._model is None:
            return nearest
        accuracy = BETWEEN if len(self._model.entries) > EXACT_ENTRIES else 0.0
        return self._model.minimum(objective, w, loss_gradient, nearest, accuracy).w

    def distrust(self) -> None:
        self._escalations += 1
        self._leverage, self._regret, self._must_search = None, inf, True

    def steps(self, objective: Objective, start: Array, aim: float) -> Iterator[Step]:
        point, limit = objective.evaluate(start), self._escalations + ESCALATIONS
        last_gain, slow_steps = inf, 0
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
            if is_safe and self._gap_after(objective, point, minimum, moved) <= aim:
                yield Step(
                    minimum.w, point.cost - minimum.gain, True, minimum.loss_gradient, (point, self._sample)
                )
                return
            old, direction = point, self._direction(objective, point, minimum)
            search = line_search if minimum.gain > FAR * point.cost else scaled_step
            point, length = search(objective, old, direction)
            yield Step(point.w, point.cost)
            accuracy = 0.0 if minimum.gain < LAST_STEP * aim else ROUGH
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
            moved = drift(objective, self._built_at, point.residuals)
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
        if self._leverage is None and budget < objective.n_samples * objective.n_outputs:
            is_plain = not self._escalations and rows_are_alike(objective)
            curvatures = objective.loss.curvatures(point.residuals).mean(axis=0)
            self._leverage = ALIKE if is_plain else leverages(objective, curvatures)
        leverage = ALIKE if self._leverage is None else self._leverage
        self._sample = sample_hessian(
            objective, self._softening.residuals(objective, point.residuals), leverage, budget
        )
        terms = len(self._sample.rows)
        single = not (self._escalations or objective.is_sparse) and terms * term > SINGLE_WORK
        self._is_exact = not (single or self._sample.noise)
        self._damping = SINGLE_DAMPING if single else LEAST_DAMPING
        hessian = hessian_from(objective, [self._sample.terms], entries, self._damping, single)
        self._model, self._built_at = QuadraticModel.of(objective, hessian, entries), point.residuals
        self._price, self._regret = costs.hessian(objective, size, terms) / self._iteration, 0.0
        self._corrections = None
        return self._model

    def _gap_after(self, objective: Objective, point: Point, minimum: Minimum, moved: float) -> float:
        # Damping leaves a slope in proportion to the step.
        left = max(minimum.violation, minimum.outside) + self._damping * abs(minimum.gain * point.loss) ** 0.5
        return gap_after(
            minimum.gain, point.cost, point.cost - point.smooth, objective.l1, left, moved, self._sample.noise
        )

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
