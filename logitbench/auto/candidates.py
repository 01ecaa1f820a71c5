"""Final steps on their way to a proof. A pass over X is bound by memory, so many share each one."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf

import numpy as np

from logitbench.auto.method import Step
from logitbench.auto.parts import Part
from logitbench.auto.sampling import HessianSample
from logitbench.certificate.dual import ROUNDING, DualPoint, dual_bounds
from logitbench.kernels import Array, bare_kernel, index
from logitbench.problem import Objective


@dataclass(slots=True, eq=False)
class Solution:
    """What is known at one strength. `w` belongs to `part`; lower_bound <= F* <= cost."""

    alpha: float
    part: Part
    w: Array
    cost: float = inf
    lower_bound: float = 0.0
    correlations: Array | None = None  # about the loss's gradient at w, for the coefficients of all columns
    dual: DualPoint | None = None  # of its latest proof
    steps: int = 0
    rounding: float = 0.0  # about the part of the width that the proof's allowance for rounding takes up
    estimate: float = inf  # of the cost, while that is not known

    @property
    def width(self) -> float:
        return self.cost - self.lower_bound

    def take(self, part: Part, step: Step) -> None:
        self.part, self.w, self.cost, self.estimate = part, step.w, inf, step.cost
        self.steps += 1


class Candidates:
    def __init__(self, part: Part, count: int) -> None:
        self._part, self._count = part, count
        self._solutions: list[Solution] = []
        self._samples: list[HessianSample | None] = []
        self._duals: Array | None = None
        self._is_borrowed = False  # whether that array is the method's, which will write in it again
        self._retreats: list[tuple[Solution, Array, float]] = []  # where each Newton step began, and its cost

    def add(self, solution: Solution, step: Step) -> None:
        """The solution has taken the step. It gets its cost and its bound in `prove`."""
        if self._duals is None:
            objective = self._part.objective
            self._is_borrowed = step.room is not None and self._count == 1
            shape = self._count, objective.n_outputs, objective.n_samples
            self._duals = step.room[None] if self._is_borrowed else np.empty(shape)  # type: ignore[index]
        sample = None
        if step.newton:
            # The step aims at the residuals r + H (z_new - z). Only z_new is not yet known.
            point, sample = step.newton
            dual = self._duals[len(self._solutions)]
            dual[:] = point.residuals
            sample.add_times(dual, point.z, -1.0)
            self._retreats.append((solution, point.w, point.cost))
        self._solutions.append(solution)
        self._samples.append(sample)

    def prove(self, width: float) -> None:
        """`width` is the one that is hoped for."""
        assert self._duals is not None
        whole, solutions, duals = self._part.whole, self._solutions, self._duals[: len(self._solutions)]

        def complete(member: int, rows: slice, z: Array, residuals: Array) -> None:
            if sample := self._samples[member]:
                sample.add_times(duals[member], z, 1.0)
            else:
                duals[member, :, rows] = residuals

        losses = find_costs(self._part, solutions, complete, all_rows_at_once=any(self._samples))
        points = dual_bounds(whole, np.array([solution.alpha for solution in solutions]), duals)
        for solution, point, loss in zip(solutions, points, losses, strict=True):
            solution.dual, solution.correlations = None if self._is_borrowed else point, point.correlations
            if point.lower - solution.rounding > solution.lower_bound:
                solution.lower_bound = point.lower - solution.rounding
            if solution.width > width:
                solution.rounding += _price_of_error(whole, solution, point.error, loss)
        for solution, w, cost in self._retreats:
            if solution.width > width and not solution.cost <= cost:
                solution.w, solution.cost, solution.correlations = w, cost, None


def find_costs(
    part: Part,
    solutions: list[Solution],
    show: Callable[[int, slice, Array, Array], None] | None = None,
    all_rows_at_once: bool = False,
) -> list[float]:
    """Give each solution its cost, and what rounding can have done to that. Returns the losses.

    `show` gets a solution's place, a range of rows, and its margins and residuals there.
    """
    objective, ws = part.objective, np.array([solution.w for solution in solutions])
    if not part.is_exact:
        objective, ws = part.whole, part.widen(ws)
    count, outputs, split = len(ws), objective.n_outputs, objective.n_coefficients
    coefs, intercepts = (
        np.ascontiguousarray(ws[:, :split]).reshape(count * outputs, -1),
        ws[:, split:].ravel(),
    )
    losses, everything = [0.0] * count, [(objective.design, slice(0, objective.n_samples))]
    for design, rows in everything if all_rows_at_once else objective.blocks(count * outputs):
        loss, residuals = objective.loss.block(rows.start, rows.stop), np.empty((outputs, design.n))
        for member, z in enumerate(design.times(coefs, intercepts).reshape(count, outputs, -1)):
            losses[member] += loss.evaluate(z, residuals)
            if show:
                show(member, rows, z, residuals)
    sizes, ratio = np.empty((count, 3)), objective.l1_ratio
    _sizes(sizes, coefs.reshape(count, -1), objective.design.largest)
    for solution, (absolute, squares, reach), value in zip(solutions, sizes.tolist(), losses, strict=True):
        solution.cost = value + solution.alpha * (ratio * absolute + (1 - ratio) / 2 * squares)
        # A margin's error moves the loss by that times the residuals, which sum to at most twice the loss.
        solution.rounding = ROUNDING * reach * 2 * (value if value < 1.0 else 1.0)
    return losses


@bare_kernel
def _sizes(out: Array, coefs: Array, largest: Array) -> None:
    """For each row of coefficients: |coef|_1, |coef|^2, and the most that a margin's terms can add up to."""
    for member in range(len(coefs)):
        absolute = squares = reach = 0.0
        for first in range(0, coefs.shape[1], len(largest)):
            terms = 0.0
            for j in range(index(len(largest))):
                size = abs(coefs[member, index(first) + j])
                absolute, squares, terms = absolute + size, squares + size * size, terms + size * largest[j]
            reach = terms if terms > reach else reach
        out[member, 0], out[member, 1], out[member, 2] = absolute, squares, reach


def _price_of_error(whole: Objective, solution: Solution, error: float, loss: float) -> float:
    """About what the bound loses if each correlation is off by `error` times its column's largest value."""
    errors, alpha = error * whole.design.largest, solution.alpha
    if whole.l1_ratio < 1:
        return whole.n_outputs * float(errors @ errors) / (2 * alpha * (1 - whole.l1_ratio))
    share = float(errors.max()) / alpha
    return share * (solution.cost - loss) + share * share * loss
