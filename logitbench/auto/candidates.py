"""Final steps on their way to a proof. A pass over X is bound by memory, so many share each one."""

from dataclasses import dataclass
from math import inf

import numpy as np

from logitbench.auto.method import Step
from logitbench.auto.parts import Part
from logitbench.auto.sampling import HessianSample
from logitbench.certificate.dual import dual_bounds
from logitbench.kernels import Array
from logitbench.problem import Objective


@dataclass(slots=True)
class Solution:
    """What is known at one strength. `w` belongs to `part`; lower_bound <= F* <= cost."""

    alpha: float
    part: Part
    w: Array
    cost: float = inf
    lower_bound: float = 0.0
    correlations: Array | None = None  # about the loss's gradient at w, for the coefficients of all columns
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
        self._retreats: list[tuple[Solution, Array, float]] = []  # where each Newton step began, and its cost

    def add(self, solution: Solution, step: Step) -> None:
        """The solution has taken the step. It gets its cost and its bound in `prove`."""
        if self._duals is None:
            objective = self._part.objective
            has_room = step.room is not None and self._count == 1
            shape = self._count, objective.n_outputs, objective.n_samples
            self._duals = step.room[None] if has_room else np.empty(shape)  # type: ignore[index]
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
        part, solutions = self._part, self._solutions
        duals, alphas = self._duals[: len(solutions)], np.array([solution.alpha for solution in solutions])
        objective, ws = part.objective, np.array([solution.w for solution in solutions])
        if not part.is_exact:
            objective, ws = part.whole, part.widen(ws)
        coefs = ws[:, : objective.n_coefficients]
        losses, sizes = self._losses(objective, ws, duals), np.abs(coefs)
        ratio = objective.l1_ratio
        costs = losses + alphas * (ratio * sizes.sum(axis=1) + (1 - ratio) / 2 * np.vecdot(coefs, coefs))
        bounds = dual_bounds(part.whole, alphas, duals)
        # The margins have rounding errors too, which the costs are allowed in full.
        terms = (sizes.reshape(len(ws), objective.n_outputs, -1) @ part.largest).max(axis=1)
        lower = np.maximum(bounds.lower - bounds.errors * terms, 0.0)
        for at, solution in enumerate(solutions):
            solution.cost, solution.correlations = costs.item(at), bounds.correlations[at]
            solution.lower_bound = max(solution.lower_bound, lower.item(at))
            solution.rounding = bounds.errors.item(at) * terms.item(at)
            if solution.width > width:
                solution.rounding += _price_of_error(
                    part.whole, solution, bounds.errors.item(at), losses.item(at)
                )

        for solution, w, cost in self._retreats:
            if solution.width > width and not solution.cost <= cost:
                solution.w, solution.cost, solution.correlations = w, cost, None

    def _losses(self, objective: Objective, ws: Array, duals: Array) -> Array:
        """Also completes the dual points."""
        count, outputs, split = len(ws), objective.n_outputs, objective.n_coefficients
        coefs, intercepts = (
            np.ascontiguousarray(ws[:, :split]).reshape(count * outputs, -1),
            ws[:, split:].ravel(),
        )
        losses = np.zeros(count)
        has_samples = any(self._samples)
        whole = [(objective.design, slice(0, objective.n_samples))]
        for design, rows in whole if has_samples else objective.blocks(count * outputs):
            loss = objective.loss.block(rows.start, rows.stop)
            residuals = np.empty((outputs, design.n))
            for member, z in enumerate(design.times(coefs, intercepts).reshape(count, outputs, -1)):
                losses[member] += loss.evaluate(z, residuals)
                if sample := self._samples[member]:
                    sample.add_times(duals[member], z, 1.0)
                else:
                    duals[member, :, rows] = residuals
        return losses


def _price_of_error(whole: Objective, solution: Solution, error: float, loss: float) -> float:
    """About what the bound loses if each correlation is off by `error` times its column's largest value."""
    errors, alpha = error * whole.design.largest, solution.alpha
    if whole.l1_ratio < 1:
        return whole.n_outputs * float(errors @ errors) / (2 * alpha * (1 - whole.l1_ratio))
    share = float(errors.max()) / alpha
    return share * (solution.cost - loss) + share * share * loss
