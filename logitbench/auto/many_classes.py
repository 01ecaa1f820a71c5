"""Truncated Newton for many classes, with a Hessian that is sparse in them.

Beyond a few copies of w it holds one array of margins, in single precision for as long as that serves.
"""

from collections.abc import Iterator
from math import inf, isfinite
from typing import Any

import numpy as np

from logitbench.auto.class_hessians import AllClasses, SampledClasses
from logitbench.auto.lbfgs import fits_single, in_single_precision
from logitbench.auto.method import Aim, Method, Step, fitted_gap
from logitbench.auto.progress import Progress
from logitbench.kernels import Array
from logitbench.kernels.vectors import add, dot, moved
from logitbench.methods.conjugate_gradients import Operator, conjugate_gradients
from logitbench.methods.diagonal import Diagonal
from logitbench.methods.lbfgs import OrthantWise
from logitbench.methods.line_search import wolfe_length
from logitbench.methods.softening import Softening
from logitbench.problem import Objective
from logitbench.problem.loss import SoftmaxLoss
from logitbench.problem.penalty import Penalty

# Newton's steps overshoot where the probabilities have far to go, so a fit from nothing follows a short path.
FIRST_L2, FIRST_L1 = 0.08, 0.3  # of a class's curvature along all columns; of the steepest slope
FIRST_SPARSE_L2 = 0.005  # most of that curvature is spread thinly over rare columns
EASING, MOST_STAGES = 3.0, 12
ACCURACY, MAX_PRODUCTS, L1_MEMORY = 0.3, 30, 5
PROBE_SHARE, LEAST_PROBE, PROBE_MARGINS = 8, 200, 200_000  # the rows on which a step's length is found
SETTLED, UNIT = 0.01, 0.25  # after so small a gain, at a length so near to 1, unit steps are taken on trust
POOR = 0.6  # a step's length that speaks against the Hessian
BACKTRACKS, SHORTER = 6, 0.3
SINGLE_NOISE, DOUBLE_NOISE = 3e-7, 1e-13  # of a cost
PATIENCE = 6  # steps in which neither the cost nor the gap gains
STEP_PRICE = 3.0  # in gradients, at least
CAUTION = 2.0  # a step is final if it would reach the aim with this much less gain than the last


class ManyClasses(Method):
    def __init__(self, objective: Objective, strengths: int) -> None:
        # A sparse product with many outputs is quickest if the side that it jumps about in is the shorter.
        self._exact = objective.design.laid_out(
            not objective.is_sparse or objective.n_samples > objective.n_features
        )
        self._rounded = in_single_precision(objective.on(self._exact))
        self._dtype: Any = np.float32 if fits_single(objective.design) else np.float64
        self._residuals = np.empty((objective.n_outputs, objective.n_samples), self._dtype)
        n, classes, weights = objective.n_samples, objective.n_classes, objective.loss.weights
        rounded = objective.on(self._rounded)
        self._softening = Softening()
        self._hessians = (AllClasses if objective.is_sparse else SampledClasses)(rounded)
        stride = max(1, min(PROBE_SHARE, n // LEAST_PROBE), n * classes // PROBE_MARGINS)
        if objective.is_sparse:  # a few rows would not show what a step does through the rare columns
            stride = 1
        self._probe_rows = np.arange(0, n, stride if weights[::stride].any() else 1)
        self._probe = rounded.on_rows(self._probe_rows) if len(self._probe_rows) < n else rounded

    def distrust(self) -> None:
        self._dtype, self._rounded = np.float64, self._exact

    def steps(self, objective: Objective, start: Array, aim: Aim) -> Iterator[Step]:
        w, is_cold = start, not np.count_nonzero(start[: objective.n_coefficients])
        loss, gradient = self._evaluate(objective, w)
        stages = self._stages(objective, gradient) if is_cold else []
        length, first_cost = 0.0, loss + sum(objective.regulariser.parts(w))
        progress, last_gap, before = Progress(), inf, objective.design.meter.work
        while isfinite(loss):
            gap = fitted_gap(objective, w, gradient, loss)
            cost = loss + sum(objective.regulariser.parts(w))
            if gap <= aim.gap:
                yield Step(w, cost, True, gradient, room=self._room(objective), gained=first_cost - cost)
                return
            passes = (objective.design.meter.work - before) / (objective.nnz * objective.n_outputs + 1)
            if progress.idle_steps(gap) > PATIENCE or progress.is_behind(
                objective, w, gap, aim.gap, max(passes / 2, STEP_PRICE * progress.steps)
            ):
                return
            if progress.idle_steps(gap) > 1 and self._dtype is np.float32:
                self.distrust()
                loss, gradient = self._evaluate(objective, w)
            if stages and progress.steps and (length > POOR or progress.steps % 2 == 0):
                stages.pop()
            is_eased, penalty = not stages, stages[-1] if stages else objective.regulariser
            direction = self._direction(objective, penalty, w, gradient)
            is_settled = is_eased and progress.last_gain < SETTLED * cost and abs(length - 1) < UNIT
            length = 1.0 if is_settled else self._length(objective, penalty, w, gradient, direction)
            if is_eased and progress.steps and self._gap_after(objective, gap, last_gap, progress) <= aim.gap:
                yield Step(
                    moved(w, length, direction),
                    cost,
                    True,
                    gradient,
                    room=self._room(objective),
                    gained=first_cost - cost,
                )
                return
            w, loss, gradient, length = self._advance(objective, penalty, w, loss, direction, length)
            if objective.is_sparse:
                self._softening.learn(length, loss)
            if progress.steps > 1 and length < POOR:
                self._hessians.refine()
            new_cost, last_gap = loss + sum(objective.regulariser.parts(w)), gap
            progress.add(cost - new_cost if is_eased else cost, self._noise * cost)
            yield Step(w, new_cost)

    @staticmethod
    def _gap_after(objective: Objective, gap: float, last_gap: float, progress: Progress) -> float:
        """The proof evaluates a final step anyway, so one that should reach the aim is not evaluated here."""
        return CAUTION * gap * gap / last_gap if objective.alpha else progress.last_gain

    @property
    def _noise(self) -> float:
        return SINGLE_NOISE if self._dtype is np.float32 else DOUBLE_NOISE

    def _room(self, objective: Objective) -> Array | None:
        """Under l1 a proof needs the residuals' every digit."""
        return None if objective.l1 and self._dtype is np.float32 else self._residuals

    def _evaluate(self, objective: Objective, w: Array) -> tuple[float, Array]:
        """The loss and its gradient. The residuals are left in their array."""
        if self._residuals.dtype != self._dtype:
            self._residuals = np.empty(self._residuals.shape, self._dtype)
        problem, residuals = objective.on(self._rounded), self._residuals
        coef, intercept = problem.split(w)
        if np.count_nonzero(coef) or not np.array_equal(w, objective.null_model()):
            problem.design.times(coef.astype(self._dtype, copy=False), intercept, residuals)
            return problem.loss.evaluate(residuals, residuals), problem.pull_back(residuals)
        residuals[:] = intercept[:, None] if len(intercept) else 0.0
        return problem.loss.evaluate(residuals, residuals), objective.null_gradient()

    def _stages(self, objective: Objective, gradient: Array) -> list[Penalty]:
        """Stronger penalties to go through first, the strongest last."""
        l1, l2, count = objective.regulariser
        if l1:
            excess = FIRST_L1 * float(np.abs(gradient[:count]).max()) / l1
        else:
            first = (
                (FIRST_SPARSE_L2 if objective.is_sparse else FIRST_L2)
                * float(self._hessians.variances.sum())
                / objective.n_classes
            )
            l2 = max(l2, first / EASING**MOST_STAGES)
            excess = first / l2 if l2 else 0.0
        if not EASING < excess < inf:
            return []
        factors = np.geomspace(1, excess, min(round(np.log(excess) / np.log(EASING)), MOST_STAGES) + 1)[1:-1]
        return [Penalty(l1 * factor, l2 * factor, count) for factor in factors.tolist()]

    def _direction(self, objective: Objective, penalty: Penalty, w: Array, loss_gradient: Array) -> Array:
        count, outputs, dtype = penalty.coefficients, objective.n_outputs, self._dtype
        residuals = self._softening.residuals(objective, self._residuals)
        curvature = self._hessians.at(objective.on(self._rounded), residuals, penalty.l2)
        diagonal = curvature.diagonal

        def times(vector: Array) -> Array:
            product = curvature.times(vector.astype(dtype, copy=False)).astype(vector.dtype, copy=False)
            if penalty.l2:
                add(product[:count], penalty.l2, vector[:count])
            return product

        def precondition(vector: Array) -> Array:
            """Softmax ignores what the classes have in common, and the diagonal does not know it."""
            scaled = diagonal(vector)
            for part in (scaled[:count].reshape(outputs, -1), scaled[count:]):
                part -= np.add.reduce(part) / outputs
            return scaled

        gradient = penalty.smooth_gradient(w, loss_gradient)
        if penalty.l1:
            return _l1_direction(times, diagonal, penalty, w, gradient)
        step, _ = conjugate_gradients(times, gradient.astype(dtype), precondition, ACCURACY, MAX_PRODUCTS)
        step = step.astype(np.float64, copy=False)
        if penalty.l2:  # the best common part is none
            step[:count].reshape(outputs, -1)[:] -= objective.split(w)[0].mean(axis=0)
        return step

    def _length(
        self, objective: Objective, penalty: Penalty, w: Array, gradient: Array, direction: Array
    ) -> float:
        """The slope at the start is known from all rows; how it changes is estimated on a few."""
        loss, rows = self._probe.loss, self._probe_rows
        part = SoftmaxLoss(loss.y, objective.loss.weights[rows], loss.n_classes)
        z = np.log(np.maximum(part.probabilities(self._residuals.take(rows, axis=1)), 1e-30))
        change = self._probe.z(direction.astype(self._dtype)).astype(np.float64)
        penalty_slope, penalty_curvature, longest = penalty.along(w, direction)
        slope = dot(gradient, direction) + penalty_slope
        if not slope < 0:
            return 0.0
        residuals = np.empty_like(z)
        value = loss.evaluate(z, residuals)
        tilt = slope - loss.along(residuals, change)[0]

        def trial(length: float) -> tuple[float, float, float]:
            rise = loss.evaluate(moved(z, length, change), residuals) - value
            new_slope, curvature, _ = loss.along(residuals, change)
            rise += length * (tilt + 0.5 * length * penalty_curvature)
            return rise, new_slope + tilt + length * penalty_curvature, curvature + penalty_curvature

        return wolfe_length(trial, slope, 1.0, min(longest, 2.0), 0.2, DOUBLE_NOISE * value)

    def _advance(
        self, objective: Objective, penalty: Penalty, w: Array, loss: float, direction: Array, length: float
    ) -> tuple[Array, float, Array, float]:
        """The new w, its loss and gradient, and the length taken. A step that raises the cost on all
        rows is shortened."""
        cost = loss + sum(penalty.parts(w))
        for _ in range(BACKTRACKS):
            new = moved(w, length, direction)
            new_loss, gradient = self._evaluate(objective, new)
            if new_loss + sum(penalty.parts(new)) <= cost * (1 + self._noise):
                return new, new_loss, gradient, length
            length *= SHORTER
        return w, *self._evaluate(objective, w), 0.0


def _l1_direction(times: Operator, diagonal: Diagonal, penalty: Penalty, w: Array, gradient: Array) -> Array:
    """Towards the minimum of the quadratic model plus the l1 term, by orthant-wise L-BFGS on that model."""
    method, x, total = OrthantWise(len(w), L1_MEMORY, diagonal), w, 0.0
    for products in range(1, MAX_PRODUCTS + 1):
        direction, slopes = method.direction(penalty, x, gradient)
        if products == 1:  # what crosses zero depends on the length, so that is found first
            direction *= -dot(slopes, direction) / (dot(direction, times(direction)) or inf)
        step = method.within_orthant(penalty, x, direction, slopes)
        product = times(step)
        slope, curvature = dot(slopes, step), dot(step, product)
        if not slope < 0 < curvature:
            break
        best, longest = -slope / curvature, penalty.along(x, step)[2]
        # Only a whole step takes its entries all the way to zero, so that is preferred while it gains enough.
        length = 1.0 if longest == 1 and best > 0.7 else min(best, longest)
        x, gradient = moved(x, length, step), moved(gradient, length, product)
        method.learn(step, product)
        gain = -length * (slope + 0.5 * length * curvature)
        total += gain
        if products > 2 and products * gain <= ACCURACY * total:
            break
    return x - w
